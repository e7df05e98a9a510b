package exec

import (
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/pace"
)

// task is a stretch of a read, with a reader and buffers of its own. It touches nothing else of the query.
type task interface {
	// run computes the next rows, or nil if this step found none, and says whether more remain.
	// The rows are borrowed until the next call. It gives up soon after halt returns an error.
	run(halt func() error) (batch *types.Batch, more bool, err error)
	// size estimates the memory held.
	size() int
	close()
}

// haltEvery is how many rows or keys are read between checks for cancellation.
const haltEvery = 16

// maxCrew bounds the tasks of one operator, past which the goroutine that feeds them cannot keep up.
const maxCrew = 32

// crew runs tasks on all cores and yields their rows in the order that they were handed out. A goroutine lives
// for one run, and a task runs again only once its rows have been read, so a slow reader holds everything back.
type crew[T task] struct {
	q       *state
	newTask func(*member[T]) (T, error)
	// assign gives a task the next stretch, if there is one.
	assign func(T) (bool, error)

	// queue holds the members that have a stretch, the oldest first. If lent, the rows last yielded are the first one's.
	queue, idle []*member[T]
	lent, ended bool
	claim       spill.Claim
	stopped     atomic.Bool
	// cores holds those that no task is using.
	cores chan *pace.Pacer
	// lending says that one is left to other sessions.
	lending atomic.Bool
	// leader is the member whose rows the query waits for.
	leader atomic.Pointer[member[T]]
}

type member[T task] struct {
	task    T
	running bool
	done    chan struct{}
	batch   *types.Batch
	more    bool
	err     error
	// bytes is the task's size after its last run. Only the query's goroutine uses it.
	bytes int
	// claim is for the states of its reader.
	claim spill.Claim
	wake  chan struct{}
	// core is the task's while it runs, and queued says that it waits for one.
	core   *pace.Pacer
	queued atomic.Bool
}

func (c *crew[T]) next() (*types.Batch, error) {
	if c.cores == nil {
		c.cores = make(chan *pace.Pacer, pace.Cores())
		for range cap(c.cores) {
			c.cores <- new(pace.Pacer)
		}
	}
	for {
		if c.lent {
			if first := c.queue[0]; first.more {
				c.start(first)
			} else {
				c.queue = append(c.queue[:0], c.queue[1:]...)
				c.retire(first)
			}
			c.lent = false
		}
		if err := c.fill(); err != nil || len(c.queue) == 0 {
			return nil, err
		}
		first := c.queue[0]
		c.leader.Store(first)
		first.rouse()
		select {
		case <-first.done:
		case <-c.q.workspace.Context.Done():
			return nil, c.q.interrupted()
		}
		first.running, c.lent = false, true
		if first.err != nil {
			return nil, first.err
		}
		if first.bytes = first.task.size(); first.batch != nil {
			return first.batch, nil
		}
	}
}

// fill hands out stretches to a whole crew, as far as memory allows.
func (c *crew[T]) fill() error {
	for !c.ended && len(c.queue) < crewSize() {
		if !c.claim.Try(c.bytesWithOneMore()) && len(c.queue) > 0 {
			c.dismissIdle()
			return nil
		}
		if len(c.idle) == 0 {
			m := &member[T]{done: make(chan struct{}, 1), wake: make(chan struct{}, 1)}
			var err error
			if m.task, err = c.newTask(m); err != nil {
				return err
			}
			c.idle = append(c.idle, m)
		}
		m := c.idle[len(c.idle)-1]
		assigned, err := c.assign(m.task)
		if c.ended = !assigned; c.ended || err != nil {
			return err
		}
		c.queue, c.idle, m.bytes = append(c.queue, m), c.idle[:len(c.idle)-1], m.task.size()
		c.start(m)
	}
	return nil
}

// bytesWithOneMore takes each task to grow as large as the largest.
func (c *crew[T]) bytesWithOneMore() int {
	largest := 0
	for _, members := range [...][]*member[T]{c.queue, c.idle} {
		for _, m := range members {
			largest = max(largest, m.bytes)
		}
	}
	return largest * (len(c.queue) + max(len(c.idle), 1))
}

func (c *crew[T]) start(m *member[T]) {
	m.running = true
	go func() {
		c.takeCore(m)
		defer func() {
			if bug := recover(); bug != nil {
				m.err = types.PanicError(bug)
			}
			c.cores <- m.core
			m.done <- struct{}{}
		}()
		m.batch, m.more, m.err = m.task.run(func() error { return c.halt(m) })
	}()
}

func (c *crew[T]) takeCore(m *member[T]) {
	m.queued.Store(true)
	m.core = <-c.cores
	m.queued.Store(false)
}

// halt is called often by a running task. If no core is idle, it shares the task's with the leader and with other sessions.
func (c *crew[T]) halt(m *member[T]) error {
	if len(c.cores) == 0 {
		if leader := c.leader.Load(); leader != nil && leader.queued.Load() {
			c.cores <- m.core
			c.takeCore(m)
		}
		if m.core.GiveWay(); m.core.Pressed() && cap(c.cores) > 1 && c.lending.CompareAndSwap(false, true) {
			c.lendCore(m)
		}
	}
	if c.stopped.Load() {
		return types.Errorf(types.QueryCanceled, "the read was closed")
	}
	return nil
}

// lendCore leaves a task's core to other sessions for a while, and waits for another.
func (c *crew[T]) lendCore(m *member[T]) {
	const loan = 10 * time.Millisecond
	core, cores := m.core, c.cores
	// The read may end before the core is back.
	core.Close()
	time.AfterFunc(loan, func() {
		c.lending.Store(false)
		cores <- core
	})
	c.takeCore(m)
}

func (c *crew[T]) dismissIdle() {
	for _, m := range c.idle {
		m.dismiss()
	}
	c.idle = nil
}

// close returns once no goroutine is at work.
func (c *crew[T]) close() {
	c.stopped.Store(true)
	for _, m := range c.queue {
		if m.rouse(); m.running {
			<-m.done
		}
		m.dismiss()
	}
	c.dismissIdle()
	for len(c.cores) > 0 {
		(<-c.cores).Close()
	}
	c.claim.Release()
	c.queue, c.cores, c.lent, c.ended = nil, nil, false, false
	c.leader.Store(nil)
	c.stopped.Store(false)
}
