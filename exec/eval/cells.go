package eval

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// recentShapes is how many shapes a cell is compared with before it starts another.
const recentShapes = 16

// Cells evaluates one column of VALUES, in which each row has an expression of its own.
//
// The rows of a large INSERT mostly differ only in their constants and parameters. So
// cells that make the same calls share a shape, which is compiled once and evaluated
// over a batch whose columns are the operands of those calls.
type Cells struct {
	pacer
	rows    [][]plan.Expr
	ordinal int
	shapeOf []*shape
	// others holds the operands that are neither constants nor parameters.
	others map[plan.Expr]Expr
	active []*shape
	one    types.Batch
	out    types.Vector
	// copied is the bytes of the operands and results in hand, and counted their part of the memory held.
	copied, counted int
	inHand          int
}

type shape struct {
	example  plan.Expr
	expr     Expr
	operands *types.Batch
	result   *types.Vector
	taken    int
}

// CompileCells prepares the column of rows at ordinal, whose type is t. The cells may mention only outer columns.
func CompileCells(scope *Scope, rows [][]plan.Expr, ordinal int, t types.Type) (*Cells, error) {
	c := &Cells{pacer: pacer{env: scope.env}, rows: rows, ordinal: ordinal, shapeOf: make([]*shape, len(rows)), others: map[plan.Expr]Expr{}}
	c.one.Len, c.out.Type = 1, t
	var shapes []*shape
	for i, row := range rows {
		cell := row[ordinal]
		at := slices.IndexFunc(shapes, func(s *shape) bool { return sameShape(s.example, cell) })
		if at < 0 {
			s, err := newShape(scope, cell)
			if err != nil {
				return nil, err
			}
			shapes = append(shapes[max(0, len(shapes)-recentShapes):], s)
			at = len(shapes) - 1
		}
		c.shapeOf[i] = shapes[at]
		if err := c.compileOthers(scope, cell); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func sameShape(a, b plan.Expr) bool {
	x, aIsCall := a.(*plan.Call)
	y, bIsCall := b.(*plan.Call)
	if !aIsCall || !bIsCall {
		return aIsCall == bIsCall && a.Type() == b.Type()
	}
	return sameFunction(x.Fn, y.Fn) && slices.EqualFunc(x.Args, y.Args, sameShape)
}

func sameFunction(a, b *fn.Signature) bool {
	return a == b || a.Name == b.Name && a.Overload == b.Overload && a.Result == b.Result && slices.Equal(a.Args, b.Args)
}

func newShape(scope *Scope, example plan.Expr) (*shape, error) {
	s := &shape{example: example, operands: types.NewBatch()}
	var columns []*plan.Column
	var generalize func(plan.Expr) plan.Expr
	generalize = func(e plan.Expr) plan.Expr {
		if call, ok := e.(*plan.Call); ok {
			general := &plan.Call{Fn: call.Fn}
			for _, arg := range call.Args {
				general.Args = append(general.Args, generalize(arg))
			}
			return general
		}
		columns = append(columns, &plan.Column{T: e.Type()})
		s.operands.Columns = append(s.operands.Columns, types.NewVector(e.Type()))
		return columns[len(columns)-1]
	}
	general := generalize(example)
	var err error
	s.expr, err = new(uses).compile(scope.Over(columns), general)
	return s, err
}

func (c *Cells) compileOthers(scope *Scope, e plan.Expr) (err error) {
	switch e := e.(type) {
	case *plan.Const, *plan.Param:
	case *plan.Call:
		for i := 0; i < len(e.Args) && err == nil; i++ {
			err = c.compileOthers(scope, e.Args[i])
		}
	default:
		c.others[e], err = new(uses).compile(scope, e)
	}
	return err
}

// Eval returns the values of rows [lo, hi), or of the first few if they are large. They are borrowed until the next call.
func (c *Cells) Eval(lo, hi int) (values *types.Vector, err error) {
	_, err = c.pass(hi-lo, func(rows int) (err error) {
		values, err = c.evalRows(lo, lo+rows)
		return err
	})
	return values, err
}

func (c *Cells) evalRows(lo, hi int) (*types.Vector, error) {
	c.copied, c.inHand = 0, hi-lo
	for _, s := range c.active {
		s.operands.Reset()
	}
	c.active = c.active[:0]
	for row := lo; row < hi; row++ {
		s := c.shapeOf[row]
		if s.operands.Len++; s.operands.Len == 1 {
			c.active = append(c.active, s)
		}
		if _, err := c.appendOperands(c.rows[row][c.ordinal], s.operands.Columns); err != nil {
			return nil, err
		}
	}
	for _, s := range c.active {
		var err error
		if s.result, err = s.expr.Eval(s.operands); err != nil {
			return nil, err
		}
		s.taken = 0
	}
	if len(c.active) == 1 {
		return c.active[0].result, nil
	}
	c.out.Reset()
	for _, s := range c.shapeOf[lo:hi] {
		if err := c.appendRow(&c.out, s.result, s.taken); err != nil {
			return nil, err
		}
		s.taken++
	}
	return &c.out, nil
}

// appendOperands appends the operands of e to the first columns, and returns the rest.
func (c *Cells) appendOperands(e plan.Expr, columns []*types.Vector) (rest []*types.Vector, err error) {
	var value *types.Vector
	switch e := e.(type) {
	case *plan.Call:
		for i := 0; i < len(e.Args) && err == nil; i++ {
			columns, err = c.appendOperands(e.Args[i], columns)
		}
		return columns, err
	case *plan.Const:
		value = e.Value
	case *plan.Param:
		value, err = c.env.param(e.Index)
	default:
		value, err = c.others[e].Eval(&c.one)
	}
	if err != nil {
		return nil, err
	}
	return columns[1:], c.appendRow(columns[0], value, 0)
}

func (c *Cells) appendRow(dst, src *types.Vector, row int) error {
	if len(src.Spans) != 0 {
		size := int(src.Spans[row].Len)
		c.copied, c.env.made = c.copied+size, c.env.made+size
		if err := cmp.Or(c.env.checkPass(c.env.made, c.inHand), c.env.hold(&c.counted, c.copied)); err != nil {
			return err
		}
	}
	dst.AppendRow(src, row)
	return nil
}
