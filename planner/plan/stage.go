package plan

import (
	"maps"
	"math"
	"slices"

	"github.com/lookbackdb/lookback/catalog"
)

// Stage keeps one timeline up to date from others: row by row through Inlets, or by a Join.
type Stage struct {
	Timeline catalog.ID
	// Signature is equal for stages that make the same timeline.
	Signature string
	// Inlets has one entry for each arm of a UNION ALL.
	Inlets   []Inlet
	KeyParts int
	Join     *KeptJoin
	Lineage  Lineage
}

// Drivers returns the timelines whose rows are gone through, one by one, to fill the stage.
func (s *Stage) Drivers() (timelines []catalog.ID) {
	if s.Join != nil {
		return []catalog.ID{s.Join.Left.Timeline}
	}
	for _, inlet := range s.Inlets {
		timelines = append(timelines, inlet.From.Timeline)
	}
	return timelines
}

// Inlet turns each row written to one timeline into at most one row of another, with the same time.
type Inlet struct {
	From Source
	// FromName is the relation that the rows come from.
	FromName string
	// The outputs are the parts of the new row's key, and then its values.
	Pipeline
}

// KeptJoin joins two timelines that have the same key into a third. Each joined row has
// the later of its inputs' times and, as its first value, the left row's time.
type KeptJoin struct {
	// Left and Right hold the columns that Conditions and Values read.
	Left, Right         Source
	LeftName, RightName string
	// View, if set, is the right side: its one row for the key, as of a time. Right.Columns are its outputs.
	View *Aggregation
	// Reach is the times of the right rows that a left row matches, relative to its own.
	// For a View, Newest gives the time of the read and Oldest the oldest event that bears on it.
	Reach Window
	// Nearest keeps only the last match, and Outer keeps a left row that has none.
	Nearest, Outer bool
	Conditions     []Expr
	Values         []Expr
}

// RewritesOf names the timeline that gets a row whenever a commit writes a join's
// rows with no history: when the join is first filled, and when ERASE rewrites some.
func RewritesOf(join catalog.ID) catalog.ID { return join | 1<<62 }

// Lineage says which streams and joins a timeline's rows stem from.
type Lineage struct {
	// Streams gives, for each, how much older than a row the events are that it may need.
	Streams map[catalog.ID]int64
	Joins   []catalog.ID
}

// StreamLineage is that of a stream itself.
func StreamLineage(id catalog.ID) Lineage { return Lineage{Streams: map[catalog.ID]int64{id: 0}} }

// With returns the lineage of rows that also stem from others, as much as reach older.
func (l Lineage) With(other Lineage, reach int64) Lineage {
	both := Lineage{Streams: map[catalog.ID]int64{}, Joins: slices.Compact(slices.Sorted(slices.Values(slices.Concat(l.Joins, other.Joins))))}
	maps.Copy(both.Streams, l.Streams)
	for id, further := range other.Streams {
		both.Streams[id] = max(both.Streams[id], Before(further, -max(reach, 0)))
	}
	return both
}

// Retention returns the longest stretch of rows that is sure to be kept, and the stream that limits it, or nil.
func (l Lineage) Retention(c *catalog.Catalog) (length int64, limiting *catalog.Relation) {
	length = math.MaxInt64
	for _, id := range slices.Sorted(maps.Keys(l.Streams)) {
		if stream := c.ByID(id); stream.Options.Retention != 0 && stream.Options.Retention-l.Streams[id] < length {
			length, limiting = stream.Options.Retention-l.Streams[id], stream
		}
	}
	return length, limiting
}

// History combines the streams' histories. Floor is the least int64 if no rows were given up.
func (l Lineage) History(c *catalog.Catalog) catalog.History {
	all := catalog.History{Floor: math.MinInt64}
	for id, reach := range l.Streams {
		history := c.ByID(id).History
		if all.ErasedAt = max(all.ErasedAt, history.ErasedAt); history.ExpiredAt != 0 {
			all.Floor, all.ExpiredAt = max(all.Floor, Before(history.Floor, -reach)), max(all.ExpiredAt, history.ExpiredAt)
		}
	}
	return all
}

// Before subtracts from a time and clamps at the infinities, which themselves stay put.
func Before(time, micros int64) int64 {
	earlier := time - micros
	switch {
	case time == math.MinInt64 || time == math.MaxInt64:
		return time
	case micros == math.MaxInt64 || micros > 0 && earlier > time:
		return math.MinInt64
	case micros <= -math.MaxInt64 || micros < 0 && earlier < time:
		return math.MaxInt64
	}
	return earlier
}
