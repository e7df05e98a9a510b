package agg

import (
	"math"
	"strconv"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	defaultCompression = 100
	minCompression     = 10
)

func newDigestMedian(c *call) (Func, error) {
	return digestFunc(c, 0, func(d digest, out *types.Vector) error { return appendFloat(out, d.quantile(0.5)) })
}

func newDigestQuantile(c *call) (Func, error) {
	fractions, err := c.fractions()
	if err != nil {
		return Func{}, err
	}
	return digestFunc(c, 1, func(d digest, out *types.Vector) error { return appendFloat(out, d.quantile(fractions[0])) })
}

func newDigestQuantiles(c *call) (Func, error) {
	fractions, err := c.fractions()
	if err != nil {
		return Func{}, err
	}
	object := newObjectWriter(types.JSONB)
	var key, value []byte
	return digestFunc(c, 1, func(d digest, out *types.Vector) error {
		object.reset()
		for _, q := range fractions {
			x := d.quantile(q)
			key, value = types.AppendFloat(key[:0], q, 64), types.AppendFloat(value[:0], x, 64)
			if !isFinite(x) {
				// JSON has no such numbers, and to_jsonb makes them strings too.
				value = strconv.AppendQuote(value[:0], string(value))
			}
			object.add(key, value)
		}
		return object.appendTo(out)
	})
}

// digestFunc reads the compression from the option at the given place. result is not called for no rows.
func digestFunc(c *call, place int, result func(digest, *types.Vector) error) (Func, error) {
	compression, err := c.compression(place)
	return Func{
		StateKey: c.key("tdigest", int64(compression)),
		NewState: func() State { return &digestState{compression: compression} },
		// A smaller tile would have to hold its rows as they are.
		TileRows: max(exactDigestRows+1, 10*compression),
		Finish: func(state State, _ int64, out *types.Vector) error {
			s := state.(*digestState)
			if s.rows == 0 {
				return appendNull(out)
			}
			return result(s.settle(), out)
		},
	}, err
}

func (c *call) compression(place int) (int, error) {
	if place == len(c.options) {
		return defaultCompression, nil
	}
	switch option := c.options[place]; {
	case option.IsNull(0):
		return 0, c.errNullOption("compression")
	case option.Floats[0] > types.MaxCompression:
		return 0, c.errOptionLimit("compression", types.MaxCompression)
	case option.Floats[0] >= minCompression:
		return int(math.Ceil(option.Floats[0])), nil
	}
	return 0, c.errOption("compression", "be at least "+strconv.Itoa(minCompression))
}
