package plan

import "github.com/lookbackdb/lookback/catalog"

// The hidden columns of a relation that has Events: a timestamptz and a bigint.
const (
	TimeOrdinal    = -2
	ArrivalOrdinal = -3
)

// Scan names a stream, table or materialized view. It is what binding yields;
// lowering replaces it with a read of a timeline.
type Scan struct {
	Relation *catalog.Relation
	Columns  []*Column
	// Ordinals gives each column's position in the relation, or a hidden column.
	Ordinals []int
	// AsOf and KnownAt are timestamptz or nil. They may refer to an outer row.
	AsOf, KnownAt Expr
}

func (n *Scan) Output() []*Column { return n.Columns }

// KeyTerm gives one part of a key: Value itself or, if Any, each element of that array.
type KeyTerm struct {
	Value Expr
	Any   bool
	// MatchesNull, in a ViewJoin, says that a NULL finds the group whose value is NULL.
	MatchesNull bool
}

// Bound says that the rows wanted have a time, or a key, of at least Value, or at most if Upper.
// It only saves work: the condition that it came from still applies.
type Bound struct {
	Value Expr
	Upper bool
	// OfEnd says that the time is a fixed window's end, rather than its start.
	OfEnd bool
}

// Access says which rows of a timeline a read wants.
type Access struct {
	// Keys gives the first parts of the key. With none, every key is read.
	Keys   []KeyTerm
	Bounds []Bound
	// KeyBounds limit the first part of the key where there are no Keys.
	KeyBounds []Bound
	// End, if set, says that the rows go to a limited sort by time, in no order. It only saves work.
	End           *End
	AsOf, KnownAt Expr
	Past          Past
	// Passed, if set, may give the values of the part of the key after Keys. It only saves work.
	Passed *PassKeys
	// KeyColumns are those of the read that show its whole key.
	KeyColumns []*Column
}

// End is the earliest rows that pass any filter, or the latest. Count is the Limit's, for EXPLAIN to show.
type End struct {
	Count  Expr
	Latest bool
}

// Past says how far back a relation can be read.
type Past struct {
	// Floor is the event time before which rows may have been dropped.
	// Earliest is the first AS OF that needs none of those. Both may be the least int64.
	Floor, Earliest int64
	// KNOWN AT can be no earlier than KnownSince, nor than the first commit to any of Histories, nor than the last rewrite of any of Joins.
	KnownSince       int64
	Histories, Joins []catalog.ID
}

// Exprs implements Leaf.
func (a *Access) Exprs() []*Expr {
	var slots exprSlots
	for i := range a.Keys {
		slots.add(&a.Keys[i].Value)
	}
	for i := range a.Bounds {
		slots.add(&a.Bounds[i].Value)
	}
	for i := range a.KeyBounds {
		slots.add(&a.KeyBounds[i].Value)
	}
	slots.add(&a.AsOf, &a.KnownAt)
	return slots
}

// ReadRows yields the rows of a stream, a table or a row-by-row view, in timeline order.
type ReadRows struct {
	Relation *catalog.Relation
	Source   Source
	Access
}

// ReadView yields the rows of an aggregating view, in the order of their keys.
// Columns are the outputs of Aggregation.Finish.
type ReadView struct {
	Relation    *catalog.Relation
	Columns     []*Column
	Aggregation *Aggregation
	Access
}

// ReadSystem yields the rows of a system relation, which the server computes.
type ReadSystem struct{ Scan }

// Exprs implements Leaf.
func (*ReadSystem) Exprs() []*Expr { return nil }

// Describe implements Leaf.
func (n *ReadSystem) Describe() []string { return []string{"Scan system view " + n.Relation.Name} }

func (n *ReadRows) Output() []*Column { return n.Source.Columns }
func (n *ReadView) Output() []*Column { return n.Columns }
