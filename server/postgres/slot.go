package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pglogrepl"

	"github.com/lookbackdb/lookback/sql/types"
)

// lockNotAvailable is the SQLSTATE of a lock_timeout.
const lockNotAvailable types.Code = "55P03"

// impatient starts a string of statements that soon gives up waiting for a lock.
const impatient = "SET LOCAL lock_timeout = '5s'; "

// lockSlot waits for any earlier session of the source to end upstream, and keeps later ones out while this one lasts.
// A session that has been cut off may otherwise still create the slot after its successor has dropped it.
func lockSlot(ctx context.Context, sender conn, slot string) error {
	err := sender.exec(ctx, impatient+"SELECT pg_advisory_lock(('x' || md5("+literal(slot)+"))::bit(64)::bigint)")
	if hasCode(err, lockNotAvailable) {
		return types.Errorf(types.ObjectInUse, "replication slot %s is in use", slot).
			WithDetail("Either an earlier connection has not ended upstream, or a copy of this server is running.")
	}
	return err
}

func checkSlotIsFree(ctx context.Context, c conn) error {
	var full string
	err := c.scan(ctx, "SELECT count(*) >= current_setting('max_replication_slots')::int FROM pg_replication_slots", &full)
	if full == yes {
		return types.Errorf(types.InsufficientResources, "the upstream has no free replication slot").WithHint("Drop one there, or raise its max_replication_slots.")
	}
	return err
}

func dropSlot(ctx context.Context, sender conn, slot string) error {
	if err := sender.exec(ctx, "DROP_REPLICATION_SLOT "+slot+" WAIT"); !hasCode(err, types.UndefinedObject) {
		return err
	}
	return nil
}

func (s *source) checkSlot(ctx context.Context) error {
	var exists, confirmed, invalid string
	slot := s.committed.Slot
	// Older versions lack the later columns.
	err := s.sender.scan(ctx, `SELECT true, confirmed_flush_lsn, wal_status = 'lost' OR to_jsonb(s) ->> 'conflicting' = 'true' OR to_jsonb(s) ->> 'invalidation_reason' <> ''
		FROM pg_replication_slots s WHERE database = current_database() AND slot_name = `+literal(slot), &exists, &confirmed, &invalid)
	switch position, unreadable := pglogrepl.ParseLSN(confirmed); {
	case err != nil:
		return err
	case exists != yes:
		return errLost("the upstream no longer has replication slot %s", slot)
	case invalid == yes || unreadable != nil:
		return errLost("the upstream has invalidated replication slot %s", slot)
	case position > s.committed.Position:
		return errLost("replication slot %s has moved on to %s, and the stream has the changes only up to %s", slot, position, s.committed.Position)
	}
	return nil
}

// probe returns the end of the upstream's log. Its error is permanent if the table's changes have stopped
// coming, at or before that position. The replication protocol says nothing of that: it just falls silent.
func (s *source) probe(ctx context.Context) (pglogrepl.LSN, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	var end, exists, replaced, membership string
	err := s.control.scan(ctx, fmt.Sprintf(`SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_flush_lsn() END,
		EXISTS (SELECT FROM pg_class WHERE oid = %d), to_regclass(%s)::oid <> %[1]d, %[3]s`, s.committed.Table, literal(s.table), s.membership(s.committed.Table)),
		&end, &exists, &replaced, &membership)
	if err != nil {
		return 0, err
	}
	position, err := pglogrepl.ParseLSN(end)
	switch {
	case exists != yes:
		err = errLost("the upstream's table %s was dropped", s.table)
	case replaced == yes:
		err = errLost("the upstream's table %s was replaced by another of that name", s.table)
	case membership != s.committed.Membership:
		err = s.errUnpublished()
	}
	return position, err
}
