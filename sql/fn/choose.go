package fn

import (
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// ErrNoFunction is the error for a call that no function takes.
func ErrNoFunction(name string, args []types.Type) error {
	return types.Errorf(types.UndefinedFunction, "function %s(%s) does not exist", name, typeList(baseTypes(args))).
		WithHint("No function matches the given name and argument types. You might need to add explicit type casts.")
}

// resolve picks the overload of a function that PostgreSQL would.
func (t table) resolve(name string, args []types.Type) (*Signature, error) {
	args = baseTypes(args)
	switch best := choose(t[name], args); len(best) {
	case 0:
		return nil, ErrNoFunction(name, args)
	case 1:
		return best[0].instantiate(args)
	}
	return nil, types.Errorf(types.AmbiguousFunction, "function %s(%s) is not unique", name, typeList(args)).
		WithHint("Could not choose a best candidate function. You might need to add explicit type casts.")
}

// choose narrows overloads by the steps of the "Type Conversion" chapter of PostgreSQL's
// manual. It returns none if none accepts args, and several if the call is ambiguous.
func choose(overloads []*overload, args []types.Type) []*overload {
	if exact := exactMatch(overloads, args); exact != nil {
		return []*overload{exact}
	}
	candidates := filter(overloads, func(o *overload) bool { return o.accepts(args) })
	candidates = mostMatches(candidates, args, param.is)
	candidates = mostMatches(candidates, args, func(p param, arg types.Type) bool {
		return p.is(arg) || p.preferred() && p.category() == categoryOf(arg)
	})
	if len(candidates) < 2 || !slices.Contains(args, types.Unknown) {
		return candidates
	}
	if candidates = narrowByCategory(candidates, args); len(candidates) == 1 {
		return candidates
	}
	if assumed := assumeKnownType(args); assumed != nil {
		if fitting := filter(candidates, func(o *overload) bool { return o.accepts(assumed) }); len(fitting) == 1 {
			return fitting
		}
	}
	return candidates
}

func (o *overload) accepts(args []types.Type) bool {
	if !o.takes(len(args)) {
		return false
	}
	_, ok := o.bind(args)
	return ok
}

func exactMatch(overloads []*overload, args []types.Type) *overload {
	for _, o := range overloads {
		if o.takes(len(args)) && o.matches(args, param.is) == len(args) {
			return o
		}
	}
	return nil
}

func (o *overload) matches(args []types.Type, match func(param, types.Type) bool) int {
	n := 0
	for i, arg := range args {
		if match(o.param(i), arg) {
			n++
		}
	}
	return n
}

func mostMatches(candidates []*overload, args []types.Type, match func(param, types.Type) bool) []*overload {
	most := 0
	for _, o := range candidates {
		most = max(most, o.matches(args, match))
	}
	return filter(candidates, func(o *overload) bool { return o.matches(args, match) == most })
}

// narrowByCategory gives each untyped argument a category: strings if some candidate takes
// one there, or else the one that all candidates share. Preferred types then win within it.
func narrowByCategory(candidates []*overload, args []types.Type) []*overload {
	narrowed := candidates
	for i, arg := range args {
		if arg != types.Unknown {
			continue
		}
		fitting := filter(candidates, func(o *overload) bool { return o.param(i).category() == stringCategory })
		if len(fitting) == 0 {
			fitting = candidates
		}
		chosen, needPreferred := fitting[0].param(i).category(), false
		for _, o := range fitting {
			if o.param(i).category() != chosen {
				return candidates
			}
			needPreferred = needPreferred || o.param(i).preferred()
		}
		narrowed = filter(narrowed, func(o *overload) bool {
			return o.param(i).category() == chosen && o.param(i).preferred() == needPreferred
		})
	}
	if len(narrowed) == 0 {
		return candidates
	}
	return narrowed
}

// assumeKnownType gives every argument the type that the typed ones share, if they share one.
func assumeKnownType(args []types.Type) []types.Type {
	known := slices.Compact(filter(args, func(t types.Type) bool { return t != types.Unknown }))
	if len(known) != 1 {
		return nil
	}
	return slices.Repeat(known, len(args))
}

func filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func baseTypes(args []types.Type) []types.Type {
	bases := make([]types.Type, len(args))
	for i, arg := range args {
		bases[i] = arg.Base()
	}
	return bases
}

func typeList(args []types.Type) string {
	names := make([]string, len(args))
	for i, arg := range args {
		names[i] = arg.String()
	}
	return strings.Join(names, ", ")
}
