package system

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

//go:embed schema/*.sql
var schemaFiles embed.FS

// The ID of a relation of pg_catalog or information_schema is this plus its OID.
const firstPostgresID = firstID + 1<<32

// postgresRelations reads the files in schema. It panics on a mistake there, as regexp.MustCompile does.
var postgresRelations = sync.OnceValue(func() (relations []*catalog.Relation) {
	for _, name := range []string{"schema/pg_catalog.sql", "schema/views.sql"} {
		var err error
		if relations, err = appendDeclared(relations, name); err != nil {
			panic(fmt.Sprintf("system: %s: %v", name, err))
		}
	}
	return relations
})

func appendDeclared(relations []*catalog.Relation, file string) ([]*catalog.Relation, error) {
	text, err := schemaFiles.ReadFile(file)
	if err != nil {
		return nil, err
	}
	statements, err := sql.Parse(string(text))
	if err != nil {
		return nil, err
	}
	earlier := catalog.New(append(ownRelations(), relations...)...)
	for _, statement := range statements {
		r := &catalog.Relation{System: true, Shape: catalog.Shape{Key: catalog.NoColumn, Time: catalog.NoColumn}}
		switch node := statement.(type) {
		case *ast.CreateTable:
			err = declareTable(r, node)
		case *ast.CreateView:
			err = declareView(r, node, earlier)
		}
		if err != nil {
			return nil, err
		}
		relations = append(relations, r)
	}
	return relations, nil
}

func identify(r *catalog.Relation, kind catalog.Kind, name ast.Name, options []ast.Option) error {
	oid, err := strconv.Atoi(options[0].Value)
	r.ID, r.Kind, r.Name = firstPostgresID+catalog.ID(oid), kind, name.Schema+"."+name.Name
	return err
}

func declareTable(r *catalog.Relation, node *ast.CreateTable) error {
	for _, def := range node.Columns {
		t, err := planner.ResolveType(def.Type)
		if err != nil {
			return err
		}
		r.Columns = append(r.Columns, catalog.Column{Name: def.Name, Type: t})
		r.Values = append(r.Values, catalog.Value{Type: t, Missing: usualValue(t, def.Default)})
	}
	return identify(r, catalog.Table, node.Name, node.Options)
}

// usualValue returns the text that a column has where a row leaves it out, or nil for NULL.
func usualValue(t types.Type, written *ast.SourceExpr) *[]byte {
	switch {
	case written != nil:
		if literal, ok := written.Expr.(*ast.Literal); ok && literal.Kind != ast.Null {
			return new([]byte(literal.Text))
		}
	case t == types.Char:
		return new([]byte{})
	case slices.Contains([]types.Type{types.Bool, types.Int2, types.Int4, types.Float4, types.OID, types.RegProc}, t):
		return new([]byte("0"))
	}
	return nil
}

func declareView(r *catalog.Relation, node *ast.CreateView, tables *catalog.Catalog) error {
	bound, err := planner.Bind(&planner.Context{Catalog: tables}, node.Query)
	if err != nil {
		return err
	}
	for _, field := range bound.Fields {
		r.Columns = append(r.Columns, catalog.Column{Name: field.Name, Type: field.Type})
	}
	r.Query = node.Text
	return identify(r, catalog.View, node.Name, node.Options)
}

// row holds the text of some of a table's columns, by name. Except in a text column, the empty text stands for the usual value.
type row map[string]string

// postgresTables has the source of the rows of each table that is not empty.
var postgresTables = map[string]func(*directory) []row{
	"pg_catalog.pg_am":           accessMethodRows,
	"pg_catalog.pg_attrdef":      defaultRows,
	"pg_catalog.pg_attribute":    attributeRows,
	"pg_catalog.pg_auth_members": membershipRows,
	"pg_catalog.pg_class":        classRows,
	"pg_catalog.pg_collation":    collationRows,
	"pg_catalog.pg_constraint":   constraintRows,
	"pg_catalog.pg_database":     func(d *directory) []row { return []row{{"datname": d.Session.Database()}} },
	"pg_catalog.pg_description":  descriptionRows,
	"pg_catalog.pg_get_keywords": keywordRows,
	"pg_catalog.pg_language":     func(*directory) []row { return []row{{"oid": "12", "lanname": "internal"}} },
	"pg_catalog.pg_namespace":    namespaceRows,
	"pg_catalog.pg_proc":         procRows,
	"pg_catalog.pg_roles":        roleRows,
	"pg_catalog.pg_settings":     settingRows,
	"pg_catalog.pg_tablespace":   func(*directory) []row { return []row{{"oid": "1663", "spcname": "pg_default"}} },
	"pg_catalog.pg_type":         typeRows,
}

func postgresRows(table *catalog.Relation, state *State) (*types.Batch, error) {
	var rows []row
	if source := postgresTables[table.Name]; source != nil {
		rows = source(newDirectory(state))
	}
	batch := &types.Batch{Len: len(rows)}
	for i, column := range table.Columns {
		out, parse := types.NewVector(column.Type), types.TextParser(column.Type)
		usual := types.NewVector(column.Type)
		if text := table.Values[i].Missing; text == nil {
			usual.AppendNull()
		} else if err := parse(usual, *text, time.UTC); err != nil {
			return nil, err
		}
		for _, r := range rows {
			if text, given := r[column.Name]; !given || text == "" && column.Type != types.Text {
				out.AppendRow(usual, 0)
			} else if column.Type == types.RegProc {
				out.AppendReference(inputFunctions[text], text)
			} else if err := parse(out, []byte(text), time.UTC); err != nil {
				return nil, err
			}
		}
		batch.Columns = append(batch.Columns, out)
	}
	return batch, nil
}

func digits[T int | int16 | int32 | int64 | uint32](x T) string {
	return strconv.FormatInt(int64(x), 10)
}

// arrayOf returns the text of an array, or for no elements, the empty text.
func arrayOf(elements []string) string {
	if len(elements) == 0 {
		return ""
	}
	array := textArray(elements)
	return string(types.TextFormatter(array.Type)(nil, array, 0, nil))
}

func textArray(elements []string) *types.Vector {
	list, array := types.NewVector(types.Text), types.NewVector(types.ArrayOf(types.Text))
	for _, element := range elements {
		list.AppendString(element)
	}
	array.AppendData(types.AppendArray(nil, list, 0, list.Len()))
	return array
}
