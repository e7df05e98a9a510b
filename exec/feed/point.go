package feed

import (
	"slices"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/storage"
)

// Reading is the committed state of the database at one time.
type Reading struct {
	Snapshot *storage.Snapshot
	Catalog  *catalog.Catalog
	Now      int64
	// Behind has the streams that a source has yet to catch up with.
	Behind map[catalog.ID]bool
}

// Point is how far a feed has come. The zero value is before any row. Times are in microseconds.
type Point struct {
	// Commit and Time are the KNOWN AT and AS OF of the rows emitted.
	Commit int64 `json:"commit"`
	Time   int64 `json:"time"`
	// Frontier is the time that fixed windows close by.
	Frontier int64 `json:"frontier"`
	// Erasures differs after each ERASE, and Floor after each step of retention.
	Erasures int64 `json:"erasures"`
	Floor    int64 `json:"floor"`
}

// IsZero reports whether the point is before any row.
func (p Point) IsZero() bool { return p == Point{} }

// PointAt returns the point of a feed that has emitted all that a reading shows.
func PointAt(subject Subject, r Reading) Point {
	lineage := subject.Lineage()
	p := Point{Commit: r.Snapshot.Commit, Time: r.Now, Frontier: r.Now, Floor: lineage.History(r.Catalog).Floor}
	least, behind := r.Now, false
	for id := range lineage.Streams {
		stream := r.Catalog.ByID(id)
		watermark := r.Snapshot.Watermark(storage.TimelineID(stream.Timeline))
		least, behind = min(least, watermark), behind || r.Behind[id]
		p.Erasures += stream.History.ErasedAt
	}
	if behind {
		p.Frontier = least
	}
	return p
}

// next is PointAt, except that time does not run back: a closed window stays closed, and the clock may lose ground in a crash.
func (p Point) next(subject Subject, r Reading) Point {
	next := PointAt(subject, r)
	if !p.IsZero() {
		next.Time, next.Frontier = max(next.Time, p.Time), max(next.Frontier, p.Frontier)
	}
	return next
}

// Rewrite is one commit that changed the past, with the readings just before and after it.
type Rewrite struct {
	Before, After Reading
	// Writes has only that commit's rows, the erased ones among them.
	Writes *storage.Snapshot
}

// Erases reports whether the commit has an ERASE.
func (r *Rewrite) Erases() bool {
	return slices.ContainsFunc(r.Before.Catalog.Relations(), func(before *catalog.Relation) bool {
		after := r.After.Catalog.ByID(before.ID)
		return after != nil && after.History.ErasedAt != before.History.ErasedAt
	})
}

// Concerns reports whether the commit changed the past of a subject.
func (r *Rewrite) Concerns(subject Subject) bool {
	for id := range subject.Lineage().Streams {
		if before, after := r.Before.Catalog.ByID(id), r.After.Catalog.ByID(id); before != nil && after != nil && before.History != after.History {
			return true
		}
	}
	return false
}
