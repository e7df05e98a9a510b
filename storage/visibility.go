package storage

// visibility says which of a page's rows were there as known at some commit.
type visibility struct {
	// commits and removals are the page's columns; either may be empty.
	commits, removals []int64
	runCommit         int64
	knownAt           int64
}

// history returns a page's commit and removal columns.
func (p *Page) history() (commits, removals []int64, err error) {
	if commits, err = p.ints(commitColumn); err == nil {
		removals, err = p.ints(removalColumn)
	}
	return commits, removals, err
}

// allVisible reports whether a read can skip asking about each row.
func (r *run) allVisible(knownAt int64) bool { return r.commit <= knownAt && r.removed == 0 }

func (v *visibility) commit(row int) int64 {
	if len(v.commits) == 0 {
		return v.runCommit
	}
	return min(v.commits[row], v.runCommit)
}

// removal returns the commit that removed a row, or 0.
func (v *visibility) removal(row int) int64 {
	if len(v.removals) == 0 {
		return 0
	}
	return v.removals[row]
}

func (v *visibility) visible(row int) bool {
	removal := v.removal(row)
	return v.commit(row) <= v.knownAt && (removal == 0 || removal > v.knownAt)
}

// addVisible gives a visitor each stretch of visible rows in [lo, hi).
func (v visibility) addVisible(visitor Visitor, p *Page, lo, hi int) error {
	if len(v.removals) == 0 && v.runCommit <= v.knownAt {
		return visitor.AddRows(p, lo, hi)
	}
	for lo < hi {
		end := lo
		for end < hi && v.visible(end) {
			end++
		}
		if end > lo {
			if err := visitor.AddRows(p, lo, end); err != nil {
				return err
			}
		}
		lo = end + 1
	}
	return nil
}

// earlier returns the first of two removals, where 0 stands for none.
func earlier(a, b int64) int64 {
	if a == 0 || b == 0 {
		return a + b
	}
	return min(a, b)
}
