package plan

import (
	"reflect"

	"github.com/lookbackdb/lookback/catalog"
	"github.com/lookbackdb/lookback/sql/types"
)

// Same reports whether two bound plans differ in nothing but the names of their columns.
// It goes by reflection, so that a field added to any node counts without being listed here.
func Same(a, b Node) bool {
	return pairing{left: map[uintptr]uintptr{}, right: map[uintptr]uintptr{}}.same(reflect.ValueOf(a), reflect.ValueOf(b))
}

// pairing matches the columns and nodes of one plan with those of the other, as they are first met.
type pairing struct{ left, right map[uintptr]uintptr }

func (p pairing) same(a, b reflect.Value) bool {
	if a.Type() != b.Type() {
		return false
	}
	switch a.Kind() {
	case reflect.Interface, reflect.Pointer:
		if a.IsNil() || b.IsNil() {
			return a.IsNil() == b.IsNil()
		} else if a.Kind() == reflect.Pointer {
			return p.sameTarget(a, b)
		}
		return p.same(a.Elem(), b.Elem())
	case reflect.Struct:
		return p.sameParts(a, b, reflect.Value.NumField, reflect.Value.Field)
	case reflect.Slice:
		return p.sameParts(a, b, reflect.Value.Len, reflect.Value.Index)
	}
	return a.Equal(b)
}

func (p pairing) sameParts(a, b reflect.Value, count func(reflect.Value) int, part func(reflect.Value, int) reflect.Value) bool {
	same := count(a) == count(b)
	for i := 0; same && i < count(a); i++ {
		same = p.same(part(a, i), part(b, i))
	}
	return same
}

func (p pairing) sameTarget(a, b reflect.Value) bool {
	switch x := a.Interface().(type) {
	case *catalog.Relation:
		return x.ID == b.Interface().(*catalog.Relation).ID
	case *types.Vector:
		return sameValue(x, b.Interface().(*types.Vector))
	case *Column, Node:
		if p.left[a.Pointer()] != 0 || p.right[b.Pointer()] != 0 {
			return p.left[a.Pointer()] == b.Pointer()
		}
		p.left[a.Pointer()], p.right[b.Pointer()] = b.Pointer(), a.Pointer()
		if column, ok := x.(*Column); ok {
			return column.T == b.Interface().(*Column).T
		}
	}
	return p.same(a.Elem(), b.Elem())
}
