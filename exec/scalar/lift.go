package scalar

import (
	"errors"
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// call is what a per-value function may know about the row it computes.
type call struct {
	sig       *fn.Signature
	env       *Env
	args      []*types.Vector
	row, rows int
	out       *types.Vector
}

// errNull is returned by a per-value function whose result is NULL.
var errNull = errors.New("null result")

func (c *call) zone() *time.Location { return c.env.Zone }

// buffer returns an empty slice to build a result in. It is the spare room of the
// output, so a result that fits there is never copied.
func (c *call) buffer() []byte { return c.out.Data[len(c.out.Data):] }

// fits reports, before the memory is taken, whether a result of the given size is allowed.
func (c *call) fits(size int) error {
	if len(c.out.Data)+size <= headroom.Free {
		return nil
	}
	return c.fitsLarge(size, len(c.out.Data)+size)
}

// fitsLarge checks a result of the given size, which brings the output to total.
func (c *call) fitsLarge(size, total int) error {
	if err := types.CheckSize(c.out, size); err != nil || c.env.Expect == nil {
		return err
	}
	return c.env.Expect(total, c.rows)
}

// intOr returns an optional integer argument, or fallback if the call does not give it.
func (c *call) intOr(arg int, fallback int64) int64 {
	if arg >= len(c.args) {
		return fallback
	}
	return c.args[arg].Ints[c.row]
}

// bytesOr is intOr for text and the other variable-length types.
func (c *call) bytesOr(arg int, fallback []byte) []byte {
	if arg >= len(c.args) {
		return fallback
	}
	return c.args[arg].Bytes(c.row)
}

// perRow lifts a function that appends one row to c.out, or fails, or returns errNull.
// If the signature is strict, it is not called for a row with a NULL argument.
func perRow(f func(c *call) error) factory {
	return func(sig *fn.Signature) Kernel {
		c := &call{sig: sig}
		return func(env *Env, args []*types.Vector, rows int, out *types.Vector) error {
			c.env, c.args, c.rows, c.out = env, args, rows, out
			out.Reset()
			skipNulls := sig.Strict && hasNulls(args)
			for c.row = 0; c.row < rows; c.row++ {
				before, err := len(out.Data), errNull
				if !skipNulls || !anyNull(args, c.row) {
					err = f(c)
				}
				if err == nil && len(out.Data) > headroom.Free {
					err = c.fitsLarge(len(out.Data)-before, len(out.Data))
				}
				if err != nil {
					if !errors.Is(err, errNull) {
						return err
					}
					out.AppendNull()
				}
			}
			return nil
		}
	}
}

// stateful gives each kernel its own copy of whatever build creates: scratch memory, a
// cache, or a formatter chosen for the signature's types.
func stateful(build func(sig *fn.Signature) factory) factory {
	return func(sig *fn.Signature) Kernel { return build(sig)(sig) }
}

// unary, binary and ternary lift a function of the first arguments' values. A []byte
// argument is borrowed, and a []byte result is copied.
func unary[A, R value](f func(*call, A) (R, error)) factory {
	a, put := reader[A](), writer[R]()
	return perRow(func(c *call) error {
		r, err := f(c, a(c.args[0], c.row))
		if err == nil {
			put(c.out, r)
		}
		return err
	})
}

func binary[A, B, R value](f func(*call, A, B) (R, error)) factory {
	b := reader[B]()
	return unary(func(c *call, a A) (R, error) { return f(c, a, b(c.args[1], c.row)) })
}

func ternary[A, B, C, R value](f func(*call, A, B, C) (R, error)) factory {
	b, third := reader[B](), reader[C]()
	return unary(func(c *call, a A) (R, error) { return f(c, a, b(c.args[1], c.row), third(c.args[2], c.row)) })
}

// nullary lifts a function that reads no argument.
func nullary[R value](f func(*call) (R, error)) factory {
	put := writer[R]()
	return perRow(func(c *call) error {
		r, err := f(c)
		if err == nil {
			put(c.out, r)
		}
		return err
	})
}

// pure1 and pure2 lift functions that cannot fail.
func pure1[A, R value](f func(A) R) factory {
	return unary(func(_ *call, a A) (R, error) { return f(a), nil })
}

func pure2[A, B, R value](f func(A, B) R) factory {
	second := reader[B]()
	return unary(func(c *call, a A) (R, error) { return f(a, second(c.args[1], c.row)), nil })
}

func hasNulls(args []*types.Vector) bool {
	for _, arg := range args {
		if len(arg.Nulls) != 0 {
			return true
		}
	}
	return false
}

func anyNull(args []*types.Vector, row int) bool {
	for _, arg := range args {
		if arg.IsNull(row) {
			return true
		}
	}
	return false
}

// spreadNulls ends a strict kernel that computed a number for every row: it makes NULL those with a NULL argument.
func spreadNulls(args []*types.Vector, out *types.Vector) {
	if !hasNulls(args) {
		return
	}
	nulls := append(out.Nulls[:0], make([]bool, out.Len())...)
	for _, arg := range args {
		for row, null := range arg.Nulls[:min(len(arg.Nulls), len(nulls))] {
			nulls[row] = nulls[row] || null
		}
	}
	zeroNulls(out.Ints, nulls)
	zeroNulls(out.Floats, nulls)
	out.Nulls = nulls
}

func zeroNulls[T int64 | float64](values []T, nulls []bool) {
	for row := range values {
		if nulls[row] {
			values[row] = 0
		}
	}
}

func boolInt(b bool) int64 {
	if b {
		return 1
	}
	return 0
}
