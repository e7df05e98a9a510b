package engine

import (
	"context"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage/pace"
)

func (s *session) copyIn(ctx context.Context, node *ast.Copy, options pgwire.CopyOptions, at moment) (int64, error) {
	target, err := planner.ResolveTarget(s.catalog(), node.Table, "copy to")
	if err == nil {
		err = s.checkPrivilege(target, catalog.Insert)
	}
	if err != nil {
		return 0, err
	}
	if err := s.checkWritable("COPY FROM"); err != nil {
		return 0, err
	}
	load, err := s.newLoad(node, target, at)
	if err != nil {
		return 0, err
	}
	if options.Rejects() {
		return s.copyInRejecting(ctx, load, target, options, at)
	}
	if load.writer, err = s.startWriting(ctx, target, copyCommand, at); err != nil {
		return 0, err
	}
	defer load.writer.stop()
	in, err := s.client.CopyIn(target.Name, load.fields, options)
	if err != nil {
		return 0, err
	}
	var pacer pace.Pacer
	defer pacer.Close()
	for {
		pacer.GiveWay()
		batch, err := in.Next(ctx)
		if err != nil {
			return 0, err
		} else if batch == nil {
			return load.writer.finish(ctx)
		}
		if row, err := firstBadRow(batch, func(rows *types.Batch) error { return load.addInPieces(ctx, rows) }); maintain.IsBadRow(err) {
			return 0, types.AsError(err).Within("COPY %s, line %d", target.Name, in.Line(row))
		} else if err != nil {
			return 0, err
		}
	}
}

// load turns the rows of a COPY into those of its relation.
type load struct {
	fields []types.Field
	// complete adds the defaults and puts the columns in order.
	complete    *eval.List
	where       *eval.Filter
	whole, kept *types.Batch
	writer      *rowWriter
}

func (s *session) newLoad(node *ast.Copy, target *catalog.Relation, at moment) (*load, error) {
	ordinals, err := planner.ResolveColumns(target, node.Columns)
	if err != nil {
		return nil, err
	}
	l, binder := &load{whole: new(types.Batch), kept: target.NewBatch()}, planner.NewRowBinder(s.planningContext(nil, false), target, "")
	var given []*plan.Column
	values := make([]plan.Expr, len(target.Columns))
	for _, ordinal := range ordinals {
		column := binder.Columns[ordinal]
		l.fields, given, values[ordinal] = append(l.fields, types.Field{Name: column.Name, Type: column.T}), append(given, column), column
	}
	for i := range values {
		if values[i] == nil {
			if values[i], err = binder.Default(&target.Columns[i]); err != nil {
				return nil, err
			}
		}
	}
	env := s.rowEnv(at, nil)
	env.Divisible = true
	if l.complete, err = eval.CompileList(eval.NewScope(env, given), values); err != nil {
		return nil, err
	}
	if node.Where != nil {
		condition, err := binder.Condition(planner.CopyWhereClause, node.Where)
		if err != nil {
			return nil, err
		}
		if l.where, err = eval.CompileFilter(eval.NewScope(env, binder.Columns), plan.Conjuncts(condition)); err != nil {
			return nil, err
		}
	}
	return l, nil
}

// addInPieces takes fewer rows at a time if their defaults are large.
func (l *load) addInPieces(ctx context.Context, given *types.Batch) error {
	err := l.add(ctx, given)
	if eval.IsCrowded(err) {
		return eval.Halve(0, given.Len, func(lo, hi int) error { return l.addInPieces(ctx, vec.Slice(new(types.Batch), given, lo, hi)) })
	}
	return err
}

func (l *load) add(ctx context.Context, given *types.Batch) (err error) {
	batch := l.whole
	if batch.Columns, err = l.complete.Eval(given); err != nil {
		return err
	}
	if batch.Len = given.Len; l.where != nil {
		rows, err := l.where.Select(batch)
		if err != nil || len(rows) == 0 {
			return err
		}
		vec.GatherAll(l.kept.Columns, batch.Columns, rows)
		batch, l.kept.Len = l.kept, len(rows)
	}
	_, err = l.writer.add(ctx, batch)
	return err
}
