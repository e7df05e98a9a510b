// Package catalog holds the definitions of streams, tables and views. A Catalog
// and everything in it is immutable: a change makes a new one.
package catalog

import (
	"cmp"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// ID identifies a relation or a timeline for as long as the store exists.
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

// Relation is the definition of a stream, table or view. Each version of a materialized view is one.
type Relation struct {
	ID      ID
	Name    string
	Kind    Kind
	Version int
	// Superseded says that a later version has the name.
	Superseded bool `json:",omitzero"`
	// Owner is the session that a temporary table belongs to.
	Owner int64 `json:",omitzero"`
	// System marks the server's own relations, which are not stored with the rest.
	// One with no timeline is computed when it is read.
	System  bool   `json:"-"`
	Comment string `json:",omitzero"`

	Shape
	// Events says that each row has an event time and an arrival number, so the relation
	// can feed a materialized view: a stream, a row-by-row or join view, or a fixed-window view.
	Events bool
	// Aggregates says that a materialized view groups its input. Computed says
	// that it reads a fixed-window view, and so has no timeline to store rows in.
	Aggregates, Computed bool    `json:",omitzero"`
	Checks               []Check `json:",omitzero"`
	Options              Options `json:",omitzero"`
	History              History `json:",omitzero"`

	// Query is the text of a view's SELECT, and Inputs the relations that it names.
	Query  string  `json:",omitzero"`
	Inputs []Input `json:",omitzero"`
	// Zone is the time zone in which a plain view's literals were written.
	Zone string `json:",omitzero"`
	// Connector is set for a source or a sink.
	Connector *Connector `json:",omitzero"`

	// Timeline holds the rows that the relation reads. Views may share one.
	Timeline ID `json:",omitzero"`
	// Values describes what each row of a relation that HoldsRows stores. It only grows.
	Values []Value `json:",omitzero"`
	// Timelines lists all that a materialized view's plan names, in the order that planning asks for them.
	Timelines []ID `json:",omitzero"`
}

// Shape is a relation's columns.
type Shape struct {
	Columns []Column
	// Key and Time are positions in Columns, or NoColumn.
	Key, Time int
}

// Column is one column of a relation.
type Column struct {
	Name    string
	Type    types.Type
	NotNull bool `json:",omitzero"`
	EventID bool `json:",omitzero"`
	// HadNulls says that NotNull came after some rows, so those since removed may still show a NULL to KNOWN AT.
	HadNulls bool `json:",omitzero"`
	// Default is the text of an expression, or empty, and DefaultZone the time zone of its literals.
	Default, DefaultZone string `json:",omitzero"`
	Comment              string `json:",omitzero"`
	// Selected is the name that a view's query gives the column, if the view gives it another.
	Selected string `json:",omitzero"`
	// Value is the position in the relation's Values, unless the row's key or time holds the column.
	Value int `json:",omitzero"`
}

// NeverNull reports whether a plan may rely on there being no NULL, in the past too.
func (c Column) NeverNull() bool { return c.NotNull && !c.HadNulls }

// SelectedAs returns the name that a view's query gives the column.
func (c Column) SelectedAs() string { return cmp.Or(c.Selected, c.Name) }

// Value is one stored value of a row. That of a dropped column stays, and is written as NULL.
type Value struct {
	Type    types.Type
	Dropped bool `json:",omitzero"`
	// Added says that rows from before lack it. They read Missing, in PostgreSQL's binary form, or NULL if that is nil.
	Added   bool    `json:",omitzero"`
	Missing *[]byte `json:",omitzero"`
	// From, if set, is the narrower value that those rows read instead.
	From *int `json:",omitzero"`
}

// Check is a named condition that no row may make false.
type Check struct {
	Name      string
	Condition string
}

// Options is a stream's WITH clause. Lengths of time are in microseconds.
type Options struct {
	NoIndex     bool   `json:",omitzero"`
	MaxLateness *int64 `json:",omitzero"`
	Retention   int64  `json:",omitzero"`
}

// Equal compares by value.
func (o Options) Equal(other Options) bool {
	none := new(int64(-1))
	return o.NoIndex == other.NoIndex && o.Retention == other.Retention && *cmp.Or(o.MaxLateness, none) == *cmp.Or(other.MaxLateness, none)
}

// History says what has been taken out of a stream's past.
type History struct {
	// Rows before Floor were given up at the time ExpiredAt, unless that is 0.
	Floor, ExpiredAt int64 `json:",omitzero"`
	// ErasedAt is the time of the last ERASE, or 0.
	ErasedAt int64 `json:",omitzero"`
}

// Input is a relation as a view's text names it.
type Input struct {
	ID   ID
	Name string
	// Pinned says that the text gives a VERSION.
	Pinned bool `json:",omitzero"`
	// Shape is a stream's or a table's when the view was created. The text keeps that meaning whatever is added or renamed.
	Shape *Shape `json:",omitzero"`
}

// ColumnNamed returns the position of a column, or NoColumn.
func (s *Shape) ColumnNamed(name string) int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.Name == name })
}

// EventID returns the position of the EVENT ID column, or NoColumn.
func (s *Shape) EventID() int {
	return slices.IndexFunc(s.Columns, func(c Column) bool { return c.EventID })
}

// IsStored reports whether a column is among the row's values, rather than read from its key or time.
func (s *Shape) IsStored(column int) bool {
	return column != s.Time && (column != s.Key || !types.KeyIsExact(s.Columns[column].Type))
}

// NewBatch returns an empty batch of the columns.
func (s *Shape) NewBatch() *types.Batch {
	batch := new(types.Batch)
	for _, column := range s.Columns {
		batch.Columns = append(batch.Columns, types.NewVector(column.Type))
	}
	return batch
}

// PlaceValues gives a new relation's columns their values.
func (r *Relation) PlaceValues() {
	for i := range r.Columns {
		if r.IsStored(i) {
			r.Columns[i].Value, r.Values = len(r.Values), append(r.Values, Value{Type: r.Columns[i].Type})
		}
	}
}

// HoldsRows reports whether the relation's timeline has exactly its rows.
func (r *Relation) HoldsRows() bool { return r.Timeline != 0 && !r.Aggregates }

// Reads reports whether a view names a relation.
func (r *Relation) Reads(id ID) bool {
	return slices.ContainsFunc(r.Inputs, func(input Input) bool { return input.ID == id })
}

// Clone returns a copy that can be changed until it is put in a catalog.
func (r *Relation) Clone() *Relation {
	clone := *r
	clone.Columns, clone.Checks = slices.Clone(r.Columns), slices.Clone(r.Checks)
	clone.Inputs, clone.Values = slices.Clone(r.Inputs), slices.Clone(r.Values)
	return &clone
}

// FirstValue returns the value that held a stored column before any change of its type.
func (r *Relation) FirstValue(column int) int {
	value := r.Columns[column].Value
	for r.Values[value].From != nil {
		value = *r.Values[value].From
	}
	return value
}
