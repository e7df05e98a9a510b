package maintain

import (
	"bytes"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// presence looks up given rows in a snapshot. It is quickest if they come key by key.
type presence struct {
	reader storage.KeyReader
	key    []byte
	pieces []*storage.Piece
	// marked is the times at which the pieces hide removed rows.
	marked stretch
}

func newPresence(snapshot *storage.Snapshot, timeline catalog.ID) *presence {
	p := new(presence)
	p.open(snapshot, timeline)
	return p
}

func (p *presence) open(snapshot *storage.Snapshot, timeline catalog.ID) {
	p.reader.Open(snapshot, storage.TimelineID(timeline), storage.Uncommitted)
	p.pieces = nil
}

// locate returns pieces in which removed rows may look visible.
func (p *presence) locate(key []byte) (_ []*storage.Piece, err error) {
	if p.pieces == nil || !bytes.Equal(key, p.key) {
		p.key, p.marked = append(p.key[:0], key...), stretch{}
		p.pieces, err = p.reader.Locate(key)
	}
	return p.pieces, err
}

// seek returns pieces that can be trusted from one time to another.
func (p *presence) seek(key []byte, from, to int64) ([]*storage.Piece, error) {
	pieces, err := p.locate(key)
	if m := &p.marked; err == nil && (!m.some || from < m.lo || m.hi < to) {
		*m, err = stretch{from, to, true}, p.reader.MarkDead(key, from, to)
	}
	return pieces, err
}

func (p *presence) find(rows *storage.Rows, row int) (stored, visible bool, err error) {
	pieces, err := p.seek(rows.Keys.Bytes(row), rows.Times[row], rows.Times[row])
	if err != nil {
		return false, false, err
	}
	return storage.Find(pieces, rows.ID(row))
}

// count returns how many rows a key stores in a stretch, removed ones included.
func (p *presence) count(key []byte, times stretch) (rows int64, _ error) {
	pieces, err := p.locate(key)
	for i := 0; i < len(pieces) && err == nil; i++ {
		var lo, hi int64
		lo, hi, err = pieces[i].Between(times.lo, times.hi)
		rows += hi - lo
	}
	return rows, err
}

// Overtaken reports whether another transaction has committed the removal or erasure of a row that this one removes.
func Overtaken(ctx context.Context, txn *storage.Txn, committed *storage.Snapshot, timeline catalog.ID) (overtaken bool, err error) {
	own, err := txn.Since(ctx, storage.Savepoint{})
	if err != nil {
		return false, err
	}
	current, added := newPresence(committed, timeline), newPresence(own, timeline)
	err = own.Changes(ctx, storage.TimelineID(timeline), nil, OwnCommit.Since, OwnCommit.Until, func(rows *storage.Rows, removed bool) error {
		for row := 0; removed && !overtaken && row < len(rows.Times); row++ {
			stored, visible, err := current.find(rows, row)
			if !stored && err == nil {
				// Unless it is this transaction's own, a merge has dropped it.
				visible, _, err = added.find(rows, row)
			}
			if overtaken = !visible; err != nil {
				return err
			}
		}
		return nil
	})
	return overtaken, err
}

// Everything returns the scan of all the visible rows of a timeline that has the given number of values.
func Everything(timeline catalog.ID, values int) *storage.Scan {
	return &storage.Scan{
		Timeline: storage.TimelineID(timeline), Columns: storage.AllColumns(values),
		KnownAt: storage.Uncommitted, Earliest: math.MinInt64, Latest: math.MaxInt64,
	}
}

// eachRows passes all the rows of a scan to visit.
func eachRows(ctx context.Context, scanner *storage.Scanner, snapshot *storage.Snapshot, scan *storage.Scan, visit func(*storage.Rows) error) error {
	defer scanner.Close()
	err := scanner.Open(snapshot, scan)
	for err == nil {
		var rows *storage.Rows
		if rows, err = scanner.NextRows(); rows == nil {
			break
		}
		if err = ctx.Err(); err == nil {
			err = visit(rows)
		}
	}
	return err
}

// eachStretch calls visit with each longest stretch of rows that pass a test.
func eachStretch(rows *storage.Rows, test func(row int) bool, visit func(*storage.Rows) error) error {
	for lo := 0; lo < len(rows.Times); lo++ {
		hi := lo
		for hi < len(rows.Times) && test(hi) {
			hi++
		}
		if hi-lo == len(rows.Times) {
			return visit(rows)
		}
		if hi > lo {
			if err := visit(rows.Slice(lo, hi)); err != nil {
				return err
			}
		}
		lo = hi
	}
	return nil
}

// RowTest picks rows.
type RowTest func(rows *storage.Rows, row int) bool

// Erase takes the rows of a scan that pass a test out of all history, removed ones too.
func (w *Writer) Erase(ctx context.Context, snapshot *storage.Snapshot, scan *storage.Scan, test RowTest) error {
	scan.Removed = true
	return eachRows(ctx, new(storage.Scanner), snapshot, scan, func(rows *storage.Rows) error { return w.eraseWhere(ctx, rows, test) })
}

func (w *Writer) eraseWhere(ctx context.Context, rows *storage.Rows, test RowTest) error {
	return eachStretch(rows, func(row int) bool { return test(rows, row) }, func(doomed *storage.Rows) error { return w.Remove(ctx, asErased(doomed)) })
}

// EraseEntities erases a stream's rows under some keys. It returns how many a read would have seen.
func (w *Writer) EraseEntities(ctx context.Context, snapshot *storage.Snapshot, values int, floor int64, entities map[string]bool) (count int64, err error) {
	var scanner storage.Scanner
	seen, all := Everything(catalog.ID(w.timeline), 0), Everything(catalog.ID(w.timeline), values)
	seen.OneKey, seen.Earliest, all.OneKey, all.Removed = true, floor, true, true
	for _, key := range slices.Sorted(maps.Keys(entities)) {
		seen.Key, all.Key = []byte(key), []byte(key)
		err = eachRows(ctx, &scanner, snapshot, seen, func(rows *storage.Rows) error {
			count += int64(len(rows.Times))
			return nil
		})
		if err == nil {
			err = eachRows(ctx, &scanner, snapshot, all, func(rows *storage.Rows) error { return w.Remove(ctx, asErased(rows)) })
		}
		if err != nil {
			return 0, err
		}
	}
	return count, nil
}

// EraseAdded erases the rows that some commits added to a stream under some keys.
func (w *Writer) EraseAdded(ctx context.Context, snapshot *storage.Snapshot, values int, commits Commits, entities map[string]bool) error {
	return snapshot.Changes(ctx, w.timeline, storage.AllColumns(values), commits.Since, commits.Until, func(rows *storage.Rows, removed bool) error {
		return w.eraseWhere(ctx, rows, func(rows *storage.Rows, row int) bool { return !removed && entities[string(rows.Keys.Bytes(row))] })
	})
}

func asErased(rows *storage.Rows) *storage.Rows {
	erased := *rows
	erased.Commits = vec.Filled(nil, len(rows.Times), int64(storage.Erased))
	return &erased
}

// EraseCarried takes out of a view the share of some entities, given their keys, in rows that retention dropped.
func (o *Operators) EraseCarried(ctx context.Context, snapshot *storage.Snapshot, view View, entities map[string]bool) error {
	a := view.Aggregation
	w := Writer{txn: o.Txn, timeline: storage.TimelineID(a.Carry.Timeline)}
	return w.Erase(ctx, snapshot, Everything(a.Carry.Timeline, len(a.Carry.Calls)), func(rows *storage.Rows, row int) bool {
		key := rows.Keys.Bytes(row)
		for _, group := range a.Groups[:a.Carry.EntityPart] {
			key = types.SkipKey(group.T, key)
		}
		return entities[string(key[:len(key)-len(types.SkipKey(a.Groups[a.Carry.EntityPart].T, key))])]
	})
}
