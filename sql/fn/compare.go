package fn

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// Integers of different widths, and floats, are compared as they are: a column needs no
// cast, so the comparison can be pushed down to storage.
func init() {
	declare(`
		{=,<>,<,<=,>,>=}({int2,int4,int8}, {int2,int4,int8}) bool
		{=,<>,<,<=,>,>=}({float4,float8}, {float4,float8}) bool
		{=,<>,<,<=,>,>=}($, $) bool for bool numeric text uuid bytea date timestamp timestamptz interval jsonb anyarray

		NOT(bool) bool
		IS {TRUE,NOT TRUE,FALSE,NOT FALSE}(bool) bool nonstrict
		IS {NULL,NOT NULL}(any) bool nonstrict
		IS {DISTINCT,NOT DISTINCT} FROM(any, any) bool nonstrict

		nullif(anyelement, any) anyelement nonstrict
		{greatest,least}(anycompatible...) anycompatible nonstrict
		{num_nulls,num_nonnulls}(any...) int4 nonstrict
	`)
	for _, symbol := range []string{"=", "<>", "<", "<=", ">", ">="} {
		forms[symbol] = resolveComparison
	}
	for _, symbol := range []string{"NOT", "IS TRUE", "IS NOT TRUE", "IS FALSE", "IS NOT FALSE"} {
		forms[symbol] = resolveBooleanTest
	}
	forms["IS DISTINCT FROM"], forms["IS NOT DISTINCT FROM"] = resolveDistinct, resolveDistinct
	forms["greatest"], forms["least"] = resolveExtreme, resolveExtreme
	forms["nullif"] = resolveNullIf
}

func resolveComparison(symbol string, args []types.Type) (*Signature, error) {
	sig, err := resolveOperator(symbol, args)
	if err == nil && !sig.Args[0].Elem().Ordered() {
		return nil, errUnordered(sig.Args[0])
	}
	return sig, err
}

func errUnordered(t types.Type) error {
	return types.Errorf(types.UndefinedFunction, "could not identify a comparison function for type %s", t.Elem())
}

func resolveBooleanTest(symbol string, args []types.Type) (*Signature, error) {
	if !coercible(args[0], types.Bool) {
		return nil, types.Errorf(types.DatatypeMismatch, "argument of %s must be type boolean, not type %s", symbol, args[0].Base())
	}
	return declared(symbol, []types.Type{types.Bool}, types.Bool), nil
}

func resolveDistinct(symbol string, args []types.Type) (*Signature, error) {
	equal, err := resolveComparison("=", args)
	if err != nil {
		return nil, err
	}
	sig := declared(symbol, equal.Args, types.Bool)
	sig.Volatility = equal.Volatility
	return sig, nil
}

func resolveNullIf(name string, args []types.Type) (*Signature, error) {
	if len(args) != 2 {
		return table(nil).resolve(name, args)
	}
	sig, err := resolveDistinct(name, args)
	if err != nil {
		return nil, err
	}
	// PostgreSQL compares dates and timestamps without a cast, so the first keeps its type.
	if first := args[0].Base(); first != sig.Args[0] && (first == types.Date || first == types.Timestamp) {
		sig.Args[0], sig.Volatility = first, Stable
	}
	sig.Result = sig.Args[0]
	return sig, nil
}

func resolveExtreme(name string, args []types.Type) (*Signature, error) {
	if len(args) == 0 {
		return table(nil).resolve(name, args)
	}
	construct := "GREATEST"
	if name == "least" {
		construct = "LEAST"
	}
	common, err := CommonType(construct, args)
	if err != nil {
		return nil, err
	}
	if !common.Elem().Ordered() {
		return nil, errUnordered(common)
	}
	return declared(name, slices.Repeat([]types.Type{common}, len(args)), common), nil
}
