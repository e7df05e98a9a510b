package scalar

import (
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// A factory makes a kernel, with scratch memory of its own, for one resolved signature.
type (
	factory    func(sig *fn.Signature) Kernel
	setFactory func(sig *fn.Signature) SetKernel
)

// utc stands in for the session of a function that is pinned to UTC.
var utc = &Env{Zone: time.UTC}

// The registries are filled while the package initialises and only read afterwards.
var (
	kernels    = map[string]factory{}
	setKernels = map[string]setFactory{}
)

// register files a kernel under the keys of overloads declared in sql/fn, written as there:
//
//	register("length(text)", pure1(func(s []byte) int64 { ... }))
//	register("mod($, $) for int2 int4 int8", binary(func(c *call, a, b int64) (int64, error) { ... }))
//	register("date::timestamp", unary(...))
//
// A cast's kernel ignores the result's modifier, which New applies after it.
func register(keys string, f factory) {
	for _, key := range fn.Expand(keys) {
		kernels[key] = f
	}
}

// registerSet is register for set-returning functions. A strict one is not started on a NULL.
func registerSet(keys string, f setFactory) {
	for _, key := range fn.Expand(keys) {
		setKernels[key] = f
	}
}

// New returns a kernel for a signature that sql/fn resolved.
func New(sig *fn.Signature) (Kernel, error) {
	if sig.Server {
		return serverKernel(sig), nil
	}
	f, ok := kernels[sig.Overload]
	if !ok {
		return nil, types.Errorf(types.InternalError, "no kernel for %s", sig.Overload)
	}
	if sig.Name == fn.CastName || sig.Name == fn.AssignName {
		f = withModifier(f)
	}
	kernel := f(sig)
	if sig.UTC {
		return func(_ *Env, args []*types.Vector, rows int, out *types.Vector) error {
			return kernel(utc, args, rows, out)
		}, nil
	}
	return kernel, nil
}

// NewSet returns a kernel for a signature that returns a set.
func NewSet(sig *fn.Signature) (SetKernel, error) {
	f, ok := setKernels[sig.Overload]
	if sig.Server {
		f, ok = serverSetKernel, true
	}
	if !ok {
		return nil, types.Errorf(types.InternalError, "no set kernel for %s", sig.Overload)
	}
	start := f(sig)
	return func(env *Env, args []*types.Vector, row int) (generator, error) {
		if sig.Strict && anyNull(args, row) {
			return emptySet, nil
		}
		if sig.UTC {
			env = utc
		}
		return start(env, args, row)
	}, nil
}

func emptySet(*types.Vector, int) (bool, error) { return false, nil }

// kernelFor is New for a kernel built on another, whose signature has just been resolved.
// A failure is reported when the kernel runs.
func kernelFor(sig *fn.Signature, err error) Kernel {
	var kernel Kernel
	if err == nil {
		kernel, err = New(sig)
	}
	if err != nil {
		return func(*Env, []*types.Vector, int, *types.Vector) error { return err }
	}
	return kernel
}
