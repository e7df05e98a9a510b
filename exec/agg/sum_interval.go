package agg

import (
	"math"
	"unsafe"

	"github.com/lookbackdb/lookback/exec/agg/exact"
	"github.com/lookbackdb/lookback/sql/types"
)

func newIntervalSum(c *call) (Func, error) {
	return Func{
		StateKey: c.key("sum"),
		NewState: func() State { return new(intervalSumState) },
		TileRows: smallTileRows,
		Finish: func(state State, _ int64, out *types.Vector) error {
			s := state.(*intervalSumState)
			if s.count == 0 {
				return appendNull(out)
			}
			total, err := s.total()
			if err == nil {
				out.AppendData(total.Append(out.Data))
			}
			return err
		},
	}, nil
}

// newIntervalAvg divides as the / operator does, spilling months into days and days into time.
func newIntervalAvg(c *call) (Func, error) {
	divide, err := c.operator("/", c.Result, types.Float8)
	if err != nil {
		return Func{}, err
	}
	f, err := newIntervalSum(c)
	finishSum, total, count := f.Finish, types.NewVector(c.Result), types.NewVector(types.Float8)
	f.Finish = func(state State, now int64, out *types.Vector) error {
		total.Reset()
		if err := finishSum(state, now, total); err != nil {
			return err
		}
		count.Floats = append(count.Floats[:0], float64(max(state.(*intervalSumState).count, 1)))
		mean, err := divide.apply(total, count)
		if err == nil {
			out.AppendRow(mean, 0)
		}
		return err
	}
	return f, err
}

// intervalSumState is encoded as a uvarint count and an exact.Sum for each field.
type intervalSumState struct {
	count int64
	// micros also counts the infinities.
	months, days, micros exact.Sum
}

func (s *intervalSumState) Reset() {
	s.count = 0
	s.months.Reset()
	s.days.Reset()
	s.micros.Reset()
}

func (s *intervalSumState) Add(rows *Rows, lo, hi int) { s.apply(rows.Args[0], lo, hi, exact.Plus) }

func (s *intervalSumState) Remove(rows *Rows, lo, hi int) bool {
	s.apply(rows.Args[0], lo, hi, exact.Minus)
	return true
}

func (s *intervalSumState) apply(v *types.Vector, lo, hi int, sign exact.Sign) {
	s.count += int64(sign) * nonNull(v, lo, hi)
	for row := lo; row < hi; row++ {
		x := types.DecodeInterval(v.Bytes(row))
		if x.IsInf() {
			s.micros.AddFloat(math.Inf(x.Sign()), sign)
			continue
		}
		s.months.AddDecimal(int64(x.Months), 0, sign)
		s.days.AddDecimal(int64(x.Days), 0, sign)
		s.micros.AddDecimal(x.Micros, 0, sign)
	}
}

func (s *intervalSumState) Merge(encoded []byte) {
	count, rest := readCount(encoded)
	s.count += count
	s.micros.Merge(s.days.Merge(s.months.Merge(rest)))
}

func (s *intervalSumState) Encode(dst []byte) []byte {
	return s.micros.Encode(s.days.Encode(s.months.Encode(appendCount(dst, s.count))))
}

func (s *intervalSumState) Size() int {
	return int(unsafe.Sizeof(*s)) + s.months.Size() + s.days.Size() + s.micros.Size()
}

func (s *intervalSumState) total() (types.Interval, error) {
	infinity, nonFinite := s.micros.NonFinite()
	if math.IsInf(infinity, 0) {
		return types.IntervalInf(int(math.Copysign(1, infinity))), nil
	}
	months, monthsFit := s.months.Int64()
	days, daysFit := s.days.Int64()
	micros, microsFit := s.micros.Int64()
	checker := types.Checker{Overflowed: nonFinite || !monthsFit || !daysFit || !microsFit}
	return checker.Interval(months, days, micros)
}
