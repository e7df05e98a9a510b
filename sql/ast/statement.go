package ast

import "iter"

// Statement is one command. A *Query is one.
type Statement interface {
	Node
	statement()
}

// Insert adds rows. Query is nil for DEFAULT VALUES. A WITH before INSERT has moved into Query.
type Insert struct {
	At
	Table     *Table
	Columns   []Ident
	Query     *Query
	Returning []Target
	// Rest is nil unless Query has only the first rows of a long VALUES.
	Rest *Rest
}

// Rest is rows that are kept as text. They have no parameters and no subqueries.
type Rest struct {
	Rows int
	// Parts yields, in order, statements that each insert some of them.
	Parts iter.Seq2[*Insert, error]
}

// Assignment is one SET of an UPDATE. SET (a, b) = (x, y) has become two.
type Assignment struct {
	Column Ident
	Value  Expr
}

// Update changes rows.
type Update struct {
	At
	With      *With
	Table     *Table
	Set       []Assignment
	From      []Relation
	Where     Expr
	Returning []Target
}

// Delete removes rows.
type Delete struct {
	At
	With      *With
	Table     *Table
	Using     []Relation
	Where     Expr
	Returning []Target
}

// Erase removes rows from all history. It always has a Where.
type Erase struct {
	At
	Table *Table
	Where Expr
}

// Copy is COPY ... FROM STDIN or TO STDOUT. One of Table and Query is set.
type Copy struct {
	At
	Table   *Table
	Columns []Ident
	Query   *Query
	// Subscribe, if set, stands in the place of Query.
	Subscribe *Subscribe
	// From is the direction FROM STDIN.
	From bool
	// Options are named as in the bracketed syntax, whichever was written: format, header,
	// delimiter, null, quote, escape, force_quote, force_not_null, force_null, encoding, freeze.
	// The parser checks neither names nor values.
	Options []Option
	Where   Expr
}

// Subscribe yields the changes to a relation, without end. Version is 0 unless it was written.
type Subscribe struct {
	At
	Name    Name
	Version int
	Options []Option
}

// Explain shows a plan. Options holds those other than ANALYZE, such as verbose and format.
type Explain struct {
	At
	Analyze   bool
	Options   []Option
	Statement Statement
}

// TransactionModes are the modes of BEGIN and SET TRANSACTION. Empty or false means not written.
type TransactionModes struct {
	// Isolation is in lower case, such as "read committed".
	Isolation           string
	ReadOnly, ReadWrite bool
}

// Begin is BEGIN or, if Start is set, START TRANSACTION.
type Begin struct {
	At
	Start bool
	Modes TransactionModes
}

// Commit is COMMIT or END.
type Commit struct{ At }

// Rollback is ROLLBACK or ABORT.
type Rollback struct{ At }

// Savepoint is SAVEPOINT Name.
type Savepoint struct {
	At
	Name string
}

// Release is RELEASE SAVEPOINT Name.
type Release struct {
	At
	Name string
}

// RollbackTo is ROLLBACK TO SAVEPOINT Name.
type RollbackTo struct {
	At
	Name string
}

// SetTransaction is SET TRANSACTION or, if Session is set, SET SESSION CHARACTERISTICS AS TRANSACTION.
type SetTransaction struct {
	At
	Session bool
	Modes   TransactionModes
}

// Set changes a setting. Here and in Show and Reset, Name is in lower case, and forms such as
// TIME ZONE, NAMES and SCHEMA have become timezone, client_encoding and search_path.
type Set struct {
	At
	Local bool
	Name  string
	// Values is the text of each word, string or number, and is empty for DEFAULT.
	Values []string
}

// Show reads a setting, or all of them if Name is "all".
type Show struct {
	At
	Name string
}

// Reset restores a setting, or all of them if Name is "all".
type Reset struct {
	At
	Name string
}

// Discard is DISCARD. Target is "all", "plans", "sequences" or "temp".
type Discard struct {
	At
	Target string
}

// Prepare names a query or a write. Types gives those of its first parameters.
type Prepare struct {
	At
	Name      string
	Types     []TypeName
	Statement Statement
}

// Execute runs a prepared statement.
type Execute struct {
	At
	Name string
	Args []Expr
}

// Deallocate drops a prepared statement, or all of them if Name is empty.
type Deallocate struct {
	At
	Name string
}

// Declare opens a cursor that moves only forward.
type Declare struct {
	At
	Name  string
	Hold  bool
	Query *Query
	// Subscribe, if set, stands in the place of Query.
	Subscribe *Subscribe
}

// Fetch reads the next Count rows of a cursor, at least one, or skips them if Move is set.
// ALL is math.MaxInt64.
type Fetch struct {
	At
	Name  string
	Count int64
	Move  bool
}

// Close closes a cursor, or all of them if Name is empty.
type Close struct {
	At
	Name string
}

// Unlisten is UNLISTEN, which connection pools send. Nothing can listen, so it has nothing to do.
type Unlisten struct{ At }

// Backup is BACKUP.
type Backup struct{ At }

// Checkpoint is CHECKPOINT.
type Checkpoint struct{ At }

// Vacuum is VACUUM or, if AnalyzeOnly is set, ANALYZE. No Relations means all of them.
type Vacuum struct {
	At
	AnalyzeOnly bool
	Options     []Option
	Relations   []Name
}

func (*Query) statement()          {}
func (*Insert) statement()         {}
func (*Update) statement()         {}
func (*Delete) statement()         {}
func (*Erase) statement()          {}
func (*Copy) statement()           {}
func (*Explain) statement()        {}
func (*Subscribe) statement()      {}
func (*Begin) statement()          {}
func (*Commit) statement()         {}
func (*Rollback) statement()       {}
func (*Savepoint) statement()      {}
func (*Release) statement()        {}
func (*RollbackTo) statement()     {}
func (*SetTransaction) statement() {}
func (*Set) statement()            {}
func (*Show) statement()           {}
func (*Reset) statement()          {}
func (*Discard) statement()        {}
func (*Deallocate) statement()     {}
func (*Declare) statement()        {}
func (*Fetch) statement()          {}
func (*Close) statement()          {}
func (*Unlisten) statement()       {}
func (*Backup) statement()         {}
func (*Checkpoint) statement()     {}
func (*Vacuum) statement()         {}
func (*Prepare) statement()        {}
func (*Execute) statement()        {}
