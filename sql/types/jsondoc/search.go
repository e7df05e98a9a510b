package jsondoc

import (
	"bytes"
	"strconv"
)

// Index reads a step of a path as a position in an array.
func Index(step []byte) (int, bool) {
	index, err := strconv.ParseInt(string(bytes.TrimLeft(step, " \t\n\v\f\r")), 10, 32)
	return int(index), err == nil
}

// Step returns the member of value that one step of a path names. It returns nil if there is none, or if value is nil.
func Step(value, step []byte) []byte {
	if value == nil {
		return nil
	}
	if KindOf(value) != Array {
		return Field(value, step)
	}
	if index, ok := Index(step); ok {
		return Element(value, index)
	}
	return nil
}

// IsNamed reports whether the member has the given key or, in an array, is that string.
func (m Members) IsNamed(name []byte) bool {
	if m.object {
		return Spells(m.Key, name)
	}
	return KindOf(m.Value) == String && Spells(m.Value, name)
}

// Has reports whether name is a key of an object, a string in an array, or the string that value is.
func Has(value, name []byte) bool {
	if KindOf(value).IsScalar() {
		return Members{Value: value}.IsNamed(name)
	}
	for members := Walk(value); members.Next(); {
		if members.IsNamed(name) {
			return true
		}
	}
	return false
}

// Contains is the @> of two jsonb values. Only at the top level does an array contain a bare scalar.
func Contains(whole, part []byte) bool {
	if KindOf(whole) == Array && KindOf(part).IsScalar() {
		return anyElementContains(whole, part)
	}
	return contains(whole, part)
}

func contains(whole, part []byte) bool {
	switch kind := KindOf(whole); {
	case kind != KindOf(part):
		return false
	case kind == Array:
		return arrayContains(whole, part)
	case kind == Object:
		return objectContains(whole, part)
	}
	return bytes.Equal(canonical(whole), canonical(part))
}

// canonical gives equal scalars equal text, by dropping a number's trailing zeros.
func canonical(scalar []byte) []byte {
	if KindOf(scalar) != Number || bytes.IndexByte(scalar, '.') < 0 {
		return scalar
	}
	return bytes.TrimSuffix(bytes.TrimRight(scalar, "0"), []byte("."))
}

// objectContains walks each object once, since their keys come in the same order.
func objectContains(whole, part []byte) bool {
	have := Walk(whole)
	for want := Walk(part); want.Next(); {
		for !bytes.Equal(have.Key, want.Key) {
			if !have.Next() {
				return false
			}
		}
		if !contains(have.Value, want.Value) {
			return false
		}
	}
	return true
}

func arrayContains(whole, part []byte) bool {
	// For a long list, a set of the elements saves searching the array for each.
	const longList = 256
	var present map[string]bool
	if len(part) > longList {
		present = map[string]bool{}
		for have := Walk(whole); have.Next(); {
			present[string(canonical(have.Value))] = true
		}
	}
	for want := Walk(part); want.Next(); {
		if !present[string(canonical(want.Value))] && !anyElementContains(whole, want.Value) {
			return false
		}
	}
	return true
}

func anyElementContains(array, part []byte) bool {
	for have := Walk(array); have.Next(); {
		if contains(have.Value, part) {
			return true
		}
	}
	return false
}
