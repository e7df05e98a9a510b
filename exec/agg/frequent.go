package agg

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

func newMode(c *call) (Func, error) {
	return tallyFunc(c, false, func(s *tallyState, groups []tallyEntry, out *types.Vector) error {
		s.read(slices.MinFunc(groups, s.byFrequency), out)
		return nil
	}), nil
}

func newTopK(c *call) (Func, error) {
	k, err := c.k()
	values := types.NewVector(c.Args[0])
	return tallyFunc(c, false, func(s *tallyState, groups []tallyEntry, out *types.Vector) error {
		values.Reset()
		for _, e := range s.mostFrequent(groups, k) {
			s.read(e, values)
			if err := types.CheckSize(out, len(values.Data)); err != nil {
				return err
			}
		}
		return appendResults(out, values)
	}), err
}

// byFrequency puts the most frequent first, and of those the least value.
func (s *tallyState) byFrequency(a, b tallyEntry) int {
	if a.count != b.count {
		return cmp.Compare(b.count, a.count)
	}
	return s.bySpelling(&a, &b)
}

// mostFrequent overwrites groups with their first k by frequency. It sorts at most 2k at a time.
func (s *tallyState) mostFrequent(groups []tallyEntry, k int) []tallyEntry {
	top, full := groups[:0], false
	for _, e := range groups {
		if full && s.byFrequency(e, top[k-1]) > 0 {
			continue
		}
		if top = append(top, e); len(top) == 2*k {
			slices.SortFunc(top, s.byFrequency)
			top, full = top[:k], true
		}
	}
	slices.SortFunc(top, s.byFrequency)
	return top[:min(k, len(top))]
}
