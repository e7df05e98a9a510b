package files_test

import (
	"os"
	"testing"
	"time"

	"github.com/lookbackdb/lookback/tests/harness"
)

const everyType = `(id int, b bool, i2 smallint, i8 bigint, f4 real, f8 float8, d numeric(10,2), n numeric, t text, v varchar(9), u uuid, raw bytea,
	day date, ts timestamp, tz timestamptz, iv interval, j json, jb jsonb, ints int[], texts text[])`

func TestLoadReadsBackWhatExportWrites(t *testing.T) {
	c := start(t)
	c.exec("CREATE TABLE source " + everyType + "; CREATE TABLE copied " + everyType + `; INSERT INTO source (id) VALUES (0); INSERT INTO source VALUES
		(1, true, -32768, 9223372036854775807, 0.1, 1.234, -12.50, 1e30, E'=1+"a",\r\né ', '', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '\x00ff',
		 '2026-01-02', '2026-01-02 03:04:05.678901', '1969-12-31 23:59:59.5Z', '-1 day 0.000001 s', '{"a":  1}', '"text"', '{1,NULL}', '{"a,b",NA,"",NULL}'),
		(2, false, 1, -1, 'NaN', '-Infinity', 0, -5, '''=guarded', 'NA', NULL, '', 'infinity', '-infinity', '0044-03-15 BC', '1 mon', '[]', '{}', '{}', '{}')`)
	for _, name := range []string{"a.csv", "a.tsv.gz", "a.jsonl.zst", "a.json", "a.parquet"} {
		c.run("export", "SELECT * FROM source;", name)
		c.run("load", "copied", name)
		c.same(name+c.text("SELECT * FROM copied ORDER BY id"), name+c.text("SELECT * FROM source ORDER BY id"))
		c.exec("TRUNCATE copied")
	}
	c.same(c.duckdb("SELECT string_agg(column_type, ' ') FROM (DESCRIBE 'a.parquet'); SELECT d, n, day, ts, ints, u FROM 'a.parquet' WHERE id > 0"), `
INTEGER BOOLEAN SMALLINT BIGINT FLOAT DOUBLE DECIMAL(10,2) DECIMAL(38,0) VARCHAR VARCHAR UUID BLOB DATE TIMESTAMP TIMESTAMP WITH TIME ZONE VARCHAR JSON JSON INTEGER[] VARCHAR[]
-12.50|1000000000000000000000000000000|2026-01-02|2026-01-02 03:04:05.678901|[1, NULL]|a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11
0.00|-5|infinity|-infinity|[]|NULL`)
}

func TestDuckDBReadsATrainingSet(t *testing.T) {
	c := start(t)
	c.exec(`CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, cents bigint);
		CREATE MATERIALIZED VIEW f AS SELECT k, count(*) OVER LAST '1d' AS n, sum(cents) AS total, avg(cents) AS mean, now() - max(ts) AS idle FROM s GROUP BY k;
		INSERT INTO s VALUES ('a', '2026-01-01Z', 10), ('a', '2026-01-03Z', 5), ('a', '2026-01-09Z', 99)`)
	c.run("export", `SELECT l.*, f.n, f.total, f.mean, f.idle FROM (VALUES ('a', timestamptz '2026-01-03 06:00Z', true), ('b', '2026-01-03Z', false)) l (k, ts, label)
		LEFT JOIN f AS OF TIMESTAMP l.ts USING (k)`, "train.parquet")
	c.same(c.duckdb("SELECT string_agg(column_type, ', ') FROM (DESCRIBE 'train.parquet'); FROM 'train.parquet' ORDER BY k"), `
VARCHAR, TIMESTAMP WITH TIME ZONE, BOOLEAN, BIGINT, DECIMAL(38,0), DOUBLE, INTERVAL
a|2026-01-03 06:00:00+00|true|1|15|7.5|06:00:00
b|2026-01-03 00:00:00+00|false|NULL|NULL|NULL|NULL`)
}

func TestFormulasStayText(t *testing.T) {
	c := start(t)
	const query = `SELECT '=A1' AS "@a", '-x' AS b, -1 AS c`
	c.same(c.run("export", query), `"'@a",b,c`+"\n"+`"'=A1","'-x",-1`)
	c.same(c.run("export", query, "--verbatim"), "@a,b,c\n=A1,-x,-1")
}

func TestFailedExportKeepsTheOldFile(t *testing.T) {
	c := start(t)
	c.write("out.csv", "old")
	files := func() int {
		entries, err := os.ReadDir(c.dir)
		harness.Check(t, err)
		return len(entries)
	}
	c.fail("cast it to text", "export", "SELECT 'pg_class'::regclass", "out.csv")
	c.exec("CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME)")
	c.fail("a subscription never ends", "export", "/* all */ subscribe s;", "out.csv")
	c.fail("division by zero", "export", "SELECT 1 / (200000 - i) FROM generate_series(1, 200000) i", "out.csv")
	endless := c.command("export", "SELECT generate_series(1, 100000000000)", "out.csv")
	harness.Check(t, endless.Start())
	for ctx := harness.Context(t); files() == 1 && ctx.Err() == nil; {
		time.Sleep(time.Millisecond)
	}
	harness.Check(t, endless.Process.Signal(os.Interrupt))
	if endless.Wait() == nil || files() != 1 || c.read("out.csv") != "old" {
		t.Errorf("the folder has %d files, and the export ended with %v", files(), endless.ProcessState)
	}
}
