package analytic

import (
	"math"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// Frame finds the rows that a window function sees.
type Frame struct {
	Unit       plan.FrameUnit
	Start, End Bound
	// Key is the column that RANGE measures, whose order the next two give.
	Key                    int
	Descending, NullsFirst bool

	compare func(a *types.Vector, i int, b *types.Vector, j int) int
}

// Bound is one end of a frame.
type Bound struct {
	Unbounded, Following bool
	// Offset counts rows or groups, and is 0 for CURRENT ROW.
	Offset int64
	// Edge, if HasEdge, is the column that holds each row's Key moved by the offset of a RANGE.
	Edge    int
	HasEdge bool

	last int // where the edge fell for the row before
}

// SetOffset checks the offset as written, and keeps it if it is a count. which is "starting" or "ending".
func (b *Bound) SetOffset(offset *types.Vector, which string) error {
	switch {
	case offset.IsNull(0):
		return types.Errorf(types.NullValueNotAllowed, "frame %s offset must not be null", which)
	case b.HasEdge && !isDistance(offset):
		return types.Errorf(types.InvalidPrecedingOrFollowingSize, "invalid preceding or following size in window function")
	case b.HasEdge:
		return nil
	case offset.Ints[0] < 0:
		return types.Errorf(types.InvalidPrecedingOrFollowingSize, "frame %s offset must not be negative", which)
	}
	b.Offset = min(offset.Ints[0], math.MaxInt32)
	return nil
}

// isDistance reports whether a number or an interval is zero or more.
func isDistance(offset *types.Vector) bool {
	if len(offset.Floats) != 0 {
		return offset.Floats[0] >= 0
	}
	zero := types.NewVector(offset.Type.Base())
	return types.TextParser(zero.Type)(zero, []byte("0"), nil) == nil && types.Comparer(zero.Type)(offset, 0, zero, 0) >= 0
}

func (f *Frame) of(rows *Rows, row int) span {
	partition := rows.partition(row)
	lo := f.locate(&f.Start, 0, rows, row, partition)
	return span{lo, max(lo, f.locate(&f.End, 1, rows, row, partition))}
}

// locate returns the first row of a bound or, if past is 1, the row after its last.
func (f *Frame) locate(b *Bound, past int, rows *Rows, row int, partition span) int {
	offset := b.Offset
	if !b.Following {
		offset = -offset
	}
	switch {
	case b.Unbounded && past == 0:
		return partition.lo
	case b.Unbounded:
		return partition.hi
	case f.Unit == plan.FrameRows:
		return partition.move(row+past, offset)
	case b.HasEdge && !rows.Columns[f.Key].IsNull(row):
		return f.seek(b, past, rows, row, partition)
	}
	return int(rows.groupStarts[rows.groups(row).move(int(rows.groupOf[row])+past, offset)])
}

// seek walks from where the edge last fell, which over a partition takes linear time in all.
func (f *Frame) seek(b *Bound, past int, rows *Rows, row int, partition span) int {
	keys, edges := rows.Columns[f.Key], rows.Columns[b.Edge]
	if f.compare == nil {
		f.compare = types.Comparer(keys.Type)
	}
	precedes := func(other int) bool {
		if keys.IsNull(other) {
			return f.NullsFirst
		}
		order := f.compare(keys, other, edges, row)
		return order == 0 && past == 1 || order != 0 && order > 0 == f.Descending
	}
	at := partition.lo
	if row > partition.lo {
		at = partition.move(b.last, 0)
	}
	for at > partition.lo && !precedes(at-1) {
		at--
	}
	for at < partition.hi && precedes(at) {
		at++
	}
	b.last = at
	return at
}
