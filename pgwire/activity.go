package pgwire

import (
	"context"
	"sync"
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

func (a *activity) end() {
	if !a.busy {
		return
	}
	a.mu.Lock()
	a.busy = false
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
