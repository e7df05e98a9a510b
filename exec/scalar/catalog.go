package scalar

import (
	"context"
	"math"
	"math/big"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Server is a Session that computes the functions whose signatures have Server set.
type Server interface {
	// ServerFunction returns one that sees the definitions as they are now.
	ServerFunction(ctx context.Context, sig *fn.Signature) ServerFunction
}

// ServerFunction appends to out its result for one row of args, or all of its results if it returns a set.
type ServerFunction func(args []*types.Vector, row int, out *types.Vector) error

func init() {
	register("{int2,int4}::oid", pure1(func(x int64) int64 { return int64(uint32(x)) }))
	register("int8::oid", unary(func(_ *call, x int64) (int64, error) {
		if x < 0 || x > math.MaxUint32 {
			return 0, types.Errorf(types.NumericValueOutOfRange, "OID out of range")
		}
		return x, nil
	}))
	register("oid::int4", pure1(func(x int64) int64 { return int64(int32(x)) }))
	register("oid::int8\n{name,char}::text", identity)
	register("{text,varchar}::{name,char}", stateful(parseValue))
	register("pg_size_pretty({int8,numeric})", stateful(func(sig *fn.Signature) factory {
		format := types.TextFormatter(sig.Args[0])
		return nullary(func(c *call) (string, error) { return prettySize(string(format(nil, c.args[0], c.row, nil))), nil })
	}))
}

// prettySize restates a number of bytes in the first unit that makes it less than 10240.
func prettySize(number string) string {
	const limit = 10 << 10
	exact, finite := new(big.Rat).SetString(number)
	if !finite {
		return number + " PB"
	}
	size := new(big.Int).Quo(exact.Num(), exact.Denom())
	if size.CmpAbs(big.NewInt(limit)) < 0 {
		return number + " bytes"
	}
	// Counting in halves of the unit leaves one bit to round by.
	halves, units := size.Quo(size, big.NewInt(512)), []string{" kB", " MB", " GB", " TB", " PB"}
	for len(units) > 1 && halves.CmpAbs(big.NewInt(2*limit-1)) >= 0 {
		halves, units = halves.Quo(halves, big.NewInt(1024)), units[1:]
	}
	halves.Add(halves, big.NewInt(int64(halves.Sign())))
	return halves.Quo(halves, big.NewInt(2)).String() + units[0]
}

func serverFunction(env *Env, sig *fn.Signature) (ServerFunction, error) {
	server, ok := env.Session.(Server)
	switch {
	case ok && env.Context != nil:
		return server.ServerFunction(env.Context, sig), nil
	// Only a sleep lasts long enough to need cancelling.
	case ok && sig.Name != "pg_sleep":
		return server.ServerFunction(context.Background(), sig), nil
	}
	return nil, types.Unsupported(sig.Overload + " outside a query")
}

func serverKernel(sig *fn.Signature) Kernel {
	var f ServerFunction
	each := perRow(func(c *call) error { return f(c.args, c.row, c.out) })(sig)
	return func(env *Env, args []*types.Vector, rows int, out *types.Vector) (err error) {
		if f, err = serverFunction(env, sig); err != nil {
			return err
		}
		// The function holds a snapshot, which an idle kernel must not keep.
		defer func() { f = nil }()
		return each(env, args, rows, out)
	}
}

func serverSetKernel(sig *fn.Signature) SetKernel {
	return func(env *Env, args []*types.Vector, row int) (generator, error) {
		f, err := serverFunction(env, sig)
		if err != nil {
			return nil, err
		}
		all, sent := types.NewVector(sig.Result), 0
		return func(out *types.Vector, limit int) (bool, error) {
			end := min(sent+limit, all.Len())
			out.AppendRange(all, sent, end)
			sent = end
			return sent < all.Len(), nil
		}, f(args, row, all)
	}
}
