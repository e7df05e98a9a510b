package planner

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// parameterNames lists the functions that can be called with named arguments.
var parameterNames = map[string][]string{
	"make_interval":    {"years", "months", "weeks", "days", "hours", "mins", "secs"},
	"make_date":        {"year", "month", "day"},
	"make_timestamp":   {"year", "month", "mday", "hour", "min", "sec"},
	"make_timestamptz": {"year", "month", "mday", "hour", "min", "sec", "timezone"},
}

func isNamedArg(node ast.Expr) bool {
	_, named := node.(*ast.NamedArg)
	return named
}

// positionalArgs puts a call's named arguments in their places.
func positionalArgs(call *ast.Call) ([]ast.Expr, error) {
	names, first := parameterNames[call.Name], slices.IndexFunc(call.Args, isNamedArg)
	if names == nil || first < 0 {
		return call.Args, nil
	}
	args := slices.Clone(call.Args[:first])
	for _, node := range call.Args[first:] {
		arg, named := node.(*ast.NamedArg)
		if !named {
			return nil, errorAt(startOf(node), types.SyntaxError, "positional argument cannot follow named argument")
		}
		place := slices.Index(names, arg.Name)
		if place < first {
			return nil, errorAt(arg, types.UndefinedFunction, "function %s has no further argument named %q", call.Name, arg.Name)
		}
		if args = append(args, make([]ast.Expr, max(0, place+1-len(args)))...); args[place] != nil {
			return nil, errorAt(arg, types.SyntaxError, "argument name %q used more than once", arg.Name)
		}
		args[place] = arg.Value
	}
	for place, arg := range args {
		if arg != nil {
			continue
		}
		if call.Name != "make_interval" {
			return nil, errorAt(call, types.UndefinedFunction, "function %s needs the argument %q", call.Name, names[place])
		}
		args[place] = &ast.Literal{At: call.At, Kind: ast.Int4, Text: "0", Ordinal: -1}
	}
	return args, nil
}
