package storage

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/radix"
	"github.com/lookbackdb/lookback/storage/codec"
)

// buffer gathers a transaction's rows for one timeline, and then yields them sorted, as pages.
//
// Keys are numbered as they arrive. Sorting is then a sort of the distinct
// keys and one counting pass over the rows, which keeps their order in time.
type buffer struct {
	keys       codec.Dictionary
	keyNumbers []int32
	columns    []types.Vector
	// disordered says that some row came before the one added ahead of it.
	disordered bool
	bytes      int
	// widest is the most that a row's variable-length values can add up to.
	widest []uint32

	// order lists the rows as sorted. sortedKeys[i] has those up to keyEnds[i].
	order      []int32
	sortedKeys []radix.Item
	keyEnds    []int32
	// nextRow and nextKey are where the next page starts.
	nextRow, nextKey int
	items, scratch   []radix.Item
	positions        []int32
}

func (b *buffer) reset() {
	b.keys.Reset()
	for i := range b.columns {
		b.columns[i].Reset()
	}
	clear(b.widest)
	b.keyNumbers, b.disordered, b.bytes = b.keyNumbers[:0], false, 0
}

func (b *buffer) len() int { return len(b.keyNumbers) }

func (b *buffer) add(rows *Rows) {
	before, added := b.len(), len(rows.Times)
	if before == 0 {
		b.columns = resized(b.columns, systemColumns+len(rows.Columns))
		b.widest = resized(b.widest, len(rows.Columns))
	}
	b.keyNumbers = b.keys.AppendNumbers(doubled(b.keyNumbers, added), rows.Keys)
	b.addInts(timeColumn, rows.Times)
	b.addInts(arrivalColumn, rows.Arrivals)
	b.addOptional(variantColumn, rows.Variants, 0)
	b.addOptional(commitColumn, rows.Commits, Uncommitted)
	for i, from := range rows.Columns {
		to := &b.columns[systemColumns+i]
		to.Type = from.Type
		to.Ints, to.Floats = doubled(to.Ints, len(from.Ints)), doubled(to.Floats, len(from.Floats))
		size := 0
		for _, span := range from.Spans {
			size += int(span.Len)
			b.widest[i] = max(b.widest[i], span.Len)
		}
		to.Spans, to.Data = doubled(to.Spans, len(from.Spans)), doubled(to.Data, size)
		to.AppendRange(from, 0, added)
	}
	ids := identities{b.columns[timeColumn].Ints, b.columns[arrivalColumn].Ints, b.columns[variantColumn].Ints}
	for row := max(before, 1); row < b.len() && !b.disordered; row++ {
		b.disordered = ids.times[row] <= ids.times[row-1] && ids.id(row).compare(ids.id(row-1)) < 0
	}
	b.bytes = b.keys.Size() + 8*b.len()
	for i := range b.columns {
		b.bytes += b.columns[i].Size()
	}
}

func (b *buffer) addInts(column int, values []int64) {
	ints := &b.columns[column].Ints
	*ints = append(doubled(*ints, len(values)), values...)
}

// addOptional keeps a column absent until some rows have it. Rows that lack it then get a default.
func (b *buffer) addOptional(column int, values []int64, otherwise int64) {
	if ints := &b.columns[column].Ints; len(values) != 0 || len(*ints) != 0 {
		*ints = padded(*ints, b.len()-len(values), otherwise)
		b.addInts(column, values)
	}
}

// fits reports whether rows have as many columns as those already here.
func (b *buffer) fits(rows *Rows) bool {
	return b.len() == 0 || len(b.columns) == systemColumns+len(rows.Columns)
}

