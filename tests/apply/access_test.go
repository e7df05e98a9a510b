package apply_test

import (
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/kafkatest"
)

func TestRolesGrantsAndComments(t *testing.T) {
	p := withFeatures(t)
	p.exec("CREATE ROLE theirs; GRANT SELECT ON stats TO theirs")
	text := features + `
		GRANT SELECT, INSERT ON payments TO readers;
		CREATE USER app IN ROLE readers;
		CREATE ROLE readers;
		COMMENT ON COLUMN stats.n IS 'Ever';`
	p.same("the plan", p.apply(text), `
		create|role|app
		create|role|readers
		create|comment|stats.n
		create|membership|app in readers
		create|grant|select, insert on payments to readers`)
	text = edited(t, text, "SELECT, INSERT", "SELECT, DELETE", "USER app IN ROLE readers", "ROLE app", "Ever", "Always")
	p.same("the plan", p.apply(text), `
		alter|role|app|NOLOGIN
		alter|comment|stats.n
		keep|membership|app in readers|not in the files
		create|grant|delete on payments to readers
		keep|grant|insert on payments to readers|not in the files`)
	p.same("the plan", p.apply(text, "--drop"), `
		drop|membership|app in readers
		drop|grant|insert on payments to readers`)
	p.same("the rights", p.query(`SELECT has_table_privilege('readers', 'payments', 'insert'), has_table_privilege('readers', 'payments', 'delete'),
		has_table_privilege('app', 'payments', 'select'), has_table_privilege('theirs', 'stats', 'select')`), "f|t|f|t")
	p.refuse(text+"GRANT ALL ON ALL TABLES IN SCHEMA public TO nobody", `role "nobody" does not exist`)

	p.exec("ALTER ROLE app LOGIN")
	p.url = harness.As(t, p.url, "app", "")
	p.refuse(text, "only a superuser")
}

func TestSecretsAreComparedAndNeverPrinted(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	text := "CREATE SECRET s AS 'hunter1'; CREATE USER u PASSWORD 'hunter2';"
	printed := p.apply(text)
	text = edited(t, text, "hunter1", "hunter3", "hunter2", "hunter4")
	changed := p.apply(text)
	if !strings.Contains(changed, "alter|secret|s\nalter|role|u|password") {
		t.Errorf("the plan is:\n%s", changed)
	}
	harness.Connect(t, harness.As(t, p.url, "u", "hunter4"))
	p.refuse(edited(t, text, "hunter3", ""), "secret s is empty")
	p.refuse(edited(t, text, "hunter4", ""), "role u would lose its password")
	for _, mistake := range []string{
		"CREATE SECRET t 'hunter5'", "CREATE SECRET t AS 'hunter5", "CREATE SECRET t AS hunter5", "CREATE SECRET s AS 'hunter5'", "CREATE VIEW v AS SELECT x",
		"CREATE USER w PASSWORD 'hunter5' IN ROLE nobody", "ALTER ROLE u PASSWORD 'hunter5'", `CREATE SECRET t AS E'hunter5\u12'`,
	} {
		printed += p.refuse(text+mistake, "a.sql:1:")
	}
	if strings.Contains(printed+changed, "hunter") {
		t.Errorf("a secret was printed:\n%s%s", printed, changed)
	}
}

func TestSourcesAndSinks(t *testing.T) {
	p := withFeatures(t)
	cluster := kafkatest.StartFake(t)
	in := cluster.Topic(t, 1)
	cluster.Send(t, in, 0, `{"card": "b", "ts": "2026-03-02", "amount": 30}`)
	text := "CREATE SINK results FROM stats INTO KAFKA (" + cluster.Options(cluster.Topic(t, 1)) + ");" +
		"CREATE SOURCE feed INTO payments FROM KAFKA (tls = false, " + cluster.Options(in) + ");" + features
	p.write("a.sql", text)
	if output, status := p.run("."); status != 0 {
		t.Fatal(output)
	}
	harness.Await(t, p.conn, "1", "SELECT count(*) FROM features WHERE card = 'b'")
	p.same("the plan", p.apply(edited(t, text, "tls = false, "+cluster.Options(in), cluster.Options(in)+", TLS = 'false'"), "--drop"), "")

	p.refuse(edited(t, text, "tls = false", "start = 'latest'"), "source feed differs in option start, option tls, which cannot change in place", "--drop")
	text = edited(t, text, "sum(amount)", "sum(amount + 1)")
	p.same("the plan", p.apply(text, "--drop"), `
		new version|materialized view|stats|version 2
		unchanged|sink|results|still reads stats VERSION 1: --recreate moves it
		keep|materialized view|stats VERSION 1|sink results reads it`)
	p.exec("ALTER SOURCE feed PAUSE")
	p.same("the plan", p.apply(edited(t, text, "tls = false", "start = 'latest'"), "--drop", "--recreate"), `
		recreate|sink|results
		recreate|source|feed
		drop|materialized view|stats VERSION 1`)
	p.same("the source", p.query("SELECT state FROM lookback.sources"), "paused")
}

func TestSourcesAndSinksUnderAnAlteredStream(t *testing.T) {
	t.Parallel()
	p, cluster := newProject(t), kafkatest.StartFake(t)
	in := cluster.Topic(t, 1)
	text := `CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, shop text DEFAULT 'web') WITH (retention = '9d');
		CREATE MATERIALIZED VIEW v AS SELECT window_start, window_end, count(*) FROM TUMBLE(s, ts, '1h') GROUP BY 1, 2;
		CREATE SINK hourly FROM v INTO KAFKA (delay = '2d', ` + cluster.Options(cluster.Topic(t, 1)) + `);
		CREATE SOURCE feed INTO s FROM KAFKA (` + cluster.Options(in) + ")"
	p.apply(text)
	p.refuse(edited(t, text, "9d", "1d"), `that retention would break sink "hourly"`, "--drop")
	p.apply(edited(t, text, "web", "app"))
	cluster.Send(t, in, 0, `{"k": "a", "ts": "2026-03-02"}`)
	harness.Await(t, p.conn, "app", "SELECT max(shop) FROM s")
}
