package apply

import (
	"cmp"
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
	// pending are the changes not yet made, and details describes them all.
	pending             []ast.Change
	details, keptChecks []string
}

// applyColumns makes the changes that ALTER can, and refuses any other difference.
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
	c.compareColumns(ast.At(d.Pos()))
	if err := c.flush(d); err != nil {
		return err
	}
	// The rest is compared once the columns have their new types, which a default or a check is bound to.
	altered := r.Catalog().Named(old.Name)
	if err := cmp.Or(c.compareConstraints(altered), c.compareOptions(d)); err != nil {
		return err
	}
	c.compareChecks(d, altered)
	if err := c.flush(d); err != nil {
		return err
	}
	r.noteRelation(actionFor(true, c.details == nil), old, strings.Join(c.details, "; "))
	for _, name := range columnsOnlyIn(altered, c.wanted) {
		r.note(Keep, "column", old.Name+"."+name, notInFiles)
	}
	for _, name := range c.keptChecks {
		r.note(Keep, "check", old.Name+"."+name, notInFiles)
	}
	return nil
}

func (c *columnChange) add(change ast.Change, detail string) {
	c.pending, c.details = append(c.pending, change), append(c.details, detail)
}

func (c *columnChange) flush(d *definition) error {
	node := &ast.Alter{At: ast.At(d.Pos()), Kind: ast.ObjectKind(d.kind), Name: d.name, Changes: c.pending}
	if c.pending = nil; node.Changes == nil {
		return nil
	}
	return c.runClearing(node, d)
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
		case place == catalog.NoColumn && c.isGone(last+1):
			from := c.old.Columns[last+1].Name
			return c.refuse(c.columns[i], "column "+column.Name+" takes the place of "+from+", and may or may not be meant to have its values").
				WithHint("To keep the values, run ALTER %s %s RENAME COLUMN %s TO %s first. Otherwise drop one and add the other in two steps.",
					strings.ToUpper(string(c.old.Kind)), c.old.Name, from, column.Name)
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

// isGone reports whether the files lack a column of the server's.
func (c *columnChange) isGone(i int) bool {
	return i < len(c.old.Columns) && c.wanted.ColumnNamed(c.old.Columns[i].Name) == catalog.NoColumn
}

func (c *columnChange) compareColumns(at ast.At) {
	if c.run.options.Drop {
		for _, name := range columnsOnlyIn(c.old, c.wanted) {
			c.add(&ast.DropColumn{At: at, Name: name}, "drop column "+name+", with its values")
		}
	}
	for i, def := range c.columns {
		switch place, t := c.old.ColumnNamed(def.Name), c.wanted.Columns[i].Type; {
		case place == catalog.NoColumn:
			c.add(&ast.AddColumn{ColumnDef: def}, "add column "+def.Name+" "+t.String())
		case c.old.Columns[place].Type != t:
			c.add(&ast.RetypeColumn{At: def.At, Name: def.Name, Type: def.Type}, "change column "+def.Name+" to "+t.String())
		}
	}
}
