package storage

import (
	"cmp"

	"github.com/lookbackdb/lookback/sql/types"
)

// Rows is a batch of a timeline's rows, in any order.
type Rows struct {
	// Keys holds each row's key, as bytes that sort in the keys' order.
	Keys *types.Vector
	// Times are event times, and Arrivals order the rows of one key and time.
	Times, Arrivals []int64
	// Variants, if not empty, tell a row from the one that it corrects, which had the same place in the order.
	Variants []int64
	// Commits is empty for new rows. Rows derived from old ones keep their commits.
	Commits []int64
	Columns []*types.Vector

	slices []types.Vector
}

// Slice returns rows [lo, hi), which share memory with r.
func (r *Rows) Slice(lo, hi int) *Rows {
	keys := r.Keys.Slice(lo, hi)
	part := &Rows{Keys: &keys, Times: r.Times[lo:hi], Arrivals: r.Arrivals[lo:hi], Columns: make([]*types.Vector, len(r.Columns))}
	if len(r.Variants) > 0 {
		part.Variants = r.Variants[lo:hi]
	}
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

// setChunk makes r the rows of a chunk, whose columns are the given ones of their timeline.
func (r *Rows) setChunk(c *Chunk, columns []int) error {
	if r.Keys == nil {
		r.Keys = types.NewVector(types.Bytea)
	}
	p := c.Page
	r.Keys.Data, r.Keys.Spans = p.keys.Data, r.Keys.Spans[:0]
	for key, row := p.keyOfRow(c.Lo), c.Lo; row < c.Hi; row++ {
		if row == int(p.starts[key+1]) {
			key++
		}
		r.Keys.Spans = append(r.Keys.Spans, p.keys.Spans[key])
	}
	ids, err := p.identities()
	if err != nil {
		return err
	}
	r.Times, r.Arrivals, r.Variants, r.Columns = ids.times[c.Lo:c.Hi], ids.arrivals[c.Lo:c.Hi], nil, r.Columns[:0]
	if len(ids.variants) > 0 {
		r.Variants = ids.variants[c.Lo:c.Hi]
	}
	r.slices = resized(r.slices, len(columns))
	for i, column := range columns {
		for len(r.Columns) <= column {
			r.Columns = append(r.Columns, nil)
		}
		r.slices[i] = c.Columns[i].Slice(c.Lo, c.Hi)
		r.Columns[column] = &r.slices[i]
	}
	return nil
}

// RowID tells a row from the others of its key, and orders them.
type RowID struct{ Time, Arrival, Variant int64 }

func (id RowID) compare(other RowID) int {
	if id.Time != other.Time {
		return cmp.Compare(id.Time, other.Time)
	}
	return cmp.Or(cmp.Compare(id.Arrival, other.Arrival), cmp.Compare(id.Variant, other.Variant))
}

// ID returns the identity of one row.
func (r *Rows) ID(row int) RowID { return (&identities{r.Times, r.Arrivals, r.Variants}).id(row) }

type identities struct{ times, arrivals, variants []int64 }

func (ids *identities) id(row int) RowID {
	id := RowID{Time: ids.times[row], Arrival: ids.arrivals[row]}
	if len(ids.variants) > 0 {
		id.Variant = ids.variants[row]
	}
	return id
}

// AllColumns lists the columns of a timeline that has the given number.
func AllColumns(count int) []int {
	all := make([]int, count)
	for i := range all {
		all[i] = i
	}
	return all
}
