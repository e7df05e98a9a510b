package oracle_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// havingRows is how many rows a group needs in a shape with HAVING.
const havingRows = 3

// group is the rows behind one row of a view.
type group struct {
	key        []string
	start, end int64
	rows       []*event
}

// fixed is a FROM clause with fixed windows.
type fixed struct {
	windows, postgresWindows string
	// split divides rows, which are in order, into windows.
	split func(rows []*event) []*group
}

func hopping(slide, size int64) fixed {
	f := fixed{
		windows: fmt.Sprintf("HOP(events, ts, '%dm', '%dm')", slide/minute, size/minute),
		postgresWindows: fmt.Sprintf(`(SELECT *, window_start + interval '%[2]dm' AS window_end FROM events, generate_series(
			date_bin('%[1]dm', ts, 'epoch'), ts - interval '%[2]dm' + interval '1 microsecond', '-%[1]dm') window_start) windows`, slide/minute, size/minute),
	}
	if slide == size {
		f.windows = fmt.Sprintf("TUMBLE(events, ts, '%dm')", size/minute)
	}
	f.split = func(rows []*event) (windows []*group) {
		byStart := map[int64]*group{}
		for _, e := range rows {
			for start := e.ts - e.ts%slide; start+size > e.ts; start -= slide {
				if byStart[start] == nil {
					byStart[start] = &group{start: start, end: start + size}
					windows = append(windows, byStart[start])
				}
				byStart[start].rows = append(byStart[start].rows, e)
			}
		}
		return windows
	}
	return f
}

func sessions(key string, gap int64) fixed {
	return fixed{
		windows: fmt.Sprintf("SESSION(events, ts, '%dm')", gap/minute),
		postgresWindows: fmt.Sprintf(`(SELECT *, min(ts) OVER visit AS window_start, max(ts) OVER visit + interval '%[2]dm' AS window_end FROM (
			SELECT *, count(*) FILTER (WHERE opens) OVER (PARTITION BY %[1]s ORDER BY ts) AS number FROM (
			SELECT *, ts - lag(ts) OVER (PARTITION BY %[1]s ORDER BY ts) >= '%[2]dm' AS opens FROM events) marked) numbered
			WINDOW visit AS (PARTITION BY %[1]s, number)) windows`, key, gap/minute),
		split: func(rows []*event) (windows []*group) {
			for _, e := range rows {
				if windows == nil || e.ts >= windows[len(windows)-1].end {
					windows = append(windows, &group{start: e.ts})
				}
				open := windows[len(windows)-1]
				open.rows, open.end = append(open.rows, e), e.ts+gap
			}
			return windows
		},
	}
}

func (in input) rowsAt(events []*event, t int64) []*event {
	if events = where(events, func(e *event) bool { return e.ts <= t }); in.rows == nil {
		return events
	}
	return in.rows(events, t)
}

// groups returns the view's groups at time t, each with the rows that its aggregates see. The events are in order.
func (s shape) groups(events []*event, t int64) (groups []*group) {
	rows := s.where.apply(s.rowsAt(events, t), t)
	for _, g := range s.byKeys(rows) {
		if s.split == nil {
			groups = append(groups, g)
			continue
		}
		for _, window := range s.split(g.rows) {
			window.key = slices.Concat(g.key, []string{timeText(window.start), timeText(window.end)})
			groups = append(groups, window)
		}
	}
	for _, g := range groups {
		g.rows = s.filter.apply(g.rows, t)
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return s.having && len(g.rows) < havingRows })
}

func (s shape) byKeys(rows []*event) (groups []*group) {
	if s.key == nil {
		return []*group{{rows: rows}}
	}
	index := map[string]*group{}
	for _, e := range rows {
		key := s.key(e)
		name := strings.Join(key, "|")
		if index[name] == nil {
			index[name] = &group{key: key}
			groups = append(groups, index[name])
		}
		index[name].rows = append(index[name].rows, e)
	}
	return groups
}

// keyColumns are the expressions of the columns key0, key1 and so on, which come before the aggregates.
func (s shape) keyColumns() []string {
	if s.split == nil {
		return s.keys
	}
	return slices.Concat(s.keys, []string{"window_start", "window_end"})
}

func (s shape) query() string {
	return s.assemble(cmp.Or(s.windows, s.from, "events"), s.filter.sql, func(a aggregate) string { return a.sql })
}

func (s shape) adHocQuery() string {
	s.where.sql = cmp.Or(s.asStream, s.where.sql)
	return s.query()
}

// postgresQuery applies the one rule. The table that holds every event is named history.
func (s shape) postgresQuery(t int64) string {
	with := "WITH events AS (SELECT * FROM history WHERE ts <= now())"
	for _, view := range s.views {
		with += fmt.Sprintf(", %s AS (%s)", view.name, cmp.Or(view.postgres, view.sql))
	}
	query := s.assemble(cmp.Or(s.postgresWindows, s.from, "events"), cmp.Or(s.filter.postgres, s.filter.sql),
		func(a aggregate) string { return cmp.Or(a.postgres, null) })
	return strings.ReplaceAll(with+" "+query, "now()", "timestamptz '"+timeText(t)+"'")
}

func (s shape) assemble(from, clause string, call func(aggregate) string) string {
	var columns []string
	for i, key := range s.keyColumns() {
		columns = append(columns, fmt.Sprintf("%s AS key%d", key, i))
	}
	for i, a := range aggregates {
		columns = append(columns, fmt.Sprintf("%s AS value%d", call(a), i))
	}
	query := "SELECT " + strings.Join(columns, ", ") + " FROM " + from
	if s.where.sql != "" {
		query += " WHERE " + s.where.sql
	}
	if keys := s.keyColumns(); len(keys) > 0 {
		query += " GROUP BY " + strings.Join(keys, ", ")
	}
	if s.having {
		query += fmt.Sprint(" HAVING count(*) @ >= ", havingRows)
	}
	return strings.ReplaceAll(query, "@", clause)
}
