package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// rowWriter is the one way in for a relation's rows: it enforces the constraints,
// gives each row its key and arrival number, and hands it to the views.
type rowWriter struct {
	session  *session
	relation *catalog.Relation
	layout   []plan.Slot
	env      eval.Env
	checks   []eval.Expr
	views    *maintain.Writer
	rows     storage.Rows
	noTimes  []int64
}

// writerOf returns a writer for the current statement.
func (s *session) writerOf(relation *catalog.Relation, at moment) (*rowWriter, error) {
	if s.writersSchema != s.schema() {
		s.writers, s.writersSchema = map[catalog.ID]*rowWriter{}, s.schema()
	}
	w := s.writers[relation.ID]
	if w == nil {
		var err error
		if w, err = s.newRowWriter(relation); err != nil {
			return nil, err
		}
		s.writers[relation.ID] = w
	}
	w.env.Now = at.now
	w.env.Begin()
	s.transaction.noteWrite(relation)
	return w, nil
}

func (s *session) newRowWriter(relation *catalog.Relation) (*rowWriter, error) {
	w := &rowWriter{session: s, relation: relation, layout: plan.Layout(relation)}
	// A constraint must mean the same to every writer, whatever its time zone.
	w.env.Env, w.rows.Keys = scalar.Env{Zone: time.UTC, Session: s}, types.NewVector(types.Bytea)
	binder := planner.NewRowBinder(planningContext(s.schema().catalog, time.UTC), relation, "")
	for _, check := range relation.Checks {
		node, err := sql.ParseExpr(check.Condition)
		if err != nil {
			return nil, err
		}
		condition, err := binder.Condition(planner.CheckClause, node)
		if err != nil {
			return nil, err
		}
		compiled, err := eval.Compile(eval.NewScope(&w.env, binder.Columns), condition)
		if err != nil {
			return nil, err
		}
		w.checks = append(w.checks, compiled)
	}
	var err error
	w.views, err = maintain.NewWriter(relation.Timeline, s.schema().views)
	return w, err
}

// add writes rows that have the relation's columns. If there is one row, an error shows it.
func (w *rowWriter) add(ctx context.Context, batch *types.Batch) error {
	err := w.validate(batch)
	if err == nil {
		err = w.arrange(batch)
	}
	if err == nil {
		first := w.session.engine.store.Reserve(batch.Len)
		w.rows.Arrivals = vec.Sized(w.rows.Arrivals, batch.Len)
		for i := range w.rows.Arrivals {
			w.rows.Arrivals[i] = first + int64(i)
		}
		err = w.views.Add(ctx, w.session.transaction.writes, &w.rows)
	}
	if batch.Len == 1 && maintain.IsBadRow(err) {
		return types.AsError(err).WithDetail("Failing row contains (%s).", w.describeRow(batch))
	}
	return err
}

func (w *rowWriter) validate(batch *types.Batch) error {
	r := w.relation
	for i, column := range r.Columns {
		if column.NotNull && slices.Contains(batch.Columns[i].Nulls, true) {
			return types.Errorf(types.NotNullViolation, "null value in column %q of relation %q violates not-null constraint", column.Name, r.Name)
		}
	}
	if r.Time != catalog.NoColumn && slices.ContainsFunc(batch.Columns[r.Time].Ints, types.IsInfinite) {
		return types.Errorf(types.DatetimeFieldOverflow, "the event time in column %q of relation %q must be finite", r.Columns[r.Time].Name, r.Name)
	}
	for i, check := range w.checks {
		passed, err := check.Eval(batch)
		if err != nil {
			return err
		}
		for row, value := range passed.Ints {
			if value == 0 && !passed.IsNull(row) {
				return types.Errorf(types.CheckViolation, "new row for relation %q violates check constraint %q", r.Name, r.Checks[i].Name)
			}
		}
	}
	return nil
}

// arrange lays a batch out as the rows of the relation's timeline, all but their arrival numbers.
func (w *rowWriter) arrange(batch *types.Batch) error {
	var key []*types.Vector
	if w.relation.Key != catalog.NoColumn {
		key = batch.Columns[w.relation.Key : w.relation.Key+1]
	}
	if w.relation.Time != catalog.NoColumn {
		w.rows.Times = batch.Columns[w.relation.Time].Ints
	} else {
		w.noTimes = vec.Filled(w.noTimes, batch.Len, 0)
		w.rows.Times = w.noTimes
	}
	w.rows.Columns = w.rows.Columns[:0]
	for i, slot := range w.layout {
		if slot.Kind == plan.SlotValue {
			w.rows.Columns = append(w.rows.Columns, batch.Columns[i])
		}
	}
	return maintain.EncodeKeys(w.rows.Keys, key, batch.Len)
}

// describeRow lists the values of a batch's first row, cutting long ones short.
func (w *rowWriter) describeRow(batch *types.Batch) string {
	const longest = 64
	values := make([]string, len(batch.Columns))
	for i, column := range batch.Columns {
		if values[i] = "null"; !column.IsNull(0) {
			values[i] = string(types.TextFormatter(w.relation.Columns[i].Type)(nil, column, 0, w.session.Zone()))
		}
		if len(values[i]) > longest {
			values[i] = strings.ToValidUTF8(values[i][:longest], "") + "..."
		}
	}
	return strings.Join(values, ", ")
}

// firstBadRow applies a step to a batch. If that fails on the rows' values, it finds the first row that fails
// alone, and returns that with its error. The statement is lost by then, so applying rows twice does no harm.
func firstBadRow(batch *types.Batch, step func(*types.Batch) error) (int, error) {
	err := step(batch)
	if batch.Len == 1 || !maintain.IsBadRow(err) {
		return 0, err
	}
	var one types.Batch
	for row := range batch.Len {
		if err := step(vec.Slice(&one, batch, row, row+1)); err != nil {
			return row, err
		}
	}
	return 0, err
}
