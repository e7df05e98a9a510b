package console_test

import (
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/lookbackdb/lookback/server"
	"github.com/lookbackdb/lookback/tests/harness"
)

const payments = `
CREATE STREAM payments (card text KEY, ts timestamptz EVENT TIME, amount numeric, shop text);
CREATE MATERIALIZED VIEW stats AS
  SELECT card, count(*) OVER LAST '1h' AS n_1h, sum(amount) AS total, last(shop) AS shop, bool_or(amount > 15) OVER LAST '1h' AS large, now() - max(ts) AS idle
  FROM payments GROUP BY card;
INSERT INTO payments VALUES ('ann', '2026-03-01 09:10Z', 10, 'cafe'), ('ann', '2026-03-01 09:40:00.000001Z', 20, NULL),
  ('ann', '2026-03-01 11:20Z', 9007199254740993.01, ''), ('bob', '2026-03-01 09:20Z', 5, 'cafe'), ('bea', '2026-03-01 09:25Z', 7, 'fuel');`

const (
	settled = ".exploration[aria-busy=false]"
	morning = "&seconds=14400&until=2026-03-01T12:00:00&at=2026-03-01T"
	// dotsAreOnLines compares what was plotted from samples with what was read at the cursor.
	dotsAreOnLines = `[...document.querySelectorAll('.dot:not([hidden])')].every(dot => {
		const canvas = dot.parentNode.querySelector('canvas'), at = dot.getBoundingClientRect(), box = canvas.getBoundingClientRect();
		const pixels = canvas.getContext('2d').getImageData(at.x + at.width / 2 - box.x - 3, at.y + at.height / 2 - box.y - 3, 7, 7).data;
		return pixels.some((value, i) => i % 4 === 3 && value > 160 && Math.abs(pixels[i - 3] - pixels[i - 1]) > 40);
	})`
)

// agreesWithPsql pastes the SQL on show into psql and expects the rows on show, and as many in another time zone.
func (p *tab) agreesWithPsql(url string) {
	p.Helper()
	shown := p.eval(`[...document.querySelectorAll('.answer tbody tr')].map(row => [...row.cells].map(cell => cell.querySelector('.blank') ? '' : cell.textContent).join('|')).join('\n')`)
	sql := p.eval(texts(".reading code"))
	want(p.T, sql, shown, harness.Psql(p.T, url, sql))
	count := "SET TIME ZONE 'Asia/Tokyo'; SELECT count(*) FROM (" + strings.TrimSuffix(sql, ";") + ") q;"
	want(p.T, count, "SET\n"+p.eval("document.querySelectorAll('.answer tbody tr').length"), harness.Psql(p.T, url, count))
}

