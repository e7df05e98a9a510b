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
	"net/http"
	"os"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/server/engine"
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
	web      *http.Server
}

// Start opens the store, recovering it if need be, and accepts connections.
func Start(config Config) (*Server, error) {
	logger := cmp.Or(config.Logger, slog.Default())
	if config.Clock == nil {
		config.Clock = time.Now
	}
	address, err := resolve(config.Listen)
	if err != nil {
		return nil, err
	}
	access, exposed := &config.Access, isExposed(address)
	wire, err := access.wireConfig(exposed, logger)
	if err != nil {
		return nil, err
	}
	e, listener, err := openAndListen(address, engine.Options{
		Dir: config.Dir, Memory: cmp.Or(config.Memory, DefaultMemory), Clock: config.Clock, Logger: logger, Drivers: append(drivers(), config.Drivers...),
		Password: access.Password, ResetPassword: access.ResetPassword, Exposed: exposed, IdleTimeout: access.IdleTimeout, DiskFault: config.DiskFault,
	})
	if errors.Is(err, engine.ErrNoPassword) {
		return nil, errNeedsPassword(config.Listen)
	} else if err != nil {
		return nil, err
	}
	if exposed && !wire.RequireTLS {
		logger.Warn("clients may send queries and rows unencrypted; give --tls-cert and --tls-key, or --tls required")
	}
	wire.Verifier, wire.Conceal, wire.Headroom = e.Verifier, sql.Conceal, e.Headroom
	s := &Server{config: config, engine: e, wire: pgwire.NewServer(e, wire), listener: listener, served: make(chan error, 1)}
	go func() { s.served <- s.wire.Serve(listener) }()
	return s, nil
}

func resolve(address string) (*net.TCPAddr, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", address, err)
	}
	return resolved, nil
}

// Addr returns the host and port that the server listens on.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// URL returns a connection string for the server.
func (s *Server) URL() string { return "postgres://lookback@" + s.Addr() + "/lookback" }

// Close ends every session, rolling back what is uncommitted, and closes the store.
func (s *Server) Close() error {
	var err error
	if s.web != nil {
		err = s.web.Close()
	}
	return errors.Join(err, s.wire.Shutdown(context.Background()), <-s.served, s.engine.Close())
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
