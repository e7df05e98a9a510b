package maintain

import (
	"bytes"
	"context"

	"github.com/lookbackdb/lookback/catalog"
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
