package apply

import (
	"reflect"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/ast"
	"github.com/lookbackdb/lookback/sql/types"
)

// sortRelations puts each relation after its inputs, and otherwise keeps the order of the files.
func (d *declarations) sortRelations() error {
	unsorted, placed := d.relations, map[string]bool{}
	d.relations = nil
	var visit func(w written[*definition], path []string) error
	visit = func(w written[*definition], path []string) error {
		name := w.node.name.Name
		if placed[name] {
			return nil
		}
		path = append(path, name)
		for _, input := range w.node.inputs {
			if !d.declares(input.Name) || input.Schema != "" && input.Schema != "public" {
				continue
			}
			if start := slices.Index(path, input.Name); start >= 0 {
				circle := strings.Join(append(path[start:], input.Name), " reads ")
				return locate(w.file, types.Errorf(types.InvalidObjectDefinition, "the definitions go in a circle: %s", circle).At(input.Pos()))
			}
			if err := visit(d.byName[input.Name], path); err != nil {
				return err
			}
		}
		placed[name], d.relations = true, append(d.relations, w)
		return nil
	}
	for _, w := range unsorted {
		if err := visit(w, nil); err != nil {
			return err
		}
	}
	return nil
}

// namesIn returns the relations that a query names. It cannot be bound for that, since they may not exist yet.
func namesIn(query *ast.Query) []ast.Name {
	var f finder
	f.query(query, nil)
	return f.names
}

// finder walks a syntax tree. Each method is given the names that a WITH has taken there.
type finder struct{ names []ast.Name }

func (f *finder) query(q *ast.Query, taken []string) {
	if with := q.With; with != nil {
		outer := len(taken)
		taken = slices.Clone(taken)
		for _, table := range with.Tables {
			taken = append(taken, table.Name)
		}
		for i, table := range with.Tables {
			if with.Recursive {
				f.query(table.Query, taken)
			} else {
				f.query(table.Query, taken[:outer+i])
			}
		}
	}
	rest := *q
	rest.With = nil
	f.walk(reflect.ValueOf(rest), taken)
}

func (f *finder) walk(v reflect.Value, taken []string) {
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			return
		}
		switch node := v.Interface().(type) {
		case *ast.Query:
			f.query(node, taken)
			return
		case *ast.Table:
			if node.Schema != "" || node.Version != 0 || !slices.Contains(taken, node.Name.Name) {
				f.names = append(f.names, node.Name)
			}
		}
		f.walk(v.Elem(), taken)
	case reflect.Interface:
		f.walk(v.Elem(), taken)
	case reflect.Struct:
		for i := range v.NumField() {
			f.walk(v.Field(i), taken)
		}
	case reflect.Slice:
		for i := range v.Len() {
			f.walk(v.Index(i), taken)
		}
	}
}
