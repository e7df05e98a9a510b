package oracle_test

import (
	"fmt"
	"slices"
)

// aggregate is one column of every view. In its SQL, @ stands where FILTER and OVER LAST go.
type aggregate struct {
	sql string
	// postgres says the same to PostgreSQL. It is empty where that has no such aggregate or would lose the answer to rounding.
	postgres string
	// value is the only right answer. An estimate has allows instead.
	value  func(w *window) string
	allows func(w *window, got string) bool
}

func shared(sql string, value func(*window) string) aggregate { return renamed(sql, sql, value) }

func own(sql string, value func(*window) string) aggregate { return renamed(sql, "", value) }

func renamed(sql, postgres string, value func(*window) string) aggregate {
	return aggregate{sql: sql, postgres: postgres, value: value}
}

func estimate(sql string, allows func(*window, string) bool) aggregate {
	return aggregate{sql: sql, allows: allows}
}

// picked is first, last, arg_min or arg_max in PostgreSQL's words.
func picked(value, by, direction string) string {
	return fmt.Sprintf("CASE WHEN count(%[2]s) @ > 0 THEN (array_agg(%[1]s ORDER BY %[2]s %[3]s NULLS LAST, ts %[3]s, id %[3]s) @)[1] END", value, by, direction)
}

func colTime(e *event) *int64 { return &e.ts }

var aggregates = slices.Concat(totals, statistics, ordinals, distributions)

var totals = []aggregate{
	shared("count(*) @", func(w *window) string { return fmt.Sprint(len(w.rows)) }),
	shared("count(x) @", func(w *window) string { return fmt.Sprint(len(w.x.values)) }),
	own("sum(x) @", func(w *window) string { return w.x.total() }),
	shared("sum(y) @", func(w *window) string { return w.y.total() }),
	shared("sum(n) @", func(w *window) string { return spell(sumOf(w.rows, colN)) }),
	shared("sum(d) @", func(w *window) string { return centsText(sumOf(w.rows, colD)) }),
	shared("coalesce(sum(n / 2 + id) @, 0) - count(*) @", func(w *window) string {
		total := -int64(len(w.rows))
		for _, e := range w.rows {
			if e.n != nil {
				total += *e.n/2 + e.id
			}
		}
		return fmt.Sprint(total)
	}),
	own("avg(x) @", func(w *window) string { return w.x.mean() }),
	renamed("mean(y) @", "avg(y) @", func(w *window) string { return w.y.mean() }),
	shared("avg(n) @", func(w *window) string { return w.n.mean() }),
	shared("avg(d) @", func(w *window) string { return w.d.mean() }),
	shared("min(x) @", func(w *window) string { return w.extremeX(least) }),
	shared("max(x) @", func(w *window) string { return w.extremeX(greatest) }),
	shared("min(d) @", func(w *window) string { return centsText(extreme(w.rows, colD, least).cents) }),
	shared("max(n) @", func(w *window) string { return spell(extreme(w.rows, colN, greatest).n) }),
	shared("max(c) @", func(w *window) string { return spell(extreme(w.rows, colC, greatest).c) }),
	shared("(extract(epoch FROM now() - max(ts) @) * 1000000)::bigint", func(w *window) string {
		if len(w.rows) == 0 {
			return null
		}
		return fmt.Sprint(w.t - w.rows[len(w.rows)-1].ts)
	}),
	shared("bool_or(b) @", func(w *window) string { return w.anyIs(true) }),
	shared("bool_and(b) @", func(w *window) string { return w.anyIs(false) }),
	renamed("NOT any_true(NOT b) @", "bool_and(b) @", func(w *window) string { return w.anyIs(false) }),
	renamed("NOT all_true(NOT b) @", "bool_or(b) @", func(w *window) string { return w.anyIs(true) }),
}

