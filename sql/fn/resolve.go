package fn

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// forms holds the functions and operators whose types follow a rule of their own, such as
// NULLIF. Each is still declared, and returns a signature made from its declaration.
var forms = map[string]func(name string, args []types.Type) (*Signature, error){}

// declared returns the signature, for the given types, of a form that has one declaration.
func declared(name string, args []types.Type, result types.Type) *Signature {
	return scalars[name][0].signature(args, result)
}

// Resolve picks the overload of a function for arguments of the given types.
// A type's internal name, as in float8(x), is an explicit cast.
func Resolve(name string, args []types.Type) (*Signature, error) {
	if isOperator(name) || name == CastName {
		return table(nil).resolve(name, args)
	}
	if form, ok := forms[name]; ok {
		return form(name, args)
	}
	if cast := functionStyleCast(name, args); cast != nil {
		return cast, nil
	}
	if scalars[name] == nil && slices.Contains(absentFunctions, name) {
		return nil, types.Unsupported("the function " + name)
	}
	return scalars.resolve(name, args)
}

// absentFunctions are those of PostgreSQL that a query may well try, and that should not be mistaken for a typing error.
var absentFunctions = []string{
	"convert", "currval", "lastval", "nextval", "normalize", "parse_ident", "plainto_tsquery", "setseed",
	"setval", "to_ascii", "to_number", "to_tsquery", "to_tsvector", "unistr",
}

func isOperator(name string) bool { return name == "" || name[0] < 'a' || name[0] > 'z' }

// ResolveOperator picks the overload of an infix operator or, given one argument, a prefix one.
func ResolveOperator(symbol string, args []types.Type) (*Signature, error) {
	if form, ok := forms[symbol]; ok {
		return form(symbol, args)
	}
	return resolveOperator(symbol, args)
}

func resolveOperator(symbol string, args []types.Type) (*Signature, error) {
	args = baseTypes(args)
	// An untyped operand is first taken to have the type of the other.
	if exact := exactMatch(scalars[symbol], assumeKnownType(args)); exact != nil {
		return exact.instantiate(args)
	}
	best := choose(scalars[symbol], args)
	if len(best) == 1 {
		return best[0].instantiate(args)
	}
	call := symbol + " " + args[len(args)-1].String()
	hint := "No operator matches the given name and argument type. You might need to add an explicit type cast."
	if len(args) == 2 {
		call = args[0].String() + " " + call
		hint = "No operator matches the given name and argument types. You might need to add explicit type casts."
	}
	if len(best) == 0 {
		return nil, types.Errorf(types.UndefinedFunction, "operator does not exist: %s", call).WithHint("%s", hint)
	}
	return nil, types.Errorf(types.AmbiguousFunction, "operator is not unique: %s", call).
		WithHint("Could not choose a best candidate operator. You might need to add explicit type casts.")
}
