package queries

import (
	"context"
	"os"
	"runtime"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/exec"
	"github.com/lookbackdb/lookback/exec/spill"
	"github.com/lookbackdb/lookback/exec/vec"
	"github.com/lookbackdb/lookback/sql/types"
)

// consume runs a query, shows visit each batch, and returns the number of rows.
func consume(ctx context.Context, q *exec.Query, execution exec.Execution, visit func(*types.Batch)) (rows int, err error) {
	execution.Zone = time.UTC
	defer q.Close()
	if err := q.Start(execution); err != nil {
		return 0, err
	}
	for {
		batch, err := q.Next(ctx)
		if batch == nil {
			return rows, err
		}
		if rows += batch.Len; visit != nil {
			visit(batch)
		}
	}
}

func TestLargeQueriesSpillAndAgree(t *testing.T) {
	t.Parallel()
	const rows = `WITH t AS NOT MATERIALIZED (SELECT i, 'key' || i::bigint * 7919 % 90001 k FROM generate_series(1, 150000) i) `
	for name, text := range map[string]string{
		"sort":      `SELECT sum(i * n) FROM (SELECT i, row_number() OVER (PARTITION BY left(k, 5) ORDER BY k) n FROM t) s`,
		"aggregate": `SELECT count(*), sum(n * m) FROM (SELECT k, count(*) n, max(i) m FROM t GROUP BY k) s`,
		"distinct":  `SELECT count(*), max(k) FROM (SELECT DISTINCT k FROM t) s`,
		"except":    `SELECT count(*), min(k) FROM (SELECT k FROM t EXCEPT ALL SELECT k FROM t WHERE i % 3 = 0) s`,
		"join":      `SELECT count(*), sum(a.i - b.i) FROM t a FULL JOIN t b ON a.k = b.k AND a.i < b.i`,
		"asof":      `SELECT count(*), sum(a.i - b.i) FROM t a ASOF JOIN t b ON a.k = b.k AND a.i > b.i`,
		"shared":    `, w AS MATERIALIZED (SELECT * FROM t) SELECT (SELECT sum(i) FROM w), (SELECT max(k) FROM w)`,
	} {
		t.Run(name, func(t *testing.T) {
			p, dir := mustPrepare(t, rows+text), t.TempDir()
			want := p.run(t.Context(), exec.Execution{})
			if want.err != nil || p.Spilled() != 0 {
				t.Fatalf("with no limit: error %v, %d bytes spilled", want.err, p.Spilled())
			}
			pool := spill.NewPool(2<<20, 512<<10)
			if problem := difference(p.run(t.Context(), exec.Execution{Pool: pool, SpillDir: dir}), want, true); problem != "" {
				t.Error(problem)
			}
			if files, _ := os.ReadDir(dir); p.Spilled() == 0 || len(files) != 0 || pool.Used() != 0 {
				t.Errorf("spilled %d bytes, left %d files and %d bytes claimed", p.Spilled(), len(files), pool.Used())
			}
		})
	}
}

func TestWhatCannotSpillFailsAlone(t *testing.T) {
	pool := spill.NewPool(1<<20, 1<<20)
	for _, text := range []string{
		`SELECT sum(i) OVER () FROM generate_series(1, $1) i`,
		`SELECT count(DISTINCT i) FROM generate_series(1, $1) i`,
		`SELECT 0 IN (SELECT generate_series(1, $1))`,
		`WITH RECURSIVE r(i) AS (SELECT generate_series(1, $1) UNION SELECT i FROM r) SELECT count(*) FROM r`,
	} {
		p := mustPrepare(t, text)
		for _, step := range []struct {
			rows int64
			code types.Code
		}{{1 << 30, types.OutOfMemory}, {100, ""}} {
			got := p.run(t.Context(), exec.Execution{Pool: pool, Params: integers(step.rows)})
			if got.code != string(step.code) || pool.Used() != 0 {
				t.Errorf("%s over %d rows: error %v, %d bytes still claimed", text, step.rows, got.err, pool.Used())
			}
		}
	}
}

func integers(values ...int64) (params []*types.Vector) {
	for _, x := range values {
		params = append(params, &types.Vector{Type: types.Int4, Ints: []int64{x}})
	}
	return params
}

func TestSpillErrorsAreReported(t *testing.T) {
	p := mustPrepare(t, `SELECT i FROM generate_series(1, 5000) i ORDER BY -i`)
	got := p.run(t.Context(), exec.Execution{Pool: spill.NewPool(1, 1), SpillDir: t.TempDir() + "/absent"})
	if got.code != string(types.IOError) {
		t.Errorf("got error %v", got.err)
	}
}

func TestTooManyWindows(t *testing.T) {
	_, err := prepare(`WITH e(ts) AS (SELECT now()) SELECT * FROM HOP(e, ts, '1 second', '30 days')`, optimized)
	if err == nil || types.AsError(err).Code != types.ProgramLimitExceeded {
		t.Errorf("got error %v", err)
	}
}

