// Package server joins the engine to the network.
package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/server/engine"
)

// DefaultMemory is the memory budget unless one is given.
const DefaultMemory = 1 << 30

// Config says where and how to serve. Dir and Listen are required.
type Config struct {
	Dir string
	// Listen is a loopback host and a port. Port 0 picks a free one.
	Listen string
	// Pprof, unless empty, is where Go's profiles are served.
	Pprof string
	// Memory is the budget in bytes.
	Memory int64
	Clock  func() time.Time
	Logger *slog.Logger
}

// Server is a running database.
type Server struct {
	engine   *engine.Engine
	wire     *pgwire.Server
	listener net.Listener
	served   chan error
	profiles *http.Server
}

// Start opens the store, recovering it if need be, and accepts connections.
func Start(config Config) (*Server, error) {
	logger := cmp.Or(config.Logger, slog.Default())
	if config.Clock == nil {
		config.Clock = time.Now
	}
	listener, err := listenOnLoopback(config.Listen)
	if err != nil {
		return nil, err
	}
	e, err := engine.Open(engine.Options{Dir: config.Dir, Memory: cmp.Or(config.Memory, DefaultMemory), Clock: config.Clock, Logger: logger, Drivers: drivers()})
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s := &Server{engine: e, wire: pgwire.NewServer(e, pgwire.Config{Logger: logger}), listener: listener, served: make(chan error, 1)}
	go func() { s.served <- s.wire.Serve(listener) }()
	if config.Pprof != "" {
		if s.profiles, err = serveProfiles(config.Pprof); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func serveProfiles(address string) (*http.Server, error) {
	listener, err := listenOnLoopback(address)
	if err != nil {
		return nil, err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("/debug/pprof/", pprof.Index)
	routes.HandleFunc("/debug/pprof/profile", pprof.Profile)
	routes.HandleFunc("/debug/pprof/trace", pprof.Trace)
	profiles := &http.Server{Addr: listener.Addr().String(), Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = profiles.Serve(listener) }()
	return profiles, nil
}

// PprofAddr returns the host and port of the profiles, which must have been asked for.
func (s *Server) PprofAddr() string { return s.profiles.Addr }

// listenOnLoopback refuses any other address before binding it, since every user who connects is trusted.
func listenOnLoopback(address string) (net.Listener, error) {
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", address, err)
	}
	if !resolved.IP.IsLoopback() {
		return nil, fmt.Errorf("refusing to listen on %q: there are no passwords, so anyone who reached it could read and drop everything. "+
			"Listen on 127.0.0.1, and connect from other machines through an SSH tunnel or a proxy that authenticates", address)
	}
	return net.ListenTCP("tcp", resolved)
}

// Addr returns the host and port that the server listens on.
func (s *Server) Addr() string { return s.listener.Addr().String() }

// URL returns a connection string for the server.
func (s *Server) URL() string { return "postgres://lookback@" + s.Addr() + "/lookback" }

// Close ends every session, rolling back what is uncommitted, and closes the store.
func (s *Server) Close() error {
	var err error
	if s.profiles != nil {
		err = s.profiles.Close()
	}
	return errors.Join(err, s.wire.Shutdown(context.Background()), <-s.served, s.engine.Close())
}
