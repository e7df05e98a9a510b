package copyformat

import (
	"encoding/binary"
	"slices"
	"strings"
	"time"

	"github.com/lookbackdb/lookback/sql/types"
)

// Encoder turns rows into COPY data. Clients expect each call's output in a message of its own.
type Encoder struct {
	dialect
	options    Options
	fields     []types.Field
	formatters []types.Formatter
	zone       *time.Location
	forceQuote []bool
	// special marks the bytes that a value cannot hold as they are.
	special [256]bool
	// pending is the binary header, which clients expect together with what follows it.
	pending string
	scratch []byte
}

// NewEncoder writes rows of the given fields, with times in zone.
func NewEncoder(fields []types.Field, options Options, zone *time.Location) (*Encoder, error) {
	forceQuote, err := options.selected("force_quote", fields)
	if err != nil {
		return nil, err
	}
	e := &Encoder{dialect: options.dialect(), options: options, fields: fields, zone: zone, forceQuote: forceQuote}
	formatter, special := types.TextFormatter, []byte(controls+`\`)
	switch options.format {
	case formatBinary:
		formatter, e.pending = types.BinaryFormatter, binaryHeader
	case formatCSV:
		special = []byte{'\n', '\r', e.quote}
	}
	for _, c := range append(special, e.delimiter) {
		e.special[c] = true
	}
	for _, field := range fields {
		e.formatters = append(e.formatters, formatter(field.Type))
	}
	return e, nil
}

// AppendHeader appends the line of column names, if the options ask for one.
func (e *Encoder) AppendHeader(dst []byte) []byte {
	if e.options.header == headerAbsent {
		return dst
	}
	for i, field := range e.fields {
		if i > 0 {
			dst = append(dst, e.delimiter)
		}
		dst = e.protect(append(dst, field.Name...), len(dst), false)
	}
	return append(dst, '\n')
}

// AppendRow appends one row of a batch.
func (e *Encoder) AppendRow(dst []byte, batch *types.Batch, row int) ([]byte, error) {
	if e.options.Binary() {
		dst, e.pending = append(dst, e.pending...), ""
		return AppendTuple(dst, e.formatters, batch, row, e.zone)
	}
	limit := len(dst) + types.MaxRowBytes
	for i, format := range e.formatters {
		if i > 0 {
			dst = append(dst, e.delimiter)
		}
		if column := batch.Columns[i]; column.IsNull(row) {
			dst = append(dst, e.null...)
		} else {
			dst = e.protect(format(dst, column, row, e.zone), len(dst), e.forceQuote[i])
		}
		if len(dst) > limit {
			return dst, ResultRowTooLong()
		}
	}
	return append(dst, '\n'), nil
}

// AppendTrailer appends what ends the data, which only the binary format has.
func (e *Encoder) AppendTrailer(dst []byte) []byte {
	if !e.options.Binary() {
		return dst
	}
	return append(append(dst, e.pending...), minusOne...)
}

// AppendTuple appends a row as a count and then values with their lengths.
// That is a row of the binary format, and also the body of the protocol's DataRow.
func AppendTuple(dst []byte, formatters []types.Formatter, batch *types.Batch, row int, zone *time.Location) ([]byte, error) {
	limit := len(dst) + types.MaxRowBytes
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(formatters)))
	for i, format := range formatters {
		dst = append(dst, minusOne+minusOne...)
		if column := batch.Columns[i]; !column.IsNull(row) {
			start := len(dst)
			if dst = format(dst, column, row, zone); len(dst) > limit {
				return dst, ResultRowTooLong()
			}
			binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
		}
	}
	return dst, nil
}

// ResultRowTooLong is the error for a row past types.MaxRowBytes.
func ResultRowTooLong() error {
	return types.Errorf(types.ProgramLimitExceeded, "a row of the result is longer than %d bytes", types.MaxRowBytes)
}

// protect escapes or quotes the value at dst[start:], which most values do not need.
func (e *Encoder) protect(dst []byte, start int, force bool) []byte {
	value := dst[start:]
	ambiguous := e.csv && (string(value) == e.null || len(e.fields) == 1 && string(value) == endMarker)
	if !force && !ambiguous && !slices.ContainsFunc(value, func(c byte) bool { return e.special[c] }) {
		return dst
	}
	e.scratch = append(e.scratch[:0], value...)
	if e.csv {
		return e.appendQuoted(dst[:start], e.scratch)
	}
	return e.appendEscaped(dst[:start], e.scratch)
}

func (e *Encoder) appendQuoted(dst, value []byte) []byte {
	dst = append(dst, e.quote)
	for _, c := range value {
		if c == e.quote || c == e.escape {
			dst = append(dst, e.escape)
		}
		dst = append(dst, c)
	}
	return append(dst, e.quote)
}

func (e *Encoder) appendEscaped(dst, value []byte) []byte {
	for _, c := range value {
		if e.special[c] {
			dst = append(dst, '\\')
			if i := strings.IndexByte(controls, c); i >= 0 {
				c = controlLetters[i]
			}
		}
		dst = append(dst, c)
	}
	return dst
}
