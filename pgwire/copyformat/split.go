package copyformat

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
)

// cell locates one value of a line.
type cell struct {
	start, end uint32
	null       bool
}

// splitter cuts lines into cells.
type splitter struct {
	dialect
	// cells has room for the expected number, and count goes on past it.
	cells []cell
	count int
	// values is what the cells point into: the line itself, or decoded, which
	// holds a copy of the line and then the values that had to be rewritten.
	values, decoded []byte
}

func (s *splitter) value(i int) []byte { return s.values[s.cells[i].start:s.cells[i].end] }

func (s *splitter) add(start, end int, null bool) {
	if s.count < len(s.cells) {
		s.cells[s.count] = cell{uint32(start), uint32(end), null}
	}
	s.count++
}

func (s *splitter) split(line []byte, plain bool) (err error) {
	s.count = 0
	if plain {
		s.splitPlain(line)
		return nil
	}
	s.decoded = append(s.decoded[:0], line...)
	for at := 0; at <= len(line) && err == nil; at++ {
		if s.csv {
			at, err = s.splitCSV(line, at)
		} else {
			at, err = s.decodeText(line, at)
		}
	}
	s.values = s.decoded
	return err
}

// splitPlain looks for delimiters eight bytes at a time, which beats a call for each short value.
func (s *splitter) splitPlain(line []byte) {
	const ones, low = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f
	pattern, start, at := ones*uint64(s.delimiter), 0, 0
	// The last word may reach past the line, into the buffer that holds it.
	for padded := line[:cap(line)]; at < len(line) && at+8 <= len(padded); at += 8 {
		word := binary.LittleEndian.Uint64(padded[at:]) ^ pattern
		for hits := ^((word&low + low) | word | low); hits != 0; hits &= hits - 1 {
			end := at + bits.TrailingZeros64(hits)/8
			if end >= len(line) {
				break
			}
			s.add(start, end, string(line[start:end]) == s.null)
			start = end + 1
		}
	}
	for ; at < len(line); at++ {
		if line[at] == s.delimiter {
			s.add(start, at, string(line[start:at]) == s.null)
			start = at + 1
		}
	}
	s.add(start, len(line), string(line[start:]) == s.null)
	s.values = line
}

// splitCSV adds the cell that starts at line[start], and returns where it ends.
// Most cells have no quotes, or just a pair around them, and are used where they lie.
func (s *splitter) splitCSV(line []byte, start int) (int, error) {
	rest := line[start:]
	if len(rest) > 0 && rest[0] == s.quote {
		inside := upTo(rest[1:], s.quote)
		end := start + len(inside) + 2
		whole := end == len(line) || end < len(line) && line[end] == s.delimiter
		if whole && (s.escape == s.quote || bytes.IndexByte(inside, s.escape) < 0) {
			s.add(start+1, end-1, false)
			return end, nil
		}
	} else if bare := upTo(rest, s.delimiter); bytes.IndexByte(bare, s.quote) < 0 {
		s.add(start, start+len(bare), string(bare) == s.null)
		return start + len(bare), nil
	}
	return s.decodeCSV(line, start)
}

// upTo returns the data before the first c, or all of it.
func upTo(data []byte, c byte) []byte {
	if i := bytes.IndexByte(data, c); i >= 0 {
		return data[:i]
	}
	return data
}

// decodeCSV is splitCSV for any cell. It checks the encoding of the input, as does decodeText,
// because decoding can join stray bytes into a character that the parsers would accept.
func (s *splitter) decodeCSV(line []byte, start int) (int, error) {
	out, at, quoted := s.decoded, start, false
	for ; at < len(line) && (quoted || line[at] != s.delimiter); at++ {
		switch c := line[at]; {
		case quoted && c == s.escape && s.escapesNext(line, at):
			at++
			out = append(out, line[at])
		case c == s.quote:
			quoted = !quoted
		default:
			out = append(out, c)
		}
	}
	if quoted {
		return 0, badFormat("unterminated CSV quoted field")
	}
	// The NULL string holds no quote, so a quoted value never equals it.
	s.add(len(s.decoded), len(out), string(line[start:at]) == s.null)
	s.decoded = out
	return at, types.CheckText(line[start:at])
}

// decodeText adds the cell that starts at line[start], and returns where it ends.
func (s *splitter) decodeText(line []byte, start int) (int, error) {
	if bare := upTo(line[start:], s.delimiter); bytes.IndexByte(bare, '\\') < 0 {
		s.add(start, start+len(bare), string(bare) == s.null)
		return start + len(bare), nil
	}
	out, at, end := s.decoded, start, start
	for at < len(line) && line[at] != s.delimiter {
		c := line[at]
		if at++; c == '\\' {
			if at == len(line) {
				break
			}
			var width int
			c, width = unescape(line[at:])
			at += width
		}
		out, end = append(out, c), at
	}
	value, null := out[len(s.decoded):], string(line[start:end]) == s.null
	s.add(len(s.decoded), len(out), null)
	s.decoded = out
	if err := types.CheckText(line[start:at]); err != nil || null {
		return at, err
	}
	return at, types.CheckText(value)
}

// The text format writes each of these control characters as a backslash and its letter.
const controls, controlLetters = "\b\f\n\r\t\v", "bfnrtv"

// unescape reads what follows a backslash.
func unescape(src []byte) (c byte, width int) {
	if c, width = leadingNumber(src, 8, 3); width > 0 {
		return c, width
	}
	if c, width = leadingNumber(src[1:], 16, 2); src[0] == 'x' && width > 0 {
		return c, width + 1
	}
	if i := strings.IndexByte(controlLetters, src[0]); i >= 0 {
		return controls[i], 1
	}
	return src[0], 1
}

// leadingNumber reads at most limit digits, and keeps the low eight bits.
func leadingNumber(src []byte, base, limit int) (value byte, width int) {
	for ; width < min(limit, len(src)); width++ {
		digit := strings.IndexByte("0123456789abcdefABCDEF", src[width])
		if digit >= 16 {
			digit -= 6
		}
		if digit < 0 || digit >= base {
			break
		}
		value = value*byte(base) + byte(digit)
	}
	return value, width
}
