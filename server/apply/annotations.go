package apply

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/ast"
)

// applyAnnotations runs an index only to check it, since none is built.
func (r *run) applyAnnotations() error {
	return each(r.annotations, func(statement ast.Statement) error {
		node, isComment := statement.(*ast.Comment)
		if !isComment {
			return r.Run(statement)
		}
		relation, err := planner.ResolveRelation(r.Catalog(), node.Name)
		if err != nil {
			return err
		}
		old := relation.Comment
		if node.Column != "" {
			i := relation.ColumnNamed(node.Column)
			if i == catalog.NoColumn {
				return r.Run(node)
			}
			old = relation.Columns[i].Comment
		}
		if r.note(actionFor(old != "" || node.Text == "", old == node.Text), "comment", commented(node), ""); old == node.Text {
			return nil
		}
		return r.Run(node)
	})
}

func commented(node *ast.Comment) string {
	if node.Column == "" {
		return node.Name.Name
	}
	return node.Name.Name + "." + node.Column
}

func actionFor(exists, same bool) Action {
	switch {
	case !exists:
		return Create
	case same:
		return Unchanged
	}
	return Alter
}
