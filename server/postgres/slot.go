package postgres

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/jackc/pglogrepl"

	"github.com/lookbackdb/lookback/server/connector"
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

func (s *source) publicationName() string { return cmp.Or(s.publication, s.committed.Slot) }

// publish makes the source's own publication anew.
func (s *source) publish(ctx context.Context, t *table) error {
	options := "publish_via_partition_root = " + strconv.FormatBool(t.partitioned)
	if s.insertsOnly {
		options += ", publish = 'insert, truncate'"
	}
	// Without this, a generated column in the replica identity makes the upstream's UPDATEs fail.
	if t.version >= generatedVersion {
		options += ", publish_generated_columns = stored"
	}
	return s.sender.exec(ctx, fmt.Sprintf(impatient+"DROP PUBLICATION IF EXISTS %s; CREATE PUBLICATION %[1]s FOR TABLE %s WITH (%s)", s.committed.Slot, t.alone(), options))
}

func errLost(format string, args ...any) error {
	return connector.Permanent(errUnfit(format, args...).WithDetail("Changes may have been lost.").
		WithHint("ALTER SOURCE ... RESUME SKIP LOST goes on from the present without them. A new source takes a new snapshot."))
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

// membership selects what progress.Membership holds, or NULL if the publication lacks the table.
func (s *source) membership(table uint32) string {
	return fmt.Sprintf(`(SELECT coalesce((SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = %d),
		(SELECT p.oid FROM pg_get_publication_tables(pubname::text) WHERE relid = %[1]d LIMIT 1)) FROM pg_publication p WHERE pubname = %s)`, table, literal(s.publicationName()))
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

func (s *source) errUnpublished() error {
	return errLost("the upstream's publication %s was dropped, or table %s was taken out of it", s.publicationName(), s.table)
}

// release drops what a dropped source made upstream.
func release(ctx context.Context, options *connector.Options, initial []byte) error {
	var p progress
	if err := json.Unmarshal(initial, &p); err != nil {
		return err
	}
	left, commands := "replication slot", "SELECT pg_drop_replication_slot('"+p.Slot+"');"
	if !options.Has("publication") {
		left, commands = "replication slot and publication", commands+" DROP PUBLICATION IF EXISTS "+p.Slot+";"
	}
	if err := dropUpstream(ctx, options, p.Slot); err != nil {
		return types.Errorf(types.Warning, "the %s %s may be left upstream", left, p.Slot).WithDetail("%s.", err).
			WithHint("A slot keeps the upstream's log from being removed, until its disk is full. Run there: %s", commands)
	}
	return nil
}

func dropUpstream(ctx context.Context, options *connector.Options, slot string) error {
	s, err := readSettings(options)
	if err != nil {
		return err
	}
	sender, err := s.connect(ctx, replication)
	if err != nil {
		return err
	}
	defer sender.close()
	if err = lockSlot(ctx, sender, slot); err == nil {
		err = dropSlot(ctx, sender, slot)
	}
	if err == nil && s.publication == "" {
		err = sender.exec(ctx, impatient+"DROP PUBLICATION IF EXISTS "+slot)
	}
	return err
}
