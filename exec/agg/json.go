package agg

import (
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

func (c *call) toJSON(t types.Type) (*function, error) {
	return c.function(fn.Resolve("to_json", []types.Type{t}))
}

func jsonValue(v *types.Vector, row int) []byte {
	if v.IsNull(row) {
		return []byte("null")
	}
	return v.Bytes(row)
}

func newJSONAgg(c *call) (Func, error) {
	toJSON, err := c.toJSON(c.Args[0])
	parse := types.TextParser(c.Result)
	var text []byte
	return sequenceFunc(c, least, allRows, func(args []*types.Vector, out *types.Vector) error {
		values, err := toJSON.apply(args[0])
		if err != nil {
			return err
		}
		text = append(text[:0], '[')
		for row := range values.Len() {
			if row > 0 {
				text = append(text, ", "...)
				// PostgreSQL starts each array on a line of its own.
				if c.Args[0].Array && !values.IsNull(row) {
					text = append(text, "\n "...)
				}
			}
			text = append(text, jsonValue(values, row)...)
		}
		text = append(text, ']')
		return parse(out, text, nil)
	}), err
}

func newObjectAgg(c *call) (Func, error) {
	if t := c.Args[0]; t.Array || t.Kind == types.KindJSON || t.Kind == types.KindJSONB {
		return Func{}, types.Errorf(types.InvalidParameterValue, "key value must be scalar, not array, composite, or json")
	}
	keyToJSON, err := c.toJSON(c.Args[0])
	if err != nil {
		return Func{}, err
	}
	toJSON, err := c.toJSON(c.Args[1])
	object := newObjectWriter(c.Result)
	return sequenceFunc(c, least, allRows, func(args []*types.Vector, out *types.Vector) error {
		keys, err := keyToJSON.apply(args[0])
		if err != nil {
			return err
		}
		values, err := toJSON.apply(args[1])
		if err != nil {
			return err
		}
		object.reset()
		for row := range keys.Len() {
			if keys.IsNull(row) {
				return errNullKey(c.Result)
			}
			key := keys.Bytes(row)
			if jsondoc.KindOf(key) == jsondoc.String {
				key = jsondoc.Text(key)
			}
			object.add(key, jsonValue(values, row))
		}
		return object.appendTo(out)
	}), err
}

func errNullKey(t types.Type) error {
	if t.Kind == types.KindJSONB {
		return types.Errorf(types.InvalidParameterValue, "field name must not be null")
	}
	return types.Errorf(types.NullValueNotAllowed, "null value not allowed for object key")
}

// objectWriter spells an object as json_object_agg does. For jsonb, the parser then normalises it.
type objectWriter struct {
	parse types.Parser
	text  []byte
}

func newObjectWriter(t types.Type) *objectWriter { return &objectWriter{parse: types.TextParser(t)} }

func (w *objectWriter) reset() { w.text = append(w.text[:0], '{') }

// add takes a key as plain text and a value as JSON.
func (w *objectWriter) add(key, value []byte) {
	if len(w.text) > 1 {
		w.text = append(w.text, ',')
	}
	w.text = jsondoc.AppendQuoted(append(w.text, ' '), key)
	w.text = append(append(w.text, " : "...), value...)
}

func (w *objectWriter) appendTo(out *types.Vector) error {
	w.text = append(w.text, " }"...)
	return w.parse(out, w.text, nil)
}
