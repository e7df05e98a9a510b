package output

import (
	"io"
	"time"

	"github.com/lookbackdb/lookback/exec/scalar"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// NewJSON writes an object a line, in an array if asked.
func NewJSON(out io.Writer, fields []types.Field, array bool) Writer {
	keys, formatters := make([][]byte, len(fields)), make([]types.Formatter, len(fields))
	for i, field := range fields {
		keys[i], formatters[i] = append(jsondoc.AppendQuoted(nil, []byte(field.Name)), ':'), jsonFormatter(field.Type)
		if i > 0 {
			keys[i] = append([]byte(","), keys[i]...)
		}
	}
	l, before, between, after := &lines{out: out}, "", "", "\n"
	if array {
		l.buffer, l.ending, before, between, after = []byte("["), "\n]\n", "\n", ",\n", ""
	}
	l.appendRow = func(dst []byte, batch *types.Batch, row int) []byte {
		dst, before = append(append(dst, before...), '{'), between
		for i, column := range batch.Columns {
			dst = formatters[i](append(dst, keys[i]...), column, row, time.UTC)
		}
		return append(append(dst, '}'), after...)
	}
	return l
}

// jsonFormatter is to_json, on one line. A json value keeps its line ends, which are all outside its strings.
func jsonFormatter(t types.Type) types.Formatter {
	format := scalar.JSONFormatter(t)
	if t.Kind != types.KindJSON {
		return format
	}
	return func(dst []byte, v *types.Vector, row int, zone *time.Location) []byte {
		start := len(dst)
		dst = format(dst, v, row, zone)
		for i, c := range dst[start:] {
			if c == '\n' || c == '\r' {
				dst[start+i] = ' '
			}
		}
		return dst
	}
}
