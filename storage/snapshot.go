package storage

import (
	"cmp"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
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
	// Timeline returns nil for one that is not in use, whose rows are then dropped.
	Timeline(TimelineID) *Spec
}

// Spec is what storage needs to know of a timeline.
type Spec struct {
	ID TimelineID
	// Owner says whose rows these are, for messages: `stream "clicks"`.
	Owner    string
	TileSets []*TileSet
	// Fillers is empty, or has an entry for each column. Only those of columns added later are used.
	Fillers []Filler
	// Floor, if DropsOld, is the event time before which nothing reads, so that merges may drop rows.
	Floor    int64
	DropsOld bool
}

// Filler returns the values that a page's rows read in a column added after they were written. It may
// read the page's earlier columns, return more values than there are rows, and be called from any goroutine.
type Filler func(*Page) (*types.Vector, error)

var unusedSpec Spec

// specOf serves a timeline and its tombstones, which need no tiles.
func specOf(schema Schema, id TimelineID) *Spec {
	spec := cmp.Or(schema.Timeline(id.owner()), &unusedSpec)
	if id != id.owner() {
		return &Spec{ID: spec.ID, Owner: spec.Owner, Fillers: spec.Fillers, Floor: spec.Floor, DropsOld: spec.DropsOld}
	}
	return spec
}

func (s *Snapshot) spec(id TimelineID) *Spec { return specOf(s.Schema, id) }

// Snapshot is every timeline as of one commit. It never changes, and needs no release.
type Snapshot struct {
	// Commit is the latest one included. A commit's number is its time, in microseconds.
	Commit int64
	Schema Schema
	// timelines is sorted by ID.
	timelines []timeline
	// changes is nil if the snapshot has a transaction's own rows.
	changes *changeTable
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

// LargestPage returns the most memory that a page of a timeline is known to take.
func (s *Snapshot) LargestPage(id TimelineID) int { return largestPage(s.runs(id)) }

// Watermark returns the latest event time in a timeline, events from the future aside, or the least int64.
func (s *Snapshot) Watermark(id TimelineID) int64 { return latestPresent(s.runs(id)) }

func latestPresent(runs []*run) int64 {
	present := int64(math.MinInt64)
	for _, r := range runs {
		present = max(present, r.present)
	}
	return present
}

// FirstCommit returns the earliest commit that wrote to a timeline, or Uncommitted.
func (s *Snapshot) FirstCommit(id TimelineID) int64 { return firstCommit(s.runs(id)) }

func firstCommit(runs []*run) int64 {
	first := int64(Uncommitted)
	for _, r := range runs {
		first = min(first, r.firstCommit, r.commit)
	}
	return first
}

// LastCommit returns the latest commit that wrote to a timeline, or 0.
func (s *Snapshot) LastCommit(id TimelineID) int64 {
	var last int64
	for _, r := range s.runs(id) {
		last = max(last, r.commit)
	}
	return last
}

// Span returns times that bound those of a timeline's rows. With no rows, earliest is after latest.
func (s *Snapshot) Span(id TimelineID) (earliest, latest int64) {
	earliest, latest = math.MaxInt64, math.MinInt64
	for _, r := range s.runs(id) {
		earliest, latest = min(earliest, r.earliest), max(latest, r.latest)
	}
	return earliest, latest
}

// ChangedSince reports whether a later commit added rows to a timeline or removed any.
func (s *Snapshot) ChangedSince(id TimelineID, commit int64) bool {
	later := func(r *run) bool { return r.commit > commit }
	return slices.ContainsFunc(s.runs(id), later) || slices.ContainsFunc(s.runs(id.tombstones()), later)
}

// Bytes returns the disk and memory that a timeline's runs take.
func (s *Snapshot) Bytes(id TimelineID) int64 {
	var size int64
	for _, r := range slices.Concat(s.runs(id), s.runs(id.tombstones())) {
		size += int64(r.residentBytes) + r.storedBytes()
	}
	return size
}

func countRows(runs []*run) int64 {
	var rows int64
	for _, r := range runs {
		rows += r.rows()
	}
	return rows
}

// Under returns the same rows as another schema reads them.
func (s *Snapshot) Under(schema Schema) *Snapshot {
	return &Snapshot{Commit: s.Commit, Schema: schema, timelines: s.timelines}
}

// clone returns a copy that can be edited until it is published.
func (s *Snapshot) clone() *Snapshot {
	return &Snapshot{Commit: s.Commit, Schema: s.Schema, timelines: slices.Clone(s.timelines), changes: s.changes}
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
	s.timelines = slices.DeleteFunc(s.timelines, func(t timeline) bool { return s.Schema.Timeline(t.id.owner()) == nil })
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
