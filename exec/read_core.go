package exec

import (
	"os"
	"syscall"
	"time"
)

// A task gives way after shortestTurn if others used the last pause, and ever less often if they did not.
const (
	shortestTurn, longestTurn = 100 * time.Microsecond, time.Millisecond
	emptyPause                = 20 * time.Microsecond
)

// core is the right to run one of a crew's tasks.
//
// Go looks for network input only when a processor has nothing to run, or else every 10 ms. While a crew filled
// every core, each lookup of another session would wait that long. runtime.Gosched does not help, as it leaves
// the caller runnable. So a task now and then waits for input of its own, which is found with everyone else's.
type core struct {
	resumed time.Time
	turn    time.Duration
	// The pipe is made when first needed.
	in, out *os.File
}

// giveWay lets the sessions that have input run first, if the turn is over.
func (c *core) giveWay() {
	if c.turn == 0 {
		c.resumed, c.turn = time.Now(), longestTurn
	}
	if time.Since(c.resumed) < c.turn {
		return
	}
	paused := time.Now()
	c.awaitPoll()
	if c.resumed, c.turn = time.Now(), min(2*c.turn, longestTurn); c.resumed.Sub(paused) > emptyPause {
		c.turn = shortestTurn
	}
}

// awaitPoll ignores errors, since without a pipe the other sessions are only slower.
func (c *core) awaitPoll() {
	if c.in == nil {
		c.in, c.out, _ = os.Pipe()
	}
	raw, err := c.in.SyscallConn()
	if err != nil {
		return
	}
	var token [1]byte
	sent := false
	_ = raw.Read(func(fd uintptr) (done bool) {
		if sent {
			_, _ = syscall.Read(int(fd), token[:])
			return true
		}
		_, err := c.out.Write(token[:])
		sent = true
		return err != nil
	})
}

func (c *core) close() {
	if c.in != nil {
		_, _ = c.in.Close(), c.out.Close()
	}
}
