package main

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const clearLine = "\r\x1b[K"

// progress draws a bar on standard error, if that is a terminal.
type progress struct {
	// clear is empty where no bar is drawn.
	clear   string
	stopped chan struct{}
	drawing sync.WaitGroup
}

func startProgress(done, total *atomic.Int64) *progress {
	p := &progress{stopped: make(chan struct{})}
	if !term.IsTerminal(int(os.Stderr.Fd())) {
		return p
	}
	p.clear = clearLine
	p.drawing.Go(func() {
		const width = 30
		for start, tick := time.Now(), time.Tick(100*time.Millisecond); ; {
			select {
			case <-p.stopped:
				return
			case <-tick:
			}
			share := min(1, float64(done.Load())/float64(max(1, total.Load())))
			fmt.Fprintf(os.Stderr, "%s[%-*s] %3.0f%%  %s", clearLine, width, strings.Repeat("=", int(share*width)), 100*share, time.Since(start).Round(time.Second))
		}
	})
	return p
}

func (p *progress) note(text string) {
	fmt.Fprint(os.Stderr, p.clear)
	printNote(text)
}

func (p *progress) stop() {
	close(p.stopped)
	p.drawing.Wait()
	fmt.Fprint(os.Stderr, p.clear)
}
