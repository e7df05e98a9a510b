package feed

import (
	"maps"
	"math"
	"slices"
)

// schedule remembers until when each key stays as it is if nothing is written. To bound its memory it
// keeps only the keys that are due soonest. Once time passes them all, every key must be looked at again.
type schedule struct {
	until map[string]int64
	// Every key whose time is before horizon is here, and none has a time before soonest.
	horizon, soonest int64
	bytes, limit     int64
}

// entryBytes is about what a key costs besides itself.
const entryBytes = 64

func newSchedule(limit int64) schedule {
	return schedule{until: map[string]int64{}, horizon: math.MinInt64, limit: limit}
}

// take removes and returns, in order, the keys that change by a time. If it cannot tell, it empties the schedule, to be given every key.
func (s *schedule) take(now int64) (due []string, known bool) {
	switch {
	case now > s.horizon:
		s.restart()
		return nil, false
	case now > s.soonest:
		due = s.removeIf(func(until int64) bool { return until < now })
		slices.Sort(due)
	}
	return due, true
}

func (s *schedule) restart() {
	clear(s.until)
	s.horizon, s.soonest, s.bytes = math.MaxInt64, math.MaxInt64, 0
}

func (s *schedule) removeIf(test func(until int64) bool) (removed []string) {
	s.soonest = math.MaxInt64
	for key, until := range s.until {
		if test(until) {
			delete(s.until, key)
			removed, s.bytes = append(removed, key), s.bytes-entryBytes-int64(len(key))
		} else {
			s.soonest = min(s.soonest, until)
		}
	}
	return removed
}

func (s *schedule) set(key []byte, until int64) {
	size := entryBytes + int64(len(key))
	old, listed := s.until[string(key)]
	switch {
	case until >= s.horizon && listed:
		delete(s.until, string(key))
		s.bytes -= size
		return
	case until >= s.horizon || listed && old == until:
		return
	case !listed:
		s.bytes += size
	}
	if s.until[string(key)], s.soonest = until, min(s.soonest, until); s.bytes > s.limit {
		times := slices.Sorted(maps.Values(s.until))
		s.horizon = times[len(times)/2]
		s.removeIf(func(until int64) bool { return until >= s.horizon })
	}
}
