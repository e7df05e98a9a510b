package ast

// Query is a SELECT, VALUES or set operation, with the clauses that any of them can have.
// TABLE t has become SELECT * FROM t.
type Query struct {
	At
	With    *With
	Body    QueryBody
	OrderBy []SortKey
	// Limit and Offset may be nil. LIMIT ALL is a NULL literal, and FETCH FIRST is a Limit.
	Limit, Offset Expr
	WithTies      bool
	// AsOf ends the statement and follows no relation. Only a statement's outermost query has one.
	AsOf *AsOf
}

// QueryBody is a *Select, a *Values or a *SetOp.
type QueryBody interface {
	Node
	queryBody()
}

// With is a list of common table expressions.
type With struct {
	At
	Recursive bool
	Tables    []CommonTable
}

// CommonTable is Name (Columns) AS (Query).
type CommonTable struct {
	At
	Name    string
	Columns []Ident
	Query   *Query
}

// Select is one SELECT, up to its WINDOW clause. Targets may be empty.
type Select struct {
	At
	// Distinct is set for DISTINCT ON too.
	Distinct   bool
	DistinctOn []Expr
	Targets    []Target
	From       []Relation
	Where      Expr
	// GroupBy holds the columns of GROUP BY (a, b) as a and b.
	GroupBy []Expr
	Having  Expr
	Windows []*Window
}

// Target is one item of a select list or of RETURNING. Alias is empty unless it was written.
type Target struct {
	At
	Expr  Expr
	Alias string
}

// Values is VALUES. Its rows may differ in length.
type Values struct {
	At
	Rows [][]Expr
}

// SetOpKind names a set operation.
type SetOpKind uint8

// The set operations.
const (
	Union SetOpKind = iota
	Intersect
	Except
)

// SetOp combines two queries.
type SetOp struct {
	At
	Kind        SetOpKind
	All         bool
	Left, Right *Query
}

// SortKey is one item of an ORDER BY. NullsFirst has its default filled in: true for DESC.
type SortKey struct {
	Expr                   Expr
	Descending, NullsFirst bool
}

// Window is what follows OVER, or an entry of the WINDOW clause.
type Window struct {
	At
	// Name is the name that a WINDOW entry defines or, after OVER, the w of a bare OVER w,
	// in which case nothing else is set.
	Name string
	// Base is the w of (w ORDER BY ...).
	Base        string
	PartitionBy []Expr
	OrderBy     []SortKey
	// Frame is nil unless it was written.
	Frame *Frame
}

// FrameUnit says what a frame's offsets count.
type FrameUnit uint8

// The units of a frame.
const (
	FrameRange FrameUnit = iota
	FrameRows
	FrameGroups
)

// Frame is a window's frame. The parser has checked that the kinds of its bounds are in order.
type Frame struct {
	Unit       FrameUnit
	Start, End FrameBound
}

// FrameBound is one end of a frame. Its zero value is CURRENT ROW.
type FrameBound struct {
	Unbounded, Following bool
	Offset               Expr
}

// Relation is an item of FROM.
type Relation interface {
	Node
	relation()
}

// Alias renames a relation and its first columns. Name is empty if there is none.
type Alias struct {
	At
	Name    string
	Columns []Ident
}

// AsOf is AS OF TIMESTAMP Time [KNOWN AT KnownAt].
type AsOf struct {
	At
	Time, KnownAt Expr
	// Last says that nothing follows it in the statement's query. Such a clause, if it uses no
	// column, covers every relation that has none of its own.
	Last bool
}

// Table is a stream, table, view or common table expression, by name.
type Table struct {
	Name
	// Version is 0 unless it was written.
	Version int
	Alias   Alias
	AsOf    *AsOf
}

// Derived is a subquery in FROM.
type Derived struct {
	At
	Lateral bool
	Query   *Query
	Alias   Alias
	AsOf    *AsOf
}

// TableFunction is a call in FROM.
type TableFunction struct {
	At
	Lateral bool
	// Call has only a name and arguments.
	Call       *Call
	Ordinality bool
	Alias      Alias
}

// WindowShape is the kind of a fixed window.
type WindowShape uint8

// The fixed windows.
const (
	Tumble WindowShape = iota
	Hop
	Session
)

// FixedWindows is TUMBLE(Input, Time, Size), HOP(Input, Time, Slide, Size) or
// SESSION(Input, Time, Size). Slide is nil but for HOP.
type FixedWindows struct {
	At
	Shape       WindowShape
	Input       *Table
	Time        *ColumnRef
	Slide, Size Expr
	Alias       Alias
	AsOf        *AsOf
}

// JoinKind says which side's unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// Join joins two relations. CROSS JOIN is an InnerJoin with no condition.
type Join struct {
	At
	Kind JoinKind
	// Asof is ASOF [LEFT] JOIN.
	Asof, Natural bool
	Left, Right   Relation
	On            Expr
	Using         []Ident
	// Alias is that of (a JOIN b) AS j.
	Alias Alias
}

func (*Select) queryBody() {}
func (*Values) queryBody() {}
func (*SetOp) queryBody()  {}

func (*Table) relation()         {}
func (*Derived) relation()       {}
func (*TableFunction) relation() {}
func (*FixedWindows) relation()  {}
func (*Join) relation()          {}
