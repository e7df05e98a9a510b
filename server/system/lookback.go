package system

import (
	"cmp"
	"math"
	"sync/atomic"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// tables lists every computed relation. A stored view names one by its place here, so a new one goes last.
var tables = []table{streams, views, versions, dependencies, backfills, activity, sources, sinks, lineage, plainTables, tracedColumns, origins}

// Backfill is a materialized view that is being built.
type Backfill struct {
	View      *catalog.Relation
	ProcessID int32
	StartedAt int64
	// Total estimates the rows to read.
	Total int64
	Done  atomic.Int64
}

// RejectedID is that of lookback.rejected, which is a stream, so that its rows commit with those that were accepted.
const RejectedID = firstID

// The columns of lookback.rejected.
const (
	RejectedStream = iota
	RejectedAt
	RejectedReason
	RejectedOrigin
	RejectedKey
	RejectedPayload
)

func rejected() *catalog.Relation {
	r := &catalog.Relation{ID: RejectedID, Timeline: RejectedID, Name: "lookback.rejected", Kind: catalog.Stream, System: true, Events: true}
	r.Shape = catalog.Shape{Key: RejectedStream, Time: RejectedAt, Columns: []catalog.Column{
		RejectedStream:  {Name: "stream", Type: types.Text, NotNull: true},
		RejectedAt:      {Name: "rejected_at", Type: types.TimestampTZ, NotNull: true},
		RejectedReason:  {Name: "reason", Type: types.Text},
		RejectedOrigin:  {Name: "origin", Type: types.Text},
		RejectedKey:     {Name: "key", Type: types.Text},
		RejectedPayload: {Name: "payload", Type: types.Text},
	}}
	r.PlaceValues()
	return r
}

// defined is a user's relation.
type defined struct {
	*catalog.Relation
	*State
}

func (d defined) timeline() storage.TimelineID { return storage.TimelineID(d.Timeline) }

// Bytes returns the size of a relation.
func (s *State) Bytes(r *catalog.Relation) int64 { return defined{r, s}.bytes() }

// bytes counts a timeline for each view that shares it, but not a stream's for the views that read it.
func (d defined) bytes() int64 {
	if d.Kind == catalog.Stream || d.Kind == catalog.Table {
		return d.Snapshot.Bytes(d.timeline())
	}
	var size int64
	for _, id := range d.Timelines {
		size += d.Snapshot.Bytes(storage.TimelineID(id))
	}
	return size
}

func relationsWhere(test func(*catalog.Relation) bool) func(*State) []defined {
	return func(state *State) (found []defined) {
		for _, r := range state.Relations() {
			if !r.System && test(r) {
				found = append(found, defined{r, state})
			}
		}
		return found
	}
}

var (
	nameColumn       = text("name", func(d defined) string { return d.Name })
	versionColumn    = number("version", types.Int4, func(d defined) int64 { return int64(d.Version) })
	definitionColumn = text("definition", func(d defined) string { return d.Query })
	bytesColumn      = number("bytes", types.Int8, defined.bytes)
	storedRowsColumn = number("stored_rows", types.Int8, func(d defined) int64 { return d.Snapshot.Rows(d.timeline()) })
	commentColumn    = text("comment", func(d defined) string { return d.Comment })
)

var streams = newTable("lookback.streams", relationsWhere(func(r *catalog.Relation) bool { return r.Kind == catalog.Stream }),
	nameColumn, versionColumn,
	text("key_column", func(d defined) string { return d.Columns[d.Key].Name }),
	text("time_column", func(d defined) string { return d.Columns[d.Time].Name }),
	boolean("indexed", func(d defined) bool { return !d.Options.NoIndex }),
	length("max_lateness", func(d defined) int64 { return *cmp.Or(d.Options.MaxLateness, new(int64(-1))) }),
	length("retention", func(d defined) int64 { return cmp.Or(d.Options.Retention, -1) }),
	number("watermark", types.TimestampTZ, func(d defined) int64 { return d.Snapshot.Watermark(d.timeline()) }),
	number("retained_from", types.TimestampTZ, func(d defined) int64 {
		if d.History.ExpiredAt == 0 {
			return math.MinInt64
		}
		return d.History.Floor
	}),
	number("first_commit", types.TimestampTZ, func(d defined) int64 { return d.Snapshot.FirstCommit(d.timeline()) }),
	storedRowsColumn, bytesColumn,
	number("rows_in", types.Int8, func(d defined) int64 { return d.Counters(d.ID).Stored }),
	number("rows_rejected", types.Int8, func(d defined) int64 { return d.Counters(d.ID).AllRejected() }),
	number("duplicates_skipped", types.Int8, func(d defined) int64 { return d.Counters(d.ID).Repeated }),
	commentColumn,
)

var plainTables = newTable("lookback.tables", relationsWhere(func(r *catalog.Relation) bool { return r.Kind == catalog.Table }),
	nameColumn, boolean("temporary", func(d defined) bool { return d.Owner != 0 }), storedRowsColumn, bytesColumn, commentColumn,
)

var views = newTable("lookback.views", relationsWhere(func(r *catalog.Relation) bool { return r.Query != "" && !r.Superseded }),
	nameColumn, boolean("materialized", func(d defined) bool { return d.Kind == catalog.MaterializedView }),
	versionColumn, bytesColumn, definitionColumn, commentColumn,
)

var versions = newTable("lookback.versions", relationsWhere(func(r *catalog.Relation) bool { return r.Kind == catalog.MaterializedView }),
	nameColumn, versionColumn, boolean("is_current", func(d defined) bool { return !d.Superseded }), bytesColumn, definitionColumn,
)

var backfills = newTable("lookback.backfills",
	func(state *State) []*Backfill {
		return catalog.Except(state.Backfills, func(b *Backfill) bool { return !state.Sees(b.View) })
	},
	text("view", func(b *Backfill) string { return b.View.Name }),
	number("version", types.Int4, func(b *Backfill) int64 { return int64(b.View.Version) }),
	number("rows_done", types.Int8, func(b *Backfill) int64 { return min(b.Done.Load(), b.Total) }),
	number("rows_total", types.Int8, func(b *Backfill) int64 { return b.Total }),
	number("started_at", types.TimestampTZ, func(b *Backfill) int64 { return b.StartedAt }),
	number("pid", types.Int4, func(b *Backfill) int64 { return int64(b.ProcessID) }),
)
