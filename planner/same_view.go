package planner

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
)

// MeansTheSame reports whether a query, read in the context now, computes what a stored view does.
// Spelling does not count: spacing, case, brackets, aliases, qualifiers, or the form of a constant.
// The context then has the zone in which the view was written.
func MeansTheSame(view *catalog.Relation, then Context, query *ast.Query, now Context) bool {
	current := now.Catalog
	// Both see the streams as they were, since a scan lists the columns that have been added since.
	then.Catalog, now.Catalog = current.ForView(view), current.ForView(view)
	stored, err := ParseView(view)
	if err != nil {
		return false
	}
	was, err := Bind(&then, stored)
	if err != nil {
		return false
	}
	is, err := Bind(&now, query)
	return err == nil && plan.Same(was.Root, is.Root) && !readsRenamed(current, view, was)
}

// readsRenamed reports whether a name by which a view reads a column has since gone to another.
func readsRenamed(c *catalog.Catalog, view *catalog.Relation, bound *Query) bool {
	for _, input := range view.Inputs {
		if input.Shape == nil {
			continue
		}
		stream := c.ByID(input.ID)
		for i, column := range input.Shape.Columns {
			slot, named := plan.SlotOf(input.Shape, i), stream.ColumnNamed(column.Name)
			if (named == catalog.NoColumn || plan.SlotOf(&stream.Shape, named) != slot) && ReadsSlot(bound, input.ID, slot) {
				return true
			}
		}
	}
	return false
}
