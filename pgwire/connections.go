package pgwire

import (
	"cmp"
	"slices"
	"time"
)

// Connection is what one session is doing.
type Connection struct {
	ProcessID               int32
	User, Database, Address string
	TLS                     bool
	// Busy says that a statement is running. Status is as of the last time that none was.
	Busy   bool
	Status TxStatus
	// Query is the start of the latest statement's text, passwords and all.
	Query []byte
	// TransactionStart and QueryStart are zero if there is none.
	Start, TransactionStart, QueryStart time.Time
}

// Connections implements [Client].
func (c *conn) Connections() []Connection { return c.server.Connections() }

// Connections lists the sessions.
func (s *Server) Connections() (all []Connection) {
	s.eachConn(func(other *conn) {
		if other.secret != nil {
			all = append(all, other.activity.describe(other.identity))
		}
	})
	slices.SortFunc(all, func(a, b Connection) int { return cmp.Compare(a.ProcessID, b.ProcessID) })
	return all
}

// Signal implements [Client].
func (c *conn) Signal(processID int32, terminate bool) {
	s := c.server
	s.mu.Lock()
	defer s.mu.Unlock()
	switch other := s.conns[processID]; {
	case other == nil:
	case terminate:
		other.terminated.Store(true)
		other.stop()
	default:
		other.activity.interrupt()
	}
}
