package timeline

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
)

// Writers lap a small ring many times while readers copy from it.
func TestCacheGivesANameItsOwnValueOrNothing(t *testing.T) {
	cache := NewCache(0)
	valueOf := func(n int) []byte { return bytes.Repeat([]byte{byte(n), byte(n >> 8)}, 1+n%300) }
	var hits, misses atomic.Int64
	var sessions sync.WaitGroup
	for seed := range uint64(4) {
		sessions.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			var buffer, value []byte
			for range 20_000 {
				n := random.IntN(1000)
				name := fmt.Append(nil, "key", n)
				cache.prefetch([]uint64{cache.hash(name)})
				switch buffer, value = cache.get(buffer, name); {
				case value == nil:
					misses.Add(1)
					cache.set(append(name, valueOf(n)...), len(name))
				case bytes.Equal(value, valueOf(n)):
					hits.Add(1)
				default:
					t.Errorf("%s has the value %x", name, value)
					return
				}
			}
		})
	}
	if sessions.Wait(); hits.Load() < 10_000 || misses.Load() < 10_000 {
		t.Errorf("%d hits and %d misses, in a cache that holds about a third of the names", hits.Load(), misses.Load())
	}
}

func TestCacheKeepsTheLatestValue(t *testing.T) {
	cache := NewCache(1 << 20)
	for _, want := range []string{"first", "a longer second", "3"} {
		cache.set([]byte("name"+want), len("name"))
		if _, got := cache.get(nil, []byte("name")); string(got) != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
