package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
)

// Origin is a column's value as an expression of the rows of one of a Trace's Events.
type Origin struct {
	Events *catalog.Relation
	expr   plan.Expr
}

// SQL spells the expression, to be evaluated in UTC.
func (o Origin) SQL() string { return plan.FormatExprQuoting(o.expr, sql.QuoteIdent) }

// largestOrigin bounds an expression, which could double with each view that it passes through.
const largestOrigin = 200

// noteScan starts at a relation that shows an event time, and looks through any other.
func (f *flow) noteScan(scan *plan.Scan) {
	r := f.ctx.Catalog.ByID(scan.Relation.ID)
	trace, timed := f.Trace(r), r.Events && r.Time != catalog.NoColumn && !r.System
	events := trace.Events
	if timed {
		events = []*catalog.Relation{r}
	}
	for _, relation := range events {
		f.events[relation.ID] = relation
	}
	for i, ordinal := range scan.Ordinals {
		if ordinal = presentOrdinal(r, scan.Relation, ordinal); ordinal < 0 {
			continue
		}
		l := f.link(scan.Columns[i])
		l.inTable = r.Kind == catalog.Table
		if l.role, l.origins = trace.Roles[ordinal], trace.Origins[ordinal]; timed {
			l.origins = []Origin{{r, &plan.Column{Name: r.Columns[ordinal].Name, T: r.Columns[ordinal].Type}}}
		}
	}
}

// presentOrdinal finds a column of a stream as a view knew it, since when columns may have been renamed or dropped.
func presentOrdinal(present, known *catalog.Relation, ordinal int) int {
	switch {
	case ordinal < 0 || present.Kind != catalog.Stream:
		return ordinal
	case ordinal == known.Key:
		return present.Key
	case ordinal == known.Time:
		return present.Time
	}
	for i := range present.Columns {
		if present.IsStored(i) && present.FirstValue(i) == known.FirstValue(ordinal) {
			return i
		}
	}
	return catalog.NoColumn
}

// originsOf gathers those of every column that holds the same value.
func (f *flow) originsOf(column *plan.Column) (found []Origin) {
	if known, started := f.origins[column]; started {
		return known
	}
	f.origins[column] = nil
	seen := columnSet{}
	for queue := []*plan.Column{column}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			continue
		}
		seen.add(queue[0])
		l := f.link(queue[0])
		queue, found = append(queue, l.equals...), withOrigins(found, l.origins)
		for _, e := range l.from {
			if shown := f.shownBy(e); shown != nil {
				queue = append(queue, shown)
			} else {
				found = withOrigins(found, f.computedOrigins(e))
			}
		}
	}
	f.origins[column] = found
	return found
}

func withOrigins(known, more []Origin) []Origin {
	for _, origin := range more {
		if !slices.ContainsFunc(known, func(o Origin) bool { return o.Events == origin.Events && o.SQL() == origin.SQL() }) {
			known = append(known, origin)
		}
	}
	return known
}

// computedOrigins restates e for each relation that has all of its columns.
func (f *flow) computedOrigins(e plan.Expr) (found []Origin) {
	columns := plan.ColumnsOf(e)
	for _, events := range f.events {
		var parts []plan.Expr
		for _, column := range columns {
			origins := f.originsOf(column)
			if i := slices.IndexFunc(origins, func(o Origin) bool { return o.Events == events }); i >= 0 {
				parts = append(parts, origins[i].expr)
			}
		}
		if len(columns) == 0 || len(parts) < len(columns) {
			continue
		}
		if restated := Fold(f.ctx, newSubstitution(columns, parts).apply(e)); exprSize(restated) <= largestOrigin {
			found = append(found, Origin{events, restated})
		}
	}
	return found
}
