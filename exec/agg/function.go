package agg

import (
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// function is a scalar function that an aggregate's result is defined by.
type function struct {
	owner  *Func
	kernel scalar.Kernel
	env    scalar.Env
	args   []*types.Vector
	out    *types.Vector
}

// function takes the results of one of package fn's resolvers.
func (c *call) function(sig *fn.Signature, err error) (*function, error) {
	if err != nil {
		return nil, err
	}
	kernel, err := scalar.New(sig)
	return &function{owner: c.built, kernel: kernel, out: types.NewVector(sig.Result)}, err
}

func (c *call) operator(symbol string, left, right types.Type) (*function, error) {
	return c.function(fn.ResolveOperator(symbol, []types.Type{left, right}))
}

// apply returns a vector that is valid until the next call.
func (f *function) apply(args ...*types.Vector) (*types.Vector, error) {
	f.env.Zone, f.args = f.owner.Zone, append(f.args[:0], args...)
	return f.out, f.kernel(&f.env, f.args, args[0].Len(), f.out)
}
