package storage

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// copyPicks fills a page's columns from the picks, and lets go of them.
func (m *merger) copyPicks(p *Page) {
	times, arrivals := &p.columns[timeColumn].vector, &p.columns[arrivalColumn].vector
	times.Ints = copyPicked(times.Ints, m, func(s *source) []int64 { return s.times })
	arrivals.Ints = copyPicked(arrivals.Ints, m, func(s *source) []int64 { return s.arrivals })
	if slices.ContainsFunc(m.picks, func(p pick) bool { return len(p.from.variants) > 0 }) {
		variants := &p.columns[variantColumn].vector
		variants.Ints = copyPicked(variants.Ints, m, func(s *source) []int64 { return s.variants })
	}
	if m.history {
		m.copyHistory(&p.columns[commitColumn].vector, &p.columns[removalColumn].vector)
	}
	if m.picked > 0 {
		for i := range m.wanted {
			m.copyColumn(&p.columns[systemColumns+i].vector, i)
		}
	}
	p.seal()
	clear(m.picks)
	m.picks = m.picks[:0]
}

// copyPicked gathers one slice from each pick's source. Picks are mostly too short for copy to pay.
func copyPicked[T any](dst []T, m *merger, of func(*source) []T) []T {
	dst = resized(dst, m.picked)
	at := 0
	for _, pick := range m.picks {
		from := of(pick.from)
		if len(from) == 0 {
			clear(dst[at : at+int(pick.hi-pick.lo)])
			at += int(pick.hi - pick.lo)
			continue
		}
		for _, x := range from[pick.lo:pick.hi] {
			dst[at] = x
			at++
		}
	}
	return dst
}

func (m *merger) copyColumn(to *types.Vector, i int) {
	to.Type = m.picks[0].from.vectors[i].Type
	switch to.Type.Layout() {
	case types.LayoutInt:
		to.Ints = copyPicked(to.Ints, m, func(s *source) []int64 { return s.vectors[i].Ints })
	case types.LayoutFloat:
		to.Floats = copyPicked(to.Floats, m, func(s *source) []float64 { return s.vectors[i].Floats })
	default:
		to.Spans = slices.Grow(to.Spans, m.picked)
		for _, pick := range m.picks {
			to.AppendRange(pick.from.vectors[i], int(pick.lo), int(pick.hi))
		}
		return
	}
	if slices.ContainsFunc(m.picks, func(p pick) bool { return len(p.from.vectors[i].Nulls) > 0 }) {
		to.Nulls = copyPicked(to.Nulls, m, func(s *source) []bool { return s.vectors[i].Nulls })
	}
}

// copyHistory leaves out a column that would say nothing.
func (m *merger) copyHistory(commits, removals *types.Vector) {
	if slices.ContainsFunc(m.picks, func(p pick) bool { return len(p.from.commits) > 0 || p.from.runCommit != m.commit }) {
		commits.Ints = slices.Grow(commits.Ints, m.picked)
		for _, pick := range m.picks {
			for row := pick.lo; row < pick.hi; row++ {
				commits.Ints = append(commits.Ints, pick.from.commit(int(row)))
			}
		}
	}
	if slices.ContainsFunc(m.picks, func(p pick) bool { return len(p.from.removals) > 0 || p.removal != 0 }) {
		for _, pick := range m.picks {
			for row := pick.lo; row < pick.hi; row++ {
				removals.Ints = append(removals.Ints, earlier(pick.from.removal(int(row)), pick.removal))
			}
		}
	}
}
