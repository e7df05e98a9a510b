package timeline

import (
	"errors"
	"slices"

	"github.com/lookbackdb/lookback/exec/agg"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/storage"
)

// rowRange is rows [lo, hi) of one piece.
type rowRange struct{ lo, hi int64 }

// window is where one plan.Window falls in each piece of the current key.
type window struct {
	plan.Window
	ranges []rowRange
	rows   int64
	// ends is used only by a window that ends before the time of the read.
	starts, ends boundary
}

// boundary is the first row after one time in each piece of the current key.
type boundary struct{ edges []storage.Edge }

func (b *boundary) forget() {
	clear(b.edges)
	b.edges = b.edges[:0]
}

func (b *boundary) move(pieces []*storage.Piece, time int64) error {
	if len(b.edges) == 0 {
		b.edges = slices.Grow(b.edges, len(pieces))[:len(pieces)]
	}
	for i := range b.edges {
		if edge := &b.edges[i]; !edge.Holds(time) {
			if err := pieces[i].Move(edge, time); err != nil {
				return err
			}
		}
	}
	return nil
}

// windowState is one aggregate state over one window. When the window moves forward
// on the same key it slides, if that is less work than starting again from tiles.
type windowState struct {
	accumulator
	newState func() agg.State
	name     storage.TileName
	window   *window
	tiles    *storage.TileSet
	// remover is nil if the state cannot let rows go.
	remover agg.Remover
	// countsRows says that the state is just the number of rows.
	countsRows bool
	// carried, if set, holds the share of dropped rows, in value carriedAs of its rows.
	carried   *carried
	carriedAs int
	// held is the rows in the state, or empty if they are another key's.
	held []rowRange
	// unchanged says that the last update found the same rows as the one before.
	unchanged bool
	// bytes is the size that watcher last had from the state.
	watcher *watcher
	bytes   int
}

// tiledRows is about what a window costs through tiles, in rows.
const tiledRows = 128

var errCannotRemove = errors.New("the state cannot let these rows go")

// update makes the state that of its window's rows.
func (s *windowState) update(pieces []*storage.Piece, allVisible bool) error {
	ranges := s.window.ranges
	if s.unchanged = len(s.held) > 0 && slices.Equal(s.held, ranges); s.unchanged {
		return nil
	}
	if s.countsRows && allVisible {
		s.state.Reset()
		s.state.Add(nil, 0, int(s.window.rows))
		return nil
	}
	var err error
	slides := s.worthSliding()
	if slides {
		err = s.slide(pieces)
	}
	if !slides || err != nil && errors.Is(err, errCannotRemove) {
		s.state.Reset()
		if err = nil; s.carried != nil {
			err = s.carried.mergeInto(s.state, s.carriedAs)
		}
		for i := 0; i < len(pieces) && err == nil; i++ {
			if ranges[i].lo < ranges[i].hi {
				err = pieces[i].Visit(ranges[i].lo, ranges[i].hi, s.tiles, s)
			}
		}
	}
	s.held = append(s.held[:0], ranges...)
	return err
}

func (s *windowState) worthSliding() bool {
	if len(s.held) == 0 {
		return false
	}
	var leaving, staying int64
	for i, held := range s.held {
		next := s.window.ranges[i]
		if next.lo < held.lo || next.hi < held.hi {
			return false
		}
		leaving += min(next.lo, held.hi) - held.lo
		staying += max(held.hi-next.lo, 0)
	}
	if s.tiles != nil {
		staying = min(staying, tiledRows)
	}
	return leaving == 0 || s.remover != nil && leaving < staying
}

func (s *windowState) slide(pieces []*storage.Piece) error {
	for i, held := range s.held {
		next := s.window.ranges[i]
		if lo := max(held.hi, next.lo); lo < next.hi {
			if err := pieces[i].Visit(lo, next.hi, s.tiles, s); err != nil {
				return err
			}
		}
	}
	for i, held := range s.held {
		if hi := min(s.window.ranges[i].lo, held.hi); held.lo < hi {
			if err := pieces[i].Visit(held.lo, hi, nil, (*removal)(s)); err != nil {
				return err
			}
		}
	}
	return nil
}

// removal is the visitor for rows that leave a window.
type removal windowState

func (*removal) AddTile([]byte) {}

func (s *removal) AddRows(p *storage.Page, lo, hi int) error {
	lo, hi, err := s.input.read(p, lo, hi)
	if eval.IsCrowded(err) || lo < hi && !s.remover.Remove(&s.input.rows, lo, hi) {
		return errCannotRemove
	}
	return err
}
