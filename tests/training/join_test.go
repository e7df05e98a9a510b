package training_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/lookbackdb/lookback/tests/harness"
)

const (
	pointInTime = "Point-in-time join"
	perRow      = "AS OF TIMESTAMP l.ts"
	asKnown     = "AS OF TIMESTAMP l.ts KNOWN AT l.ts - interval '1 hour'"
	oneTime     = "AS OF TIMESTAMP '2026-03-04 06:00Z'"
	live        = ""
	// manyLabels is past the size at which the join sorts.
	manyLabels = 2500
)

type shape struct {
	point               bool
	relation, condition string
}

func readShapes(t *testing.T) (shapes []shape) {
	for line := range strings.Lines(harness.ReadFile(t, "testdata/shapes.txt")) {
		if fields := strings.SplitN(line, "|", 3); !strings.HasPrefix(line, "#") {
			shapes = append(shapes, shape{strings.HasPrefix(line, "point"), strings.TrimSpace(fields[1]), strings.TrimSpace(fields[2])})
		}
	}
	return shapes
}

func (s shape) join(labels, kind, when string) string {
	return fmt.Sprintf("SELECT l.id, f.* FROM %s l %s JOIN %s f %s ON %s", labels, kind, s.relation, when, s.condition)
}

// byLookups reads once for each label: OFFSET keeps the planner from looking inside.
func (s shape) byLookups(labels, kind, when string) string {
	return fmt.Sprintf("SELECT l.id, f.* FROM %s l %s JOIN LATERAL (SELECT * FROM %s f %s WHERE %s OFFSET 0) f ON true", labels, kind, s.relation, when, s.condition)
}

// byScans does not even let the condition reach the views.
func (s shape) byScans(labels, kind, when string) string {
	s.relation = fmt.Sprintf("LATERAL (SELECT * FROM %s f %s OFFSET 0)", s.relation, when)
	return s.byLookups(labels, kind, "")
}

func (f *fixture) compare(query, oracle string) {
	f.Helper()
	if f.planHas(oracle, pointInTime) {
		f.Fatalf("%s\nis no oracle: it is a point-in-time join too", oracle)
	}
	f.sameRows(query, f.lines(query), f.lines(oracle))
}

func TestEveryShapeEqualsOneReadPerRow(t *testing.T) {
	f := newFixture(t, 1)
	f.addLabels("few", 60)
	f.addLabels("many", manyLabels)
	// A live read must see the same time twice, and commits move the clock, so none follows.
	for i, s := range readShapes(t) {
		if query := s.join("few", "LEFT", perRow); f.planHas(query, pointInTime) != s.point {
			t.Errorf("%s\nis planned as\n%s", query, strings.Join(f.lines("EXPLAIN "+query), "\n"))
		}
		for j, when := range []string{perRow, asKnown, oneTime, live} {
			kinds := []string{"LEFT", "INNER"}
			for _, kind := range kinds {
				f.compare(s.join("few", kind, when), s.byScans("few", kind, when))
			}
			if kind := kinds[(i+j)%2]; s.point && (when == perRow || i%3+1 == j) {
				f.compare(s.join("many", kind, when), s.byLookups("many", kind, when))
			}
		}
	}
}

func TestJoinEqualsAClientsLookups(t *testing.T) {
	f := newFixture(t, 2)
	f.addLabels("labels", manyLabels)
	var want []string
	for _, label := range f.lines("SELECT id, k, ts FROM labels WHERE k IS NOT NULL AND ts IS NOT NULL") {
		fields := strings.Split(label, "|")
		if row := f.lines("SELECT * FROM by_k AS OF TIMESTAMP $2 WHERE k = $1", fields[1], fields[2])[0]; row != "" {
			want = append(want, fields[0]+"|"+row)
		}
	}
	if len(want) < manyLabels/2 {
		t.Fatalf("only %d labels have a row", len(want))
	}
	const query = "SELECT id, f.* FROM %s l JOIN by_k f AS OF TIMESTAMP l.ts USING (k)"
	f.sameRows("in memory", f.lines(fmt.Sprintf(query, "labels")), want)

	const wide = "(SELECT *, repeat(id::text, 2000) AS padding FROM labels)"
	spilling := fmt.Sprintf(query, wide) + " WHERE starts_with(padding, id::text) OR f.n IS NULL"
	f.sameRows("spilling", f.lines(spilling), want)
	if !f.planHas("ANALYZE "+spilling, "spill") {
		t.Errorf("the wide labels did not spill:\n%s", strings.Join(f.lines("EXPLAIN ANALYZE "+spilling), "\n"))
	}
}

