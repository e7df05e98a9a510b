package engine

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
)

var showCreateFields = textFields("name", "create_sql")

func (s *session) showCreate(node *ast.ShowCreate) (pgwire.Result, error) {
	relation, err := s.resolveVisible(node.Name, catalog.Kind(node.Kind), node.Version)
	if err != nil {
		return nil, err
	}
	result := newTextResult("SHOW", showCreateFields)
	result.addRow(relation.Name, createStatement(s.catalog(), relation))
	return result, nil
}

// createStatement returns the statement that would create a relation as it is now.
func createStatement(c *catalog.Catalog, r *catalog.Relation) string {
	if r.Connector != nil {
		return connectorStatement(r, c.ByID(r.Inputs[0].ID))
	}
	kind := strings.ToUpper(string(r.Kind))
	if r.Owner != 0 {
		kind = "TEMPORARY " + kind
	}
	head := "CREATE " + kind + " " + sql.QuoteIdent(r.Name)
	var items []string
	if r.Query == "" {
		for i := range r.Columns {
			items = append(items, columnDefinition(r, i))
		}
		for _, check := range r.Checks {
			items = append(items, fmt.Sprintf("CONSTRAINT %s CHECK (%s)", sql.QuoteIdent(check.Name), check.Condition))
		}
		return head + " (\n  " + strings.Join(items, ",\n  ") + "\n)" + withClause(r)
	}
	if slices.ContainsFunc(r.Columns, func(column catalog.Column) bool { return column.Selected != "" }) {
		for _, column := range r.Columns {
			items = append(items, sql.QuoteIdent(column.Name))
		}
		head += " (" + strings.Join(items, ", ") + ")"
	}
	return head + withClause(r) + " AS\n" + r.Query
}

func columnDefinition(r *catalog.Relation, i int) string {
	column := r.Columns[i]
	text := sql.QuoteIdent(column.Name) + " " + column.Type.String()
	switch {
	case i == r.Key:
		text += " KEY"
	case i == r.Time:
		text += " EVENT TIME"
	case column.EventID:
		text += " EVENT ID"
	case column.NotNull:
		text += " NOT NULL"
	}
	if column.Default != "" {
		text += " DEFAULT " + column.Default
	}
	return text
}

func withClause(r *catalog.Relation) string {
	var options []string
	if r.Version > 1 && r.Kind != catalog.View && r.Kind != catalog.Table {
		options = append(options, fmt.Sprint("version = ", r.Version))
	}
	if r.Options.NoIndex {
		options = append(options, "index = false")
	}
	if lateness := r.Options.MaxLateness; lateness != nil {
		options = append(options, "max_lateness = '"+plan.FormatLength(*lateness)+"'")
	}
	if r.Options.Retention != 0 {
		options = append(options, "retention = '"+plan.FormatLength(r.Options.Retention)+"'")
	}
	if options == nil {
		return ""
	}
	return " WITH (" + strings.Join(options, ", ") + ")"
}

func connectorStatement(r, input *catalog.Relation) string {
	near, far := " INTO ", " FROM "
	if r.Kind == catalog.Sink {
		near, far = far, near
	}
	if input.Superseded {
		far = " VERSION " + strconv.Itoa(input.Version) + far
	}
	var options []string
	for _, option := range r.Connector.Options {
		value := sql.QuoteText(option.Value)
		if option.Secret {
			value = "SECRET " + sql.QuoteIdent(option.Value)
		}
		options = append(options, option.Name+" = "+value)
	}
	return "CREATE " + strings.ToUpper(string(r.Kind)) + " " + sql.QuoteIdent(r.Name) + near + sql.QuoteIdent(input.Name) +
		far + strings.ToUpper(r.Connector.System) + " (" + strings.Join(options, ", ") + ")"
}