// sort readies the buffer to yield pages.
func (b *buffer) sort() {
	keys := b.keys.Values.Len()
	b.sortedKeys, b.scratch = resized(b.sortedKeys, keys), resized(b.scratch, keys)
	sortKeys(&b.keys.Values, b.sortedKeys, b.scratch)

	b.positions, b.keyEnds, b.order = resized(b.positions, keys), resized(b.keyEnds, keys), resized(b.order, b.len())
	clear(b.positions)
	for _, number := range b.keyNumbers {
		b.positions[number]++
	}
	var start int32
	for i, key := range b.sortedKeys {
		b.positions[key.ID], start = start, start+b.positions[key.ID]
		b.keyEnds[i] = start
	}
	for row, number := range b.keyNumbers {
		b.order[b.positions[number]] = int32(row)
		b.positions[number]++
	}
	if b.disordered {
		start = 0
		for _, end := range b.keyEnds {
			if end-start > 1 {
				b.sortByTime(b.order[start:end])
			}
			start = end
		}
	}
	b.nextRow, b.nextKey = 0, 0
}

func (b *buffer) sortByTime(rows []int32) {
	b.items, b.scratch = resized(b.items, len(rows)), resized(b.scratch, len(rows))
	for i, row := range rows {
		b.items[i].ID = row
	}
	b.sortFrom(timeColumn, b.items, b.scratch)
	for i, item := range b.items {
		rows[i] = item.ID
	}
}

// sortFrom sorts by one column of the rows' identity, and any that tie by the next.
func (b *buffer) sortFrom(column int, items, scratch []radix.Item) {
	values := b.columns[column].Ints
	if column > variantColumn || len(values) == 0 {
		return
	}
	for i, item := range items {
		items[i].Rank = radix.SignedRank(values[item.ID])
	}
	radix.Sort(items, scratch)
	radix.EachTie(items, func(lo, hi int) { b.sortFrom(column+1, items[lo:hi], scratch[lo:hi]) })
}

func (b *buffer) columnCount() int { return len(b.columns) }

func (b *buffer) fill(p *Page) (more bool, err error) {
	rows := b.order[b.nextRow:min(b.nextRow+rowsPerPage(b.columnCount()), len(b.order))]
	rows = rows[:b.fitting(rows)]
	end := b.nextRow + len(rows)
	numbers := b.positions[:0]
	for row := b.nextRow; row < end; {
		numbers, p.starts = append(numbers, b.sortedKeys[b.nextKey].ID), append(p.starts, int32(row-b.nextRow))
		if row = int(b.keyEnds[b.nextKey]); row <= end {
			b.nextKey++
		}
	}
	p.keys.AppendRows(&b.keys.Values, numbers)
	for i := range b.columns {
		if from, to := &b.columns[i], &p.columns[i].vector; from.Len() > 0 {
			if i >= systemColumns {
				to.Type = from.Type
			}
			to.AppendRows(from, rows)
		}
	}
	p.seal()
	b.nextRow = end
	return end < len(b.order), nil
}

// fitting returns how many of rows go in one page.
func (b *buffer) fitting(rows []int32) int {
	size := 0
	for _, width := range b.widest {
		size += int(width)
	}
	if size*len(rows) <= pageBytes {
		return len(rows)
	}
	size = 0
	for count, row := range rows {
		if size >= pageBytes {
			return count
		}
		for i, width := range b.widest {
			if width > 0 {
				size += int(b.columns[systemColumns+i].Spans[row].Len)
			}
		}
	}
	return len(rows)
}

// doubled makes room for n more. Growing by a quarter, as append does, would copy a large buffer five times over.
func doubled[T any](s []T, n int) []T {
	if cap(s)-len(s) >= n {
		return s
	}
	return slices.Grow(s, max(n, len(s)))
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

func padded(s []int64, n int, value int64) []int64 {
	for len(s) < n {
		s = append(s, value)
	}
	return s
}

// capacity returns the memory kept for variable-length values.
func (b *buffer) capacity() int {
	size := cap(b.keys.Values.Data)
	for i := range b.columns {
		size += cap(b.columns[i].Data)
	}
	return size
}
