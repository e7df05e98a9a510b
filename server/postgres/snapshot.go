package postgres

import (
	"context"
	"strconv"

	"github.com/jackc/pglogrepl"

	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/server/engine"
	"github.com/lookbackdb/lookback/sql/types"
)

// begin makes a new slot and commits its position, with the table's rows as they were there if snapshot is set.
func (s *source) begin(ctx context.Context, snapshot bool) error {
	// A slot from an earlier try goes first, so that it does not hold the upstream's log while the checks fail.
	if err := dropSlot(ctx, s.sender, s.committed.Slot); err != nil {
		return err
	}
	t, err := s.inspect(ctx, s.sender, s.task.Relation)
	// The publication must be older than the slot, which reads the catalog as it was at each change.
	if err == nil && s.publication == "" {
		err = s.publish(ctx, t)
	}
	if err != nil {
		return err
	}
	next, err := s.createSlot(ctx, t)
	if err != nil {
		return err
	}
	s.task.ReportLag(connector.UnknownLag)
	var write func(*engine.Intake) error
	if snapshot {
		write = func(in *engine.Intake) error { return s.copyRows(ctx, t, next.Began, in) }
	}
	if err := s.commit(ctx, &next, write); err != nil {
		return err
	}
	return s.sender.exec(ctx, "COMMIT")
}

// createSlot leaves the sender in a transaction that sees exactly the commits before the slot's first change.
// It waits for the upstream's open transactions that have written.
func (s *source) createSlot(ctx context.Context, t *table) (progress, error) {
	next := progress{Slot: s.committed.Slot, Table: t.oid, Version: s.task.Connector.Version}
	if err := s.sender.exec(ctx, "BEGIN READ ONLY ISOLATION LEVEL REPEATABLE READ"); err != nil {
		return next, err
	}
	slot, err := pglogrepl.CreateReplicationSlot(ctx, s.sender.PgConn, next.Slot, "pgoutput",
		pglogrepl.CreateReplicationSlotOptions{Mode: pglogrepl.LogicalReplication, SnapshotAction: "USE_SNAPSHOT"})
	if err != nil {
		return next, upstreamError(err)
	}
	if next.Position, err = pglogrepl.ParseLSN(slot.ConsistentPoint); err != nil {
		return next, err
	}
	// A table that is rewritten after a snapshot looks empty in it. The empty SELECT locks out any further rewrite.
	var began, rewritten string
	err = s.sender.scan(ctx, t.selectRows()+` LIMIT 0; SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, `+s.membership(t.oid)+`,
		to_regclass(`+literal(t.name)+`)::oid <> `+strconv.FormatUint(uint64(t.oid), 10)+` OR
		EXISTS (SELECT FROM pg_class WHERE oid IN (`+t.parts()+`) AND relfilenode <> pg_relation_filenode(oid))`, &began, &next.Membership, &rewritten)
	if err != nil {
		return next, err
	} else if rewritten == yes || next.Membership == "" {
		return next, types.Errorf(types.ObjectInUse, "the upstream's table %s was altered as its snapshot began", t.name)
	}
	next.Began, err = strconv.ParseInt(began, 10, 64)
	return next, err
}

func (s *source) copyRows(ctx context.Context, t *table, at int64, in *engine.Intake) error {
	rows := s.newRows()
	if err := rows.describe(t.columns); err != nil {
		return err
	}
	rows.startTransaction(at, 0)
	// After a failure the run closes the connection, which is quicker than reading the rest.
	ctx, cancel := context.WithCancel(ctx)
	results := s.sender.Exec(ctx, t.selectRows())
	defer results.Close()
	defer cancel()
	for results.NextResult() {
		for reader := results.ResultReader(); reader.NextRow(); {
			if err := rows.add(ctx, in, snapshotOp, reader.Values()); err != nil {
				return err
			}
		}
	}
	if err := results.Close(); err != nil {
		return upstreamError(err)
	}
	return rows.flush(ctx, in)
}
