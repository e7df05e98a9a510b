package feed

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// rowDiffer follows a stream, a row-by-row view or a join view, whose rows are stored as they are.
// A row is known by its place in the timeline: its key, time and arrival. A join corrects one in place.
type rowDiffer struct {
	source plan.Source
	values []int
	out    *output

	// place is that of the row in hand: its key, time and arrival. upserted says that a row came there.
	place, nextPlace []byte
	upserted         bool
	// gone holds a row that went from there, until it is known that none took its place.
	gone *types.Batch
}

func (f *Feed) newRowDiffer() *rowDiffer {
	d := &rowDiffer{source: plan.Source{Timeline: f.subject.Timeline}, out: &f.out, gone: f.subject.NewBatch()}
	for i, column := range f.subject.Columns {
		d.source.Columns = append(d.source.Columns, &plan.Column{Name: column.Name, T: column.Type})
		d.source.Slots = append(d.source.Slots, plan.SlotOf(&f.subject.Shape, i))
	}
	d.values = timeline.NewBatcher(d.source).Values
	if key := f.subject.Key; key != catalog.NoColumn {
		f.Key = append(f.Key, key)
	}
	f.addKey("_row", types.UUID)
	return d
}

func (d *rowDiffer) diff(ctx context.Context, m *move) error {
	switch {
	case m.from.IsZero():
		all, err := d.scan(m.after, &touch{earliest: math.MinInt64, latest: math.MaxInt64}, false)
		if err != nil {
			return err
		}
		return d.merge(ctx, m, all)
	case m.writes == nil:
		changed, err := m.changed(d.source.Timeline, d.values)
		if err != nil {
			return err
		}
		return d.merge(ctx, m, changed...)
	}
	// What a rewrite wrote says where to look, but not which of those rows were there before.
	changed, err := m.changed(d.source.Timeline, nil)
	if err != nil {
		return err
	}
	return eachKey(ctx.Err, changed, func(t *touch) error {
		before, err := d.scan(m.before, t, true)
		if err != nil {
			return err
		}
		after, err := d.scan(m.after, t, true)
		if before.removed = true; err != nil {
			return err
		}
		return d.merge(ctx, m, before, after)
	})
}

func (d *rowDiffer) scan(snapshot *storage.Snapshot, t *touch, oneKey bool) (*cursor, error) {
	scanner := new(storage.Scanner)
	return &cursor{next: scanner.NextRows}, scanner.Open(snapshot, &storage.Scan{
		Timeline: storage.TimelineID(d.source.Timeline), Columns: d.values, KnownAt: snapshot.Commit,
		Key: t.key, OneKey: oneKey, Earliest: t.earliest, Latest: t.latest,
	})
}

// rowCursor is a cursor whose rows are at hand as the subject's columns.
type rowCursor struct {
	*cursor
	batcher *timeline.Batcher
	batch   *types.Batch
}

func (c *rowCursor) step() error {
	err := c.cursor.step()
	if c.rows != nil && c.row == 0 && err == nil {
		c.batch = c.batcher.OfRows(c.rows)
	}
	return err
}

// compare orders two rows by their place, and then by their variant.
func (c *rowCursor) compare(other *rowCursor) int {
	a, b := c.rows.ID(c.row), other.rows.ID(other.row)
	return cmp.Or(bytes.Compare(c.key(), other.key()), cmp.Compare(a.Time, b.Time), cmp.Compare(a.Arrival, b.Arrival), cmp.Compare(a.Variant, b.Variant))
}

// merge emits the net effect of rows that came and went.
func (d *rowDiffer) merge(ctx context.Context, m *move, plain ...*cursor) error {
	var cursors []*rowCursor
	for _, c := range plain {
		cursors = append(cursors, &rowCursor{cursor: c, batcher: timeline.NewBatcher(d.source)})
		if err := cursors[len(cursors)-1].step(); err != nil {
			return err
		}
	}
	var tied []*rowCursor
	for {
		if cursors = slices.DeleteFunc(cursors, func(c *rowCursor) bool { return c.rows == nil }); len(cursors) == 0 {
			return d.leavePlace()
		}
		tied = append(tied[:0], cursors[0])
		for _, c := range cursors[1:] {
			if order := c.compare(tied[0]); order < 0 {
				tied = append(tied[:0], c)
			} else if order == 0 {
				tied = append(tied, c)
			}
		}
		c := tied[0]
		cancelled := slices.ContainsFunc(tied, func(other *rowCursor) bool { return other.removed != c.removed })
		if !cancelled && c.rows.Times[c.row] >= m.to.Floor {
			if err := d.take(c); err != nil {
				return err
			}
		}
		for _, c := range tied {
			err := c.step()
			if c.row == 0 && err == nil {
				err = ctx.Err()
			}
			if err != nil {
				return err
			}
		}
	}
}

// take notes a row that came or went.
func (d *rowDiffer) take(c *rowCursor) error {
	d.nextPlace = binary.BigEndian.AppendUint64(append(d.nextPlace[:0], c.key()...), uint64(c.rows.Times[c.row]))
	if d.nextPlace = binary.BigEndian.AppendUint64(d.nextPlace, uint64(c.rows.Arrivals[c.row])); !bytes.Equal(d.nextPlace, d.place) {
		if err := d.leavePlace(); err != nil {
			return err
		}
		d.place, d.nextPlace = d.nextPlace, d.place
	}
	if !c.removed {
		if d.upserted = true; d.isGone(c) {
			return nil
		}
		return d.emit(c.batch, c.row, false)
	}
	for i, column := range d.gone.Columns {
		column.AppendRow(c.batch.Columns[i], c.row)
	}
	d.gone.Len++
	return nil
}

// isGone reports whether a row equals the one whose place it takes, as when a correction is undone.
func (d *rowDiffer) isGone(c *rowCursor) bool {
	same := d.gone.Len > 0
	for i := 0; same && i < len(d.gone.Columns); i++ {
		same = vec.Same(d.gone.Columns[i], 0, c.batch.Columns[i], c.row)
	}
	return same
}

func (d *rowDiffer) leavePlace() (err error) {
	if d.gone.Len > 0 {
		if !d.upserted {
			err = d.emit(d.gone, 0, true)
		}
		d.gone.Reset()
	}
	d.place, d.upserted = d.place[:0], false
	return err
}

// emit names the row by its arrival, and by a hash of the rest of its place.
func (d *rowDiffer) emit(batch *types.Batch, row int, deleted bool) error {
	names, arrivalAt := d.out.Columns[len(d.source.Columns)], len(d.place)-8
	names.AppendData(binary.BigEndian.AppendUint64(append(names.Data, d.place[arrivalAt:]...), xxhash.Sum64(d.place[:arrivalAt])))
	return d.out.add(batch.Columns, row, deleted)
}
