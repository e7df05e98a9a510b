// Package server joins the engine to the network.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/server/metrics"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/storage/disk"
)

// DefaultMemory is the memory budget unless one is given.
const DefaultMemory = 1 << 30

// Config says where and how to serve. Dir and Listen are required.
type Config struct {
	Dir string
	// Listen is a host and a port. Port 0 picks a free one. A host beyond loopback needs a password.
	Listen string
	Access Access
	HTTP   HTTP
	// SlowQuery is the time from which a query is logged, or 0 for never.
	SlowQuery time.Duration
	// Memory is the budget in bytes.
	Memory int64
	Clock  func() time.Time
	Logger *slog.Logger
	// Drivers adds kinds of source and sink to those that are built in.
	Drivers []engine.Driver
	// DiskFault lets a test fail writes and syncs.
	DiskFault disk.Fault
}

// Server is a running database.
type Server struct {
	config   Config
	engine   *engine.Engine
	wire     *pgwire.Server
	listener net.Listener
	served   chan error
	web      *web
	metrics  *metrics.Metrics
	// phase leaves recovering once the fields above are set.
	phase atomic.Int32
}

// Start opens the store, recovering it if need be, and accepts connections.
func Start(config Config) (*Server, error) {
	config.Logger, config.Memory = cmp.Or(config.Logger, slog.Default()), cmp.Or(config.Memory, DefaultMemory)
	if config.Clock == nil {
		config.Clock = time.Now
	}
	s := &Server{config: config, metrics: metrics.New(), served: make(chan error, 1)}
	if err := s.open(); err != nil {
		return nil, errors.Join(err, s.closeHTTP())
	}
	go func() { s.served <- s.wire.Serve(s.listener) }()
	err := s.bindHTTP(s.config.HTTP)
	if err == nil {
		err = s.mountHTTP()
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.phase.Store(serving)
	return s, nil
}

func (s *Server) open() error {
	config := &s.config
	address, err := resolve(config.Listen)
	if err != nil {
		return err
	}
	access, exposed := &config.Access, isExposed(address)
	wire, err := access.wireConfig(exposed, config.Logger)
	if err == nil {
		err = s.bindHTTP(config.HTTP)
	}
	if err != nil {
		return err
	}
	config.Logger.Info("opening the store", "data", config.Dir, "http", cmp.Or(s.HTTPAddr(), "off"))
	s.engine, s.listener, err = openAndListen(address, engine.Options{
		Dir: config.Dir, Memory: config.Memory, Clock: config.Clock, Logger: config.Logger, Drivers: append(drivers(), config.Drivers...),
		Password: access.Password, ResetPassword: access.ResetPassword, Exposed: exposed, IdleTimeout: access.IdleTimeout, DiskFault: config.DiskFault,
		Committed: s.metrics.Committed,
	})
	if errors.Is(err, engine.ErrNoPassword) {
		return errNeedsPassword(config.Listen)
	} else if err != nil {
		return err
	}
	if exposed && !wire.RequireTLS {
		config.Logger.Warn("clients may send queries and rows unencrypted; give --tls-cert and --tls-key, or --tls required")
	}
	wire.Verifier, wire.Conceal, wire.Headroom = s.engine.Verifier, sql.Conceal, s.engine.Headroom
	wire.Observer = &observer{s.metrics, config.Logger, config.SlowQuery}
	s.wire = pgwire.NewServer(s.engine, wire)
	s.metrics.Watch(metrics.Subject{Engine: s.engine, Wire: s.wire, Dir: config.Dir, Memory: config.Memory})
	return nil
}

func resolve(address string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", address, err)
	}
	return resolved, nil
}

// WrittenWithin reports whether rows are being written, or were that recently.
func (s *Server) WrittenWithin(period time.Duration) bool { return s.engine.WrittenWithin(period) }

// Addr returns the host and port that the server listens on.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// URL returns a connection string for the server.
func (s *Server) URL() string { return "postgres://lookback@" + s.Addr() + "/lookback" }

// Close ends every session, rolling back what is uncommitted, and closes the store. The probes answer until that is done.
func (s *Server) Close() error {
	s.phase.Store(stopping)
	return errors.Join(s.wire.Shutdown(context.Background()), <-s.served, s.engine.Close(), s.closeHTTP())
}

func (s *Server) closeHTTP() error {
	if s.web == nil {
		return nil
	}
	return s.web.Close()
}

// openAndListen binds the address first, so that a mistake in it leaves no store behind.
// But where only the store knows whether there is a password, nothing is bound until it has said so.
func openAndListen(address *net.TCPAddr, options engine.Options) (*engine.Engine, net.Listener, error) {
	if options.Exposed && options.Password == "" {
		if _, err := os.Stat(options.Dir); errors.Is(err, fs.ErrNotExist) {
			return nil, nil, engine.ErrNoPassword
		}
		e, err := engine.Open(options)
		if err != nil {
			return nil, nil, err
		}
		listener, err := net.ListenTCP("tcp", address)
		if err != nil {
			return nil, nil, errors.Join(err, e.Close())
		}
		return e, listener, nil
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, nil, err
	}
	e, err := engine.Open(options)
	if err != nil {
		return nil, nil, errors.Join(err, listener.Close())
	}
	return e, listener, nil
}
