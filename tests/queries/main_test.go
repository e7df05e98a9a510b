// Package queries runs ad hoc queries from their text to their rows, and holds the results to PostgreSQL's.
package queries

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var oracle pgtest.Shared

func TestMain(m *testing.M) { os.Exit(oracle.Run(m)) }

func connect(t *testing.T) *pgx.Conn {
	conn := oracle.Server(t).Connect(t)
	if _, err := conn.Exec(t.Context(), "SET jit = off"); err != nil {
		t.Fatal(err)
	}
	return conn
}

// result is what a client sees: columns and rows, or a SQLSTATE.
type result struct {
	names []string
	oids  []uint32
	rows  [][]string
	err   error
	code  string
}

const null = "∅"

func failure(err error) result {
	if remote, ok := errors.AsType[*pgconn.PgError](err); ok {
		return result{err: err, code: remote.Code}
	}
	return result{err: err, code: string(types.AsError(err).Code)}
}

func askPostgres(ctx context.Context, conn *pgx.Conn, text string) result {
	var r result
	reader := conn.PgConn().ExecParams(ctx, text, nil, nil, nil, nil)
	for _, field := range reader.FieldDescriptions() {
		r.names, r.oids = append(r.names, field.Name), append(r.oids, field.DataTypeOID)
	}
	for reader.NextRow() {
		var row []string
		for _, value := range reader.Values() {
			if value == nil {
				value = []byte(null)
			}
			row = append(row, string(value))
		}
		r.rows = append(r.rows, row)
	}
	if _, err := reader.Close(); err != nil {
		return failure(err)
	}
	return r
}

type prepared struct {
	*exec.Query
	root     plan.Node
	fields   []types.Field
	ordered  bool
	literals []*types.Vector
}

// planning is a way to plan a query. All must give the same result.
type planning string

const (
	// Unoptimized, subqueries stay correlated and more joins are nested loops.
	unoptimized planning = "unoptimized"
	optimized   planning = "optimized"
	lifted      planning = "with its literals lifted"
)

func prepare(text string, how planning) (*prepared, error) {
	statements, err := sql.Parse(text)
	if err != nil {
		return nil, err
	}
	query, env := statements[0].(*ast.Query), &eval.Env{Env: scalar.Env{Zone: time.UTC}}
	ctx := &planner.Context{Catalog: catalog.New(), Evaluate: func(e plan.Expr) (*types.Vector, error) { return eval.Constant(e, env) }}
	ctx.LiftLiterals = how == lifted
	bound, err := planner.Bind(ctx, query)
	if err != nil {
		return nil, err
	}
	p := &prepared{root: bound.Root, fields: bound.Fields, ordered: len(query.OrderBy) > 0}
	if p.literals, err = literalValues(text, bound.Literals); err != nil {
		return nil, err
	}
	if how != unoptimized {
		if p.root, err = planner.Optimize(ctx, p.root); err != nil {
			return nil, err
		}
	}
	p.Query, err = exec.NewQuery(p.root)
	return p, err
}

func literalValues(text string, literals []planner.Literal) (values []*types.Vector, err error) {
	var fingerprint sql.Fingerprint
	err = fingerprint.Scan([]byte(text))
	for i := 0; i < len(literals) && err == nil; i++ {
		values = append(values, types.NewVector(literals[i].Type))
		err = literals[i].Parse(values[i], fingerprint.Literals[literals[i].Ordinal].Value, time.UTC)
	}
	return values, err
}

func mustPrepare(tb testing.TB, text string) *prepared {
	tb.Helper()
	p, err := prepare(text, optimized)
	if err != nil {
		tb.Fatal(err)
	}
	return p
}

