package feed

import (
	"bytes"
	"math"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// cursor steps through rows that come in timeline order. Feeds merge a few of them, and so never sort or collect.
type cursor struct {
	next func() (*storage.Rows, error)
	// rows is nil at the end.
	rows *storage.Rows
	row  int
	// removed says that the rows are gone, and unwritten that they only name keys to look at.
	removed, unwritten bool
}

func (c *cursor) key() []byte { return c.rows.Keys.Bytes(c.row) }

// step moves to the next row, or to the first.
func (c *cursor) step() (err error) {
	if c.row++; c.rows == nil || c.row == len(c.rows.Times) {
		c.rows, err = c.next()
		c.row = 0
	}
	return err
}

// changed returns cursors over what a move's commits did to a timeline.
func (m *move) changed(timeline catalog.ID, values []int) ([]*cursor, error) {
	snapshot, since, until := m.after, m.from.Commit, m.to.Commit
	if m.writes != nil {
		snapshot, since, until = m.writes, 0, storage.Uncommitted
	}
	scanners, err := snapshot.ChangeScanners(storage.TimelineID(timeline), values, since, until)
	cursors := make([]*cursor, len(scanners))
	for i, scanner := range scanners {
		cursors[i] = &cursor{next: scanner.NextRows, removed: scanner.Removed}
	}
	return cursors, err
}

// keyCursor presents as rows the keys that next yields in order, until it says that there are no more.
func keyCursor(next func() (key []byte, ok bool, err error)) *cursor {
	rows, times := storage.Rows{Keys: types.NewVector(types.Bytea)}, make([]int64, 64)
	return &cursor{unwritten: true, next: func() (*storage.Rows, error) {
		for rows.Keys.Reset(); rows.Keys.Len() < len(times); {
			key, ok, err := next()
			if err != nil {
				return nil, err
			} else if !ok {
				break
			}
			rows.Keys.AppendBytes(key)
		}
		if rows.Times = times[:rows.Keys.Len()]; len(rows.Times) == 0 {
			return nil, nil
		}
		return &rows, nil
	}}
}

func listedKeys(keys []string) *cursor {
	var key []byte
	return keyCursor(func() ([]byte, bool, error) {
		if len(keys) == 0 {
			return nil, false, nil
		}
		key, keys = append(key[:0], keys[0]...), keys[1:]
		return key, true, nil
	})
}

func allKeys(snapshot *storage.Snapshot, timeline catalog.ID) *cursor {
	var reader storage.KeyReader
	reader.Open(snapshot, storage.TimelineID(timeline), storage.Uncommitted)
	err := reader.From(nil)
	return keyCursor(func() ([]byte, bool, error) {
		key, ok := reader.Upcoming()
		if ok && err == nil {
			_, err = reader.Pass(key)
		}
		return key, ok, err
	})
}

// touch is a key to look at, with the span of the event times written to it, if any were.
type touch struct {
	key              []byte
	earliest, latest int64
}

func (t *touch) written() bool { return t.earliest <= t.latest }

// eachKey calls visit once for each key that any of some new cursors has, in order.
func eachKey(interrupted func() error, cursors []*cursor, visit func(*touch) error) error {
	if err := start(cursors); err != nil {
		return err
	}
	for t := new(touch); ; {
		var least *cursor
		for _, c := range cursors {
			if c.rows != nil && (least == nil || bytes.Compare(c.key(), least.key()) < 0) {
				least = c
			}
		}
		if err := interrupted(); least == nil || err != nil {
			return err
		}
		t.key, t.earliest, t.latest = append(t.key[:0], least.key()...), math.MaxInt64, math.MinInt64
		for _, c := range cursors {
			for c.rows != nil && bytes.Equal(c.key(), t.key) {
				if time := c.rows.Times[c.row]; !c.unwritten {
					t.earliest, t.latest = min(t.earliest, time), max(t.latest, time)
				}
				if err := c.step(); err != nil {
					return err
				}
			}
		}
		if err := visit(t); err != nil {
			return err
		}
	}
}

func start(cursors []*cursor) error {
	for _, c := range cursors {
		if err := c.step(); err != nil {
			return err
		}
	}
	return nil
}
