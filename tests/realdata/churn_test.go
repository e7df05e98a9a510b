package realdata_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
	"github.com/lookbackdb/lookback/tests/pgtest"
)

const (
	// churnLabels asks of each invoice line whether its customer stayed away for the next week, so an invoice's labels
	// are duplicates. It asks the same of every customer at noon on three days, when many are yet to be seen.
	churnLabels = `CREATE TABLE labels AS
		SELECT customer, country, ts, NOT EXISTS (
			SELECT FROM visits later WHERE later.customer = asked.customer AND later.ts > asked.ts AND later.ts <= asked.ts + interval '7 days') AS churned
		FROM (SELECT customer, country, ts FROM invoices
			UNION ALL SELECT customer, country, noon FROM (SELECT DISTINCT customer, country FROM invoices) customers,
				(SELECT date_trunc('day', min(ts)) + interval '12 hours' FROM invoices) first(day),
				LATERAL (VALUES (day), (day + interval '7 days'), (day + interval '14 days')) noons(noon)) asked;`
	churnVisits = "CREATE TABLE visits AS SELECT DISTINCT customer, ts FROM invoices;\n"

	// The features take the clause of a window of a week. Prices are numeric, so that PostgreSQL's sums are exact too.
	customerFeatures = `count(*) %[1]s AS lines, count(DISTINCT invoice) %[1]s AS orders, sum(quantity * unit_price::numeric) %[1]s AS spend,
		max(unit_price) %[1]s AS dearest, count(*) FILTER (WHERE quantity < 0) AS returns, max(ts) AS last_seen`
	countryFeatures = `sum(quantity) %[1]s AS country_items`

	churnColumns = "SELECT l.customer, l.ts, l.country, churned, lines, orders, spend, dearest, returns, l.ts - last_seen, country_items FROM labels l "
	churnOrder   = ` ORDER BY l.customer, l.ts, l.country;`
)

func TestChurnTrainingSetAgreesWithPostgreSQL(t *testing.T) {
	files, err := filepath.Glob(filepath.Join(pgtest.DataFile(t, "online-retail"), "*.csv"))
	harness.Check(t, err)

	// A model is served before the invoice that it is asked about is inserted.
	const at, week = "l.ts - interval '1 microsecond'", "OVER LAST '7d'"
	ours := program.Serve(t, t.TempDir()).URL()
	harness.Psql(t, ours, "CREATE STREAM invoices "+fmt.Sprintf(invoiceColumns, "EVENT TIME", "KEY")+
		"CREATE MATERIALIZED VIEW customers AS SELECT customer, "+fmt.Sprintf(customerFeatures, week)+" FROM invoices GROUP BY customer;"+
		"CREATE MATERIALIZED VIEW countries AS SELECT country, "+fmt.Sprintf(countryFeatures, week)+" FROM invoices GROUP BY country;\n"+
		copyCommands(files)+churnVisits+churnLabels)
	got := harness.Psql(t, ours, churnColumns+
		"LEFT JOIN customers AS OF TIMESTAMP "+at+" USING (customer) LEFT JOIN countries AS OF TIMESTAMP "+at+" USING (country)"+churnOrder)

	const filter = "FILTER (WHERE ts > " + at + " - interval '168 hours')"
	lateral := func(features, from, key string) string {
		return fmt.Sprintf("LEFT JOIN LATERAL (SELECT %s FROM %s WHERE %[3]s = l.%[3]s AND ts <= %[4]s GROUP BY %[3]s) by_%[3]s ON true ",
			fmt.Sprintf(features, filter), from, key, at)
	}
	oracle := pgtest.Start(t).URL()
	harness.Psql(t, oracle, "CREATE TABLE invoices "+fmt.Sprintf(invoiceColumns, "", "")+"\n"+copyCommands(files)+churnVisits+churnLabels+
		"CREATE TABLE sales AS SELECT country, ts, sum(quantity)::integer AS quantity FROM invoices GROUP BY country, ts;"+
		"CREATE INDEX ON invoices (customer, ts); CREATE INDEX ON sales (country, ts); ANALYZE;")
	want := harness.Psql(t, oracle, "SET jit = off;"+churnColumns+lateral(customerFeatures, "invoices", "customer")+lateral(countryFeatures, "sales", "country")+churnOrder)

	if count := strings.Count(got, "\n") + 1; count <= keyedLines {
		t.Fatalf("there are %d labels, want more than the %d invoice lines", count, keyedLines)
	}
	sameLines(t, "the training set", got, strings.TrimPrefix(want, "SET\n"))
}
