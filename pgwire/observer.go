package pgwire

import (
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// Observer is told what sessions do, on their own goroutines and so on the path of every query.
type Observer interface {
	Finished(Query)
	// Failed is told of each error that a client is sent, also one that came before any query could start.
	Failed(session *Connection, failure *types.Error)
}

// Query is a simple query, or an Execute with the commit that follows it. Its memory is borrowed.
type Query struct {
	Session *Connection
	// Text is the start of the text, passwords and all.
	Text []byte
	// Tag is that of the last statement to finish. Failure is empty unless the query failed.
	Tag     []byte
	Failure types.Code
	Elapsed time.Duration
}

// startQuery ends the one before, which in a pipeline has had no Sync.
func (c *conn) startQuery(status TxStatus) {
	c.endQuery("")
	c.activity.startQuery(c.text, status)
	c.observing, c.lastTag = c.server.config.Observer != nil, c.lastTag[:0]
}

// endQuery reads the activity without its lock, since only this goroutine writes it.
func (c *conn) endQuery(failure types.Code) {
	if a := &c.activity; c.observing {
		c.observing = false
		c.server.config.Observer.Finished(Query{Session: &c.identity, Text: a.query, Tag: c.lastTag, Failure: failure, Elapsed: time.Since(a.queryStart)})
	}
}

func (c *conn) observeFailure(failure *types.Error) {
	if observer := c.server.config.Observer; observer != nil {
		c.endQuery(failure.Code)
		observer.Failed(&c.identity, failure)
	}
}
