package fn

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// overload is one declaration of a function, operator or cast.
type overload struct {
	key, name string
	params    []param
	// required is the least number of arguments. With variadic, the last parameter repeats.
	required   int
	variadic   bool
	result     param
	volatility Volatility
	strict     bool
	returnsSet bool
	server     bool
	// coercion and preserving describe a cast.
	coercion   Coercion
	preserving bool
}

// table holds overloads by name. It is filled while the package initialises and only read afterwards.
type table map[string][]*overload

// scalars holds every function, operator and cast. Casts are filed under CastName.
var scalars = table{}

// declare adds scalar overloads, one a line:
//
//	length(text) int4                           a function; a name that is not lower case is an operator
//	lpad(text, int4, text?) text                ? marks an optional argument
//	concat(any...) text stable nonstrict        ... takes one or more, ...? any number; the default is immutable and strict
//	unnest(anyarray) setof anyelement
//	{+,-}($, $) $ for int2 int4                 see Expand
//	int4::int8 implicit preserving              a cast: implicit, assignment or explicit
//
// Types have their internal names. The polymorphic ones are PostgreSQL's: any, anyelement,
// anynonarray, anyarray, anycompatible and anycompatiblearray. Each overload needs a kernel
// in exec/scalar under its key, which is the part before the result.
func declare(lines string) { scalars.declare(lines) }

// declare panics on a malformed line, as regexp.MustCompile does: the lines are constants.
func (t table) declare(lines string) {
	for _, line := range Expand(lines) {
		o := parseOverload(line)
		t[o.name] = append(t[o.name], o)
	}
}

// Expand spells out the shorthand that signatures and kernels are declared in. In each line,
// {a,b} stands for each of a and b, and after a closing "for x y", $ stands for each of x and y.
// Spaces after commas are dropped.
func Expand(lines string) []string {
	var expanded []string
	for line := range strings.Lines(strings.ReplaceAll(lines, ", ", ",")) {
		line, values, bound := strings.Cut(strings.TrimSpace(line), " for ")
		if !bound && line != "" {
			expanded = expandBraces(expanded, line)
		}
		for value := range strings.FieldsSeq(values) {
			expanded = expandBraces(expanded, strings.ReplaceAll(line, "$", value))
		}
	}
	return expanded
}

func expandBraces(dst []string, line string) []string {
	before, rest, found := strings.Cut(line, "{")
	if !found {
		return append(dst, line)
	}
	choices, after, _ := strings.Cut(rest, "}")
	for choice := range strings.SplitSeq(choices, ",") {
		dst = expandBraces(dst, before+choice+after)
	}
	return dst
}

// Overloads returns the key of every scalar overload that has a kernel, sorted.
func Overloads() []string {
	keys := []string{SameTypeCast, ToTextCast, FromTextCast, ElementsCast}
	for _, overloads := range scalars {
		for _, o := range overloads {
			if !o.server {
				keys = append(keys, o.key)
			}
		}
	}
	slices.Sort(keys)
	return keys
}

func parseOverload(line string) *overload {
	o := &overload{strict: true, coercion: Explicit}
	var words string
	if call, rest, isCall := strings.Cut(line, ")"); isCall {
		o.key, words = call+")", rest
		name, params, _ := strings.Cut(call, "(")
		o.name = name
		o.parseParams(params)
	} else {
		o.key, words, _ = strings.Cut(line, " ")
		from, to, _ := strings.Cut(o.key, "::")
		o.name, o.params, o.result = CastName, []param{parseParam(from)}, parseParam(to)
	}
	for word := range strings.FieldsSeq(words) {
		o.parseWord(word)
	}
	return o
}

func (o *overload) parseParams(list string) {
	if list == "" {
		return
	}
	for name := range strings.SplitSeq(list, ",") {
		name, optional := strings.CutSuffix(name, "?")
		name, o.variadic = strings.CutSuffix(name, "...")
		o.params = append(o.params, parseParam(name))
		if !optional {
			o.required++
		}
	}
}

func (o *overload) parseWord(word string) {
	switch word {
	case "stable":
		o.volatility = Stable
	case "volatile":
		o.volatility = Volatile
	case "nonstrict":
		o.strict = false
	case "setof":
		o.returnsSet = true
	case "implicit":
		o.coercion = Implicit
	case "assignment":
		o.coercion = Assignment
	case "explicit":
		o.coercion = Explicit
	case "preserving":
		o.preserving = true
	default:
		o.result = parseParam(word)
	}
}

func parseParam(name string) param {
	if poly, ok := polymorphisms[name]; ok {
		return param{poly: poly}
	}
	name, array := strings.CutSuffix(name, "[]")
	t, err := types.TypeByName(name, nil, array)
	if err != nil {
		panic("fn: bad declaration: " + err.Error())
	}
	return param{t: t}
}

func (o *overload) takes(args int) bool {
	return args >= o.required && (o.variadic || args <= len(o.params))
}

func (o *overload) param(i int) param { return o.params[min(i, len(o.params)-1)] }

func (o *overload) signature(args []types.Type, result types.Type) *Signature {
	return &Signature{
		Name: o.name, Args: args, Result: result, Overload: o.key,
		Volatility: o.volatility, Strict: o.strict, ReturnsSet: o.returnsSet, Server: o.server,
	}
}
