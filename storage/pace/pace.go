// Package pace lets long work give way to short requests.
//
// Go looks for network input only when a processor has nothing to run, or else every 10 ms. While scans, loads and
// merges filled every core, each lookup would wait that long. runtime.Gosched does not help, as it leaves the
// caller runnable. So long work now and then waits for input of its own, which is found with everyone else's.
package pace

import (
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
	"time"
)

// Work gives way after shortestTurn if a request came during the last turn, and ever less often if none did.
const shortestTurn, longestTurn = 100 * time.Microsecond, time.Millisecond

// pressed is how many turns in a row must see a request before requests count as a steady flow.
const pressed = 8

// requested belongs to the process, as the processors do.
var requested atomic.Bool

// NoteRequest tells long work that there are requests to give way to. With no such work it only reads a flag.
func NoteRequest() {
	if !requested.Load() {
		requested.Store(true)
	}
}

// Pacer serves one goroutine at a time. Its zero value is ready, and it must be closed.
type Pacer struct {
	resumed time.Time
	turn    time.Duration
	// pressure rises with each turn that saw a request, and halves with each that did not.
	pressure int
	// The pipe is made when first needed.
	in, out *os.File
}

// GiveWay lets the sessions that have input run first, if the turn is over.
func (p *Pacer) GiveWay() {
	if p.turn == 0 {
		p.resumed, p.turn = time.Now(), longestTurn
	}
	if time.Since(p.resumed) < p.turn {
		return
	}
	p.awaitPoll()
	if p.resumed = time.Now(); requested.Swap(false) {
		p.turn, p.pressure = shortestTurn, min(p.pressure+1, 2*pressed)
	} else {
		p.turn, p.pressure = min(2*p.turn, longestTurn), p.pressure/2
	}
}

// Pressed reports whether requests come as fast as they are let through, and so could use a core of their own.
func (p *Pacer) Pressed() bool { return p.pressure >= pressed }

// awaitPoll ignores errors, since without a pipe the other sessions are only slower.
func (p *Pacer) awaitPoll() {
	if p.in == nil {
		p.in, p.out, _ = os.Pipe()
	}
	raw, err := p.in.SyscallConn()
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
		_, err := p.out.Write(token[:])
		sent = true
		return err != nil
	})
}

// Close frees the pipe. The pacer can still be used.
func (p *Pacer) Close() {
	if p.in != nil {
		_, _ = p.in.Close(), p.out.Close()
		p.in, p.out = nil, nil
	}
}

// Cores returns how many goroutines of long work can truly run at once.
func Cores() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }
