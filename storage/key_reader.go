package storage

import (
	"bytes"
	"cmp"
	"math"
	"slices"
)

// KeyReader reads a timeline one key at a time, by Seek or in order by From, Upcoming and Pass. It
// is reused from read to read, and allocates only when it meets more runs than before.
type KeyReader struct {
	runs, tombstones []Piece
	found            []*Piece
	// upcoming holds each run's next key.
	upcoming []upcomingKey
}

type upcomingKey struct {
	key  []byte
	done bool
}

// Open starts a read of the rows that were there as known at a commit.
func (k *KeyReader) Open(s *Snapshot, id TimelineID, knownAt int64) {
	k.runs = piecesOf(k.runs, s.runs(id), knownAt)
	k.tombstones = piecesOf(k.tombstones, s.runs(id.tombstones()), knownAt)
	k.upcoming = k.upcoming[:0]
	fillers := s.spec(id).Fillers
	for i := range k.runs {
		k.runs[i].fillers = fillers
	}
}

func piecesOf(pieces []Piece, runs []*run, knownAt int64) []Piece {
	pieces = resized(pieces, len(runs))
	for i, r := range runs {
		pieces[i].reset(r, knownAt)
	}
	return pieces
}

// KnowAt changes the commit as known at which the next Seek reads.
func (k *KeyReader) KnowAt(knownAt int64) {
	for _, pieces := range [...][]Piece{k.runs, k.tombstones} {
		for i := range pieces {
			pieces[i].knownAt = knownAt
		}
	}
}

// Close lets go of the snapshot, so that an idle reader keeps no disk space in use.
func (k *KeyReader) Close() {
	for _, pieces := range [...][]Piece{k.runs, k.tombstones} {
		for i := range pieces {
			pieces[i].reset(nil, 0)
		}
	}
	clear(k.upcoming)
}

// Seek returns a key's rows, one piece for each run that has any. They are valid until the next call.
func (k *KeyReader) Seek(key []byte) ([]*Piece, error) {
	pieces, err := k.Locate(key)
	if err != nil {
		return nil, err
	}
	return pieces, k.MarkDead(key, math.MinInt64, math.MaxInt64)
}

// Locate is Seek without the work for each of the key's tombstones. Until MarkDead, removed rows may look visible.
func (k *KeyReader) Locate(key []byte) ([]*Piece, error) {
	k.found = k.found[:0]
	for i := range k.runs {
		p := &k.runs[i]
		if err := p.locate(key); err != nil {
			return nil, err
		}
		if p.Lo < p.Hi {
			k.found = append(k.found, p)
		}
	}
	return k.found, nil
}

// From starts a read in order at the first key that is not below the given one.
func (k *KeyReader) From(key []byte) error {
	k.upcoming = k.upcoming[:0]
	for i := range k.runs {
		p := &k.runs[i]
		if err := p.locate(key); err != nil {
			return err
		}
		if p.Lo < p.Hi {
			k.upcoming = append(k.upcoming, upcomingKey{key: bytes.Clone(key)})
		} else {
			k.upcoming = append(k.upcoming, p.following())
		}
	}
	return nil
}

// Upcoming returns the next key that has any row. It stays valid.
func (k *KeyReader) Upcoming() (key []byte, ok bool) {
	for _, next := range k.upcoming {
		if !next.done && (!ok || bytes.Compare(next.key, key) < 0) {
			key, ok = next.key, true
		}
	}
	return key, ok
}

// Pass is Seek for a key that is not after the upcoming one, and moves on beyond it.
func (k *KeyReader) Pass(key []byte) ([]*Piece, error) {
	k.found = k.found[:0]
	for i, next := range k.upcoming {
		if p := &k.runs[i]; !next.done && bytes.Equal(next.key, key) {
			if err := p.locate(key); err != nil {
				return nil, err
			}
			k.found, k.upcoming[i] = append(k.found, p), p.following()
		}
	}
	return k.found, k.MarkDead(key, math.MinInt64, math.MaxInt64)
}

