package record

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// delimited reads CSV and TSV.
type delimited struct {
	text
	*splitter
}

// header is a record that may name the columns.
type header struct {
	delimiter byte
	padded    bool
	// offset is where it starts.
	offset          int
	expected, width int
}

// findHeader returns the record and delimiter that give the most expected names. Failing any, it is the first record.
func findHeader(start []byte, options Options) (best header) {
	const mostRecords = 50
	delimiters := []byte(",\t;|")
	if options.Delimiter != 0 {
		delimiters = []byte{options.Delimiter}
	} else if options.Format == TSV {
		delimiters = []byte("\t,;|")
	}
	best.delimiter = delimiters[0]
	for _, delimiter := range delimiters {
		s := newSplitter(delimiter, !options.NoQuotes)
		for offset, seen := 0, 0; seen < mostRecords; {
			s.padded = true
			advance, raw, _ := s.split(start[offset:], true)
			if advance == 0 {
				break
			}
			h := header{delimiter: delimiter, offset: offset, width: len(s.cells)}
			if offset += advance; isBlank(s.cells) {
				continue
			}
			h.padded = h.width > 1 && bytes.Count(raw, []byte{delimiter, ' '}) >= h.width-1
			for _, cell := range s.cells {
				if options.Header == nil && options.Expected(string(cell.Text)) {
					h.expected++
				}
			}
			if seen++; h.expected > best.expected || h.expected == best.expected && (seen == 1 && h.expected == 0 || h.offset == best.offset) && h.width > best.width {
				best = h
			}
		}
	}
	return best
}

func isBlank(cells []Cell) bool {
	for _, cell := range cells {
		if len(bytes.TrimSpace(cell.Text)) > 0 {
			return false
		}
	}
	return true
}

func openDelimited(t text, start []byte, options Options) (Reader, error) {
	h := findHeader(start, options)
	d := &delimited{text: t, splitter: newSplitter(h.delimiter, !options.NoQuotes)}
	d.layout.Delimiter, d.layout.Skipped, d.padded = h.delimiter, countLines(start[:h.offset]), h.padded && options.Header == nil
	d.scanner.Split(d.split)
	names := options.Header
	if names == nil {
		for d.record.Place <= d.layout.Skipped {
			if err := d.advance(); errors.Is(err, io.EOF) {
				return nil, errors.New("the file is empty")
			} else if err != nil {
				return nil, err
			}
		}
		if types.CheckText(d.Raw()) != nil {
			return nil, errAtLine(d.record.Place, "the header is not UTF-8 text: name the file's encoding, as in --encoding windows-1252 or --encoding utf-16le")
		}
		for _, cell := range d.cells {
			names = append(names, strings.TrimSpace(string(cell.Unguarded())))
		}
	}
	if len(names) > types.MaxFileColumns {
		return nil, errTooManyColumns
	}
	for _, name := range names {
		d.layout.Columns = append(d.layout.Columns, Column{Name: name})
	}
	return d, nil
}

var errTooManyColumns = fmt.Errorf("the file has more than the limit of %d columns", types.MaxFileColumns)

// advance splits the next record that is not blank.
func (d *delimited) advance() error {
	for {
		if err := d.scan(); errors.Is(err, errUnclosed) {
			return errAtLine(d.line, "%w", err)
		} else if err != nil {
			return err
		}
		d.record.Place, d.line = d.line, d.line+1+d.breaks
		// A lone quoted field is a value, however empty.
		if !isBlank(d.cells) || d.fault != nil || len(d.layout.Columns) == 1 && d.cells[0].Kind == Quoted {
			return nil
		}
	}
}

func (d *delimited) Next() (*Record, error) {
	if err := d.advance(); err != nil {
		return nil, err
	}
	columns, r := d.layout.Columns, &d.record
	if r.Fault = d.fault; len(d.cells) != len(columns) {
		common := min(len(d.cells), len(columns))
		if r.Fault == nil && (!isBlank(d.cells[common:]) || slices.ContainsFunc(columns[common:], func(c Column) bool { return c.Name != "" })) {
			r.Fault = fmt.Errorf("the row has %d fields separated by %q, and the header has %d", len(d.cells), d.delimiter, len(columns))
		}
		d.cells = append(d.cells[:common], make([]Cell, len(columns)-common)...)
	}
	r.Cells = d.cells
	return r, nil
}
