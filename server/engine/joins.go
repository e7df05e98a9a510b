package engine

import (
	"context"
	"maps"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/storage"
)

func (t *transaction) fillJoin(ctx context.Context, join maintain.Stage, fill maintain.Backfill) error {
	all, err := t.writes.Over(ctx, fill.Committed)
	if err == nil {
		_, err = t.rejoin(ctx, maintain.Rejoin{
			Stage: join, Committed: fill.Committed, Changes: []maintain.Changes{{Snapshot: all, Commits: maintain.AllCommits}}, Done: fill.Done, Fills: true,
		})
	}
	if err != nil {
		return err
	}
	return t.markJoined(ctx, join)
}

// keepJoins brings each join level with the transaction's writes. One that
// they concern is also brought level with the commits that it has missed.
func (t *transaction) keepJoins(ctx context.Context, committed *storage.Snapshot, missed maintain.Commits) error {
	if len(t.written) == 0 && len(t.joins) == 0 {
		return nil
	}
	for _, join := range t.schema.graph.Joins {
		mark, joining := t.joins[join.Timeline]
		own, err := t.writes.Since(ctx, mark)
		if err != nil {
			return err
		}
		changes := []maintain.Changes{{Snapshot: own, Commits: maintain.AllCommits, Joined: joining && mark == storage.Savepoint{}}}
		if joining && missed.Since < missed.Until {
			changes = append(changes, maintain.Changes{Snapshot: committed, Commits: missed, Joined: true})
			// Others may have joined rows to those erased here.
			if len(t.erasures) > 0 && committed.ChangedSince(storage.TimelineID(join.Timeline), missed.Since) {
				if own, err = t.writes.Since(ctx, storage.Savepoint{}); err != nil {
					return err
				}
				changes = append(changes, maintain.Changes{Snapshot: own, Commits: maintain.Commits{Until: storage.Erased}})
			}
		}
		concerned, err := t.rejoin(ctx, maintain.Rejoin{Stage: join, Committed: committed, Changes: changes})
		if concerned && err == nil {
			err = t.markJoined(ctx, join)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *transaction) rejoin(ctx context.Context, round maintain.Rejoin) (bool, error) {
	round.Reserve = t.engine.store.Reserve
	concerned, err := t.operators().Rejoin(ctx, round)
	if t.discreet {
		err = withoutValues(err)
	}
	return concerned, err
}

func (t *transaction) markJoined(ctx context.Context, join maintain.Stage) error {
	mark, err := t.writes.Savepoint(ctx)
	t.setJoinMark(join.Timeline, mark)
	return err
}

func (t *transaction) setJoinMark(join catalog.ID, mark storage.Savepoint) {
	marks := map[catalog.ID]storage.Savepoint{}
	maps.Copy(marks, t.joins)
	t.joins, marks[join] = marks, mark
}
