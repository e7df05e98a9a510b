package postgres

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

// Upstream versions, as server_version_num spells them.
const (
	// oldestVersion is the first that publishes a partitioned table as one.
	oldestVersion = 13_00_00
	// generatedVersion is the first that publishes stored generated columns.
	generatedVersion = 18_00_00
)

// table is the upstream's table, found fit to follow.
type table struct {
	oid uint32
	// name is qualified and quoted.
	name        string
	partitioned bool
	version     int
	// columns are those that the stream takes.
	columns []string
}

// parts selects the OIDs of the table and all of its partitions.
func (t *table) parts() string {
	return fmt.Sprintf("SELECT %d::oid UNION SELECT relid FROM pg_partition_tree(%[1]d)", t.oid)
}

// alone names the table without those that inherit from it. A partitioned one has no rows but its partitions'.
func (t *table) alone() string {
	if t.partitioned {
		return t.name
	}
	return "ONLY " + t.name
}

func (t *table) selectRows() string {
	names := make([]string, len(t.columns))
	for i, column := range t.columns {
		names[i] = identifier(column)
	}
	return "SELECT " + strings.Join(names, ", ") + " FROM " + t.alone()
}

func errUnfit(format string, args ...any) *types.Error {
	return types.Errorf(types.ObjectNotInPrerequisiteState, format, args...)
}

// inspect finds a table and checks all that following it needs. It changes nothing upstream.
func (s *settings) inspect(ctx context.Context, c conn, stream *catalog.Relation) (*table, error) {
	t := new(table)
	if err := t.checkServer(ctx, c); err != nil {
		return nil, err
	}
	if err := t.find(ctx, c, s.table); err != nil {
		return nil, err
	}
	if err := t.matchColumns(ctx, c, stream, s.original); err != nil {
		return nil, err
	}
	// Privileges and policies are the upstream's to judge.
	if err := c.exec(ctx, t.selectRows()+" LIMIT 0"); err != nil {
		return nil, types.AsError(err).WithHint("The URL's user must be able to SELECT every row of the table.")
	}
	if s.publication != "" {
		return t, t.checkPublication(ctx, c, s)
	}
	if err := t.checkCanPublish(ctx, c); err != nil || s.insertsOnly {
		return t, err
	}
	return t, t.checkIdentity(ctx, c)
}

func (t *table) checkServer(ctx context.Context, c conn) error {
	var version, walLevel string
	if err := c.scan(ctx, "SELECT current_setting('server_version_num'), current_setting('wal_level')", &version, &walLevel); err != nil {
		return err
	}
	if t.version, _ = strconv.Atoi(version); t.version < oldestVersion {
		return types.Unsupported("an upstream older than PostgreSQL 13")
	} else if walLevel != "logical" {
		return errUnfit("the upstream's wal_level is %s, and a source needs logical", walLevel).
			WithHint("Run ALTER SYSTEM SET wal_level = logical upstream, and restart it.")
	}
	return nil
}

func (t *table) find(ctx context.Context, c conn, name string) error {
	var oid, kind, inherited, unlogged string
	err := c.scan(ctx, `SELECT oid, format('%s.%I', relnamespace::regnamespace, relname), relkind, EXISTS (SELECT FROM pg_inherits WHERE inhparent = c.oid)
		FROM pg_class c WHERE oid = to_regclass(`+literal(name)+`)`, &oid, &t.name, &kind, &inherited)
	number, _ := strconv.ParseUint(oid, 10, 32)
	switch t.oid, t.partitioned = uint32(number), kind == "p"; {
	case err != nil:
		return err
	case oid == "":
		return types.Errorf(types.UndefinedTable, "the upstream has no table %s", name).WithHint(`Write its name as in SQL: 'crm."Profiles"'.`)
	case kind != "r" && !t.partitioned:
		return types.Errorf(types.WrongObjectType, "the upstream's %s is not a table", t.name)
	case inherited == yes && !t.partitioned:
		return types.Unsupported("following a table that others inherit from").WithHint("Make a source for each table that inherits from %s.", t.name)
	}
	err = c.scan(ctx, "SELECT oid::regclass FROM pg_class WHERE oid IN ("+t.parts()+") AND (relpersistence <> 'p' OR relkind = 'f')", &unlogged)
	if unlogged != "" {
		return errUnfit("the upstream's table %s is unlogged or foreign, so its changes cannot be replicated", unlogged)
	}
	return err
}

func (t *table) matchColumns(ctx context.Context, c conn, stream *catalog.Relation, original connector.Names) error {
	rows, err := c.query(ctx, fmt.Sprintf("SELECT attname, attgenerated FROM pg_attribute WHERE attrelid = %d AND attnum > 0 AND NOT attisdropped", t.oid))
	if err != nil {
		return err
	}
	var offered []string
	for _, row := range rows {
		offered = append(offered, row[0])
	}
	taken := map[string]bool{}
	for i := range stream.Columns {
		taken[upstreamName(stream, i, original, offered)] = true
	}
	for _, row := range rows {
		name, generated := row[0], row[1]
		if !taken[name] || isMetadata(name) {
			continue
		} else if generated != "" && (generated != "s" || t.version < generatedVersion) {
			return types.Errorf(types.FeatureNotSupported, "the upstream does not replicate the generated column %q", name).
				WithHint("Compute it in a view. PostgreSQL 18 and later replicate stored generated columns.")
		}
		t.columns = append(t.columns, name)
	}
	_, err = newLayout(stream, original, t.columns)
	return err
}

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
func (t *table) checkPublication(ctx context.Context, c conn, s *settings) error {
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

func literals(values []string) string {
	values = slices.Clone(values)
	for i, value := range values {
		values[i] = literal(value)
	}
	return strings.Join(values, ", ")
}
