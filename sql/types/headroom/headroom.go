// Package headroom bounds the memory that statements hold while they run and cannot spill:
// long messages, syntax trees, and large values on their way through expressions and to the client.
//
// One statement may rightly need much of it, so sessions take turns rather than fail. The session
// that holds most may always grow, up to a limit, and all the others share a smaller allowance and
// wait for it. That session never waits for them, so they cannot deadlock.
package headroom

import (
	"context"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/lookbackdb/lookback/sql/types"
)

// Free is what a claim may hold uncounted, so that small statements touch nothing that is shared.
const Free = 256 << 10

// Pool is the headroom of a server. It is safe for concurrent use.
type Pool struct {
	most, shared int
	patience     time.Duration

	mu   sync.Mutex
	held map[*Account]int
	// freed is closed and replaced whenever memory is given back.
	freed chan struct{}
}

// NewPool returns a pool in which one session may hold most bytes, and all the others shared bytes
// between them. A statement fails once it has waited for patience and nothing has been given back.
func NewPool(most, shared int, patience time.Duration) *Pool {
	return &Pool{most: most, shared: shared, patience: patience, held: map[*Account]int{}, freed: make(chan struct{})}
}

// Account is one session's part of a pool. A nil Account has no limit.
type Account struct{ pool *Pool }

// NewAccount returns nil for a nil Pool.
func (p *Pool) NewAccount() *Account {
	if p == nil {
		return nil
	}
	return &Account{p}
}

// Claim is the memory held for one purpose. One goroutine at a time uses it.
type Claim struct {
	Account *Account
	bytes   int
}

// Raise makes the claim at least so many bytes, and waits if it must. what names their use in an error.
func (c *Claim) Raise(ctx context.Context, bytes int, what string) error {
	if bytes <= max(c.bytes, Free) || c.Account == nil {
		return nil
	}
	// Rounding up spares the lock where a claim grows a row at a time.
	bytes += -bytes & (Free - 1)
	if err := c.Account.grow(ctx, bytes-c.bytes, what); err != nil {
		return err
	}
	c.bytes = bytes
	return nil
}

// Release gives back all of the claim.
func (c *Claim) Release() {
	if c.bytes > 0 {
		c.Account.shrink(c.bytes)
		c.bytes = 0
	}
}

func (a *Account) grow(ctx context.Context, bytes int, what string) error {
	for {
		freed, err := a.try(bytes, what)
		if freed == nil {
			return err
		}
		select {
		case <-freed:
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(a.pool.patience):
			return types.Errorf(types.OutOfMemory, "out of memory").
				WithDetail("Other sessions have left no room for %s in %v.", what, a.pool.patience).
				WithHint("Run the statement again, or start the server with a larger --memory.")
		}
	}
}

// try takes the bytes, or fails, or returns what to wait for.
func (a *Account) try(bytes int, what string) (freed <-chan struct{}, err error) {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	own := p.held[a] + bytes
	if own > p.most {
		return nil, types.Errorf(types.OutOfMemory, "out of memory").
			WithDetail("There is no room for %s in the %s that one session may hold.", what, humanize.IBytes(uint64(p.most))).
			WithHint("Do less in one statement, or start the server with a larger --memory.")
	}
	total, largest := bytes, own
	for _, held := range p.held {
		total, largest = total+held, max(largest, held)
	}
	if total-largest > p.shared {
		return p.freed, nil
	}
	p.held[a] = own
	return nil, nil
}

func (a *Account) shrink(bytes int) {
	p := a.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.held[a] -= bytes; p.held[a] == 0 {
		delete(p.held, a)
	}
	close(p.freed)
	p.freed = make(chan struct{})
}
