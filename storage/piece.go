package storage

import (
	"bytes"
	"math"
	"slices"
	"sort"
)

// Piece is one key's rows in one run. Rows are named by their position in the run.
type Piece struct {
	// The key has rows [Lo, Hi). They may include rows that the read cannot see.
	Lo, Hi int64

	run     *run
	knownAt int64
	fillers []Filler
	// The rows lie in pages first to last.
	first, last int
	// dead lists, in order, the rows whose tombstones are in other runs.
	dead []int64
	// held is the page last used, which has rows [heldLo, heldHi).
	held           *Page
	heldLo, heldHi int64
}

func (p *Piece) reset(r *run, knownAt int64) {
	p.run, p.knownAt, p.held, p.heldLo, p.heldHi = r, knownAt, nil, 0, 0
}

func (p *Piece) hold(number int) error {
	if p.held != nil && p.heldLo == p.run.starts[number] {
		return nil
	}
	page, err := p.run.page(number)
	if err == nil {
		p.held, p.heldLo, p.heldHi = page.widened(p.fillers), p.run.starts[number], p.run.starts[number+1]
	}
	return err
}

func (p *Piece) holdRow(row int64) error {
	if p.heldLo <= row && row < p.heldHi {
		return nil
	}
	return p.hold(p.run.pageOfRow(row, p.first, p.last))
}

// locate finds a key. If the run lacks it, Lo and Hi are both where it would be.
func (p *Piece) locate(key []byte) error {
	p.dead = p.dead[:0]
	// Keys that come in order mostly fall inside the page in hand.
	if page := p.held; page != nil && bytes.Compare(page.keys.Bytes(0), key) < 0 &&
		bytes.Compare(key, page.keys.Bytes(len(page.starts)-2)) < 0 {
		p.first = p.run.pageOfRow(p.heldLo, p.first, p.last)
		p.last = p.first
		p.Lo, p.Hi = p.heldRows(key)
		return nil
	}
	if p.first, p.last = p.run.pagesOfKey(key); p.last < 0 {
		p.Lo, p.Hi = 0, 0
		p.reset(p.run, p.knownAt)
		return nil
	}
	if err := p.hold(p.first); err != nil {
		return err
	}
	if p.Lo, p.Hi = p.heldRows(key); p.last > p.first {
		if err := p.hold(p.last); err != nil {
			return err
		}
		p.Hi = p.heldLo + int64(p.held.starts[1])
	}
	return nil
}

func (p *Piece) heldRows(key []byte) (lo, hi int64) {
	page := p.held
	keys := len(page.starts) - 1
	i := searchKeys(&page.keys, 0, keys, key)
	lo = p.heldLo + int64(page.starts[i])
	if i == keys || !bytes.Equal(page.keys.Bytes(i), key) {
		return lo, lo
	}
	return lo, p.heldLo + int64(page.starts[i+1])
}

// After returns the key's first row that is later than a time, or Hi.
func (p *Piece) After(time int64) (int64, error) {
	switch {
	case time >= p.run.latest || p.Lo == p.Hi:
		return p.Hi, nil
	case time < p.run.earliest:
		return p.Lo, nil
	}
	if p.first < p.last {
		if err := p.hold(p.first + countUpTo(p.run.firstTimes[p.first+1:p.last+1], time)); err != nil {
			return 0, err
		}
	}
	lo, hi := max(p.Lo, p.heldLo), min(p.Hi, p.heldHi)
	return lo + int64(countUpTo(p.held.times[lo-p.heldLo:hi-p.heldLo], time)), nil
}

// From returns the key's first row that is not earlier than a time, or Hi.
func (p *Piece) From(time int64) (int64, error) {
	if time == math.MinInt64 {
		return p.Lo, nil
	}
	return p.After(time - 1)
}

// Between returns the key's rows [lo, hi) from one time to another.
func (p *Piece) Between(from, to int64) (lo, hi int64, err error) {
	if lo, err = p.From(from); err == nil {
		hi, err = p.After(to)
	}
	return lo, hi, err
}

// Time returns the event time of one of the key's rows.
func (p *Piece) Time(row int64) (int64, error) {
	if err := p.holdRow(row); err != nil {
		return 0, err
	}
	return p.held.times[row-p.heldLo], nil
}

// AllVisible reports whether the read sees every row from Lo to Hi.
func (p *Piece) AllVisible() bool { return len(p.dead) == 0 && p.run.allVisible(p.knownAt) }

