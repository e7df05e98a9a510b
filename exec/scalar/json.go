package scalar

import (
	"bytes"
	"strings"

	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

func init() {
	register("json::jsonb", stateful(parseValue))
	register("jsonb::json", identity)
	register("jsonb::{bool,int2,int4,int8,float4,float8,numeric}", perRow(castJSONScalar))

	register("{->,->>}({json,jsonb}, text)", selectJSON(func(c *call, value []byte) []byte {
		return jsondoc.Field(value, c.args[1].Bytes(c.row))
	}))
	register("{->,->>}({json,jsonb}, int4)", selectJSON(func(c *call, value []byte) []byte {
		index := int(c.intOr(1, 0))
		if c.sig.Args[0].Kind == types.KindJSONB && jsondoc.KindOf(value).IsScalar() && (index == 0 || index == -1) {
			return value // PostgreSQL holds a lone scalar as an array of one, and it shows here
		}
		return jsondoc.Element(value, index)
	}))
	register("jsonb_subscript(jsonb, int4)", selectJSON(func(c *call, value []byte) []byte {
		var buffer [12]byte
		return jsondoc.Step(value, types.DecimalFromInt(c.intOr(1, 0)).AppendString(buffer[:0]))
	}))
	register("jsonb_subscript(jsonb, text)\n{$_extract_path,$_extract_path_text}($, text...) for json jsonb",
		selectJSON(func(c *call, value []byte) []byte {
			for _, step := range c.args[1:] {
				value = jsondoc.Step(value, step.Bytes(c.row))
			}
			return value
		}))
	register("{#>,#>>}({json,jsonb}, text[])", withTextArray(func(path *textArray) factory {
		return selectJSON(func(c *call, value []byte) []byte {
			for _, step := range path.load(c) {
				if step == nil {
					return nil
				}
				value = jsondoc.Step(value, step)
			}
			return value
		})
	}))
	register("$_typeof($) for json jsonb", pure1(func(document []byte) string { return jsondoc.KindOf(jsondoc.Trim(document)).String() }))
	register("$_array_length($) for json jsonb", unary(jsonArrayLength))
	registerSet("{$_array_elements,$_array_elements_text,$_object_keys}($) for json jsonb", jsonMembers)

	register("@>(jsonb, jsonb)", pure2(jsondoc.Contains))
	register("<@(jsonb, jsonb)", pure2(func(part, whole []byte) bool { return jsondoc.Contains(whole, part) }))
	register("{?,jsonb_exists}(jsonb, text)", pure2(jsondoc.Has))
	register("{?|,?&}(jsonb, text[])", withTextArray(hasNames))
}

// textArray unpacks a second argument of type text[].
type textArray struct {
	elements *types.Vector
	items    [][]byte
}

func withTextArray(build func(*textArray) factory) factory {
	return stateful(func(*fn.Signature) factory { return build(&textArray{elements: types.NewVector(types.Text)}) })
}

// load returns the elements, of which only NULLs are nil. They last until the next call.
func (a *textArray) load(c *call) [][]byte {
	a.elements.Reset()
	types.AppendElements(a.elements, c.args[1].Bytes(c.row))
	a.items = a.items[:0]
	for i := range a.elements.Len() {
		item := a.elements.Bytes(i)
		if a.elements.IsNull(i) {
			item = nil
		} else if item == nil {
			item = []byte{}
		}
		a.items = append(a.items, item)
	}
	return a.items
}

// selectJSON lifts a function that picks a part of the first argument, or nil.
func selectJSON(pick func(c *call, value []byte) []byte) factory {
	return perRow(func(c *call) error {
		return appendJSONPart(c.out, pick(c, jsondoc.Trim(c.args[0].Bytes(c.row))))
	})
}

// appendJSONPart appends a value as it is or, to a text vector, with a string unquoted and null as NULL.
func appendJSONPart(out *types.Vector, value []byte) error {
	asText := out.Type.Kind == types.KindText
	switch {
	case value == nil || asText && jsondoc.KindOf(value) == jsondoc.Null:
		out.AppendNull()
		return nil
	case !asText || jsondoc.KindOf(value) != jsondoc.String:
		return out.AppendChecked(append(out.Data, value...))
	case bytes.Contains(value, []byte(`\u`)): // json allows escapes that text cannot hold
		if err := types.CheckJSON(value, true); err != nil {
			return err
		}
	}
	return out.AppendChecked(jsondoc.AppendUnquoted(out.Data, value))
}

func errJSONShape(format string, args ...any) error {
	return types.Errorf(types.InvalidParameterValue, format, args...)
}

func castJSONScalar(c *call) error {
	value, to := c.args[0].Bytes(c.row), c.sig.Result
	switch kind := jsondoc.KindOf(value); {
	case kind == jsondoc.Null:
		return errNull
	case kind == jsondoc.Boolean && to.Kind == types.KindBool:
		c.out.AppendBool(value[0] == 't')
		return nil
	case kind == jsondoc.Number && to.Kind == types.KindBool:
		return errJSONShape("cannot cast jsonb numeric to type %s", to)
	case kind != jsondoc.Number:
		return errJSONShape("cannot cast jsonb %s to type %s", kind, to)
	case to.Layout() != types.LayoutInt:
		return types.TextParser(to)(c.out, value, nil)
	}
	d, _ := types.ParseDecimal(value) // checked when the document was read
	x, err := decimalToInt(d, to)
	if err == nil {
		c.out.AppendInt(x)
	}
	return err
}

func jsonArrayLength(_ *call, document []byte) (int64, error) {
	switch value := jsondoc.Trim(document); jsondoc.KindOf(value) {
	case jsondoc.Array:
		return int64(jsondoc.Len(value)), nil
	case jsondoc.Object:
		return 0, errJSONShape("cannot get array length of a non-array")
	}
	return 0, errJSONShape("cannot get array length of a scalar")
}

func jsonMembers(sig *fn.Signature) SetKernel {
	want := jsondoc.Array
	if strings.HasSuffix(sig.Name, "_keys") {
		want = jsondoc.Object
	}
	return func(_ *Env, args []*types.Vector, row int) (generator, error) {
		value := jsondoc.Trim(args[0].Bytes(row))
		if kind := jsondoc.KindOf(value); kind != want {
			return nil, errNoMembers(sig.Name, kind)
		}
		members := jsondoc.Walk(value)
		more := members.Next()
		return func(out *types.Vector, limit int) (_ bool, err error) {
			for ; more && limit > 0 && err == nil; more, limit = members.Next(), limit-1 {
				if want == jsondoc.Object {
					err = appendJSONPart(out, members.Key)
				} else {
					err = appendJSONPart(out, members.Value)
				}
			}
			return more, err
		}, nil
	}
}

func errNoMembers(function string, kind jsondoc.Kind) error {
	given := "a scalar"
	if !kind.IsScalar() {
		given = "an " + kind.String()
	}
	if strings.HasPrefix(function, "jsonb_array") {
		return errJSONShape("cannot extract elements from %s", given)
	}
	return errJSONShape("cannot call %s on %s", function, given)
}

// hasNames looks for any, or with ?& all, of the names. It ignores NULLs.
func hasNames(names *textArray) factory {
	return unary(func(c *call, value []byte) (bool, error) {
		needAll := c.sig.Name == "?&"
		for _, name := range names.load(c) {
			if name != nil && jsondoc.Has(value, name) != needAll {
				return !needAll, nil
			}
		}
		return needAll, nil
	})
}
