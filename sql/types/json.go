package types

import (
	"bytes"
	"slices"
	"time"

	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// A json value is stored as the text that was given. A jsonb value is stored as the text that
// PostgreSQL prints for it, so output is a copy and every part of it is a jsonb value too.

func parseJSON(dst *Vector, src []byte, _ *time.Location) error {
	if err := CheckJSON(src, false); err != nil {
		return err
	}
	return parseRaw(dst, src, nil)
}

func parseJSONB(dst *Vector, src []byte, _ *time.Location) error {
	if err := CheckJSON(src, true); err != nil {
		return err
	}
	data, err := appendNormalized(dst.Data, jsondoc.Trim(src), len(dst.Data)+MaxValueBytes)
	if err != nil {
		return err
	}
	return dst.AppendChecked(data)
}

// appendNormalized adds the jsonb form of a value. It stops once dst passes limit,
// since a few bytes of exponent can spell a very long number.
func appendNormalized(dst, value []byte, limit int) (_ []byte, err error) {
	if len(dst) > limit {
		return nil, errTooLong(MaxValueBytes + 1)
	}
	switch jsondoc.KindOf(value) {
	case jsondoc.Number:
		d, err := ParseDecimal(value)
		return d.AppendString(dst), err
	case jsondoc.String:
		return appendNormalizedString(dst, value), nil
	case jsondoc.Object:
		return appendNormalizedObject(dst, value, limit)
	case jsondoc.Array:
		dst = append(dst, '[')
		for members := jsondoc.Walk(value); members.Next() && err == nil; {
			dst, err = appendNormalized(jsondoc.AppendComma(dst), members.Value, limit)
		}
		return append(dst, ']'), err
	}
	return append(dst, value...), nil
}

func appendNormalizedString(dst, quoted []byte) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return append(dst, quoted...)
	}
	return jsondoc.AppendQuoted(dst, jsondoc.Text(quoted))
}

// appendNormalizedObject sorts the members, and keeps the last of those that share a key.
func appendNormalizedObject(dst, object []byte, limit int) (_ []byte, err error) {
	type member struct{ name, value []byte }
	var buffer [16]member
	members := buffer[:0]
	for walk := jsondoc.Walk(object); walk.Next(); {
		members = append(members, member{jsondoc.Text(walk.Key), walk.Value})
	}
	slices.SortStableFunc(members, func(a, b member) int { return jsondoc.CompareNames(a.name, b.name) })
	dst = append(dst, '{')
	for i, m := range members {
		if i+1 < len(members) && bytes.Equal(m.name, members[i+1].name) {
			continue
		}
		dst = append(jsondoc.AppendQuoted(jsondoc.AppendComma(dst), m.name), ": "...)
		if dst, err = appendNormalized(dst, m.value, limit); err != nil {
			return nil, err
		}
	}
	return append(dst, '}'), nil
}
