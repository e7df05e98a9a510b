package parity_test

// joinView is a materialized view, and the same in PostgreSQL's words where they differ.
type joinView struct{ name, query, oracle string }

const joinStreams = `
	CREATE STREAM e (k integer KEY, ts timestamptz EVENT TIME, g text, x integer);
	CREATE STREAM p (k integer KEY, ts timestamptz EVENT TIME, g text, x integer);
	CREATE STREAM q (k bigint KEY, ts timestamptz EVENT TIME, g text, x integer)`

// latest is ASOF JOIN. Of rows at one time, that which arrived last wins.
func latest(stream, condition string) string {
	return " JOIN LATERAL (SELECT * FROM " + stream + " WHERE " + condition + " ORDER BY ts DESC, arrival DESC LIMIT 1) " + stream + " ON true"
}

// readAt stands for the time of the read in an oracle.
const readAt = "timestamptz '2026-03-01 03:00Z'"

var joinViews = []joinView{
	{name: "asof_inner", query: "SELECT e.k, e.ts, e.x, p.x AS px FROM e ASOF JOIN p ON e.k = p.k AND e.ts >= p.ts",
		oracle: "SELECT e.k, e.ts, e.x, p.x AS px FROM e" + latest("p", "k = e.k AND ts <= e.ts")},
	{name: "asof_strict", query: "SELECT e.k, e.ts, p.ts AS pts, p.x FROM e ASOF LEFT JOIN p ON e.k = p.k AND e.ts > p.ts AND p.x > 20 AND e.x < 80",
		oracle: "SELECT e.k, e.ts, p.ts AS pts, p.x FROM e LEFT" + latest("p", "k = e.k AND ts < e.ts AND x > 20 AND e.x < 80")},
	{name: "asof_rekeyed", query: "SELECT e.k, e.ts, p.ts AS pts FROM e ASOF LEFT JOIN p ON e.g = p.g AND e.ts >= p.ts",
		oracle: "SELECT e.k, e.ts, p.ts AS pts FROM e LEFT" + latest("p", "g = e.g AND ts <= e.ts")},
	{name: "asof_self", query: "SELECT a.k, a.ts, a.x - e.x AS rise FROM e a ASOF JOIN e ON a.k = e.k AND a.ts > e.ts",
		oracle: "SELECT a.k, a.ts, a.x - e.x AS rise FROM e a" + latest("e", "k = a.k AND ts < a.ts")},
	{name: "asof_chain", query: "SELECT e.k, e.ts, p.x, q.x AS qx FROM e ASOF LEFT JOIN p ON e.k = p.k AND e.ts >= p.ts ASOF JOIN q ON q.k = p.x % 4 AND e.ts >= q.ts",
		oracle: "SELECT e.k, e.ts, p.x, q.x AS qx FROM e LEFT" + latest("p", "k = e.k AND ts <= e.ts") + latest("q", "k = p.x % 4 AND ts <= e.ts")},
	{name: "back", query: "SELECT e.k, e.ts, e.x, p.x AS px FROM e LEFT JOIN p ON e.k = p.k AND p.ts BETWEEN e.ts - interval '20 min' AND e.ts AND p.x < e.x"},
	{name: "around", query: "SELECT e.k, e.ts, p.k AS pk, p.ts AS pts FROM e JOIN p ON e.g = p.g AND p.ts > e.ts - interval '5 min' AND p.ts < e.ts + interval '9 min'"},
	{name: "ahead", query: "SELECT e.k, p.ts, e.x FROM e JOIN p USING (k) WHERE p.ts BETWEEN e.ts AND e.ts + interval '15 min'"},
	{name: "comma", query: "SELECT e.k, p.x, q.x AS qx FROM e, p, q WHERE e.k = p.k AND q.k = e.k AND p.x > 30 AND p.ts BETWEEN e.ts - interval '30 min' AND e.ts AND q.ts <= e.ts AND q.ts > e.ts - interval '25 min'"},
	{name: "keyless", query: "SELECT e.x, q.x AS qx FROM e JOIN q ON q.ts = e.ts"},
	{name: "united", query: "SELECT u.k, u.x, q.x AS qx FROM (SELECT k, ts, x FROM e UNION ALL SELECT k, ts, -x FROM p) u LEFT JOIN q ON q.k = u.k AND q.ts BETWEEN u.ts - interval '10 min' AND u.ts - interval '1 min'"},
	{name: "stats", query: "SELECT k, count(*) OVER LAST '30m' AS n, max(x) AS most FROM p GROUP BY k",
		oracle: "SELECT k, count(*) FILTER (WHERE ts > " + readAt + " - interval '30 min') AS n, max(x) AS most FROM p WHERE ts <= " + readAt + " GROUP BY k"},
	{name: "featured", query: "SELECT e.k, e.ts, s.n, s.most FROM e LEFT JOIN stats s AS OF TIMESTAMP e.ts USING (k)",
		oracle: "SELECT e.k, e.ts, s.n, s.most FROM e LEFT JOIN LATERAL (SELECT count(*) FILTER (WHERE ts > e.ts - interval '30 min') AS n, max(x) AS most FROM p WHERE k = e.k AND ts <= e.ts GROUP BY k) s ON true"},
	{name: "rolled", query: "SELECT q.k, q.ts, s.n FROM q JOIN stats s AS OF TIMESTAMP q.ts - interval '1 min' ON s.k = q.x % 4",
		oracle: "SELECT q.k, q.ts, s.n FROM q, LATERAL (SELECT count(*) FILTER (WHERE ts > q.ts - interval '31 min') AS n FROM p WHERE k = q.x % 4 AND ts < q.ts GROUP BY k) s"},
	{name: "on_view", query: "SELECT a.k, a.px, q.x FROM asof_inner a JOIN q ON q.k = a.k AND q.ts BETWEEN a.ts - interval '8 min' AND a.ts + interval '8 min'"},
	{name: "summed", query: "SELECT p.g, count(*) AS n, sum(e.x * p.x) OVER LAST '1h' AS recent FROM e JOIN p ON e.k = p.k AND p.ts BETWEEN e.ts - interval '10 min' AND e.ts + interval '10 min' GROUP BY p.g",
		oracle: "SELECT p.g, count(*), sum(e.x * p.x) FILTER (WHERE greatest(e.ts, p.ts) > " + readAt + " - interval '1h') FROM e JOIN p ON e.k = p.k AND p.ts BETWEEN e.ts - interval '10 min' AND e.ts + interval '10 min' WHERE greatest(e.ts, p.ts) <= " + readAt + " GROUP BY p.g"},
	{name: "regrouped", query: "SELECT e.x % 3 AS r, min(q.x) AS least FROM e JOIN q ON e.k + 1 = q.k AND q.ts BETWEEN e.ts - interval '9 min' AND e.ts GROUP BY 1",
		oracle: "SELECT e.x % 3, min(q.x) FROM e JOIN q ON e.k + 1 = q.k AND q.ts BETWEEN e.ts - interval '9 min' AND e.ts WHERE e.ts <= " + readAt + " GROUP BY 1"},
	{name: "hourly", query: "SELECT k, window_start, sum(px) AS total FROM TUMBLE(back, ts, '1h') GROUP BY k, window_start",
		oracle: "SELECT k, date_trunc('hour', ts), sum(px) FROM back WHERE ts <= " + readAt + " GROUP BY 1, 2"},
	{name: "tens", query: "SELECT k, window_end, sum(x) AS total FROM TUMBLE(p, ts, '10m') GROUP BY k, window_end",
		oracle: "SELECT k, date_bin('10 min', ts, '1970-01-01') + '10 min' AS window_end, sum(x) AS total FROM p WHERE ts <= " + readAt + " GROUP BY 1, 2"},
	{name: "to_windows", query: "SELECT e.k, e.ts, total FROM e ASOF LEFT JOIN tens ON e.k = tens.k AND e.ts >= window_end",
		oracle: "SELECT e.k, e.ts, (SELECT total FROM tens WHERE k = e.k AND window_end <= e.ts ORDER BY window_end DESC LIMIT 1) AS total FROM e WHERE ts <= " + readAt},
	{name: "over_windows", query: "SELECT k, sum(total) OVER LAST '1h' AS recent FROM to_windows GROUP BY k",
		oracle: "SELECT k, sum(total) FILTER (WHERE ts > " + readAt + " - interval '1h') FROM to_windows GROUP BY k"},
	{name: "from_windows", query: "SELECT k, total, most FROM tens JOIN stats AS OF TIMESTAMP window_end USING (k)",
		oracle: "SELECT k, total, (SELECT max(x) FROM p WHERE k = tens.k AND ts <= window_end) FROM tens WHERE window_end <= " + readAt},
	{name: "converted", query: "SELECT window_start, count(*) AS n FROM TUMBLE(ahead, ts, '1h') GROUP BY window_start",
		oracle: "SELECT date_trunc('hour', ts), count(*) FROM ahead WHERE ts <= " + readAt + " GROUP BY 1"},
	{name: "windowed", query: "SELECT e.k, window_start, sum(p.x) AS total FROM TUMBLE(e, ts, '1h') e ASOF JOIN p ON e.k = p.k AND e.ts >= p.ts GROUP BY e.k, window_start",
		oracle: "SELECT k, date_trunc('hour', ts), sum(px) FROM asof_inner WHERE ts <= " + readAt + " GROUP BY 1, 2"},
}
