package planner

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// branch is one path from stored rows or an Aggregate up through filters, projections and UNION ALL.
type branch struct {
	// One of origin and aggregate is set.
	origin    *origin
	aggregate *plan.Aggregate
	steps     []plan.Step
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

func (b *branch) aggregates() bool { return b.aggregate != nil }

func (l *viewLowering) branchesOf(node plan.Node) ([]*branch, error) {
	switch n := node.(type) {
	case *plan.Scan:
		o, err := l.scanOrigin(n)
		return []*branch{{origin: o, aliases: substitution{}}}, err
	case *plan.Aggregate:
		return []*branch{{aggregate: n, aliases: substitution{}}}, nil
	case *plan.Join:
		b, err := l.lowerJoin(n)
		return []*branch{b}, err
	case *plan.Append:
		return l.unionOf(n.Columns, n.Inputs)
	case *plan.Shared:
		return l.unionOf(n.Columns, []plan.Node{n.Query})
	case *plan.Filter, *plan.Project, *plan.Sort, *plan.Windows:
		branches, err := l.branchesOf(plan.Inputs(n)[0])
		for i := 0; i < len(branches) && err == nil; i++ {
			err = branches[i].extend(l.ctx, n)
		}
		return branches, err
	}
	return nil, refusalOf(node)
}

func refusalOf(node plan.Node) error {
	switch node.(type) {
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

func (l *viewLowering) unionOf(columns []*plan.Column, inputs []plan.Node) ([]*branch, error) {
	var all []*branch
	for _, input := range inputs {
		branches, err := l.branchesOf(input)
		if err != nil {
			return nil, err
		}
		for _, b := range branches {
			b.compute(l.ctx, columns, columnExprs(input.Output()))
		}
		if all = append(all, branches...); len(all) > types.MaxViewBranches {
			return nil, types.Errorf(types.StatementTooComplex, "a materialized view can unite at most %d inputs", types.MaxViewBranches)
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
		exprs := slices.Clone(n.Exprs)
		for i := range exprs {
			if isJoinedTime(n, i) {
				exprs[i] = b.origin.joinedTime
			}
		}
		b.compute(ctx, n.Columns, exprs)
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

// withoutZoneCast strips casts between timestamp and timestamptz, which change nothing in UTC, and AT TIME ZONE 'UTC'.
func withoutZoneCast(e plan.Expr) plan.Expr {
	isTimestamp := func(t types.Type) bool { return t == types.Timestamp || t == types.TimestampTZ }
	for {
		if call, ok := callNamed(e, "timezone", 2); ok && isUTC(call.Args[0]) && isTimestamp(call.Args[1].Type().Base()) {
			e = call.Args[1]
			continue
		}
		call, ok := e.(*plan.Call)
		if !ok || call.Fn.Name != fn.CastName && call.Fn.Name != fn.AssignName ||
			!isTimestamp(call.Type()) || !isTimestamp(call.Args[0].Type().Base()) {
			return e
		}
		e = call.Args[0]
	}
}

func isUTC(zone plan.Expr) bool {
	name, ok := zone.(*plan.Const)
	return ok && name.Type().Base() == types.Text && !name.Value.IsNull(0) && strings.EqualFold(string(name.Value.Bytes(0)), "UTC")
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
