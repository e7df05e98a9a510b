package engine

import (
	"context"
	"time"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// vacuum compacts the whole store, whichever relations are named. There are no statistics for ANALYZE to gather.
func (s *session) vacuum(ctx context.Context, node *ast.Vacuum) (string, error) {
	if node.AnalyzeOnly {
		return "ANALYZE", nil
	}
	if err := s.checkNoBlock("VACUUM"); err != nil {
		return "", err
	}
	if err := s.engine.expire(ctx, true); err != nil {
		return "", err
	}
	s.awaitErasures(ctx)
	const patience = 2 * time.Second
	pinned, err := s.engine.store.Vacuum(ctx, patience)
	if pinned && err == nil {
		s.warn(types.Errorf(types.Warning, "old rows stay in the files, since a statement, cursor or transaction that began earlier may still read them").
			WithHint("Their space comes back when it ends. If rows were erased, run VACUUM again then."))
	}
	return "VACUUM", err
}

// awaitErasures gives the feeds a moment to pass each ERASE, so that a VACUUM can take its rows out of the files.
func (s *session) awaitErasures(ctx context.Context) {
	const patience = 5 * slowestPoll
	for start := time.Now(); s.engine.rewrites.holdsErased() && ctx.Err() == nil; time.Sleep(fastestPoll) {
		if time.Since(start) > patience {
			s.warn(types.Errorf(types.Warning, "erased rows stay in the files, since a sink or a subscription has yet to emit their removal").
				WithHint("Run VACUUM again once it has, or after %v.", types.MaxRewriteWait))
			return
		}
	}
}
