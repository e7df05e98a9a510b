package queries

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/exec/spill"
)

func BenchmarkOneRow(b *testing.B) {
	p, execution := mustPrepare(b, `SELECT a FROM (SELECT $1::int OFFSET 0) r(a) WHERE a > 1`), exec.Execution{Params: integers(7)}
	for b.Loop() {
		if _, err := consume(b.Context(), p.Query, execution, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkValues(b *testing.B) {
	rows := make([]string, 25_000)
	for i := range rows {
		rows[i] = fmt.Sprintf("('u%d', $1::int::bigint, %d.5)", i, i)
	}
	p := mustPrepare(b, "VALUES "+strings.Join(rows, ", "))
	for b.Loop() {
		query, err := exec.NewQuery(p.root)
		if err == nil {
			_, err = consume(b.Context(), query, exec.Execution{Params: integers(1)}, nil)
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}

// BenchmarkOperators runs each query over a million rows, so its milliseconds are nanoseconds a row.
func BenchmarkOperators(b *testing.B) {
	const rows = `WITH t AS NOT MATERIALIZED (SELECT i, i * 2654435761 % 200003 k FROM generate_series(1, 1000000::bigint) i) `
	for _, query := range [][2]string{
		{"scan", `SELECT sum(k) FROM t`},
		{"filter", `SELECT sum(CASE WHEN k < 50000 THEN i ELSE k END) FROM t WHERE k % 2 = 0 AND k NOT IN (4, 6, 8)`},
		{"few_groups", `SELECT k % 100, count(*), sum(i), max(i) FROM t GROUP BY 1`},
		{"many_groups", `SELECT k, count(*), sum(i), max(i) FROM t GROUP BY k`},
		{"distinct_text", `SELECT DISTINCT k::text FROM t`},
		{"sort", `SELECT * FROM t ORDER BY k`},
		{"top", `SELECT * FROM t ORDER BY k DESC LIMIT 10`},
		{"join", `SELECT count(*), sum(a.i + b.k) FROM t a JOIN t b ON a.k = b.i`},
		{"asof", `SELECT sum(b.i) FROM t a ASOF JOIN t b ON a.k = b.k AND a.i > b.i`},
		{"sliding_sum", `SELECT sum(i) OVER (PARTITION BY k % 1000 ORDER BY i RANGE 50000 PRECEDING) FROM t`},
		{"sliding_min", `SELECT min(i) OVER (ORDER BY i ROWS 10000 PRECEDING) FROM t`},
		{"correlated", `SELECT (SELECT sum(x) FROM generate_series(1, k % 3) x) FROM t`},
	} {
		for _, megabytes := range []int64{1024, 8} {
			b.Run(fmt.Sprintf("%s/%dMiB", query[0], megabytes), func(b *testing.B) {
				p, pool := mustPrepare(b, rows+query[1]), spill.NewPool(1<<32, megabytes<<20)
				for b.Loop() {
					if _, err := consume(b.Context(), p.Query, exec.Execution{Pool: pool}, nil); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
