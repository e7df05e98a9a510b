package copyformat

import (
	"errors"
	"io"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

const (
	byteOrderMark = "\xef\xbb\xbf"
	// excerptBytes is how much of a line or value an error quotes.
	excerptBytes = 100
)

// lineDecoder reads the text and CSV formats.
type lineDecoder struct {
	scanner                 lineScanner
	splitter                splitter
	header                  header
	started, rejects        bool
	forceNotNull, forceNull []bool
}

func newLineDecoder(in *input, fields []types.Field, options Options) (d *lineDecoder, err error) {
	dialect := options.dialect()
	d = &lineDecoder{
		scanner:  newLineScanner(in, dialect),
		splitter: splitter{dialect: dialect, cells: make([]cell, len(fields))},
		header:   options.header,
		rejects:  options.Rejects(),
	}
	if d.forceNotNull, err = options.selected("force_not_null", fields); err != nil {
		return nil, err
	}
	d.forceNull, err = options.selected("force_null", fields)
	return d, err
}

func (d *lineDecoder) decode(t *target) error {
	if !d.started {
		d.started = true
		if err := d.readPreamble(t); err != nil {
			return err
		}
	}
	for {
		line, plain, err := d.scanner.next()
		if err != nil {
			return d.stop(t, err)
		}
		if d.rejects {
			d.parseAnnotating(t, line, plain)
		} else if err := d.parse(t, line, plain); err != nil {
			return err
		}
		if t.endRow(d.scanner.number, len(line)) {
			return nil
		}
	}
}

// stop ends the data with what the scanner returned in place of a line.
func (d *lineDecoder) stop(t *target, err error) error {
	if errors.Is(err, io.EOF) {
		if err = d.scanner.drain(); err == nil {
			return io.EOF
		}
	}
	return t.atLine(err, d.scanner.number)
}

func (d *lineDecoder) readPreamble(t *target) error {
	start, err := d.scanner.peek(len(byteOrderMark))
	if err != nil {
		return t.atLine(err, 1)
	}
	if string(start) == byteOrderMark {
		d.scanner.start += len(byteOrderMark)
	}
	if d.header == headerAbsent {
		return nil
	}
	line, plain, end := d.scanner.next()
	if end != nil && !errors.Is(end, io.EOF) {
		return d.stop(t, end)
	}
	if err = types.CheckText(line); err == nil && d.header == headerMatch {
		err = d.matchHeader(t.fields[:len(d.splitter.cells)], line, plain)
	}
	if err != nil {
		return d.badLine(t, err, line)
	}
	if end != nil {
		return d.stop(t, end)
	}
	return nil
}

func (d *lineDecoder) matchHeader(fields []types.Field, line []byte, plain bool) error {
	s := &d.splitter
	if err := s.split(line, plain); err != nil {
		return err
	}
	if s.count != len(fields) {
		return badFormat("wrong number of fields in header line: got %d, expected %d", s.count, len(fields))
	}
	const mismatch = "column name mismatch in header line field %d: got "
	for i, field := range fields {
		if s.cells[i].null {
			return badFormat(mismatch+`null value ("%s"), expected "%s"`, i+1, s.null, field.Name)
		}
		if string(s.value(i)) != field.Name {
			return badFormat(mismatch+`"%s", expected "%s"`, i+1, s.value(i), field.Name)
		}
	}
	return nil
}

func (d *lineDecoder) parse(t *target, line []byte, plain bool) error {
	s := &d.splitter
	if err := s.split(line, plain); err != nil {
		return d.badLine(t, err, line)
	}
	if s.count > len(t.fields) && len(line) > 0 {
		return d.badLine(t, badFormat("extra data after last expected column"), line)
	}
	for i, column := range t.batch.Columns {
		if i == s.count {
			return d.badLine(t, badFormat(`missing data for column "%s"`, t.fields[i].Name), line)
		}
		if value := s.value(i); d.isNull(i, value) {
			column.AppendNull()
		} else if err := t.parsers[i](column, value, t.zone); err != nil {
			if types.CheckText(line) != nil {
				return d.badLine(t, err, line)
			}
			return types.AsError(err).Within(`COPY %s, line %d, column %s: "%s"`, t.table, d.scanner.number, t.fields[i].Name, excerpt(value))
		}
	}
	return nil
}

func (d *lineDecoder) isNull(i int, value []byte) bool {
	if d.splitter.cells[i].null {
		return !d.forceNotNull[i]
	}
	return d.forceNull[i] && string(value) == d.splitter.null
}

// badLine quotes the line. Bad encoding comes before any other fault, and cannot be quoted.
func (d *lineDecoder) badLine(t *target, err error, line []byte) error {
	if invalid := types.CheckText(line); invalid != nil {
		return t.atLine(invalid, d.scanner.number)
	}
	return types.AsError(err).Within(`COPY %s, line %d: "%s"`, t.table, d.scanner.number, excerpt(line))
}

func (t *target) atLine(err error, line int64) error {
	return types.AsError(err).Within("COPY %s, line %d", t.table, line)
}

func excerpt(text []byte) string {
	if len(text) <= excerptBytes {
		return string(text)
	}
	end := excerptBytes
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return string(text[:end]) + "..."
}
