package output

import (
	"io"
	"math"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// NewJSON writes an object a line, in an array if asked.
func NewJSON(out io.Writer, fields []types.Field, array bool) Writer {
	keys, formatters := make([][]byte, len(fields)), make([]types.Formatter, len(fields))
	for i, field := range fields {
		keys[i], formatters[i] = append(jsondoc.AppendQuoted(nil, []byte(field.Name)), ':'), jsonFormatter(field.Type)
	}
	l, before, between, after := &lines{out: out}, "", "", "\n"
	if array {
		l.buffer, l.ending, before, between, after = []byte("["), "\n]\n", "\n", ",\n", ""
	}
	l.appendRow = func(dst []byte, batch *types.Batch, row int) []byte {
		dst, before = append(append(dst, before...), '{'), between
		for i, column := range batch.Columns {
			dst = appendJSON(append(appendComma(dst, i), keys[i]...), formatters[i], column, row)
		}
		return append(append(dst, '}'), after...)
	}
	return l
}

func appendComma(dst []byte, index int) []byte {
	if index == 0 {
		return dst
	}
	return append(dst, ',')
}

func appendJSON(dst []byte, format types.Formatter, v *types.Vector, row int) []byte {
	if v.IsNull(row) {
		return append(dst, "null"...)
	}
	return format(dst, v, row, time.UTC)
}

func jsonFormatter(t types.Type) types.Formatter {
	if t.Array {
		elements, format := types.NewVector(t.Elem()), jsonFormatter(t.Elem())
		return func(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
			elements.Reset()
			types.AppendElements(elements, v.Bytes(row))
			dst = append(dst, '[')
			for i := range elements.Len() {
				dst = appendJSON(appendComma(dst, i), format, elements, i)
			}
			return append(dst, ']')
		}
	}
	format, bare := textFormatter(t), func(*types.Vector, int) bool { return false }
	switch t.Kind {
	case types.KindBool, types.KindInt2, types.KindInt4, types.KindInt8, types.KindJSONB:
		return format
	case types.KindJSON:
		return appendOnOneLine
	case types.KindFloat4, types.KindFloat8:
		bare = func(v *types.Vector, row int) bool { return math.Abs(v.Floats[row]) <= math.MaxFloat64 }
	case types.KindNumeric:
		bare = func(v *types.Vector, row int) bool { return types.DecodeDecimal(v.Bytes(row)).IsFinite() }
	case types.KindTimestamp, types.KindTimestampTZ:
		zone := map[types.Kind]*time.Location{types.KindTimestampTZ: time.UTC}[t.Kind]
		format = func(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
			return types.AppendTimestamp(dst, v.Ints[row], zone, 'T')
		}
	}
	var text []byte
	return func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		if bare(v, row) {
			return format(dst, v, row, zone)
		}
		text = format(text[:0], v, row, zone)
		return jsondoc.AppendQuoted(dst, text)
	}
}

// appendOnOneLine relies on a line end in JSON being outside any string.
func appendOnOneLine(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
	for _, c := range v.Bytes(row) {
		if c == '\n' || c == '\r' {
			c = ' '
		}
		dst = append(dst, c)
	}
	return dst
}
