package copyformat

import "bytes"

// Splitter cuts up CSV lines that arrive one at a time, outside any COPY.
type Splitter struct{ splitter splitter }

// NewSplitter returns a splitter of lines that have the given number of values.
func NewSplitter(options Options, values int) *Splitter {
	return &Splitter{splitter{dialect: options.dialect(), cells: make([]cell, values)}}
}

// Split reads a line that has no ending.
func (s *Splitter) Split(line []byte) error {
	quoted := false
	for rest := line; len(rest) > 0; quoted = !quoted {
		stretch := upTo(rest, s.splitter.quote)
		if !quoted && bytes.IndexByte(stretch, '\n') >= 0 {
			return badFormat("unquoted newline found in data")
		}
		rest = rest[min(len(stretch)+1, len(rest)):]
	}
	switch err := s.splitter.split(line, bytes.IndexByte(line, s.splitter.quote) < 0); {
	case err != nil:
		return err
	case s.splitter.count < len(s.splitter.cells):
		return badFormat("the line has too few values")
	case s.splitter.count > len(s.splitter.cells):
		return badFormat("the line has too many values")
	}
	return nil
}

// Value returns one value of the last line, valid until the next.
func (s *Splitter) Value(i int) (value []byte, null bool) {
	return s.splitter.value(i), s.splitter.cells[i].null
}
