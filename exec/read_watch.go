package exec

import (
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/storage/pace"
)

// watchOf bounds the states of a reader that runs on the query's own goroutine.
func (q *state) watchOf(claim *spill.Claim) timeline.Watch {
	*claim = q.newClaim()
	return func(bytes int) error {
		if err := q.interrupted(); err != nil {
			return err
		}
		return claim.Require(bytes, aggregateState)
	}
}

// crewSize is enough tasks to keep the cores busy while the rows of one are being read.
func crewSize() int { return min(2*pace.Cores()+1, maxCrew) }

// turnOf bounds what a member cannot spill. Past its part of an operator's share of memory,
// it waits until it leads, so that large states take turns and do not fail each other.
func (c *crew[T]) turnOf(m *member[T]) func(bytes int) error {
	part := c.memberBytes()
	return func(bytes int) error {
		for bytes > part && c.leader.Load() != m && !c.stopped.Load() {
			c.cores <- m.core
			<-m.wake
			c.takeCore(m)
		}
		return c.halt(m)
	}
}

func (c *crew[T]) memberBytes() int { return c.q.Pool.Share() / crewSize() }

// watchOf bounds the states of a member's reader.
func (c *crew[T]) watchOf(m *member[T]) timeline.Watch {
	part, awaitTurn := c.memberBytes(), c.turnOf(m)
	m.claim.Workspace = &spill.Workspace{Pool: c.q.Pool}
	return func(bytes int) error {
		if err := awaitTurn(bytes); err != nil || bytes <= part {
			return err
		}
		return m.claim.Require(bytes, aggregateState)
	}
}

// rouse makes a member that waits look again.
func (m *member[T]) rouse() {
	select {
	case m.wake <- struct{}{}:
	default:
	}
}

// retire keeps a member for another stretch, unless it holds memory that the next to lead may need.
func (c *crew[T]) retire(m *member[T]) {
	if c.leader.Store(nil); m.claim.Release() {
		m.task.close()
	} else {
		c.idle = append(c.idle, m)
	}
}

func (m *member[T]) dismiss() {
	m.task.close()
	m.claim.Release()
}
