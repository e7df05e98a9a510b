package apply

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

const hintNewName = "Put it back, or define one under a new name and copy the rows with INSERT ... SELECT."

// columnChange compares a stream or a table with its definition.
type columnChange struct {
	*run
	// wanted is what columns and checks would make.
	old, wanted *catalog.Relation
	columns     []ast.ColumnDef
	checks      []ast.Check
	options     []ast.Option
}

// applyColumns makes the changes that ALTER STREAM can, and refuses any difference that is left.
func (r *run) applyColumns(d *definition, old *catalog.Relation) (err error) {
	c := columnChange{run: r, old: old}
	switch node := d.Statement.(type) {
	case *ast.CreateStream:
		c.columns, c.checks, c.options = node.Columns, node.Checks, node.Options
	case *ast.CreateTable:
		c.columns, c.checks = node.Columns, node.Checks
	}
	if c.wanted, err = r.Describe(d.Statement); err != nil {
		return err
	}
	if err := c.checkPlaces(); err != nil {
		return err
	}
	changes, details := c.alterations(ast.At(d.Pos()))
	switch {
	case changes == nil:
		r.noteRelation(Unchanged, old, "")
	case old.Kind == catalog.Table:
		return c.refuse(changes[0], "a table's columns are fixed, and this would "+details[0])
	default:
		if err := r.runClearing(&ast.AlterStream{At: ast.At(d.Pos()), Name: d.name, Changes: changes}, d); err != nil {
			return err
		}
		r.noteRelation(Alter, old, strings.Join(details, "; "))
	}
	altered := r.Catalog().Named(old.Name)
	for _, name := range columnsOnlyIn(altered, c.wanted) {
		r.note(Keep, "column", old.Name+"."+name, notInFiles)
	}
	return c.checkRest(d, altered)
}

func (c *columnChange) refuse(at ast.Node, difference string) *types.Error {
	return types.Errorf(types.FeatureNotSupported, "%s cannot be changed in place: %s", describe(c.old), difference).WithHint(hintNewName).At(at.Pos())
}

// checkPlaces holds the columns to their order, on which an INSERT or a COPY with no list of them depends.
func (c *columnChange) checkPlaces() error {
	last, added := -1, false
	for i, column := range c.wanted.Columns {
		place := c.old.ColumnNamed(column.Name)
		switch {
		case place == catalog.NoColumn && c.looksRenamed(i):
			from := c.old.Columns[i].Name
			return c.refuse(c.columns[i], "column "+column.Name+" takes the place of "+from+", and may or may not be meant to have its values").
				WithHint("To keep the values, run ALTER STREAM %s RENAME COLUMN %s TO %s first. Otherwise drop one and add the other in two steps.", c.old.Name, from, column.Name)
		case place == catalog.NoColumn:
			added = true
		case added:
			return c.refuse(c.columns[i-1], "new column "+c.columns[i-1].Name+" comes before "+column.Name).WithHint("Put new columns at the end.")
		case place < last:
			return c.refuse(c.columns[i], "column "+column.Name+" has moved").WithHint("Keep the order that SHOW CREATE prints.")
		default:
			last = place
		}
	}
	return nil
}

func (c *columnChange) looksRenamed(i int) bool {
	return c.old.Kind == catalog.Stream && i < len(c.old.Columns) && c.wanted.ColumnNamed(c.old.Columns[i].Name) == catalog.NoColumn
}

func (c *columnChange) alterations(at ast.At) (changes []ast.Change, details []string) {
	if c.run.options.Drop {
		for _, name := range columnsOnlyIn(c.old, c.wanted) {
			changes, details = append(changes, &ast.DropColumn{At: at, Name: name}), append(details, "drop column "+name)
		}
	}
	var lastAdded *ast.AddColumn
	for i, def := range c.columns {
		switch place, t := c.old.ColumnNamed(def.Name), c.wanted.Columns[i].Type; {
		case place == catalog.NoColumn:
			lastAdded = &ast.AddColumn{ColumnDef: def}
			changes, details = append(changes, lastAdded), append(details, "add column "+def.Name+" "+t.String())
		case c.old.Columns[place].Type != t:
			changes = append(changes, &ast.RetypeColumn{At: def.At, Name: def.Name, Type: def.Type})
			details = append(details, "change column "+def.Name+" to "+t.String())
		}
	}
	if lastAdded != nil {
		lastAdded.Checks = slices.DeleteFunc(slices.Clone(c.checks), func(check ast.Check) bool { return bindCheck(c.Binder(c.old), check.Text) != nil })
	}
	return changes, details
}
