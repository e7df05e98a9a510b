package storage

import "time"

// Usage is what a store holds in memory, in bytes.
type Usage struct {
	Cached, Resident, Buffered int64
	// CacheLoads counts the pages and blocks of tiles that were not in the cache, and so were read and decoded.
	CacheLoads int64
}

// Usage measures the store now.
func (s *Store) Usage() Usage {
	usage := Usage{Resident: int64(s.Latest().residentBytes()), Buffered: s.buffered.Load()}
	s.cache.mu.Lock()
	defer s.cache.mu.Unlock()
	usage.Cached, usage.CacheLoads = int64(s.cache.bytes), s.cache.loads
	return usage
}

// WrittenWithin reports whether a transaction has rows in hand, or one committed that recently.
func (s *Store) WrittenWithin(period time.Duration) bool {
	return s.buffered.Load() > 0 || s.clock.wall()-s.Latest().Commit < period.Microseconds()
}
