package storage

import "context"

// ChangeScanner yields, in timeline order, some of the rows that a range of commits added or removed.
type ChangeScanner struct {
	// Removed says which of the two happened to its rows.
	Removed bool

	merger merger
	// column holds the commit that made each change.
	column int
	page   *Page
	chunk  Chunk
	rows   Rows
}

// ChangeScanners returns scanners that between them yield what the commits after since, up to until, did
// to a timeline: every row added, even if it was removed again, and after that every row
// removed. The rows have only the given columns, and each has the commit that made its change.
func (s *Snapshot) ChangeScanners(id TimelineID, columns []int, since, until int64) (scanners []*ChangeScanner, err error) {
	within := func(commit int64) bool { return since < commit && commit <= until }
	added := func(commit, _ int64) bool { return within(commit) }
	for _, pass := range []struct {
		id      TimelineID
		keep    func(commit, removal int64) bool
		column  int
		removed bool
	}{
		{id, added, commitColumn, false},
		{id, func(_, removal int64) bool { return within(removal) }, removalColumn, true},
		{id.tombstones(), added, commitColumn, true},
	} {
		runs := choose(s.runs(pass.id), func(r *run) bool {
			if r.commit == Uncommitted && until != Uncommitted && r.newestKept <= since {
				return false
			}
			return r.commit > since && (pass.column == commitColumn || r.removed > 0)
		})
		if len(runs) == 0 {
			continue
		}
		c := &ChangeScanner{Removed: pass.removed, column: pass.column}
		c.merger.mergeOptions = mergeOptions{wanted: columns, fillers: s.spec(id).Fillers, keep: pass.keep, history: true, keepsAll: func(r *run) bool {
			return pass.column == commitColumn && since == 0 && r.commit <= until
		}}
		if err := c.merger.addWhole(runs, false); err != nil {
			return nil, err
		}
		c.page, scanners = newPage(c.merger.columnCount()), append(scanners, c)
	}
	return scanners, nil
}

// NextRows returns the next rows, valid until the next call, or nil at the end.
func (c *ChangeScanner) NextRows() (*Rows, error) {
	if len(c.merger.heap) == 0 {
		return nil, nil
	}
	c.page.reset()
	if _, err := c.merger.fill(c.page); err != nil || c.page.Len() == 0 {
		return nil, err
	}
	if err := c.rows.setChunk(c.page.whole(&c.chunk), c.merger.wanted); err != nil {
		return nil, err
	}
	c.rows.Commits = c.page.columns[c.column].vector.Ints
	return &c.rows, nil
}

// Changes calls visit with the rows of each of the ChangeScanners in turn: first those added, then those removed.
func (s *Snapshot) Changes(ctx context.Context, id TimelineID, columns []int, since, until int64, visit func(rows *Rows, removed bool) error) error {
	scanners, err := s.ChangeScanners(id, columns, since, until)
	for err == nil && len(scanners) > 0 {
		var rows *Rows
		if rows, err = scanners[0].NextRows(); rows == nil {
			scanners = scanners[1:]
		} else if err = visit(rows, scanners[0].Removed); err == nil {
			err = ctx.Err()
		}
	}
	return err
}
