package operations_test

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil/promlint"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

// samples has each of Lookback's under its name, less the prefix, and the values of its labels. A histogram gives its count.
type samples map[string]float64

// scrape also holds the page to Prometheus's parser and linter, and to the manual.
func scrape(t *testing.T, url string) samples {
	t.Helper()
	_, page := get(t, url+"/metrics")
	problems, err := promlint.New(strings.NewReader(page)).Lint()
	if err != nil || len(problems) > 0 {
		t.Fatalf("the linter says %v, %v", problems, err)
	}
	parser := expfmt.NewTextParser(model.LegacyValidation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(page))
	harness.Check(t, err)
	manual, err := os.ReadFile("../../docs/operations.md")
	harness.Check(t, err)
	found := samples{}
	for name, family := range families {
		name, ours := strings.CutPrefix(name, "lookback_")
		if !ours {
			continue
		} else if !strings.Contains(string(manual), "`"+name+"`") {
			t.Fatalf("the manual lacks %s", name)
		}
		for _, m := range family.Metric {
			key := name
			for _, label := range m.Label {
				key += " " + label.GetValue()
			}
			found[key] = m.GetCounter().GetValue() + m.GetGauge().GetValue() + float64(m.GetHistogram().GetSampleCount())
		}
	}
	return found
}

func (s samples) expect(t *testing.T, want samples) {
	t.Helper()
	for key, value := range want {
		if got, found := s[key]; !found || got != value {
			t.Errorf("%s is %v (found: %t), want %v", key, got, found, value)
		}
	}
}

func TestMetricsCountWhatWasDone(t *testing.T) {
	conn, url := start(t, server.Config{Memory: 64 << 20})
	const odd = "a \"b\"\\\nc"
	harness.Exec(t, conn, `CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, id int EVENT ID, n int CHECK (n >= 0)) WITH (max_lateness = '1h');
		CREATE MATERIALIZED VIEW v AS SELECT k, sum(10 / n) FROM s GROUP BY k;
		CREATE STREAM "`+strings.ReplaceAll(odd, `"`, `""`)+`" (k text KEY, ts timestamptz EVENT TIME)`)
	for id := range 3 {
		harness.Exec(t, conn, "INSERT INTO s VALUES ('a', '2026-03-01Z', $1, 1)", id)
	}
	rows := "b,2026-03-01Z,1,1\n" + "a,2026-03-01Z,0,1\n" + strings.Repeat("a,soon,9,1\n", 1) + strings.Repeat("a,2020-01-01Z,9,1\n", 2) +
		strings.Repeat("a,2026-03-01Z,9,-1\n", 3) + strings.Repeat("a,2026-03-01Z,1,7\n", 4) + strings.Repeat("a,2026-03-01Z,9,0\n", 5)
	_, err := conn.PgConn().CopyFrom(harness.Context(t), strings.NewReader(rows), "COPY s FROM STDIN (FORMAT csv, ON_ERROR reject)")
	harness.Check(t, err)
	for range 4 {
		harness.Text(t, conn, "SELECT * FROM v WHERE k = $1", "a")
	}
	for _, bad := range []string{"SELEC", "SELECT 1 / 0", "INSERT INTO s VALUES ('a', '2026-03-01Z', 8, 0)"} {
		if _, err := conn.Exec(harness.Context(t), bad); err == nil {
			t.Errorf("%s succeeded", bad)
		}
	}
	harness.Exec(t, conn, "BEGIN")
	got := scrape(t, url)
	got.expect(t, samples{
		"rows_in_total s": 4, "rows_duplicate_total s": 1, "rows_in_total " + odd: 0, "stream_rows s": 4, "stream_watermark_timestamp_seconds s": 1772323200,
		"rows_rejected_total unreadable s": 1, "rows_rejected_total late s": 2, "rows_rejected_total constraint s": 3,
		"rows_rejected_total conflict s": 4, "rows_rejected_total expression s": 5,
		"query_duration_seconds insert": 3, "query_duration_seconds copy": 1, "query_duration_seconds select": 4, "query_duration_seconds other": 2,
		"commit_duration_seconds": 5, "query_errors_total 42601": 1, "query_errors_total 22012": 2,
		"lookup_cache_hits_total": 3, "lookup_cache_misses_total": 1,
		"sessions idle_in_transaction": 1, "sessions idle": 0, "writable": 1, "memory_budget_bytes": 64 << 20,
	})
	for _, key := range []string{"stream_bytes s", "disk_used_bytes", "disk_available_bytes", "memory_used_bytes recent_rows", "oldest_transaction_seconds"} {
		if got[key] <= 0 {
			t.Errorf("%s is %v", key, got[key])
		}
	}
	harness.Exec(t, conn, "DROP STREAM s CASCADE; COMMIT")
	if _, found := scrape(t, url)["rows_in_total s"]; found {
		t.Error("a dropped stream still has a series")
	}
}

