package rewrites

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// generator writes random queries whose rows are fully determined. Every relation in
// them has the integer columns p, q and r, with many NULLs and repeats.
type generator struct {
	*rand.Rand
	aliases int
}

var baseViews = []string{"t0", "t1", "t2"}

func (g *generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) alias() string {
	g.aliases++
	return fmt.Sprintf("a%d", g.aliases)
}

func (g *generator) constant() string { return fmt.Sprint(g.IntN(5) - 1) }

// baseRows returns the query of a base view.
func (g *generator) baseRows() string {
	rows := make([]string, 6)
	for i := range rows {
		cell := func() string { return g.pick("NULL", "0", "1", "1", "2", "3") }
		rows[i] = fmt.Sprintf("(%s::int, %s::bigint, %s::int)", cell(), cell(), cell())
	}
	return "SELECT * FROM (VALUES " + strings.Join(rows, ", ") + ") v (p, q, r)"
}

func (g *generator) column(tables []string) string {
	return g.pick(tables...) + "." + g.pick("p", "p", "q", "r")
}

func (g *generator) value(tables []string, depth int) string {
	switch g.IntN(14) {
	case 0:
		return g.constant()
	case 1:
		return fmt.Sprintf("(%s + %s)", g.column(tables), g.value(tables, depth))
	case 2:
		return fmt.Sprintf("coalesce(%s, %s)", g.column(tables), g.constant())
	case 3:
		return fmt.Sprintf("CASE WHEN %s THEN %s ELSE %s END", g.condition(tables, 0), g.column(tables), g.constant())
	case 4:
		if depth > 0 {
			from, inner := g.subqueryBody(tables, depth-1)
			return fmt.Sprintf("(SELECT max(%s) %s)", g.column(inner), from)
		}
	}
	return g.column(tables)
}

// subqueryBody returns a FROM and a WHERE that may read the outer tables.
func (g *generator) subqueryBody(outer []string, depth int) (string, []string) {
	from, inner := g.from(outer, depth)
	switch g.IntN(4) {
	case 0:
		return "FROM " + from, inner
	case 1:
		return fmt.Sprintf("FROM %s WHERE %s", from, g.condition(inner, depth)), inner
	}
	return fmt.Sprintf("FROM %s WHERE %s = %s AND %s", from, g.column(inner), g.column(outer), g.condition(slices.Concat(inner, outer), depth)), inner
}

func (g *generator) condition(tables []string, depth int) string {
	switch n := g.IntN(16); {
	case n == 0:
		return g.value(tables, depth) + g.pick(" IS NULL", " IS NOT NULL")
	case n == 1:
		return fmt.Sprintf("(%s OR %s)", g.condition(tables, depth), g.condition(tables, 0))
	case n <= 3:
		return fmt.Sprintf("(%s AND %s)", g.condition(tables, depth), g.condition(tables, 0))
	case n == 4:
		return fmt.Sprintf("%s %s (%s, %s)", g.column(tables), g.pick("IN", "NOT IN"), g.constant(), g.value(tables, 0))
	case n == 5:
		return fmt.Sprintf("(%s, %s) %s (%s, %s)", g.column(tables), g.column(tables), g.pick("<", ">=", "<>"), g.constant(), g.column(tables))
	case n == 6:
		return fmt.Sprintf("%s BETWEEN %s AND 3", g.value(tables, depth), g.constant())
	case n <= 9:
		return fmt.Sprintf("%s %s %s", g.column(tables), g.pick("=", "<=", ">", "<>"), g.constant())
	case n <= 12 && depth > 0:
		return g.subqueryCondition(tables, depth-1)
	}
	return fmt.Sprintf("%s %s %s", g.value(tables, depth), g.pick("=", "<=", "<>", "IS DISTINCT FROM"), g.value(tables, 0))
}

