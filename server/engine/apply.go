package engine

import (
	"context"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/server/apply"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/ast"
)

var applyFields = textFields("action", "kind", "name", "detail")

// apply runs APPLY. With PLAN it is a rehearsal: the same statements run, no view is filled, and all is undone.
func (s *session) apply(ctx context.Context, node *ast.Apply) (pgwire.Result, error) {
	if t := &s.transaction; node.Plan {
		before, err := t.savepoint(ctx)
		if err != nil {
			return nil, err
		}
		defer t.rollbackTo(before)
		t.rehearsing = true
	}
	steps, err := apply.Run(&applying{session: s, ctx: ctx}, node)
	result := newTextResult("APPLY", applyFields)
	for _, step := range steps {
		result.addRow(string(step.Action), step.Kind, step.Name, step.Detail)
	}
	return result, err
}

// applying implements apply.Session.
type applying struct {
	*session
	ctx context.Context
	// parsed is the size of the trees so far.
	parsed int
}

func (a *applying) Parse(text string) ([]ast.Statement, error) {
	earlier := a.parsed
	return sql.ParseWithin(text, func(bytes int) error {
		a.parsed = max(a.parsed, earlier+bytes)
		return a.exchange.trees.Raise(a.ctx, a.parsed, "the definitions")
	})
}

func (a *applying) Catalog() *catalog.Catalog { return a.schema().catalog }

func (a *applying) Binder(relation *catalog.Relation) *planner.RowBinder {
	return a.checkBinder(relation)
}

func (a *applying) Describe(node ast.Statement) (*catalog.Relation, error) {
	if stream, ok := node.(*ast.CreateStream); ok {
		return a.defineStream(stream)
	}
	written := node.(*ast.CreateTable)
	table := &catalog.Relation{Name: written.Name.Name, Kind: catalog.Table, Shape: keyless}
	return table, a.defineColumns(table, written.Columns, written.Checks)
}

func (a *applying) Run(node ast.Statement) error {
	at, err := a.startStatement(a.ctx)
	if err == nil {
		_, err = a.define(a.ctx, node, at, nil)
	}
	return err
}

func (a *applying) Drop(relations []*catalog.Relation) error {
	if err := a.checkWritable("APPLY"); err != nil {
		return err
	}
	at, err := a.startStatement(a.ctx)
	if err != nil {
		return err
	}
	return a.dropAll(a.ctx, relations, at)
}
