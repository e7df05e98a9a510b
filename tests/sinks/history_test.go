package sinks_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/tests/harness"
)

// shape is something to follow. key has the positions of its key among the feed's columns, counting from 1.
type shape struct {
	name, query string
	key         []int
	// closed is the condition on the rows that the feed has emitted.
	closed, options string
}

const (
	ended    = "WHERE window_end <= now()"
	byWindow = " GROUP BY k, window_start, window_end"
)

var shapes = []shape{
	{name: "events", key: []int{1, 4}},
	{name: "filtered", query: "SELECT x * 2 AS twice FROM events WHERE x > 30", key: []int{2}},
	{name: "unioned", query: "SELECT k, ts, x FROM events UNION ALL SELECT k, ts, -x FROM events WHERE x < 50", key: []int{1, 4}},
	{name: "nearest", query: "SELECT e.k, e.ts, e.x, p.x AS px FROM events e ASOF LEFT JOIN profiles p ON e.k = p.k AND e.ts >= p.ts", key: []int{1, 5}},
	{name: "nearby", query: "SELECT e.x, p.x AS px FROM events e JOIN profiles p ON e.k = p.k AND p.ts BETWEEN e.ts - interval '5m' AND e.ts + interval '5m'", key: []int{3}},
	{name: "rolling", query: "SELECT k, count(*) OVER LAST '10m' AS n, max(x) OVER LAST '25m' AS most, sum(x) AS total FROM events GROUP BY k", key: []int{1}},
	{name: "enriched", query: "SELECT p.k, p.ts, r.n FROM profiles p JOIN rolling r AS OF TIMESTAMP p.ts ON r.k = p.k", key: []int{1, 4}},
	{name: "shifted", query: "SELECT k, sum(x) FILTER (WHERE ts >= now() - interval '20m' AND ts < now() - interval '5m') AS s FROM events GROUP BY k", key: []int{1}},
	{name: "bounded", query: "SELECT count(*) AS n FROM events WHERE ts > now() - interval '15m' GROUP BY k, x % 2 HAVING count(*) > 1", key: []int{2, 3}},
	{name: "inexact", query: "SELECT round((x % 3)::numeric, x % 2) AS g, count(*) AS n FROM events GROUP BY 1", key: []int{1}},
	{name: "overall", query: "SELECT count(*) OVER LAST '10m' AS n, percentile_cont(x, 0.5) AS middle FROM events"},
	{name: "over_join", query: "SELECT px, count(*) OVER LAST '20m' AS n FROM nearest GROUP BY px", key: []int{1}},
	{name: "tumbling", query: "SELECT k, window_end, sum(x) AS s FROM TUMBLE(events, ts, '5m')" + byWindow + " HAVING sum(x) > 20", key: []int{1, 2, 4}, closed: ended},
	{name: "hopping", query: "SELECT k, window_start, window_end, count(*) AS n FROM HOP(events, ts, '2m', '7m')" + byWindow, key: []int{1, 2, 3},
		closed: ended + " - interval '3m'", options: ", delay = '3m'"},
	{name: "sessions", query: "SELECT k, window_start, window_end, sum(x) AS s FROM SESSION(events, ts, '4m')" + byWindow, key: []int{1, 2, 3}, closed: ended},
	{name: "all_sessions", query: "SELECT window_end, count(*) AS n FROM SESSION(events, ts, '1m') GROUP BY window_start, window_end", key: []int{1, 3}, closed: ended},
}

// history makes random changes. Times are whole minutes, so that events fall on the edges of windows.
type history struct {
	*database
	random  *rand.Rand
	minutes int
}

// write tries again if it loses to a step of retention.
func (h *history) write(statement string) {
	for {
		if _, err := h.conn.Exec(harness.Context(h.t), statement); harness.SQLState(err) != "40001" {
			harness.Check(h.t, err)
			return
		}
	}
}

func (h *history) step() {
	r, stream := h.random, "events"
	if r.IntN(4) == 0 {
		stream = "profiles"
	}
	key := func() string { return fmt.Sprintf("'%c'", 'a'+r.IntN(5)) }
	switch choice := r.IntN(20); {
	case choice < 9:
		rows := make([]string, 1+r.IntN(4))
		for i := range rows {
			at := noon.Add(time.Duration(h.minutes+[]int{0, -r.IntN(5), -r.IntN(40), r.IntN(10)}[r.IntN(4)]) * time.Minute)
			rows[i] = fmt.Sprintf("(%s, '%s', %d)", key(), at.Format(time.RFC3339), r.IntN(100))
		}
		h.write("INSERT INTO " + stream + " VALUES " + strings.Join(rows, ", "))
	case choice < 14:
		h.minutes += 1 + r.IntN(1+r.IntN(12))
		h.at(time.Duration(h.minutes) * time.Minute)
	case choice < 16:
		h.write(fmt.Sprintf("DELETE FROM %s WHERE k = %s AND x %% 3 = %d", stream, key(), r.IntN(3)))
	case choice < 18:
		h.write(fmt.Sprintf("UPDATE %s SET x = x + 1, ts = ts - interval '%dm' WHERE x %% 11 = %d", stream, r.IntN(3), r.IntN(11)))
	case choice == 18 && r.IntN(2) == 0:
		h.write(fmt.Sprintf("INSERT INTO %[1]s VALUES (%[2]s, now(), 1); ERASE FROM %[1]s WHERE k = %[3]s", stream, key(), key()))
	default:
		h.write([]string{"CHECKPOINT", "CHECKPOINT", "VACUUM"}[r.IntN(3)])
	}
}

type follower struct {
	shape
	*subscriber
	replica
}

func (f *follower) check(d *database) {
	d.t.Helper()
	shown := len(strings.Split(d.text("SELECT v.* FROM (SELECT 1) one LEFT JOIN "+f.name+" v ON false"), "|"))
	for _, row := range f.move() {
		key := f.name
		for _, column := range f.key {
			key += "|" + row[column]
		}
		f.apply(d.t, key, strings.Join(row[1:1+shown], "|"), row[0] == "delete")
	}
	same(d.t, "the replica of "+f.name, f.String(), sortedLines(d.text("SELECT * FROM "+f.name+" "+f.closed)))
}

func replay(t *testing.T, seed uint64, streamOptions string, shapes []shape) {
	h := &history{database: start(t, events+streamOptions, strings.Replace(events, "events", "profiles", 1)), random: rand.New(rand.NewPCG(seed, 6))}
	for _, s := range shapes {
		if s.query != "" {
			h.exec("CREATE MATERIALIZED VIEW " + s.name + " AS " + s.query)
		}
	}
	for range 15 * (seed % 4) {
		h.step()
	}
	var followers []*follower
	for _, s := range shapes {
		followers = append(followers, &follower{s, h.subscribe(s.name, "snapshot"+s.options), replica{}})
	}
	for range 150 {
		h.step()
		for _, f := range followers {
			// A feed that waits longer crosses more commits, rewrites and time in one move.
			if h.random.Uint64N(2+4*(seed%4)) == 0 {
				f.check(h.database)
			}
		}
	}
}

func TestReplayGivesTheView(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { replay(t, seed, fmt.Sprintf(" WITH (index = %t)", seed != 1), shapes) })
	}
}

func TestReplayGivesGroupsUnderRetention(t *testing.T) {
	groups := slices.DeleteFunc(slices.Clone(shapes), func(s shape) bool { return !slices.Contains([]string{"rolling", "shifted", "bounded"}, s.name) })
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { replay(t, seed, " WITH (retention = '30m')", groups) })
	}
}
