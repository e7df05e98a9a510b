package plan

import (
	"fmt"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// Explain returns a line for each node, indented below the node that reads it, and with its note at the end.
func Explain(root Node, note func(Node) string) []string {
	e := explainer{
		note:    note,
		printer: printer{names: map[*Column]string{}, uses: map[string]int{}},
		shown:   map[Node]bool{},
	}
	e.add(root, "")
	return e.lines
}

type explainer struct {
	printer
	note  func(Node) string
	lines []string
	shown map[Node]bool
}

func (e *explainer) add(n Node, indent string) {
	// Inputs are spelled first, so that stored columns keep their plain names.
	line := len(e.lines)
	e.lines = append(e.lines, "")
	leaf, ok := n.(Leaf)
	if join, isJoin := n.(*ViewJoin); isJoin {
		leaf, ok = join.Read, true
	}
	if ok {
		for _, detail := range leaf.Describe()[1:] {
			e.lines = append(e.lines, indent+"  "+detail)
		}
	}
	for _, input := range Inputs(n) {
		if !e.shown[input] {
			e.shown[input] = true
			e.add(input, indent+"  ")
		}
	}
	e.lines[line] = indent + e.node(n) + e.note(n)
	for _, subquery := range Subqueries(n) {
		if !e.shown[subquery.Plan] {
			e.shown[subquery.Plan] = true
			e.lines = append(e.lines, fmt.Sprintf("%s  Subquery %d", indent, e.subplan(subquery.Plan)))
			e.add(subquery.Plan, indent+"    ")
		}
	}
}

// clause returns text after its keyword, or nothing if there is no text.
func clause(keyword, text string) string {
	if text == "" {
		return ""
	}
	return keyword + text
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func (p *printer) optional(keyword string, e Expr) string {
	if e == nil {
		return ""
	}
	return keyword + p.expr(e)
}

func (p *printer) columns(columns []*Column) string { return "(" + join(columns, ", ", p.column) + ")" }

func (p *printer) conditions(conditions []Expr) string {
	return join(conditions, " AND ", func(e Expr) string {
		if _, ok := e.(*Logic); ok && len(conditions) > 1 {
			return p.operand(e)
		}
		return p.expr(e)
	})
}

func (p *printer) assignments(columns []*Column, exprs []Expr) string {
	parts := make([]string, len(columns))
	for i, column := range columns {
		if parts[i] = p.expr(exprs[i]); exprs[i] != column {
			parts[i] += " AS " + p.column(column)
		}
	}
	return strings.Join(parts, ", ")
}

func (p *printer) sortKeys(keys []SortKey) string {
	return join(keys, ", ", func(key SortKey) string {
		return p.expr(key.Expr) + when(key.Descending, " DESC") +
			when(key.NullsFirst && !key.Descending, " NULLS FIRST") + when(!key.NullsFirst && key.Descending, " NULLS LAST")
	})
}

func (p *printer) node(n Node) string {
	switch n := n.(type) {
	case Leaf:
		return n.Describe()[0]
	case *Scan:
		return "Scan " + quoteName(n.Relation.Name) + " " + p.columns(n.Columns) +
			p.optional(" as of ", n.AsOf) + p.optional(" known at ", n.KnownAt)
	case *Values:
		return p.values(n)
	case *Filter:
		return "Filter " + p.conditions(n.Conditions)
	case *Project:
		return "Project" + clause(" ", p.assignments(n.Columns, n.Exprs))
	case *Expand:
		return "Expand " + join(n.Calls, ", ", p.call) + " AS " + p.columns(n.Output()[len(n.Input.Output()):])
	case *Join:
		return p.join(n)
	case *ViewJoin:
		return p.viewJoin(n)
	case *PassKeys:
		return "Pass keys " + p.expr(n.Key)
	case *Aggregate:
		return "Aggregate" + clause(" ", join(n.Calls, ", ", func(call *AggregateCall) string {
			return p.aggregate(call) + " AS " + p.column(call.Result)
		})) + clause(" by ", p.assignments(n.Groups, n.Keys)) + p.optional(" in order of ", n.Time)
	case *Sort:
		return "Sort " + p.sortKeys(n.Keys)
	case *Limit:
		return "Limit" + p.optional(" ", n.Count) + p.optional(" offset ", n.Offset)
	case *Distinct:
		return "Distinct " + p.list(n.Keys) + when(n.KeepOrder, " in order")
	case *Append:
		return "Append " + p.columns(n.Columns)
	case *SetOp:
		return when(n.Except, "Except") + when(!n.Except, "Intersect") + when(n.All, " all")
	case *Shared:
		return fmt.Sprintf("Shared query %d %s", p.subplan(n.Query), p.columns(n.Columns))
	case *Recursive:
		return "Recursive " + when(n.Distinct, "distinct ") + p.columns(n.Columns)
	case *Previous:
		return "Previous round " + p.columns(n.Columns)
	case *Analytic:
		return "Window " + join(n.Calls, ", ", p.analytic) +
			clause(" partition by ", p.list(n.Partition)) + clause(" order by ", p.sortKeys(n.OrderBy)) +
			when(n.Presorted && len(n.Order()) > 0, ", with no sort")
	case *Windows:
		return [...]string{Tumble: "Tumble ", Hop: "Hop ", Session: "Session "}[n.Shape] + p.expr(n.Time) +
			when(n.Shape == Hop, ", "+formatMicros(n.Slide)) + ", " + formatMicros(n.Size) +
			clause(" by ", p.list(n.Partition))
	}
	return fmt.Sprintf("%T", n)
}

func formatMicros(micros int64) string {
	v := types.NewVector(types.IntervalType)
	v.AppendData(types.Interval{Micros: micros}.Append(nil))
	return formatConst(v)
}

func (p *printer) values(n *Values) string {
	const mostShown = 3
	switch {
	case len(n.Rows) == 1 && len(n.Columns) == 0:
		return "One row"
	case len(n.Rows) == 0 || len(n.Rows) > mostShown:
		return fmt.Sprintf("Values %d rows AS %s", len(n.Rows), p.columns(n.Columns))
	}
	rows := join(n.Rows, ", ", func(row []Expr) string { return "(" + p.list(row) + ")" })
	return "Values " + rows + " AS " + p.columns(n.Columns)
}

func (p *printer) join(n *Join) string {
	kind := [...]string{InnerJoin: "Inner", LeftJoin: "Left", RightJoin: "Right", FullJoin: "Full", SemiJoin: "Semi", AntiJoin: "Anti"}
	keys := make([]string, len(n.LeftKeys))
	for i := range keys {
		keys[i] = p.operand(n.LeftKeys[i]) + " = " + p.operand(n.RightKeys[i])
	}
	line := kind[n.Kind] + when(n.Lateral, " lateral") + " join" + clause(" on ", strings.Join(keys, " AND "))
	if nearest := n.Nearest; nearest != nil {
		symbol := when(nearest.Forward, "<") + when(!nearest.Forward, ">") + when(!nearest.Strict, "=")
		line += fmt.Sprintf(" nearest %s %s %s", p.operand(nearest.Left), symbol, p.operand(nearest.Right))
	}
	return line + clause(" where ", p.conditions(n.Conditions))
}

func (p *printer) aggregate(call *AggregateCall) string {
	return call.Fn.Name + "(" + when(call.Fn.Distinct, "DISTINCT ") + when(len(call.Args) == 0, "*") +
		p.list(call.Args) + clause(", ", p.list(call.Options)) + clause(" ORDER BY ", p.sortKeys(call.OrderBy)) + ")" +
		when(len(call.Filter) > 0, " FILTER (WHERE "+p.conditions(call.Filter)+")")
}

func (p *printer) analytic(call *AnalyticCall) string {
	text := call.Name + "(" + p.list(call.Args) + ")"
	if call.Aggregate != nil {
		text = p.aggregate(call.Aggregate)
	}
	if frame := call.Frame; frame != (Frame{Start: FrameBound{Unbounded: true}}) {
		unit := [...]string{FrameRange: "RANGE", FrameRows: "ROWS", FrameGroups: "GROUPS"}[frame.Unit]
		text += fmt.Sprintf(" %s BETWEEN %s AND %s", unit, p.frameBound(frame.Start), p.frameBound(frame.End))
	}
	return text + " AS " + p.column(call.Result)
}

func (p *printer) frameBound(bound FrameBound) string {
	if !bound.Unbounded && bound.Offset == nil {
		return "CURRENT ROW"
	}
	return when(bound.Unbounded, "UNBOUNDED") + p.optional("", bound.Offset) +
		when(bound.Following, " FOLLOWING") + when(!bound.Following, " PRECEDING")
}
