package timeline

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"
)

// Cache keeps byte strings by name for all sessions, and forgets the oldest.
//
// Entries follow one another round a ring, each a word of its two lengths and then its name and value.
// A reader takes no lock: it copies an entry out, and then checks that no writer had come round to it.
// So a hit is two reads of memory, which prefetch can overlap for many names. General caches allow neither.
type Cache struct {
	seed maphash.Seed
	// A slot is the top bits of a name's hash, over the position of its entry. No two in a bucket share those bits.
	buckets [][bucketSlots]atomic.Uint64
	ring    []atomic.Uint64

	writing sync.Mutex
	// end is the position after the last entry, counted in words over all laps. It moves before the entry is written.
	end atomic.Uint64

	// Every query adds to these, so they keep off the cache line that every reader of end needs.
	_            cpu.CacheLinePad
	hits, misses atomic.Int64
}

// CacheCounts says how the keys of some lookups were served.
type CacheCounts struct{ Hits, Misses int64 }

// Count adds those of one query.
func (c *Cache) Count(counts CacheCounts) {
	if counts.Hits > 0 {
		c.hits.Add(counts.Hits)
	}
	if counts.Misses > 0 {
		c.misses.Add(counts.Misses)
	}
}

// Counts returns those of all queries that have ended.
func (c *Cache) Counts() CacheCounts { return CacheCounts{c.hits.Load(), c.misses.Load()} }

const (
	bucketSlots  = 4
	positionMask = 1<<52 - 1
	// largestEntry keeps one key from pushing out thousands.
	largestEntry = 32 << 10
)

// NewCache returns a cache of the given size.
func NewCache(bytes int) *Cache {
	const indexShare, bucketBytes = 8, 8 * bucketSlots
	bytes = max(bytes, 4*largestEntry)
	c := &Cache{
		seed:    maphash.MakeSeed(),
		buckets: make([][bucketSlots]atomic.Uint64, bytes/indexShare/bucketBytes),
		ring:    make([]atomic.Uint64, (bytes-bytes/indexShare)/8),
	}
	// Starting on the second lap makes an empty slot one whose entry has gone.
	c.end.Store(2 * uint64(len(c.ring)))
	return c
}

// Bytes returns how much of the cache has been filled.
func (c *Cache) Bytes() int { return 8 * min(int(c.end.Load())-2*len(c.ring), len(c.ring)) }

func (c *Cache) hash(name []byte) uint64 { return maphash.Bytes(c.seed, name) }

// slot returns the slot that has a hash's top bits or, if none has, the one with the oldest entry.
func (c *Cache) slot(hash uint64) (slot *atomic.Uint64, position uint64, matches bool) {
	bucket := c.bucket(hash)
	position = positionMask + 1
	for i := range bucket {
		held := bucket[i].Load()
		if held^hash <= positionMask {
			return &bucket[i], held & positionMask, true
		}
		if held&positionMask < position {
			slot, position = &bucket[i], held&positionMask
		}
	}
	return slot, position, false
}

func (c *Cache) bucket(hash uint64) *[bucketSlots]atomic.Uint64 {
	i, _ := bits.Mul64(hash<<32, uint64(len(c.buckets)))
	return &c.buckets[i]
}

func (c *Cache) from(position uint64) []atomic.Uint64 { return c.ring[position%uint64(len(c.ring)):] }

// prefetch takes one step for all hashes at a time, so that the processor waits for memory once a step.
func (c *Cache) prefetch(hashes []uint64) {
	for _, hash := range hashes {
		c.bucket(hash)[0].Load()
	}
	const lineWords = 8
	for _, hash := range hashes {
		if _, position, matches := c.slot(hash); matches {
			words := c.from(position)
			for line := range 3 {
				words[min(line*lineWords, len(words)-1)].Load()
			}
		}
	}
}

// get copies an entry into buffer, and returns that and the part of it which is the value, or nil.
func (c *Cache) get(buffer, name []byte) (grown, value []byte) {
	_, position, matches := c.slot(c.hash(name))
	if !matches {
		return buffer, nil
	}
	words := c.from(position)
	lengths := words[0].Load()
	size := int(uint32(lengths))
	count := (size + 7) / 8
	// The lengths are anything at all if the entry has gone.
	if int(lengths>>32) != len(name) || size < len(name) || size > largestEntry || count >= len(words) {
		return buffer, nil
	}
	buffer = slices.Grow(buffer[:0], 8*count)[:8*count]
	for i := range words[1 : 1+count] {
		binary.LittleEndian.PutUint64(buffer[8*i:], words[1+i].Load())
	}
	if c.end.Load()-position > uint64(len(c.ring)) || string(buffer[:len(name)]) != string(name) {
		return buffer, nil
	}
	return buffer, buffer[len(name):size]
}

// set takes an entry that starts with its name. It gives way to another writer rather than wait.
func (c *Cache) set(entry []byte, nameBytes int) {
	if len(entry) > largestEntry || !c.writing.TryLock() {
		return
	}
	defer c.writing.Unlock()
	position, count := c.end.Load(), 1+(len(entry)+7)/8
	if room := len(c.from(position)); room < count {
		position += uint64(room)
	}
	c.end.Store(position + uint64(count))
	words := c.from(position)[:count]
	words[0].Store(uint64(nameBytes)<<32 | uint64(len(entry)))
	for i := range words[1:] {
		var word [8]byte
		copy(word[:], entry[8*i:])
		words[1+i].Store(binary.LittleEndian.Uint64(word[:]))
	}
	hash := c.hash(entry[:nameBytes])
	slot, _, _ := c.slot(hash)
	slot.Store(hash&^positionMask | position&positionMask)
}
