package spill

import (
	"bytes"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// cutoff turns away the rows that a limited sort will never yield.
type cutoff struct {
	// Once key is set, rows from it on are not among the first.
	key []byte
	// loser has the first sort key of a row that was turned away, if that is a number.
	// A row with a worse one is then known to lose without spelling its key.
	loser types.Vector

	rows, passed []int32
	views        []*types.Vector
	spelled      types.Vector
}

func (c *cutoff) reset() {
	c.key = nil
	c.loser.Reset()
}

// admit returns the rows that come before the cutoff, and appends their keys to dst.
func (c *cutoff) admit(dst *types.Vector, keys []*types.Vector, orders []Order, n int) []int32 {
	switch first := keys[0]; {
	case c.loser.Len() == 0 || len(first.Nulls) > 0:
		c.rows = vec.Sequence(c.rows, 0, n)
	case len(first.Ints) > 0:
		c.rows = noWorse(c.rows[:0], first.Ints, c.loser.Ints[0], orders[0].Descending)
	default:
		c.rows = noWorse(c.rows[:0], first.Floats, c.loser.Floats[0], orders[0].Descending)
	}
	if c.views == nil {
		c.views = types.NewBatch(vec.Types(keys)...).Columns
	}
	vec.GatherAll(c.views, keys, c.rows)
	c.spelled.Reset()
	AppendKeys(&c.spelled, c.views, orders, len(c.rows))
	c.passed = c.passed[:0]
	lost := -1
	for i, row := range c.rows {
		if key := c.spelled.Bytes(i); bytes.Compare(key, c.key) < 0 {
			c.passed = append(c.passed, row)
			dst.AppendBytes(key)
		} else if !keys[0].IsNull(int(row)) {
			lost = int(row)
		}
	}
	if lost >= 0 && len(keys[0].Spans) == 0 {
		c.loser.Reset()
		c.loser.AppendRow(keys[0], lost)
	}
	return c.passed
}

// noWorse keeps a row if either value is NaN.
func noWorse[T int64 | float64](rows []int32, values []T, loser T, descending bool) []int32 {
	for row, value := range values {
		if worse := descending && value < loser || !descending && value > loser; !worse {
			rows = append(rows, int32(row))
		}
	}
	return rows
}
