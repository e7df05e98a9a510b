package grammar

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
)

// show prints a tree on one line, leaving out ordinals and fields with zero values. It gives the
// offsets of the nodes that located accepts.
func show(node any, located func(ast.Node) bool) string {
	return showValue(reflect.ValueOf(node), located)
}

func nowhere(ast.Node) bool { return false }

func showValue(v reflect.Value, located func(ast.Node) bool) string {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return "nil"
		}
		return showValue(v.Elem(), located)
	case reflect.Slice:
		items := make([]string, v.Len())
		for i := range items {
			items[i] = showValue(v.Index(i), located)
		}
		return "[" + strings.Join(items, " ") + "]"
	case reflect.String:
		return fmt.Sprintf("%q", v.String())
	case reflect.Struct:
		return showStruct(v, located)
	}
	return fmt.Sprint(v.Interface())
}

func showStruct(v reflect.Value, located func(ast.Node) bool) string {
	if literal, ok := v.Interface().(ast.Literal); ok {
		return fmt.Sprintf("%s(%q)", []string{"null", "bool", "string", "int4", "int8", "numeric"}[literal.Kind], literal.Text)
	}
	var fields []string
	for field, value := range v.Fields() {
		switch {
		case field.Name == "At", value.IsZero(), value.Kind() == reflect.Slice && value.Len() == 0:
		case value.Kind() == reflect.Bool:
			fields = append(fields, field.Name)
		case field.Name == "Name":
			fields = append(fields, showValue(value, located))
		default:
			fields = append(fields, field.Name+":"+showValue(value, located))
		}
	}
	name := v.Type().Name()
	if node, ok := v.Interface().(ast.Node); ok && located(node) {
		name += fmt.Sprintf("@%d", node.Pos())
	}
	return name + "{" + strings.Join(fields, " ") + "}"
}

// visit calls f with every node of type T in a tree.
func visit[T any](v reflect.Value, f func(*T)) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if !v.IsNil() {
			visit(v.Elem(), f)
		}
	case reflect.Slice:
		for i := range v.Len() {
			visit(v.Index(i), f)
		}
	case reflect.Struct:
		if node, ok := v.Addr().Interface().(*T); ok {
			f(node)
		}
		for _, field := range v.Fields() {
			visit(field, f)
		}
	}
}
