// Package catalog holds the definitions of streams and views. A Catalog and
// everything in it is immutable: a change makes a new one.
package catalog

import "github.com/lookbackdb/lookback/sql/types"

// ID identifies a relation for as long as the store exists, and names the timeline that it owns.
type ID uint64

// Kind says what a relation is.
type Kind string

// The kinds of relation, spelled as messages name them.
const (
	Stream           Kind = "stream"
	Table            Kind = "table"
	MaterializedView Kind = "materialized view"
	View             Kind = "view"
)

// NoColumn stands where a relation has no key or event-time column.
const NoColumn = -1

// Relation is the definition of a stream, table or view.
type Relation struct {
	ID      ID
	Name    string
	Kind    Kind
	Columns []Column
	// Key and Time are positions in Columns, or NoColumn.
	Key, Time int
	// Events says that each row has an event time and an arrival number, so the
	// relation can feed a materialized view: a stream, a row-by-row view or a fixed-window view.
	Events bool
	// Aggregates says that a materialized view groups its input. Computed says
	// that it reads a fixed-window view, and so has no timeline to store rows in.
	Aggregates, Computed bool
	Checks []Check
	// Query is the text of a view's SELECT, and Inputs the relations that it names.
	Query  string
	Inputs []ID
	// Timeline holds the rows that a stream or materialized view reads. Views may share one.
	Timeline ID
}

// Column is one column of a relation.
type Column struct {
	Name    string
	Type    types.Type
	NotNull bool
	// Default is the text of an expression, or empty.
	Default string
}

// Check is a named condition that no row may make false.
type Check struct {
	Name      string
	Condition string
}

// ColumnNamed returns the position of a column, or NoColumn.
func (r *Relation) ColumnNamed(name string) int {
	for i := range r.Columns {
		if r.Columns[i].Name == name {
			return i
		}
	}
	return NoColumn
}

// HoldsRows reports whether the relation's timeline has exactly its rows.
func (r *Relation) HoldsRows() bool { return r.Timeline != 0 && !r.Aggregates }