func TestMetricsOfSourcesAndSinks(t *testing.T) {
	conn, url := start(t, server.Config{})
	cluster := kafkatest.StartFake(t)
	in := cluster.Topic(t, 1)
	cluster.Send(t, in, 0, `{"k": "a", "ts": "2026-03-01"}`, `{"k": "a", "ts": "2020-01-01"}`, `{`)
	harness.Exec(t, conn, `CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME) WITH (max_lateness = '1h');
		CREATE SOURCE feed INTO s FROM KAFKA (`+cluster.Options(in)+`); CREATE SINK out FROM s INTO KAFKA (`+cluster.Options(cluster.Topic(t, 1))+`)`)
	harness.Await(t, conn, "1|0|1|0", "SELECT i.rows, i.lag, o.rows, o.lag FROM lookback.sources i, lookback.sinks o")
	scrape(t, url).expect(t, samples{
		"source_lag_records feed": 0, "source_rows_total feed": 1, "source_state feed running": 1, "source_state feed paused": 0,
		"sink_lag_seconds out": 0, "sink_rows_total out": 1, "rows_in_total s": 1, "rows_rejected_total late s": 1, "rows_rejected_total unreadable s": 1,
	})
	harness.Exec(t, conn, "ALTER SOURCE feed PAUSE")
	got := scrape(t, url)
	got.expect(t, samples{"source_state feed running": 0, "source_state feed paused": 1})
	if _, found := got["source_lag_records feed"]; found {
		t.Error("a lag that is not known has a value")
	}
}

func TestABackfillIsSeenAndCancelledFromAnotherSession(t *testing.T) {
	var logged log
	conn, url := start(t, server.Config{Logger: logged.logger()})
	harness.Exec(t, conn, `CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME); INSERT INTO s SELECT i, now() FROM generate_series(1, 200000) i`)
	builder, ended := harness.Connect(t, conn.Config().ConnString()), make(chan error)
	go func() {
		_, err := builder.Exec(t.Context(), "CREATE MATERIALIZED VIEW v AS SELECT max(md5(repeat(k::text, 5000))) FROM s")
		ended <- err
	}()
	harness.Await(t, conn, "v|active", "SELECT view, state FROM lookback.backfills JOIN lookback.activity USING (pid)")
	if _, page := get(t, url+"/metrics"); !regexp.MustCompile(`lookback_backfill_progress_ratio\{pid="\d+",view="v"\} \d`).MatchString(page) {
		t.Error("the metrics lack the backfill")
	}
	harness.Exec(t, conn, "SELECT pg_cancel_backend(pid) FROM lookback.activity WHERE query LIKE 'CREATE MAT%'")
	if err := <-ended; harness.SQLState(err) != "57014" || !strings.Contains(logged.String(), "terminate=false by=lookback") {
		t.Errorf("the backfill ended with %v, and the log is:\n%s", err, &logged)
	}
}

func TestWhoMayReadMetrics(t *testing.T) {
	_, open := start(t, server.Config{HTTP: server.HTTP{Profiles: true}})
	for _, path := range []string{"/metrics", "/debug/pprof/heap?debug=1"} {
		expect(t, open+path, http.StatusOK, "heap")
		expect(t, open+path, http.StatusForbidden, "--http-host", "Host", "rebound.example")
	}
	_, closed := start(t, server.Config{HTTP: server.HTTP{MetricsToken: "token"}})
	for _, wrong := range []string{"", "Bearer", "Bearer toke", "Basic token", "token"} {
		expect(t, closed+"/metrics", http.StatusUnauthorized, "token", "Authorization", wrong)
	}
	expect(t, closed+"/metrics", http.StatusOK, "lookback_writable 1", "Authorization", "Bearer token", "Host", "lookback.example")
	expect(t, closed+"/readyz", http.StatusOK, "ready", "Host", "lookback.example")
	expect(t, closed+"/debug/pprof/heap", http.StatusNotFound, "")
}
