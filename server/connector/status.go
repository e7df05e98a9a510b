package connector

import (
	"errors"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// State is what a connector is doing.
type State string

// The states, as the system views spell them.
const (
	// Starting has not yet reached the other end.
	Starting State = "starting"
	Running  State = "running"
	// Retrying has met an error that may pass.
	Retrying State = "retrying"
	Paused   State = "paused"
	// Failed has met an error that will not pass, and waits for RESUME.
	Failed State = "failed"
)

// UnknownLag is the lag of a connector that has not measured it.
const UnknownLag = -1

// Status is one connector since the server started.
type Status struct {
	State State
	// Lag is how far behind it is, in a unit of its own.
	Lag int64
	// Rows counts those stored or sent, and Rejected those that went to lookback.rejected.
	Rows, Rejected int64
	// LastError stays after the connector has recovered. LastErrorAt is in microseconds.
	LastError   string
	LastErrorAt int64
}

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Permanent marks an error that trying again cannot cure.
func Permanent(err error) error { return permanentError{err} }

// IsPermanent reports whether an error came from Permanent.
func IsPermanent(err error) bool { return errors.As(err, new(permanentError)) }

// Describe returns an error's message with its detail and hint, as valid text.
func Describe(err error) string {
	text := err.Error()
	if failure, ok := errors.AsType[*types.Error](err); ok && failure.Detail+failure.Hint != "" {
		text += ". " + strings.TrimSpace(failure.Detail+" "+failure.Hint)
	}
	return strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
}
