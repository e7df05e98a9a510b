package postgres

import (
	"cmp"
	"context"
	"fmt"
	"strconv"

	"github.com/lookbackdb/lookback/sql/types"
)

func (t *table) checkCanPublish(ctx context.Context, c conn) error {
	var allowed string
	err := c.scan(ctx, fmt.Sprintf("SELECT pg_has_role(relowner, 'USAGE') AND has_database_privilege(current_database(), 'CREATE') FROM pg_class WHERE oid = %d", t.oid), &allowed)
	if err == nil && allowed != yes {
		return types.Errorf(types.InsufficientPrivilege, "the upstream's user may not publish %s", t.name).
			WithDetail("That takes owning the table, and CREATE on the database.").
			WithHint("Have the owner run CREATE PUBLICATION name FOR TABLE %s, and give the option publication = 'name'.", t.name)
	}
	return err
}

// checkIdentity refuses a table on which a publication would make the upstream's own UPDATE and DELETE fail.
// A partitioned one needs a primary key, since only that is passed on to the partitions yet to be made.
func (t *table) checkIdentity(ctx context.Context, c conn) error {
	const otherwise = "If its rows are only ever inserted, give the option changes = 'inserts'."
	rows, err := c.query(ctx, `SELECT oid::regclass, relkind, relreplident = 'f',
		EXISTS (SELECT FROM pg_index WHERE indrelid = c.oid AND indisvalid AND indimmediate AND
			CASE WHEN relkind = 'p' OR relreplident = 'd' THEN indisprimary ELSE relreplident = 'i' AND indisreplident END),
		EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attgenerated = 'v' AND NOT attisdropped)
		FROM pg_class c WHERE oid IN (`+t.parts()+`) ORDER BY relkind`)
	for _, row := range rows {
		switch name, partitioned, full, keyed, virtual := row[0], row[1] == "p", row[2] == yes, row[3] == yes, row[4] == yes; {
		case partitioned && !keyed:
			return errUnfit("the upstream's partitioned table %s has no primary key, so publishing it could make its UPDATEs and DELETEs fail", name).
				WithHint("Give it one that is not deferrable. " + otherwise)
		case !full && !keyed:
			return errUnfit("the upstream's table %s has no replica identity, so publishing it would make its UPDATEs and DELETEs fail", name).
				WithHint("Give it a primary key, or run ALTER TABLE %s REPLICA IDENTITY FULL. "+otherwise, name)
		case full && virtual:
			return errUnfit("the upstream's table %s has a virtual column and REPLICA IDENTITY FULL, so publishing it would make its UPDATEs and DELETEs fail", name).
				WithHint("Use its primary key as the replica identity. " + otherwise)
		}
	}
	return err
}

// checkPublication makes sure that the user's publication leaves out nothing that the snapshot has.
func (t *table) checkPublication(ctx context.Context, c conn, s *sourceOptions) error {
	var inserts, others, filter, columns string
	// Older versions lack some of the view's columns.
	err := c.scan(ctx, fmt.Sprintf(`SELECT pubinsert, pubupdate AND pubdelete, to_jsonb(t) ->> 'rowfilter',
		(SELECT string_agg(quote_ident(a), ', ') FROM unnest(ARRAY[%s]::text[]) a WHERE NOT to_jsonb(t) -> 'attnames' ? a)
		FROM pg_publication JOIN pg_publication_tables t USING (pubname) WHERE pubname = %s AND format('%%I.%%I', schemaname, tablename) = %s`,
		literals(t.columns), literal(s.publication), literal(t.name)), &inserts, &others, &filter, &columns)
	switch {
	case err != nil:
		return err
	case inserts == "":
		return types.Errorf(types.UndefinedObject, "the upstream has no publication %q of table %s", s.publication, t.name).
			WithHint("That of a partitioned table needs publish_via_partition_root.")
	case inserts != yes || others != yes && !s.insertsOnly:
		return errUnfit("publication %q leaves out inserts, updates or deletes", s.publication).WithHint("To follow inserts alone, give the option changes = 'inserts'.")
	case filter != "":
		return types.Unsupported("a publication with a row filter").WithHint("Filter the stream in a view.")
	case columns != "":
		return errUnfit("publication %q leaves out columns of the stream: %s", s.publication, columns)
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

// membership selects what progress.Membership holds, or NULL if the publication lacks the table.
func (s *source) membership(table uint32) string {
	return fmt.Sprintf(`(SELECT coalesce((SELECT oid FROM pg_publication_rel WHERE prpubid = p.oid AND prrelid = %d),
		(SELECT p.oid FROM pg_get_publication_tables(pubname::text) WHERE relid = %[1]d LIMIT 1)) FROM pg_publication p WHERE pubname = %s)`, table, literal(s.publicationName()))
}

func (s *source) errUnpublished() error {
	return errLost("the upstream's publication %s was dropped, or table %s was taken out of it", s.publicationName(), s.table)
}
