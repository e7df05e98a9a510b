package engine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// defineColumns adds columns and checks to a relation, and proves that their expressions bind.
func (s *session) defineColumns(relation *catalog.Relation, columns []ast.ColumnDef, checks []ast.Check) error {
	for _, def := range columns {
		column, err := s.defineColumn(def)
		if err != nil {
			return err
		}
		relation.Columns = append(relation.Columns, column)
	}
	binder := s.checkBinder(relation)
	for _, check := range checks {
		if _, err := binder.Condition(planner.CheckClause, check.Expr); err != nil {
			return err
		}
		if checkNamed(relation, check.Name) >= 0 {
			return types.Errorf(types.DuplicateObject, "constraint %q for relation %q already exists", check.Name, relation.Name).At(check.Pos())
		}
		relation.Checks = append(relation.Checks, catalog.Check{Name: cmp.Or(check.Name, checkName(relation, check.Column)), Condition: check.Text})
	}
	return nil
}

func (s *session) defineColumn(def ast.ColumnDef) (catalog.Column, error) {
	t, err := planner.ResolveType(def.Type)
	if err != nil {
		return catalog.Column{}, err
	}
	if t.Kind == types.KindUnknown {
		return catalog.Column{}, errBadColumn(def.Type, "column %q has pseudo-type unknown", def.Name)
	}
	column := catalog.Column{Name: def.Name, Type: t, NotNull: def.NotNull}
	err = s.defineDefault(&column, def.Default)
	return column, err
}

func (s *session) defineDefault(column *catalog.Column, value *ast.SourceExpr) (err error) {
	if column.Default, column.DefaultZone = "", ""; value != nil {
		_, err = planner.NewRowBinder(s.planningContext(nil, false), nil, "").Value(planner.DefaultClause, value.Expr, column)
		column.Default, column.DefaultZone = value.Text, s.Zone().String()
	}
	return err
}

// checkName names a constraint as PostgreSQL does.
func checkName(relation *catalog.Relation, column string) string {
	base := relation.Name + "_check"
	if column != "" {
		base = relation.Name + "_" + column + "_check"
	}
	name := base
	for n := 1; checkNamed(relation, name) >= 0; n++ {
		name = fmt.Sprint(base, n)
	}
	return name
}

// checkNamed returns the position of a check, or -1.
func checkNamed(relation *catalog.Relation, name string) int {
	return slices.IndexFunc(relation.Checks, func(c catalog.Check) bool { return c.Name == name })
}

func errBadColumn(column ast.Node, format string, args ...any) *types.Error {
	return types.Errorf(types.InvalidTableDefinition, format, args...).At(column.Pos())
}

func checkColumns(relation *catalog.Relation) error {
	if max(len(relation.Columns), len(relation.Values)) > types.MaxColumns {
		return types.Errorf(types.TooManyColumns, "a relation can have at most %d columns", types.MaxColumns)
	}
	for i, column := range relation.Columns {
		if !column.Type.Storable() && relation.Kind != catalog.View {
			return types.Unsupported("a stored column of type " + column.Type.String()).WithHint("Cast it to text or oid.")
		}
		if relation.ColumnNamed(column.Name) != i {
			return types.Errorf(types.DuplicateColumn, "column %q specified more than once", column.Name).WithHint("Give each column its own name.")
		}
	}
	return nil
}

func renameColumns(relation *catalog.Relation, names []ast.Ident) error {
	if len(names) > len(relation.Columns) {
		return types.Errorf(types.SyntaxError, "%q is given more column names than it has columns", relation.Name).At(names[len(relation.Columns)].Pos())
	}
	for i, name := range names {
		if column := &relation.Columns[i]; column.Name != name.Name {
			column.Name, column.Selected = name.Name, column.Name
		}
	}
	return nil
}

func sameColumn(a, b catalog.Column) bool { return a.Name == b.Name && a.Type == b.Type }
