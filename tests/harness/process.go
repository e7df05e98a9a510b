package harness

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

// Program is the lookback binary, built when first needed. The tests of a package share one:
//
//	var program harness.Program
//
//	func TestMain(m *testing.M) {
//		defer program.Remove()
//		m.Run()
//	}
type Program struct {
	once sync.Once
	dir  string
	err  error
}

// Path returns the path of the binary.
func (p *Program) Path(tb testing.TB) string {
	tb.Helper()
	p.once.Do(func() {
		if p.dir, p.err = os.MkdirTemp("", "lookback-program-"); p.err != nil {
			return
		}
		build := exec.Command("go", "build", "-buildvcs=false", "-o", p.dir, "github.com/lookbackdb/lookback/cmd/lookback")
		if output, err := build.CombinedOutput(); err != nil {
			p.err = fmt.Errorf("go build: %w\n%s", err, output)
		}
	})
	Check(tb, p.err)
	return filepath.Join(p.dir, "lookback")
}

// Remove deletes the binary.
func (p *Program) Remove() { _ = os.RemoveAll(p.dir) }

// Process is a running `lookback serve`.
type Process struct {
	tb      testing.TB
	command *exec.Cmd
	log     *processLog
	exited  chan struct{}
	address string
}

// Serve runs the program on a folder and a free loopback port, and returns once it is ready.
// It is killed when the test ends. To restart it, stop it and call Serve with the same folder.
func (p *Program) Serve(tb testing.TB, dir string, flags ...string) *Process {
	tb.Helper()
	return serveBy(tb, exec.Command(p.Path(tb)), dir, flags)
}

// ServeCapped is Serve, with the kernel refusing the process more than so many bytes of its own, which ends it.
// Mapped files do not count. The cap holds from the start, since without one the server reserves addresses for its whole budget.
func (p *Program) ServeCapped(tb testing.TB, capBytes uint64, dir string, flags ...string) *Process {
	tb.Helper()
	if runtime.GOOS != "linux" {
		tb.Skip("memory can be capped only on Linux")
	}
	return serveBy(tb, exec.Command("sh", "-c", `ulimit -d "$0" && exec "$@"`, strconv.FormatUint(capBytes>>10, 10), p.Path(tb)), dir, flags)
}

func serveBy(tb testing.TB, command *exec.Cmd, dir string, flags []string) *Process {
	tb.Helper()
	s := &Process{tb: tb, log: &processLog{ready: make(chan string, 1)}, exited: make(chan struct{})}
	command.Args = slices.Concat(command.Args, []string{"serve", "--data", dir, "--listen", anyLoopbackPort, "--http", "off"}, flags)
	s.command = command
	s.command.Stdout, s.command.Stderr = s.log, s.log
	Check(tb, s.command.Start())
	go func() {
		// Stop reports the exit status.
		_ = s.command.Wait()
		close(s.exited)
	}()
	tb.Cleanup(s.Kill)
	select {
	case s.address = <-s.log.ready:
	case <-s.exited:
		tb.Fatalf("the server exited before it was ready:\n%s", s.Log())
	case <-time.After(patience):
		tb.Fatalf("the server did not become ready:\n%s", s.Log())
	}
	return s
}

// URL returns a connection string.
func (s *Process) URL() string { return "postgres://lookback@" + s.address + "/lookback" }

// Connect opens a connection that is closed when the test ends.
func (s *Process) Connect(tb testing.TB) *pgx.Conn {
	tb.Helper()
	return Connect(tb, s.URL())
}

// Log returns all that the process has printed.
func (s *Process) Log() string {
	s.log.mu.Lock()
	defer s.log.mu.Unlock()
	return string(s.log.text)
}

// Kill is kill -9. It returns once the process is gone.
func (s *Process) Kill() {
	// It fails only if the process has ended already.
	_ = s.command.Process.Kill()
	<-s.exited
}

// Stop sends a signal, waits for the process to end and returns its exit code.
func (s *Process) Stop(signal os.Signal) int {
	s.tb.Helper()
	Check(s.tb, s.command.Process.Signal(signal))
	select {
	case <-s.exited:
	case <-time.After(patience):
		s.tb.Fatalf("the server is still running after %v:\n%s", signal, s.Log())
	}
	return s.command.ProcessState.ExitCode()
}

var readyLine = regexp.MustCompile(`msg=ready .*?listen=(\S+)\s`)

// processLog keeps a server's output, and sends the address on ready when that appears.
type processLog struct {
	mu        sync.Mutex
	text      []byte
	ready     chan string
	announced bool
}

func (l *processLog) Write(output []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.text = append(l.text, output...); !l.announced {
		if match := readyLine.FindSubmatch(l.text); match != nil {
			l.announced = true
			l.ready <- string(match[1])
		}
	}
	return len(output), nil
}
