package planner_test

import (
	"os"
	"testing"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		if err != nil {
			tb.Fatal(err)
		}
		return value
	}
}

// testCatalog returns the relations of testdata/schema.sql.
func testCatalog(tb testing.TB) *catalog.Catalog {
	tb.Helper()
	c := catalog.New()
	for i, statement := range must(sql.Parse(string(must(os.ReadFile("testdata/schema.sql"))(tb))))(tb) {
		relation := &catalog.Relation{ID: catalog.ID(i + 1), Shape: catalog.Shape{Key: catalog.NoColumn, Time: catalog.NoColumn}}
		switch node := statement.(type) {
		case *ast.CreateStream:
			relation.Name, relation.Kind, relation.Events = node.Name.Name, catalog.Stream, true
			addColumns(tb, relation, node.Columns)
		case *ast.CreateTable:
			relation.Name, relation.Kind = node.Name.Name, catalog.Table
			addColumns(tb, relation, node.Columns)
		case *ast.CreateView:
			relation.Name, relation.Kind, relation.Query = node.Name.Name, catalog.View, node.Text
			if node.Materialized {
				relation.Kind = catalog.MaterializedView
			}
			for _, field := range must(planner.Bind(&planner.Context{Catalog: c}, node.Query))(tb).Fields {
				relation.Columns = append(relation.Columns, catalog.Column{Name: field.Name, Type: field.Type})
			}
		}
		c = c.With(relation)
	}
	return c
}

func addColumns(tb testing.TB, relation *catalog.Relation, definitions []ast.ColumnDef) {
	tb.Helper()
	for i, definition := range definitions {
		column := catalog.Column{Name: definition.Name, Type: must(planner.ResolveType(definition.Type))(tb)}
		if definition.Default != nil {
			column.Default = definition.Default.Text
		}
		if definition.Key {
			relation.Key = i
		}
		if definition.EventTime {
			relation.Time = i
		}
		relation.Columns = append(relation.Columns, column)
	}
}
