package engine

import (
	"maps"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/storage"
)

// DefaultIdleTimeout is long enough for a person at psql, and short enough that the disk does not fill with what one forgot.
const DefaultIdleTimeout = 30 * time.Minute

// automatic is the default idle_in_transaction_session_timeout. It spares a transaction that
// holds nothing, since drivers leave those open for hours. A length of time applies to any.
const automatic = "auto"

func readIdleTimeout(s *settings, value string) (spelled string, err error) {
	if s.limitsAnyIdle = value != automatic; s.limitsAnyIdle {
		s.idleTimeout, value, err = readDuration(value)
	}
	return value, err
}

// IdleLimit implements pgwire.Session.
func (s *session) IdleLimit(suspended bool) time.Duration {
	t := &s.transaction
	pins := suspended || s.block.snapshot != nil || len(t.written) > 0 || len(t.changes) > 0 || s.holdsUnspooled()
	switch {
	case !pins && s.block.status == pgwire.TxIdle:
		return 0
	case s.settings.limitsAnyIdle:
		return s.settings.idleTimeout
	case pins:
		return s.engine.idleTimeout
	}
	return 0
}

// releaseFirst trades the transaction's first snapshot for the watermarks that it was kept for, so that it pins nothing.
func (t *transaction) releaseFirst() {
	if t.first == nil {
		return
	}
	watermarks := map[catalog.ID]int64{}
	for _, stream := range t.schema.catalog.Relations() {
		if stream.Options.MaxLateness != nil {
			watermarks[stream.Timeline] = t.first.Watermark(storage.TimelineID(stream.Timeline))
		}
	}
	maps.Copy(watermarks, t.watermarks)
	t.first, t.watermarks = nil, watermarks
}