// following returns the key after the one just located, whose last page is in hand.
func (p *Piece) following() upcomingKey {
	switch {
	case p.Hi < p.heldHi:
		return upcomingKey{key: p.held.keys.Bytes(p.held.keyOfRow(int(p.Hi - p.heldLo)))}
	case p.last+1 < len(p.run.pages):
		return upcomingKey{key: p.run.firstKeys.Bytes(p.last + 1)}
	}
	return upcomingKey{done: true}
}

// MarkDead hides the removed rows of the key just located from one time to another, and forgets any others.
func (k *KeyReader) MarkDead(key []byte, from, to int64) error {
	if len(k.tombstones) == 0 || len(k.found) == 0 {
		return nil
	}
	for _, p := range k.found {
		p.dead = p.dead[:0]
	}
	for i := range k.tombstones {
		var lo, hi int64
		p := &k.tombstones[i]
		err := p.locate(key)
		if err == nil {
			lo, hi, err = p.Between(from, to)
		}
		if err == nil {
			err = p.visitRows(lo, hi, (*deadMarker)(k))
		}
		if err != nil {
			return err
		}
	}
	for _, p := range k.found {
		slices.Sort(p.dead)
		p.dead = slices.Compact(p.dead)
	}
	return nil
}

// deadMarker is the visitor for tombstones.
type deadMarker KeyReader

func (*deadMarker) AddTile([]byte) {}

func (k *deadMarker) AddRows(page *Page, lo, hi int) error {
	ids, err := page.identities()
	if err != nil {
		return err
	}
	for i := lo; i < hi; i++ {
		for _, p := range k.found {
			row, found, err := p.find(ids.id(i))
			if err != nil {
				return err
			}
			if found {
				p.dead = append(p.dead, row)
				break
			}
		}
	}
	return nil
}

// Find reports whether a key's pieces store a row, and whether the read sees it.
func Find(pieces []*Piece, id RowID) (stored, visible bool, err error) {
	for i := 0; i < len(pieces) && err == nil; i++ {
		var row int64
		if row, stored, err = pieces[i].find(id); stored {
			row, err = pieces[i].Visible(row, row+1, false)
			return true, row >= 0, err
		}
	}
	return false, false, err
}

// VisitRow gives a visitor one row of a key's pieces, if it is there and visible.
func VisitRow(pieces []*Piece, id RowID, visitor Visitor) error {
	for _, p := range pieces {
		if row, found, err := p.find(id); err != nil {
			return err
		} else if found {
			return p.Visit(row, row+1, nil, visitor)
		}
	}
	return nil
}

// EventBetween returns the time of a key's earliest visible row from one time to another, or of its latest.
func EventBetween(pieces []*Piece, from, to int64, latest bool) (time int64, found bool, err error) {
	for _, p := range pieces {
		at, has, err := p.eventBetween(from, to, latest)
		if err != nil {
			return 0, false, err
		}
		if has && (!found || at > time == latest) {
			time, found = at, true
		}
	}
	return time, found, nil
}

func (p *Piece) eventBetween(from, to int64, latest bool) (time int64, found bool, err error) {
	// With no row to pass over, the time of the nearest says whether it is in range, which saves a search.
	lo, hi := p.Lo, p.Hi
	switch {
	case from > p.run.latest || to < p.run.earliest:
		return 0, false, nil
	case !p.AllVisible():
		lo, hi, err = p.Between(from, to)
	case latest:
		hi, err = p.After(to)
	default:
		lo, err = p.From(from)
	}
	row := int64(-1)
	if err == nil {
		row, err = p.Visible(lo, hi, latest)
	}
	if err != nil || row < 0 {
		return 0, false, err
	}
	time, err = p.Time(row)
	return time, from <= time && time <= to, err
}

// KeyAfter returns a greater key than the given one, about so many pages further on in a timeline's largest run, or nil.
func (s *Snapshot) KeyAfter(id TimelineID, key []byte, pages int) []byte {
	runs := s.runs(id)
	if len(runs) == 0 {
		return nil
	}
	largest := slices.MaxFunc(runs, func(a, b *run) int { return cmp.Compare(a.rows(), b.rows()) })
	if _, last := largest.pagesOfKey(key); last+pages < len(largest.pages) {
		return largest.firstKeys.Bytes(last + pages)
	}
	return nil
}
