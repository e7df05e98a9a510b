package engine

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/headroom"
)

// newHeadroom gives one session enough to write and read the longest value, whatever the budget.
func newHeadroom(budget int) *headroom.Pool {
	const least, patience = 10 * types.MaxValueBytes, 30 * time.Second
	return headroom.NewPool(max(least, budget/2), budget/8, patience)
}

// exchange is the memory that a session holds until the client's Sync, or the end of its simple query.
type exchange struct {
	// trees is for the largest text that was parsed, and rows for the largest row that was written.
	trees, rows headroom.Claim
	// plans has the large plans that are not yet counted among those kept.
	plans []*prepared
}

// parse returns a text's statements, and the bytes that they take once planned.
func (s *session) parse(ctx context.Context, text string) (nodes []ast.Statement, size int, err error) {
	x := &s.exchange
	x.trees.Account = s.client.Headroom()
	s.settlePlans()
	nodes, err = sql.ParseWithin(text, func(bytes int) error {
		size = max(size, bytes)
		return cmp.Or(context.Cause(ctx), x.trees.Raise(ctx, bytes, "a long statement"))
	})
	return nodes, size + len(text), err
}

// admitRows makes room to write a batch. A row too large for a batch comes alone, or last.
func (s *session) admitRows(ctx context.Context, batch *types.Batch) error {
	// A row is copied to a buffer, to a page, and to that page's encoding, while the next one waits.
	const copies = 4
	if batch.Len == 0 {
		return nil
	}
	switch size := vec.Bytes(batch.Columns, batch.Len-1, batch.Len); {
	case size <= headroom.Free:
		return nil
	case size > types.MaxStoredRowBytes:
		return types.Errorf(types.ProgramLimitExceeded, "row is too big: size %d, maximum size %d", size, types.MaxStoredRowBytes)
	default:
		s.exchange.rows.Account = s.client.Headroom()
		return s.exchange.rows.Raise(ctx, copies*size, "a large row")
	}
}

func (s *session) endExchange() {
	s.settlePlans()
	s.script.text, s.script.nodes = nil, nil
	s.exchange.trees.Release()
	s.exchange.rows.Release()
}

// largePlanBytes is the size from which the plan of a prepared statement is kept only if there is room.
const largePlanBytes = 64 << 10

// largePlan is what it takes to make a prepared statement's tree and plan again.
type largePlan struct {
	text  string
	bytes int64
}

// keptPlans bounds the large plans of all sessions.
type keptPlans struct {
	limit int64
	used  atomic.Int64
}

// keep counts a statement's plan for as long as the statement exists, if there is room.
func (k *keptPlans) keep(p *prepared) bool {
	if k.used.Add(p.large.bytes) > k.limit {
		k.used.Add(-p.large.bytes)
		return false
	}
	runtime.AddCleanup(p, func(bytes int64) { k.used.Add(-bytes) }, p.large.bytes)
	return true
}

// settlePlans drops the large plans that there is no room to keep. The empty plan left in their place fits no session.
func (s *session) settlePlans() {
	for _, p := range s.exchange.plans {
		if !s.engine.plans.keep(p) {
			p.node, p.planned = nil, new(planned)
		}
	}
	s.exchange.plans = nil
}

// restore reads again the text of a statement whose plan was dropped.
func (p *prepared) restore(ctx context.Context) error {
	if p.node != nil || p.large == nil {
		return nil
	}
	nodes, _, err := p.session.parse(ctx, p.large.text)
	if err == nil {
		p.node, p.session.exchange.plans = nodes[0], append(p.session.exchange.plans, p)
	}
	return err
}
