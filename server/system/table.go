// Package system holds the relations that describe the server. Their rows are computed when they are read.
package system

import (
	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/pgwire"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/storage"
)

// State is what a session can see of the server.
type State struct {
	Catalog   *catalog.Catalog
	Snapshot  *storage.Snapshot
	Counters  func(stream catalog.ID) Counters
	Backfills []*Backfill
	Connector func(*catalog.Relation) connector.Status
	Tracer    func() *planner.Tracer
	// Rights are the session's. Relations and Sees apply them.
	Rights  catalog.Rights
	Session Session
	// Connections lists every session.
	Connections func() []pgwire.Connection
}

// table is a system relation and the way to compute its rows.
type table struct {
	name    string
	columns []catalog.Column
	rows    func(*State) *types.Batch
}

// column is one column of a table whose rows are made from items of type T.
type column[T any] struct {
	name string
	t    types.Type
	add  func(out *types.Vector, item T)
}

func newTable[T any](name string, items func(*State) []T, columns ...column[T]) table {
	t := table{name: name}
	for _, c := range columns {
		t.columns = append(t.columns, catalog.Column{Name: c.name, Type: c.t})
	}
	t.rows = func(state *State) *types.Batch {
		all := items(state)
		batch := &types.Batch{Len: len(all)}
		for _, c := range columns {
			out := types.NewVector(c.t)
			for _, item := range all {
				c.add(out, item)
			}
			batch.Columns = append(batch.Columns, out)
		}
		return batch
	}
	return t
}

// text is NULL where the value is empty.
func text[T any](name string, value func(T) string) column[T] {
	return column[T]{name, types.Text, func(out *types.Vector, item T) {
		if s := value(item); s != "" {
			out.AppendString(s)
		} else {
			out.AppendNull()
		}
	}}
}

func boolean[T any](name string, value func(T) bool) column[T] {
	return column[T]{name, types.Bool, func(out *types.Vector, item T) { out.AppendBool(value(item)) }}
}

// number also serves timestamps, and is NULL at either end of the range.
func number[T any](name string, t types.Type, value func(T) int64) column[T] {
	return column[T]{name, t, func(out *types.Vector, item T) {
		if x := value(item); types.IsInfinite(x) {
			out.AppendNull()
		} else {
			out.AppendInt(x)
		}
	}}
}

// length is an interval of microseconds, and NULL where that is negative.
func length[T any](name string, value func(T) int64) column[T] {
	const day = 24 * 3600 * 1e6
	return column[T]{name, types.IntervalType, func(out *types.Vector, item T) {
		if micros := value(item); micros < 0 {
			out.AppendNull()
		} else {
			out.AppendData(types.Interval{Days: int32(micros / day), Micros: micros % day}.Append(out.Data))
		}
	}}
}

// firstID is above every number that the store hands out.
const firstID catalog.ID = 1 << 62

// Relations returns the definition of every system relation.
func Relations() []*catalog.Relation { return append(ownRelations(), postgresRelations()...) }

// ownRelations returns those of the schema lookback.
func ownRelations() []*catalog.Relation {
	relations := []*catalog.Relation{rejected()}
	for i, t := range tables {
		relations = append(relations, &catalog.Relation{
			ID: firstID + 1 + catalog.ID(i), Name: t.name, Kind: catalog.Table, System: true,
			Shape: catalog.Shape{Columns: t.columns, Key: catalog.NoColumn, Time: catalog.NoColumn},
		})
	}
	return relations
}

// Rows computes the rows of one of Relations that has no timeline.
func Rows(relation *catalog.Relation, state *State) (*types.Batch, error) {
	if relation.ID >= firstPostgresID {
		return postgresRows(relation, state)
	}
	return tables[relation.ID-firstID-1].rows(state), nil
}
