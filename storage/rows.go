package storage

import "github.com/lookbackdb/lookback/sql/types"

// Rows is a batch of a timeline's rows, in any order.
type Rows struct {
	// Keys holds each row's key, as bytes that sort in the keys' order.
	Keys *types.Vector
	// Times are event times. Arrivals order the rows of one key and time, and with those identify a row.
	Times, Arrivals []int64
	// Commits is empty for new rows. Rows derived from old ones keep their commits.
	Commits []int64
	Columns []*types.Vector
}

// Slice returns rows [lo, hi), which share memory with r.
func (r *Rows) Slice(lo, hi int) *Rows {
	keys := r.Keys.Slice(lo, hi)
	part := &Rows{Keys: &keys, Times: r.Times[lo:hi], Arrivals: r.Arrivals[lo:hi], Columns: make([]*types.Vector, len(r.Columns))}
	if len(r.Commits) > 0 {
		part.Commits = r.Commits[lo:hi]
	}
	for i, column := range r.Columns {
		if column != nil {
			values := column.Slice(lo, hi)
			part.Columns[i] = &values
		}
	}
	return part
}

// setPage makes r the rows of a page whose columns are all decoded. They are the given columns of their timeline.
func (r *Rows) setPage(p *Page, columns []int) {
	if r.Keys == nil {
		r.Keys = types.NewVector(types.Bytea)
	}
	r.Keys.Data, r.Keys.Spans = p.keys.Data, r.Keys.Spans[:0]
	for i, key := range p.keys.Spans {
		for range p.starts[i+1] - p.starts[i] {
			r.Keys.Spans = append(r.Keys.Spans, key)
		}
	}
	r.Times, r.Arrivals, r.Columns = p.times, p.columns[arrivalColumn].vector.Ints, r.Columns[:0]
	for i, column := range columns {
		for len(r.Columns) <= column {
			r.Columns = append(r.Columns, nil)
		}
		r.Columns[column] = &p.columns[systemColumns+i].vector
	}
}

// allColumns lists the timeline's own columns among the given number of a page's.
func allColumns(pageColumns int) []int {
	all := make([]int, pageColumns-systemColumns)
	for i := range all {
		all[i] = i
	}
	return all
}
