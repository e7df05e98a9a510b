package server

import (
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/server/kafka"
	"github.com/lookbackdb/lookback/server/postgres"
)

// drivers lists the kinds of source and sink.
func drivers() []engine.Driver {
	return []engine.Driver{kafka.Source(), kafka.Sink(), postgres.Source()}
}