func TestSeveralViewsInOneQuery(t *testing.T) {
	f := newFixture(t, 3)
	f.addLabels("labels", manyLabels)
	query, oracle := "SELECT * FROM labels l", "SELECT * FROM labels l"
	for i, join := range []struct{ kind, relation, condition string }{
		{"LEFT", "by_k", "f0.k = l.k"},
		{"LEFT", "any_of", "f1.k = l.k"},
		{"LEFT", "by_m", "f2.m = f0.last_m"},
		{"INNER", "overall", "f3.events > 1"},
		{"LEFT", "by_pair", "f4.k = l.k AND f4.m = l.m"},
	} {
		query += fmt.Sprintf(" %s JOIN %s f%d %s ON %s", join.kind, join.relation, i, perRow, join.condition)
		oracle += fmt.Sprintf(" %s JOIN LATERAL (SELECT * FROM %s f%[3]d %[4]s WHERE %[5]s OFFSET 0) f%[3]d ON true", join.kind, join.relation, i, perRow, join.condition)
	}
	f.compare(query, oracle)

	for _, exists := range []string{"EXISTS", "NOT EXISTS"} {
		test := "SELECT id FROM labels l WHERE " + exists + " (SELECT FROM either_of f " + oneTime + " WHERE f.k = l.k AND f.recent > l.m %s)"
		f.compare(fmt.Sprintf(test, ""), fmt.Sprintf(test, "OFFSET 0"))
	}
	f.compare("SELECT id, f.* FROM by_k f RIGHT JOIN labels l USING (k)", shape{relation: "by_k", condition: "f.k = l.k"}.byLookups("labels", "LEFT", live))
	const echo = "SELECT * FROM labels l LEFT JOIN LATERAL (SELECT l.ts, l.k, recent + l.m FROM busy " + perRow + " WHERE k = l.k %s) f ON true"
	f.compare(fmt.Sprintf(echo, ""), fmt.Sprintf(echo, "OFFSET 0"))
	for _, limit := range []int{3, manyLabels - 100} {
		first := "SELECT * FROM (SELECT k, ts, -id AS id FROM labels ORDER BY 3) l LEFT JOIN %s LIMIT " + strconv.Itoa(limit)
		f.compare(fmt.Sprintf(first, "busy f "+perRow+" ON f.k = l.k"), fmt.Sprintf(first, "LATERAL (SELECT * FROM busy "+perRow+" WHERE k = l.k OFFSET 0) f ON true"))
	}
	// The join is opened again for each outer row.
	const inside = "SELECT i, (SELECT sum(total) FROM (%s) joined) FROM generate_series(0, 3) i"
	shifted, when := shape{relation: "by_k", condition: "f.k = l.k"}, perRow+" - i * interval '1 day'"
	f.compare(fmt.Sprintf(inside, shifted.join("labels", "LEFT", when)), fmt.Sprintf(inside, shifted.byLookups("labels", "LEFT", when)))
}

func TestSmallLeftSideKeepsItsOrder(t *testing.T) {
	f := newFixture(t, 4)
	var wanted, positions []string
	for i := range 500 {
		wanted, positions = append(wanted, f.key()), append(positions, strconv.Itoa(i+1))
	}
	// The second time, the rows come from the cache of live lookups.
	for range 2 {
		const query = "SELECT position, f.* FROM unnest($1::text[]) WITH ORDINALITY l(k, position) LEFT JOIN %s ON f.k = l.k"
		got := f.lines(fmt.Sprintf(query, "left_of f"), wanted)
		if !slices.EqualFunc(got, positions, func(row, position string) bool { return strings.HasPrefix(row, position+"|") }) {
			t.Fatalf("the rows are out of order:\n%s", strings.Join(got, "\n"))
		}
		f.sameRows(query, got, f.lines(fmt.Sprintf(query, "(SELECT * FROM left_of OFFSET 0) f"), wanted))
	}
}

func TestPassedKeysLoseNoRow(t *testing.T) {
	f := newFixture(t, 5)
	f.addLabels("labels", 40)
	for _, query := range []string{
		"SELECT * FROM labels l JOIN %s e USING (k)",
		"SELECT * FROM labels l LEFT JOIN %s e ON e.k = l.k AND e.m = l.m",
		"SELECT * FROM %s e JOIN labels l USING (k)",
		"SELECT * FROM %s e RIGHT JOIN labels l USING (k)",
		"SELECT * FROM labels l ASOF LEFT JOIN %s e ON e.k = l.k AND l.ts >= e.ts",
		"SELECT * FROM %s e WHERE k IN (SELECT k FROM labels WHERE m = 1)",
		"SELECT * FROM labels l WHERE NOT EXISTS (SELECT FROM %s e WHERE e.k = l.k AND e.x > 90)",
		"SELECT * FROM (SELECT * FROM labels WHERE id < 0) l JOIN %s e USING (k)",
		"SELECT count(*), sum(x) FROM (SELECT 'k' || i FROM generate_series(3, 200) i) l(k) JOIN %s e USING (k)",
		"SELECT count(*), sum(x) FROM (SELECT 'k' || i FROM generate_series(70000, 3, -1) i) l(k) JOIN %s e USING (k)",
		"SELECT i, (SELECT count(*) FROM labels l JOIN %s e ON e.k = l.k WHERE l.m = i) FROM generate_series(0, 5) i",
	} {
		if !f.planHas(fmt.Sprintf(query, "s"), "Pass keys") {
			t.Errorf("%s\npasses no keys", query)
		}
		f.compare(fmt.Sprintf(query, "s"), fmt.Sprintf(query, "(SELECT * FROM s OFFSET 0)"))
	}
	for _, view := range []string{"by_k", "recent_pair", "daily", "any_of", "loosely", "nested"} {
		const query = "SELECT * FROM (SELECT k FROM s WHERE x > 110) l LEFT JOIN (SELECT * FROM %s %s) f USING (k)"
		f.compare(fmt.Sprintf(query, view, ""), fmt.Sprintf(query, view, "OFFSET 0"))
	}
}
