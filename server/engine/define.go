package engine

import (
	"context"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// define runs a statement that changes the catalog.
func (s *session) define(ctx context.Context, node ast.Statement, at moment, params []*types.Vector) (pgwire.Result, error) {
	result := new(readyResult)
	var run func() error
	switch node := node.(type) {
	case *ast.CreateStream:
		result.tag, run = "CREATE STREAM", func() error { return s.createStream(ctx, node, at) }
	case *ast.CreateTable:
		result.tag, run = "CREATE TABLE", func() error { return s.createTable(ctx, node, at) }
	case *ast.CreateTableAs:
		result.tag, run = "CREATE TABLE AS", func() error { return s.createTableAs(ctx, node, at, params, result) }
	case *ast.CreateView:
		if result.tag, run = "CREATE VIEW", func() error { return s.createView(ctx, node, at) }; node.Materialized {
			result.tag = "CREATE MATERIALIZED VIEW"
		}
	case *ast.Alter:
		result.tag, run = "ALTER "+strings.ToUpper(string(node.Kind)), func() error { return s.alter(ctx, node, at) }
	case *ast.CreateConnector:
		result.tag, run = "CREATE "+strings.ToUpper(string(node.Kind)), func() error { return s.createConnector(ctx, node, at) }
	case *ast.AlterConnector:
		result.tag, run = "ALTER "+strings.ToUpper(string(node.Kind)), func() error { return s.alterConnector(ctx, node, at) }
	case *ast.CreateIndex:
		result.tag, run = "CREATE INDEX", func() error { return s.createIndex(node) }
	case *ast.DropIndex:
		result.tag, run = "DROP INDEX", s.noteNoIndexes
	case *ast.Truncate:
		result.tag, run = "TRUNCATE TABLE", func() error { return s.truncate(ctx, node, at) }
	case *ast.Comment:
		result.tag, run = "COMMENT", func() error { return s.comment(ctx, node, at) }
	case *ast.CreateRole:
		result.tag, run = "CREATE ROLE", func() error { return s.createRole(ctx, node, at) }
	case *ast.AlterRole:
		result.tag, run = "ALTER ROLE", func() error { return s.alterRole(ctx, node, at) }
	case *ast.DropRole:
		result.tag, run = "DROP ROLE", func() error { return s.dropRoles(ctx, node, at) }
	case *ast.Grant:
		result.tag, run = grantTag(node.Revoke), func() error { return s.grant(ctx, node, at) }
	case *ast.GrantRole:
		result.tag, run = grantTag(node.Revoke)+" ROLE", func() error { return s.grantRoles(ctx, node, at) }
	case *ast.CreateSecret:
		result.tag, run = "CREATE SECRET", func() error { return s.createSecret(ctx, node, at) }
	case *ast.DropSecret:
		result.tag, run = "DROP SECRET", func() error { return s.dropSecrets(ctx, node, at) }
	case *ast.Drop:
		result.tag, run = "DROP "+strings.ToUpper(string(node.Kind)), func() error { return s.drop(ctx, node, at) }
	default:
		return nil, types.Unsupported("this statement").At(node.Pos())
	}
	if err := s.checkWritable(result.tag); err != nil {
		return nil, err
	}
	return result, run()
}

func (s *session) newID() catalog.ID { return catalog.ID(s.engine.store.Reserve(1)) }

// create adds a stream or a table.
func (s *session) create(ctx context.Context, relation *catalog.Relation, at moment) error {
	if err := checkColumns(relation); err != nil {
		return err
	}
	relation.ID = s.newID()
	relation.Timeline = relation.ID
	relation.PlaceValues()
	return s.change(ctx, func(current *schema) (*schema, error) {
		if nameTaken(current.catalog, relation.Name, relation.Owner) {
			return nil, errExists(relation.Name)
		}
		return current.with(relation)
	}, at)
}

func (s *session) comment(ctx context.Context, node *ast.Comment, at moment) error {
	kind := catalog.Kind(node.Kind)
	relation, err := s.resolveOwn(node.Name, "", 0)
	if err == nil && kind != "" && !answersTo(relation, kind) {
		err = errWrongKind(relation, kind)
	}
	if err != nil {
		return err
	}
	column := relation.ColumnNamed(node.Column)
	if node.Column != "" && column == catalog.NoColumn {
		return types.Errorf(types.UndefinedColumn, "column %q of relation %q does not exist", node.Column, relation.Name)
	}
	return s.change(ctx, edit(relation, func(r *catalog.Relation) {
		if column == catalog.NoColumn {
			r.Comment = node.Text
		} else {
			r.Columns[column].Comment = node.Text
		}
	}), at)
}
