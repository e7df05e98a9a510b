package ast

// ObjectKind is the kind of relation that a statement names, as SQL spells it in lower case.
type ObjectKind string

// The kinds of relation.
const (
	StreamObject           ObjectKind = "stream"
	TableObject            ObjectKind = "table"
	ViewObject             ObjectKind = "view"
	MaterializedViewObject ObjectKind = "materialized view"
)

// ColumnDef defines a column. The parser does not count a stream's keys and event times.
type ColumnDef struct {
	At
	Name                    string
	Type                    TypeName
	Key, EventTime, EventID bool
	// Null says that NULL was written. It and NotNull are never both set.
	NotNull, Null bool
	Default       *SourceExpr
}

// Check is a CHECK constraint.
type Check struct {
	At
	// Name is empty unless CONSTRAINT gave one.
	Name string
	// Column is the column in whose definition it was written, if any.
	Column string
	SourceExpr
}

// CreateStream is CREATE STREAM.
type CreateStream struct {
	At
	Name        Name
	IfNotExists bool
	Columns     []ColumnDef
	Checks      []Check
	Options     []Option
}

// CreateTable is CREATE TABLE with a list of columns, none of them a key or an event time or id.
type CreateTable struct {
	At
	Name                   Name
	Temporary, IfNotExists bool
	Columns                []ColumnDef
	Checks                 []Check
	Options                []Option
}

// CreateTableAs is CREATE TABLE ... AS.
type CreateTableAs struct {
	At
	Name                   Name
	Temporary, IfNotExists bool
	Columns                []Ident
	Options                []Option
	Query                  *Query
	// NoData is WITH NO DATA.
	NoData bool
}

// CreateView is CREATE [MATERIALIZED] VIEW.
type CreateView struct {
	At
	Name                                 Name
	Materialized, OrReplace, IfNotExists bool
	Columns                              []Ident
	Options                              []Option
	Query                                *Query
	// Text is the source of Query.
	Text string
}

// Drop removes relations.
type Drop struct {
	At
	Kind  ObjectKind
	Names []Name
	// Version is 0 unless it was written, for one materialized view.
	Version           int
	IfExists, Cascade bool
}

// Truncate empties tables.
type Truncate struct {
	At
	Names []Name
}

// Comment is COMMENT ON. For a column, Column is set and Kind is empty. An empty Text removes it.
type Comment struct {
	At
	Kind   ObjectKind
	Name   Name
	Column string
	Text   string
}

// ShowCreate is SHOW CREATE. Kind is empty and Version is 0 unless they were written.
type ShowCreate struct {
	At
	Kind    ObjectKind
	Name    Name
	Version int
}

func (*CreateStream) statement()  {}
func (*CreateTable) statement()   {}
func (*CreateTableAs) statement() {}
func (*CreateView) statement()    {}
func (*Drop) statement()          {}
func (*Truncate) statement()      {}
func (*Alter) statement()         {}
func (*Comment) statement()       {}
func (*ShowCreate) statement()    {}
