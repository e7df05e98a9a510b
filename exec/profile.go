package exec

import (
	"time"

	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// Stats is what EXPLAIN ANALYZE reports of one node. Each figure is a total over
// all loops and cores, and Elapsed and SpilledBytes include those of the node's inputs.
type Stats struct {
	// Loops counts the times that the node was opened.
	Loops, Rows  int64
	Elapsed      time.Duration
	SpilledBytes int64
}

// Profile holds the Stats of each node of a plan, those of subqueries too.
type Profile map[plan.Node]*Stats

// NewProfiledQuery is NewQuery for EXPLAIN ANALYZE. The Profile fills in as the query runs.
func NewProfiledQuery(node plan.Node) (*Query, Profile, error) {
	profile := Profile{}
	query, err := newQuery(node, profile)
	return query, profile, err
}

// measure wraps op, unless there is no profile to fill in.
func (p Profile) measure(q *state, node plan.Node, op Operator) Operator {
	if p == nil {
		return op
	}
	if p[node] == nil {
		p[node] = &Stats{}
	}
	return &measured{Operator: op, q: q, stats: p[node]}
}

type measured struct {
	Operator
	q     *state
	stats *Stats
}

func (m *measured) record(start time.Time, spilled int64) {
	m.stats.Elapsed += time.Since(start)
	m.stats.SpilledBytes += m.q.workspace.Spilled - spilled
}

func (m *measured) limit(rows int64) { passLimit(m.Operator, rows) }

func (m *measured) Open() error {
	defer m.record(time.Now(), m.q.workspace.Spilled)
	m.stats.Loops++
	return m.Operator.Open()
}

func (m *measured) Next() (*types.Batch, error) {
	defer m.record(time.Now(), m.q.workspace.Spilled)
	batch, err := m.Operator.Next()
	if batch != nil {
		m.stats.Rows += int64(batch.Len)
	}
	return batch, err
}

// absorb adds what a worker measured below a node, whose own figures are taken where its rows arrive.
func (p Profile) absorb(worker Profile, root plan.Node) {
	for node, stats := range worker {
		if own := p[node]; own != nil && node != root {
			own.Rows, own.Elapsed, own.SpilledBytes = own.Rows+stats.Rows, own.Elapsed+stats.Elapsed, own.SpilledBytes+stats.SpilledBytes
		}
	}
}
