package oracle_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// shape is a view that has every aggregate: in SQL, and as a naive recipe. Its zero parts do nothing.
type shape struct {
	name string
	input
	// keys are the grouping expressions, and key spells their values.
	keys []string
	key  func(*event) []string
	fixed
	where  condition
	filter condition
	having bool
}

// input is what a shape reads.
type input struct {
	// views are created first, if they are not there yet. PostgreSQL gets their queries as CTEs.
	views []definition
	from  string
	rows  func(events []*event, t int64) []*event
	// asStream is the WHERE by which an ad hoc query sees the rows that a materialized view would.
	asStream string
}

type definition struct{ kind, name, sql, postgres string }

// condition is a WHERE clause, or the clause that follows each aggregate.
type condition struct {
	sql, postgres string
	holds         func(e *event, t int64) bool
}

func (c condition) apply(rows []*event, t int64) []*event {
	return where(rows, func(e *event) bool { return c.holds == nil || c.holds(e, t) })
}

func lastMinutes(count int64) condition {
	return condition{
		sql:      fmt.Sprintf("OVER LAST '%dm'", count),
		postgres: fmt.Sprintf("FILTER (WHERE ts > now() - interval '%d minutes')", count),
		holds:    func(e *event, t int64) bool { return e.ts > t-count*minute },
	}
}

func grouping(key func(*event) []string, keys ...string) func(shape) shape {
	return func(s shape) shape {
		s.keys, s.key = keys, key
		return s
	}
}

var (
	byKey  = grouping(func(e *event) []string { return []string{e.k} }, "k")
	byG    = grouping(func(e *event) []string { return []string{spell(e.g)} }, "g")
	byPair = grouping(func(e *event) []string { return []string{e.k, spell(e.g)} }, "k", "g")
	// y is a float, so its key is not stored as it is shown.
	byExpressions = grouping(func(e *event) []string {
		key := []string{null, null}
		if e.g != nil {
			key[0] = strings.ToLower(*e.g)
		}
		if e.y != nil {
			key[1] = floatText(max(min(*e.y, 0.25), 0))
		}
		return key
	}, "lower(g)", "CASE WHEN y > 0 THEN 0.25 WHEN y <= 0 THEN 0::float8 END")
)

var shapes = []shape{
	byKey(shape{name: "rolling", filter: lastMinutes(90)}),
	byKey(shape{name: "rolling_short", filter: lastMinutes(5)}),
	{name: "rolling_global", filter: lastMinutes(60)},
	byKey(shape{name: "offset_window", filter: condition{
		sql:   "FILTER (WHERE ts > now() - interval '2h' AND ts <= now() - interval '30m')",
		holds: func(e *event, t int64) bool { return e.ts > t-2*hour && e.ts <= t-30*minute },
	}}),
	byG(shape{name: "moved_edges", filter: condition{
		sql:   "FILTER (WHERE ts >= now() - interval '1h' AND ts < now() - interval '5m')",
		holds: func(e *event, t int64) bool { return e.ts >= t-hour && e.ts < t-5*minute },
	}}),
	byKey(shape{name: "filtered", filter: condition{
		sql: "FILTER (WHERE b) OVER LAST '2h'", postgres: "FILTER (WHERE b AND ts > now() - interval '2h')",
		holds: func(e *event, t int64) bool { return e.isTrue() && e.ts > t-2*hour },
	}}),
	byKey(shape{name: "running"}),
	{name: "running_global"},
	byPair(shape{name: "composite", filter: lastMinutes(60)}),
	byExpressions(shape{name: "expressions", filter: lastMinutes(30)}),
	byKey(shape{name: "with_where", filter: lastMinutes(120), where: condition{
		sql: "n > 0", holds: func(e *event, _ int64) bool { return e.n != nil && *e.n > 0 },
	}}),
	byPair(shape{name: "rolling_where", where: condition{
		sql: "ts > now() - interval '30m' AND b", holds: func(e *event, t int64) bool { return e.ts > t-30*minute && e.isTrue() },
	}}),
	byPair(shape{name: "with_having", filter: lastMinutes(30), having: true}),
	byKey(shape{name: "tumbling", fixed: hopping(30*minute, 30*minute)}),
	{name: "tumbling_global", fixed: hopping(2*hour, 2*hour), filter: lastMinutes(90)},
	byG(shape{name: "hopping", fixed: hopping(40*minute, hour), having: true}),
	byKey(shape{name: "sessions", fixed: sessions("k", 10*minute)}),
	byG(shape{name: "on_rows", input: mappedRows, filter: lastMinutes(60)}),
	byKey(shape{name: "on_union", input: unitedRows, filter: lastMinutes(30)}),
	byKey(shape{name: "on_plain_view", input: plainRows, filter: lastMinutes(60)}),
	byKey(shape{name: "on_windows", input: windowRows, filter: lastMinutes(60)}),
}

