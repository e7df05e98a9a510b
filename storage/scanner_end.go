package storage

import "slices"

// NarrowToEnd tightens a scan's times to its earliest or latest rows. It keeps
// at least the given number, removed ones included, unless there are fewer.
func (scan *Scan) NarrowToEnd(snapshot *Snapshot, rows int64, latest bool) error {
	runs := snapshot.runs(scan.Timeline)
	if !scan.OneKey {
		scan.narrowByPages(runs, rows, latest)
		return nil
	}
	// Any one run that has enough rows gives a bound.
	for _, r := range runs {
		p := Piece{run: r}
		lo, hi, err := scan.rowsOf(&p)
		switch {
		case err != nil || hi-lo < rows:
		case latest:
			scan.Earliest, err = p.Time(hi - rows)
		default:
			scan.Latest, err = p.Time(lo + rows - 1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// narrowByPages reads no page: the index has the time of one row at each end of each.
func (scan *Scan) narrowByPages(runs []*run, rows int64, latest bool) {
	var times []int64
	for _, r := range runs {
		ends := r.earliestTimes
		if latest {
			ends = r.latestTimes
		}
		for _, time := range ends {
			if scan.Earliest <= time && time <= scan.Latest {
				times = append(times, time)
			}
		}
	}
	switch slices.Sort(times); {
	case int64(len(times)) < rows:
	case latest:
		scan.Earliest = times[int64(len(times))-rows]
	default:
		scan.Latest = times[rows-1]
	}
}
