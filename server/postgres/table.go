package postgres

import (
	"context"
	"fmt"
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

// inspect finds a table and checks all that following it needs. It changes nothing upstream.
func (s *sourceOptions) inspect(ctx context.Context, c conn, stream *catalog.Relation) (*table, error) {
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
