package apply_test

import (
	"strings"
	"testing"
)

func TestSpellingChangesNothing(t *testing.T) {
	p := withFeatures(t)
	p.same("the plan", p.apply(`
		create stream if not exists public.PAYMENTS ( -- who paid
		  "card" TEXT key not null, ts timestamp with time zone event time, amount int4,
		  shop character varying (20) default ('web'), check ((payments.amount) > 0)
		) with (max_lateness = '24 hours', index = true);
		create table labels (card text not null, fraud bool default 'f');
		create or replace materialized view large as select p.card, p.ts ts, (p.amount) from public.payments as p where (p.amount > 10::int);
		create materialized view stats (card, recent, n, total) as /* by card */
		select card, COUNT(*) over last interval '60 minutes', count(*), pg_catalog.sum(amount) from large group by 1;
		create view features as select s.card, s.n, s.total/s.n mean from stats s`), "")
}

func TestEveryChangeOfMeaningIsSeen(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const stream = "CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, a int, b int); CREATE VIEW v AS SELECT "
	p.apply(stream + "0::numeric AS x")
	for _, query := range []string{
		"0.0 AS x", "a::numeric AS x FROM s", "b::numeric AS x FROM s", "b::numeric AS x FROM s WHERE k = 'a'", "b::numeric AS x FROM s WHERE k = 'A'",
		"(l.a - r.a)::numeric AS x FROM s l, s r", "(r.a - l.a)::numeric AS x FROM s l, s r", "(r.a - l.a)::numeric AS x FROM s l LEFT JOIN s r ON true",
		"avg(a) AS x FROM s", "avg(DISTINCT a) AS x FROM s", "avg(a) OVER LAST '1h' AS x FROM s", "avg(a) OVER LAST '2h' AS x FROM s",
		"avg(a) OVER (ORDER BY b) AS x FROM s", "avg(a) OVER (ORDER BY b DESC) AS x FROM s", "avg(a) AS x FROM s AS OF TIMESTAMP '2026-01-01'",
	} {
		p.write("a.sql", stream+query)
		if output, _ := p.run("."); !strings.Contains(output, "Applied 1 change.") {
			t.Errorf("%s:\n%s", query, output)
		}
	}
}

func TestNewVersionsReachWhatReadsThem(t *testing.T) {
	p := withFeatures(t)
	p.exec("CREATE MATERIALIZED VIEW theirs AS SELECT count(*) FROM large")
	text := edited(t, features, "amount > 10", "amount > 1")
	p.same("the plan", p.apply(text), `
		new version|materialized view|large|version 2
		new version|materialized view|stats|version 2; reads the new large
		keep|materialized view|theirs|not in the files
		keep|materialized view|stats VERSION 1|an earlier version
		keep|materialized view|large VERSION 1|an earlier version`)
	p.same("the features", p.query("SELECT *, (TABLE theirs) FROM features"), "a|3|28|2")
	p.same("the plan", p.apply(text+"CREATE VIEW old AS SELECT * FROM stats VERSION 1", "--drop"), `
		create|view|old
		drop|materialized view|theirs
		keep|materialized view|stats VERSION 1|view old reads it
		keep|materialized view|large VERSION 1|view old reads it`)
	p.apply(text, "--drop")
	p.same("the versions", p.query("SELECT name, version FROM lookback.versions ORDER BY 1"), "large|2\nstats|2")
}

func TestAPlainViewIsMadeAgainWithItsGrants(t *testing.T) {
	p := withFeatures(t)
	p.exec("CREATE ROLE r; GRANT SELECT ON features TO r; COMMENT ON VIEW features IS 'Served'; CREATE VIEW theirs AS SELECT mean FROM features")
	text := edited(t, features, "sum(amount)", "sum(amount / 2.0)")
	p.refuse(text, "That needs view theirs dropped, which is not in the files.")
	p.exec("DROP VIEW theirs")
	p.same("the plan", p.apply(text), `
		new version|materialized view|stats|version 2
		recreate|view|features|because stats changes
		keep|materialized view|stats VERSION 1|an earlier version`)
	p.same("the view", p.query("SELECT round(mean, 1), has_table_privilege('r', 'features', 'select'), obj_description('features'::regclass) FROM features"), "20.0|t|Served")
}

