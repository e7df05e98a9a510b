package planner_test

import (
	"testing"

	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
)

func TestRowBinder(t *testing.T) {
	ctx := &planner.Context{Catalog: testCatalog(t)}
	txns := ctx.Catalog.Named("txns")
	amount := &txns.Columns[txns.ColumnNamed("amount")]
	for _, test := range []struct {
		clause     planner.Clause
		text, want string
	}{
		{planner.CheckClause, "t.amount > 0", "amount > '0'::double precision"},
		{planner.CheckClause, "amount", "argument of CHECK must be type boolean, not type double precision"},
		{planner.CheckClause, "sum(amount) > 0", "aggregate functions are not allowed in check constraints"},
		{planner.CheckClause, "EXISTS (SELECT)", "cannot use subquery in check constraint"},
		{planner.CopyWhereClause, "user_id = $1", "there is no parameter $1"},
		{planner.CopyWhereClause, "rank() OVER () = 1", "window functions are not allowed in COPY FROM WHERE conditions"},
		{planner.WhereClause, "user_id = $1", "user_id = $1"},
		{planner.DefaultClause, "1 + 1", "(1 + 1)::double precision"},
		{planner.DefaultClause, "amount", "cannot use column reference in DEFAULT expression"},
		{planner.DefaultClause, "now()", `column "amount" is of type double precision but default expression is of type timestamp with time zone`},
		{planner.SetClause, "(SELECT x FROM a)", "(subquery 1)::double precision"},
		{planner.SetClause, "generate_series(1, 2)", "set-returning functions are not allowed in UPDATE"},
	} {
		binder, node := planner.NewRowBinder(ctx, txns, "t"), must(sql.ParseExpr(test.text))(t)
		var e plan.Expr
		var err error
		if test.clause == planner.DefaultClause || test.clause == planner.SetClause {
			e, err = binder.Value(test.clause, node, amount)
		} else {
			e, err = binder.Condition(test.clause, node)
		}
		if err == nil {
			_, err = binder.Finish()
		}
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = plan.FormatExpr(e)
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.text, got, test.want)
		}
	}
}
