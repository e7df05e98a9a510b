package console_test

import (
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

func TestANewcomerGetsFromNothingToAPlot(t *testing.T) {
	p := openTab(t, startSite(t, server.Config{}, "").address)
	p.visit("#/explore")
	p.click(".empty a")
	p.click(".empty .actions button:last-child")
	p.has("textarea:focus")
	p.press(kb.Enter, kb.ModifierCtrl)
	p.shows(".tag", "CREATE STREAM|CREATE MATERIALIZED VIEW|INSERT 0 2")
	p.click("nav a[href='#/explore']")
	p.shows(".value", "1|55")
}

func TestLineageAndRelationPagesFollowTheServer(t *testing.T) {
	kafka := kafkatest.StartFake(t)
	in, out := kafka.Topic(t, 1), kafka.Topic(t, 1)
	s := startSite(t, server.Config{}, `CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n int);
		CREATE MATERIALIZED VIEW v AS SELECT k, count(*) FROM s GROUP BY k;
		CREATE OR REPLACE MATERIALIZED VIEW v AS SELECT k, sum(n) FROM s GROUP BY k;
		CREATE SOURCE feed INTO s FROM KAFKA (`+kafka.Options(in)+`); CREATE SINK drain FROM v INTO KAFKA (`+kafka.Options(out)+`)`)
	p := openTab(t, s.address)
	p.visit("#/")
	p.shows(".node strong", "feed|s|v|drain")
	p.shows("[data-kind=source] .figures", "0 rows/s · lag 0 records")
	kafka.Send(t, in, 0, `{"k": "a", "ts": "2026-03-01T00:00:00Z", "n": 1}`, `{"k": "a", "ts": "2026-03-01T00:00:00Z", "n": "<b>x"}`)
	p.shows(".node .badge", "running|1 rejected|v2|running")
	// The line is drawn once a rate has been above zero.
	p.has("[data-kind=stream] .sparkline")

	p.click("[data-kind=stream]")
	p.shows("code", harness.Rows(t, s.admin, "SHOW CREATE s")[0][1]+";")
	p.shows("thead + tbody td:is(:nth-child(2), :last-child)", harness.Text(t, s.admin, "SELECT reason, payload FROM lookback.rejected"))
	p.click(".neighbours [data-kind='materialized view']")
	p.shows("details code", "SELECT k, sum(n) FROM s GROUP BY k;|SELECT k, count(*) FROM s GROUP BY k;")
	harness.Exec(t, s.admin, "DROP SINK drain; DROP MATERIALIZED VIEW v")
	p.shows(".empty strong", "Nothing has this name")
}

func TestSearchingTheLineage(t *testing.T) {
	s := startSite(t, server.Config{}, payments+"CREATE VIEW busy AS SELECT * FROM stats; CREATE VIEW sibling AS SELECT * FROM payments")
	p := openTab(t, s.address)
	p.visit("#/")
	p.has(".node")
	p.click("[type=search]")
	p.press("STAT")
	p.shows(".node strong", "payments|stats|busy")
	p.press("x")
	p.shows(".node, .empty", "No name has this in it")
	p.press(kb.Escape)
	p.await("document.querySelectorAll('.node').length", "4")
}

func TestARelationsPageFollowsChangesThatMakeNoVersion(t *testing.T) {
	s := startSite(t, server.Config{}, "CREATE VIEW v AS SELECT 1 AS a")
	p := openTab(t, s.address)
	p.visit("#/relation?name=v")
	p.shows("td:first-child", "a")
	harness.Exec(t, s.admin, "CREATE OR REPLACE VIEW v AS SELECT 2 AS a, 3 AS b")
	p.shows("code", harness.Rows(t, s.admin, "SHOW CREATE v")[0][1]+";")
	p.shows("td:first-child", "a|b")
}

func TestABackfillShowsItsProgress(t *testing.T) {
	s := startSite(t, server.Config{}, "CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME); INSERT INTO s SELECT generate_series(1, 900000), now()")
	p := openTab(t, s.address)
	p.visit("#/")
	builder := harness.Connect(t, s.URL()).PgConn()
	// It would hash 40 GB, and is cancelled long before.
	slow := builder.Exec(t.Context(), "CREATE MATERIALIZED VIEW slow AS SELECT md5(repeat(k::text, 8000)) AS h, count(*) FROM s GROUP BY 1")
	p.await(`/^slow\|Backfilling v1: \d+% of \d+K rows$/.test(`+texts(".node:has(progress) :is(strong, .backfill span)")+")", "true")
	harness.Check(t, builder.CancelRequest(t.Context()))
	want(t, "the backfill's end", harness.SQLState(slow.Close()), "57014")
	p.shows(".node strong", "s")
}

func TestTheSQLBox(t *testing.T) {
	s := startSite(t, server.Config{}, payments)
	p := openTab(t, s.address)
	p.visit("#/sql")
	run := func(sql string) {
		t.Helper()
		p.has(".editor .primary:enabled")
		p.eval(first("textarea") + ".value = " + quote(sql))
		p.press(kb.Enter, kb.ModifierCtrl)
	}
	run("SELECT NULL, '', 'NULL', 9223372036854775807")
	p.shows("td", "NULL|empty|NULL|9223372036854775807")
	p.shows("td > .mark", "NULL|empty")
	run("SELECT '😀';\nSELECT '😀', sum(amount) OVER LAST '1 month' FROM payments")
	p.shows(".complaint pre, .complaint p:last-child", "LINE 2: SELECT '😀', sum(amount) OVER LAST '1 month' FROM payments|Hint: Use '30d'.")
	p.await("(e => e.value.slice(e.selectionStart))("+first("textarea")+")", "'1 month' FROM payments")
	run("SELECT generate_series(1, 5000); SELECT 1 / 0")
	p.shows(".output > :first-child", "ERROR: division by zero (22012)")
	p.await(first("footer")+"?.textContent.startsWith('The first 1,000 rows')", "true")
	run("BEGIN; " + endless)
	harness.Await(t, s.admin, "1", endlessRunning)
	p.press(kb.Escape)
	p.shows(".editor .badge", "Transaction failed: run ROLLBACK")
	p.do(chromedp.Reload())
	p.await(first("textarea")+".value", "BEGIN; "+endless)
	harness.Await(t, s.admin, "0", otherSessions)
}

func TestARoleLogsInAndSeesOnlyItsOwn(t *testing.T) {
	s := startSite(t, withPassword(), payments+`CREATE USER reader PASSWORD 'pw';
		CREATE MATERIALIZED VIEW windows AS SELECT card, window_start, window_end, sum(amount) FROM TUMBLE(payments, ts, '1h') GROUP BY 1, 2, 3;
		GRANT SELECT ON stats TO reader`)
	p := openTab(t, s.address)
	p.visit("#/")
	p.has("[name=password]:focus")
	p.eval(first("[name=user]") + ".value = 'reader'")
	p.press("no" + kb.Enter)
	p.shows(".complaint", `FATAL: password authentication failed for user "reader" (28P01)`)
	p.press("pw" + kb.Enter)
	p.shows(".node strong", "stats")
	p.visit("#/explore?view=stats&key.card=bob&at=2026-03-01T09:30")
	p.shows(".value", "1|5|cafe|false|00:10:00")
	p.shows("option, .latest .empty strong, .complaint", "stats|Not shown")
	harness.Exec(t, s.admin, "GRANT SELECT ON windows TO reader")
	p.visit("#/explore?view=windows&key.card=bob")
	p.shows(".value", "5")
	p.click(".account button")
	p.has(".login")
	p.await("sessionStorage.getItem('token')", "null")
}

func TestPagesFitANarrowWindowAndFollowTheTheme(t *testing.T) {
	p := openTab(t, startSite(t, server.Config{}, payments).address)
	p.do(chromedp.EmulateViewport(360, 700))
	for _, page := range [][2]string{{"#/", ".node"}, {"#/relation?name=payments", "code"}, {"#/sql", "textarea"}, {"#/explore", settled}} {
		p.visit(page[0])
		p.has(page[1])
		p.await("document.documentElement.scrollWidth <= innerWidth", "true")
	}
	const isDark = "parseInt(getComputedStyle(document.documentElement).backgroundColor.slice(4)) < 128"
	p.await(isDark, "false")
	_, err := chromedp.Call(p.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}})
	harness.Check(t, err)
	p.await(isDark, "true")
	p.click(".theme")
	p.await(isDark, "false")
}