// find returns the row with an identity, if the key has one.
func (p *Piece) find(id RowID) (row int64, found bool, err error) {
	lo, hi, err := p.Between(id.Time, id.Time)
	if err != nil {
		return 0, false, err
	}
	i, found := sort.Find(int(hi-lo), func(i int) int {
		var ids identities
		if err == nil {
			err = p.holdRow(lo + int64(i))
		}
		if err == nil {
			ids, err = p.held.identities()
		}
		if err != nil {
			return 0
		}
		return id.compare(ids.id(int(lo + int64(i) - p.heldLo)))
	})
	return lo + int64(i), found && err == nil, err
}

// Visit gives a visitor the visible rows in [lo, hi): as tiles of a set wherever it can, unless set is nil.
func (p *Piece) Visit(lo, hi int64, set *TileSet, visitor Visitor) error {
	if len(p.dead) > 0 {
		// Going around a dead row also goes around every tile that holds it.
		for _, row := range p.dead[countUpTo(p.dead, lo-1):countUpTo(p.dead, hi-1)] {
			if err := p.cover(lo, row, set, visitor); err != nil {
				return err
			}
			lo = row + 1
		}
	}
	return p.cover(lo, hi, set, visitor)
}

func (p *Piece) cover(lo, hi int64, set *TileSet, visitor Visitor) error {
	const smallest = 1 << smallestTileBits
	var tiles *runTiles
	if set != nil && hi-lo >= smallest {
		tiles = p.run.tilesOf(set.Name)
	}
	if tiles == nil || tiles.empty() {
		return p.visitRows(lo, hi, visitor)
	}
	// The rows from lo to at have no tile and are yet to be visited.
	for at := (lo + smallest - 1) &^ (smallest - 1); at+smallest <= hi; {
		tile, size, err := p.largestTile(tiles, at, hi)
		if err == nil && tile != nil {
			err = p.visitRows(lo, at, visitor)
			visitor.AddTile(tile)
			lo = at + size
		}
		if err != nil {
			return err
		}
		at += size
	}
	return p.visitRows(lo, hi, visitor)
}

// largestTile returns a usable tile that starts at a row and ends by hi or, if there is none, the rows to skip.
func (p *Piece) largestTile(tiles *runTiles, row, hi int64) (tile []byte, size int64, err error) {
	level := 0
	for level+1 < tileLevels && row&(1<<tileBits(level+1)-1) == 0 && row+1<<tileBits(level+1) <= hi {
		level++
	}
	for ; ; level-- {
		if tile, err = p.run.tile(tiles, level, row, p.knownAt); tile != nil || err != nil || level == 0 {
			return tile, 1 << tileBits(level), err
		}
	}
}

func (p *Piece) visitRows(lo, hi int64, visitor Visitor) error {
	for lo < hi {
		err := p.holdRow(lo)
		if err != nil {
			return err
		}
		end := min(hi, p.heldHi)
		if p.run.allVisible(p.knownAt) {
			err = visitor.AddRows(p.held, int(lo-p.heldLo), int(end-p.heldLo))
		} else {
			var v visibility
			if v, err = p.visibilityAt(lo); err == nil {
				err = v.addVisible(visitor, p.held, int(lo-p.heldLo), int(end-p.heldLo))
			}
		}
		if err != nil {
			return err
		}
		lo = end
	}
	return nil
}

// Visible returns the first visible row in [lo, hi), or the last if backward, or -1 if there is none.
func (p *Piece) Visible(lo, hi int64, backward bool) (int64, error) {
	for i := range hi - lo {
		row := lo + i
		if backward {
			row = hi - 1 - i
		}
		if p.AllVisible() {
			return row, nil
		}
		if _, dead := slices.BinarySearch(p.dead, row); dead {
			continue
		}
		v, err := p.visibilityAt(row)
		if err != nil || v.visible(int(row-p.heldLo)) {
			return row, err
		}
	}
	return -1, nil
}

// visibilityAt takes a row's page in hand and returns the page's visibility.
func (p *Piece) visibilityAt(row int64) (v visibility, err error) {
	if err = p.holdRow(row); err == nil {
		v.runCommit, v.knownAt = p.run.commit, p.knownAt
		v.commits, v.removals, err = p.held.history()
	}
	return v, err
}
