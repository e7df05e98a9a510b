package types

import (
	"bytes"
	"cmp"
)

// Comparer returns the function that orders two rows of an ordered type, neither NULL.
// The order is PostgreSQL's, with text compared by bytes.
func Comparer(t Type) func(a *Vector, i int, b *Vector, j int) int {
	switch {
	case t.Layout() == LayoutInt:
		return func(a *Vector, i int, b *Vector, j int) int { return cmp.Compare(a.Ints[i], b.Ints[j]) }
	case t.Layout() == LayoutFloat:
		return func(a *Vector, i int, b *Vector, j int) int { return CompareFloats(a.Floats[i], b.Floats[j]) }
	case t.Array:
		return func(a *Vector, i int, b *Vector, j int) int { return compareArrays(t.Elem(), a.Bytes(i), b.Bytes(j)) }
	case KeyIsExact(t):
		return func(a *Vector, i int, b *Vector, j int) int { return bytes.Compare(a.Bytes(i), b.Bytes(j)) }
	}
	return func(a *Vector, i int, b *Vector, j int) int { return compareStored(t.Kind, a.Bytes(i), b.Bytes(j)) }
}

// CompareFloats orders floats with NaN greatest and equal to itself, and -0 equal to 0.
func CompareFloats(x, y float64) int {
	// cmp.Compare puts NaN first; negating both sides moves it to the other end.
	return cmp.Compare(-y, -x)
}

func compareStored(kind Kind, a, b []byte) int {
	switch kind {
	case KindNumeric:
		return DecodeDecimal(a).Cmp(DecodeDecimal(b))
	case KindInterval:
		return DecodeInterval(a).Cmp(DecodeInterval(b))
	case KindJSONB:
		if bytes.Equal(a, b) {
			return 0
		}
		return bytes.Compare(appendJSONBKey(nil, a), appendJSONBKey(nil, b))
	}
	return bytes.Compare(a, b)
}

// compareArrays orders by the first elements that differ, with NULL greatest, and then by length.
func compareArrays(elementType Type, a, b []byte) int {
	left, right := readArray(elementType, a), readArray(elementType, b)
	for range min(left.length, right.length) {
		order := 0
		switch x, y := left.next(), right.next(); {
		case x.null && y.null:
		case x.null:
			order = 1
		case y.null:
			order = -1
		case left.layout == LayoutInt:
			order = cmp.Compare(x.integer, y.integer)
		case left.layout == LayoutFloat:
			order = CompareFloats(x.float, y.float)
		default:
			order = compareStored(elementType.Kind, x.bytes, y.bytes)
		}
		if order != 0 {
			return order
		}
	}
	return cmp.Compare(left.length, right.length)
}
