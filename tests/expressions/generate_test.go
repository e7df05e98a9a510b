package expressions

import (
	"flag"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

var (
	callsFlag = flag.Int("calls", 20, "calls to draw for each overload")
	seedFlag  = flag.Uint64("seed", 1, "seed of the random calls")
)

type generator struct {
	*rand.Rand
	lists corpus
}

// newGenerator seeds by subject, so that declaring one overload leaves the calls of the others alone.
func newGenerator(lists corpus, subject string) generator {
	hash := fnv.New64a()
	hash.Write([]byte(subject))
	return generator{rand.New(rand.NewPCG(*seedFlag, hash.Sum64())), lists}
}

func pick[T any](g generator, items []T) T { return items[g.IntN(len(items))] }

func (g generator) oneIn(n int) bool { return g.IntN(n) == 0 }

func (g generator) scalarType() types.Type { return pick(g, types.Scalars()) }

func (g generator) anyType() types.Type {
	if g.oneIn(5) {
		return types.ArrayOf(g.scalarType())
	}
	return g.scalarType()
}

// modified gives a type a modifier, if it can take one.
func (g generator) modified(t types.Type) types.Type {
	mods := pick(g, [][]int64{{1}, {3}, {0}, {5, 2}, {3, -1}, {20, 10}, {2, 4}})
	if with, err := types.TypeByName(t.Elem().InternalName(), mods, t.Array); err == nil {
		return with
	}
	return t
}

func nameOf(overload string) string {
	if name, _, isCall := strings.Cut(overload, "("); isCall {
		return name
	}
	return fn.CastName
}

// wellTyped draws a call whose arguments have the types that an overload declares.
func (g generator) wellTyped(overload string) call {
	c, element := call{name: nameOf(overload)}, g.scalarType()
	if from, to, isCast := strings.Cut(overload, "::"); isCast {
		c.args = []argument{g.argument(c.name, 0, g.instance(from, element))}
		if overload == fn.ElementsCast {
			element = g.scalarType()
		}
		if c.target = g.instance(to, element); overload == fn.SameTypeCast || g.oneIn(4) {
			c.target = g.modified(c.target)
		}
		if overload == fn.FromTextCast {
			c.args[0].text = g.argument(c.name, 0, c.target).text
		}
		return c
	}
	for param := range strings.FieldsFuncSeq(overload[len(c.name)+1:len(overload)-1], func(r rune) bool { return r == ',' }) {
		param, optional := strings.CutSuffix(param, "?")
		if optional && g.oneIn(3) {
			break
		}
		param, variadic := strings.CutSuffix(param, "...")
		for more := true; more; more = variadic && !g.oneIn(3) {
			c.args = append(c.args, g.argument(c.name, len(c.args), g.instance(param, element)))
		}
	}
	return c
}

// looselyTyped changes some of a well-typed call's arguments to untyped literals or to other types.
func (g generator) looselyTyped(overload string) call {
	c := g.wellTyped(overload)
	for i := range c.args {
		switch g.IntN(5) {
		case 0, 1:
			c.args[i].t = types.Unknown
		case 2:
			c.args[i] = g.argument(c.name, i, g.anyType())
		case 3:
			c.args[i] = g.argument(c.name, i, pick(g, []types.Type{types.Int2, types.Int4, types.Float4, types.Numeric, types.Varchar}))
		}
	}
	return c
}

func (g generator) instance(param string, element types.Type) types.Type {
	switch param {
	case "any":
		if g.oneIn(2) {
			return element
		}
		return g.anyType()
	case "anyelement", "anynonarray", "anycompatible":
		return element
	case "anyarray", "anycompatiblearray":
		return types.ArrayOf(element)
	}
	name, array := strings.CutSuffix(param, "[]")
	t, _ := types.TypeByName(name, nil, array) // it was declared, so it exists
	return t
}

func (g generator) argument(name string, index int, t types.Type) argument {
	typeName := t.Elem().InternalName()
	if t.Array {
		typeName += "[]"
	}
	values := g.lists[fmt.Sprintf("argument %d %s %s", index+1, typeName, name)]
	if values == nil {
		values = g.lists["values "+typeName]
	}
	arg := argument{t: t, null: g.oneIn(16)}
	if values != nil {
		arg.text = pick(g, values)
		return arg
	}
	elements := slices.Repeat([]string{"NULL"}, g.IntN(4))
	for i := range elements {
		if !g.oneIn(8) {
			elements[i] = `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(pick(g, g.lists["values "+t.Elem().InternalName()])) + `"`
		}
	}
	arg.text = "{" + strings.Join(elements, ",") + "}"
	return arg
}
