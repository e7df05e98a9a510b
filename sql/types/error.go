package types

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
)

// Error is a failure that a client is told about, with PostgreSQL's fields.
type Error struct {
	Code    Code
	Message string
	Detail  string
	Hint    string
	// Where is the context, such as a COPY line and column.
	Where string
	// Position is the 1-based byte offset in the query text, or 0 for none.
	// The wire layer turns it into characters.
	Position int
	// Blocker is the ID of the relation without which the statement could have run, or 0. No client sees it.
	Blocker uint64
}

// Errorf returns an error with the given SQLSTATE.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unsupported returns the error that names a construct Lookback does not have.
func Unsupported(construct string) *Error {
	return Errorf(FeatureNotSupported, "%s is not supported", construct)
}

func (e *Error) Error() string { return e.Message }

// At sets the position from a 0-based byte offset, unless one is set already.
func (e *Error) At(offset int) *Error {
	if e.Position == 0 {
		e.Position = offset + 1
	}
	return e
}

// WithHint says what the user can do.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// WithDetail adds facts that are too long for the message.
func (e *Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return e
}

// Within adds a line of context, outside those already there.
func (e *Error) Within(format string, args ...any) *Error {
	if e.Where != "" {
		e.Where += "\n"
	}
	e.Where += fmt.Sprintf(format, args...)
	return e
}

// AsError returns a copy of the Error in err's chain, which the caller may annotate.
// An error with no SQLSTATE is a cancellation or a bug.
func AsError(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		copied := *known
		return &copied
	}
	if errors.Is(err, context.Canceled) {
		return Errorf(QueryCanceled, "canceling statement due to user request")
	}
	return Errorf(InternalError, "internal error: %v", err)
}

// PanicError is called by the function that recovered a bug, so that the stack still shows where it struck.
func PanicError(bug any) *Error {
	return Errorf(InternalError, "internal error: %v", bug).WithDetail("%s", debug.Stack())
}
