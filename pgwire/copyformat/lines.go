package copyformat

import (
	"bytes"
	"io"

	"github.com/lookbackdb/lookback/sql/types"
)

// lineEnd is a style of line ending. The first line sets it for all the data.
type lineEnd uint8

const (
	endUnknown lineEnd = iota
	endLF
	endCR
	endCRLF
)

// lookahead is the most bytes that decide what a special byte means: `\.` and a CRLF.
const lookahead = 4

// finder remembers where a byte next occurs, so that one vectorised search
// serves every line up to there, and a byte that never occurs costs nothing.
type finder struct {
	target byte
	at     int
}

// next returns the first position of the target at or after from, or len(data).
func (f *finder) next(data []byte, from int) int {
	if f.at < from {
		f.search(data, from)
	}
	return f.at
}

func (f *finder) search(data []byte, from int) {
	f.at = len(data)
	if i := bytes.IndexByte(data[from:], f.target); i >= 0 {
		f.at = from + i
	}
}

// lineScanner cuts text or CSV data into lines. It visits only the special bytes, each once.
type lineScanner struct {
	*input
	dialect
	end lineEnd
	// number is the current line. As in PostgreSQL, it also counts line ends inside quotes.
	number int64
	// marks finds the quote in CSV, and the backslash in text.
	feeds, returns, marks, escapes finder
}

func newLineScanner(in *input, d dialect) lineScanner {
	s := lineScanner{input: in, dialect: d}
	s.feeds.target, s.returns.target, s.marks.target, s.escapes.target = '\n', '\r', '\\', d.escape
	if d.csv {
		s.marks.target = d.quote
	}
	s.forget()
	return s
}

func (s *lineScanner) forget() { s.feeds.at, s.returns.at, s.marks.at, s.escapes.at = -1, -1, -1, -1 }

// next returns a line without its ending, or io.EOF. A plain line has no quote or backslash to undo.
func (s *lineScanner) next() (line []byte, plain bool, err error) {
	s.number++
	plain = true
	quoted := false
	for at := s.start; ; {
		data, from := s.data, at
		at = min(s.feeds.next(data, from), s.returns.next(data, from), s.marks.next(data, from))
		if quoted && s.escape != s.quote {
			at = min(at, s.escapes.next(data, from))
		}
		if !s.ended && len(data)-at < lookahead && (at == len(data) || data[at] != '\n') {
			scanned := at - s.start
			if err := s.fill(); err != nil {
				return nil, false, err
			}
			s.forget()
			at = s.start + scanned
			continue
		}
		switch {
		case at == len(data) && at == s.start:
			return nil, false, io.EOF
		case at == len(data):
			line, err = s.cut(at, 0)
			return line, plain, err
		case quoted:
			at, quoted = s.stepInQuotes(at)
		case data[at] == '\n' && s.end == endLF:
			line, err = s.cut(at, 1)
			return line, plain, err
		case data[at] == '\n' || data[at] == '\r':
			line, err = s.endLine(at)
			return line, plain, err
		case s.csv:
			at, quoted, plain = at+1, true, false
		case bytes.HasPrefix(data[at:], []byte(endMarker)):
			return nil, false, s.endText(at)
		default:
			at, plain = min(at+2, len(data)), false
		}
	}
}

// stepInQuotes passes one special byte inside a quoted CSV field.
func (s *lineScanner) stepInQuotes(at int) (next int, quoted bool) {
	switch c := s.data[at]; {
	case c == s.quote:
		return at + 1, false
	case c == s.escape && s.escapesNext(s.data, at):
		return at + 2, true
	case c == '\n' && s.end == endLF, c == '\r' && s.end != endLF:
		s.number++
	}
	return at + 1, true
}

// escapesNext reports whether the CSV escape character at data[at] applies to the byte after it.
func (d *dialect) escapesNext(data []byte, at int) bool {
	return at+1 < len(data) && (data[at+1] == d.quote || data[at+1] == d.escape)
}

// endLine holds a line ending to the style of the first one.
func (s *lineScanner) endLine(at int) ([]byte, error) {
	found, width := endLF, 1
	if s.data[at] == '\r' {
		found = endCR
		if s.end != endCR && bytes.HasPrefix(s.data[at:], []byte("\r\n")) {
			found, width = endCRLF, 2
		}
	}
	if s.end == endUnknown || s.end == found {
		s.end = found
		return s.cut(at, width)
	}
	name, escaped := "carriage return", `\r`
	if found == endLF {
		name, escaped = "newline", `\n`
	}
	if s.csv {
		return nil, badFormat("unquoted %s found in data", name).WithHint("Use quoted CSV field to represent %s.", name)
	}
	return nil, badFormat("literal %s found in data", name).WithHint(`Use "%s" to represent %s.`, escaped, name)
}

// endMarker on a line of its own ends the data. PostgreSQL 18 reads it as a value in CSV,
// but psql up to 17 sends it there too.
const endMarker = `\.`

// cut consumes the line that stops at data[at] with an ending of the given width.
func (s *lineScanner) cut(at, width int) ([]byte, error) {
	line := s.data[s.start:at]
	s.start = at + width
	if len(line) > types.MaxMessageBytes {
		return nil, rowTooLong()
	}
	if string(line) == endMarker && width > 0 {
		return nil, io.EOF
	}
	return line, nil
}

// endText judges an end marker in the text format, where it can never be data.
func (s *lineScanner) endText(at int) error {
	const notAlone = "end-of-copy marker is not alone on its line"
	rest := s.data[at+len(endMarker):]
	ending := []byte([...]string{endUnknown: "", endLF: "\n", endCR: "\r", endCRLF: "\r\n"}[s.end])
	breaksAt := func(i int) bool { return i < len(rest) && (rest[i] == '\n' || rest[i] == '\r') }
	switch {
	case !breaksAt(0), s.end == endCRLF && rest[0] == '\r' && !breaksAt(1):
		return badFormat(notAlone)
	case !bytes.HasPrefix(rest, ending):
		return badFormat("end-of-copy marker does not match previous newline style")
	case at > s.start:
		return badFormat(notAlone)
	}
	return io.EOF
}