func TestTheExplorerShowsEveryShapeOfView(t *testing.T) {
	s := startSite(t, server.Config{}, payments+`
		CREATE STREAM limits (id bigint KEY, at timestamp EVENT TIME, most int);
		INSERT INTO limits VALUES (9007199254740993, '2026-03-01 09:00', 15), (9007199254740992, '2026-03-01 09:00', 1);
		CREATE MATERIALIZED VIEW by_id AS SELECT id, max(most) AS most FROM limits GROUP BY id;
		CREATE MATERIALIZED VIEW by_shop AS SELECT shop, amount > 8 AS large, extract(hour FROM ts) AS h, sum(amount) AS total FROM payments GROUP BY 1, 2, 3;
		CREATE MATERIALIZED VIEW global AS SELECT count(*) AS n, last_k(card, 2) AS cards FROM payments;
		CREATE MATERIALIZED VIEW hourly AS SELECT card, window_start, window_end, count(*) AS n FROM TUMBLE(payments, ts, '1h') GROUP BY 1, 2, 3;
		CREATE MATERIALIZED VIEW hopping AS SELECT window_end, count(*) AS n FROM HOP(payments, ts, '30m', '1h') GROUP BY window_start, window_end;
		CREATE MATERIALIZED VIEW visits AS SELECT card, window_start, window_end, count(*) AS n FROM SESSION(payments, ts, '45m') GROUP BY 1, 2, 3;
		CREATE MATERIALIZED VIEW peak AS SELECT card, max(n) AS most FROM hourly GROUP BY card;
		CREATE MATERIALIZED VIEW doubled AS SELECT card, ts, amount * 2 AS twice FROM payments WHERE amount < 100;
		CREATE MATERIALIZED VIEW untimed AS SELECT card, amount FROM payments;
		CREATE MATERIALIZED VIEW recent AS SELECT card, count(*) AS n FROM payments WHERE ts > now() - interval '1h' GROUP BY card;
		CREATE VIEW sample AS SELECT DISTINCT ON (card) card, ts, least(amount, 50) FROM payments ORDER BY card, ts DESC;
		CREATE VIEW shares AS SELECT card, window_end, n, least(total, 50) FROM hourly JOIN stats USING (card);
		CREATE VIEW features AS SELECT card, n_1h + most AS score FROM stats JOIN peak USING (card)`)
	p := openTab(t, s.address)
	for _, test := range []struct{ address, values, events string }{
		{"stats&key.card=ann" + morning + "09:50", "2|30|NULL|true|00:09:59.999999", "3 events"},
		{"stats&key.card=ann" + morning + "11:30", "1|9007199254741023.01|empty|true|00:10:00", "3 events"},
		{"stats&key.card=ann" + morning + "09:00", "–|–|–|–|–", "3 events"},
		{"by_id&key.id=9007199254740993" + morning + "10:00", "15", "1 event"},
		{"by_shop&key.shop=cafe&key.large=f" + morning + "10:00", "5", "1 event"},
		{"by_shop&null.shop=" + morning + "10:00", "20", "1 event"},
		{"global" + morning + "09:30", "3|{bea,bob}", "5 events"},
		{"hourly&key.card=ann" + morning + "09:50", "2", "3 events"},
		{"hourly&key.card=ann" + morning + "10:30", "–", "3 events"},
		{"hopping" + morning + "09:50", "4", "5 events"},
		{"visits&key.card=ann" + morning + "10:15", "2", "3 events"},
		{"peak&key.card=ann" + morning + "11:00", "2", "2 events"},
		{"doubled&key.card=ann" + morning + "11:30", "40", "3 events"},
		{"payments&key.card=ann" + morning + "09:30", "10|cafe", "3 events"},
		{"untimed&key.card=ann" + morning + "10:00", "–", "3 events"},
		{"recent&key.card=bob" + morning + "10:00", "1", "1 event"},
		{"features&key.card=ann" + morning + "10:25", "3", "3 events|2 events"},
		{"sample&key.card=ann" + morning + "10:25", "20", "3 events"},
		{"shares&key.card=ann" + morning + "09:30", "1|10", "3 events|2 events"},
		// With no key and no time, it picks a key, even one that has no row now, and goes to its last event.
		{"recent", "1", "3 events"},
	} {
		t.Log(test.address)
		p.visit("#/explore?view=" + test.address)
		p.has(settled)
		p.shows(".value", test.values)
		p.shows(".total", test.events)
		p.shows(".complaint", "")
		p.await(dotsAreOnLines, "true")
		p.agreesWithPsql(s.URL())
	}
	p.visit("#/explore?view=stats&key.card=nobody")
	p.shows(".empty strong", "This key has no events")
}

func TestPickingAnotherView(t *testing.T) {
	s := startSite(t, server.Config{}, `CREATE STREAM a (id text KEY, ts timestamptz EVENT TIME); CREATE STREAM b (id text KEY, ts timestamptz EVENT TIME);
		CREATE STREAM c (id int KEY, ts timestamptz EVENT TIME); CREATE TABLE t (id int); CREATE VIEW timeless AS SELECT * FROM t;
		INSERT INTO a VALUES ('y', now()); INSERT INTO b VALUES ('x', now()), ('y', now()); INSERT INTO c VALUES (7, now())`)
	p := openTab(t, s.address)
	p.visit("#/explore")
	p.shows(".empty strong, .complaint", "This has no past to explore")
	p.eval(first("select") + ".focus()")
	for _, next := range [][2]string{{"a", "y"}, {"b", "y"}, {"c", "7"}} {
		p.press(kb.ArrowDown)
		p.shows(".events .name, .answer td:first-child", next[0]+"|"+next[1])
	}
}

func TestOfEventsAtOneTimeTheLastToArriveStands(t *testing.T) {
	s := startSite(t, server.Config{}, `CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n int);
		INSERT INTO s VALUES ('a', '2026-03-01 11:00Z', 0);
		INSERT INTO s SELECT 'a', '2026-03-01 09:00Z', generate_series(1, 8)`)
	p := openTab(t, s.address)
	// In the second range the tied events are out of sight.
	for _, times := range []string{morning, "&seconds=9000&until=2026-03-01T12:00:00&at=2026-03-01T"} {
		p.visit("#/explore?view=s" + times + "10:00")
		p.has(settled)
		p.shows(".value", harness.Text(t, s.admin, "SELECT last(n) FROM s AS OF TIMESTAMP '2026-03-01 10:00Z'"))
		p.shows(".latest td:last-child", "8|7|6|5|4|3")
		p.await(dotsAreOnLines, "true")
		p.agreesWithPsql(s.URL())
	}
}

