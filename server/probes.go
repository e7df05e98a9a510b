package server

import (
	"fmt"
	"net/http"

	"github.com/lookbackdb/lookback/storage/disk"
)

// A server's phases, in order.
const (
	recovering int32 = iota
	serving
	stopping
)

// Probes ask for no password, so they say nothing of names or paths.

func serveHealth(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") }

func (s *Server) serveReadiness(w http.ResponseWriter, _ *http.Request) {
	switch err := s.engine.Writable(); {
	case err == nil:
		fmt.Fprintln(w, "ready")
	case disk.IsFull(err):
		http.Error(w, "the disk is full", http.StatusServiceUnavailable)
	default:
		http.Error(w, "writes are stopped after a disk error", http.StatusServiceUnavailable)
	}
}

// whileServing keeps requests from an engine that is not open.
func (s *Server) whileServing(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		switch s.phase.Load() {
		case recovering:
			http.Error(w, "recovering", http.StatusServiceUnavailable)
		case stopping:
			http.Error(w, "shutting down", http.StatusServiceUnavailable)
		default:
			next.ServeHTTP(w, r)
		}
	}
}
