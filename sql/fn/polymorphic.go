package fn

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
)

type polymorphism uint8

const (
	concrete polymorphism = iota
	// anyType takes each argument as it is, and an untyped one as text.
	anyType
	// These three agree on one element type exactly.
	anyElement
	anyNonArray
	anyArray
	// These two are coerced to their common element type.
	anyCompatible
	anyCompatibleArray
)

var polymorphisms = map[string]polymorphism{
	"any": anyType, "anyelement": anyElement, "anynonarray": anyNonArray, "anyarray": anyArray,
	"anycompatible": anyCompatible, "anycompatiblearray": anyCompatibleArray,
}

// param is a declared argument or result: the type t, unless it is polymorphic.
type param struct {
	t    types.Type
	poly polymorphism
}

func (p param) is(t types.Type) bool { return p.poly == concrete && p.t == t }

func (p param) category() category {
	if p.poly != concrete {
		return pseudoCategory
	}
	return categoryOf(p.t)
}

func (p param) preferred() bool { return p.poly == concrete && preferred(p.t) }

// binding is what the polymorphic parameters of one call stand for.
type binding struct{ element, compatible types.Type }

// bind reports whether the arguments can be passed with implicit casts alone.
func (o *overload) bind(args []types.Type) (b binding, ok bool) {
	var compatible []types.Type
	nonArray := false
	for i, arg := range args {
		p := o.param(i)
		nonArray = nonArray || p.poly == anyNonArray
		if arg == types.Unknown {
			continue
		}
		if p.poly == anyArray || p.poly == anyCompatibleArray {
			if !arg.Array {
				return b, false
			}
			arg = arg.Elem()
		}
		switch p.poly {
		case concrete:
			if !coercible(arg, p.t) {
				return b, false
			}
		case anyElement, anyNonArray, anyArray:
			if b.element != types.Unknown && b.element != arg {
				return b, false
			}
			b.element = arg
		case anyCompatible, anyCompatibleArray:
			compatible = append(compatible, arg)
		}
	}
	var err error
	b.compatible, err = CommonType("argument", compatible)
	return b, err == nil && (!nonArray || !b.element.Array)
}

// instantiate gives every parameter of an overload that accepts args its concrete type.
func (o *overload) instantiate(args []types.Type) (*Signature, error) {
	b, _ := o.bind(args)
	coerced := slices.Clone(args)
	for i, arg := range args {
		var err error
		if coerced[i], err = b.resolve(o.param(i), arg); err != nil {
			return nil, err
		}
	}
	result, err := b.resolve(o.result, types.Unknown)
	if err != nil {
		return nil, err
	}
	return o.signature(coerced, result), nil
}

func (b binding) resolve(p param, arg types.Type) (types.Type, error) {
	t := b.element
	switch p.poly {
	case concrete:
		return p.t, nil
	case anyType:
		if arg == types.Unknown {
			return types.Text, nil
		}
		return arg, nil
	case anyCompatible, anyCompatibleArray:
		t = b.compatible
	}
	switch {
	case t == types.Unknown:
		return t, types.Errorf(types.DatatypeMismatch, "could not determine polymorphic type because input has type unknown")
	case p.poly != anyArray && p.poly != anyCompatibleArray:
		return t, nil
	case t.Array:
		return t, types.Unsupported("a multidimensional array")
	}
	return types.ArrayOf(t), nil
}
