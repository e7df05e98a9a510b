package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
)

// division says that a plan's rows are those that it gives for one range of keys after
// another, when some of its reads are kept to the range. Its order, if any, holds too.
type division struct {
	// reads are the ones to keep to the range. The others are of tables, which each range reads whole.
	reads  []plan.Node
	tables []*plan.ReadRows
	// keys are the output columns that show the whole key of the reads.
	keys []*plan.Column
	// computes says that there is more to do than hand on stored rows, and holds that some operator gathers its input.
	computes, holds bool
}

// divide returns nil unless a plan can be run by ranges, on goroutines that share nothing.
func divide(node plan.Node) *division {
	d := divisionOf(node)
	if d == nil || plan.HasSubquery(node) || plan.HasVolatile(node) || len(plan.OuterColumns(node)) > 0 {
		return nil
	}
	return d
}

func divisionOf(node plan.Node) *division {
	switch n := node.(type) {
	case *plan.ReadRows:
		if len(n.Keys) == 0 && n.End == nil && n.Relation.Kind != catalog.Table {
			return &division{reads: []plan.Node{n}, keys: n.KeyColumns}
		}
	case *plan.ReadView:
		// One reader must number the arrivals of a view's fixed windows.
		if view := n.Aggregation; len(n.Keys) == 0 && len(view.Groups) > 0 && !view.Finish.Uses()[view.Arrival] {
			return &division{reads: []plan.Node{n}, keys: n.KeyColumns, computes: true}
		}
	case *plan.Join:
		return divisionOfJoin(n)
	case *plan.PassKeys, *plan.Project, *plan.Filter, *plan.Expand, *plan.Windows, *plan.Sort, *plan.Distinct, *plan.Analytic, *plan.Aggregate:
		if d := divisionOf(plan.Inputs(n)[0]); d != nil && d.extend(n) {
			return d
		}
	}
	return nil
}

func (d *division) isKey(e plan.Expr) bool {
	column, _ := e.(*plan.Column)
	return slices.Contains(d.keys, column)
}

// extend takes in a node of one input, and reports whether it keeps keys apart.
func (d *division) extend(node plan.Node) (divides bool) {
	switch n := node.(type) {
	case *plan.PassKeys:
		return true
	case *plan.Project:
		d.keys = n.Showing(func(c *plan.Column) bool { return d.isKey(c) })
		d.computes = d.computes || len(n.Showing(func(*plan.Column) bool { return true })) < len(n.Exprs)
		return true
	case *plan.Filter, *plan.Expand:
		d.computes = true
		return true
	case *plan.Windows:
		divides = n.Shape != plan.Session || slices.ContainsFunc(n.Partition, d.isKey)
	case *plan.Sort:
		divides = d.isKey(n.Keys[0].Expr) && !n.Keys[0].Descending && !n.Keys[0].NullsFirst
	case *plan.Distinct:
		divides = slices.ContainsFunc(n.Keys, d.isKey)
	case *plan.Analytic:
		divides = slices.ContainsFunc(n.Partition, d.isKey)
	case *plan.Aggregate:
		if at := slices.IndexFunc(n.Keys, d.isKey); at >= 0 {
			d.keys, divides = n.Groups[at:at+1], true
		}
	}
	d.computes, d.holds = true, true
	return divides
}

func divisionOfJoin(n *plan.Join) *division {
	if n.Lateral {
		return nil
	}
	left, right := divisionOf(n.Left), divisionOf(n.Right)
	keepsRight := n.Kind == plan.RightJoin || n.Kind == plan.FullJoin
	switch {
	case left != nil && right != nil:
		return left.joinedOnKey(n, right)
	case left != nil && !keepsRight:
		return left.joinedToTable(n.Right)
	case right != nil && n.Nearest == nil && (n.Kind == plan.InnerJoin || n.Kind == plan.RightJoin):
		return right.joinedToTable(n.Left)
	}
	return nil
}

func (d *division) joinedOnKey(n *plan.Join, right *division) *division {
	for i, key := range n.LeftKeys {
		if !d.isKey(key) || !right.isKey(n.RightKeys[i]) {
			continue
		}
		both := &division{reads: slices.Concat(d.reads, right.reads), tables: slices.Concat(d.tables, right.tables), computes: true, holds: true}
		// A side that is padded with NULLs no longer shows the key.
		if n.Kind != plan.RightJoin && n.Kind != plan.FullJoin {
			both.keys = d.keys
		}
		if n.Kind == plan.InnerJoin || n.Kind == plan.RightJoin {
			both.keys = slices.Concat(both.keys, right.keys)
		}
		return both
	}
	return nil
}

func (d *division) joinedToTable(other plan.Node) *division {
	switch n := other.(type) {
	case *plan.PassKeys, *plan.Project, *plan.Filter:
		return d.joinedToTable(plan.Inputs(n)[0])
	case *plan.ReadRows:
		if n.Relation.Kind == catalog.Table {
			d.tables, d.computes = append(d.tables, n), true
			return d
		}
	}
	return nil
}
