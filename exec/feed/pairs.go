package feed

import (
	"errors"
	"slices"
	"strconv"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
)

// pairs reads rows of an aggregating view at both ends of a move, and emits those that differ.
type pairs struct {
	view          *plan.Aggregation
	before, after side
	schedule      schedule
	key           []int
	out           *output
	// ticks says that some column changes with the mere passing of time.
	ticks bool
	// repeats asks for rows that seem not to have changed too.
	repeats bool
}

// side is one end of a move.
type side struct {
	*timeline.StandingReader
	// rows has an entry for each pair: its row among those appended, or absent.
	rows  []int32
	batch *types.Batch
}

const absent = -1

func (f *Feed) newPairs(options Options) (*pairs, error) {
	whole := f.subject.Plan.Aggregation
	outputs := slices.Clone(whole.Finish.Outputs[:f.Shown])
	keyBy := func(column *plan.Column, hidden string) {
		if shown := slices.Index(outputs, plan.Expr(column)); shown >= 0 {
			f.Key = append(f.Key, shown)
		} else if hidden != "" {
			f.addKey(hidden, column.T)
			outputs = append(outputs, column)
		}
	}
	for i, group := range whole.Groups {
		keyBy(group, "_group"+strconv.Itoa(i+1))
	}
	f.AddsGroups = len(f.Fields) > f.Shown
	if whole.Fixed != nil {
		keyBy(whole.Start, "_window_start")
		keyBy(whole.End, "")
	}
	p := &pairs{view: whole.Yielding(outputs), schedule: newSchedule(options.Memory), key: f.Key, out: &f.out}
	var filters bool
	if p.ticks, filters = usesTime(p.view); filters {
		return nil, types.Unsupported("following a view whose HAVING, or whose condition on its fixed windows, depends on now()").
			WithDetail("Its rows come and go with no event entering or leaving a window.").
			WithHint("Follow a view without that condition, and apply it downstream.")
	}
	var before, after error
	p.before.StandingReader, before = timeline.NewStandingReader(p.view, options.Pool)
	p.after.StandingReader, after = timeline.NewStandingReader(p.view, options.Pool)
	return p, errors.Join(before, after)
}

// usesTime reports whether the time of the read bears on a view's columns, and whether on which rows it has.
func usesTime(view *plan.Aggregation) (ticks, filters bool) {
	moving := map[*plan.Column]bool{view.Now: true}
	for _, call := range view.Calls {
		moving[call.Result] = call.Fn.Decays
	}
	moves := func(e plan.Expr) bool {
		return slices.ContainsFunc(plan.ColumnsOf(e), func(c *plan.Column) bool { return moving[c] })
	}
	for _, step := range view.Finish.Steps {
		if step.Column != nil {
			moving[step.Column] = moves(step.Expr)
		} else if moves(step.Expr) {
			filters = true
		}
	}
	return slices.ContainsFunc(view.Finish.Outputs, moves), filters
}

// run visits the keys that may have changed by a time, or every key if all is set or the schedule cannot tell.
// unscheduled tells visit which it is.
func (p *pairs) run(interrupted func() error, m *move, now int64, all bool, visit func(t *touch, unscheduled bool) error) error {
	defer p.before.Close()
	defer p.after.Close()
	due, known := p.schedule.take(now)
	if all = all || !known; all {
		p.schedule.restart()
	}
	cursors := []*cursor{listedKeys(due)}
	for _, id := range p.timelines() {
		if !m.from.IsZero() {
			changed, err := m.changed(id, nil)
			if cursors = append(cursors, changed...); err != nil {
				return err
			}
		}
		if all {
			cursors = append(cursors, allKeys(m.after, id))
		}
		if all && m.before != m.after {
			cursors = append(cursors, allKeys(m.before, id))
		}
	}
	if all && len(p.view.Groups) == 0 {
		cursors = append(cursors, listedKeys([]string{""}))
	}
	if err := eachKey(interrupted, cursors, func(t *touch) error { return visit(t, all) }); err != nil {
		return err
	}
	return p.flush()
}

func (p *pairs) timelines() []catalog.ID {
	if p.view.Carry != nil {
		return []catalog.ID{p.view.Source.Timeline, p.view.Carry.Timeline}
	}
	return []catalog.ID{p.view.Source.Timeline}
}

// add pairs the rows just appended to each side, where there are any.
func (p *pairs) add(before, after bool) error {
	if before || after {
		p.before.note(before)
		p.after.note(after)
	}
	if p.before.Full() || p.after.Full() {
		return p.flush()
	}
	return nil
}

func (s *side) note(appended bool) {
	if appended {
		s.rows = append(s.rows, int32(s.Len()-1))
	} else {
		s.rows = append(s.rows, absent)
	}
}

// finish computes the columns, and points rows at them.
func (s *side) finish() error {
	batch, kept, err := s.Finish()
	if s.batch = batch; err != nil || batch.Len == s.Len() {
		return err
	}
	next := 0
	for i, row := range s.rows {
		if s.rows[i] = absent; next < batch.Len && kept[next] == row {
			s.rows[i] = int32(next)
			next++
		}
	}
	return nil
}

func (p *pairs) flush() error {
	err := errors.Join(p.before.finish(), p.after.finish())
	for i := 0; i < len(p.after.rows) && err == nil; i++ {
		err = p.emit(int(p.before.rows[i]), int(p.after.rows[i]))
	}
	for _, s := range [...]*side{&p.before, &p.after} {
		s.Clear()
		s.rows = s.rows[:0]
	}
	return err
}

func (p *pairs) emit(before, after int) error {
	differs := func(field int) bool {
		return !vec.Same(p.before.batch.Columns[field], before, p.after.batch.Columns[field], after)
	}
	// A key can change its spelling, as from 1.0 to 1.00, and a session its end.
	if before != absent && (after == absent || slices.ContainsFunc(p.key, differs)) {
		if err := p.out.add(p.before.batch.Columns, before, true); err != nil {
			return err
		}
	}
	if after == absent {
		return nil
	}
	changed := before == absent || p.repeats
	for field := 0; !changed && field < len(p.after.batch.Columns); field++ {
		changed = differs(field)
	}
	if !changed {
		return nil
	}
	return p.out.add(p.after.batch.Columns, after, false)
}
