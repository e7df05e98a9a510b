package eval

import (
	"cmp"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// Expr is a compiled expression.
type Expr interface {
	// Eval returns a value for each row. The result is read-only, and is borrowed until
	// the next call or until batch changes. Columns that are not mentioned may be nil.
	Eval(batch *types.Batch) (*types.Vector, error)
}

// Compile prepares an expression for batches that have the scope's columns.
func Compile(scope *Scope, e plan.Expr) (Expr, error) {
	list, err := CompileList(scope, []plan.Expr{e})
	return only{list}, err
}

// only is the one expression of a list.
type only struct{ list *List }

func (o only) Eval(batch *types.Batch) (*types.Vector, error) {
	values, err := o.list.Eval(batch)
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

// Constant evaluates an expression that mentions no column, as a vector of one row.
func Constant(e plan.Expr, env *Env) (*types.Vector, error) {
	if known, ok := e.(*plan.Const); ok {
		return known.Value, nil
	}
	compiled, err := new(uses).compile(&Scope{env: env}, e)
	if err != nil {
		return nil, err
	}
	return compiled.Eval(&types.Batch{Len: 1})
}

// Fold is Constant for an operation on constants whose value is to be kept in a plan. It fails if that is much larger than they are.
func Fold(e plan.Expr, zone *time.Location) (*types.Vector, error) {
	most := 4 << 10
	for _, operand := range plan.Operands(e) {
		if known, ok := operand.(*plan.Const); ok {
			most += 2 * known.Value.Size()
		}
	}
	check := func(bytes, _ int) error {
		if bytes > most {
			return types.Errorf(types.ProgramLimitExceeded, "the value is too long to keep in a plan")
		}
		return nil
	}
	value, err := Constant(e, &Env{Env: scalar.Env{Zone: zone, Expect: check}})
	if err != nil {
		return nil, err
	}
	return value, check(value.Size(), 1)
}

// uses collects what the expressions compiled through it depend on.
type uses struct {
	columns  []int
	outers   []*Outer
	volatile bool
}

// perRow reports whether the value can differ between the rows of a batch.
func (u *uses) perRow() bool { return u.volatile || len(u.columns) > 0 }

func (u *uses) add(other *uses) {
	u.columns, u.outers = union(u.columns, other.columns...), union(u.outers, other.outers...)
	u.volatile = u.volatile || other.volatile
}

func union[T comparable](set []T, more ...T) []T {
	for _, x := range more {
		if !slices.Contains(set, x) {
			set = append(set, x)
		}
	}
	return set
}

func (u *uses) column(s *Scope, c *plan.Column) (*Outer, int, error) {
	outer, ordinal, err := s.find(c)
	if outer != nil {
		u.outers = union(u.outers, outer)
	} else {
		u.columns = union(u.columns, ordinal)
	}
	return outer, ordinal, err
}

func (u *uses) compile(s *Scope, e plan.Expr) (Expr, error) {
	switch e := e.(type) {
	case *plan.Column:
		outer, ordinal, err := u.column(s, e)
		if outer != nil {
			return &outerColumn{outer: outer, ordinal: ordinal}, nil
		}
		return column(ordinal), err
	case *plan.Const:
		return &constant{value: e.Value}, nil
	case *plan.Param:
		return &parameter{env: s.env, index: e.Index}, nil
	case *plan.Now:
		return &now{env: s.env, out: types.Vector{Type: types.TimestampTZ}}, nil
	}
	var own uses
	compiled, err := own.compound(s, e)
	if err != nil {
		return nil, err
	}
	u.add(&own)
	if own.perRow() {
		return compiled, nil
	}
	return &invariant{expr: compiled, watch: Watch{env: s.env, outers: own.outers}, empty: types.Vector{Type: e.Type()}}, nil
}

func (u *uses) compound(s *Scope, e plan.Expr) (Expr, error) {
	switch e := e.(type) {
	case *plan.Call:
		return u.call(s, e)
	case *plan.Logic:
		args, err := u.branches(s, e.Args)
		return newLogic(args, e.Or), err
	case *plan.Case:
		return u.choice(s, e)
	case *plan.Coalesce:
		args, err := u.branches(s, e.Args)
		return &coalesce{args: args, out: newPatchwork(s.env, e.Type())}, err
	case *plan.Quantified:
		return u.quantified(s, e)
	case *plan.Let:
		return u.let(s, e)
	case *plan.Subquery:
		return u.subquery(s, e)
	}
	return nil, types.Errorf(types.InternalError, "cannot evaluate %T", e)
}

func (u *uses) call(s *Scope, e *plan.Call) (Expr, error) {
	args := make([]Expr, len(e.Args))
	for i, arg := range e.Args {
		var err error
		if args[i], err = u.compile(s, arg); err != nil {
			return nil, err
		}
	}
	if fn.PreservesValue(e.Fn) {
		return &relabel{arg: args[0], to: e.Fn.Result}, nil
	}
	u.volatile = u.volatile || e.Fn.Volatility == fn.Volatile
	kernel, err := scalar.New(e.Fn)
	return &call{env: s.env, kernel: kernel, args: args, values: make([]*types.Vector, len(args)), out: newBuffer(e.Fn.Result)}, err
}

type call struct {
	env    *Env
	kernel scalar.Kernel
	args   []Expr
	values []*types.Vector
	out    buffer
}

func (c *call) Eval(batch *types.Batch) (*types.Vector, error) {
	if batch.Len == 0 {
		return &types.Vector{Type: c.out.Type}, nil
	}
	// Even a constant argument takes a word for each row.
	if err := c.env.note(&c.out, 8*batch.Len*len(c.args), batch.Len); err != nil {
		return nil, err
	}
	for i, arg := range c.args {
		value, err := arg.Eval(batch)
		if err != nil {
			return nil, err
		}
		c.values[i] = value
	}
	if err := c.kernel(&c.env.Env, c.values, batch.Len, &c.out.Vector); err != nil {
		// The buffer may have grown all the same.
		return nil, cmp.Or(c.env.hold(&c.out.counted, cap(c.out.Data)), err)
	}
	return &c.out.Vector, c.env.note(&c.out, len(c.out.Data), batch.Len)
}

// relabel is a cast that changes only the type.
type relabel struct {
	arg  Expr
	to   types.Type
	view types.Vector
}

func (r *relabel) Eval(batch *types.Batch) (*types.Vector, error) {
	value, err := r.arg.Eval(batch)
	if err != nil {
		return nil, err
	}
	r.view = *value
	r.view.Type = r.to
	return &r.view, nil
}
