package engine

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

type proof struct {
	condition string
	failure   error
}

func (a *alteration) prove(p proof) error {
	nodes, err := sql.Parse("SELECT FROM " + sql.QuoteIdent(a.next.Name) + " WHERE NOT (" + p.condition + "\n) LIMIT 1")
	if err != nil {
		return err
	}
	planned, err := a.plan(nodes[0], nil, false)
	if err != nil {
		return err
	}
	violations, err := planned.start(a.ctx, a.session, a.at, nil)
	if err != nil {
		return err
	}
	defer violations.Close()
	a.transaction.quiet = append(slices.Clip(a.transaction.quiet), a.next.Timeline)
	return violations.each(a.ctx, func(*types.Batch) error { return p.failure })
}

// defineProven adds columns, and checks that the stored rows must pass.
func (a *alteration) defineProven(columns []ast.ColumnDef, checks []ast.Check) error {
	r, known := a.next, len(a.next.Checks)
	err := a.defineColumns(r, columns, checks)
	for _, check := range r.Checks[known:] {
		a.proofs = append(a.proofs, proof{check.Condition, types.Errorf(types.CheckViolation, "check constraint %q of relation %q is violated by some row", check.Name, r.Name)})
	}
	return err
}

func (a *alteration) dropCheck(node *ast.DropCheck) error {
	r := a.next
	switch i := checkNamed(r, node.Name); {
	case i >= 0:
		r.Checks = slices.Delete(r.Checks, i, i+1)
	case node.IfExists:
		a.notice(types.SuccessfulCompletion, "constraint %q of relation %q does not exist, skipping", node.Name, r.Name)
	default:
		return types.Errorf(types.UndefinedObject, "constraint %q of relation %q does not exist", node.Name, r.Name)
	}
	return nil
}

func (a *alteration) requireValue(column *catalog.Column) {
	column.NotNull, column.HadNulls = true, true
	failure := types.Errorf(types.NotNullViolation, "column %q of relation %q contains null values", column.Name, a.next.Name)
	a.proofs = append(a.proofs, proof{sql.QuoteIdent(column.Name) + " IS NOT NULL", failure})
}

func (a *alteration) setNotNull(i int, notNull bool) error {
	column := &a.next.Columns[i]
	if notNull {
		if !column.NotNull {
			a.requireValue(column)
		}
		return nil
	}
	if err := a.checkOrdinary(i, "be nullable"); err != nil {
		return err
	}
	// A view of a stream may have been planned on the promise, as by taking count(x) for count(*).
	if column.NeverNull() && a.next.Kind == catalog.Stream {
		if err := a.checkUnused(i, "allowing NULL in column "); err != nil {
			return err
		}
	}
	column.NotNull, column.HadNulls = false, false
	return nil
}
