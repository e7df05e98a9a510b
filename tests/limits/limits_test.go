package limits_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/tests/harness"
)

func sized(format string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n) }
}

func listed(format, item, separator string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, list(item, n, separator)) }
}

func nested(format, opening, closing string) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, strings.Repeat(opening, n), strings.Repeat(closing, n)) }
}

func TestInputWorksAtALimitAndIsRefusedPastIt(t *testing.T) {
	t.Parallel()
	conn := serveCapped(t, "1GiB", 2<<30).Connect(t)
	harness.Exec(t, conn, `CREATE STREAM s (k text KEY, ts timestamptz EVENT TIME); INSERT INTO s VALUES ('a', '2020-01-01');
		CREATE TABLE five (a text, b text, c text, d text, e text)`)
	// slack is for limits that also count a few things besides what the statement repeats.
	const slack = 10
	for _, c := range []struct {
		name         string
		sql          func(n int) string
		limit, slack int
		want         string
	}{
		{"message", func(n int) string { return "SELECT 1" + strings.Repeat(" ", n-len("SELECT 1\x00")) }, types.MaxMessageBytes, 0, "1"},
		{"value", sized("SELECT length(repeat('x', %d))"), types.MaxValueBytes, 0, "16777216"},
		{"literal", nested("SELECT length('%s%s')", "x", ""), types.MaxValueBytes, 0, "16777216"},
		{"aggregated value", sized("SELECT length(string_agg(repeat('x', 1024), '')) FROM generate_series(1, %d)"), types.MaxValueBytes / 1024, 0, "16777216"},
		{"key", sized("INSERT INTO s VALUES (repeat('k', %d), '2020-01-01')"), types.MaxKeyBytes, slack, ""},
		{"stored row", sized("INSERT INTO five SELECT v, v, v, v, repeat('x', %d - 64000000) FROM repeat('x', 16000000) v"), types.MaxStoredRowBytes, 0, ""},
		{"result row", listed("SELECT %s FROM repeat('x', 1000000) v", "v", ", "), types.MaxRowBytes / 1_000_000, 0, strings.Repeat("x", 40)},
		{"columns of a table", listed("CREATE TABLE wide (%s)", "c# int", ", "), types.MaxColumns, 0, ""},
		{"columns of a result", listed("SELECT %s", "#", ", "), types.MaxColumns, 0, "1599"},
		{"tokens of a query", listed("SELECT 7 IN (%s)", "#", ","), types.MaxQueryTokens / 2, slack, "t"},
		{"brackets", nested("SELECT %s1%s", "(", ")"), types.MaxTreeDepth, slack, "1"},
		{"chain of operators", listed("SELECT %s", "1", " * "), types.MaxTreeDepth, slack, "1"},
		{"chain of unions", listed("%s", "SELECT 1", " UNION ALL "), types.MaxTreeDepth, slack, "1"},
		{"terms", listed("SELECT count(*) FROM generate_series(1, 1024) i WHERE %s", "i = #", " OR "), types.MaxTerms, slack, "1024"},
		{"nested queries", nested("SELECT %s1%s", "(SELECT ", ")"), types.MaxQueryDepth, slack, "1"},
		{"joined relations", listed("SELECT count(*) FROM %s", "(SELECT 1) t#", ", "), types.MaxJoinedRelations, 0, "1"},
		{"nested views", viewChain, types.MaxViewDepth, slack, "1"},
		{"nested JSON", nested("SELECT jsonb_typeof('%s%s')", "[", "]"), types.MaxJSONDepth, 0, "array"},
		{"length of a pattern", sized("SELECT 'a' ~ repeat('b', %d)"), types.MaxPatternBytes, 0, "f"},
		{"groups of a pattern", nested("SELECT 'a' ~ '%sa%s'", "(", ")"), types.MaxPatternDepth, 0, "t"},
		{"template", sized("SELECT length(to_char(now(), repeat('-', %d)))"), types.MaxTemplateBytes, 0, "16384"},
		{"windows of an event", sized("SELECT count(*) FROM HOP(s, ts, '1s', '%ds') WHERE k = 'a'"), types.MaxWindowsPerEvent, 0, "100000"},
		{"k", sized("SELECT last_k(k, %d) FROM s WHERE k = 'a'"), types.MaxAggregateK, 0, "{a}"},
		{"inputs of a view", listed("CREATE MATERIALIZED VIEW united AS %s", "SELECT k, ts, # AS n FROM s", " UNION ALL "), types.MaxViewBranches, 0, ""},
		{"setting", nested("SET app.note = '%s%s'", "x", ""), types.MaxSettingBytes, 0, ""},
		{"password", nested("CREATE ROLE r PASSWORD '%s%s'", "x", ""), types.MaxPasswordBytes, 0, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := outcome(harness.Context(t), conn, c.sql(c.limit+1)); !strings.HasPrefix(got, "54") {
				t.Errorf("past the limit: got %s, want an error of class 54", got)
			}
			expect(t, conn, c.sql(c.limit-c.slack), c.want)
		})
	}
}

func viewChain(n int) string {
	sql := "CREATE VIEW v0 AS SELECT 1 AS x;"
	for i := range n {
		sql += fmt.Sprintf("CREATE VIEW v%d AS SELECT x FROM v%d;", i+1, i)
	}
	return sql + fmt.Sprintf("SELECT x FROM v%d", n)
}

// Go cannot recover from a full stack, so nothing may recurse on the size of its input.
func TestInputFarPastALimitIsRefused(t *testing.T) {
	t.Parallel()
	conn := serveCapped(t, "1GiB", 1<<30).Connect(t)
	const many = 3_000_000
	for _, sql := range []string{
		nested("SELECT %s1%s", "(", ")")(many),
		nested("SELECT %strue%s", "NOT ", "")(many),
		nested("SELECT 1%s%s", "::int", "")(many),
		nested("SELECT %s1%s", "CASE WHEN true THEN ", " END")(many / 10),
		nested("SELECT * FROM %spulse%s", "(SELECT * FROM ", ") t")(many / 10),
		nested("INSERT INTO beats VALUES %s(1, 1)%s", "(1,1),", "")(types.MaxTokens/6 + 1),
		nested("SELECT '%s%s'::jsonb", "[", "]")(many),
		sized("SELECT 'a' ~ repeat('(', %d)")(many / 20),
		sized("SELECT 'a' SIMILAR TO repeat('(', %d)")(many),
		"SELECT 'a' ~ '(((a{200}){200}){200}){200}'",
		"SELECT repeat('x', 2000000000)",
		"SELECT string_agg(repeat('x', 10000000), ',') FROM generate_series(1, 2000)",
		"WITH RECURSIVE r (j) AS (SELECT '[]'::jsonb UNION ALL SELECT jsonb_build_array(j) FROM r) SELECT count(*) FROM r",
		"WITH RECURSIVE r (t) AS (SELECT 'x' UNION ALL SELECT t || t FROM r) SELECT count(*) FROM r",
	} {
		if got := outcome(harness.Context(t), conn, sql); !strings.HasPrefix(got, "54") {
			t.Errorf("%.100s: got %s, want an error of class 54", sql, got)
		}
	}
	_, err := conn.PgConn().CopyFrom(harness.Context(t), strings.NewReader(`"`+strings.Repeat("x", types.MaxMessageBytes+1)), "COPY beats FROM STDIN (FORMAT csv)")
	if got := orFailure("no error", err); got != "54000" {
		t.Errorf("a quote that is never closed: got %s", got)
	}
}
