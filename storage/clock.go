package storage

import "sync"

// maxClockLead is how far ahead of the wall clock an event may pull the server's clock, in microseconds.
const maxClockLead = 1_000_000

// clock hands out the time of each read and of each commit, so that a read
// at time T sees exactly the commits numbered T or less. It never runs back.
type clock struct {
	// wall returns microseconds since 1970.
	wall func() int64

	// mu is never held for longer than a few assignments.
	mu      sync.Mutex
	current *Snapshot
	// floor is the latest time handed out.
	floor int64
	// syncing is the commit that has its number but is not yet visible, or 0. Reads stay before it.
	syncing int64
}

func (c *clock) read(now int64) (*Snapshot, int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.syncing != 0 {
		now = min(now, c.syncing-1)
	}
	c.floor = max(c.floor, now)
	return c.current, c.floor
}

// advance is called while no commit is in progress.
func (c *clock) advance(time int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.floor = max(c.floor, time)
}

func (c *clock) snapshot() *Snapshot {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current
}

// startCommit numbers the next commit. One is in progress at a time.
func (c *clock) startCommit() int64 {
	now := c.wall()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.syncing = max(now, c.floor+1)
	return c.syncing
}

func (c *clock) inCommit() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.syncing != 0
}

// endCommit makes a snapshot current and moves the clock up to floor.
func (c *clock) endCommit(s *Snapshot, floor int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current, c.floor, c.syncing = s, max(c.floor, floor), 0
}

// rearrange makes current a snapshot that has the same rows in other runs.
func (c *clock) rearrange(s *Snapshot) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current = s
}
