package scalar

import (
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

func init() {
	register("{to_json,to_jsonb}(anyelement)\narray_to_json(anyarray)", fromArguments(func(c *call, dst []byte, formats []types.Formatter) ([]byte, error) {
		return formats[0](dst, c.args[0], c.row, c.zone()), nil
	}))
	register("{$_build_array,$_build_object}(any...?) for json jsonb", fromArguments(buildContainer))
}

// writeJSON lifts a function that appends JSON text to dst. The text is then read as the
// result's type, which puts jsonb in order and holds either type to its limits.
func writeJSON(write func(c *call, dst []byte) ([]byte, error)) factory {
	return stateful(func(sig *fn.Signature) factory {
		parse := types.TextParser(sig.Result)
		var text []byte
		return perRow(func(c *call) (err error) {
			if text, err = write(c, text[:0]); err != nil {
				return err
			}
			return parse(c.out, text, nil)
		})
	})
}

func fromArguments(write func(c *call, dst []byte, formats []types.Formatter) ([]byte, error)) factory {
	return stateful(func(sig *fn.Signature) factory {
		formats := make([]types.Formatter, len(sig.Args))
		for i, t := range sig.Args {
			formats[i] = JSONFormatter(t)
		}
		return writeJSON(func(c *call, dst []byte) ([]byte, error) { return write(c, dst, formats) })
	})
}

func buildContainer(c *call, dst []byte, formats []types.Formatter) (_ []byte, err error) {
	brackets, object := "[]", strings.HasSuffix(c.sig.Name, "object")
	if object {
		if brackets = "{}"; len(c.args)%2 != 0 {
			return nil, errJSONShape("argument list must have even number of elements")
		}
	}
	dst = append(dst, brackets[0])
	for i, arg := range c.args {
		if !object || i%2 == 0 {
			dst = jsondoc.AppendComma(dst)
		}
		start := len(dst)
		dst = formats[i](dst, arg, c.row, c.zone())
		if object && i%2 == 0 {
			if err := checkJSONKey(c, i); err != nil {
				return nil, err
			}
			if dst[start] != '"' { // a number or a boolean, which needs no escapes
				dst = append(append(dst[:start+1], dst[start:]...), '"')
				dst[start] = '"'
			}
			dst = append(dst, " : "...)
		}
		if err := c.fits(len(dst)); err != nil {
			return nil, err
		}
	}
	return append(dst, brackets[1]), nil
}

func checkJSONKey(c *call, arg int) error {
	switch t := c.sig.Args[arg]; {
	case c.args[arg].IsNull(c.row) && c.sig.Result == types.JSON:
		return types.Errorf(types.NullValueNotAllowed, "null value not allowed for object key")
	case c.args[arg].IsNull(c.row):
		return errJSONShape("argument %d: key must not be null", arg+1)
	case t.Array || t.Kind == types.KindJSON || t.Kind == types.KindJSONB:
		return errJSONShape("key value must be scalar, not array, composite, or json")
	}
	return nil
}

// JSONFormatter writes a value, or NULL, as to_json does. It keeps scratch memory.
func JSONFormatter(t types.Type) types.Formatter {
	format := jsonValueFormatter(t)
	return func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		if v.IsNull(row) {
			return append(dst, "null"...)
		}
		return format(dst, v, row, zone)
	}
}

func jsonValueFormatter(t types.Type) types.Formatter {
	if t.Array {
		return jsonArrayFormatter(t.Elem())
	}
	format := types.TextFormatter(t)
	var text []byte
	return func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		switch t.Kind {
		case types.KindJSON, types.KindJSONB:
			return append(dst, v.Bytes(row)...)
		case types.KindBool:
			return append(dst, [...]string{"false", "true"}[v.Ints[row]]...)
		case types.KindTimestamp:
			text = types.AppendTimestamp(text[:0], v.Ints[row], nil, 'T')
		case types.KindTimestampTZ:
			text = types.AppendTimestamp(text[:0], v.Ints[row], zone, 'T')
		case types.KindInt2, types.KindInt4, types.KindInt8, types.KindFloat4, types.KindFloat8, types.KindNumeric:
			// JSON has no NaN or Infinity, so those become strings.
			if text = format(text[:0], v, row, zone); text[len(text)-1] <= '9' {
				return append(dst, text...)
			}
		default:
			text = format(text[:0], v, row, zone)
		}
		return jsondoc.AppendQuoted(dst, text)
	}
}

func jsonArrayFormatter(elementType types.Type) types.Formatter {
	elements, format := types.NewVector(elementType), JSONFormatter(elementType)
	return func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		elements.Reset()
		types.AppendElements(elements, v.Bytes(row))
		dst = append(dst, '[')
		for i := range elements.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			dst = format(dst, elements, i, zone)
		}
		return append(dst, ']')
	}
}
