package plan

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/fn"
)

// Node is a relational operator.
type Node interface {
	// Output lists the columns of the node's batches, in order.
	Output() []*Column
}

// Values yields literal rows. A query with no FROM reads one row of no columns.
type Values struct {
	Columns []*Column
	Rows    [][]Expr
}

// Filter keeps the rows for which every condition is true, trying them in order.
type Filter struct {
	Input      Node
	Conditions []Expr
}

// Project computes Columns[i] as Exprs[i]. A column passes through when both are the same *Column.
type Project struct {
	Input   Node
	Columns []*Column
	Exprs   []Expr
	// Barrier keeps conditions that could fail from moving into Input.
	Barrier bool
}

// Showing returns the columns that are a chosen input column as it is.
func (n *Project) Showing(chosen func(*Column) bool) []*Column {
	var columns []*Column
	for i, e := range n.Exprs {
		if column, ok := e.(*Column); ok && chosen(column) {
			columns = append(columns, n.Columns[i])
		}
	}
	return columns
}

// Expand repeats each input row beside the values of set-returning calls, which
// run in step and are padded with NULL. Ordinal, if set, numbers them from 1.
type Expand struct {
	Input   Node
	Columns []*Column
	Calls   []*Call
	Ordinal *Column
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join. Semi and anti joins yield the left columns only.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
	SemiJoin
	AntiJoin
)

// Join pairs the rows whose LeftKeys equal their RightKeys and that pass every condition.
type Join struct {
	Kind        JoinKind
	Left, Right Node
	// LeftKeys[i] and RightKeys[i] have one type. A NULL key matches nothing.
	LeftKeys, RightKeys []Expr
	Conditions          []Expr
	// Lateral says that Right refers to columns of Left, and so runs once for each left row.
	Lateral bool
	// Nearest, for ASOF JOIN, keeps only the closest match of each left row.
	Nearest *Nearest
}

// Nearest picks the right row with the greatest Right at most Left or, with Forward, the
// least Right at least Left. Strict leaves out equal values. Of tied rows, the last read wins.
type Nearest struct {
	Left, Right     Expr
	Forward, Strict bool
}

// Aggregate yields Groups and then Calls for each group, or one row if there are no Keys.
// Groups[i] may be the very *Column that is Keys[i].
type Aggregate struct {
	Input  Node
	Groups []*Column
	Keys   []Expr
	Calls  []*AggregateCall
	// Time and Arrival order the input rows for calls that use order. Where
	// they are nil, all rows have one time and arrive as they are read.
	Time, Arrival Expr
	// Now is the time of the read, for aggregates that decay.
	Now Expr
}

// AggregateCall is one aggregate. Args are evaluated only for rows that pass Filter.
type AggregateCall struct {
	Result *Column
	Fn     *fn.Aggregate
	Args   []Expr
	// Options refer to no column of the input.
	Options []Expr
	Filter  []Expr
	// OrderBy replaces the Aggregate's order for this call.
	OrderBy []SortKey
}

// SortKey is one term of an ordering.
type SortKey struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Sort orders its input. Rows that tie keep their order.
type Sort struct {
	Input Node
	Keys  []SortKey
}

// Limit skips Offset rows and yields at most Count. Each is a bigint or nil; NULL means none.
type Limit struct {
	Input         Node
	Count, Offset Expr
}

// Distinct keeps the first row of each value of Keys, and the input's order if KeepOrder.
type Distinct struct {
	Input     Node
	Keys      []Expr
	KeepOrder bool
}

// Append is UNION ALL. Each input's columns have the types of Columns.
type Append struct {
	Columns []*Column
	Inputs  []Node
}

// SetOp is INTERSECT or EXCEPT. It yields Left's columns; Right's have the same types.
type SetOp struct {
	Left, Right Node
	Except, All bool
}

// Shared reads a WITH query that is computed once per execution, or for each outer row that it reads.
// Readers have the same Query pointer.
type Shared struct {
	Columns []*Column
	Query   Node
}

// Recursive yields Seed, then runs Step over the rows of the round before until a round adds none.
type Recursive struct {
	Columns    []*Column
	Seed, Step Node
	Distinct   bool
	// Previous is the leaf of Step that reads the round before.
	Previous *Previous
}

// Previous reads the last round of the enclosing Recursive.
type Previous struct{ Columns []*Column }

func (n *Values) Output() []*Column    { return n.Columns }
func (n *Filter) Output() []*Column    { return n.Input.Output() }
func (n *Project) Output() []*Column   { return n.Columns }
func (n *Sort) Output() []*Column      { return n.Input.Output() }
func (n *Limit) Output() []*Column     { return n.Input.Output() }
func (n *Distinct) Output() []*Column  { return n.Input.Output() }
func (n *Append) Output() []*Column    { return n.Columns }
func (n *SetOp) Output() []*Column     { return n.Left.Output() }
func (n *Shared) Output() []*Column    { return n.Columns }
func (n *Recursive) Output() []*Column { return n.Columns }
func (n *Previous) Output() []*Column  { return n.Columns }

func (n *Expand) Output() []*Column {
	columns := slices.Concat(n.Input.Output(), n.Columns)
	if n.Ordinal != nil {
		columns = append(columns, n.Ordinal)
	}
	return columns
}

func (n *Join) Output() []*Column {
	if n.Kind == SemiJoin || n.Kind == AntiJoin {
		return n.Left.Output()
	}
	return slices.Concat(n.Left.Output(), n.Right.Output())
}

func (n *Aggregate) Output() []*Column {
	columns := slices.Clone(n.Groups)
	for _, call := range n.Calls {
		columns = append(columns, call.Result)
	}
	return columns
}
