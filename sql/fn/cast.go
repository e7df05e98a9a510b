package fn

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

// Coercion says where a cast is applied. Each level allows the casts of those before it.
type Coercion uint8

const (
	// Implicit casts fit arguments to a function.
	Implicit Coercion = iota
	// Assignment casts fit values to a column.
	Assignment
	// Explicit casts are written out.
	Explicit
)

// The Overload of each cast that needs no declaration.
const (
	// SameTypeCast changes at most the modifier.
	SameTypeCast = "anyelement::anyelement"
	// ToTextCast prints a value.
	ToTextCast = "any::text"
	// FromTextCast parses text or an untyped value.
	FromTextCast = "text::any"
	// ElementsCast casts each element of an array.
	ElementsCast = "anyarray::anyarray"
)

func init() {
	declare(`
		int2::{int4,int8} implicit preserving
		int4::int8 implicit preserving
		{int4,int8}::int2 assignment
		int8::int4 assignment
		{int2,int4,int8}::{float4,float8,numeric} implicit
		{float4,float8,numeric}::{int2,int4,int8} assignment
		float4::float8 implicit preserving
		float8::float4 assignment
		{float4,float8}::numeric assignment
		numeric::{float4,float8} implicit
		int4::bool explicit
		bool::int4 explicit preserving
		bool::{text,varchar} assignment
		varchar::text implicit preserving
		text::varchar implicit preserving
	`)
}

// ResolveCast returns the cast from one type to another, which applies the modifier of to.
// Equal types have a cast too, for which PreservesValue holds.
func ResolveCast(from, to types.Type, how Coercion) (*Signature, error) {
	cast, ok := findCast(from.Base(), to.Base())
	if !ok || cast.coercion > how {
		return nil, types.Errorf(types.CannotCoerce, "cannot cast type %s to %s", from.Base(), to.Base())
	}
	sig := cast.signature([]types.Type{from}, to)
	sig.Name, sig.Strict = AssignName, true
	if how == Explicit {
		sig.Name = CastName
	}
	return sig, nil
}

// PreservesValue reports whether sig is a cast that leaves every value as a vector
// holds it, so that its argument can stand for its result.
func PreservesValue(sig *Signature) bool {
	if sig.Name != CastName && sig.Name != AssignName {
		return false
	}
	from, to := sig.Args[0], sig.Result
	cast, _ := findCast(from.Base(), to.Base())
	return from == to || cast.preserving && to.Mod == 0
}

func coercible(from, to types.Type) bool {
	cast, ok := findCast(from.Base(), to.Base())
	return ok && cast.coercion == Implicit
}

func findCast(from, to types.Type) (overload, bool) {
	if from == to {
		return overload{key: SameTypeCast, preserving: true}, true
	}
	for _, cast := range scalars[CastName] {
		if cast.params[0].t == from && cast.result.t == to {
			return *cast, true
		}
	}
	var cast overload
	if from.Kind == types.KindTimestampTZ || to.Kind == types.KindTimestampTZ {
		cast.volatility = Stable
	}
	switch {
	case from.Array && to.Array:
		element, ok := findCast(from.Elem(), to.Elem())
		return overload{key: ElementsCast, coercion: element.coercion, volatility: element.volatility}, ok
	case from == types.Unknown:
		cast.key, cast.coercion = FromTextCast, Implicit
	case categoryOf(to) == stringCategory:
		cast.key, cast.coercion = ToTextCast, Assignment
	case categoryOf(from) == stringCategory:
		cast.key, cast.coercion = FromTextCast, Explicit
	}
	return cast, cast.key != ""
}

// castFunctions are the type names that can be called as functions.
var castFunctions = []string{
	"bool", "int2", "int4", "int8", "float4", "float8", "numeric", "text", "varchar", "uuid", "bytea",
	"date", "timestamp", "timestamptz", "interval", "json", "jsonb",
}

func functionStyleCast(name string, args []types.Type) *Signature {
	if len(args) != 1 || !slices.Contains(castFunctions, name) {
		return nil
	}
	cast, err := ResolveCast(args[0], parseParam(name).t, Explicit)
	if err != nil {
		return nil
	}
	return cast
}
