package maintain

import (
	"bytes"
	"iter"
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/storage"
	"github.com/lookbackdb/lookback/storage/codec"
)

// stretch is the times from lo to hi, both included. The zero value is empty.
type stretch struct {
	lo, hi int64
	some   bool
}

func (s *stretch) cover(lo, hi int64) {
	if !s.some {
		*s = stretch{lo, hi, true}
	}
	s.lo, s.hi = min(s.lo, lo), max(s.hi, hi)
}

// sides is the times at which rows changed on each side of a join.
type sides struct{ left, right stretch }

func (s *sides) cover(c change) {
	if c.right {
		s.right.cover(c.lo, c.hi)
	} else {
		s.left.cover(c.lo, c.hi)
	}
}

// change is one changed row. earlier links it to the one before of its key.
type change struct {
	lo, hi  int64
	earlier int32
	right   bool
}

// touched is what happened to one key. Unless there were too many to list, that is count changes, which end with last.
type touched struct {
	sides
	count    int64
	last     int32
	unlisted bool
	// erased says that rows have left all history, so that of the affected joined rows must be rewritten.
	erased bool
}

// touchedKeys gathers a round's changes by key.
type touchedKeys struct {
	names   codec.Dictionary
	keys    []touched
	changes []change
}

func (t *touchedKeys) reset() {
	t.names.Reset()
	t.keys, t.changes = t.keys[:0], t.changes[:0]
}

// These bound the memory of a round.
const mostKeys, mostKeyBytes, mostListed = 1 << 17, 8 << 20, 1 << 18

func (t *touchedKeys) full() bool { return len(t.keys) >= mostKeys || t.names.Size() >= mostKeyBytes }

func (t *touchedKeys) note(rows *storage.Rows, side int, kept *plan.KeptJoin) {
	for row, time := range rows.Times {
		number := t.names.Number(rows.Keys.Bytes(row))
		if int(number) == len(t.keys) {
			t.keys = append(t.keys, touched{})
		}
		key := &t.keys[number]
		c := change{lo: time, hi: time, earlier: key.last, right: side == rightSide}
		if side == joinedSide {
			c.lo = plan.Before(time, max(0, -kept.Reach.Newest))
		} else if rows.Commits[row] == storage.Erased {
			key.erased = true
		}
		key.cover(c)
		if key.unlisted = len(t.changes) == mostListed; !key.unlisted {
			key.count, key.last, t.changes = key.count+1, int32(len(t.changes)), append(t.changes, c)
		}
	}
}

func (t *touchedKeys) changesOf(key *touched) iter.Seq[sides] {
	return func(yield func(sides) bool) {
		for at, left := key.last, key.count; left > 0; at, left = t.changes[at].earlier, left-1 {
			var one sides
			if one.cover(t.changes[at]); !yield(one) {
				return
			}
		}
	}
}

func (t *touchedKeys) inOrder() []int32 {
	order := make([]int32, len(t.keys))
	for i := range order {
		order[i] = int32(i)
	}
	names := &t.names.Values
	slices.SortFunc(order, func(a, b int32) int { return bytes.Compare(names.Bytes(int(a)), names.Bytes(int(b))) })
	return order
}
