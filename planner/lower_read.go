package planner

import (
	"maps"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// Views gives the plan of each materialized view.
type Views func(catalog.ID) *plan.View

// Lower optimizes a bound plan, which it takes apart, and turns its scans into reads of timelines.
func Lower(ctx *Context, views Views, root plan.Node) (plan.Node, error) {
	root, err := inlineComputedViews(ctx, root)
	if err == nil {
		root, err = Optimize(ctx, root)
	}
	if err != nil {
		return nil, err
	}
	root = replaceNodes(root, func(node plan.Node) plan.Node {
		if scan, ok := node.(*plan.Scan); ok {
			return readOf(ctx.Catalog, views, scan)
		}
		return node
	})
	root = replaceNodes(joinViews(ctx, root), func(node plan.Node) plan.Node {
		switch n := node.(type) {
		case *plan.Filter:
			return narrowRead(n)
		case *plan.Limit:
			readOneEnd(n)
		case *plan.Aggregate:
			readExtremeTimes(n)
		case *plan.Project:
			return mergeProjections(n)
		}
		return passKeys(withoutNeedlessSort(node))
	})
	plan.WalkNodes(root, func(node plan.Node) {
		if access, columns := accessOf(node); len(columns.keys) == 1 {
			access.KeyColumns = slices.Collect(maps.Keys(columns.keys[0]))
		}
	})
	return root, nil
}

func readOf(c *catalog.Catalog, views Views, scan *plan.Scan) plan.Node {
	r, access := scan.Relation, plan.Access{AsOf: scan.AsOf, KnownAt: scan.KnownAt}
	switch {
	case r.System && r.Timeline == 0:
		return &plan.ReadSystem{Scan: *scan}
	case !r.Aggregates:
		access.Past = pastOf(c, lineageOf(views, r), nil)
		return &plan.ReadRows{Relation: r, Source: sourceOf(scan), Access: access}
	}
	read := viewRead(views, scan)
	read.Access, read.Past = access, pastOf(c, lineageOf(views, r), read.Aggregation)
	return read
}

// viewRead computes only the aggregates that a scan's columns need.
func viewRead(views Views, scan *plan.Scan) *plan.ReadView {
	whole := views(scan.Relation.ID).Aggregation
	var outputs []plan.Expr
	for _, ordinal := range scan.Ordinals {
		outputs = append(outputs, whole.Finish.Outputs[outputOrdinal(scan.Relation, ordinal)])
	}
	return &plan.ReadView{Relation: scan.Relation, Columns: scan.Columns, Aggregation: whole.Yielding(outputs)}
}

// pastOf works out how far back some rows can be read, as they are or, unless a is nil, aggregated.
func pastOf(c *catalog.Catalog, lineage plan.Lineage, a *plan.Aggregation) plan.Past {
	history := lineage.History(c)
	past := plan.Past{Floor: history.Floor, Earliest: history.Floor, KnownSince: math.MinInt64, Joins: lineage.Joins}
	if len(lineage.Joins) == 0 {
		past.Histories = slices.Sorted(maps.Keys(lineage.Streams))
	}
	if a == nil {
		return past
	}
	if a.Carry != nil {
		past.KnownSince = history.ExpiredAt
	}
	past.Earliest = plan.Before(past.Floor, -a.Reach())
	return past
}

// outputOrdinal places the hidden columns after a relation's own.
func outputOrdinal(r *catalog.Relation, ordinal int) int {
	switch ordinal {
	case plan.TimeOrdinal:
		return len(r.Columns)
	case plan.ArrivalOrdinal:
		return len(r.Columns) + 1
	}
	return ordinal
}

// readColumns says which of a read's columns can narrow it.
type readColumns struct {
	all columnSet
	// keys has the columns that show each part of the key.
	keys []columnSet
	// times show the event time or a window's start, and ends a window's end.
	times, ends columnSet
}

func columnsOfRows(read *plan.ReadRows) readColumns {
	columns := readColumns{all: newColumnSet(read.Output()...), times: columnSet{}}
	key := plan.Slot{Kind: plan.SlotKey}
	if read.Relation.Key != catalog.NoColumn {
		columns.keys, key = []columnSet{{}}, plan.SlotOf(&read.Relation.Shape, read.Relation.Key)
	}
	for i, slot := range read.Source.Slots {
		switch column := read.Source.Columns[i]; {
		case slot.Kind == plan.SlotTime:
			columns.times.add(column)
		case slot == key:
			columns.keys[0].add(column)
		}
	}
	return columns
}

func columnsOfView(read *plan.ReadView) readColumns {
	showing := func(inner ...*plan.Column) columnSet {
		set := columnSet{}
		for i, output := range read.Aggregation.Finish.Outputs {
			if column, ok := output.(*plan.Column); ok && slices.Contains(inner, column) {
				set.add(read.Columns[i])
			}
		}
		return set
	}
	a := read.Aggregation
	columns := readColumns{all: newColumnSet(read.Columns...), times: showing(a.Start), ends: showing(a.End, a.Time)}
	for _, group := range a.Groups {
		columns.keys = append(columns.keys, showing(group))
	}
	return columns
}

// narrowRead gives a read the conditions on its key, and a copy of those on its time.
func narrowRead(filter *plan.Filter) plan.Node {
	access, columns := accessOf(filter.Input)
	if access == nil {
		return filter
	}
	conditions := splitConditions(filter.Conditions)
	for _, part := range columns.keys[len(access.Keys):] {
		at := slices.IndexFunc(conditions, func(e plan.Expr) bool { return columns.keyTerm(e, part) != nil })
		if at < 0 {
			break
		}
		access.Keys = append(access.Keys, *columns.keyTerm(conditions[at], part))
		conditions = slices.Delete(conditions, at, at+1)
	}
	for _, condition := range conditions {
		access.Bounds = append(access.Bounds, columns.bounds(condition, columns.times, false)...)
		access.Bounds = append(access.Bounds, columns.bounds(condition, columns.ends, true)...)
		if len(access.Keys) == 0 && len(columns.keys) > 0 {
			access.KeyBounds = append(access.KeyBounds, columns.bounds(condition, columns.keys[0], false)...)
		}
	}
	if read, ok := filter.Input.(*plan.ReadView); ok {
		return filterFirst(read, conditions)
	}
	return filtered(filter.Input, conditions)
}

// comparison reads a condition as `column op value`, for one of the wanted columns and a value from outside the read.
func (c readColumns) comparison(condition plan.Expr, wanted columnSet) (op string, value plan.Expr) {
	if call, ok := condition.(*plan.Call); ok && len(call.Args) == 2 && mirrored[call.Fn.Name] != "" {
		if c.compares(call.Args[0], call.Args[1], call.Args[1].Type(), wanted) {
			return call.Fn.Name, call.Args[1]
		}
		if c.compares(call.Args[1], call.Args[0], call.Args[0].Type(), wanted) {
			return mirrored[call.Fn.Name], call.Args[0]
		}
	}
	return "", nil
}

func (c readColumns) compares(side, value plan.Expr, valueType types.Type, wanted columnSet) bool {
	column, ok := withoutWidening(side).(*plan.Column)
	return ok && wanted[column] && !c.all.readBy(value) && !plan.IsVolatile(value) && sameKeyForm(column.T, valueType)
}

// sameKeyForm reports whether equal values of two types have equal keys.
func sameKeyForm(a, b types.Type) bool {
	family := func(t types.Type) types.Type {
		switch t.Base() {
		case types.Int2, types.Int4:
			return types.Int8
		case types.Float4:
			return types.Float8
		case types.Varchar:
			return types.Text
		}
		return t.Base()
	}
	return family(a) == family(b)
}

func (c readColumns) keyTerm(condition plan.Expr, part columnSet) *plan.KeyTerm {
	if op, value := c.comparison(condition, part); op == "=" {
		return &plan.KeyTerm{Value: value}
	}
	if in, ok := condition.(*plan.Quantified); ok && in.Op.Name == "=" && !in.All && c.compares(in.Left, in.Array, in.Array.Type().Elem(), part) {
		return &plan.KeyTerm{Value: in.Array, Any: true}
	}
	return c.anyOfTerm(condition, part)
}

func (c readColumns) bounds(condition plan.Expr, wanted columnSet, ofEnd bool) []plan.Bound {
	op, value := c.comparison(condition, wanted)
	if op == "" || !isRepeatable(value) {
		return nil
	}
	var bounds []plan.Bound
	if op[0] != '<' {
		bounds = append(bounds, plan.Bound{Value: value, OfEnd: ofEnd})
	}
	if op[0] != '>' {
		bounds = append(bounds, plan.Bound{Value: value, OfEnd: ofEnd, Upper: true})
	}
	return bounds
}
