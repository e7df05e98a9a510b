package pgwire

import (
	"runtime/debug"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5/pgproto3"

	"github.com/lookbackdb/lookback/sql/types"
)

// resultTypeChanged is the complaint on which drivers prepare a statement again.
const resultTypeChanged = "cached plan must not change result type"

func shuttingDown() error {
	return types.Errorf(types.AdminShutdown, "terminating connection due to administrator command")
}

// guard turns a panic into an error, so that a bug costs one statement and not the server.
func (c *conn) guard(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.config.Logger.Error("panic in a session", "process", c.id, "cause", cause, "stack", string(debug.Stack()))
			err = types.Errorf(types.InternalError, "internal error: %v", cause)
		}
	}()
	return work()
}

// report fails the transaction and tells the client, unless err is nil.
func (c *conn) report(err error) {
	if err == nil {
		return
	}
	failed := c.running
	c.running, c.copyIn = nil, nil
	if failed != nil {
		_ = c.guard(func() error { c.closePortal(failed); return nil })
	}
	if c.stopping() {
		c.abort(shuttingDown())
	}
	if c.fatal != nil {
		return
	}
	failure := types.AsError(err)
	c.observeFailure(failure)
	c.send(c.describeError("ERROR", failure))
	// Results let go of an implicit transaction before it is rolled back.
	if c.session.Status() == TxIdle {
		c.closePortals()
	}
	c.session.Fail()
	if c.session.Status() == TxIdle {
		c.closePortals()
	}
	// A cancellation is spent on one error, and must not fail the Sync as well.
	c.activity.end(c.session.Status())
	c.activity.begin()
	// The client may be waiting on a Flush that will now be skipped.
	_ = c.flush()
}

// Notice implements [Client].
func (c *conn) Notice(severity string, notice *types.Error) {
	c.send((*pgproto3.NoticeResponse)(c.describeError(severity, notice)))
	_ = c.flush()
}

func (c *conn) describeError(severity string, e *types.Error) *pgproto3.ErrorResponse {
	if conceal := c.server.config.Conceal; conceal != nil && e.Position > 0 {
		e = new(*e)
		conceal(c.text, e)
	}
	response := &pgproto3.ErrorResponse{
		Severity: severity, SeverityUnlocalized: severity, Code: string(e.Code),
		Message: printable(e.Message), Detail: printable(e.Detail), Hint: printable(e.Hint), Where: printable(e.Where),
	}
	if e.Position > 0 && c.text != nil && e.Position <= len(c.text)+1 {
		response.Position = int32(utf8.RuneCount(c.text[:e.Position-1]) + 1)
	}
	if e.Message == resultTypeChanged {
		// JDBC and asyncpg know this error by the function that raises it in PostgreSQL.
		response.Routine = "RevalidateCachedQuery"
	}
	return response
}

// printable makes text that may quote bad input fit to send: a zero byte would end its field early.
func printable(text string) string {
	const replacement = string(utf8.RuneError)
	return strings.ReplaceAll(strings.ToValidUTF8(text, replacement), "\x00", replacement)
}
