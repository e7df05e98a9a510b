package cell

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/lookbackdb/lookback/sql/types"
)

func isInteger(t types.Type) bool { return t == types.Int2 || t == types.Int4 || t == types.Int8 }

func isNumeric(t types.Type) bool {
	return isInteger(t) || t == types.Float4 || t == types.Float8 || t.Base() == types.Numeric
}

// cutSign takes off a minus in any of its spellings, accountants' included.
func cutSign(text []byte) (unsigned []byte, negative bool) {
	last := len(text) - 1
	switch {
	case last < 1:
	case text[0] == '-' || text[0] == '+':
		return text[1:], text[0] == '-'
	case text[0] == '(' && text[last] == ')':
		return text[1:last], true
	case text[last] == '-':
		return text[:last], true
	}
	return bytes.CutPrefix(text, []byte("\u2212"))
}

// appendPlain spells a number as SQL does, given its decimal mark. It fails if the text is not one with that mark.
func appendPlain(dst, text []byte, mark byte) ([]byte, bool) {
	text, negative := cutSign(text)
	if negative {
		dst = append(dst, '-')
	}
	digits, rest := cutDigits(text)
	dst = append(dst, digits...)
	if len(rest) > 0 && rest[0] != mark && len(digits) > 0 && len(digits) <= 3 && digits[0] != '0' {
		// Groups have three digits, but for the inner ones in India, which have two.
		separator, width := utf8.DecodeRune(rest)
		for lead := rest[:width]; strings.ContainsRune(".,' \u00a0\u202f\u2019", separator) && bytes.HasPrefix(rest, lead); {
			var group []byte
			group, rest = cutDigits(rest[width:])
			if len(group) != 3 && (len(group) != 2 || separator != ',' || !bytes.HasPrefix(rest, lead)) {
				return dst, false
			}
			dst = append(dst, group...)
		}
	}
	var fraction []byte
	if len(rest) > 0 && rest[0] == mark {
		fraction, rest = cutDigits(rest[1:])
		dst = append(append(dst, '.'), fraction...)
	}
	if len(rest) > 0 {
		if _, err := strconv.Atoi(string(rest[1:])); err != nil || rest[0]|0x20 != 'e' {
			return dst, false
		}
	}
	return append(dst, rest...), len(digits)+len(fraction) > 0
}

// readings says with which decimal marks a text is a number.
func readings(text []byte) (point, comma bool) {
	var buffer [64]byte
	_, point = appendPlain(buffer[:0], text, '.')
	_, comma = appendPlain(buffer[:0], text, ',')
	return point, comma
}

func markVote(text []byte) byte {
	switch point, comma := readings(text); {
	case point == comma:
		return 0
	case point:
		return '.'
	}
	return ','
}

// plain spells a number of the file as SQL does. Other text is left for a parser to read or refuse.
func (f *File) plain(text []byte) ([]byte, error) {
	point, comma := readings(text)
	marked := bytes.ContainsAny(text, ".,")
	if !point && !comma {
		return text, nil
	}
	if marked && !f.marks.closed {
		if err := f.marks.hold(f.survey, isNumeric, markVote); err != nil {
			return nil, err
		}
	}
	mark := f.marks.winner
	switch {
	case !marked:
		mark = '.'
	case mark != 0:
	case f.marks.voted:
		return nil, unsettled("the file has both decimal points and decimal commas: pass --decimal . or --decimal , to say which is right")
	case f.delimiter != ';' && bytes.IndexByte(text, ',') < 0:
		// Where a point groups thousands, fields are separated by semicolons.
		mark = '.'
	default:
		return nil, unsettled("nothing in the file shows whether the mark starts the decimals or groups thousands: pass --decimal . or --decimal , to name the decimal mark")
	}
	var ok bool
	if f.scratch, ok = appendPlain(f.scratch[:0], text, mark); !ok {
		return nil, fmt.Errorf("the file's decimal mark is %q (--decimal sets it)", mark)
	}
	return f.scratch, nil
}

// isPlain reports whether text has only digits, points and a leading minus.
func isPlain(text []byte) (plain, pointed bool) {
	for i, c := range text {
		if c == '.' {
			pointed = true
		} else if !isDigit(c) && (i > 0 || c != '-') {
			return false, false
		}
	}
	return true, pointed
}

var errFraction = errors.New("it is not a whole number")

func (f *File) numberReader(to types.Type) textReader {
	parse, integer := types.TextParser(to), isInteger(to)
	return func(dst *types.Vector, text []byte, exact bool) (err error) {
		plain, pointed := isPlain(text)
		if !exact && (!plain || pointed && f.marks.winner != '.') {
			if text, err = f.plain(text); err != nil {
				return err
			}
		}
		if integer && (pointed || !plain) {
			if text, err = f.whole(text); err != nil {
				return err
			}
		}
		return parse(dst, text, nil)
	}
}

// whole spells 17850.0 and 1.785e4 as 17850.
func (f *File) whole(text []byte) ([]byte, error) {
	d, err := types.ParseDecimal(text)
	if err != nil || !d.IsFinite() {
		return text, nil
	}
	if d = d.TrimScale(); d.Scale() > 0 {
		return nil, errFraction
	}
	// A spreadsheet shows a long id as 1.23457E+15, and saves it so: the digits are gone.
	if mantissa, _, rounded := bytes.Cut(text, []byte("E+")); rounded && len(mantissa) < int(d.Magnitude()) && d.Magnitude() > 11 {
		return nil, errors.New("a spreadsheet has rounded this long number: save the column as text")
	}
	f.scratch = d.AppendString(f.scratch[:0])
	return f.scratch, nil
}
