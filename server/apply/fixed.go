package apply

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
)

// checkRest refuses a difference in anything that is fixed once a stream or a table has been created.
func (c *columnChange) checkRest(d *definition, stored *catalog.Relation) error {
	for i, def := range c.columns {
		place := stored.ColumnNamed(def.Name)
		is, wanted := &stored.Columns[place], &c.wanted.Columns[i]
		switch {
		case (place == stored.Key) != def.Key || (place == stored.Time) != def.EventTime || is.EventID != def.EventID:
			return c.refuse(def, "column "+def.Name+" differs in whether it is the KEY, the EVENT TIME or the EVENT ID")
		case is.NotNull != wanted.NotNull:
			return c.refuse(def, "column "+def.Name+" differs in NOT NULL")
		case !c.sameDefault(is, wanted):
			return c.refuse(def, "the default of column "+def.Name+" is "+cmp.Or(is.Default, "NULL")+" on the server")
		}
	}
	if err := c.checkOptions(d, stored.Options); err != nil {
		return err
	}
	return c.checkChecks(d, stored)
}

func (c *columnChange) sameDefault(a, b *catalog.Column) bool {
	x, errX := c.Binder(nil).Default(a)
	y, errY := c.Binder(nil).Default(b)
	return errX == nil && errY == nil && plan.Equal(x, y)
}

// checkOptions passes over the version, which is only that of a new stream.
func (c *columnChange) checkOptions(d *definition, stored catalog.Options) error {
	var name string
	switch wanted, none := c.wanted.Options, new(int64(-1)); {
	case stored.Retention != wanted.Retention:
		name = "retention"
	case *cmp.Or(stored.MaxLateness, none) != *cmp.Or(wanted.MaxLateness, none):
		name = "max_lateness"
	case stored.NoIndex != wanted.NoIndex:
		name = "index"
	default:
		return nil
	}
	at := ast.Node(d)
	if i := slices.IndexFunc(c.options, func(option ast.Option) bool { return option.Name == name }); i >= 0 {
		at = c.options[i]
	}
	return c.refuse(at, "option "+name+" differs")
}

// checkChecks matches them in any order. One on a column that the files lack is kept with that column.
func (c *columnChange) checkChecks(d *definition, stored *catalog.Relation) error {
	binder, left := c.Binder(stored), slices.Clone(stored.Checks)
	for _, check := range c.checks {
		i := slices.IndexFunc(left, func(other catalog.Check) bool {
			return cmp.Or(check.Name, other.Name) == other.Name && plan.Equal(bindCheck(binder, check.Text), bindCheck(binder, other.Condition))
		})
		if i < 0 {
			return c.refuse(check, "the server does not have this CHECK")
		}
		left = slices.Delete(left, i, i+1)
	}
	for _, check := range left {
		if bindCheck(c.Binder(c.wanted), check.Condition) != nil {
			return c.refuse(d, "the server also has CHECK ("+check.Condition+")")
		}
	}
	return nil
}

// bindCheck returns nil for a condition on a column that the binder's relation lacks.
func bindCheck(binder *planner.RowBinder, text string) plan.Expr {
	condition, _ := binder.Check(text)
	return condition
}
