package apply

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (c *columnChange) compareConstraints(stored *catalog.Relation) error {
	for i, def := range c.columns {
		place := stored.ColumnNamed(def.Name)
		is, wanted := &stored.Columns[place], &c.wanted.Columns[i]
		if (place == stored.Key) != def.Key || (place == stored.Time) != def.EventTime || is.EventID != def.EventID {
			return c.refuse(def, "column "+def.Name+" differs in whether it is the KEY, the EVENT TIME or the EVENT ID")
		}
		if is.NotNull != wanted.NotNull {
			c.add(&ast.SetNotNull{At: def.At, Name: def.Name, NotNull: wanted.NotNull}, setOrDrop(wanted.NotNull)+" NOT NULL on "+def.Name)
		}
		if !c.sameDefault(is, wanted) {
			c.add(&ast.SetDefault{At: def.At, Name: def.Name, Default: def.Default}, setOrDrop(def.Default != nil)+" the default of "+def.Name)
		}
	}
	return nil
}

func setOrDrop(set bool) string {
	if set {
		return "set"
	}
	return "drop"
}

func (c *columnChange) sameDefault(a, b *catalog.Column) bool {
	x, errX := c.Binder(nil).Default(a)
	y, errY := c.Binder(nil).Default(b)
	return errX == nil && errY == nil && plan.Equal(x, y)
}

// compareOptions passes over the version, which is only that of a new stream.
func (c *columnChange) compareOptions(d *definition) error {
	was, is := c.old.Options, c.wanted.Options
	losesRows := is.Retention != 0 && (was.Retention == 0 || is.Retention < was.Retention)
	for _, option := range []struct {
		name    string
		differs bool
	}{
		{"index", was.NoIndex != is.NoIndex},
		{"max_lateness", !reflect.DeepEqual(was.MaxLateness, is.MaxLateness)},
		{"retention", was.Retention != is.Retention},
	} {
		if !option.differs {
			continue
		}
		i := slices.IndexFunc(c.options, func(written ast.Option) bool { return written.Name == option.name })
		if i < 0 {
			at := ast.At(d.Pos())
			c.add(&ast.SetOptions{At: at, Options: []ast.Option{{At: at, Name: option.name}}, Reset: true}, "reset "+option.name)
			continue
		}
		written := c.options[i]
		detail := "set " + option.name + " to " + cmp.Or(written.Value, "true")
		if option.name == "retention" && losesRows {
			if !c.run.options.Drop {
				return types.Errorf(types.ObjectNotInPrerequisiteState, "%s would give up its rows that are older than %s", describe(c.old), written.Value).
					WithHint("Use --drop to allow that.").At(written.Pos())
			}
			detail += ", and drop older rows"
		}
		c.add(&ast.SetOptions{At: written.At, Options: c.options[i : i+1]}, detail)
	}
	return nil
}

// compareChecks matches them in any order, and first by name. A check that the files lack goes if they have a new one of its name.
func (c *columnChange) compareChecks(d *definition, stored *catalog.Relation) {
	binder, left := c.Binder(stored), slices.Clone(stored.Checks)
	var added []int
	for _, named := range []bool{true, false} {
		for i, check := range c.checks {
			if named != (check.Name != "") {
				continue
			}
			if match := slices.IndexFunc(left, func(other catalog.Check) bool {
				return cmp.Or(check.Name, other.Name) == other.Name && plan.Equal(bindCheck(binder, check.Text), bindCheck(binder, other.Condition))
			}); match >= 0 {
				left = slices.Delete(left, match, match+1)
			} else {
				added = append(added, i)
			}
		}
	}
	for _, check := range left {
		if c.run.options.Drop || slices.ContainsFunc(added, func(i int) bool { return c.wanted.Checks[i].Name == check.Name }) {
			c.add(&ast.DropCheck{At: ast.At(d.Pos()), Name: check.Name}, "drop check "+check.Name)
		} else {
			c.keptChecks = append(c.keptChecks, check.Name)
		}
	}
	for _, i := range added {
		c.add(&ast.AddCheck{Check: c.checks[i]}, "add check ("+strings.Join(strings.Fields(c.checks[i].Text), " ")+")")
	}
}

// bindCheck is for a condition that has been bound before.
func bindCheck(binder *planner.RowBinder, text string) plan.Expr {
	condition, _ := binder.Check(text)
	return condition
}
