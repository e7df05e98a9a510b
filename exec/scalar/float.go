package scalar

import (
	"math"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	const pairs = "({float4,float8}, {float4,float8})"
	register("+"+pairs, floatArithmetic(addFloats[float32], addFloats[float64]))
	register("-"+pairs, floatArithmetic(subtractFloats[float32], subtractFloats[float64]))
	register("*"+pairs, floatArithmetic(multiplyFloats[float32], multiplyFloats[float64]))
	register("/"+pairs, floatArithmetic(divideFloats[float32], divideFloats[float64]))
	register("-({float4,float8})", pure1(func(x float64) float64 { return -x }))
	register("{@,abs}({float4,float8})", pure1(math.Abs))
}

func errFloatOverflow() error {
	return types.Errorf(types.NumericValueOutOfRange, "value out of range: overflow")
}

func errFloatUnderflow() error {
	return types.Errorf(types.NumericValueOutOfRange, "value out of range: underflow")
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// floatLoop fills out, and stops after a result that is not finite or that vanished.
// It returns that row, or len(out).
type floatLoop func(a, b, out []float64) int

func floatArithmetic(single, double floatLoop) factory {
	return func(sig *fn.Signature) Kernel {
		loop, divides := double, sig.Name == "/"
		if sig.Result == types.Float4 {
			loop = single
		}
		return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
			out.Resize(rows)
			a, b := args[0].Floats, args[1].Floats
			for row := 0; row < rows; row++ {
				row += loop(a[row:], b[row:], out.Floats[row:])
				switch {
				case row == rows || anyNull(args, row):
				case divides && b[row] == 0 && !math.IsNaN(a[row]):
					return types.ErrDivisionByZero()
				case !finite(a[row]) || !finite(b[row]):
				case out.Floats[row] == 0:
					return errFloatUnderflow()
				default:
					return errFloatOverflow()
				}
			}
			spreadNulls(args, out)
			return nil
		}
	}
}

func addFloats[F float32 | float64](a, b, out []float64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		if out[i] = float64(F(F(a[i]) + F(b[i]))); !finite(out[i]) {
			return i
		}
	}
	return len(out)
}

func subtractFloats[F float32 | float64](a, b, out []float64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		if out[i] = float64(F(F(a[i]) - F(b[i]))); !finite(out[i]) {
			return i
		}
	}
	return len(out)
}

func multiplyFloats[F float32 | float64](a, b, out []float64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		if out[i] = float64(F(F(a[i]) * F(b[i]))); !finite(out[i]) || out[i] == 0 && a[i] != 0 && b[i] != 0 {
			return i
		}
	}
	return len(out)
}

func divideFloats[F float32 | float64](a, b, out []float64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		if out[i] = float64(F(F(a[i]) / F(b[i]))); !finite(out[i]) || out[i] == 0 && a[i] != 0 {
			return i
		}
	}
	return len(out)
}

// checkFloat refuses a result that is infinite or zero only because it does not fit.
func checkFloat(result float64, mayBeInfinite, mayBeZero bool) (float64, error) {
	switch {
	case math.IsInf(result, 0) && !mayBeInfinite:
		return 0, errFloatOverflow()
	case result == 0 && !mayBeZero:
		return 0, errFloatUnderflow()
	}
	return result, nil
}
