package storage

import (
	"sync"
	"sync/atomic"
)

// cache bounds the memory of decoded pages and tile blocks.
//
// It has no table: a run keeps one pointer per page, so a hit is a load and takes
// no lock. The cache only decides which pointers to clear, by the clock algorithm.
// An evicted page stays valid for whoever holds it.
type cache struct {
	limit int

	mu    sync.Mutex
	bytes int
	loads int64
	// first and last are a queue of the entries, oldest first.
	first, last *cacheEntry
}

// cacheEntry is embedded in whatever is cached. Its zero value belongs to no cache.
type cacheEntry struct {
	used  atomic.Bool
	cache *cache
	// The rest is guarded by cache.mu.
	bytes int
	evict func() // nil once called
	next  *cacheEntry
}

func (e *cacheEntry) touch() {
	// Reading first keeps a hot entry's cache line shared between cores.
	if !e.used.Load() {
		e.used.Store(true)
	}
}

// grow accounts for memory added to an entry.
func (e *cacheEntry) grow(bytes int) {
	if c := e.cache; c != nil {
		c.mu.Lock()
		defer c.mu.Unlock()
		if e.evict != nil {
			e.bytes += bytes
			c.bytes += bytes
			c.trim()
		}
	}
}

// admit puts value in an empty slot until it is evicted. If another goroutine filled the slot first, value stays private.
func admit[T any](c *cache, slot *atomic.Pointer[T], value *T, e *cacheEntry, bytes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.loads++; slot.Load() != nil {
		return
	}
	e.cache, e.bytes, e.evict = c, bytes, func() { slot.Store(nil) }
	slot.Store(value)
	c.bytes += bytes
	c.push(e)
	c.trim()
}

func (c *cache) push(e *cacheEntry) {
	if c.first == nil {
		c.first = e
	} else {
		c.last.next = e
	}
	c.last = e
}

func (c *cache) trim() {
	for c.bytes > c.limit {
		e := c.first
		c.first, e.next = e.next, nil
		if e.used.Swap(false) {
			c.push(e)
			continue
		}
		c.bytes -= e.bytes
		e.evict()
		e.evict = nil
	}
}
