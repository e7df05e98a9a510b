package plan

import (
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
)

// SlotKind says which part of a timeline's row holds a column.
type SlotKind uint8

// A column that can be had from the row's key, time or arrival is not stored again as a value.
const (
	SlotValue SlotKind = iota
	SlotKey
	SlotTime
	SlotArrival
)

// Slot is where a column is in a timeline's row. Index counts the values.
type Slot struct {
	Kind  SlotKind
	Index int
}

// Source is some columns of a timeline.
type Source struct {
	Timeline catalog.ID
	Columns  []*Column
	Slots    []Slot
}

// Step computes Column as Expr or, if Column is nil, drops the rows for which Expr is not true.
type Step struct {
	Column *Column
	Expr   Expr
}

// Pipeline works row by row. Each step sees the input and the columns of the steps before it.
type Pipeline struct {
	Steps   []Step
	Outputs []Expr
}

// Window is the event times from Oldest to Newest microseconds before the time of the read, both included.
type Window struct{ Oldest, Newest int64 }

// AllTime is the window of a running aggregate.
var AllTime = Window{Oldest: math.MaxInt64}

// Intersect returns the times that are in both windows.
func (w Window) Intersect(other Window) Window {
	return Window{Oldest: min(w.Oldest, other.Oldest), Newest: max(w.Newest, other.Newest)}
}

// WindowedCall is an aggregate over one window of a key's rows. Its options are constants.
type WindowedCall struct {
	*AggregateCall
	Window Window
	// Input is equal for calls whose filters and arguments read a timeline alike.
	Input string
}

// Aggregation computes a view's rows from a timeline whose key is the view's grouping.
type Aggregation struct {
	Source Source
	// Groups has a column for each part of the key. Where the key does not give the
	// value back exactly, the same column is the Result of a call.
	Groups []*Column
	Calls  []*WindowedCall
	// A key has a row while it has an event in Rows. Without groups or fixed windows there is always one.
	Rows Window
	// Fixed, if set, gives a key one row for each window that holds an event.
	Fixed      *FixedWindow
	Start, End *Column
	// Now is the time of the read. Time and Arrival are the hidden columns of a fixed-window view.
	Now, Time, Arrival *Column
	// Finish makes the view's columns from all of those.
	Finish Pipeline
	// Carry is nil unless the view has running aggregates over a stream with a retention.
	Carry *Carry
}

// Reach returns how far before the time of a read the furthest edge of a rolling window lies.
func (a *Aggregation) Reach() (reach int64) {
	windows := []Window{a.Rows}
	for _, call := range a.Calls {
		windows = append(windows, call.Window)
	}
	for _, w := range windows {
		if reach = max(reach, w.Newest); w.Oldest != math.MaxInt64 {
			reach = max(reach, w.Oldest)
		}
	}
	return reach
}

// Yielding returns the aggregation with other outputs, and only the calls that it then needs.
func (a *Aggregation) Yielding(outputs []Expr) *Aggregation {
	part := *a
	part.Finish = Pipeline{Steps: a.Finish.Steps, Outputs: outputs}.Pruned()
	used := part.Finish.Uses()
	part.Calls = slices.DeleteFunc(slices.Clone(a.Calls), func(call *WindowedCall) bool { return !used[call.Result] })
	return &part
}

// Carry holds the share that running aggregates have in rows which retention drops.
// Each row of its timeline has a key of the view, and the encoded state of each call.
type Carry struct {
	Timeline catalog.ID
	Calls    []*WindowedCall
	// EntityPart is the part of the key that is the stream's KEY.
	EntityPart int
}

// View is how a materialized view is kept and read.
type View struct {
	// Timeline holds the rows that the view reads. It is its input's if there are no Stages.
	Timeline catalog.ID
	// Stages has each after those that it reads.
	Stages []*Stage
	// Aggregation is nil for a row-by-row view, whose timeline is laid out like a stream's.
	Aggregation *Aggregation
	Lineage     Lineage
}

// SlotOf returns where a relation that holds rows keeps a column, given its ordinal in a Scan.
func SlotOf(shape *catalog.Shape, ordinal int) Slot {
	switch {
	case ordinal == TimeOrdinal || ordinal == shape.Time:
		return Slot{Kind: SlotTime}
	case ordinal == ArrivalOrdinal:
		return Slot{Kind: SlotArrival}
	case shape.IsStored(ordinal):
		return Slot{Index: shape.Columns[ordinal].Value}
	}
	return Slot{Kind: SlotKey}
}

// Uses returns the columns that a pipeline's expressions mention.
func (p Pipeline) Uses() map[*Column]bool {
	used := map[*Column]bool{}
	for _, step := range p.Steps {
		markUsed(used, step.Expr)
	}
	markUsed(used, p.Outputs...)
	return used
}

// Pruned returns the pipeline without the steps that compute an unused column.
func (p Pipeline) Pruned() Pipeline {
	used := Pipeline{Outputs: p.Outputs}.Uses()
	var steps []Step
	for _, step := range slices.Backward(p.Steps) {
		if step.Column == nil || used[step.Column] {
			markUsed(used, step.Expr)
			steps = append(steps, step)
		}
	}
	slices.Reverse(steps)
	return Pipeline{Steps: steps, Outputs: p.Outputs}
}

func markUsed(used map[*Column]bool, exprs ...Expr) {
	for _, e := range exprs {
		for _, column := range ColumnsOf(e) {
			used[column] = true
		}
	}
}

// Only returns the source with just the given columns.
func (s Source) Only(used map[*Column]bool) Source {
	only := Source{Timeline: s.Timeline}
	for i, column := range s.Columns {
		if used[column] {
			only.Columns, only.Slots = append(only.Columns, column), append(only.Slots, s.Slots[i])
		}
	}
	return only
}

// Pipeline returns the steps that turn a timeline's rows into the call's arguments.
func (c *WindowedCall) Pipeline() Pipeline {
	p := Pipeline{Outputs: c.Args}
	for _, condition := range c.Filter {
		p.Steps = append(p.Steps, Step{Expr: condition})
	}
	return p
}
