package agg

import (
	"unsafe"

	"github.com/lookbackdb/lookback/sql/types"
)

const countRowsKey = "count(*)"

func newCount(c *call) (Func, error) {
	f := Func{
		StateKey: countRowsKey,
		TileRows: smallTileRows,
		NewState: func() State { return &countState{allRows: len(c.Args) == 0} },
		Finish: func(state State, _ int64, out *types.Vector) error {
			out.AppendInt(state.(*countState).count)
			return nil
		},
	}
	if len(c.Args) != 0 {
		f.StateKey = "count(x)"
	}
	return f, nil
}

// countState is encoded as a uvarint.
type countState struct {
	count   int64
	allRows bool
}

func (s *countState) Reset() { s.count = 0 }

func (s *countState) Add(rows *Rows, lo, hi int) { s.count += s.counted(rows, lo, hi) }

func (s *countState) Remove(rows *Rows, lo, hi int) bool {
	s.count -= s.counted(rows, lo, hi)
	return true
}

func (s *countState) counted(rows *Rows, lo, hi int) int64 {
	if s.allRows {
		return int64(hi - lo)
	}
	return nonNull(rows.Args[0], lo, hi)
}

func (s *countState) Merge(encoded []byte) {
	count, _ := readCount(encoded)
	s.count += count
}

func (s *countState) Encode(dst []byte) []byte { return appendCount(dst, s.count) }

func (s *countState) Size() int { return int(unsafe.Sizeof(*s)) }
