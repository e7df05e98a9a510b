package engine

import (
	"context"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (s *session) createStream(ctx context.Context, node *ast.CreateStream, at moment) error {
	if create, err := s.claimName(node.Name, 0, node.IfNotExists); !create {
		return err
	}
	stream, err := s.defineStream(node)
	if err != nil {
		return err
	}
	return s.create(ctx, stream, at)
}

func (s *session) defineStream(node *ast.CreateStream) (*catalog.Relation, error) {
	stream := &catalog.Relation{Name: node.Name.Name, Kind: catalog.Stream, Version: 1, Events: true}
	if err := readOptions(stream, node.Options, slices.Insert(alterableOptions(), 0, "version")...); err != nil {
		return nil, err
	}
	if err := s.defineColumns(stream, node.Columns, node.Checks); err != nil {
		return nil, err
	}
	return stream, assignKeyAndTime(stream, node)
}

// assignKeyAndTime finds the key and the event time, and holds them to their rules.
func assignKeyAndTime(stream *catalog.Relation, node *ast.CreateStream) (err error) {
	if stream.Key, err = findMarked(node, "KEY", "user_id text KEY", func(c ast.ColumnDef) bool { return c.Key }); err != nil {
		return err
	}
	if stream.Time, err = findMarked(node, "EVENT TIME", "ts timestamptz EVENT TIME", func(c ast.ColumnDef) bool { return c.EventTime }); err != nil {
		return err
	}
	key, eventTime := &stream.Columns[stream.Key], &stream.Columns[stream.Time]
	key.NotNull, eventTime.NotNull = true, true
	switch t := eventTime.Type.Base(); {
	case t != types.TimestampTZ && t != types.Timestamp:
		return errBadColumn(node.Columns[stream.Time], "the EVENT TIME column must be timestamptz or timestamp, and %q is %s", eventTime.Name, t)
	case key == eventTime:
		return errBadColumn(node.Columns[stream.Key], "the KEY and the EVENT TIME must be different columns, and both are %q", key.Name)
	case !key.Type.Ordered():
		return errBadColumn(node.Columns[stream.Key], "the KEY column must be of a type that can be compared, and %q is %s", key.Name, key.Type)
	}
	return assignEventID(stream, node)
}

func assignEventID(stream *catalog.Relation, node *ast.CreateStream) error {
	isID := func(c ast.ColumnDef) bool { return c.EventID }
	if !slices.ContainsFunc(node.Columns, isID) {
		return nil
	}
	i, err := findMarked(node, "EVENT ID", "", isID)
	if err != nil {
		return err
	}
	id := &stream.Columns[i]
	if id.EventID, id.NotNull = true, true; i == stream.Key || i == stream.Time || !id.Type.Ordered() {
		return errBadColumn(node.Columns[i], "the EVENT ID must be a column of its own, of a type that can be compared, and %q is not", id.Name)
	}
	return nil
}

func findMarked(node *ast.CreateStream, mark, example string, has func(ast.ColumnDef) bool) (int, error) {
	first := slices.IndexFunc(node.Columns, has)
	if first < 0 {
		return 0, errBadColumn(node.Name, "a stream needs exactly one %s column, and %q has none", mark, node.Name.Name).
			WithHint("Mark one, as in %s.", example)
	}
	column, later := node.Columns[first], node.Columns[first+1:]
	if second := slices.IndexFunc(later, has); second >= 0 {
		return 0, errBadColumn(later[second], "a stream needs exactly one %s column, and both %q and %q are marked", mark, column.Name, later[second].Name).
			WithHint("Mark only one. A materialized view can group by any columns.")
	}
	if column.Null {
		return 0, errBadColumn(column, "the %s column cannot be nullable, and %q is declared NULL", mark, column.Name)
	}
	return first, nil
}
