package pgwire

import (
	"bytes"
	"cmp"
	"context"
	"sync"
	"time"
)

// activity is a connection's state of work, through which other goroutines cancel it.
// One context serves every statement until it is cancelled, so a query allocates none.
// Only the connection's goroutine sets busy and ctx, and so it reads them without the lock.
type activity struct {
	mu     sync.Mutex
	ctx    context.Context
	cancel context.CancelFunc
	busy   bool
	// seen says that lingers has been called during this spell of work.
	seen bool

	// The rest is for Connections.
	status                       TxStatus
	query                        []byte
	transactionStart, queryStart time.Time
}

// shownQueryBytes is PostgreSQL's default for the same.
const shownQueryBytes = 1024

// startQuery reads the clock, which is all that a statement pays for being shown.
func (a *activity) startQuery(text []byte, status TxStatus) {
	now := time.Now()
	a.mu.Lock()
	a.query, a.queryStart = append(a.query[:0], text[:min(len(text), shownQueryBytes)]...), now
	if status == TxIdle {
		a.transactionStart = now
	}
	a.mu.Unlock()
}

func (a *activity) describe(c Connection) Connection {
	a.mu.Lock()
	defer a.mu.Unlock()
	c.Busy, c.Status, c.Query, c.QueryStart = a.busy, cmp.Or(a.status, TxIdle), bytes.Clone(a.query), a.queryStart
	if c.Busy || c.Status != TxIdle {
		c.TransactionStart = a.transactionStart
	}
	return c
}

func (a *activity) begin() {
	if a.busy {
		return
	}
	a.mu.Lock()
	if a.ctx == nil || a.ctx.Err() != nil {
		a.ctx, a.cancel = context.WithCancel(context.Background())
	}
	a.busy, a.seen = true, false
	a.mu.Unlock()
}

func (a *activity) end(status TxStatus) {
	if !a.busy {
		return
	}
	a.mu.Lock()
	a.busy, a.status = false, status
	a.mu.Unlock()
}

// interrupt cancels the work in hand. Between statements it does nothing.
func (a *activity) interrupt() {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.busy {
		a.cancel()
	}
}

// lingers reports whether the work in hand was already running at the previous call.
func (a *activity) lingers() bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	seen := a.seen
	a.seen = true
	return a.busy && seen
}
