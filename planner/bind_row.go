package planner

import (
	"cmp"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// RowBinder binds the expressions of one statement against a row of a relation. It lifts no literals.
type RowBinder struct {
	// Columns stands for the row, with one entry for each of the relation's columns.
	Columns []*plan.Column
	scope   *scope
	bound   []plan.Expr
}

// NewRowBinder returns a binder for the rows of a relation, which alias renames unless it is empty.
// With a nil relation, no column can be named.
func NewRowBinder(ctx *Context, relation *catalog.Relation, alias string) *RowBinder {
	unlifted := *ctx
	unlifted.LiftLiterals = false
	return newBinder(&unlifted).rowBinder(relation, alias)
}

func (b *binder) rowBinder(relation *catalog.Relation, alias string) *RowBinder {
	r := &RowBinder{scope: b.rootScope()}
	if relation != nil {
		item := fromItem{name: cmp.Or(alias, relation.Name), relation: relation.Name, fields: relationFields(relation)}
		for _, f := range item.fields {
			r.Columns = append(r.Columns, f.value.(*plan.Column))
		}
		r.scope.items, r.scope.level.seen = []fromItem{item}, []fromItem{item}
	}
	return r
}

func (r *RowBinder) keep(e plan.Expr, err error) (plan.Expr, error) {
	if err != nil {
		return nil, err
	}
	r.bound = append(r.bound, e)
	return e, nil
}

// Condition binds the condition of a WhereClause, a CopyWhereClause or a CheckClause.
func (r *RowBinder) Condition(clause Clause, node ast.Expr) (plan.Expr, error) {
	construct := "WHERE"
	if clause == CheckClause {
		construct = "CHECK"
	}
	return r.keep(r.scope.in(clause).bindAs(construct, node, types.Bool))
}

// Check binds the stored text of a CHECK.
func (r *RowBinder) Check(text string) (plan.Expr, error) {
	node, err := sql.ParseExpr(text)
	if err != nil {
		return nil, err
	}
	return r.Condition(CheckClause, node)
}

// Value binds the expression of a DefaultClause, a SetClause or an ExecuteClause, and coerces it to the column that will store it.
func (r *RowBinder) Value(clause Clause, node ast.Expr, column *catalog.Column) (plan.Expr, error) {
	return r.keep(r.scope.in(clause).bindStoredValue(node, column))
}

// Default returns the value that a column takes when it is given none.
func (r *RowBinder) Default(column *catalog.Column) (plan.Expr, error) {
	return r.keep(r.scope.bindDefault(column))
}

// Returning is a list of values to compute from each row that a statement writes.
type Returning struct {
	// Columns stands for the written row.
	Columns []*plan.Column
	Exprs   []plan.Expr
	Fields  []types.Field
}

// Returning binds a RETURNING list.
func (r *RowBinder) Returning(nodes []ast.Target) (*Returning, error) {
	targets, err := r.scope.in(returningClause).bindTargets(nodes, typedColumns)
	if err != nil {
		return nil, err
	}
	returning := &Returning{Columns: r.Columns, Exprs: fieldValues(targets.fields), Fields: resultFields(targets.fields)}
	r.bound = append(r.bound, returning.Exprs...)
	return returning, nil
}

// Finish returns what was learned from all the expressions.
func (r *RowBinder) Finish() (Facts, error) { return r.scope.finish(r.asNode()) }

func (r *RowBinder) asNode() plan.Node { return &plan.Values{Rows: [][]plan.Expr{r.bound}} }

// bindStoredValue binds an expression, or the word DEFAULT, whose value a column will store.
func (s *scope) bindStoredValue(node ast.Expr, column *catalog.Column) (plan.Expr, error) {
	if _, ok := node.(*ast.Default); ok {
		return s.bindDefault(column)
	}
	e, err := s.bindExpr(node)
	if err != nil {
		return nil, err
	}
	if !canCoerce(e.Type(), column.Type, fn.Assignment) {
		if s.clause == DefaultClause {
			return nil, errCannotStore(column, "default expression", e.Type())
		}
		return nil, errCannotStore(column, "expression", e.Type()).At(startOf(node).Pos())
	}
	return s.coerce(e, column.Type, fn.Assignment)
}

func errCannotStore(column *catalog.Column, what string, t types.Type) *types.Error {
	return types.Errorf(types.DatatypeMismatch, "column %q is of type %s but %s is of type %s", column.Name, column.Type.Base(), what, t.Base()).
		WithHint("You will need to rewrite or cast the expression.")
}

func (b *binder) bindDefault(column *catalog.Column) (plan.Expr, error) {
	if e := b.defaults[column]; e != nil {
		return e, nil
	}
	if column.Default == "" {
		return nullConst(column.Type), nil
	}
	s := b.rootScope().in(DefaultClause)
	s.stored, s.zone = true, column.DefaultZone
	node, err := sql.ParseExpr(column.Default)
	if err == nil {
		b.defaults[column], err = s.bindStoredValue(node, column)
	}
	if err != nil {
		return nil, inStoredText(err, "default of column %q", column.Name)
	}
	return b.defaults[column], nil
}
