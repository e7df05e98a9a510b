package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/lookbackdb/lookback/tests/pgtest"
)

// bench is one run: its settings, its scratch folder and the servers that it has started.
type bench struct {
	settings
	ctx   context.Context
	dir   string
	stops []func() error
	// met has each target that has been measured, and leads each comparison with a peer.
	met   map[target]bool
	leads []lead
}

func (b *bench) stopAll() error {
	var err error
	for _, stop := range slices.Backward(b.stops) {
		err = errors.Join(err, stop())
	}
	b.stops = nil
	return err
}

// lookback is a real server process with default settings.
type lookback struct {
	*process
	data, pprof string
	// peak is the most anonymous memory seen, in bytes.
	peak atomic.Int64
}

func (b *bench) startLookback() (*lookback, error) {
	data, err := os.MkdirTemp(b.dir, "data-")
	if err != nil {
		return nil, err
	}
	return b.serve(data)
}

// loadNewServer times a load under some views, with the merges that it makes due, which CHECKPOINT waits for.
func (b *bench) loadNewServer(job string, w *workload, views ...string) (server *lookback, seconds float64, err error) {
	if server, err = b.startLookback(); err == nil {
		_, err = b.psql(server.url, append([]string{streamDefinition}, views...)...)
	}
	if err == nil {
		seconds, err = b.profiled(server, job, func() (float64, error) {
			return b.seconds(server.url, copyCommand("transactions", w.path), "CHECKPOINT")
		})
	}
	return server, seconds, err
}

func (b *bench) serve(data string) (*lookback, error) {
	binary := filepath.Join(b.dir, "lookback")
	if _, err := os.Stat(binary); err != nil {
		build := exec.CommandContext(b.ctx, "go", "build", "-trimpath", "-o", binary, "github.com/lookbackdb/lookback/cmd/lookback")
		build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
		if err := build.Run(); err != nil {
			return nil, fmt.Errorf("build lookback: %w", err)
		}
	}
	arguments := []string{"serve", "--data", data, "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0"}
	if b.Profile != "" {
		arguments = append(arguments, "--pprof")
	}
	p, err := b.startProcess(binary, arguments...)
	if err != nil {
		return nil, err
	}
	l := &lookback{process: p, data: data}
	if found := regexp.MustCompile(`http=(\S+)`).FindStringSubmatch(p.greeting); found != nil {
		l.pprof = found[1]
	}
	go l.watchMemory()
	return l, nil
}

// watchMemory finds nothing where there is no /proc, and ends with the process.
func (l *lookback) watchMemory() {
	anonymous := regexp.MustCompile(`RssAnon:\s+(\d+) kB`)
	for ; ; time.Sleep(100 * time.Millisecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", l.command.Process.Pid))
		found := anonymous.FindSubmatch(status)
		if found == nil {
			return
		}
		kilobytes, _ := strconv.ParseInt(string(found[1]), 10, 64)
		l.peak.Store(max(l.peak.Load(), kilobytes<<10))
	}
}

// diskBytes counts blocks, since files may be sparse.
func (l *lookback) diskBytes() (size int64, err error) {
	err = filepath.Walk(l.data, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			size += 512 * info.Sys().(*syscall.Stat_t).Blocks
		}
		return err
	})
	return size, err
}

func (l *lookback) remove() error { return errors.Join(l.stop(), os.RemoveAll(l.data)) }

// process is a server that announces its address in its log.
type process struct {
	command       *exec.Cmd
	greeting, url string
}

func (b *bench) startProcess(binary string, arguments ...string) (*process, error) {
	p := &process{command: exec.Command(binary, arguments...)}
	pipe, err := p.command.StderrPipe()
	if err == nil {
		err = p.command.Start()
	}
	if err != nil {
		return nil, err
	}
	b.stops = append(b.stops, p.stop)
	log := bufio.NewReader(pipe)
	var found []string
	for found == nil && err == nil {
		var line string
		line, err = log.ReadString('\n')
		p.greeting, found = p.greeting+line, regexp.MustCompile(`listen=(\S+)`).FindStringSubmatch(line)
	}
	if found == nil {
		return nil, fmt.Errorf("%s did not start: %s", binary, p.greeting)
	}
	p.url = "postgres://bench@" + found[1] + "/bench?sslmode=disable"
	go func() { _, _ = io.Copy(io.Discard, log) }()
	return p, nil
}

func (p *process) stop() error {
	if p.command.ProcessState != nil {
		return nil
	}
	return errors.Join(p.command.Process.Signal(syscall.SIGTERM), p.command.Wait())
}

// startPostgres gives PostgreSQL room for the whole workload, and leaves it durable.
func (b *bench) startPostgres() (*pgtest.Server, error) {
	server, err := pgtest.Launch(map[string]string{
		"shared_buffers": "3GB", "max_wal_size": "16GB", "checkpoint_timeout": "1h", "work_mem": "256MB", "jit": "off",
	})
	if err == nil {
		b.stops = append(b.stops, func() error { server.Stop(); return nil })
	}
	return server, err
}
