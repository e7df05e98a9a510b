package storage

import (
	"hash/maphash"
	"sync/atomic"

	"github.com/lookbackdb/lookback/sql/types"
)

// changeTable remembers about when each key last changed, so that what was worked
// out from a key's rows can be kept until then. Keys share slots, which errs on the safe side.
type changeTable struct {
	seed maphash.Seed
	// keys holds the last commit to any key that hashes there, and
	// timelines the last that was too large to list its keys.
	keys      []atomic.Int64
	timelines [1 << 10]atomic.Int64
}

func (c *changeTable) init(memory int) {
	const share, fewest = 2048, 1 << 10
	c.seed, c.keys = maphash.MakeSeed(), make([]atomic.Int64, max(fewest, memory/share))
}

func (c *changeTable) slots(id TimelineID, key []byte) (ofKey, ofTimeline *atomic.Int64) {
	const spread = 0x9e3779b97f4a7c15
	mixed := uint64(id.owner()) * spread
	return &c.keys[(maphash.Bytes(c.seed, key)^mixed)%uint64(len(c.keys))], &c.timelines[mixed>>54]
}

// note comes before the run is published.
func (c *changeTable) note(id TimelineID, r *run) {
	if r.stored() {
		_, whole := c.slots(id, nil)
		whole.Store(r.commit)
		return
	}
	for i := range r.pages {
		keys := &r.pages[i].Load().keys
		for key := range keys.Spans {
			slot, _ := c.slots(id, keys.Bytes(key))
			slot.Store(r.commit)
		}
	}
}

// ExpectKeys fetches from memory, many at once, what SameAsAt would wait for key by key.
func (s *Snapshot) ExpectKeys(id TimelineID, keys *types.Vector) {
	var slots [32]*atomic.Int64
	for first := 0; s.changes != nil && first < keys.Len(); first += len(slots) {
		some := slots[:min(len(slots), keys.Len()-first)]
		for i := range some {
			some[i], _ = s.changes.slots(id, keys.Bytes(first+i))
		}
		for _, slot := range some {
			slot.Load()
		}
	}
}

// SameAsAt reports whether a key is sure to have the same rows in this snapshot as it had at a commit.
func (s *Snapshot) SameAsAt(commit int64, id TimelineID, key []byte) bool {
	if s.changes == nil {
		return false
	}
	ofKey, ofTimeline := s.changes.slots(id, key)
	return max(ofKey.Load(), ofTimeline.Load()) <= min(commit, s.Commit)
}
