package queries

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
)

var seeds = flag.Int("seeds", 400, "how many random queries to run")

// generator writes queries from a grammar. Every relation has the columns
// a integer, b bigint and c text, so any can stand inside any other. No rule
// depends on the order of rows that differ, and no expression can fail.
type generator struct{ *rand.Rand }

// In a rule, <name> is a choice from that list, and <name x> one about the relation x, written @ there.
var grammar = map[string][]string{
	"int": {
		"@.a", "@.a", "@.a", "@.a % 3", "(@.b % 5)::int", "coalesce(@.a, 2)", "length(@.c)", "nullif(@.a, 1)", "-@.a",
		"CASE WHEN <test @> THEN @.a WHEN @.b > 2 THEN 1 END", "CASE @.a WHEN 1 THEN 5 WHEN 2 THEN NULL ELSE 0 END",
		"CASE WHEN @.a <> 0 THEN 6 / @.a ELSE 3 END", "greatest(@.a, 2)",
	},
	"big":  {"@.b", "@.b", "@.b + @.a", "coalesce(@.b, @.a, 0)", "(<int @>)::bigint"},
	"text": {"@.c", "@.c", "coalesce(@.c, 'z')", "left(@.c || @.a, 3)", "CASE WHEN <test @> THEN @.c ELSE 'k' END"},
	"test": {
		"@.a <compare> <n>", "@.a <compare> @.b", "@.c <compare> 'b'", "@.a IS NULL", "@.c IS NOT NULL", "@.b IN (1, 3, <n>)",
		"@.a NOT IN (<n>, 2)", "@.a IN (1, NULL)", "@.b <compare> <quantifier> (ARRAY[@.a, <n>])", "@.a <compare> <quantifier> (ARRAY[2, <n>])",
		"(<test @> OR <test @>)", "(<test @> AND <test @>)", "NOT (<test @>)", "@.a BETWEEN 1 AND <n>", "@.a IS DISTINCT FROM @.b",
	},
	"on": {
		"x.a = y.a", "x.a = y.a", "x.a = y.b", "x.c = y.c", "x.a = y.a AND x.c = y.c", "x.a = y.a AND x.b <compare> y.b",
		"x.b = y.b AND <test x>", "x.a = y.a AND <test y>", "(<int x>) = (<int y>) AND x.b = y.b + <n>",
	},
	"match": {"<on>", "<on>", "x.a <compare> y.a AND x.c <> y.c", "(x.a = y.a OR x.b = y.b)", "<test y>"},
	"where": {"", "", "WHERE <test @>"},
	"pair":  {"x.a, y.b, x.c", "y.a, x.b, y.c", "coalesce(x.a, y.a) a, x.b + y.b b, coalesce(y.c, x.c) c"},
	"count": {
		"count(*)", "count(@.c)", "sum(@.a)", "max(@.b)", "min(<big @>)", "count(*) FILTER (WHERE <test @>)",
		"sum(<int @>) FILTER (WHERE <test @>)", "min(@.b) FILTER (WHERE <test @>)",
	},
	"exists": {
		"<not> EXISTS (SELECT FROM <from> y WHERE <match>)", "x.a <not> IN (SELECT y.a FROM <from> y <where y>)",
		"x.b <not> IN (SELECT y.b FROM <table> y WHERE <match>)", "x.a <compare> <quantifier> (SELECT y.b FROM <table> y WHERE <match>)",
		"x.b <compare> (SELECT <count y> FROM <table> y WHERE <match>)", "(x.a, x.c) <not> IN (SELECT y.a, y.c FROM <table> y <where y>)",
	},
	"partition": {"", "PARTITION BY x.a", "PARTITION BY x.c", "PARTITION BY x.a % 2, x.c IS NULL"},
	"total":     {"ORDER BY x.a <way>, x.b <way>, x.c <way>", "ORDER BY x.c <way>, x.b <way>, x.a <way>"},
	"frame": {
		"<n> PRECEDING", "UNBOUNDED PRECEDING", "BETWEEN <n> PRECEDING AND <n> FOLLOWING", "BETWEEN <n> PRECEDING AND <n> PRECEDING",
		"BETWEEN <n> FOLLOWING AND <n> FOLLOWING", "BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING", "BETWEEN UNBOUNDED PRECEDING AND <n> PRECEDING",
		"BETWEEN <n> FOLLOWING AND UNBOUNDED FOLLOWING", "CURRENT ROW",
	},
	"window": {
		"<count x> OVER (<partition>)", "<count x> OVER (<partition> ORDER BY x.b <way>)", "<count x> OVER (<partition> <total> ROWS <frame>)",
		"<count x> OVER (<partition> ORDER BY x.a <way> RANGE <frame>)", "<count x> OVER (<partition> ORDER BY x.c <way> GROUPS <frame>)",
		"row_number() OVER (<partition> <total>)", "rank() OVER (<partition> ORDER BY x.b <way>)", "dense_rank() OVER (<partition> ORDER BY x.c <way>)",
		"lag(x.b, <n>) OVER (<partition> <total>)", "lead(x.b, x.a, -1::bigint) OVER (<partition> <total>)", "ntile(1 + <n>) OVER (<partition> <total>)::bigint",
		"first_value(x.b) OVER (<partition> <total> ROWS <frame>)", "last_value(x.b) OVER (<partition> <total> ROWS <frame>)",
		"nth_value(x.b, 1 + <n>) OVER (<partition> <total> GROUPS <frame>)",
	},
	"query": {
		"SELECT <int x> a, <big x> b, <text x> c FROM <from> x <where x>",
		"SELECT <pair> FROM <from> x <join> JOIN <from> y ON <on> <where x>",
		"SELECT <pair> FROM <from> x <join> JOIN <table> y ON <on> <where y>",
		"SELECT <pair> FROM <from> x <half> JOIN <table> y ON <match>",
		"SELECT <pair> FROM <from> x, <table> y WHERE <match>",
		"SELECT a, x.b, y.c FROM <from> x <join> JOIN <table> y USING (a)",
		"SELECT <pair> FROM <from> x <half> JOIN LATERAL (SELECT * FROM <table> y WHERE <match> ORDER BY 1, 2, 3 LIMIT <n>) y ON <test y>",
		"SELECT x.a, y.b, x.c FROM <from> x, LATERAL generate_series(1, x.b % 3) y(b)",
		"SELECT * FROM <from> x WHERE <exists>",
		"SELECT * FROM <from> x WHERE <exists> <logic> <test x>",
		"SELECT x.a, (SELECT <count y> FROM <from> y WHERE <match>) b, x.c FROM <from> x",
		"SELECT x.a, (SELECT <count y> FROM (SELECT * FROM <table> y WHERE <match>) y <join> JOIN <from> z ON y.a = z.a) b, x.c FROM <from> x",
		"SELECT x.a, (SELECT <count z> FROM <from> z <join> JOIN (SELECT * FROM <table> y WHERE <match>) y ON y.b = z.b) b, x.c FROM <from> x",
		"SELECT x.a, <count x> b, max(x.c) c FROM <from> x <where x> GROUP BY x.a",
		"SELECT <int x> a, <count x> + <count x> b, x.c FROM <from> x GROUP BY 1, x.c HAVING <count x> <compare> <n>",
		"SELECT min(x.a) a, count(DISTINCT x.b) b, string_agg(left(x.c, 1), '' ORDER BY x.a <way>, x.c <way>) c FROM <from> x <where x>",
		"SELECT DISTINCT <int x> a, x.b % 2 b, x.c FROM <from> x",
		"SELECT DISTINCT ON (x.a) * FROM <from> x ORDER BY x.a <way>, x.b <way>, x.c <way>",
		"SELECT * FROM <from> x <total> LIMIT 3 * <n> OFFSET <n>",
		"SELECT * FROM <from> x <setop> SELECT * FROM <from> y",
		"SELECT x.a, <window> b, x.c FROM <from> x",
		"SELECT x.a, <window> b, x.c FROM <from> x <where x>",
		"WITH w AS <materialized> (<query>) SELECT <pair> FROM w x <join> JOIN w y ON <on>",
	},
	"from":         {"<table>", "(<query>)"},
	"table":        {"r", "s", "t"},
	"n":            {"0", "1", "2", "3", "4"},
	"compare":      {"=", "<>", "<", ">=", ">"},
	"quantifier":   {"ANY", "ALL"},
	"not":          {"", "NOT"},
	"logic":        {"AND", "OR"},
	"way":          {"", "DESC", "NULLS FIRST", "DESC NULLS LAST"},
	"join":         {"", "LEFT", "RIGHT", "FULL"},
	"half":         {"", "LEFT"},
	"materialized": {"", "MATERIALIZED"},
	"setop":        {"UNION", "UNION ALL", "INTERSECT", "INTERSECT ALL", "EXCEPT", "EXCEPT ALL"},
}

