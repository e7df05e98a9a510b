package output

import (
	"io"
	"slices"
	"strconv"
	"time"

	"github.com/lookbackdb/lookback/server/files/record"
	"github.com/lookbackdb/lookback/sql/types"
)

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

// textFormatter is SQL's, but with booleans as other programs know them.
func textFormatter(t types.Type) types.Formatter {
	if t != types.Bool {
		return types.TextFormatter(t)
	}
	return func(dst []byte, v *types.Vector, row int, _ *time.Location) []byte {
		return strconv.AppendBool(dst, v.Ints[row] != 0)
	}
}
