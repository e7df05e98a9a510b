package plan

import "slices"

// Analytic adds SQL window functions that share one PARTITION BY and ORDER BY.
type Analytic struct {
	Input     Node
	Partition []Expr
	OrderBy   []SortKey
	Calls     []*AnalyticCall
	// Presorted says that Input's rows come in Order.
	Presorted bool
}

// Order returns what the functions need their rows sorted by.
func (n *Analytic) Order() []SortKey {
	var order []SortKey
	for _, e := range n.Partition {
		order = append(order, SortKey{Expr: e})
	}
	return append(order, n.OrderBy...)
}

// AnalyticCall is an aggregate over a frame or, where Aggregate is nil, the function Name:
// row_number, rank, dense_rank, percent_rank, cume_dist, ntile, lag, lead, first_value,
// last_value or nth_value. Its counts and offsets are integers.
type AnalyticCall struct {
	Result    *Column
	Aggregate *AggregateCall
	Name      string
	Args      []Expr
	Frame     Frame
}

// FrameUnit says what a frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// Frame is the rows that a window function sees.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
}

// FrameBound is one end of a frame. Its zero value is CURRENT ROW.
type FrameBound struct {
	Unbounded, Following bool
	// Offset is a bigint for ROWS and GROUPS, and the distance as written for RANGE.
	Offset Expr
	// Edge, for RANGE with an Offset, is the row's sort key moved by it, in the key's type.
	Edge Expr
}

// WindowShape is the kind of a fixed window.
type WindowShape uint8

// The fixed windows.
const (
	Tumble WindowShape = iota
	Hop
	Session
)

// FixedWindow describes TUMBLE, HOP or SESSION, in microseconds.
// Size is a session's gap. Slide equals Size for TUMBLE.
type FixedWindow struct {
	Shape       WindowShape
	Size, Slide int64
}

// Windows yields each input row once for every fixed window that holds it.
// A window is [Start, End), and both have the type of Time.
type Windows struct {
	Input Node
	FixedWindow
	Time       Expr
	Start, End *Column
	// Partition is what keeps sessions apart.
	Partition []Expr
}

func (n *Analytic) Output() []*Column {
	columns := slices.Clone(n.Input.Output())
	for _, call := range n.Calls {
		columns = append(columns, call.Result)
	}
	return columns
}

func (n *Windows) Output() []*Column {
	return append(slices.Clone(n.Input.Output()), n.Start, n.End)
}
