package exec

import (
	"bytes"
	"slices"

	"github.com/lookbackdb/lookback/exec/timeline"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/planner/plan"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// lookups is the task of a viewJoin: some left rows, each to be looked up in the view.
type lookups struct {
	read     *plan.ReadView
	reader   *timeline.Reader
	snapshot *storage.Snapshot
	// cached and cache serve a small, live join, unless either is nil.
	cached *timeline.CachedReader
	cache  *timeline.Cache

	left *types.Batch
	// keys is NULL for a row that can match nothing.
	keys          types.Vector
	asOf, knownAt []int64
	// next is the first row still to do, and sought the one at whose key the reader stands, or noRow.
	next, sought int

	// matches gives the view's row for each left row of this run, or noRow.
	matches, passed []int32
	rights          []*types.Vector
	found           *types.Vector // nil if it is not wanted
	part, out       types.Batch
	resultBytes     int
}

const noRow = -1

func newLookups(n *plan.ViewJoin, watch timeline.Watch) (*lookups, error) {
	reader, err := timeline.NewReader(n.Read.Aggregation, watch)
	l := &lookups{read: n.Read, reader: reader, left: newBatch(n.Input.Output()), rights: newBatch(n.Read.Columns).Columns}
	if l.keys.Type = types.Bytea; n.Found != nil {
		l.found = types.NewVector(types.Bool)
	}
	return l, err
}

// start takes the parts of each left row's key.
func (l *lookups) start(snapshot *storage.Snapshot, parts []*types.Vector) {
	l.keys.Reset()
	for row := range l.left.Len {
		key := l.keys.Data
		for _, part := range parts {
			key = types.AppendKey(key, part, row)
		}
		l.keys.AppendData(key)
	}
	for i, part := range parts {
		for row, null := range part.Nulls {
			if null && !l.read.Keys[i].MatchesNull {
				l.keys.SetNull(row)
			}
		}
	}
	l.snapshot, l.next, l.sought = snapshot, 0, noRow
	l.reader.Open(snapshot, storage.Uncommitted, l.read.Past.Floor)
}

func (l *lookups) run(halt func() error) (batch *types.Batch, more bool, err error) {
	l.reader.Clear()
	lo := l.next
	for l.matches = l.matches[:0]; l.next < l.left.Len && len(l.matches) < types.BatchRows && !l.reader.Full(); l.next++ {
		match, err := l.lookUp(l.next)
		if err == nil && l.next%haltEvery == 0 {
			err = halt()
		}
		if err != nil {
			return nil, false, err
		}
		l.matches = append(l.matches, match)
	}
	rows, kept, err := l.reader.Finish()
	if err != nil {
		return nil, false, err
	}
	if kept != nil || rows.Len == 0 {
		l.keepMatches(kept[:rows.Len])
	}
	return l.joined(lo, rows), l.next < l.left.Len, nil
}

// lookUp returns which of the reader's rows belongs to a left row.
func (l *lookups) lookUp(row int) (match int32, err error) {
	if l.keys.IsNull(row) {
		l.sought = noRow
		return noRow, nil
	}
	key, before := l.keys.Bytes(row), l.reader.Len()
	sameKey := l.sought != noRow && l.knownAt[row] == l.knownAt[l.sought] && bytes.Equal(key, l.keys.Bytes(l.sought))
	switch l.sought = row; {
	case sameKey && len(l.matches) > 0 && l.asOf[row] == l.asOf[row-1]:
		return l.matches[len(l.matches)-1], nil
	case l.cached != nil && l.cache != nil:
		err = l.cached.LookUp(l.cache, l.snapshot, &l.keys, row, l.asOf[row])
	default:
		if !sameKey {
			l.reader.KnowAt(l.knownAt[row])
			err = l.reader.Seek(key)
		}
		if err == nil {
			_, err = l.reader.Append(l.asOf[row])
		}
	}
	if l.reader.Len() == before {
		return noRow, err
	}
	return int32(before), err
}

// keepMatches renumbers the matches once HAVING has dropped all the reader's rows but some.
func (l *lookups) keepMatches(kept []int32) {
	l.passed = vec.Filled(l.passed, l.reader.Len(), noRow)
	for to, from := range kept {
		l.passed[from] = int32(to)
	}
	for i, match := range l.matches {
		if match != noRow {
			l.matches[i] = l.passed[match]
		}
	}
}

// joined puts the left rows from lo on beside their matches.
func (l *lookups) joined(lo int, rows *types.Batch) *types.Batch {
	l.out.Len, l.resultBytes = len(l.matches), 0
	l.out.Columns = append(l.out.Columns[:0], vec.Slice(&l.part, l.left, lo, l.next).Columns...)
	if l.found != nil {
		l.found.Resize(len(l.matches))
		for i, match := range l.matches {
			l.found.Ints[i] = int64(min(match+1, 1))
		}
	}
	switch {
	case rows.Len == 0:
		for _, view := range l.rights {
			vec.Nulls(view, view.Type, len(l.matches))
		}
		l.out.Columns = append(l.out.Columns, l.rights...)
	case rows.Len == len(l.matches):
		l.out.Columns = append(l.out.Columns, rows.Columns...)
	default:
		l.gatherPadded(rows)
		l.out.Columns = append(l.out.Columns, l.rights...)
	}
	if l.resultBytes = 2 * l.out.Size(); l.found != nil {
		l.out.Columns = append(l.out.Columns, l.found)
	}
	return &l.out
}

// gatherPadded takes some row for each left row that has none, and then makes it NULL.
func (l *lookups) gatherPadded(rows *types.Batch) {
	l.passed = slices.Grow(l.passed[:0], len(l.matches))
	for i, match := range l.matches {
		if match == noRow {
			l.passed, l.matches[i] = append(l.passed, int32(i)), 0
		}
	}
	vec.GatherAll(l.rights, rows.Columns, l.matches)
	for _, view := range l.rights {
		vec.SetNulls(view, l.passed)
	}
}

func (l *lookups) size() int { return l.left.Size() + l.keys.Size() + l.resultBytes + l.reader.Size() }

func (l *lookups) close() {
	l.snapshot = nil
	l.reader.Close()
}
