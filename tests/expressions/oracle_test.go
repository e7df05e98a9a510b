package expressions

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var postgres pgtest.Shared

func TestMain(m *testing.M) { os.Exit(postgres.Run(m)) }

var createDatabase sync.Once

// oracle compares our outcomes with those of a PostgreSQL that, like us, sorts text by bytes and knows the case of all letters.
type oracle struct {
	*evaluator
	conn  *pgconn.PgConn
	lists corpus
	major int
}

func newOracle(t *testing.T) *oracle {
	server, ctx := postgres.Server(t), t.Context()
	createDatabase.Do(func() {
		_, err := server.Connect(t).Exec(ctx, "CREATE DATABASE oracle TEMPLATE template0 LC_COLLATE 'C' LC_CTYPE 'C.UTF-8'")
		check(t, err)
	})
	config, err := pgconn.ParseConfig(server.URL())
	check(t, err)
	config.Database, config.RuntimeParams["timezone"], config.RuntimeParams["log_min_messages"] = "oracle", zone, "fatal"
	o := &oracle{lists: loadCorpus(t), major: server.Major()}
	o.conn, err = pgconn.ConnectConfig(ctx, config)
	check(t, err)
	t.Cleanup(func() { _ = o.conn.Close(context.Background()) })
	o.evaluator, err = newEvaluator()
	check(t, err)
	return o
}

// ask sends the expressions in one pipeline. A result of a type that we lack has the type Unknown.
func (o *oracle) ask(t *testing.T, expressions []string) []outcome {
	pipeline := o.conn.StartPipeline(t.Context())
	for _, expression := range expressions {
		pipeline.SendQueryParams(fmt.Sprintf("SELECT %s LIMIT %d", expression, maxSetRows), nil, nil, nil, nil)
		pipeline.SendPipelineSync()
	}
	check(t, pipeline.Flush())
	outcomes := make([]outcome, len(expressions))
	for i := range outcomes {
		result, err := pipeline.GetResults()
		if reader, ok := result.(*pgconn.ResultReader); ok {
			outcomes[i], err = readOutcome(reader)
		}
		if failed, ok := errors.AsType[*pgconn.PgError](err); ok {
			outcomes[i], err = outcome{code: types.Code(failed.Code), message: failed.Message}, nil
		}
		check(t, err)
		_, err = pipeline.GetResults()
		check(t, err)
	}
	check(t, pipeline.Close())
	return outcomes
}

func readOutcome(reader *pgconn.ResultReader) (o outcome, err error) {
	if fields := reader.FieldDescriptions(); len(fields) > 0 {
		o.t, _ = types.TypeByOID(fields[0].DataTypeOID)
	}
	for reader.NextRow() {
		if value := reader.Values()[0]; value == nil {
			o.rows = append(o.rows, nullText)
		} else {
			o.rows = append(o.rows, string(value))
		}
	}
	_, err = reader.Close()
	return o, err
}

// compare reports the first few calls on which we and PostgreSQL differ, other than those excused.
// It returns how many both answered.
func (o *oracle) compare(t *testing.T, calls []call, excused func(ours, theirs outcome) bool) (answered int) {
	t.Helper()
	expressions := make([]string, len(calls))
	for i, c := range calls {
		expressions[i] = c.sql(o.lists)
	}
	reports := 0
	for i, theirs := range o.ask(t, expressions) {
		ours := o.evaluate(calls[i])
		if ours.code == "" && theirs.code == "" {
			answered++
		}
		if o.agree(calls[i], ours, theirs) || excused(ours, theirs) || !o.readable(t, calls[i]) {
			continue
		}
		t.Errorf("%s\n\tours:       %s\n\tPostgreSQL: %s", expressions[i], ours, theirs)
		if reports++; reports == 3 {
			break
		}
	}
	return answered
}

// readable is false for a call with a literal that came after the server's version, such as an infinite interval.
func (o *oracle) readable(t *testing.T, c call) bool {
	if o.major >= 17 {
		return true
	}
	if c.target.Kind == types.KindInterval && strings.Contains(c.args[0].text, "infinity") {
		return false
	}
	var literals []string
	for _, arg := range c.args {
		literals = append(literals, arg.String())
	}
	if sig, err := c.resolve(); err == nil {
		for i, arg := range c.args {
			literals = append(literals, fmt.Sprintf("%s::%s", arg, sig.Args[i]))
		}
	}
	return !slices.ContainsFunc(o.ask(t, literals), func(read outcome) bool { return read.code != "" })
}

func (o *oracle) agree(c call, ours, theirs outcome) bool {
	same := func(a, b string) bool { return a == b }
	if ours.t == types.Float8 && o.lists.lists("approximate", c.name) {
		same = nearlyEqual
	}
	return ours.code == theirs.code && ours.t == theirs.t && slices.EqualFunc(ours.rows, theirs.rows, same)
}

// maxULPs is the tolerance for transcendental functions of floats, in units of the last place.
// PostgreSQL's own results vary by one or two with the C library, and those in degrees, which it
// rounds several times, by more. Results at the edge of underflow, where it loses more, are not compared.
const maxULPs = 4

func nearlyEqual(a, b string) bool {
	x, errX := strconv.ParseFloat(a, 64)
	y, errY := strconv.ParseFloat(b, 64)
	xBits, yBits := math.Float64bits(x), math.Float64bits(y)
	tiny := x != 0 && y != 0 && max(math.Abs(x), math.Abs(y)) < 1e-305
	return a == b || errX == nil && errY == nil && (tiny || max(xBits, yBits)-min(xBits, yBits) <= maxULPs)
}
