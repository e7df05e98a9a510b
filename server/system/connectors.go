package system

import (
	"cmp"
	"math"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/server/connector"
	"github.com/lookbackdb/lookback/sql/types"
)

type connected struct {
	*catalog.Relation
	connector.Status
	input string
}

var (
	sources = connectorTable(catalog.Source, "stream", number("rows_rejected", types.Int8, func(c connected) int64 { return c.Rejected }))
	sinks   = connectorTable(catalog.Sink, "relation")
)

// LagUnit says what a connector's lag counts.
func LagUnit(r *catalog.Relation) string {
	switch {
	case r.Kind == catalog.Sink:
		return "milliseconds"
	case r.Connector.System == "postgres":
		return "bytes"
	}
	return "records"
}

func connectorTable(kind catalog.Kind, input string, counts ...column[connected]) table {
	items := func(state *State) (found []connected) {
		for _, r := range state.Relations() {
			if r.Kind == kind {
				found = append(found, connected{r, state.Connector(r), state.Catalog.ByID(r.Inputs[0].ID).Name})
			}
		}
		return found
	}
	columns := append([]column[connected]{
		text("name", func(c connected) string { return c.Name }),
		text(input, func(c connected) string { return c.input }),
		text("type", func(c connected) string { return c.Connector.System }),
		text("state", func(c connected) string { return string(c.State) }),
		number("lag", types.Int8, func(c connected) int64 {
			if c.Lag == connector.UnknownLag {
				return math.MinInt64
			}
			return c.Lag
		}),
		text("lag_unit", func(c connected) string { return LagUnit(c.Relation) }),
		number("rows", types.Int8, func(c connected) int64 { return c.Rows }),
	}, counts...)
	return newTable("lookback."+string(kind)+"s", items, append(columns,
		text("last_error", func(c connected) string { return c.LastError }),
		number("last_error_at", types.TimestampTZ, func(c connected) int64 { return cmp.Or(c.LastErrorAt, math.MinInt64) }),
		text("comment", func(c connected) string { return c.Comment }),
	)...)
}