func (p *prepared) run(ctx context.Context, execution exec.Execution) result {
	var r result
	for _, field := range p.fields {
		r.names, r.oids = append(r.names, field.Name), append(r.oids, field.Type.OID())
	}
	execution.Zone, execution.Params = time.UTC, slices.Concat(execution.Params, p.literals)
	defer p.Close()
	if err := p.Start(execution); err != nil {
		return failure(err)
	}
	for {
		batch, err := p.Next(ctx)
		if err != nil {
			return failure(err)
		}
		if batch == nil {
			return r
		}
		if err := p.checkShape(batch); err != nil {
			return failure(err)
		}
		for row := range batch.Len {
			r.rows = append(r.rows, p.format(batch, row))
		}
	}
}

func (p *prepared) checkShape(batch *types.Batch) error {
	if batch.Len == 0 || len(batch.Columns) != len(p.fields) {
		return fmt.Errorf("a batch has %d rows and %d columns", batch.Len, len(batch.Columns))
	}
	for i, column := range batch.Columns {
		if column.Len() != batch.Len || len(column.Nulls) != 0 && len(column.Nulls) != batch.Len {
			return fmt.Errorf("column %d has %d rows in a batch of %d", i, column.Len(), batch.Len)
		}
	}
	return nil
}

func (p *prepared) format(batch *types.Batch, row int) []string {
	values := make([]string, len(batch.Columns))
	for i, column := range batch.Columns {
		if values[i] = null; !column.IsNull(row) {
			values[i] = string(types.TextFormatter(p.fields[i].Type)(nil, column, row, time.UTC))
		}
	}
	return values
}

// lines spells the rows, with the floats to nine digits: ours are exact, and PostgreSQL's are not.
func (r result) lines(oids []uint32, ordered bool) []string {
	lines := make([]string, len(r.rows))
	for i, row := range r.rows {
		row = slices.Clone(row)
		for j, value := range row {
			if x, err := strconv.ParseFloat(value, 64); err == nil && oids[j] == types.Float8.OID() {
				row[j] = strconv.FormatFloat(x, 'g', 9, 64)
			}
		}
		lines[i] = strings.Join(row, " | ")
	}
	if !ordered {
		slices.Sort(lines)
	}
	return lines
}

// difference describes how got is not want, or is empty.
func difference(got, want result, ordered bool) string {
	if got.code != want.code {
		return fmt.Sprintf("got error %s %v, want %s %v", got.code, got.err, want.code, want.err)
	}
	if !slices.Equal(got.names, want.names) || !slices.Equal(got.oids, want.oids) {
		return fmt.Sprintf("got columns %v %v, want %v %v", got.names, got.oids, want.names, want.oids)
	}
	have, wanted := got.lines(got.oids, ordered), want.lines(got.oids, ordered)
	for i := range min(len(have), len(wanted)) {
		if have[i] != wanted[i] {
			return fmt.Sprintf("row %d of %d is %.200s, want (of %d) %.200s", i, len(have), have[i], len(wanted), wanted[i])
		}
	}
	if len(have) != len(wanted) {
		return fmt.Sprintf("got %d rows, want %d", len(have), len(wanted))
	}
	return ""
}

// check plans a query in each way and runs it twice, and then with so little memory that all that can spill does.
func check(t *testing.T, text string, want result, ways ...planning) (problem string) {
	for _, how := range ways {
		if problem := checkPlanned(t, text, want, how); problem != "" {
			return fmt.Sprintf("%s: %s", how, problem)
		}
	}
	return ""
}

func checkPlanned(t *testing.T, text string, want result, how planning) (problem string) {
	p, err := prepare(text, how)
	if err != nil {
		return difference(failure(err), want, false)
	}
	for i, share := range []int64{1 << 30, 1 << 30, 1} {
		pool := spill.NewPool(1<<30, share)
		if problem := difference(p.run(t.Context(), exec.Execution{Pool: pool}), want, p.ordered); problem != "" {
			return fmt.Sprintf("execution %d: %s", i+1, problem)
		}
		if pool.Used() != 0 {
			return fmt.Sprintf("execution %d kept %d bytes", i+1, pool.Used())
		}
	}
	return ""
}
