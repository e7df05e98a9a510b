package engine

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// createIndex checks the statement and builds nothing. An index that is
// not unique changes no result, and pandas asks for one with every table.
func (s *session) createIndex(node *ast.CreateIndex) error {
	relation, err := s.resolveOwn(node.Table, "", 0)
	if err != nil {
		return err
	}
	if relation.Kind == catalog.View {
		return types.Errorf(types.WrongObjectType, "cannot create index on relation %q", relation.Name).WithDetail("It is a view.")
	}
	for _, column := range node.Columns {
		if relation.ColumnNamed(column.Name) == catalog.NoColumn {
			return types.Errorf(types.UndefinedColumn, "column %q does not exist", column.Name)
		}
	}
	return s.noteNoIndexes()
}

func (s *session) noteNoIndexes() error {
	s.notice(types.SuccessfulCompletion, "Lookback keeps no secondary indexes, so this statement has no effect")
	return nil
}