func TestEndlessQueriesCanBeCancelled(t *testing.T) {
	const endless, some = `generate_series(1, 1e18::bigint)`, `generate_series(1, 100000)`
	for _, text := range []string{
		`SELECT count(*) FROM ` + endless,
		`SELECT FROM ` + endless + ` i WHERE i < 0`,
		`SELECT FROM ` + endless + ` OFFSET 1e17`,
		`SELECT DISTINCT i % 2 FROM ` + endless + ` i`,
		`SELECT i FROM ` + endless + ` i ORDER BY i LIMIT 1`,
		`SELECT FROM ` + some + ` a JOIN ` + some + ` b ON a + b < 0`,
		`SELECT FROM ` + some + ` a WHERE EXISTS (SELECT FROM ` + some + ` b WHERE a + b < 0)`,
		`SELECT (SELECT max(a + b) FROM ` + some + ` b) FROM ` + some + ` a`,
		`SELECT FROM ` + endless + ` a, generate_series(a, 0)`,
		`WITH RECURSIVE r AS (SELECT 1 UNION ALL SELECT * FROM r) SELECT count(*) FROM r`,
	} {
		p := mustPrepare(t, text)
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if _, err := consume(ctx, p.Query, exec.Execution{}, nil); err == nil || ctx.Err() == nil {
			t.Errorf("%s: got error %v", text, err)
		}
		cancel()
	}
}

func TestWideRowsComeInSmallBatches(t *testing.T) {
	for _, text := range []string{
		`SELECT repeat('x', $1) FROM generate_series(1, 1000)`,
		`SELECT s FROM generate_series(1, 1000), (SELECT repeat('x', $1) OFFSET 0) w(s)`,
		`SELECT s, generate_series(1, 1000) FROM (SELECT repeat('x', $1) OFFSET 0) w(s)`,
		`SELECT first_value(CASE i WHEN 1 THEN repeat('x', $1) END) OVER () FROM generate_series(1, 1000) i`,
	} {
		rows, err := consume(t.Context(), mustPrepare(t, text).Query, exec.Execution{Params: integers(300_000)}, func(batch *types.Batch) {
			if size := vec.Bytes(batch.Columns, 0, batch.Len); size > vec.BatchBytes {
				t.Fatalf("%s: a batch of %d bytes", text, size)
			}
		})
		if rows != 1000 || err != nil {
			t.Errorf("%s: %d rows, error %v", text, rows, err)
		}
	}
}

func TestEachExecutionSeesItsOwnParameters(t *testing.T) {
	p := mustPrepare(t, `WITH w AS MATERIALIZED (SELECT generate_series(1, $1) i)
		SELECT count(*) FILTER (WHERE i IN ($1, $1 - 1, 0)), sum(i + $1 * 2), percentile_cont(1.0 / $1) WITHIN GROUP (ORDER BY i),
			(SELECT max(i) FROM w), extract(epoch FROM now())::int FROM w`)
	for n, want := range map[int64]string{1: "1 | 3 | 1 | 1 | 1", 8: "2 | 164 | 1.875 | 8 | 8", 10: "2 | 255 | 1.9 | 10 | 10"} {
		got := p.run(t.Context(), exec.Execution{Params: integers(n), Now: n * 1e6})
		if lines := got.lines(got.oids, true); len(lines) != 1 || lines[0] != want {
			t.Errorf("with %d got %q and error %v, want %q", n, lines, got.err, want)
		}
	}
}

const oneRow = `SELECT a + 1, a::bigint, CASE WHEN a > 1 THEN 'big' END FROM (SELECT $1::int OFFSET 0) r(a) WHERE a IN (1, 2, 7)`

func TestSmallExecutionsDoNotAllocate(t *testing.T) {
	for _, text := range []string{oneRow, `SELECT a, sum(b) FROM (VALUES ($1::int, 1), (2, 2)) l(a, b) JOIN (VALUES (7), (2)) r(a) USING (a) GROUP BY a ORDER BY a`} {
		p, execution := mustPrepare(t, text), exec.Execution{Params: integers(7), Pool: spill.NewPool(1<<20, 1<<20)}
		allocations := testing.AllocsPerRun(100, func() {
			if rows, err := consume(t.Context(), p.Query, execution, nil); rows == 0 || err != nil {
				t.Fatalf("%d rows, error %v", rows, err)
			}
		})
		if allocations != 0 {
			t.Errorf("%s: %v allocations", text, allocations)
		}
	}
}

func TestLargeBuffersAreLetGo(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, text := range []string{`SELECT i FROM generate_series(1, $1 / 16) i ORDER BY -i`, `SELECT length(repeat('x', $1))`} {
		p, before := mustPrepare(t, text), heap()
		if _, err := consume(t.Context(), p.Query, exec.Execution{Params: integers(8 << 20)}, nil); err != nil {
			t.Fatal(err)
		}
		if kept := heap() - before; kept > 2<<20 {
			t.Errorf("%s: keeps %d bytes", text, kept)
		}
		runtime.KeepAlive(p)
	}
}

func TestProfileCountsRowsAndLoops(t *testing.T) {
	p := mustPrepare(t, `SELECT (SELECT i FROM generate_series(1, a) i ORDER BY i DESC LIMIT 1) FROM generate_series(1, 30) a`)
	query, profile, err := exec.NewProfiledQuery(p.root)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := consume(t.Context(), query, exec.Execution{}, nil); err != nil {
		t.Fatal(err)
	}
	var busiest exec.Stats
	for _, stats := range profile {
		if stats.Rows > busiest.Rows {
			busiest = *stats
		}
	}
	if root := profile[p.root]; root.Rows != 30 || root.Loops != 1 || busiest.Rows != 30*31/2 || busiest.Loops != 30 {
		t.Errorf("the root has %+v and the inner series %+v", *root, busiest)
	}
}
