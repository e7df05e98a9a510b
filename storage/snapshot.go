package storage

import (
	"cmp"
	"slices"
)

// TimelineID names a timeline: rows ordered by key, event time and arrival.
type TimelineID uint64

// A removed row is copied, as a tombstone, to a twin timeline. Merges later fold
// tombstones into their rows, which stay for reads as known at an earlier commit.
const tombstoneBit TimelineID = 1 << 63

func (id TimelineID) tombstones() TimelineID { return id | tombstoneBit }
func (id TimelineID) owner() TimelineID      { return id &^ tombstoneBit }

// Schema is the definitions in force. Storage keeps it, and changes it atomically with the rows.
type Schema interface {
	// Encoded returns the bytes from which Options.LoadSchema makes the schema again.
	Encoded() []byte
	// Has reports whether a timeline is in use. The rows of any other are dropped.
	Has(TimelineID) bool
	TileSets(TimelineID) []*TileSet
}

// Snapshot is every timeline as of one commit. It never changes, and needs no release.
type Snapshot struct {
	// Commit is the latest one included. A commit's number is its time, in microseconds.
	Commit int64
	Schema Schema
	// timelines is sorted by ID.
	timelines []timeline
}

type timeline struct {
	id   TimelineID
	runs []*run
}

func (s *Snapshot) find(id TimelineID) (int, bool) {
	return slices.BinarySearchFunc(s.timelines, id, func(t timeline, id TimelineID) int { return cmp.Compare(t.id, id) })
}

func (s *Snapshot) runs(id TimelineID) []*run {
	if i, found := s.find(id); found {
		return s.timelines[i].runs
	}
	return nil
}

// Rows returns how many rows a timeline stores, removed ones included.
func (s *Snapshot) Rows(id TimelineID) int64 { return countRows(s.runs(id)) }

func countRows(runs []*run) int64 {
	var rows int64
	for _, r := range runs {
		rows += r.rows()
	}
	return rows
}

// clone returns a copy that can be edited until it is published.
func (s *Snapshot) clone() *Snapshot {
	return &Snapshot{Commit: s.Commit, Schema: s.Schema, timelines: slices.Clone(s.timelines)}
}

// replace takes runs out of a timeline and puts others in. A nil run stands for none.
func (s *Snapshot) replace(id TimelineID, old []*run, added ...*run) {
	i, found := s.find(id)
	if !found {
		s.timelines = slices.Insert(s.timelines, i, timeline{id: id})
	}
	runs := slices.DeleteFunc(slices.Concat(s.timelines[i].runs, added), func(r *run) bool {
		return r == nil || slices.Contains(old, r)
	})
	if s.timelines[i].runs = runs; len(runs) == 0 {
		s.timelines = slices.Delete(s.timelines, i, i+1)
	}
}

// dropUnused removes the timelines that the schema no longer has.
func (s *Snapshot) dropUnused() {
	s.timelines = slices.DeleteFunc(s.timelines, func(t timeline) bool { return !s.Schema.Has(t.id.owner()) })
}

func (s *Snapshot) residentBytes() int {
	size := 0
	for _, t := range s.timelines {
		for _, r := range t.runs {
			size += r.residentBytes
		}
	}
	return size
}
