// Package output writes rows as CSV, TSV, JSON and Parquet, in forms that package record reads back.
package output

import (
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// Writer writes one file.
type Writer interface {
	Write(batch *types.Batch) error
	// Finish completes the file. It is not called after an error.
	Finish() error
}

// CheckNames refuses a result whose columns a reader could not tell apart.
func CheckNames(fields []types.Field) error {
	for i, field := range fields {
		if slices.ContainsFunc(fields[:i], func(f types.Field) bool { return f.Name == field.Name }) {
			return fmt.Errorf("the result has two columns named %q: rename one with AS", field.Name)
		}
	}
	return nil
}

// flushBytes is how much text is gathered for one write.
const flushBytes = 256 << 10

// lines is a text file of one line a row.
type lines struct {
	out       io.Writer
	buffer    []byte
	appendRow func(dst []byte, batch *types.Batch, row int) []byte
	ending    string
}

func (l *lines) Write(batch *types.Batch) error {
	for row := range batch.Len {
		if l.buffer = l.appendRow(l.buffer, batch, row); len(l.buffer) >= flushBytes {
			if _, err := l.out.Write(l.buffer); err != nil {
				return err
			}
			l.buffer = l.buffer[:0]
		}
	}
	return nil
}

func (l *lines) Finish() error {
	_, err := l.out.Write(append(l.buffer, l.ending...))
	return err
}

// textFormatter is SQL's, but with booleans as other programs know them.
func textFormatter(t types.Type) types.Formatter {
	if t != types.Bool {
		return types.TextFormatter(t)
	}
	return func(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
		return strconv.AppendBool(dst, v.Ints[row] != 0)
	}
}

// NewDelimited writes a header and then rows, with NULL as an empty field and empty text as "".
// Unless verbatim, text that a spreadsheet would run as a formula is put behind an apostrophe.
func NewDelimited(out io.Writer, fields []types.Field, delimiter byte, verbatim bool) Writer {
	// Any usual delimiter is quoted, since a spreadsheet splits at that of its locale.
	quoter := &quoter{}
	for _, c := range []byte("\",;\t\r\n") {
		quoter.special[c] = true
	}
	l, formatters, guards := &lines{out: out}, make([]types.Formatter, len(fields)), make([]bool, len(fields))
	for i, field := range fields {
		base := field.Type.Base()
		formatters[i], guards[i] = textFormatter(field.Type), !verbatim && (base == types.Text || base == types.Varchar)
		if i > 0 {
			l.buffer = append(l.buffer, delimiter)
		}
		l.buffer = quoter.protect(append(l.buffer, field.Name...), len(l.buffer), !verbatim)
	}
	l.buffer = append(l.buffer, '\n')
	l.appendRow = func(dst []byte, batch *types.Batch, row int) []byte {
		for i, column := range batch.Columns {
			if i > 0 {
				dst = append(dst, delimiter)
			}
			if !column.IsNull(row) {
				dst = quoter.protect(formatters[i](dst, column, row, time.UTC), len(dst), guards[i])
			}
		}
		return append(dst, '\n')
	}
	return l
}

type quoter struct {
	special [256]bool
	value   []byte
}

// protect quotes the field at dst[start:] if it needs that.
func (q *quoter) protect(dst []byte, start int, guard bool) []byte {
	value := dst[start:]
	guard = guard && record.NeedsGuard(value)
	if !guard && len(value) > 0 && value[0] != ' ' && !slices.ContainsFunc(value, func(c byte) bool { return q.special[c] }) {
		return dst
	}
	q.value = append(q.value[:0], value...)
	if dst = append(dst[:start], '"'); guard {
		dst = append(dst, '\'')
	}
	for _, c := range q.value {
		if dst = append(dst, c); c == '"' {
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}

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
