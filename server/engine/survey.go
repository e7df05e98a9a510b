package engine

import (
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/storage"
	"github.com/lookbackdb/lookback/storage/disk"
)

// Survey is the whole engine at one moment, as a monitor sees it.
type Survey struct {
	*system.State
	storage.Usage
	Lookups                 timeline.CacheCounts
	LookupBytes, QueryBytes int64
	Volume                  *disk.Volume
}

// Survey takes no lock that a commit or a query holds for long.
func (e *Engine) Survey() Survey {
	state := e.stateAt(e.store.Latest())
	state.Rights = catalog.Rights{Superuser: true}
	return Survey{
		State: state, Usage: e.store.Usage(), Volume: e.store.Volume(),
		Lookups: e.lookups.Counts(), LookupBytes: int64(e.lookups.Bytes()), QueryBytes: e.pool.Used(),
	}
}

// Writable returns why no row could be committed just now, or nil.
func (e *Engine) Writable() error {
	if err := e.store.Volume().Stopped(); err != nil {
		return err
	}
	return e.store.Volume().CheckRoom(0, disk.ForData)
}

// WrittenWithin reports whether rows are being written, or were that recently.
func (e *Engine) WrittenWithin(period time.Duration) bool { return e.store.WrittenWithin(period) }
