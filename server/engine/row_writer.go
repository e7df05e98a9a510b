package engine

import (
	"context"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/eval"
	"github.com/lookbackdb/lookback/exec/maintain"
	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/server/system"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// rowWriter is the one way in for a relation's rows. It enforces the constraints, sets aside
// late and repeated rows, gives the rest their keys and arrival numbers, and hands them to the views.
type rowWriter struct {
	session  *session
	relation *catalog.Relation
	env      eval.Env
	checks   []eval.Expr
	views    *maintain.Writer
	retries  *maintain.Retries // nil without an EVENT ID

	rows              storage.Rows
	arrivals, noTimes []int64
	// timely and fresh hold what is left of a batch after each sifting.
	timely, fresh *types.Batch
	kept          []int32
	writing
}

// writing is a rowWriter's part in one statement.
type writing struct {
	command string
	at      moment
	// lateBefore is the earliest event time accepted.
	lateBefore int64
	// before is the stream, and mark the transaction, as they were before the statement. Only retries need them.
	// A statement that rejects rows moves before on, whenever a row may repeat one that it has written.
	before *storage.Snapshot
	mark   storage.Savepoint

	// rejecting says that the statement goes on after a bad row: see rejectingWriter.
	rejecting bool

	batches, count, late, repeated int64
}

// startWriting returns a writer for the current statement, which then calls finish if all went well, and stop.
func (s *session) startWriting(ctx context.Context, relation *catalog.Relation, command string, at moment) (w *rowWriter, err error) {
	t := &s.transaction
	if s.writersSchema != t.schema {
		s.writers, s.writersSchema = map[catalog.ID]*rowWriter{}, t.schema
	}
	if w = s.writers[relation.ID]; w == nil {
		if w, err = s.newRowWriter(relation); err != nil {
			return nil, err
		}
		s.writers[relation.ID] = w
	}
	w.env.Now, w.writing = at.now, writing{command: command, at: at, lateBefore: t.lateBefore(relation, command, at)}
	w.env.Begin()
	t.noteWrite(relation.ID, command == updateCommand || command == deleteCommand)
	if w.retries != nil {
		if w.mark, err = t.writes.Savepoint(ctx); err == nil {
			w.before, err = t.writes.Over(ctx, at.committed)
		}
	}
	return w, err
}

func (s *session) newRowWriter(relation *catalog.Relation) (w *rowWriter, err error) {
	w = &rowWriter{session: s, relation: relation, timely: relation.NewBatch(), fresh: relation.NewBatch()}
	// A constraint must mean the same to every writer, whatever its time zone.
	w.env.Env, w.rows.Keys = scalar.Env{Zone: time.UTC, Session: s}, types.NewVector(types.Bytea)
	if relation.EventID() != catalog.NoColumn {
		w.retries = &maintain.Retries{Stream: relation}
	}
	for _, value := range relation.Values {
		w.rows.Columns = append(w.rows.Columns, types.NewVector(value.Type))
	}
	binder := s.checkBinder(relation)
	for _, check := range relation.Checks {
		condition, err := binder.Check(check.Condition)
		if err != nil {
			return nil, err
		}
		compiled, err := eval.Compile(eval.NewScope(&w.env, binder.Columns), condition)
		if err != nil {
			return nil, err
		}
		w.checks = append(w.checks, compiled)
	}
	w.views, err = s.transaction.operators().Writer(relation.Timeline)
	return w, err
}

func (s *session) checkBinder(relation *catalog.Relation) *planner.RowBinder {
	return planner.NewRowBinder(planningContext(s.catalog(), time.UTC), relation, "")
}

// add writes rows that have the relation's columns, and returns those that it stored. If there is one row, an error shows it.
func (w *rowWriter) add(ctx context.Context, batch *types.Batch) (*types.Batch, error) {
	stored, err := w.sift(ctx, batch)
	if err == nil && stored.Len > 0 {
		first := w.session.engine.store.Reserve(stored.Len)
		w.arrivals = vec.Sized(w.arrivals, stored.Len)
		for i := range w.arrivals {
			w.arrivals[i] = first + int64(i)
		}
		w.rows.Arrivals, w.batches, w.count = w.arrivals, w.batches+1, w.count+int64(stored.Len)
		w.session.transaction.noteAhead(w.rows.Times, w.at.now)
		if w.rejecting && w.views.Branches() {
			err = w.views.Try(&w.rows)
		}
		if err == nil {
			err = w.views.Add(ctx, &w.rows)
		}
	}
	if batch.Len == 1 && !w.rejecting && maintain.IsBadRow(err) {
		if failure := types.AsError(err); failure.Detail == "" {
			return nil, failure.WithDetail("Failing row contains (%s).", w.describeRow(batch))
		}
	}
	return stored, err
}

// sift returns the rows to store, and leaves them in w.rows, all but their arrival numbers.
func (w *rowWriter) sift(ctx context.Context, batch *types.Batch) (*types.Batch, error) {
	err := w.session.admitRows(ctx, batch)
	if err == nil {
		err = w.validate(batch)
	}
	if err == nil && batch.Len > 0 {
		err = w.arrange(batch)
	}
	if err != nil || batch.Len == 0 {
		return batch, err
	}
	// Retries go first: that of a stored event is not late, however old.
	kept, err := w.skipRepeats(ctx, batch)
	if err == nil {
		kept, err = w.rejectLate(ctx, kept)
	}
	if err == nil && kept != batch {
		err = w.arrange(kept)
	}
	return kept, err
}

// skipRepeats is given the batch that is in w.rows.
func (w *rowWriter) skipRepeats(ctx context.Context, batch *types.Batch) (*types.Batch, error) {
	if w.retries == nil {
		return batch, nil
	}
	w.session.transaction.locks.addKeys(&w.rows)
	if w.command == updateCommand {
		return batch, nil
	}
	// A conflict with an earlier batch must be found now, while one row can still be rejected for it.
	if w.rejecting && w.retries.Outdates(&w.rows) {
		before, err := w.session.transaction.writes.Over(ctx, w.at.committed)
		if err != nil {
			return nil, err
		}
		w.before = before
	}
	repeats, err := w.retries.Find(w.before, &w.rows)
	if err != nil || !slices.Contains(repeats, true) {
		return batch, err
	}
	fresh := w.keep(w.fresh, batch, func(row int) bool { return !repeats[row] })
	w.repeated += int64(batch.Len - fresh.Len)
	return fresh, nil
}

// keep makes view the rows of a batch that pass a test.
func (w *rowWriter) keep(view, batch *types.Batch, test func(row int) bool) *types.Batch {
	w.kept = w.kept[:0]
	for row := range batch.Len {
		if test(row) {
			w.kept = append(w.kept, int32(row))
		}
	}
	vec.GatherAll(view.Columns, batch.Columns, w.kept)
	view.Len = len(w.kept)
	return view
}

// remove takes out stored rows, given their columns and arrival numbers.
func (w *rowWriter) remove(ctx context.Context, batch *types.Batch, arrivals []int64) error {
	if err := w.arrange(batch); err != nil {
		return err
	}
	if w.rows.Arrivals = arrivals; w.command == deleteCommand {
		w.count += int64(batch.Len)
	}
	w.session.transaction.locks.addKeys(&w.rows)
	return w.views.Remove(ctx, &w.rows)
}

// finish does what needs all of the statement's rows, and returns their number.
func (w *rowWriter) finish(ctx context.Context) (int64, error) {
	t := &w.session.transaction
	// Each batch was compared with itself and with what came before the statement, but not with the others.
	if w.retries != nil && (w.batches > 1 || w.command == updateCommand) {
		withdrawn, err := t.withdrawRetries(ctx, w.relation, w.at.committed, w.mark, false)
		if w.count, w.repeated = w.count-withdrawn, w.repeated+withdrawn; err != nil {
			return 0, err
		}
	}
	rows := system.Counters{Repeated: w.repeated}
	if rows.Rejected[system.Late] = w.late; w.command == insertCommand || w.command == copyCommand {
		rows.Stored = w.count
	}
	t.tally(w.relation.ID, &rows)
	w.warnOfLate()
	return w.count, t.keepJoins(ctx, w.at.committed, maintain.Commits{})
}

// stop lets go of the statement's snapshots.
func (w *rowWriter) stop() {
	if w.writing = (writing{}); w.retries != nil {
		w.retries.Close()
	}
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

// arrange lays a batch out as the rows of the relation's timeline.
func (w *rowWriter) arrange(batch *types.Batch) error {
	r := w.relation
	var key []*types.Vector
	if r.Key != catalog.NoColumn {
		key = batch.Columns[r.Key : r.Key+1]
	}
	if r.Time != catalog.NoColumn {
		w.rows.Times = batch.Columns[r.Time].Ints
	} else {
		w.noTimes = vec.Filled(w.noTimes, batch.Len, 0)
		w.rows.Times = w.noTimes
	}
	for i := range r.Columns {
		if r.IsStored(i) {
			w.rows.Columns[r.Columns[i].Value] = batch.Columns[i]
		}
	}
	for i := range r.Values {
		if nulls := w.rows.Columns[i]; r.Values[i].Dropped {
			for nulls.Reset(); nulls.Len() < batch.Len; {
				nulls.AppendNull()
			}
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
	// A row may be bad only beside an earlier one, as when they have one EVENT ID, so search by prefix.
	var part types.Batch
	row := sort.Search(batch.Len-1, func(last int) bool { return step(vec.Slice(&part, batch, 0, last+1)) != nil })
	if alone := step(vec.Slice(&part, batch, row, row+1)); alone != nil {
		return row, alone
	}
	return row, err
}
