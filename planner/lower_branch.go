package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// maxBranches bounds the UNION ALL arms of a view, each of which every write pays for.
const maxBranches = 256

// branch is one path from a Scan or an Aggregate up through filters, projections and UNION ALL.
type branch struct {
	leaf  plan.Node
	steps []plan.Step
	// aliases maps each column that only renames another to the original.
	aliases substitution
	// windows, if set, came after the first stepsBeforeWindows steps.
	windows            *plan.Windows
	stepsBeforeWindows int
}

func notIncremental(reason string) *types.Error {
	return types.Errorf(types.FeatureNotSupported, "a materialized view cannot be kept up to date with %s", reason)
}

const plainViewHint = "Keep the features in a materialized view, and do this in a plain view or a query over it."

func branchesOf(ctx *Context, node plan.Node) ([]*branch, error) {
	switch n := node.(type) {
	case *plan.Scan, *plan.Aggregate:
		return []*branch{{leaf: n, aliases: substitution{}}}, nil
	case *plan.Append:
		return unionOf(ctx, n.Columns, n.Inputs)
	case *plan.Shared:
		return unionOf(ctx, n.Columns, []plan.Node{n.Query})
	case *plan.Filter, *plan.Project, *plan.Sort, *plan.Windows:
		branches, err := branchesOf(ctx, plan.Inputs(n)[0])
		for _, b := range branches {
			if err == nil {
				err = b.extend(ctx, n)
			}
		}
		return branches, err
	}
	return nil, refusalOf(node)
}

func refusalOf(node plan.Node) error {
	switch node.(type) {
	case *plan.Join:
		return notIncremental("a join").WithHint(plainViewHint)
	case *plan.Limit:
		return notIncremental("LIMIT or OFFSET").WithHint(plainViewHint)
	case *plan.Distinct:
		return notIncremental("DISTINCT or UNION").WithHint("Use GROUP BY, or UNION ALL.")
	case *plan.Analytic:
		return notIncremental("a window function").WithHint("For a rolling window, write OVER LAST '7d' and GROUP BY.")
	case *plan.Expand:
		return notIncremental("a set-returning function").WithHint(plainViewHint)
	case *plan.SetOp:
		return notIncremental("INTERSECT or EXCEPT").WithHint(plainViewHint)
	case *plan.Recursive:
		return notIncremental("a recursive query").WithHint(plainViewHint)
	}
	return notIncremental("rows that come from no stream")
}

func unionOf(ctx *Context, columns []*plan.Column, inputs []plan.Node) ([]*branch, error) {
	var all []*branch
	for _, input := range inputs {
		branches, err := branchesOf(ctx, input)
		if err != nil {
			return nil, err
		}
		for _, b := range branches {
			b.compute(ctx, columns, columnExprs(input.Output()))
		}
		if all = append(all, branches...); len(all) > maxBranches {
			return nil, types.Errorf(types.StatementTooComplex, "a materialized view can unite at most %d inputs", maxBranches)
		}
	}
	return all, nil
}

// extend adds a node. A Sort adds nothing, since a view's rows have no order.
func (b *branch) extend(ctx *Context, node plan.Node) error {
	switch n := node.(type) {
	case *plan.Filter:
		for _, condition := range splitConditions(n.Conditions) {
			b.steps = append(b.steps, plan.Step{Expr: Fold(ctx, b.resolve(condition))})
		}
	case *plan.Project:
		b.compute(ctx, n.Columns, n.Exprs)
	case *plan.Windows:
		if b.windows != nil {
			return notIncremental("fixed windows inside fixed windows").WithHint("Make a view for each.")
		}
		b.windows, b.stepsBeforeWindows = n, len(b.steps)
	}
	return nil
}

func (b *branch) compute(ctx *Context, columns []*plan.Column, exprs []plan.Expr) {
	for i, column := range columns {
		e := b.resolve(exprs[i])
		if _, renames := e.(*plan.Column); !renames {
			b.steps = append(b.steps, plan.Step{Column: column, Expr: Fold(ctx, e)})
		} else if e != column {
			b.aliases[column] = e
		}
	}
}

func (b *branch) resolve(e plan.Expr) plan.Expr { return b.aliases.apply(e) }

func (b *branch) pipeline(outputs []plan.Expr) plan.Pipeline {
	p := plan.Pipeline{Steps: b.steps}
	for _, output := range outputs {
		p.Outputs = append(p.Outputs, b.resolve(output))
	}
	return p.Pruned()
}

// scan returns the leaf of a branch that is below any Aggregate.
func (b *branch) scan() *plan.Scan { return b.leaf.(*plan.Scan) }

// ordinalOf returns the scanned column that e merely names, or catalog.NoColumn.
func (b *branch) ordinalOf(e plan.Expr) int {
	if column, ok := b.resolve(e).(*plan.Column); ok {
		if i := slices.Index(b.scan().Columns, column); i >= 0 {
			return b.scan().Ordinals[i]
		}
	}
	return catalog.NoColumn
}

func (b *branch) isKey(e plan.Expr) bool {
	ordinal := b.ordinalOf(e)
	return ordinal != catalog.NoColumn && ordinal == b.scan().Relation.Key
}

func (b *branch) isTime(e plan.Expr) bool {
	ordinal := b.ordinalOf(e)
	return ordinal == plan.TimeOrdinal || ordinal != catalog.NoColumn && ordinal == b.scan().Relation.Time
}

func (b *branch) isNeverNull(e plan.Expr) bool {
	ordinal := b.ordinalOf(e)
	return ordinal >= 0 && b.scan().Relation.Columns[ordinal].NotNull
}

// inEvery reports whether something holds of e in each branch.
func inEvery(branches []*branch, holds func(*branch, plan.Expr) bool, e plan.Expr) bool {
	return !slices.ContainsFunc(branches, func(b *branch) bool { return !holds(b, e) })
}

// sourceOf returns where a scan's columns are in its relation's timeline.
func sourceOf(scan *plan.Scan) plan.Source {
	source, layout := plan.Source{Timeline: scan.Relation.Timeline, Columns: scan.Columns}, plan.Layout(scan.Relation)
	for _, ordinal := range scan.Ordinals {
		source.Slots = append(source.Slots, plan.SlotOf(layout, ordinal))
	}
	return source
}

// withoutZoneCast strips casts between timestamp and timestamptz, which change nothing in UTC.
func withoutZoneCast(e plan.Expr) plan.Expr {
	isTimestamp := func(t types.Type) bool { return t == types.Timestamp || t == types.TimestampTZ }
	for {
		call, ok := e.(*plan.Call)
		if !ok || call.Fn.Name != fn.CastName && call.Fn.Name != fn.AssignName ||
			!isTimestamp(call.Type()) || !isTimestamp(call.Args[0].Type().Base()) {
			return e
		}
		e = call.Args[0]
	}
}

// withoutWidening strips the casts that leave a value as it is held.
func withoutWidening(e plan.Expr) plan.Expr {
	for {
		call, ok := e.(*plan.Call)
		if !ok || !fn.PreservesValue(call.Fn) {
			return e
		}
		e = call.Args[0]
	}
}
