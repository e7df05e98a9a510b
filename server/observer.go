package server

import (
	"context"
	"log/slog"
	"time"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/server/metrics"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// observer passes what sessions do to the metrics and the log. It logs no value of a query or of a row.
type observer struct {
	metrics *metrics.Metrics
	logger  *slog.Logger
	slow    time.Duration
}

func (o *observer) Finished(q pgwire.Query) {
	if q.Failure == "" {
		o.metrics.Succeeded(q.Tag, q.Elapsed)
	}
	if o.slow == 0 || q.Elapsed < o.slow {
		return
	}
	outcome := slog.String("tag", string(q.Tag))
	if q.Failure != "" {
		outcome = slog.String("sqlstate", string(q.Failure))
	}
	o.about(q.Session).Warn("slow query", "duration_ms", float64(q.Elapsed.Microseconds())/1000, outcome, "query", sql.Mask(q.Text))
}

// Failed warns of a fault of the server's. It leaves out the message, which may quote a value.
func (o *observer) Failed(session *pgwire.Connection, failure *types.Error) {
	o.metrics.Failed(failure.Code)
	level := slog.LevelDebug
	if failure.Code == types.InternalError || failure.Code == types.DataCorrupted {
		level = slog.LevelWarn
	}
	if ctx := context.Background(); o.logger.Enabled(ctx, level) {
		o.about(session).Log(ctx, level, "query failed", "sqlstate", string(failure.Code))
	}
}

func (o *observer) about(session *pgwire.Connection) *slog.Logger {
	return o.logger.With("pid", session.ProcessID, "user", session.User, "client", session.Address)
}
