package scalar

import (
	"slices"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

func init() {
	register("||(jsonb, jsonb)", writeJSON(func(c *call, dst []byte) ([]byte, error) {
		return jsondoc.AppendJoined(dst, c.args[0].Bytes(c.row), c.args[1].Bytes(c.row)), nil
	}))
	register("-(jsonb, text)", unary(func(c *call, value []byte) ([]byte, error) {
		return deleteNames(c, value, c.args[1].Bytes(c.row))
	}))
	register("-(jsonb, text[])", withTextArray(func(names *textArray) factory {
		return unary(func(c *call, value []byte) ([]byte, error) {
			return deleteNames(c, value, slices.DeleteFunc(names.load(c), func(name []byte) bool { return name == nil })...)
		})
	}))
	register("-(jsonb, int4)", binary(deleteElement))
	register("#-(jsonb, text[])\njsonb_set(jsonb, text[], jsonb, bool?)", withTextArray(editPath))
	register("jsonb_strip_nulls(jsonb)", unary(func(c *call, value []byte) ([]byte, error) {
		return jsondoc.AppendWithoutNulls(c.buffer(), value), nil
	}))
	register("jsonb_pretty(jsonb)", unary(func(c *call, value []byte) ([]byte, error) {
		return jsondoc.AppendIndented(c.buffer(), value, types.MaxValueBytes), nil
	}))
}

func deleteNames(c *call, value []byte, names ...[]byte) ([]byte, error) {
	if jsondoc.KindOf(value).IsScalar() {
		return nil, errJSONShape("cannot delete from scalar")
	}
	return jsondoc.AppendFiltered(c.buffer(), value, func(_ int, member jsondoc.Members) bool {
		return !slices.ContainsFunc(names, member.IsNamed)
	}), nil
}

func deleteElement(c *call, value []byte, index int64) ([]byte, error) {
	switch kind := jsondoc.KindOf(value); {
	case kind.IsScalar():
		return nil, errJSONShape("cannot delete from scalar")
	case kind == jsondoc.Object:
		return nil, errJSONShape("cannot delete from object using integer index")
	case index < 0:
		index += int64(jsondoc.Len(value))
	}
	return jsondoc.AppendFiltered(c.buffer(), value, func(i int, _ jsondoc.Members) bool { return int64(i) != index }), nil
}

// pathEdit replaces the value at the end of a path, or deletes it if there is no replacement.
type pathEdit struct {
	path        [][]byte
	replacement []byte
	// create adds the last step if it is missing.
	create bool
}

func editPath(path *textArray) factory {
	return writeJSON(func(c *call, dst []byte) ([]byte, error) {
		value := c.args[0].Bytes(c.row)
		edit := pathEdit{path: path.load(c), replacement: c.bytesOr(2, nil)}
		edit.create = edit.replacement != nil && c.intOr(3, 1) != 0
		switch scalar := jsondoc.KindOf(value).IsScalar(); {
		case scalar && edit.replacement == nil:
			return nil, errJSONShape("cannot delete path in scalar")
		case scalar:
			return nil, errJSONShape("cannot set path in scalar")
		case len(edit.path) == 0 || len(value) == len("[]") && !edit.create:
			return append(dst, value...), nil
		}
		return edit.apply(dst, value, 0)
	})
}

// apply adds value to dst with the steps from level on carried out. The result may need its keys sorted.
func (e *pathEdit) apply(dst, value []byte, level int) (_ []byte, err error) {
	step, kind, last := e.path[level], jsondoc.KindOf(value), level == len(e.path)-1
	if step == nil {
		return nil, types.Errorf(types.NullValueNotAllowed, "path element at position %d is null", level+1)
	}
	if kind.IsScalar() {
		return append(dst, value...), nil
	}
	index, isIndex := jsondoc.Index(step)
	if kind == jsondoc.Array && !isIndex {
		return nil, types.Errorf(types.InvalidTextRepresentation, `path element at position %d is not an integer: "%s"`, level+1, step)
	}
	if kind == jsondoc.Array && index < 0 {
		index += jsondoc.Len(value)
	}
	dst = append(dst, value[0])
	missing := last && e.create
	if missing && kind == jsondoc.Array && index < 0 {
		dst, missing = append(dst, e.replacement...), false
	}
	members := jsondoc.Walk(value)
	for i := 0; err == nil && members.Next(); i++ {
		switch onPath := kind == jsondoc.Array && i == index || kind == jsondoc.Object && members.IsNamed(step); {
		case !onPath:
			dst = jsondoc.AppendMember(dst, members.Key, members.Value)
		case !last:
			dst, err = e.apply(jsondoc.AppendMember(dst, members.Key, nil), members.Value, level+1)
		case e.replacement != nil:
			dst, missing = jsondoc.AppendMember(dst, members.Key, e.replacement), false
		}
	}
	if missing {
		var key []byte
		if kind == jsondoc.Object {
			key = jsondoc.AppendQuoted(nil, step)
		}
		dst = jsondoc.AppendMember(dst, key, e.replacement)
	}
	return append(dst, value[len(value)-1]), err
}
