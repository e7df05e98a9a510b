package server

import (
	"fmt"
	"net/http"
	"net/http/pprof"
	"time"
)

// ListenHTTP serves the console, /healthz and, if asked, Go's profiles, until the server closes. It returns the host and port.
func (s *Server) ListenHTTP(address string, profiles bool) (string, error) {
	resolved, err := resolve(address)
	if err != nil {
		return "", err
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	if profiles {
		if isExposed(resolved) {
			return "", fmt.Errorf("refusing to serve profiles on %q: they ask for no password. Use 127.0.0.1", address)
		}
		routes.HandleFunc("GET /debug/pprof/", pprof.Index)
		routes.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
		routes.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	}
	listener, err := s.listenWithConsole(address, resolved, routes)
	if err != nil {
		return "", err
	}
	s.web = &http.Server{Handler: routes, ReadHeaderTimeout: time.Minute}
	go func() { _ = s.web.Serve(listener) }()
	return listener.Addr().String(), nil
}
