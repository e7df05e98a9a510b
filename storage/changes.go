package storage

import "context"

// Changes calls visit with what the commits after since, up to until, did to a timeline: first
// every row added, even if it was removed again, and then every row removed. The rows have
// only the given columns, and each has the commit that made its change.
func (s *Snapshot) Changes(ctx context.Context, id TimelineID, columns []int, since, until int64, visit func(rows *Rows, removed bool) error) error {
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
		m := merger{mergeOptions: mergeOptions{wanted: columns, fillers: s.spec(id).Fillers, keep: pass.keep, history: true, keepsAll: func(r *run) bool {
			return pass.column == commitColumn && since == 0 && r.commit <= until
		}}}
		changed := func(r *run) bool {
			if r.commit == Uncommitted && until != Uncommitted && r.newestKept <= since {
				return false
			}
			return r.commit > since && (pass.column == commitColumn || r.removed > 0)
		}
		err := m.addWhole(choose(s.runs(pass.id), changed), false)
		page, chunk, rows := newPage(m.columnCount()), new(Chunk), new(Rows)
		for len(m.heap) > 0 && err == nil {
			page.reset()
			if _, err = m.fill(page); err == nil && page.Len() > 0 {
				if err = rows.setChunk(page.whole(chunk), columns); err == nil {
					rows.Commits = page.columns[pass.column].vector.Ints
					err = visit(rows, pass.removed)
				}
			}
			if err == nil {
				err = ctx.Err()
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}
