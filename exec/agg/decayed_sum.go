package agg

import (
	"math"
	"unsafe"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/calendar"
)

func newDecayedSum(c *call) (Func, error) {
	if c.options[0].IsNull(0) {
		return Func{}, c.errNullOption("the half-life")
	}
	halfLife, fixed := types.DecodeInterval(c.options[0].Bytes(0)).FixedMicros()
	switch {
	case !fixed:
		return Func{}, c.errOption("the half-life", "have a fixed length").WithHint("Use days, as in '30d', rather than months or years.")
	case halfLife <= 0:
		return Func{}, c.errOption("the half-life", "be greater than zero")
	}
	calc := new(exact.Calc)
	return Func{
		StateKey: c.key("decayed", halfLife),
		NewState: func() State { return &decayedState{halfLife: halfLife} },
		TileRows: smallTileRows,
		Finish: func(state State, now int64, out *types.Vector) error {
			return state.(*decayedState).finish(calc, now, out)
		},
	}, nil
}

// bandBits is the width of a band, in powers of two.
const bandBits = 128

// decayedState sums x * 2^(t/halfLife) exactly, with t counted from the Unix epoch, so that a row's
// term never changes. Terms span far too many bits to keep them all. Each belongs to a band by its
// magnitude, and only the highest band and the one below are kept: which those are does not depend
// on the order of the rows, and a term that is dropped is under 2^-127 of the greatest.
//
// It is encoded as three sumStates, with a varint of top before the last two.
type decayedState struct {
	halfLife int64
	// all counts the rows and holds those that are not finite.
	all sumState
	// bands[i] holds the terms of band top-i, in units of 2^(bandBits*(top-i)).
	// top means nothing while bands[0] has no rows.
	top   int64
	bands [2]sumState
}

func (s *decayedState) Reset() {
	s.all.Reset()
	s.bands[0].Reset()
	s.bands[1].Reset()
}

// growth returns 2^(t/halfLife) as weight * 2^exp * 2^(bandBits*band).
func (s *decayedState) growth(t int64) (weight float64, exp int, band int64) {
	halvings, rest := calendar.FloorDiv(t, s.halfLife)
	band, within := calendar.FloorDiv(halvings, bandBits)
	return math.Exp2(float64(rest) / float64(s.halfLife)), int(within), band
}

// band returns the sum for a band, raising top to it if need be, or nil if it is too low to keep.
func (s *decayedState) band(band int64) *sumState {
	switch {
	case s.bands[0].count == 0 || band > s.top+1:
		s.bands[0].Reset()
		s.bands[1].Reset()
		s.top = band
	case band == s.top+1:
		s.bands[0], s.bands[1] = s.bands[1], s.bands[0]
		s.bands[0].Reset()
		s.top = band
	case band < s.top-1:
		return nil
	}
	return &s.bands[s.top-band]
}

func (s *decayedState) Add(rows *Rows, lo, hi int) { s.apply(rows, lo, hi, exact.Plus) }

// Remove fails once the highest band is empty, as the terms that were dropped may then matter.
func (s *decayedState) Remove(rows *Rows, lo, hi int) bool { return s.apply(rows, lo, hi, exact.Minus) }

func (s *decayedState) apply(rows *Rows, lo, hi int, sign exact.Sign) bool {
	v := rows.Args[0]
	s.all.count += int64(sign) * nonNull(v, lo, hi)
	for i, x := range v.Floats[lo:hi] {
		if !isFinite(x) {
			s.all.sum.AddFloat(x, sign)
		} else if x != 0 {
			weight, exp, band := s.growth(rows.Times[lo+i])
			_, magnitude := math.Frexp(x)
			above, _ := calendar.FloorDiv(int64(exp+magnitude), bandBits)
			if kept := s.band(band + above); kept != nil {
				kept.count += int64(sign)
				kept.sum.AddFloatProduct(x, weight, exp-int(above)*bandBits, sign)
			}
			if s.bands[0].count == 0 {
				return false
			}
		}
	}
	return true
}

func (s *decayedState) Merge(encoded []byte) {
	top, rest := readSigned(s.all.merge(encoded))
	for i := range int64(len(s.bands)) {
		if count, _ := readCount(rest); count == 0 {
			return
		}
		kept := s.band(top - i)
		if kept == nil {
			return
		}
		rest = kept.merge(rest)
	}
}

func (s *decayedState) Encode(dst []byte) []byte {
	return s.bands[1].Encode(s.bands[0].Encode(appendSigned(s.all.Encode(dst), s.top)))
}

func (s *decayedState) Size() int {
	return int(unsafe.Sizeof(*s)) + s.all.sum.Size() + s.bands[0].sum.Size() + s.bands[1].sum.Size()
}

func (s *decayedState) finish(calc *exact.Calc, now int64, out *types.Vector) error {
	if s.all.count == 0 {
		return appendNull(out)
	}
	if x, nonFinite := s.all.sum.NonFinite(); nonFinite {
		return appendFloat(out, x)
	}
	calc.Reset()
	lower := calc.Total(&s.bands[1].sum)
	lower.Exp -= bandBits
	total := calc.Add(calc.Total(&s.bands[0].sum), lower)
	weight, exp, band := s.growth(now)
	// This many bands away, any total is out of float64's range.
	const far = 64
	total.Exp += bandBits*int(min(max(s.top-band, -far), far)) - exp
	return appendFinite(out, calc.Ratio(total, calc.Float(weight)).Float64())
}
