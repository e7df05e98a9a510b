package expressions

import (
	"fmt"
	"testing"

	"github.com/lookbackdb/lookback/sql/types"
)

// number draws an ordinary value, where the lists in testdata hold the edges.
func (g generator) number(t types.Type) argument {
	digits := []string{"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"}
	whole, fraction := g.joined(pick(g, []int{0, 1, 1, 2, 6}), digits...), g.joined(pick(g, []int{0, 3, 3, 22}), digits...)
	return argument{t: t, text: pick(g, []string{"0", "0", "0", "-0"}) + whole + "." + fraction}
}

func never(_, _ outcome) bool { return false }

func TestMathsOnOrdinaryNumbersIsThatOfPostgreSQL(t *testing.T) {
	o := newOracle(t)
	for _, overload := range o.overloads() {
		name := nameOf(overload)
		if !o.lists.lists("approximate", name) && name != "sqrt" && name != "/" && name != "lcm" && name != "width_bucket" {
			continue
		}
		g := newGenerator(o.lists, overload)
		o.compare(t, draw(*callsFlag, func() call {
			c := g.wellTyped(overload)
			for i, arg := range c.args {
				if arg.t == types.Numeric || arg.t == types.Float8 {
					c.args[i] = g.number(arg.t)
				}
			}
			return c
		}), never)
	}
}

func TestRoundingAFloatIsRoundingItAsNumeric(t *testing.T) {
	o := newOracle(t)
	g := newGenerator(o.lists, "round")
	calls := draw(50**callsFlag, func() call {
		return call{name: "round", args: []argument{g.number(types.Float8), {t: types.Int4, text: fmt.Sprint(g.IntN(8) - 2)}}}
	})
	o.lists["spelling round"] = []string{"round($1::numeric, $2)::float8"}
	o.compare(t, calls, never)
}
