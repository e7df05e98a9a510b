package pgwire

import (
	"cmp"
	"context"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"log/slog"
	"math"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// Config tunes a Server. A zero field takes its default.
type Config struct {
	// MaxConnections bounds the sessions. The default is 1,000.
	MaxConnections int
	// StartupTimeout bounds the time from connecting to the start of a session. The default is 30 s.
	StartupTimeout time.Duration
	// HangupInterval is how often the clients of long statements are checked on. The default is 0.5 s.
	HangupInterval time.Duration
	// Verifier returns the one that a user's password must meet, or "" to ask for none. The default asks nobody.
	Verifier func(user string) string
	// Certificate returns the one for a new connection, with its Leaf. By default TLS is declined.
	Certificate func() *tls.Certificate
	// RequireTLS refuses a session in plaintext. A request to cancel is still served, as many clients send it so.
	RequireTLS bool
	// Conceal rewrites an error that points into a text, lest it show a password.
	Conceal func(text []byte, e *types.Error)
	// Headroom bounds the memory of long messages and rows. By default nothing does.
	Headroom *headroom.Pool
	// Observer may be nil.
	Observer Observer
	// Logger is told of panics, wrong passwords and failures to accept. The default is slog's.
	Logger *slog.Logger
}

const (
	// spareConnections may be open beyond the limit on sessions, to authenticate, to cancel or to be told of the limit.
	spareConnections = 256
	acceptPause      = 50 * time.Millisecond
)

// Server accepts connections, and gives each a session of its backend.
type Server struct {
	backend Backend
	config  Config
	// stopping is set under mu, and read without it.
	stopping atomic.Bool
	running  sync.WaitGroup

	mu        sync.Mutex
	listeners map[net.Listener]struct{}
	conns     map[int32]*conn
	sessions  int
	lastID    int32
}

// NewServer returns a server that is not yet listening.
func NewServer(backend Backend, config Config) *Server {
	config.MaxConnections = cmp.Or(config.MaxConnections, 1000)
	config.StartupTimeout = cmp.Or(config.StartupTimeout, 30*time.Second)
	config.HangupInterval = cmp.Or(config.HangupInterval, 500*time.Millisecond)
	config.Logger = cmp.Or(config.Logger, slog.Default())
	return &Server{backend: backend, config: config, listeners: map[net.Listener]struct{}{}, conns: map[int32]*conn{}}
}

// Serve accepts connections until the listener is closed. It returns nil if Shutdown closed it.
func (s *Server) Serve(listener net.Listener) error {
	s.mu.Lock()
	s.listeners[listener] = struct{}{}
	s.mu.Unlock()
	done := make(chan struct{})
	defer func() {
		close(done)
		_ = listener.Close()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.listeners, listener)
	}()
	go s.watchForHangups(done)
	for !s.stopping.Load() {
		socket, err := listener.Accept()
		switch {
		case err == nil:
			s.open(quickened(socket), carrier{})
		case s.stopping.Load():
		case errors.Is(err, net.ErrClosed):
			return err
		default:
			// Running out of file descriptors, the usual cause, passes.
			s.config.Logger.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptPause)
		}
	}
	return nil
}

// Shutdown stops listening, cancels running statements, tells each client why and waits
// for the sessions to close. If ctx ends first it cuts the connections and returns ctx's
// error, and some sessions may still be running.
func (s *Server) Shutdown(ctx context.Context) error {
	s.mu.Lock()
	s.stopping.Store(true)
	for listener := range s.listeners {
		_ = listener.Close()
	}
	s.mu.Unlock()
	s.eachConn((*conn).stop)
	closed := make(chan struct{})
	go func() {
		s.running.Wait()
		close(closed)
	}()
	select {
	case <-closed:
		return nil
	case <-ctx.Done():
		s.eachConn(func(c *conn) { _ = c.socket.Close() })
		return ctx.Err()
	}
}

func (s *Server) open(socket net.Conn, by carrier) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Load() || len(s.conns)-spareConnections >= s.config.MaxConnections {
		_ = socket.Close()
		return
	}
	for s.lastID == 0 || s.conns[s.lastID] != nil {
		s.lastID = s.lastID%math.MaxInt32 + 1
	}
	c := newConn(s, socket, s.lastID)
	c.carrier, s.conns[c.id] = by, c
	s.lastID = s.lastID%math.MaxInt32 + 1
	s.running.Go(func() {
		c.run()
		// The place is free before the client can see the end, and connect again.
		s.release(c)
		_ = socket.Close()
	})
}

// admit gives a connection one of the places for sessions, and the secret that cancels its statements.
func (s *Server) admit(c *conn, secret []byte, identity Connection) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.sessions >= s.config.MaxConnections {
		return types.Errorf(types.TooManyConnections, "sorry, too many clients already")
	}
	s.sessions++
	c.secret, c.identity = secret, identity
	return nil
}

func (s *Server) release(c *conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conns, c.id)
	if c.secret != nil {
		s.sessions--
	}
}

// cancel serves a CancelRequest, which has no answer.
func (s *Server) cancel(id int32, secret []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.conns[id]; c != nil && c.secret != nil && subtle.ConstantTimeCompare(c.secret, secret) == 1 {
		c.activity.interrupt()
	}
}

func (s *Server) eachConn(visit func(*conn)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.conns {
		visit(c)
	}
}

// watchForHangups cancels the long statements of clients that have gone.
// Looking in from outside leaves short statements with no timer or goroutine to pay for.
func (s *Server) watchForHangups(done <-chan struct{}) {
	ticker := time.NewTicker(s.config.HangupInterval)
	defer ticker.Stop()
	for {
		select {
		case <-done:
			return
		case <-ticker.C:
			s.eachConn(func(c *conn) {
				if c.activity.lingers() && hungUp(c.socket) {
					c.activity.interrupt()
				}
			})
		}
	}
}
