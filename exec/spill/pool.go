// Package spill keeps the memory of queries within a budget. Operators claim
// memory from a Pool, and rows that do not fit go to a Spool or a Sorter, which
// hold them in temporary files.
package spill

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/disk"
)

// Pool is the memory that all the queries of a server share. It is safe for concurrent use.
type Pool struct {
	// Volume, if set, is the store's disk, which temporary files must not fill.
	Volume *disk.Volume

	capacity, share int64
	used            atomic.Int64
}

// NewPool returns a pool of capacity bytes. An operator that can spill does so once it holds
// more than share or the pool is used up. One that cannot may take whatever is free.
func NewPool(capacity, share int64) *Pool { return &Pool{capacity: capacity, share: share} }

// Share returns the most that an operator holds before it spills. A nil Pool has no limit.
func (p *Pool) Share() int {
	if p == nil {
		return math.MaxInt
	}
	return int(p.share)
}

// limit keeps a quarter of the pool from what can spill, so that large sorts do not fail what cannot.
func (p *Pool) limit(optional bool) int64 {
	if optional {
		return min(p.capacity, max(p.share, p.capacity-p.capacity/4))
	}
	return p.capacity
}

// Used returns the bytes that are claimed.
func (p *Pool) Used() int64 { return p.used.Load() }

// Workspace is one execution's access to memory and disk.
type Workspace struct {
	// Pool is nil for no limit.
	Pool *Pool
	// Dir holds the temporary files. If it is empty, the system's folder does.
	Dir string
	// Context stops long loops once it is done.
	Context context.Context
	// Grown is set once more memory has been claimed than is worth keeping between executions.
	Grown bool
	// Spilled counts the bytes written to temporary files.
	Spilled int64
	// Kept raises what an operator may hold unclaimed, for an execution whose memory another has claimed.
	Kept int
	// Halt, unless nil, stands in for the Context in Interrupted.
	Halt func() error
	// AwaitTurn, unless nil, is called before memory is required.
	AwaitTurn func(bytes int) error
}

// Interrupted returns why the Context is done, or nil.
func (w *Workspace) Interrupted() error {
	if w.Halt != nil {
		return w.Halt()
	}
	if w.Context.Err() == nil {
		return nil
	}
	return context.Cause(w.Context)
}

// freeBytes is what an operator may hold unclaimed. Small queries thus never
// contend for the pool, and are not failed by the large ones that fill it.
const freeBytes = vec.KeptBytes

// Claim is the memory that one operator holds. Each call states the new total.
type Claim struct {
	Workspace *Workspace
	bytes     int64
	large     bool
}

// Try claims memory that can be done without. If it fails, the caller must spill.
func (c *Claim) Try(bytes int) bool {
	if pool := c.Workspace.Pool; pool != nil && int64(bytes) > pool.share {
		c.large, c.Workspace.Grown = true, true
		return false
	}
	return c.resize(int64(bytes), true)
}

// Require claims memory for what cannot spill, or fails the query.
func (c *Claim) Require(bytes int, what string) error {
	if await := c.Workspace.AwaitTurn; await != nil {
		if err := await(bytes); err != nil {
			return err
		}
	}
	if c.resize(int64(bytes), false) {
		return nil
	}
	return OutOfMemory(what)
}

// Release gives everything back. It reports whether more has been asked for since the last
// Release than may be held unclaimed, in which case the caller must let go of its buffers.
func (c *Claim) Release() (large bool) {
	if large = c.large; large {
		c.resize(0, false)
		c.large = false
	}
	return large
}

func (c *Claim) resize(bytes int64, optional bool) bool {
	if bytes <= int64(max(freeBytes, c.Workspace.Kept)) {
		bytes = 0
	} else {
		c.large, c.Workspace.Grown = true, true
	}
	if pool, more := c.Workspace.Pool, bytes-c.bytes; pool != nil && more != 0 {
		if pool.used.Add(more) > pool.limit(optional) && more > 0 {
			pool.used.Add(-more)
			return false
		}
	}
	c.bytes = bytes
	return true
}

// OutOfMemory is the error for something that can neither fit nor spill.
func OutOfMemory(what string) error {
	return types.Errorf(types.OutOfMemory, "out of memory").
		WithDetail("There is no room for %s, which cannot be written to disk.", what).
		WithHint("Read fewer rows, or start the server with a larger --memory.")
}