var placeholder = regexp.MustCompile(`<(\w+) ?(\w*)>`)

func (g generator) expand(name, relation string, depth int) string {
	const maxDepth = 3
	if name == "query" {
		depth++
	}
	if name == "from" && depth >= maxDepth {
		name = "table"
	}
	rule := strings.ReplaceAll(grammar[name][g.IntN(len(grammar[name]))], "@", relation)
	return placeholder.ReplaceAllStringFunc(rule, func(found string) string {
		parts := placeholder.FindStringSubmatch(found)
		return g.expand(parts[1], parts[2], depth)
	})
}

func (g generator) table(name string) string {
	value := func(text string) string {
		if g.IntN(6) == 0 {
			return "NULL"
		}
		return text
	}
	rows := []string{"(1, 1::bigint, 'a'::text)"}
	for range g.IntN(14) {
		rows = append(rows, fmt.Sprintf("(%s, %s, %s)",
			value(fmt.Sprint(g.IntN(6))), value(fmt.Sprint(g.IntN(6))), value([]string{"''", "'a'", "'b'", "'ab'"}[g.IntN(4)])))
	}
	return fmt.Sprintf("%s(a, b, c) AS (VALUES %s)", name, strings.Join(rows, ", "))
}

func TestRandomQueries(t *testing.T) {
	t.Parallel()
	conn, compared := connect(t), 0
	for seed := range *seeds {
		g := generator{rand.New(rand.NewPCG(uint64(seed), 0))}
		text := fmt.Sprintf("WITH %s,\n%s,\n%s\nSELECT * FROM (%s) q", g.table("r"), g.table("s"), g.table("t"), g.expand("query", "", 0))
		want := askPostgres(t.Context(), conn, text)
		if want.err != nil {
			t.Logf("seed %d: PostgreSQL refuses: %v", seed, want.err)
			continue
		}
		compared++
		if problem := check(t, text, want, unoptimized, optimized, lifted); problem != "" {
			t.Errorf("seed %d, %s\n%s", seed, problem, text)
		}
	}
	if compared < *seeds*9/10 {
		t.Errorf("PostgreSQL ran only %d of %d queries", compared, *seeds)
	}
}
