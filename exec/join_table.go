package exec

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/keyset"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// joinTable holds the build side of a join, listed by key.
type joinTable struct {
	rows    *types.Batch
	keys    *keyset.Set
	nearest *nearest
	// keysOnly says that only the existence of a key matters, so its first row is enough.
	keysOnly bool
	firsts   []int32
	keyOf    []int32 // by row; keyset.Absent if it can match nothing
	// order[starts[k]:starts[k+1]] are the rows of key k.
	starts, order []int32
	matched       []bool // by row, if unmatched rows are kept
	swept         int
}

func newJoinTable(keys []types.Type) *joinTable { return &joinTable{keys: keyset.New(keys)} }

func (t *joinTable) reset(rows *types.Batch, nearest *nearest) {
	t.rows, t.nearest, t.keyOf = rows, nearest, t.keyOf[:0]
	t.rows.Reset()
	t.keys.Reset()
	if nearest != nil {
		nearest.values.Reset()
	}
}

func (t *joinTable) size() int {
	const rowBytes = 16
	size := vec.Footprint(t.rows.Columns) + t.keys.Size() + rowBytes*t.rows.Len
	if t.nearest != nil {
		size += t.nearest.values.Size() + nearestRowBytes*t.rows.Len
	}
	return size
}

func (t *joinTable) full() bool {
	return t.rows.Len > 1<<30 || t.keys.Full() || vec.Full(t.rows.Columns) || t.nearest != nil && vec.Full(t.nearest.values.Columns)
}

func (t *joinTable) add(batch *types.Batch, keyExprs *eval.List) error {
	keys, err := keyExprs.Eval(batch)
	if err != nil {
		return err
	}
	known := int32(t.keys.Len())
	ids := t.keys.Insert(keys, batch.Len)
	dropNulls(ids, keys)
	if t.keysOnly {
		t.firsts = t.firsts[:0]
		for row, id := range ids {
			if id >= known {
				t.firsts, t.keyOf, known = append(t.firsts, int32(row)), append(t.keyOf, id), id+1
			}
		}
		t.rows.AppendRows(batch, t.firsts)
		return nil
	}
	if t.nearest != nil {
		if err := t.nearest.add(batch, ids); err != nil {
			return err
		}
	}
	t.keyOf = append(vec.Room(t.keyOf, len(ids)), ids...)
	vec.Append(t.rows.Columns, batch.Columns)
	t.rows.Len += batch.Len
	return nil
}

// dropNulls withdraws the key of each row that has a NULL in one of columns.
func dropNulls(ids []int32, columns []*types.Vector) {
	for _, column := range columns {
		for row, null := range column.Nulls {
			if null {
				ids[row] = keyset.Absent
			}
		}
	}
}

// index lists the rows by key. With padded, a row of NULLs follows the last.
func (t *joinTable) index(padded bool) {
	t.starts = vec.Filled(t.starts, t.keys.Len()+2, 0)
	for _, key := range t.keyOf {
		t.starts[key+2]++
	}
	t.starts[1] = 0
	for key := 2; key < len(t.starts); key++ {
		t.starts[key] += t.starts[key-1]
	}
	t.order = vec.Sized(t.order, len(t.keyOf))
	if t.nearest != nil {
		for _, row := range slices.Backward(t.nearest.worstFirst()) {
			t.place(row)
		}
	} else {
		for row := range t.keyOf {
			t.place(int32(row))
		}
	}
	if padded {
		for _, column := range t.rows.Columns {
			column.AppendNull()
		}
	}
}

func (t *joinTable) place(row int32) {
	if key := t.keyOf[row]; key != keyset.Absent {
		t.order[t.starts[key+1]] = row
		t.starts[key+1]++
	}
}

// candidates is the part of a joinTable's order that a probe row has yet to try.
type candidates struct{ lo, hi int32 }

func (t *joinTable) find(found []candidates, keys []*types.Vector, n int) []candidates {
	found = vec.Filled(found, n, candidates{})
	for row, key := range t.keys.Find(keys, n) {
		if key != keyset.Absent {
			found[row] = candidates{t.starts[key], t.starts[key+1]}
		}
	}
	return found
}
