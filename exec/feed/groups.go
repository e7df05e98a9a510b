package feed

import "context"

// groupDiffer follows a rolling or running view, which has at most one row for a key.
type groupDiffer struct{ *pairs }

func (f *Feed) newGroupDiffer(options Options) (*groupDiffer, error) {
	p, err := f.newPairs(options)
	return &groupDiffer{p}, err
}

func (d *groupDiffer) diff(ctx context.Context, m *move) error {
	d.before.Open(m.before, m.from.Commit, m.from.Floor)
	d.after.Open(m.after, m.to.Commit, m.to.Floor)
	d.repeats = m.unsure
	// A group goes when retention drops its last event.
	everyRow := m.from.IsZero() || m.unsure || m.from.Floor != m.to.Floor
	return d.run(ctx.Err, m, m.to.Time, everyRow, func(t *touch, unscheduled bool) error {
		if err := d.after.Seek(t.key); err != nil {
			return err
		}
		if unscheduled && !everyRow && !t.written() {
			if until, err := d.after.UnchangedUntil(m.from.Time); until >= m.to.Time || err != nil {
				d.schedule.set(t.key, until)
				return err
			}
		}
		before, err := d.appendBefore(m, t.key)
		if err != nil {
			return err
		}
		after, err := d.after.Append(m.to.Time)
		if err != nil {
			return err
		}
		until, err := d.after.UnchangedUntil(m.to.Time)
		if d.schedule.set(t.key, until); err != nil {
			return err
		}
		return d.add(before, after)
	})
}

func (d *groupDiffer) appendBefore(m *move, key []byte) (bool, error) {
	if m.from.IsZero() {
		return false, nil
	}
	if err := d.before.Seek(key); err != nil {
		return false, err
	}
	if d.ticks {
		// With the same events in its windows, the row is read at the later time, so that time alone makes no difference.
		if until, err := d.before.UnchangedUntil(m.from.Time); err != nil {
			return false, err
		} else if until >= m.to.Time {
			return d.before.Append(m.to.Time)
		}
	}
	return d.before.Append(m.from.Time)
}
