package agg

import (
	"math"
	"math/big"
	"unsafe"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

func newSum(c *call) (Func, error) {
	switch c.Result.Kind {
	case types.KindInterval:
		return newIntervalSum(c)
	case types.KindInt8:
		return newTotal(c, (*sumState).bigint), nil
	case types.KindNumeric:
		return newTotal(c, (*sumState).numeric), nil
	}
	return newTotal(c, (*sumState).float), nil
}

func newAvg(c *call) (Func, error) {
	if c.Result.Kind == types.KindInterval {
		return newIntervalAvg(c)
	}
	return newTotal(c, (*sumState).mean), nil
}

func newTotal(c *call, result func(*sumState, *exact.Calc, *types.Vector) error) Func {
	calc := new(exact.Calc)
	return Func{
		StateKey: c.key("sum"),
		NewState: func() State { return new(sumState) },
		TileRows: smallTileRows,
		Finish: func(state State, _ int64, out *types.Vector) error {
			s := state.(*sumState)
			if s.count == 0 {
				return appendNull(out)
			}
			return result(s, calc, out)
		},
	}
}

// sumState is encoded as a uvarint count and an exact.Sum.
type sumState struct {
	count int64
	sum   exact.Sum
}

func (s *sumState) Reset() {
	s.count = 0
	s.sum.Reset()
}

func (s *sumState) Add(rows *Rows, lo, hi int) { s.apply(rows.Args[0], lo, hi, exact.Plus) }

func (s *sumState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows.Args[0], lo, hi, exact.Minus)
	return true
}

func (s *sumState) apply(v *types.Vector, lo, hi int, sign exact.Sign) {
	s.count += int64(sign) * nonNull(v, lo, hi)
	addTerms(&s.sum, v, lo, hi, sign)
}

func (s *sumState) Merge(encoded []byte) { s.merge(encoded) }

func (s *sumState) merge(src []byte) (rest []byte) {
	count, rest := readCount(src)
	s.count += count
	return s.sum.Merge(rest)
}

func (s *sumState) Encode(dst []byte) []byte { return s.sum.Encode(appendCount(dst, s.count)) }

func (s *sumState) Size() int { return int(unsafe.Sizeof(*s)) + s.sum.Size() }

func (s *sumState) finite() bool {
	_, nonFinite := s.sum.NonFinite()
	return !nonFinite
}

func (s *sumState) bigint(_ *exact.Calc, out *types.Vector) error {
	total, fits := s.sum.Int64()
	if !fits {
		return types.Errorf(types.NumericValueOutOfRange, "bigint out of range")
	}
	out.AppendInt(total)
	return nil
}

func (s *sumState) numeric(calc *exact.Calc, out *types.Vector) error {
	total, err := s.decimal(calc).Checked()
	if err == nil {
		out.AppendData(total.Append(out.Data))
	}
	return err
}

func (s *sumState) decimal(calc *exact.Calc) types.Decimal {
	switch x, nonFinite := s.sum.NonFinite(); {
	case math.IsNaN(x):
		return types.DecimalNaN()
	case nonFinite:
		return types.DecimalInf(int(math.Copysign(1, x)))
	}
	calc.Reset()
	total := calc.Total(&s.sum)
	if total.Int.IsInt64() {
		return types.NewDecimal(total.Int.Int64(), int32(total.Scale))
	}
	return types.DecimalFromBig(new(big.Int).Set(&total.Int), int32(total.Scale))
}

func (s *sumState) float(calc *exact.Calc, out *types.Vector) error {
	if x, nonFinite := s.sum.NonFinite(); nonFinite {
		return appendFloat(out, x)
	}
	if s.sum.NegativeZeros() == s.count {
		return appendFloat(out, math.Copysign(0, -1))
	}
	total := s.sum.Over(1, calc)
	if out.Type.Kind == types.KindFloat4 {
		return appendFinite(out, float64(total.Float32()))
	}
	return appendFinite(out, total.Float64())
}

func (s *sumState) mean(calc *exact.Calc, out *types.Vector) error {
	if x, nonFinite := s.sum.NonFinite(); nonFinite {
		return appendFloat(out, x)
	}
	return appendFinite(out, s.sum.Over(s.count, calc).Float64())
}
