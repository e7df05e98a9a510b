package engine

import (
	"bytes"
	"time"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
)

// A plan and its operators take memory in proportion to its text, plus a fixed part.
const (
	planCacheBytes    = 512 << 10
	planCacheEntries  = 64
	longestCachedText = planCacheBytes / 2
)

// planCache keeps a session's plans by the shape of their text, since psql and psycopg2 never send parameters.
type planCache struct {
	plans map[string]*cachedPlan
	bytes int
}

type cachedPlan struct {
	*planned
	// params holds the lifted literals of the statement in hand.
	params []*types.Vector
	// pinned lists the other literals, whose values shaped the plan.
	pinned []pinnedLiteral
	bytes  int
}

type pinnedLiteral struct {
	ordinal int
	value   []byte
}

func (c *planCache) find(f *sql.Fingerprint) *cachedPlan {
	cached := c.plans[string(f.Key)]
	if cached == nil {
		return nil
	}
	for _, literal := range cached.pinned {
		if !bytes.Equal(literal.value, f.Literals[literal.ordinal].Value) {
			return nil
		}
	}
	return cached
}

func (c *planCache) add(f *sql.Fingerprint, p *planned) *cachedPlan {
	cached, lifted := &cachedPlan{planned: p, bytes: len(f.Key)}, make([]bool, len(f.Literals))
	for _, literal := range p.Literals {
		cached.params, lifted[literal.Ordinal] = append(cached.params, types.NewVector(literal.Type)), true
	}
	for ordinal, literal := range f.Literals {
		if cached.bytes += len(literal.Value); !lifted[ordinal] {
			cached.pinned = append(cached.pinned, pinnedLiteral{ordinal, bytes.Clone(literal.Value)})
		}
	}
	c.remove(string(f.Key))
	// Map order is random, and so evicts fairly at no cost to a hit.
	for key := range c.plans {
		if len(c.plans) < planCacheEntries && c.bytes+cached.bytes <= planCacheBytes {
			break
		}
		c.remove(key)
	}
	if c.plans == nil {
		c.plans = map[string]*cachedPlan{}
	}
	c.plans[string(f.Key)], c.bytes = cached, c.bytes+cached.bytes
	return cached
}

func (c *planCache) remove(key string) {
	if cached := c.plans[key]; cached != nil {
		c.bytes -= cached.bytes
		delete(c.plans, key)
	}
}

// bind reads the statement's literals into params.
func (p *cachedPlan) bind(f *sql.Fingerprint, zone *time.Location) error {
	for i, literal := range p.Literals {
		p.params[i].Reset()
		if err := literal.Parse(p.params[i], f.Literals[literal.Ordinal].Value, zone); err != nil {
			return err
		}
	}
	return nil
}
