package engine

import (
	"bytes"
	"encoding/binary"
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
// It also keeps those of prepared statements, which node-postgres and lib/pq parse again for each use.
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
	// statement is set instead, if the plan is kept by the exact text of a Parse message.
	statement prepared
	bytes     int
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
	c.put(string(f.Key), cached)
	return cached
}

func (c *planCache) put(key string, cached *cachedPlan) {
	c.remove(key)
	// Map order is random, and so evicts fairly at no cost to a hit.
	for other := range c.plans {
		if len(c.plans) < planCacheEntries && c.bytes+cached.bytes <= planCacheBytes {
			break
		}
		c.remove(other)
	}
	if c.plans == nil {
		c.plans = map[string]*cachedPlan{}
	}
	c.plans[key], c.bytes = cached, c.bytes+cached.bytes
}

func (c *planCache) remove(key string) {
	if cached := c.plans[key]; cached != nil {
		c.bytes -= cached.bytes
		delete(c.plans, key)
	}
}

// statementKey cannot be a fingerprint's, which has no zero byte at its start.
func statementKey(text string, params []types.Type) string {
	key := append(make([]byte, 0, 256), 0)
	for _, t := range params {
		key = binary.BigEndian.AppendUint32(append(key, 1), t.OID())
	}
	return string(append(append(key, 0), text...))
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
