package files_test

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

func TestSpellings(t *testing.T) {
	c := start(t)
	script, err := os.ReadFile("testdata/spellings.txt")
	harness.Check(t, err)
	for _, text := range strings.Split(string(script), "\n== ")[1:] {
		lines, parts := strings.Split(text, "\n"), map[string][]string{}
		for _, line := range lines[1:] {
			mark, rest, _ := strings.Cut(line, " ")
			parts[mark] = append(parts[mark], rest)
		}
		contents, err := strconv.Unquote(`"` + strings.ReplaceAll(strings.Join(parts["<"], `\n`), `"`, `\"`) + `\n"`)
		harness.Check(t, err)
		arguments := append([]string{"load", "s"}, strings.Fields(lines[0])...)
		c.write(arguments[2], contents)
		c.exec("DROP STREAM IF EXISTS s; CREATE STREAM s (user_id text KEY, ts timestamptz EVENT TIME, amount float8, n int, note text)")
		for _, want := range parts["!"] {
			c.fail(want, arguments...)
		}
		if parts["!"] == nil {
			c.run(arguments...)
		}
		c.same(c.text("SELECT * FROM s ORDER BY user_id"), strings.Join(parts[">"], "\n"))
	}
}

func TestAllOrNothingUnlessRejecting(t *testing.T) {
	c := start(t)
	c.exec("CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME, n int CHECK (n > 0))")
	c.write("good.csv", "k,ts,n\na,2026-01-01,1\n")
	c.write("bad.csv", "k,ts,n\nb,2026-01-01,x\nc,2026-01-01,0\nd,2026-01-01\ne,2026-01-01,2\n")
	c.fail(`bad.csv: line 2: column n: invalid input syntax for type integer: "x"`, "load", "s", "good.csv", "bad.csv")
	c.same(c.text("SELECT count(*) FROM s"), "0")
	c.same(c.run("load", "s", "good.csv", "bad.csv", "--on-error", "reject"), "Loaded 2 rows into s.\nRejected 3 rows: see lookback.rejected.")
	c.exec("ERASE FROM s WHERE k = 'd'")
	c.same(c.text("SELECT origin, key, payload FROM lookback.rejected ORDER BY 1"), "bad.csv, line 2|b|b,2026-01-01,x\nbad.csv, line 3|c|c,2026-01-01,0")
}

func TestCreateKeepsIdsWhole(t *testing.T) {
	c := start(t)
	output, err := c.try("Customer ID,At,Zip,Card,Price,Ok,Day\n17850.0,2026-01-01 10:00,01234,12345678901234567890123,2.0,TRUE,2026-01-02\n"+
		"9007199254740993,2026-01-01,99,1,NA,false,\n", "load", "s", "--create", "--key", "customer id", "--time", "at")
	if err != nil || !strings.Contains(output, "customer_id bigint KEY") || !strings.Contains(output, "price double precision") {
		t.Fatal(err, output)
	}
	c.same(c.text("SELECT * FROM s ORDER BY 1"), "17850|2026-01-01 10:00:00+00|01234|12345678901234567890123|2|t|2026-01-02\n"+
		"9007199254740993|2026-01-01 00:00:00+00|99|1|NULL|f|NULL")
}

func TestDamagedAndOversizedFiles(t *testing.T) {
	c := start(t)
	c.exec("CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME)")
	pack := func(text string) string {
		var packed bytes.Buffer
		w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
		_, _ = w.Write([]byte(text))
		harness.Check(t, w.Close())
		return packed.String()
	}
	c.write("long.csv.gz", pack("k,ts\n"+strings.Repeat("x", 65<<20)))
	c.fail("line 2: a record is longer than the limit", "load", "s", "long.csv.gz")
	whole := pack("k,ts\n" + strings.Repeat("a,2026-01-01\n", 1000))
	c.write("cut.csv.gz", whole[:len(whole)-4])
	c.fail("cut short", "load", "s", "cut.csv.gz", "--on-error", "reject")
	c.write("cut.parquet", "PAR1")
	c.fail("not a whole Parquet file", "load", "s", "cut.parquet")
	c.same(c.text("SELECT count(*) FROM s"), "0")
}

func TestRealFilesLoadAsDuckDBReadsThem(t *testing.T) {
	data, err := filepath.Abs("../../../shared/data")
	harness.Check(t, err)
	if _, err := os.Stat(data); err != nil {
		t.Skip("../shared/data is absent")
	}
	c := start(t)
	for _, set := range []struct{ name, files, key, time, where, reader, rows string }{
		{"retail", "online-retail/*.csv", "CustomerID", "InvoiceDate", "customerid IS NOT NULL", "read_csv('%', types = {'InvoiceNo': 'text'})", "26850"},
		{"weather", "weather.csv", "origin", "time_hour", "true", "read_csv('%', nullstr = 'NA', sample_size = -1)", "26115"},
		{"drivers", "driver_stats.parquet", "driver_id", "event_timestamp", "true", "'%'", "1807"},
	} {
		pattern := filepath.Join(data, set.files)
		paths, _ := filepath.Glob(pattern)
		c.run(append([]string{"load", set.name, "--create", "--key", set.key, "--time", set.time, "--where", set.where}, paths...)...)
		c.run("export", "SELECT * FROM "+set.name, "out.parquet")
		c.same(c.duckdb("SELECT count(*) FROM 'out.parquet'; FROM "+strings.ReplaceAll(set.reader, "%", pattern)+
			" WHERE "+set.where+" EXCEPT ALL FROM 'out.parquet' LIMIT 3"), set.rows)
	}
}

func TestParquetFromDuckDB(t *testing.T) {
	c := start(t)
	c.duckdb(`COPY (SELECT 1::utinyint AS k, '2026-01-01 00:00:00.123456789'::timestamp_ns AS ts, 18446744073709551615::ubigint AS u,
		-1.5::decimal(4,1) AS d, -1.25::decimal(30,2) AS wide, [1, NULL] AS list, []::text[] AS empty, NULL::int[] AS absent,
		interval '1 month 2 days 3 seconds' AS i, '2026-01-02'::timestamp_ms AS ms, {'a': 1} AS nested) TO 'in.parquet' (COMPRESSION zstd)`)
	load := []string{"load", "s", "in.parquet", "--create", "--key", "k", "--time", "ts"}
	c.fail(`"nested"`, load...)
	c.run(append(load, "--ignore-unknown")...)
	c.same(c.text("SELECT * FROM s"), "1|2026-01-01 00:00:00.123456+00|18446744073709551615|-1.5|-1.25|{1,NULL}|{}|NULL|1 mon 2 days 00:00:03|2026-01-02 00:00:00")
}
