package agg

import (
	"math"
	"sort"

	"github.com/lookbackdb/lookback/sql/types"
)

// newPercentileCont also builds median, which has no fraction.
func newPercentileCont(c *call) (f Func, err error) {
	fractions := []float64{0.5}
	if len(c.options) != 0 {
		fractions, err = c.fractions()
	}
	if err == nil && c.Args[0].Kind == types.KindInterval {
		return newIntervalPercentile(c, fractions)
	}
	results := types.NewVector(types.Float8)
	return Func{
		StateKey: c.key("sorted"),
		NewState: func() State { return new(sortedState) },
		Finish: func(state State, _ int64, out *types.Vector) error {
			ranks := state.(*sortedState).settle()
			if len(ranks) == 0 {
				return appendNull(out)
			}
			results.Reset()
			for _, q := range fractions {
				lo, hi, part := straddle(q, int64(len(ranks)))
				results.AppendFloat(interpolate(rankedFloat(ranks[lo]), rankedFloat(ranks[hi]), part))
			}
			return appendResults(out, results)
		},
	}, err
}

func newPercentileDisc(c *call) (Func, error) {
	fractions, err := c.fractions()
	results := types.NewVector(c.Args[0])
	return tallyFunc(c, true, func(s *tallyState, groups []tallyEntry, out *types.Vector) error {
		rows := accumulate(groups)
		results.Reset()
		for _, q := range fractions {
			s.read(groupOfRow(groups, int64(math.Ceil(q*float64(rows)))-1), results)
			if err := types.CheckSize(out, len(results.Data)); err != nil {
				return err
			}
		}
		return appendResults(out, results)
	}), err
}

// accumulate makes each group's count include the groups before it, and returns the last.
func accumulate(groups []tallyEntry) (rows int64) {
	for i := range groups {
		rows += groups[i].count
		groups[i].count = rows
	}
	return rows
}

// groupOfRow returns the accumulated group that holds a row, counted from 0.
func groupOfRow(groups []tallyEntry, row int64) tallyEntry {
	return groups[sort.Search(len(groups), func(i int) bool { return groups[i].count > row })]
}

// straddle returns the two sorted rows that a fraction falls between, and how far it is past the first.
func straddle(q float64, rows int64) (lo, hi int64, part float64) {
	position := float64(q * float64(rows-1))
	return int64(position), int64(math.Ceil(position)), position - math.Floor(position)
}

// interpolate rounds as PostgreSQL does, but does not overflow between finite ends.
// The conversions keep the compiler from fusing a multiplication with an addition.
func interpolate(lo, hi, part float64) float64 {
	switch {
	case part == 0:
		return lo
	case math.IsInf(hi-lo, 0) && isFinite(lo) && isFinite(hi):
		return float64(lo*(1-part)) + float64(hi*part)
	}
	return lo + float64(part*(hi-lo))
}