func TestAStreamIsAltered(t *testing.T) {
	p := withFeatures(t)
	text := edited(t, features, "varchar(20) DEFAULT 'web'", "text DEFAULT 'web', fee int NOT NULL DEFAULT 1, note text, CHECK (fee < amount)")
	p.same("the plan", p.apply(text), "alter|stream|payments|change column shop to text; add column fee integer; add column note text; add check (fee < amount)")
	p.same("the rows", p.query("SELECT sum(fee) FROM payments"), "3")

	text = edited(t, text, "amount integer", "amount bigint")
	p.refuse(text, "--recreate drops materialized view large")
	p.same("the plan", p.apply(text, "--recreate"), `
		alter|stream|payments|change column amount to bigint
		recreate|materialized view|large|because payments changes
		recreate|materialized view|stats|because payments changes
		recreate|view|features|because payments changes`)
	p.same("the features", p.query("SELECT n, round(mean), (SELECT min(version) FROM lookback.versions) FROM features"), "2|40|2")

	text = edited(t, text, ", fee int NOT NULL DEFAULT 1", "", ", CHECK (fee < amount)", "")
	p.same("the plan", p.apply(text), "keep|column|payments.fee|not in the files\nkeep|check|payments.payments_check|not in the files")
	p.same("the plan", p.apply(text, "--drop"), "alter|stream|payments|drop column fee, with its values")
}

func TestDefaultsConstraintsAndTablesAreAltered(t *testing.T) {
	p := withFeatures(t)
	p.exec("INSERT INTO labels VALUES ('a')")
	text := edited(t, features, "DEFAULT 'web'", "NOT NULL DEFAULT 'app'", "amount > 0", "amount > -9", "'1d'", "'2d'",
		"text NOT NULL, fraud boolean DEFAULT false", "text, fraud boolean, why text DEFAULT '?'")
	p.same("the plan", p.apply(text), `
		alter|stream|payments|set NOT NULL on shop; set the default of shop; set max_lateness to 2d; drop check payments_amount_check; add check (amount > -9)
		alter|table|labels|add column why text; drop NOT NULL on card; drop the default of fraud`)
	p.exec("INSERT INTO payments VALUES ('b', '2026-02-28 12:00Z', -1); INSERT INTO labels DEFAULT VALUES")
	p.same("the new event", p.query("SELECT amount, shop FROM payments WHERE card = 'b'"), "-1|app")
	p.same("the labels", p.query("SELECT count(card), count(fraud), count(why) FROM labels"), "1|1|2")

	text = edited(t, text, " CHECK (amount > -9)", "", " WITH (max_lateness = '2d')", "")
	p.same("the plan", p.apply(text), `
		alter|stream|payments|reset max_lateness
		keep|check|payments.payments_amount_check|not in the files`)
	p.same("the plan", p.apply(text, "--drop"), "alter|stream|payments|drop check payments_amount_check")
}

func TestARetentionThatLosesRowsNeedsDrop(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const view = "CREATE MATERIALIZED VIEW v AS SELECT k, count(*) FROM s GROUP BY k; CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME)"
	p.apply(view)
	p.exec("INSERT INTO s VALUES ('a', now() - interval '50d'), ('a', now() - interval '1d')")
	p.refuse(view+" WITH (retention = '90d')", "stream s would give up its rows that are older than 90d", "--recreate")
	p.refuse(view+" WITH (retention = '90d')", "--recreate drops materialized view v", "--drop")
	p.same("the plan", p.apply(view+" WITH (retention = '90d')", "--drop", "--recreate"), `
		alter|stream|s|set retention to 90d, and drop older rows
		recreate|materialized view|v|because s changes`)
	p.same("the plan", p.apply(view+" WITH (retention = '99d')"), "alter|stream|s|set retention to 99d")
	p.refuse(view+" WITH (retention = '9d')", "Use --drop")
	p.write("a.sql", view+" WITH (retention = '9d')")
	p.run(".", "--drop")
	p.exec("VACUUM")
	p.same("the rows, and the count", p.query("SELECT count(*), (SELECT count FROM v) FROM s"), "1|2")
}

func TestARenameBesideADropIsNotTakenForANewColumn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.apply("CREATE TABLE t (unused int, id int, amount int)")
	p.refuse("CREATE TABLE t (id int, cents int)", "RENAME COLUMN amount TO cents", "--drop")
}

func TestANameThatPassedToAnotherColumn(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const view = "CREATE MATERIALIZED VIEW v AS SELECT sum(a) FROM s; CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, "
	p.apply(view + "a int)")
	p.exec("INSERT INTO s VALUES ('x', '2026-01-01', 1); ALTER STREAM s RENAME a TO b")
	p.apply(view + "b int, a int DEFAULT 7)")
	p.same("the sum", p.query("TABLE v"), "7")
}

