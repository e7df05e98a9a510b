package analytic

import (
	"math/bits"

	"github.com/lookbackdb/lookback/exec/agg"
)

// tree holds encoded states for aligned stretches of rows, each level's twice as long as
// those of the level below. Any range is a logarithmic number of them and two short edges.
// A state is made when it is first needed.
type tree struct {
	fn      *agg.Func
	input   *agg.Rows
	levels  [][][]byte
	scratch []agg.State // one for each level
	bytes   int
}

func (t *tree) reset() { t.levels, t.bytes = t.levels[:0], 0 }

func (t *tree) leafRows() int { return max(32, t.fn.TileRows) }

// cover adds a range of rows to state.
func (t *tree) cover(state agg.State, rows span) {
	leaf := t.leafRows()
	lo, hi := (rows.lo+leaf-1)/leaf, rows.hi/leaf
	if lo >= hi {
		add(state, t.input, rows)
		return
	}
	add(state, t.input, span{rows.lo, lo * leaf})
	for lo < hi {
		level := min(bits.TrailingZeros(uint(lo)), bits.Len(uint(hi-lo))-1)
		state.Merge(t.node(level, lo>>level))
		lo += 1 << level
	}
	add(state, t.input, span{hi * leaf, rows.hi})
}

func (t *tree) node(level, index int) []byte {
	const sliceBytes = 24
	for len(t.levels) <= level {
		t.levels = append(t.levels, nil)
	}
	for len(t.scratch) <= level {
		t.scratch = append(t.scratch, t.fn.NewState())
	}
	for len(t.levels[level]) <= index {
		t.levels[level], t.bytes = append(t.levels[level], nil), t.bytes+sliceBytes
	}
	if t.levels[level][index] == nil {
		state := t.scratch[level]
		state.Reset()
		if level == 0 {
			state.Add(t.input, index*t.leafRows(), (index+1)*t.leafRows())
		} else {
			state.Merge(t.node(level-1, 2*index))
			state.Merge(t.node(level-1, 2*index+1))
		}
		t.levels[level][index] = state.Encode(nil)
		t.bytes += len(t.levels[level][index])
	}
	return t.levels[level][index]
}
