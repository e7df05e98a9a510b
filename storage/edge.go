package storage

import "math"

// Edge is a place in a piece that follows a time: the first row that is later. While the time moves
// forward a little at a time, that takes no search. The zero value is in no piece.
type Edge struct {
	Row int64
	// Row holds for the times from since up to but not including until.
	since, until int64
	// ahead has the times of the key's rows from Row to the end of its page, or is empty.
	ahead []int64
}

// Holds reports whether the edge is in place for a time.
func (e *Edge) Holds(time int64) bool { return e.since <= time && time < e.until }

// Move makes e.Row what After gives. The edge is new, or was last moved on this piece and key.
func (p *Piece) Move(e *Edge, time int64) (err error) {
	if n := len(e.ahead); n > 0 && e.since <= time && time < e.ahead[n-1] {
		passed := countFirst(e.ahead, time)
		e.Row, e.ahead = e.Row+int64(passed), e.ahead[passed:]
		e.since, e.until = time, e.ahead[0]
		return nil
	}
	e.Row, err = p.After(time)
	e.since, e.until, e.ahead = time, time, nil
	switch {
	case e.Row == p.Hi:
		e.until = math.MaxInt64
	case p.heldLo <= e.Row && e.Row < p.heldHi:
		e.ahead = p.held.times[e.Row-p.heldLo : min(p.Hi, p.heldHi)-p.heldLo]
		e.until = e.ahead[0]
	case time < p.run.earliest:
		e.until = p.run.earliest
	}
	return err
}

// countFirst is countUpTo for an answer that is likely to be small.
func countFirst(values []int64, limit int64) int {
	const near = 16
	for i, value := range values[:min(len(values), near)] {
		if value > limit {
			return i
		}
	}
	return countUpTo(values, limit)
}
