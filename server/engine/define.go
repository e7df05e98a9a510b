package engine

import (
	"context"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// define runs a statement that changes the catalog.
func (s *session) define(ctx context.Context, node ast.Statement, at moment) (pgwire.Result, error) {
	var tag string
	var run func() error
	switch node := node.(type) {
	case *ast.CreateStream:
		tag, run = "CREATE STREAM", func() error { return s.createStream(ctx, node, at) }
	case *ast.CreateView:
		if tag, run = "CREATE VIEW", func() error { return s.createView(ctx, node, at) }; node.Materialized {
			tag = "CREATE MATERIALIZED VIEW"
		}
	case *ast.Drop:
		tag, run = "DROP "+strings.ToUpper(string(node.Kind)), func() error { return s.drop(ctx, node, at) }
	default:
		return nil, types.Unsupported(commandName(node)).At(node.Pos())
	}
	if err := s.checkWritable(tag); err != nil {
		return nil, err
	}
	return &readyResult{tag: tag}, run()
}

// commandName names a statement that parses but does not run.
func commandName(node ast.Statement) string {
	switch node.(type) {
	case *ast.CreateTable, *ast.CreateTableAs:
		return "CREATE TABLE"
	case *ast.Truncate:
		return "TRUNCATE"
	case *ast.AlterStream:
		return "ALTER STREAM"
	case *ast.Comment:
		return "COMMENT ON"
	case *ast.ShowCreate:
		return "SHOW CREATE"
	case *ast.Update:
		return "UPDATE"
	case *ast.Delete:
		return "DELETE"
	case *ast.Erase:
		return "ERASE"
	case *ast.Declare, *ast.Fetch, *ast.Close:
		return "a cursor"
	}
	return "this statement"
}

func errExists(name string) error {
	return types.Errorf(types.DuplicateTable, "relation %q already exists", name)
}

// claimName reports whether a relation is to be created under a name.
func (s *session) claimName(name ast.Name, ifNotExists bool) (bool, error) {
	switch {
	case name.Schema != "" && name.Schema != "public":
		return false, types.Errorf(types.InvalidSchemaName, "schema %q does not exist, or is not for users' relations", name.Schema).At(name.Pos())
	case s.schema().catalog.Named(name.Name) == nil:
		return true, nil
	case !ifNotExists:
		return false, errExists(name.Name)
	}
	s.notice(types.DuplicateTable, "relation %q already exists, skipping", name.Name)
	return false, nil
}

func (s *session) newID() catalog.ID { return catalog.ID(s.engine.store.Reserve(1)) }

func (s *session) create(ctx context.Context, relation *catalog.Relation, view *plan.View, at moment) error {
	if len(relation.Columns) > types.MaxColumns {
		return types.Errorf(types.TooManyColumns, "a relation can have at most %d columns", types.MaxColumns)
	}
	for i, column := range relation.Columns {
		if relation.ColumnNamed(column.Name) != i {
			return types.Errorf(types.DuplicateColumn, "column %q specified more than once", column.Name).WithHint("Give each column its own name.")
		}
	}
	ownsTimeline := relation.Timeline != 0 && !s.schema().hasTimeline(relation.Timeline)
	return s.transaction.change(ctx, schemaChange{relation: relation, view: view, ownsTimeline: ownsTimeline}, at.committed)
}

func refuseOptions(options []ast.Option) error {
	if len(options) > 0 {
		return types.Unsupported("the option " + options[0].Name).At(options[0].Pos())
	}
	return nil
}
