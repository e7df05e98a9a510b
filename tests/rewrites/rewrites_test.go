// Package rewrites checks that the planner's rewrites, and the lifting of literals, change no result.
package rewrites

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var (
	oracle  pgtest.Shared
	queries = flag.Uint64("queries", 600, "how many random queries to try")
)

func TestMain(m *testing.M) { os.Exit(oracle.Run(m)) }

func TestRandomQueriesMatchPostgreSQL(t *testing.T) {
	conn := oracle.Server(t).Connect(t)
	if _, err := conn.Exec(t.Context(), "SET jit = off"); err != nil {
		t.Fatal(err)
	}
	views, rows := catalog.New(), &generator{Rand: rand.New(rand.NewPCG(1, 1))}
	for i, name := range baseViews {
		view := &catalog.Relation{
			ID: catalog.ID(i + 1), Name: name, Kind: catalog.View, Query: rows.baseRows(),
			Shape: catalog.Shape{Columns: []catalog.Column{{Name: "p", Type: types.Int4}, {Name: "q", Type: types.Int8}, {Name: "r", Type: types.Int4}}},
		}
		if _, err := conn.Exec(t.Context(), "CREATE TEMPORARY TABLE "+name+" AS "+view.Query); err != nil {
			t.Fatal(err)
		}
		views = views.With(view)
	}
	for seed := range *queries {
		text := (&generator{Rand: rand.New(rand.NewPCG(seed, 2))}).query(nil, 1+int(seed%2))
		want := askOracle(t, conn, text)
		for _, way := range []approach{{passes: 0}, {passes: 1}, {passes: 2}, {passes: 1, lift: true}} {
			if got, err := way.run(t.Context(), views, text, text); err != nil || !slices.Equal(got, want) {
				t.Fatalf("seed %d, %+v: %s\ngot %v, %v\nwant %v", seed, way, text, got, err, want)
			}
		}
	}
}

func TestFoldingRaisesOnlyErrorsThatARowWould(t *testing.T) {
	for text, want := range map[string]string{
		"SELECT CASE WHEN x > 0 THEN x ELSE 1 / 0 END FROM (VALUES (1), (2)) v (x)":                  "1 2",
		"SELECT coalesce(x, 1 / 0) FROM (VALUES (1), (2)) v (x)":                                     "1 2",
		"SELECT x > 0 OR 1 / 0 = 1 FROM (VALUES (1), (2)) v (x)":                                     "t t",
		"SELECT 10 / x FROM (VALUES (5), (0)) v (x) LIMIT 1":                                         "2",
		"SELECT * FROM (SELECT 10 / x AS y FROM (VALUES (5), (0)) v (x) WHERE x <> 0) s WHERE y > 1": "2",
		"SELECT CASE WHEN x > 1 THEN x ELSE 1 / 0 END FROM (VALUES (1), (2)) v (x)":                  "division by zero",
	} {
		if got := outcome(approach{passes: 1}.run(t.Context(), catalog.New(), text, text)); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

// A plan that was made for one value serves another as if it had been made for that.
func TestLiftedPlansServeOtherValues(t *testing.T) {
	conn := oracle.Server(t).Connect(t)
	const query = "SELECT 1 FROM (VALUES (0::float8, 0.1::real, 1.50::numeric(3, 2), 'ab'::varchar)) v (f, r, n, s) WHERE "
	for _, test := range []struct{ condition, planned, served string }{
		{"(f * ?)::text = '0'", "-1.5", "-0.0"},
		{"(-?::float8)::text = '-0'", "1", "0"},
		{"(?)::float8::text = '0'", "-1.0", "-0.0"},
		{"r = ?", "0.5", "0.1"},
		{"r = ?::real", "0.5", "0.1"},
		{"n = ?::numeric(2, 1)", "1.0", "1.45"},
		{"n::int = ?::int", "1.0", "1.5"},
		{"s = ?::varchar(2)", "'x'", "'abc'"},
		{"s IN ('x', ?)", "'y'", "'ab'"},
		{"f > ?", "-1", "-2147483647"},
	} {
		planned, served := strings.ReplaceAll(query+test.condition, "?", test.planned), strings.ReplaceAll(query+test.condition, "?", test.served)
		want := askOracle(t, conn, served)
		if got, err := (approach{passes: 1, lift: true}).run(t.Context(), catalog.New(), planned, served); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v, want %v", served, got, err, want)
		}
	}
}

func outcome(rows []string, err error) string {
	if err != nil {
		return err.Error()
	}
	return strings.Join(rows, " ")
}

// askOracle returns PostgreSQL's rows as sorted text.
func askOracle(t *testing.T, conn *pgx.Conn, text string) []string {
	t.Helper()
	results, err := conn.PgConn().Exec(t.Context(), text).ReadAll()
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	var rows []string
	for _, row := range results[0].Rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = string(cell)
		}
		rows = append(rows, strings.Join(cells, "|"))
	}
	slices.Sort(rows)
	return rows
}

// approach is one of the ways to plan a query, all of which must agree.
type approach struct {
	passes int
	lift   bool
}

// run plans one text and executes it with the literals of another.
func (a approach) run(ctx context.Context, views *catalog.Catalog, planned, served string) ([]string, error) {
	statements, err := sql.Parse(planned)
	if err != nil {
		return nil, err
	}
	planning := &planner.Context{Catalog: views, LiftLiterals: a.lift, Evaluate: func(e plan.Expr) (*types.Vector, error) {
		return eval.Constant(e, &eval.Env{Env: scalar.Env{Zone: time.UTC}})
	}}
	query, err := planner.Bind(planning, statements[0].(*ast.Query))
	if err != nil {
		return nil, err
	}
	root := query.Root
	for range a.passes {
		if root, err = planner.Optimize(planning, root); err != nil {
			return nil, err
		}
	}
	var fingerprint sql.Fingerprint
	if err := fingerprint.Scan([]byte(served)); err != nil {
		return nil, err
	}
	execution := exec.Execution{Zone: time.UTC}
	for _, literal := range query.Literals {
		value := types.NewVector(literal.Type)
		if err := literal.Parse(value, fingerprint.Literals[literal.Ordinal].Value, time.UTC); err != nil {
			return nil, err
		}
		execution.Params = append(execution.Params, value)
	}
	return execute(ctx, root, execution)
}

func execute(ctx context.Context, root plan.Node, execution exec.Execution) ([]string, error) {
	query, err := exec.NewQuery(root)
	if err != nil {
		return nil, err
	}
	defer query.Close()
	if err := query.Start(execution); err != nil {
		return nil, err
	}
	var rows []string
	for {
		batch, err := query.Next(ctx)
		if batch == nil {
			slices.Sort(rows)
			return rows, err
		}
		for row := range batch.Len {
			cells := make([]string, len(batch.Columns))
			for i, column := range batch.Columns {
				if !column.IsNull(row) {
					cells[i] = string(types.TextFormatter(column.Type)(nil, column, row, time.UTC))
				}
			}
			rows = append(rows, strings.Join(cells, "|"))
		}
	}
}
