package storage

import (
	"maps"
	"time"

	"github.com/lookbackdb/lookback/storage/disk"
)

// liveBytes estimates what is left of runs once they are merged.
func liveBytes(runs []*run, spec *Spec) (size int64) {
	for _, r := range runs {
		live := float64(r.storedBytes() - r.tileBytesBeyond(spec.TileSets))
		if spec.DropsOld && r.earliest < spec.Floor && !r.outgrewRoom {
			live *= r.shareFrom(spec.Floor)
		}
		size += int64(live)
	}
	return size
}

// shareFrom estimates the part of the rows that are no earlier than a time. It takes
// each page's to be spread evenly, so that a stray time misleads it about one page only.
func (x *runIndex) shareFrom(floor int64) float64 {
	var pages float64
	for i, latest := range x.latestTimes {
		if latest >= floor {
			pages += min(1, (float64(latest)-float64(floor)+1)/(float64(latest)-float64(x.earliestTimes[i])+1))
		}
	}
	return pages / float64(len(x.latestTimes))
}

// restIfFull keeps work that ran out of room part of the way from starting again at once. It passes the error through.
func (s *Store) restIfFull(id TimelineID, start time.Time, err error) error {
	if disk.IsFull(err) {
		const shortestRest = 30 * time.Second
		maps.DeleteFunc(s.nextAttempts, func(_ TimelineID, next time.Time) bool { return next.Before(start) })
		s.nextAttempts[id] = time.Now().Add(max(shortestRest, rest*time.Since(start)))
		s.logger.Warn("merging and building tiles are put off for want of disk space, so reads may slow down",
			"of", s.Latest().spec(id).Owner, "error", err)
	}
	return err
}

// leavesAlone reports whether background work must not read or write a timeline's runs for now.
func (s *Store) leavesAlone(id TimelineID) bool {
	return time.Now().Before(s.nextAttempts[id]) || s.Latest().damaged(id)
}
