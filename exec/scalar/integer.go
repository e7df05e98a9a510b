package scalar

import (
	"math"
	"math/bits"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

func init() {
	const pairs, each = "({int2,int4,int8}, {int2,int4,int8})", " for int2 int4 int8"
	register("+"+pairs, intArithmetic(addInts))
	register("-"+pairs, intArithmetic(subtractInts))
	register("*"+pairs, intArithmetic(multiplyInts))
	register("/"+pairs, intArithmetic(divideInts))
	register("{%,mod}($, $)"+each, intArithmetic(remainderInts))
	register("+($) for int2 int4 int8 float4 float8 numeric", identity)
	register("-($)"+each, unary(negateInt))
	register("{@,abs}($)"+each, unary(func(c *call, x int64) (int64, error) {
		if x < 0 {
			return negateInt(c, x)
		}
		return x, nil
	}))
	register("gcd($, $) for int4 int8", binary(func(c *call, a, b int64) (int64, error) {
		return fitMagnitude(0, gcd(magnitude(a), magnitude(b)), c.sig.Result)
	}))
	register("lcm($, $) for int4 int8", binary(func(c *call, a, b int64) (int64, error) {
		high, low := bits.Mul64(magnitude(a)/max(1, gcd(magnitude(a), magnitude(b))), magnitude(b))
		return fitMagnitude(high, low, c.sig.Result)
	}))

	register("&($, $)"+each, pure2(func(a, b int64) int64 { return a & b }))
	register("|($, $)"+each, pure2(func(a, b int64) int64 { return a | b }))
	register("#($, $)"+each, pure2(func(a, b int64) int64 { return a ^ b }))
	register("~($)"+each, pure1(func(a int64) int64 { return ^a }))
	// Shifts drop bits and take their count modulo the width, as the processor under PostgreSQL does.
	register("<<(int2, int4)", pure2(func(a, n int64) int64 { return int64(int16(a << (n & 31))) }))
	register("<<(int4, int4)", pure2(func(a, n int64) int64 { return int64(int32(a << (n & 31))) }))
	register("<<(int8, int4)", pure2(func(a, n int64) int64 { return a << (n & 63) }))
	register(">>({int2,int4}, int4)", pure2(func(a, n int64) int64 { return a >> (n & 31) }))
	register(">>(int8, int4)", pure2(func(a, n int64) int64 { return a >> (n & 63) }))
}

func errOutOfRange(t types.Type) error {
	return types.Errorf(types.NumericValueOutOfRange, "%s out of range", t)
}

// maxInt returns the greatest value of an integer type. Its complement is the least.
func maxInt(t types.Type) int64 {
	switch t.Kind {
	case types.KindInt2:
		return math.MaxInt16
	case types.KindInt4:
		return math.MaxInt32
	}
	return math.MaxInt64
}

func exceeds(x, limit int64) bool { return x^(x>>63) > limit }

func fitInt(x int64, t types.Type) (int64, error) {
	if exceeds(x, maxInt(t)) {
		return 0, errOutOfRange(t)
	}
	return x, nil
}

func fitMagnitude(high, low uint64, t types.Type) (int64, error) {
	if high != 0 || low > uint64(maxInt(t)) {
		return 0, errOutOfRange(t)
	}
	return int64(low), nil
}

func negateInt(c *call, x int64) (int64, error) {
	if x == ^maxInt(c.sig.Result) {
		return 0, errOutOfRange(c.sig.Result)
	}
	return -x, nil
}

func magnitude(x int64) uint64 {
	if x < 0 {
		return -uint64(x)
	}
	return uint64(x)
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

// intLoop fills out and returns the first row whose result is undefined or exceeds limit, or len(out).
type intLoop func(a, b, out []int64, limit int64) int

// intArithmetic runs the loop over NULL rows too, and resumes it if it stops at one.
func intArithmetic(loop intLoop) factory {
	return func(sig *fn.Signature) Kernel {
		limit := maxInt(sig.Result)
		return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
			out.Resize(rows)
			a, b := args[0].Ints, args[1].Ints
			for row := 0; row < rows; row++ {
				row += loop(a[row:], b[row:], out.Ints[row:], limit)
				switch {
				case row == rows || anyNull(args, row):
				case b[row] == 0:
					return types.ErrDivisionByZero()
				default:
					return errOutOfRange(sig.Result)
				}
			}
			spreadNulls(args, out)
			return nil
		}
	}
}

func addInts(a, b, out []int64, limit int64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		r := a[i] + b[i]
		if (a[i]^r)&(b[i]^r) < 0 || exceeds(r, limit) {
			return i
		}
		out[i] = r
	}
	return len(out)
}

func subtractInts(a, b, out []int64, limit int64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		r := a[i] - b[i]
		if (a[i]^b[i])&(a[i]^r) < 0 || exceeds(r, limit) {
			return i
		}
		out[i] = r
	}
	return len(out)
}

func multiplyInts(a, b, out []int64, limit int64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		high, low := bits.Mul64(uint64(a[i]), uint64(b[i]))
		r := int64(low)
		signedHigh := int64(high) - a[i]>>63&b[i] - b[i]>>63&a[i]
		if signedHigh != r>>63 || exceeds(r, limit) {
			return i
		}
		out[i] = r
	}
	return len(out)
}

func divideInts(a, b, out []int64, limit int64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		if b[i] == 0 || b[i] == -1 && a[i] == ^limit {
			return i
		}
		out[i] = a[i] / b[i]
	}
	return len(out)
}

func remainderInts(a, b, out []int64, _ int64) int {
	a, b = a[:len(out)], b[:len(out)]
	for i := range out {
		if b[i] == 0 {
			return i
		}
		out[i] = a[i] % b[i]
	}
	return len(out)
}
