// Package realdata_test checks the built program on public data sets. The tests skip where those are absent.
package realdata_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

var program harness.Program

func TestMain(m *testing.M) {
	defer program.Remove()
	m.Run()
}

const (
	keyedLines    = 26_850
	customerTimes = 1690

	// The ids are written 17850.0, so they are numeric.
	invoiceColumns = `(invoice text, stock_code text, description text, quantity integer,
		ts timestamp %s, unit_price double precision, customer numeric %s, country text);`

	// spendColumns takes the name of a window and its clause.
	spendColumns = `sum(quantity * unit_price) %[2]s AS spend_%[1]s, count(*) %[2]s AS lines_%[1]s`
)

var windowHours = []int{1, 24, 168}

// spendQuery is the view's SELECT, with each window spelled by a format that takes its hours.
func spendQuery(columns, window, where string) string {
	query := "SELECT customer"
	for _, hours := range windowHours {
		query += ", " + fmt.Sprintf(columns, fmt.Sprint(hours, "h"), fmt.Sprintf(window, hours))
	}
	return query + " FROM invoices " + where + " GROUP BY customer"
}

func TestInvoicesAgreeWithPostgreSQL(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(pgtest.DataFile(t, "online-retail"), "*.csv"))
	harness.Check(t, err)
	oracle := pgtest.Start(t).URL()
	harness.Psql(t, oracle, "CREATE TABLE invoices "+fmt.Sprintf(invoiceColumns, "", "")+"\n"+copyCommands(files)+"CREATE INDEX ON invoices (customer, ts);")
	probes := probesOf(t, oracle)

	createStream := "CREATE STREAM invoices " + fmt.Sprintf(invoiceColumns, "EVENT TIME", "KEY") + "\n"
	createView := "CREATE MATERIALIZED VIEW spend AS " + spendQuery(spendColumns, "OVER LAST '%dh'", "") + ";\n"
	dir := t.TempDir()
	live := program.Serve(t, dir)
	harness.Psql(t, live.URL(), createStream+createView+copyCommands(files))

	const allLines = "SELECT * FROM invoices ORDER BY customer, ts, invoice, stock_code, quantity, unit_price, description;"
	lines := harness.Psql(t, live.URL(), allLines)
	if count := strings.Count(lines, "\n") + 1; count != keyedLines {
		t.Fatalf("%d lines were loaded, want %d", count, keyedLines)
	}
	sameLines(t, "the stream", lines, harness.Psql(t, oracle, allLines))
	answers := lookUp(t, live.URL(), probes)
	compareWithPostgres(t, oracle, answers)

	live.Kill()
	recovered := program.Serve(t, dir).URL()
	sameLines(t, "the stream after kill -9", harness.Psql(t, recovered, allLines), lines)
	sameLines(t, "after kill -9", lookUp(t, recovered, probes), answers)

	for name, script := range map[string]string{
		"backfilled": createStream + copyCommands(files) + createView,
		"shuffled":   createStream + createView + copyCommands(shuffle(t, files)) + "CHECKPOINT;",
	} {
		url := program.Serve(t, t.TempDir()).URL()
		harness.Psql(t, url, script)
		sameLines(t, name, lookUp(t, url, probes), answers)
	}
}

func copyCommands(files []string) (script string) {
	for _, file := range files {
		script += fmt.Sprintf("\\copy invoices FROM '%s' (FORMAT csv, HEADER) WHERE customer IS NOT NULL\n", file)
	}
	return script
}

// probesSQL has each customer's times, and the microseconds on both sides of each one's entry to and exit from the windows.
const probesSQL = `SELECT customer, ts + hours * interval '1 hour' - micros * interval '1 microsecond' AS t
	FROM (SELECT DISTINCT customer, ts FROM invoices) pairs, unnest('{0,1,24,168}'::integer[]) hours, generate_series(0, 1) micros
	ORDER BY 1, 2`

func probesOf(t *testing.T, oracle string) []string {
	t.Helper()
	probes := strings.Split(harness.Psql(t, oracle, probesSQL), "\n")
	if len(probes) != 8*customerTimes {
		t.Fatalf("there are %d probes, want 8 for each of %d pairs", len(probes), customerTimes)
	}
	return probes
}

// lookUp gives a line for each probe that has a row, starting with its time.
func lookUp(t *testing.T, url string, probes []string) string {
	t.Helper()
	var script strings.Builder
	for _, probe := range probes {
		customer, at, _ := strings.Cut(probe, "|")
		fmt.Fprintf(&script, "SELECT '%[1]s', * FROM spend AS OF TIMESTAMP '%[1]s' WHERE customer = %[2]s;\n", at, customer)
	}
	return harness.Psql(t, url, script.String())
}

// compareWithPostgres asks for the same bits. PostgreSQL would round a float sum at each step, so
// it is given each product as a numeric with every digit: a whole number of 2^-64ths, in two parts.
func compareWithPostgres(t *testing.T, oracle, answers string) {
	t.Helper()
	const exactColumns = `(sum(floor(quantity * unit_price * 2^32)::bigint * 4294967296::numeric +
		(quantity * unit_price * 2^64 - floor(quantity * unit_price * 2^32) * 2^32)::bigint) %[2]s)::float8 / 2^64 AS spend_%[1]s, count(*) %[2]s AS lines_%[1]s`
	view := spendQuery(exactColumns, "FILTER (WHERE ts > t - interval '%d hours')", "WHERE customer = probes.customer AND ts <= t")
	sameLines(t, "against PostgreSQL", answers,
		harness.Psql(t, oracle, "SELECT t, spend.* FROM ("+probesSQL+") probes, LATERAL ("+view+") spend ORDER BY probes.customer, t;"))
}

func sameLines(t *testing.T, about, got, want string) {
	t.Helper()
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Fatalf("%s: line %d is\n%s, want\n%s", about, i+1, gotLines[i], wantLines[i])
		}
	}
	if len(gotLines) != len(wantLines) {
		t.Fatalf("%s: %d lines, want %d", about, len(gotLines), len(wantLines))
	}
}

// shuffle deals the lines of some files at random into as many others.
func shuffle(t *testing.T, files []string) []string {
	t.Helper()
	var header []string
	var records [][]string
	for _, file := range files {
		all := readCSV(t, file)
		header, records = all[0], append(records, all[1:]...)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(records), func(i, j int) { records[i], records[j] = records[j], records[i] })
	dir, shuffled := t.TempDir(), make([]string, len(files))
	for i := range shuffled {
		var text strings.Builder
		share := records[i*len(records)/len(files) : (i+1)*len(records)/len(files)]
		harness.Check(t, csv.NewWriter(&text).WriteAll(append([][]string{header}, share...)))
		shuffled[i] = filepath.Join(dir, strconv.Itoa(i)+".csv")
		harness.Check(t, os.WriteFile(shuffled[i], []byte(text.String()), 0o600))
	}
	return shuffled
}

func readCSV(t *testing.T, path string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(harness.ReadFile(t, path))).ReadAll()
	harness.Check(t, err)
	return records
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	x, err := strconv.ParseFloat(text, 64)
	harness.Check(t, err)
	return x
}
