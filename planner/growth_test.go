package planner_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/planner"
	"github.com/lookbackdb/lookback/sql/types"
)

// nest puts a text in the place of the ? of a pattern, and that in the pattern again, many times over.
func nest(pattern, innermost string, times int) string {
	for range times {
		innermost = strings.Replace(pattern, "?", innermost, 1)
	}
	return innermost
}

func chain(pattern string, links int) string {
	var text strings.Builder
	for i := range links {
		fmt.Fprintf(&text, pattern, i+1, i)
	}
	return text.String()
}

// Each of these would double at every level if operands were copied freely.
func TestNestingGrowsPlansLinearly(t *testing.T) {
	const levels, mostBytes = 60, 200_000
	ctx := &planner.Context{Catalog: testCatalog(t)}
	for name, text := range map[string]string{
		"between":     "SELECT " + nest("(? BETWEEN false AND true)", "(x > 0)", levels) + " FROM a",
		"symmetric":   "SELECT " + nest("(true BETWEEN SYMMETRIC ? AND true)", "(x > 0)", levels) + " FROM a",
		"case":        "SELECT " + nest("CASE ? WHEN 1 THEN 2 WHEN 2 THEN 3 END", "x", levels) + " FROM a",
		"in":          "SELECT " + nest("(? IN (x > 1, x > 2))", "(x > 0)", levels) + " FROM a",
		"rows":        "SELECT " + nest("((?, 1) < (true, x))", "(x > 0)", levels) + " FROM a",
		"projections": "SELECT * FROM " + nest("(SELECT x + x AS x FROM ?) t", "a", levels) + " WHERE x > 0",
		"with":        "WITH t0 AS (SELECT x FROM a)" + chain(", t%d AS (SELECT p.x FROM t%[2]d p JOIN t%[2]d q USING (x))", levels) + " SELECT * FROM t60 WHERE x = 1",
		"joins":       "SELECT 1 FROM a t0" + chain(" JOIN a t%d ON t%[1]d.k = t%d.k", levels) + " WHERE t30.k = 1",
	} {
		if size := len(strings.Join(describeStatement(t, ctx, text), "\n")); size < levels || size > mostBytes {
			t.Errorf("%s: the plan takes %d bytes to print", name, size)
		}
		if _, _, _, err := bindText(ctx, text); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestViewsThatGrowWithoutBoundAreRefused(t *testing.T) {
	for name, test := range map[string]struct {
		query  string
		levels int
	}{
		"deep":  {"SELECT x FROM v%d", 2 * types.MaxViewDepth},
		"wide":  {"SELECT x FROM v%d UNION ALL SELECT x FROM v%[1]d", 50},
		"clock": {"SELECT x FROM v%d AS OF TIMESTAMP now() + (now() - now())", 50},
	} {
		c := testCatalog(t)
		query := "SELECT 1 FROM user_stats"
		for i := range test.levels + 1 {
			view := &catalog.Relation{Name: fmt.Sprint("v", i), Kind: catalog.View, Query: query, Shape: catalog.Shape{Columns: []catalog.Column{{Name: "x", Type: types.Int4}}}}
			c, query = c.With(view), fmt.Sprintf(test.query, i)
		}
		if _, _, _, err := bindText(&planner.Context{Catalog: c}, query); err == nil || types.AsError(err).Code != types.StatementTooComplex {
			t.Errorf("%s: got %v, want a limit", name, err)
		}
	}
}

func TestVolatileCallsAreNeverCopied(t *testing.T) {
	ctx := &planner.Context{Catalog: testCatalog(t)}
	for _, text := range []string{
		"SELECT random() IN (x, k) FROM a",
		"SELECT (random(), x) < (1, 2) FROM a",
		"SELECT r, r + 1 FROM (SELECT random() AS r FROM a) t WHERE r > 0.5",
		"SELECT * FROM (SELECT k FROM a UNION ALL SELECT k FROM c) u WHERE k > random()",
		"SELECT * FROM a JOIN c USING (k) WHERE k = (random() * 10)::int",
		"SELECT g FROM (SELECT random() AS g FROM a GROUP BY 1 ORDER BY 1) t WHERE g > 0.5",
		"WITH t AS (SELECT random() AS r) SELECT * FROM t, t AS u",
	} {
		root, _, _, err := bindText(ctx, text)
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		explained := strings.Join(explain(must(planner.Optimize(ctx, root))(t)), "\n")
		if strings.Count(explained, "random()") != 1 {
			t.Errorf("%s:\n%s", text, explained)
		}
	}
}
