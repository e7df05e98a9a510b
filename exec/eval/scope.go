// Package eval evaluates a plan's expressions over batches of rows.
// What it compiles keeps scratch memory, and so serves one goroutine at a time.
package eval

import (
	"slices"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// Env is what expressions know besides their rows. A running query has one.
// Now may change between batches; after changing any other field, call Begin.
type Env struct {
	scalar.Env
	// Now is the time of the read, in microseconds.
	Now int64
	// Params holds a vector of one row for each parameter.
	Params []*types.Vector
	// Reserve, if set, claims memory until the execution ends.
	Reserve func(bytes int) error
	// Grown is set once an expression holds a buffer too large to keep between executions.
	Grown bool
	usage

	// clock ticks whenever something that expressions remember may have changed.
	clock, began uint64
}

// Begin starts an execution: values remembered from the last are computed again.
func (e *Env) Begin() {
	e.clock++
	e.began = e.clock
}

// Rows is a running subquery, which is opened again for each outer row.
type Rows interface {
	Open() error
	Next() (*types.Batch, error)
	Close()
}

// Scope says where an expression finds its columns.
type Scope struct {
	// Subquery, if set, builds the plan of a subquery, and lists the
	// outer columns that it depends on. Scopes made from this one inherit it.
	Subquery func(scope *Scope, node plan.Node) (Rows, []*plan.Column, error)

	env      *Env
	ordinals map[*plan.Column]int
	outer    *Outer
}

// NewScope returns the scope of batches that have the given columns.
func NewScope(env *Env, columns []*plan.Column) *Scope {
	env.Expect = env.expect
	return (&Scope{env: env}).Over(columns)
}

// Over returns a scope with other columns and the same outer rows.
func (s *Scope) Over(columns []*plan.Column) *Scope {
	over := &Scope{Subquery: s.Subquery, env: s.env, outer: s.outer}
	over.ordinals = make(map[*plan.Column]int, len(columns))
	for i, column := range columns {
		over.ordinals[column] = i
	}
	return over
}

// Nest returns a scope with no columns, to which those of s are an outer row, and the handle that sets that row.
func (s *Scope) Nest() (*Scope, *Outer) {
	outer := &Outer{scope: s}
	return &Scope{Subquery: s.Subquery, env: s.env, outer: outer}, outer
}

// find locates a column. Its Outer is nil if it is one of the scope's own.
func (s *Scope) find(column *plan.Column) (*Outer, int, error) {
	if ordinal, ok := s.ordinals[column]; ok {
		return nil, ordinal, nil
	}
	for outer := s.outer; outer != nil; outer = outer.scope.outer {
		if ordinal, ok := outer.scope.ordinals[column]; ok {
			return outer, ordinal, nil
		}
	}
	return nil, 0, types.Errorf(types.InternalError, "column %q is not in scope", column.Name)
}

// Outer is the current row of an enclosing query.
type Outer struct {
	scope *Scope
	batch *types.Batch
	row   int
	setAt uint64
}

// Set moves to a row of batch, which is borrowed until the next Set.
func (o *Outer) Set(batch *types.Batch, row int) {
	env := o.scope.env
	env.clock++
	o.batch, o.row, o.setAt = batch, row, env.clock
}

// Watch tells when something computed from parameters, the time and outer rows is out of date.
type Watch struct {
	env    *Env
	outers []*Outer
	valid  bool
	seenAt uint64
	now    int64
}

// Watch returns a Watch for what is computed from the given outer columns.
func (s *Scope) Watch(columns []*plan.Column) (Watch, error) {
	var u uses
	for _, column := range columns {
		if _, _, err := u.column(s, column); err != nil {
			return Watch{}, err
		}
	}
	return Watch{env: s.env, outers: u.outers}, nil
}

// Stale reports whether an input may have changed since Refresh.
func (w *Watch) Stale() bool {
	if !w.valid || w.env.began > w.seenAt || w.env.Now != w.now {
		return true
	}
	for _, outer := range w.outers {
		if outer.setAt > w.seenAt {
			return true
		}
	}
	return false
}

// Refresh notes that the value has just been computed.
func (w *Watch) Refresh() { w.valid, w.seenAt, w.now = true, w.env.clock, w.env.Now }

// Same reports whether two watches follow the same outer rows.
func (w *Watch) Same(other *Watch) bool { return slices.Equal(w.outers, other.outers) }
