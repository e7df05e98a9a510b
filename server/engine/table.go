package engine

import (
	"context"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

var keyless = catalog.Shape{Key: catalog.NoColumn, Time: catalog.NoColumn}

func isTemporary(name ast.Name, declared bool) bool { return declared || name.Schema == "pg_temp" }

// newTable returns nil if the table is not to be created. It is a timeline with no key and no time, so its rows stay in arrival order.
func (s *session) newTable(name ast.Name, temporary, ifNotExists bool, options []ast.Option) (*catalog.Relation, error) {
	table := &catalog.Relation{Name: name.Name, Kind: catalog.Table, Version: 1, Shape: keyless}
	if isTemporary(name, temporary) {
		if s.owner == 0 {
			s.owner, s.catalogOf = s.engine.store.Reserve(1), nil
		}
		table.Owner, s.rights.Owner = s.owner, s.owner
	}
	if create, err := s.claimName(name, table.Owner, ifNotExists); !create {
		return nil, err
	}
	// Rows are never rewritten in place, so there is no room to leave for it.
	return table, readOptions(table, options, "fillfactor")
}

func (s *session) createTable(ctx context.Context, node *ast.CreateTable, at moment) error {
	table, err := s.newTable(node.Name, node.Temporary, node.IfNotExists, node.Options)
	if table == nil || err != nil {
		return err
	}
	if err := s.defineColumns(table, node.Columns, node.Checks); err != nil {
		return err
	}
	return s.create(ctx, table, at)
}

func (s *session) createTableAs(ctx context.Context, node *ast.CreateTableAs, at moment, params []*types.Vector, result *readyResult) error {
	table, err := s.newTable(node.Name, node.Temporary, node.IfNotExists, node.Options)
	if table == nil || err != nil {
		return err
	}
	p, err := s.planFor(node.Query, params)
	if err != nil {
		return err
	}
	for _, field := range p.fields {
		table.Columns = append(table.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	if err := renameColumns(table, node.Columns); err != nil {
		return err
	}
	if err := s.create(ctx, table, at); err != nil || node.NoData {
		return err
	}
	source, err := p.start(ctx, s, at, params)
	if err != nil {
		return err
	}
	defer source.Close()
	result.tag, result.counts = "SELECT", true
	result.count, err = (&write{command: insertCommand, target: table}).writeAll(ctx, s, source, at, nil)
	return err
}

// truncate gives each table a new timeline. Clients take a stream for a table, so it empties those too.
func (s *session) truncate(ctx context.Context, node *ast.Truncate, at moment) error {
	for _, name := range node.Names {
		if r, err := s.resolveOwn(name, "", 0); err != nil {
			return err
		} else if r.Kind == catalog.Stream {
			if err := s.deleteAll(ctx, name, at); err != nil {
				return err
			}
			continue
		}
		table, err := s.resolveOwn(name, catalog.Table, 0)
		if err != nil {
			return err
		}
		timeline := s.newID()
		if err := s.change(ctx, edit(table, func(r *catalog.Relation) { r.Timeline = timeline }), at); err != nil {
			return err
		}
	}
	return nil
}

// deleteAll empties a stream as DELETE does, so that its views follow and KNOWN AT still sees the rows.
func (s *session) deleteAll(ctx context.Context, stream ast.Name, at moment) error {
	p, err := s.planFor(&ast.Delete{At: stream.At, Table: &ast.Table{Name: stream}}, nil)
	if err == nil {
		_, err = p.execute(ctx, s, at, nil)
	}
	return err
}

func (s *session) dropTemporary(ctx context.Context) error {
	if s.owner == 0 {
		return nil
	}
	at, err := s.startStatement(ctx)
	if err != nil {
		return err
	}
	return s.dropAll(ctx, s.catalog().Temporary(s.owner), at)
}
