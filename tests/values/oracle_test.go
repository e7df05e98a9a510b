package values

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var postgres pgtest.Shared

func TestMain(m *testing.M) { os.Exit(postgres.Run(m)) }

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// typeNamed reads a name such as numeric(5,2)[].
func typeNamed(t testing.TB, name string) types.Type {
	name, array := strings.CutSuffix(name, "[]")
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune("(,)", r) })
	var mods []int64
	for _, word := range words[1:] {
		mod, err := strconv.ParseInt(word, 10, 64)
		check(t, err)
		mods = append(mods, mod)
	}
	typ, err := types.TypeByName(words[0], mods, array)
	check(t, err)
	return typ
}

// outcome is a value in both forms, or a failure.
type outcome struct {
	code         types.Code
	text, binary string
}

func (o outcome) String() string {
	if o.code != "" {
		return string(o.code)
	}
	return fmt.Sprintf("%.200q %.60x", o.text, o.binary)
}

type oracle struct {
	conn *pgconn.PgConn
	zone *time.Location
}

func newOracle(t *testing.T, zone string) *oracle {
	server := postgres.Server(t)
	if server.Major() < 17 {
		t.Skip("the input rules are those of PostgreSQL 17 and later")
	}
	conn := server.Connect(t)
	_, err := conn.Exec(t.Context(), "SELECT set_config('TimeZone', $1, false), set_config('log_min_messages', 'fatal', false)", zone)
	check(t, err)
	location, err := types.LoadZone(zone)
	check(t, err)
	return &oracle{conn.PgConn(), location}
}

const textFormat, binaryFormat = 0, 1

// ours reads one input. It does so after another row, which a parser must leave alone even if it fails.
func (o *oracle) ours(t *testing.T, typ types.Type, input string, format int16) outcome {
	parse := types.TextParser(typ)
	if format == binaryFormat {
		parse = types.BinaryParser(typ)
	}
	v := types.NewVector(typ)
	v.AppendNull()
	if err := parse(v, []byte(input), o.zone); err != nil {
		if v.Len() != 1 || len(v.Nulls) != 1 || len(v.Data) != 0 {
			t.Errorf("%s %q failed, but changed the vector", typ, input)
		}
		return outcome{code: types.AsError(err).Code}
	}
	return outcome{text: string(types.TextFormatter(typ)(nil, v, 1, o.zone)), binary: string(types.BinaryFormatter(typ)(nil, v, 1, o.zone))}
}

// theirs stores each input in a column, so that modifiers apply as they do on assignment.
func (o *oracle) theirs(t *testing.T, typ types.Type, inputs []string, format int16) []outcome {
	_, err := o.conn.Exec(t.Context(), fmt.Sprintf("DROP TABLE IF EXISTS t; CREATE TEMP TABLE t (n serial, x %s)", typ)).ReadAll()
	check(t, err)
	pipeline := o.conn.StartPipeline(t.Context())
	for _, input := range inputs {
		pipeline.SendQueryParams("INSERT INTO t (x) VALUES ($1) RETURNING x, x", [][]byte{[]byte(input)},
			[]uint32{typ.OID()}, []int16{format}, []int16{textFormat, binaryFormat})
		pipeline.SendPipelineSync()
	}
	check(t, pipeline.Flush())
	outcomes := make([]outcome, len(inputs))
	for i := range outcomes {
		result, err := pipeline.GetResults()
		if reader, ok := result.(*pgconn.ResultReader); ok {
			read := reader.Read()
			if err = read.Err; err == nil {
				outcomes[i] = outcome{text: string(read.Rows[0][0]), binary: string(read.Rows[0][1])}
			}
		}
		if failed, ok := errors.AsType[*pgconn.PgError](err); ok {
			outcomes[i].code, err = types.Code(failed.Code), nil
		}
		check(t, err)
		_, err = pipeline.GetResults()
		check(t, err)
	}
	check(t, pipeline.Close())
	return outcomes
}

func equal(ours, theirs outcome) bool { return ours == theirs }

// compare reports the first few inputs on which we differ, and returns the binary forms of those that are valid.
func (o *oracle) compare(t *testing.T, typ types.Type, inputs []string, format int16, agree func(ours, theirs outcome) bool) (valid []string) {
	t.Helper()
	reports := 0
	for i, theirs := range o.theirs(t, typ, inputs, format) {
		if ours := o.ours(t, typ, inputs[i], format); !agree(ours, theirs) {
			t.Errorf("%s %q in %s\n\tours:       %s\n\tPostgreSQL: %s", typ, inputs[i], o.zone, ours, theirs)
			if reports++; reports == 8 {
				break
			}
		} else if ours.code == "" {
			valid = append(valid, theirs.binary)
		}
	}
	return valid
}
