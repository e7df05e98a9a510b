// Package scalar evaluates operators, casts and scalar functions over column vectors.
package scalar

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// Env is what a function may know besides its arguments.
type Env struct {
	Zone *time.Location
	// Session answers current_user, current_setting and their like. It is nil inside a materialized view.
	Session Session
	// Context ends when the query is cancelled. It is nil outside one.
	Context context.Context
	// Expect, unless nil, may refuse a function over some rows the bytes that its large output is about to take.
	Expect func(bytes, rows int) error
}

// Session is the connection that a query runs on.
type Session interface {
	User() string
	Database() string
	ProcessID() int32
	Setting(name string) (string, error)
}

// Kernel computes one function for each of the rows in args, NULLs included, and
// replaces the contents of out, whose Type is already the signature's result.
// A kernel may keep scratch memory, so it is used by one goroutine at a time.
type Kernel func(env *Env, args []*types.Vector, rows int, out *types.Vector) error

// SetKernel starts a set-returning function on one row of args. Each call of the
// result appends at most limit values to out and says whether more remain.
type SetKernel func(env *Env, args []*types.Vector, row int) (next func(out *types.Vector, limit int) (more bool, err error), err error)