func (g *generator) subqueryCondition(tables []string, depth int) string {
	from, inner := g.subqueryBody(tables, depth)
	switch g.IntN(4) {
	case 0:
		return fmt.Sprintf("%s %s (SELECT %s %s)", g.column(tables), g.pick("IN", "IN", "NOT IN", "> ANY", "<= ALL"), g.value(inner, 0), from)
	case 1:
		return fmt.Sprintf("(%s, %s) %s (SELECT %s, %s %s)",
			g.column(tables), g.column(tables), g.pick("IN", "NOT IN"), g.column(inner), g.column(inner), from)
	}
	return fmt.Sprintf("%s (SELECT 1 %s)", g.pick("EXISTS", "NOT EXISTS"), from)
}

func (g *generator) relation(outer []string, depth int) string {
	if depth > 0 && g.IntN(2) == 0 {
		return "(" + g.query(outer, depth-1) + ")"
	}
	return g.pick(baseViews...)
}

func (g *generator) from(outer []string, depth int) (text string, tables []string) {
	tables = []string{g.alias()}
	text = g.relation(outer, depth) + " " + tables[0]
	for range g.IntN(3) {
		right := g.alias()
		all := append(slices.Clone(tables), right)
		on := fmt.Sprintf("%s = %s", g.column(tables), g.column([]string{right}))
		if g.IntN(2) == 0 {
			on += " AND " + g.condition(all, 0)
		}
		switch kind := g.pick("INNER", "INNER", "LEFT", "LEFT", "RIGHT", "FULL", "CROSS", "LATERAL"); kind {
		case "CROSS":
			text += fmt.Sprintf(" CROSS JOIN %s %s", g.relation(outer, depth), right)
		case "LATERAL":
			text += fmt.Sprintf(" %s JOIN LATERAL (%s) %s ON %s", g.pick("INNER", "LEFT"), g.query(tables, 0), right, on)
		default:
			text += fmt.Sprintf(" %s JOIN %s %s ON %s", kind, g.relation(outer, depth), right, on)
		}
		tables = all
	}
	return text, tables
}

func (g *generator) query(outer []string, depth int) string {
	if depth > 0 {
		switch g.IntN(10) {
		case 0, 1:
			return fmt.Sprintf("(%s) %s (%s)", g.query(outer, depth-1),
				g.pick("UNION ALL", "UNION ALL", "UNION", "EXCEPT", "INTERSECT ALL"), g.query(outer, depth-1))
		case 2:
			// Hiding a base view makes the query read its WITH any number of times.
			return fmt.Sprintf("WITH t0 AS (%s) SELECT * FROM (%s) w", g.query(outer, 0), g.query(outer, depth-1))
		}
	}
	from, own := g.from(outer, depth)
	visible := slices.Concat(own, own, outer)
	if g.IntN(4) > 0 {
		from += " WHERE " + g.condition(visible, depth)
	}
	p, q, r := g.value(own, 0), g.value(visible, depth), g.value(visible, 0)
	switch g.IntN(9) {
	case 0:
		return fmt.Sprintf("SELECT %s AS p, count(*) AS q, min(%s) AS r FROM %s GROUP BY 1 HAVING count(*) < 9", p, g.column(own), from)
	case 1:
		return fmt.Sprintf("SELECT max(%s) AS p, count(*) AS q, 1 AS r FROM %s", g.column(own), from)
	case 2:
		return fmt.Sprintf("SELECT DISTINCT %s AS p, %s AS q, %s AS r FROM %s", p, q, r, from)
	case 3:
		return fmt.Sprintf("SELECT %s AS p, %s AS q, %s AS r FROM %s ORDER BY 1, 2 DESC, 3 LIMIT %d OFFSET %d", p, q, r, from, 2+g.IntN(4), g.IntN(2))
	case 4:
		return fmt.Sprintf("SELECT %s AS p, %s AS q, rank() OVER (PARTITION BY %s ORDER BY %s) AS r FROM %s", p, q, g.column(own), g.column(own), from)
	case 5:
		return fmt.Sprintf("SELECT DISTINCT ON (1) %s AS p, %s AS q, %s AS r FROM %s ORDER BY 1, 2, 3", p, q, r, from)
	}
	return fmt.Sprintf("SELECT %s AS p, %s AS q, %s AS r FROM %s", p, q, r, from)
}
