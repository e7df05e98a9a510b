package engine

import (
	"context"

	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/pgwire/copyformat"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

func (s *session) copy(ctx context.Context, node *ast.Copy, at moment) (pgwire.Result, error) {
	direction, move := copyformat.To, s.copyOut
	if node.From {
		direction, move = copyformat.From, s.copyIn
	}
	list := make([]copyformat.Option, len(node.Options))
	for i, o := range node.Options {
		list[i] = copyformat.Option{Name: o.Name, Value: o.Value, HasValue: o.HasValue, AllColumns: o.Star}
		for _, column := range o.Columns {
			list[i].Columns = append(list[i].Columns, column.Name)
		}
	}
	options, err := copyformat.NewOptions(direction, list)
	if err != nil {
		return nil, err
	}
	count, err := move(ctx, node, options, at)
	return &readyResult{tag: copyCommand, count: count, counts: true}, err
}

func (s *session) copyOut(ctx context.Context, node *ast.Copy, options pgwire.CopyOptions, at moment) (count int64, err error) {
	source, err := s.copySource(ctx, node, at)
	if err != nil {
		return 0, err
	}
	defer source.Close()
	out, err := s.client.CopyOut(source.Fields(), options)
	for err == nil {
		var batch *types.Batch
		if batch, err = source.Next(ctx); batch != nil {
			count, err = count+int64(batch.Len), out.Write(batch)
		} else if err == nil {
			return count, out.Finish()
		}
	}
	return 0, err
}

func (s *session) copySource(ctx context.Context, node *ast.Copy, at moment) (pgwire.Result, error) {
	if node.Subscribe != nil {
		return s.subscribe(node.Subscribe)
	}
	query := node.Query
	if query == nil {
		query = selectFrom(node.Table, node.Columns)
	}
	p, err := s.planFor(query, nil)
	if err != nil {
		return nil, err
	}
	return p.start(ctx, s, at, nil)
}

// selectFrom returns the query of some columns of a relation, or of all.
func selectFrom(table *ast.Table, columns []ast.Ident) *ast.Query {
	body := &ast.Select{From: []ast.Relation{table}}
	for _, column := range columns {
		body.Targets = append(body.Targets, ast.Target{At: column.At, Expr: &ast.ColumnRef{At: column.At, Name: column.Name}})
	}
	if len(columns) == 0 {
		body.Targets = []ast.Target{{Expr: &ast.Star{}}}
	}
	return &ast.Query{Body: body}
}
