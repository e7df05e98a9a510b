package record

import (
	"bytes"
	"errors"

	"github.com/lookbackdb/lookback/sql/types"
)

var (
	errUnclosed   = errors.New("a quote is never closed; if quotes are ordinary characters in this file, pass --no-quotes")
	errAfterQuote = errors.New("text follows a closing quote; double a quote inside a field, or pass --no-quotes if fields are never quoted")
)

// splitter cuts delimited text into cells. Unlike encoding/csv it tells "" from an empty field,
// keeps line ends inside quotes as they are, takes a lone CR for a line end, and does not allocate.
type splitter struct {
	delimiter byte
	quotes    bool
	// padded says that a space follows each delimiter.
	padded bool
	ends   [256]bool

	// The rest describes the last record. breaks counts the line ends inside its quotes.
	cells    []Cell
	breaks   int64
	fault    error
	unquoted []byte
}

func newSplitter(delimiter byte, quotes bool) *splitter {
	s := &splitter{delimiter: delimiter, quotes: quotes}
	s.ends[delimiter], s.ends['\n'], s.ends['\r'] = true, true, true
	return s
}

// split is a bufio.SplitFunc.
func (s *splitter) split(data []byte, atEOF bool) (advance int, raw []byte, err error) {
	if len(data) == 0 {
		return 0, nil, nil
	}
	s.cells, s.breaks, s.fault, s.unquoted = s.cells[:0], 0, nil, s.unquoted[:0]
	at := 0
	for ; ; at++ {
		if s.padded && at > 0 && at < len(data) && data[at] == ' ' {
			at++
		}
		cell, start := Cell{Kind: Bare}, at
		if s.quotes && at < len(data) && data[at] == '"' {
			if cell, at = s.quoted(data, at+1); at < 0 && atEOF {
				return 0, nil, errUnclosed
			} else if at < 0 {
				return 0, nil, nil
			}
			start = at
		}
		for at < len(data) && !s.ends[data[at]] {
			at++
		}
		if cell.Kind == Bare {
			cell.Text = data[start:at]
		} else if at > start && len(bytes.TrimSpace(data[start:at])) > 0 {
			s.fault = errAfterQuote
		}
		// One cell too many is enough to refuse the record.
		if len(s.cells) <= types.MaxFileColumns {
			s.cells = append(s.cells, cell)
		}
		if at == len(data) || data[at] != s.delimiter {
			break
		}
	}
	if !atEOF && at+1 >= len(data) {
		return 0, nil, nil
	}
	return at + lineEndWidth(data[at:]), data[:at], nil
}

// quoted reads a field from just inside its quote. It returns the place after the closing one, or -1.
func (s *splitter) quoted(data []byte, start int) (Cell, int) {
	first, from := len(s.unquoted), start
	for {
		length := bytes.IndexByte(data[from:], '"')
		if length < 0 {
			return Cell{}, -1
		}
		end := from + length
		if end+1 < len(data) && data[end+1] == '"' {
			s.unquoted, from = append(s.unquoted, data[from:end+1]...), end+2
			continue
		}
		s.breaks += countLines(data[start:end])
		if from == start {
			return Cell{Quoted, data[start:end]}, end + 1
		}
		s.unquoted = append(s.unquoted, data[from:end]...)
		return Cell{Quoted, s.unquoted[first:]}, end + 1
	}
}

// lineEndWidth measures the line end with which data starts, unless it is empty.
func lineEndWidth(data []byte) int {
	if len(data) > 1 && data[0] == '\r' && data[1] == '\n' {
		return 2
	}
	return min(len(data), 1)
}

func countLines(text []byte) int64 {
	if feeds := bytes.Count(text, []byte{'\n'}); feeds > 0 {
		return int64(feeds)
	}
	return int64(bytes.Count(text, []byte{'\r'}))
}
