// Package pgwire speaks PostgreSQL's protocol. It moves column batches between
// a client and a Backend, and knows nothing of SQL or plans.
package pgwire

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// Backend makes a session for each connection.
type Backend interface {
	// Connect receives the start-up parameters, and reports settings through client.
	Connect(client Client, parameters map[string]string) (Session, error)
}

// Client is the connection, as its session sees it.
type Client interface {
	ProcessID() int32
	// Headroom returns the session's account, which the connection draws on too.
	Headroom() *headroom.Account
	// Notice sends a message of severity NOTICE or WARNING.
	Notice(severity string, notice *types.Error)
	// ReportSetting tells the client the value of a setting that it tracks.
	ReportSetting(name, value string)
	// CopyIn asks for the data of a COPY FROM STDIN. If the statement ends before
	// the data does, the connection discards the rest.
	CopyIn(table string, fields []types.Field, options CopyOptions) (CopyReader, error)
	// CopyOut starts a COPY TO STDOUT.
	CopyOut(fields []types.Field, options CopyOptions) (CopyWriter, error)
	// Flush sends the rows that wait, for a result whose next may be long in coming.
	Flush() error
	// Deallocate forgets a prepared statement and says whether it existed.
	Deallocate(name string) bool
	// DeallocateAll forgets every prepared statement.
	DeallocateAll()
	// AddStatement names a statement, as a Parse message would.
	AddStatement(name string, statement Statement) error
	// Statement returns the prepared statement with a name, or nil.
	Statement(name string) Statement
	Cursors

	// Verifier returns the one that the client's password met, or "" if it was not asked for one.
	Verifier() string
	// Connections lists the server's sessions.
	Connections() []Connection
	// Signal cancels the statement that a session is running, or ends the session.
	Signal(processID int32, terminate bool)
}

// Session is one connection's state. Only the connection's goroutine calls it.
type Session interface {
	// Script parses the text of a simple query. The text is borrowed until the script ends.
	Script(ctx context.Context, text []byte) (Script, error)
	// Prepare plans at most one statement. An Unknown parameter type is inferred.
	Prepare(ctx context.Context, text string, params []types.Type) (Statement, error)
	// Sync ends a simple query or an extended exchange: it commits an implicit transaction.
	Sync(ctx context.Context) error
	// Fail is told of every error sent to the client, and fails the open transaction.
	Fail()
	Status() TxStatus
	// IdleLimit is how long the client may now be silent before it is cut off, or 0 for ever.
	// suspended says that a portal of the transaction has rows left.
	IdleLimit(suspended bool) time.Duration
	// Zone is the time zone for reading and writing values as text.
	Zone() *time.Location
	Close()
}

// TxStatus is the transaction state that ReadyForQuery reports.
type TxStatus byte

// The transaction states.
const (
	TxIdle   TxStatus = 'I'
	TxOpen   TxStatus = 'T'
	TxFailed TxStatus = 'E'
)

// Script is the statements of one simple query.
type Script interface {
	// Remaining counts the statements that have not been started.
	Remaining() int
	// Next plans and starts the next statement.
	Next(ctx context.Context) (Result, error)
}

// Statement is a prepared statement.
type Statement interface {
	Params() []types.Type
	// UTCParams lists, by index, the parameters whose text is read in UTC whatever the session's zone.
	UTCParams() []int
	// Fields is nil for a statement that returns no rows.
	Fields() []types.Field
	// Execute starts the statement. Each parameter is a vector of one row, borrowed
	// until the result is closed. A statement with no text gives a nil Result.
	Execute(ctx context.Context, params []*types.Vector) (Result, error)
}

// VaryingStatement is a Statement whose Fields are those of something that it names, as with FETCH.
// They are asked for again at each Bind and Describe.
type VaryingStatement interface {
	Statement
	FieldsVary()
}

// Result is a running statement. Several may be open at once, as suspended portals.
type Result interface {
	// Fields is nil for a statement that returns no rows.
	Fields() []types.Field
	// Next returns the next rows, borrowed until the next call, or nil at the end.
	Next(ctx context.Context) (*types.Batch, error)
	// AppendTag appends the command tag, given the number of rows sent.
	AppendTag(dst []byte, sent int64) []byte
	Close()
}

// CopyReader yields the rows of a COPY FROM STDIN.
type CopyReader interface {
	// Next returns the next rows, borrowed until the next call, or nil at the end.
	Next(ctx context.Context) (*types.Batch, error)
	// Line returns the input line of a row of the last batch.
	Line(row int) int64
}

// CopyWriter takes the rows of a COPY TO STDOUT.
type CopyWriter interface {
	Write(batch *types.Batch) error
	// Finish ends the data. It is not called after an error.
	Finish() error
}