func TestKindsAndDrops(t *testing.T) {
	p := withFeatures(t)
	text := edited(t, features, "MATERIALIZED VIEW stats", "VIEW stats", "CREATE TABLE labels", "-- ")
	p.refuse(text, "stats is a materialized view on the server, and a view here")
	p.same("the plan", p.apply(text, "--recreate"), `
		recreate|view|stats
		recreate|view|features|because stats changes
		keep|table|labels|not in the files`)
	p.refuse("CREATE VIEW features AS SELECT card FROM stats", "a.sql:1:13: view features needs view stats, which is not in the files", "--drop")
	p.refuse("-- nothing yet", "the files define nothing", "--drop")
	p.same("the plan", p.apply("CREATE TABLE t ()", "--drop"), `
		create|table|t
		drop|view|features
		drop|view|stats
		drop|table|labels|with all its rows
		drop|materialized view|large
		drop|stream|payments|with all its rows`)
}

func TestWhatCannotChangeIsRefusedBeforeAnythingIsDone(t *testing.T) {
	p := withFeatures(t)
	for _, c := range [][3]string{
		{"card text KEY", "card text NOT NULL, id int KEY", "new column id comes before ts"},
		{"card text KEY, ts timestamptz EVENT TIME", "ts timestamptz EVENT TIME, card text KEY", "a.sql:8:30: stream payments cannot be changed in place: column card has moved"},
		{"shop varchar(20)", "shop varchar(20) EVENT ID", "column shop differs in whether it is the KEY"},
		{"shop varchar(20)", "store varchar(20)", "ALTER STREAM payments RENAME COLUMN shop TO store"},
		{"varchar(20)", "varchar(10)", `a.sql:10:3: column "shop" cannot change from character varying(20) to character varying(10)`},
		{"amount > 0", "amount > 5", `check constraint "payments_amount_check" of relation "payments" is violated by some row`},
		{"fraud boolean", "bad boolean", "ALTER TABLE labels RENAME COLUMN fraud TO bad"},
		{"'web'", "'web', fee int NOT NULL", `column "fee" of relation "payments" contains null values`},
		{"TABLE labels (card text NOT NULL, fraud boolean DEFAULT false)", "VIEW labels AS SELECT 1", "labels is a table on the server, and a view here"},
		{"FROM payments", "FROM features", "the definitions go in a circle: features reads stats reads large reads features"},
		{"sum(amount)", "sum(amuont)", "a.sql:4:68: column \"amuont\" does not exist"},
		{"CREATE TABLE labels", "CREATE TABLE stats", "a.sql:6:1: relation stats is defined twice"},
		{"CREATE TABLE", "DELETE FROM labels; CREATE TABLE", "a.sql:6:1: this statement is not a definition"},
		{"CREATE TABLE", "CREATE TEMP TABLE", "A temporary table would end"},
		{"CREATE TABLE", "CREATE\u00a0TABLE", "This line has a no-break space"},
		{"CREATE TABLE", "CREATE TABEL", `a.sql:6:8: syntax error at or near "TABEL"`},
	} {
		if output := p.refuse("CREATE TABLE first ();"+edited(t, features, c[0], c[1]), c[2], "--drop", "--recreate"); strings.Contains(output, "create|") {
			t.Errorf("a plan came before the refusal:\n%s", output)
		}
	}
}

func TestAStoredRowThatFailsUndoesEverything(t *testing.T) {
	p := withFeatures(t)
	text := edited(t, features, "amount > 10", "amount > 1") + "CREATE MATERIALIZED VIEW bad AS SELECT sum(1 / (amount - 60)) FROM payments"
	p.refuse(text, "a.sql:12:1: division by zero", "--dry-run")
	p.refuse(text, "a.sql:12:1: division by zero")
}

func TestANameOfAWithIsNoInput(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.apply(`
		CREATE VIEW b AS WITH a AS (SELECT x + 1 AS x FROM a) SELECT (SELECT x FROM a) + (SELECT x FROM c) AS x;
		CREATE VIEW a AS WITH b AS (SELECT 1 AS x) TABLE b;
		CREATE VIEW c AS WITH RECURSIVE c (x) AS (SELECT 1 UNION SELECT x FROM c) TABLE c`)
	p.same("the view", p.query("TABLE b"), "3")
}