var mappedRows = input{
	from: "mapped",
	views: []definition{{
		kind: "MATERIALIZED VIEW", name: "mapped",
		sql: "SELECT id, k, ts, coalesce(g, k) AS g, -n AS n, x, y + 1 AS y, d, b, c FROM events WHERE c <> 'c0'",
	}},
	rows: func(events []*event, _ int64) (rows []*event) {
		for _, e := range where(events, func(e *event) bool { return e.c != nil && *e.c != "c0" }) {
			row := *e
			if row.g = cmp.Or(e.g, &e.k); e.n != nil {
				row.n = new(-*e.n)
			}
			if e.y != nil {
				row.y = new(*e.y + 1)
			}
			rows = append(rows, &row)
		}
		return rows
	},
}

var unitedRows = input{
	from: "united",
	views: append(slices.Clone(mappedRows.views), definition{
		kind: "MATERIALIZED VIEW", name: "united",
		sql: "SELECT * FROM events WHERE c = 'c0' UNION ALL SELECT * FROM mapped UNION ALL SELECT * FROM mapped WHERE b",
	}),
	rows: func(events []*event, t int64) []*event {
		mapped := mappedRows.rows(events, t)
		rows := slices.Concat(where(events, func(e *event) bool { return spell(e.c) == "c0" }), mapped, where(mapped, (*event).isTrue))
		return slices.SortedFunc(slices.Values(rows), byTimeAndArrival)
	},
}

var plainRows = input{
	from:  "approved",
	views: []definition{{kind: "VIEW", name: "approved", sql: "SELECT * FROM events WHERE b"}},
	rows:  func(events []*event, _ int64) []*event { return where(events, (*event).isTrue) },
}

const windowColumns = `SELECT max(id) AS id, k, window_end AS ts, min(g) AS g, count(*)::integer AS n,
	max(x) FILTER (WHERE x <> 0) AS x, sum(y) AS y, sum(d) AS d, bool_and(b) AS b, max(c) AS c FROM `

// windowRows has a row for each key's five minutes, once those have ended.
var windowRows = input{
	from: "slices",
	// Read directly, the view also shows the windows that are still open.
	asStream: "ts <= now()",
	views: []definition{{
		kind: "MATERIALIZED VIEW", name: "slices",
		sql:      windowColumns + "TUMBLE(events, ts, '5m') GROUP BY k, window_end",
		postgres: windowColumns + hopping(5*minute, 5*minute).postgresWindows + " WHERE window_end <= now() GROUP BY k, window_end",
	}},
	rows: func(events []*event, t int64) (rows []*event) {
		for _, g := range byKey(shape{fixed: hopping(5*minute, 5*minute)}).groups(events, t) {
			row := &event{
				id: extreme(g.rows, colID, greatest).id, k: g.key[0], ts: g.end, n: new(int64(len(g.rows))), cents: sumOf(g.rows, colD),
				g: extreme(g.rows, func(e *event) *string { return e.g }, least).g, c: extreme(g.rows, colC, greatest).c,
				x: extreme(where(g.rows, func(e *event) bool { return e.x != nil && *e.x != 0 }), colX, greatest).x,
			}
			for _, y := range present(g.rows, colY) {
				row.y = new(*cmp.Or(row.y, new(0.0)) + y)
			}
			if all := present(g.rows, func(e *event) *bool { return e.b }); all != nil {
				row.b = new(!slices.Contains(all, false))
			}
			if g.end <= t {
				rows = append(rows, row)
			}
		}
		return slices.SortedFunc(slices.Values(rows), byTimeAndArrival)
	},
}
