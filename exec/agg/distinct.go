package agg

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// newDistinct runs a plain aggregate over one of each set of equal rows. If it UsesOrder, that is the
// earliest of the set, or the latest for those that look to the present. If not, rows come in order of value.
func newDistinct(c *call, plain Func) Func {
	if c.Name == "count" {
		return newCountDistinct(c)
	}
	rule, key := tallyRule{keepNulls: true, byMoment: c.UsesOrder, end: least}, "distinct"
	if slices.Contains([]string{"last", "arg_max", "last_k", "decayed_sum"}, c.Name) {
		rule.end = greatest
	}
	if rule.byMoment {
		key += "_" + rule.end.String()
	}
	inner, batch := plain.NewState(), types.NewBatch(c.Args...)
	rows := &Rows{Args: batch.Columns}
	var groups []tallyEntry
	return Func{
		StateKey: c.key(key),
		NewState: func() State { return &tallyState{rule: rule} },
		Finish: func(state State, now int64, out *types.Vector) error {
			s := state.(*tallyState)
			groups = s.groups(groups, true)
			inner.Reset()
			// One row at a time keeps the vectors small however long the values are.
			for i, e := range groups {
				batch.Reset()
				at := s.read(e, batch.Columns...)
				if !rule.byMoment {
					at.arrival = int64(i)
				}
				rows.Times, rows.Arrivals = append(rows.Times[:0], at.time), append(rows.Arrivals[:0], at.arrival)
				inner.Add(rows, 0, 1)
			}
			return plain.Finish(inner, now, out)
		},
	}
}

// newCountDistinct needs no values, so a sliding window reads it in constant time.
// Several arguments are the fields of a row, which counts even if they are NULL.
func newCountDistinct(c *call) Func {
	rule := tallyRule{keysOnly: true, keepNulls: len(c.Args) > 1}
	return Func{
		StateKey: c.key("keys"),
		NewState: func() State { return &tallyState{rule: rule} },
		Finish: func(state State, _ int64, out *types.Vector) error {
			out.AppendInt(int64(state.(*tallyState).live))
			return nil
		},
	}
}
