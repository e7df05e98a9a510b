package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// shapesSuite times one view at a time over the standard events, of which half are given to one large key.
type shapesSuite struct{}

// shape is a view named v, with a condition that picks a small key and one that picks the large.
type shape struct {
	name         string
	definitions  []string
	small, large string
}

const (
	smallKey = "user_id = 'u20000'"
	largeKey = "user_id = 'large'"

	pastLookup = "SELECT * FROM v AS OF TIMESTAMP $1 WHERE "
	liveLookup = "SELECT * FROM v WHERE "
)

func view(name, query string) string { return "CREATE MATERIALIZED VIEW " + name + " AS " + query }

func allShapes() []shape {
	var shapes []shape
	for _, call := range []string{
		"count(*)", "sum(amount)", "avg(amount)", "min(amount)", "max(merchant)", "stddev(amount)", "sum(amount::numeric(12, 2))",
		"count(*) FILTER (WHERE amount > 100)", "bool_or(amount > 500)", "corr(amount, length(merchant))", "skewness(amount)", "kurtosis(amount)",
		"last(merchant)", "arg_max(merchant, amount)", "last_k(amount, 10)", "decayed_sum(amount, '7d')", "histogram(amount, '{10, 50, 100}')",
		"tdigest_quantile(amount, 0.99)", "approx_count_distinct(merchant)",
		"count(DISTINCT merchant)", "percentile_cont(amount, 0.5)", "mode(merchant)", "top_k(merchant, 3)",
	} {
		shapes = append(shapes, shape{call, []string{view("v", "SELECT user_id, "+call+" OVER LAST '90d' AS x FROM transactions GROUP BY user_id")}, smallKey, largeKey})
	}
	const features = "count(*) AS n, sum(amount) AS total, max(amount) AS most"
	const rolling = "count(*) OVER LAST '90d' AS n, sum(amount) OVER LAST '90d' AS total, max(amount) OVER LAST '90d' AS most"
	windows := func(from string) string {
		return "SELECT user_id, window_start, window_end, " + features + " FROM " + from + " GROUP BY user_id, window_start, window_end"
	}
	keyed := func(name, recent string, definitions ...string) shape {
		return shape{name, definitions, smallKey + recent, largeKey + recent}
	}
	const lastWeek = " AND window_start > now() - interval '7d'"
	return append(shapes,
		keyed("running", "", view("v", "SELECT user_id, "+features+" FROM transactions GROUP BY user_id")),
		keyed("offset window", "", view("v", "SELECT user_id, sum(amount) FILTER (WHERE ts > now() - interval '80d' AND ts <= now() - interval '7d') FROM transactions GROUP BY user_id")),
		keyed("WHERE", "", view("v", "SELECT user_id, "+rolling+" FROM transactions WHERE amount > 20 GROUP BY user_id")),
		shape{"global", []string{view("v", "SELECT "+rolling+" FROM transactions")}, "", "true"},
		shape{"another key", []string{view("v", "SELECT merchant, "+rolling+" FROM transactions GROUP BY merchant")}, "merchant = 'm1'", ""},
		shape{"composite key", []string{view("v", "SELECT user_id, amount > 50 AS big, "+rolling+" FROM transactions GROUP BY 1, 2")}, smallKey + " AND big = true", largeKey + " AND big = true"},
		keyed("TUMBLE 1d, last week", lastWeek, view("v", windows("TUMBLE(transactions, ts, '1d')"))),
		keyed("HOP 1d of 7d, last week", lastWeek, view("v", windows("HOP(transactions, ts, '1d', '7d')"))),
		keyed("SESSION 30m, all", "", view("v", windows("SESSION(transactions, ts, '30m')"))),
		keyed("view on UNION ALL", "",
			view("u", "SELECT user_id, ts, amount FROM transactions WHERE amount > 50 UNION ALL SELECT user_id, ts, -amount FROM transactions WHERE amount < 10"),
			view("v", "SELECT user_id, "+rolling+" FROM u GROUP BY user_id")),
		keyed("view on TUMBLE 1d", "", view("d", windows("TUMBLE(transactions, ts, '1d')")),
			view("v", "SELECT user_id, max(total) OVER LAST '30d' FROM d GROUP BY user_id")),
	)
}

func (shapesSuite) Run(b *bench) error {
	w, err := b.generateWithLargeKey()
	if err != nil {
		return err
	}
	fmt.Printf("%d events; the large key has about %d.\n\n", 2*b.Events, b.Events)
	fmt.Print("| view | load, M events/s | small key, µs | large key, µs | large / small | large key live, µs | scan, ms |\n|---|--:|--:|--:|--:|--:|--:|\n")
	for _, s := range allShapes() {
		if b.wants(s.name) {
			if err := b.timeShape(w, s); err != nil {
				return fmt.Errorf("%s: %w", s.name, err)
			}
		}
	}
	return nil
}

func (b *bench) timeShape(w *workload, s shape) error {
	server, load, err := b.loadNewServer(s.name+" load", w, s.definitions...)
	if err != nil {
		return err
	}
	cells, micros := []string{"`" + s.name + "`", fmt.Sprintf("%.1f", float64(2*b.Events)/load/1e6), "", "", ""}, [2]float64{}
	for i, condition := range []string{s.small, s.large} {
		if condition == "" {
			continue
		}
		micros[i], err = b.profiled(server, s.name+" "+condition, func() (float64, error) { return b.lookupMicros(server.url, w, pastLookup+condition) })
		if cells[2+i] = fmt.Sprintf("%.0f", micros[i]); err != nil {
			return err
		}
	}
	if micros[0] > 0 && micros[1] > 0 {
		cells[4] = fmt.Sprintf("%.1f", micros[1]/micros[0])
	}
	if cells = append(cells, ""); s.large != "" {
		live, err := b.lookupMicros(server.url, w, liveLookup+s.large)
		if cells[5] = fmt.Sprintf("%.0f", live); err != nil {
			return err
		}
	}
	scan, err := b.profiled(server, s.name+" scan", func() (float64, error) { return b.seconds(server.url, `\copy v TO '/dev/null' BINARY`) })
	if err != nil {
		return err
	}
	fmt.Printf("| %s | %.0f |\n", strings.Join(cells, " | "), 1000*scan)
	return server.remove()
}

// lookupMicros returns the mean round trip of one connection. A parameter is another moment in the last hour each time.
func (b *bench) lookupMicros(url string, w *workload, query string) (float64, error) {
	conn, err := pgx.Connect(b.ctx, url)
	if err != nil {
		return 0, err
	}
	defer conn.Close(b.ctx)
	random := rand.New(rand.NewPCG(5, 6))
	lookUp := func() error {
		at := w.end.Add(-time.Duration(random.Int64N(int64(time.Hour))))
		_, err := conn.Exec(b.ctx, query, []any{at}[:strings.Count(query, "$1")]...)
		return err
	}
	err = lookUp()
	count, start := 0, time.Now()
	for ; err == nil && time.Since(start) < b.Round/4; count++ {
		err = lookUp()
	}
	return float64(time.Since(start).Microseconds()) / float64(count), err
}
