package server

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/pprof"
	"os"
	"time"

	"github.com/lookbackdb/lookback/server/console"
)

// HTTP says where to serve the console, metrics and probes. The zero value serves none.
type HTTP struct {
	Address string
	// IfFree goes on without HTTP if the address cannot be bound.
	IfFree   bool
	Profiles bool
	// MetricsToken, if set, is the bearer token that /metrics asks for. Beyond loopback there are no metrics without one.
	MetricsToken string
}

// web is the HTTP side of a server.
type web struct {
	http.Server
	routes  *http.ServeMux
	exposed bool
	console console.Config
}

// HTTPAddr returns the host and port of HTTP, or "" if there is none.
func (s *Server) HTTPAddr() string {
	if s.web == nil {
		return ""
	}
	return s.web.Addr
}

// bindHTTP starts the probes and profiles, which need no engine and so can answer during recovery.
// Beyond loopback it binds nothing until there is known to be a password, and may have to be called again.
func (s *Server) bindHTTP(config HTTP) error {
	if config.Address == "" || s.web != nil {
		return nil
	}
	resolved, err := resolve(config.Address)
	if err != nil {
		return err
	}
	exposed := isExposed(resolved)
	switch {
	case exposed && config.Profiles:
		return fmt.Errorf("refusing to serve profiles on %q: they ask for no password. Use 127.0.0.1", config.Address)
	case exposed && s.engine == nil && s.config.Access.Password == "":
		return nil
	case exposed && s.engine != nil && !s.engine.RequiresPasswords():
		return errNeedsPassword(config.Address)
	}
	w, err := s.newWeb(config, exposed)
	if err != nil {
		return err
	}
	var listener net.Listener
	if listener, err = net.ListenTCP("tcp", resolved); err != nil && config.IfFree {
		s.config.Logger.Warn("there is no console and no /metrics; give another address with --http", "error", err)
		s.config.HTTP = HTTP{}
		return nil
	} else if err != nil {
		return err
	}
	if w.Addr = listener.Addr().String(); w.console.Certificate != nil {
		listener = offerTLS(listener, w.console.Certificate)
	}
	s.web = w
	go func() {
		if err := w.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.config.Logger.Error("HTTP has stopped", "error", err)
		}
	}()
	return nil
}

// newWeb holds HTTP to the rules of the address for clients.
func (s *Server) newWeb(config HTTP, exposed bool) (*web, error) {
	access, logger := &s.config.Access, s.config.Logger
	rules, err := access.wireConfig(exposed, logger)
	if err != nil {
		return nil, err
	}
	if exposed && !rules.RequireTLS {
		logger.Warn("browsers may send passwords and rows to the console unencrypted; give --tls-cert and --tls-key, or --tls required")
	}
	// A name that cannot be had is left empty, and so matches no request.
	given, _, _ := net.SplitHostPort(config.Address)
	machine, _ := os.Hostname()
	w := &web{routes: http.NewServeMux(), exposed: exposed, console: console.Config{
		Hosts: append([]string{given, machine}, access.HTTPHosts...), Certificate: rules.Certificate, RequireTLS: exposed && rules.RequireTLS,
	}}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", serveHealth)
	routes.Handle("GET /readyz", s.whileServing(http.HandlerFunc(s.serveReadiness)))
	routes.Handle("GET /metrics", s.whileServing(w.guardMetrics(config.MetricsToken, s.metrics.Handler(logger))))
	routes.Handle("/", s.whileServing(w.routes))
	if config.Profiles {
		for name, profile := range map[string]http.HandlerFunc{"": pprof.Index, "profile": pprof.Profile, "trace": pprof.Trace} {
			routes.Handle("GET /debug/pprof/"+name, console.Guard(w.console, profile))
		}
	}
	w.Handler, w.ReadHeaderTimeout, w.ErrorLog = routes, time.Minute, slog.NewLogLogger(logger.Handler(), slog.LevelWarn)
	return w, nil
}

// mountHTTP adds the console, once there is an engine.
func (s *Server) mountHTTP() error {
	w := s.web
	if w == nil {
		return nil
	}
	if w.exposed && s.engine.Expose() != nil {
		return errNeedsPassword(w.Addr)
	}
	config := w.console
	config.Attach, config.RequiresPasswords = s.wire.Attach, s.engine.RequiresPasswords
	w.routes.Handle("/", console.New(config))
	return nil
}
