package pgtest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"
)

const (
	startTimeout = time.Minute
	// startAttempts allows for another process taking the port between our choice and the server's bind.
	startAttempts = 3
	nobody        = 65534
)

// supervisor runs a server until standard input closes, which the kernel sees to even if
// this process is killed, and then removes the folder unless it is restarting. Its arguments are the folder and the command.
const supervisor = `dir=$1; shift
exec 3<&0
"$@" & server=$!
(read -r _ <&3; kill -QUIT $server; while kill -0 $server; do sleep 0.05; done; rm -rf "$dir") >/dev/null 2>&1 &
watcher=$!
wait $server
kill $watcher
rm "$dir/restarting" 2>/dev/null || rm -rf "$dir"`

// Server is a running PostgreSQL with the superuser "postgres", UTF8, the C locale and UTC.
type Server struct {
	dir      string
	port     int
	major    int
	lifeline io.Closer
	exited   chan struct{}
	// program and settings are what it was started with.
	program  string
	settings map[string]string
}

// Launch starts a server in a temporary folder, on a free loopback port. Apart from
// the given settings it has PostgreSQL's defaults, which are durable.
func Launch(settings map[string]string) (*Server, error) {
	initdb, err := FindProgram("initdb")
	if err != nil {
		return nil, err
	}
	// The server must be of initdb's own version.
	if initdb, err = filepath.EvalSymlinks(initdb); err != nil {
		return nil, err
	}
	for range startAttempts {
		s := &Server{program: filepath.Join(filepath.Dir(initdb), "postgres"), settings: settings}
		if s.dir, err = os.MkdirTemp("", "lookback-pgtest-"); err != nil {
			return nil, err
		}
		if err = s.initialize(initdb); err == nil {
			s.port, err = freePort()
		}
		if err == nil {
			err = s.start()
		}
		if err == nil {
			return s, nil
		}
		err = errors.Join(err, os.RemoveAll(s.dir))
	}
	return nil, err
}

// URL returns the connection string.
func (s *Server) URL() string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/postgres?sslmode=disable", s.port)
}

// Major returns the major version, such as 18.
func (s *Server) Major() int { return s.major }

// Stop ends the server and removes its files.
func (s *Server) Stop() {
	_ = s.lifeline.Close()
	<-s.exited
}

// Restart shuts the server down cleanly, calls whileDown, and starts it again on the same port.
func (s *Server) Restart(whileDown func()) error {
	status, err := os.ReadFile(filepath.Join(s.dir, "postmaster.pid"))
	if err != nil {
		return err
	}
	firstLine, _, _ := bytes.Cut(status, []byte("\n"))
	pid, err := strconv.Atoi(string(firstLine))
	if err == nil {
		err = os.WriteFile(filepath.Join(s.dir, "restarting"), nil, 0o600)
	}
	if err == nil {
		err = syscall.Kill(pid, syscall.SIGINT)
	}
	if err != nil {
		return err
	}
	<-s.exited
	whileDown()
	return s.start()
}

// command runs as an unprivileged user in place of root, whom PostgreSQL refuses.
// Its own process group keeps an interrupt from ending the supervisor before it has cleaned up.
func (s *Server) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = "/"
	cmd.Env = append(os.Environ(), "TZ=UTC", "LC_ALL=C")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

func (s *Server) initialize(initdb string) error {
	if os.Geteuid() == 0 {
		if err := os.Chown(s.dir, nobody, nobody); err != nil {
			return err
		}
	}
	cmd := s.command(initdb, "-D", s.dir, "-U", "postgres", "-E", "UTF8", "--locale=C", "--auth=trust", "--no-sync")
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, output)
	}
	version, err := os.ReadFile(filepath.Join(s.dir, "PG_VERSION"))
	if err != nil {
		return err
	}
	s.major, err = strconv.Atoi(string(bytes.TrimSpace(version)))
	return err
}

func (s *Server) start() error {
	args := []string{"-c", supervisor, "sh", s.dir, s.program, "-D", s.dir, "-c", "TimeZone=UTC"}
	for name, value := range s.settings {
		args = append(args, "-c", name+"="+value)
	}
	cmd := s.command("/bin/sh", append(args, "-h", "127.0.0.1", "-p", strconv.Itoa(s.port), "-k", "")...)
	// The log stays readable through this handle after a failed start has removed the folder.
	log, err := os.CreateTemp(s.dir, "log")
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	cmd.Stdout, cmd.Stderr = log, log
	if s.lifeline, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	s.exited = make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(s.exited)
	}()
	if err := s.awaitReady(); err != nil {
		s.Stop()
		output, _ := io.ReadAll(io.NewSectionReader(log, 0, 1<<16))
		return fmt.Errorf("%w\n%s", err, output)
	}
	return nil
}

// awaitReady reads the server's own status file, since an answer on the port could be a stranger's.
func (s *Server) awaitReady() error {
	timeout := time.After(startTimeout)
	for {
		status, _ := os.ReadFile(filepath.Join(s.dir, "postmaster.pid"))
		if bytes.Contains(status, []byte("\nready")) {
			return nil
		}
		select {
		case <-s.exited:
			return errors.New("postgres exited while starting")
		case <-timeout:
			return errors.New("postgres did not start in time")
		case <-time.After(10 * time.Millisecond):
		}
	}
}

func freePort() (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		return 0, err
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}
