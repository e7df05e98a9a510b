package server

import "github.com/lookbackdb/lookback/server/engine"

// drivers lists the kinds of source and sink.
func drivers() []engine.Driver {
	return []engine.Driver{}
}
