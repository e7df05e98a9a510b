package expressions

import (
	"fmt"
	"testing"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func everyType() []types.Type {
	all := []types.Type{types.Unknown}
	for _, t := range types.Scalars() {
		all = append(all, t, types.ArrayOf(t))
	}
	return all
}

func TestCommonTypesAreThoseOfPostgreSQL(t *testing.T) {
	o := newOracle(t)
	var expressions []string
	var ours []outcome
	for _, a := range everyType() {
		for _, b := range everyType() {
			expressions = append(expressions, fmt.Sprintf("coalesce(%s, %s)", argument{t: a, null: true}, argument{t: b, null: true}))
			if common, err := fn.CommonType("COALESCE", []types.Type{a, b}); err != nil {
				ours = append(ours, failure(err))
			} else {
				ours = append(ours, outcome{t: common, rows: []string{nullText}})
			}
		}
	}
	for i, theirs := range o.ask(t, expressions) {
		if ours[i].String() != theirs.String() {
			t.Errorf("%s\n\tours:       %s\n\tPostgreSQL: %s", expressions[i], ours[i], theirs)
		}
	}
}

func TestAssignmentAllowsTheCastsThatPostgreSQLDoes(t *testing.T) {
	o := newOracle(t)
	for i, to := range everyType()[1:] {
		_, err := o.conn.Exec(t.Context(), fmt.Sprintf("CREATE TEMP TABLE t%d (x %s)", i, to)).ReadAll()
		check(t, err)
		for _, from := range everyType() {
			_, theirs := o.conn.Prepare(t.Context(), "", fmt.Sprintf("INSERT INTO t%d VALUES (%s)", i, argument{t: from, null: true}), nil)
			if _, ours := fn.ResolveCast(from, to, fn.Assignment); (ours == nil) != (theirs == nil) {
				t.Errorf("assigning %s to %s: ours %v, PostgreSQL %v", from, to, ours, theirs)
			}
		}
	}
}