func TestTheCursorFollowsMouseAndKeyboard(t *testing.T) {
	s := startSite(t, server.Config{}, payments)
	p := openTab(t, s.address)
	p.visit("#/explore?view=stats&key.card=ann" + morning + "08:00")
	p.has(settled)
	at := func(clock, count string) {
		t.Helper()
		p.await(first(".moment")+".value + ' ' + "+first(".value")+".textContent", "2026-03-01 "+clock+" "+count)
		p.has(settled)
		p.agreesWithPsql(s.URL())
	}
	fromX, y := p.pointIn(".cursor", 0.1)
	toX, _ := p.pointIn(".cursor", 0.5)
	p.do(chromedp.DragAndDropXY(fromX, y, toX, y))
	at("10:00:00", "2")
	p.shows(".latest td:nth-child(3)", "20|10")
	p.press(kb.ArrowRight, kb.ModifierShift)
	at("10:12:00", "1")
	p.press("[")
	at("09:40:00.000001", "2")
	p.press("[]]")
	at("11:20:00", "1")
	p.press(kb.Home)
	at("08:00:00", "–")
	p.press("+")
	p.shows(".total", "2 events")
	p.eval(first(".moment") + ".select()")
	p.press("2026-03-01 10:40+01" + kb.Enter + kb.Tab)
	at("09:40:00", "1")

	p.await("new URLSearchParams(location.hash).get('at')", "2026-03-01T09:40:00")
	p.do(chromedp.Reload())
	at("09:40:00", "1")

	p.eval(first("[role=combobox]") + ".focus()")
	p.press("b")
	p.shows("[role=option]", "bea|bob")
	p.press(kb.ArrowDown + kb.ArrowDown + kb.Enter)
	at("09:20:00", "1")
	p.shows(".answer td:first-child", "bob")
}

func TestTheExplorerFollowsLiveEvents(t *testing.T) {
	clock := harness.NewClock(time.Date(2026, 3, 1, 11, 30, 0, 0, time.UTC))
	s := startSite(t, server.Config{Clock: clock.Now}, payments)
	p := openTab(t, s.address)
	p.visit("#/explore?view=stats&key.card=ann")
	p.await(first(".value")+"?.textContent", "1")
	harness.Exec(t, s.admin, "INSERT INTO payments VALUES ('ann', now(), 1, 'new')")
	p.await(first(".value")+".textContent", "2")
	p.shows(".total", "4 events")
	clock.Set(clock.Now().Add(2 * time.Hour))
	p.await(first(".value")+".textContent", "0")
}

func TestTheExplorerStopsAtWhatRetentionKeeps(t *testing.T) {
	s := startSite(t, server.Config{}, `CREATE STREAM s (k int KEY, ts timestamptz EVENT TIME) WITH (retention = '10d');
		CREATE MATERIALIZED VIEW v AS SELECT k, count(*) OVER LAST '5d' AS n FROM s GROUP BY k;
		CREATE MATERIALIZED VIEW w AS SELECT k, window_start, window_end, count(*) AS n FROM TUMBLE(s, ts, '1d') GROUP BY 1, 2, 3;
		INSERT INTO s SELECT 1, generate_series(timestamptz '2026-01-01Z', '2026-03-01Z', '1 day')`)
	harness.Exec(t, s.admin, "VACUUM")
	p := openTab(t, s.address)
	for view, value := range map[string]string{"v": "5", "w": "1"} {
		p.visit("#/explore?view=" + view + "&seconds=8000000&until=2026-03-02&at=2026-02-28T12:00")
		p.has(settled)
		p.shows(".value, .complaint", value)
		p.await(dotsAreOnLines, "true")
	}
}

func TestOddNamesAndKeysStayText(t *testing.T) {
	const (
		view = `<img src=x>"; --\`
		key  = "<b>o'k</b>\\ :x\t\n\\q\u202e'; --"
	)
	s := startSite(t, server.Config{}, `CREATE STREAM "Select" ("order" text KEY, "a""b" timestamptz EVENT TIME, "__proto__" text);
		CREATE MATERIALIZED VIEW "<img src=x>""; --\" AS SELECT "order" AS "line
break", last("__proto__") AS "<i>constructor" FROM "Select" GROUP BY 1;
		CREATE VIEW "constructor" AS SELECT * FROM "Select"; COMMENT ON STREAM "Select" IS '<script>x</script>'`)
	harness.Exec(t, s.admin, `INSERT INTO "Select" VALUES ($1, '2026-03-01Z', '<u>x</u>')`, key)
	p := openTab(t, s.address)
	const markup = "document.querySelectorAll('main img, main u, main i, main script').length"
	p.visit("#/explore?view=" + url.QueryEscape(view))
	p.has(settled)
	p.shows(".answer td", key+"|<u>x</u>")
	p.shows(".label .name", "<i>constructor|Select")
	p.agreesWithPsql(s.URL())
	want(t, "control characters in the SQL", strings.ContainsAny(p.eval(texts(".reading code")), "\t\u202e"), false)
	p.await(markup, "0")
	p.visit("#/")
	p.await(texts(".node strong")+".split('|').sort()", view+",Select,constructor")
	p.click(".node")
	p.shows(".comment", "<script>x</script>")
	p.has("code")
	p.await(markup, "0")
}