var statistics = []aggregate{
	own("var_pop(x) @", func(w *window) string { return w.x.spread(0, ratio) }),
	own("stddev_samp(x) @", func(w *window) string { return w.x.spread(1, rootOfRatio) }),
	own("variance(x, 2) @", func(w *window) string { return w.x.spread(2, ratio) }),
	shared("var_samp(y) @", func(w *window) string { return w.y.spread(1, ratio) }),
	shared("variance(n) @", func(w *window) string { return w.n.spread(1, ratio) }),
	shared("stddev_pop(y) @", func(w *window) string { return w.y.spread(0, rootOfRatio) }),
	shared("stddev(d) @", func(w *window) string { return w.d.spread(1, rootOfRatio) }),
	renamed("stddev(n, 0) @", "stddev_pop(n) @", func(w *window) string { return w.n.spread(0, rootOfRatio) }),
	own("skewness(y) @", func(w *window) string { return w.y.skewness() }),
	own("kurtosis(n) @", func(w *window) string { return w.n.kurtosis() }),
	own("covariance(x, y) @", func(w *window) string { return w.xy.covariance(0) }),
	own("covariance(y, x, 1) @", func(w *window) string { return w.xy.covariance(1) }),
	own("correlation(x, y, 0) @", func(w *window) string { return w.xy.correlation() }),
	shared("covar_pop(y, n) @", func(w *window) string { return w.yn.covariance(0) }),
	shared("covar_samp(n, y) @", func(w *window) string { return w.yn.covariance(1) }),
	shared("corr(y, n) @", func(w *window) string { return w.yn.correlation() }),
}

var ordinals = []aggregate{
	renamed("first(n) @", picked("n", "ts", "ASC"), func(w *window) string { return spell(extreme(w.rows, colTime, least).n) }),
	renamed("last(x) @", picked("x", "ts", "DESC"), func(w *window) string { return spell(extreme(w.rows, colTime, greatest).x) }),
	renamed("first(y, c) @", picked("y", "c", "ASC"), func(w *window) string { return spell(extreme(w.rows, colC, least).y) }),
	renamed("last(c, n) @", picked("c", "n", "DESC"), func(w *window) string { return spell(extreme(w.rows, colN, greatest).c) }),
	renamed("arg_min(n, y) @", picked("n", "y", "ASC"), func(w *window) string { return spell(extreme(w.rows, colY, least).n) }),
	renamed("arg_max(y, x) @", picked("y", "x", "DESC"), func(w *window) string { return spell(extreme(w.rows, colX, greatest).y) }),
	renamed("first_k(id, 3) @", "(array_agg(id ORDER BY ts, id) @)[:3]", func(w *window) string {
		return arrayOf(w.rows[:min(3, len(w.rows))], colID)
	}),
	renamed("last_k(n, 4) @", "(array_agg(n ORDER BY ts DESC, id DESC) @)[:4]", func(w *window) string {
		newest := slices.Clone(w.rows[max(len(w.rows)-4, 0):])
		slices.Reverse(newest)
		return arrayOf(newest, colN)
	}),
	estimate("decayed_sum(y, '20m') @", func(w *window, got string) bool { return w.decayAllows(20*minute, got) }),
}

var distributions = []aggregate{
	shared("count(DISTINCT n) @", func(w *window) string { return fmt.Sprint(len(tally(w.n.values))) }),
	shared("count(DISTINCT c) @", func(w *window) string { return fmt.Sprint(len(tally(w.c))) }),
	estimate("approx_count_distinct(d) @", func(w *window, got string) bool {
		distinct := float64(len(tally(w.d.values)))
		return near(got, distinct, 0.03*distinct)
	}),
	shared("percentile_cont(0.3) WITHIN GROUP (ORDER BY y) @", func(w *window) string { return w.percentile(0.3) }),
	shared("mode() WITHIN GROUP (ORDER BY c) @", func(w *window) string { return enclose("", w.commonest(1), "", "") }),
	own("top_k(c, 3) @", func(w *window) string { return enclose("{", w.commonest(3), ",", "}") }),
	own("histogram(c) @", (*window).histogram),
	own("histogram(y, '{0.5,500}') @", func(w *window) string { return w.buckets(0.5, 500) }),
	estimate("tdigest_median(y) @", func(w *window, got string) bool { return w.digestAllows(0.5, got) }),
	estimate("tdigest_quantile(y, 0.75, 200) @", func(w *window, got string) bool { return w.digestAllows(0.75, got) }),
	estimate("tdigest_quantiles(y, '{0.01,0.6,0.99}') @", func(w *window, got string) bool { return w.digestAllowsAll(got, 0.01, 0.6, 0.99) }),
}
