package types

import (
	"bytes"
	"strconv"
	"sync"
	"time"
)

// arrayScratch is what reading or writing one array needs. It is pooled so that
// parsers and formatters hold no state and goroutines can share them.
type arrayScratch struct {
	elements Vector
	text     []byte
}

var arrayScratches = sync.Pool{New: func() any { return new(arrayScratch) }}

func borrowScratch(elementType Type) *arrayScratch {
	s := arrayScratches.Get().(*arrayScratch)
	s.elements.Reset()
	s.elements.Type = elementType
	return s
}

func errDimensions() error { return Unsupported("an array of more than one dimension") }

func errLowerBound() error { return Unsupported("an array with a lower bound other than 1") }

func errArrayLiteral(src []byte, detail string) error {
	return Errorf(InvalidTextRepresentation, "malformed array literal: %s", quoted(src)).WithDetail("%s", detail)
}

func arrayTextParser(elementType Type) Parser {
	parse := TextParser(elementType)
	return func(dst *Vector, src []byte, zone *time.Location) error {
		rest, length, err := cutArrayBounds(src)
		if err != nil {
			return err
		}
		s := borrowScratch(elementType)
		defer arrayScratches.Put(s)
		if rest, err = s.parseElements(src, rest, parse, zone); err != nil {
			return err
		}
		if len(skipSpace(rest)) != 0 {
			return errArrayLiteral(src, "Junk after closing right brace.")
		}
		if length >= 0 && length != s.elements.Len() {
			return errArrayLiteral(src, "Specified array dimensions do not match array contents.")
		}
		return dst.AppendChecked(AppendArray(dst.Data, &s.elements, 0, s.elements.Len()))
	}
}

// cutArrayBounds reads up to and including the opening brace. The length is -1 unless [1:n]= states it.
func cutArrayBounds(src []byte) (rest []byte, length int, err error) {
	rest, length = skipSpace(src), -1
	if bounds, after, ok := bytes.Cut(rest, []byte("]")); ok && rest[0] == '[' {
		lower, upper, ranged := bytes.Cut(bounds[1:], []byte(":"))
		if !ranged {
			lower, upper = []byte("1"), lower
		}
		first, firstErr := strconv.Atoi(string(lower))
		length, err = strconv.Atoi(string(upper))
		switch after = skipSpace(after); {
		case err != nil || firstErr != nil || len(after) == 0 || after[0] != '=' && after[0] != '[':
			return nil, 0, errArrayLiteral(src, `Array dimensions must be written as "[1:n]=".`)
		case length < first:
			return nil, 0, Errorf(ArraySubscriptError, "upper bound cannot be less than lower bound")
		case after[0] == '[':
			return nil, 0, errDimensions()
		case first != 1:
			return nil, 0, errLowerBound()
		}
		rest = skipSpace(after[1:])
	}
	if len(rest) == 0 || rest[0] != '{' {
		return nil, 0, errArrayLiteral(src, `Array value must start with "{" or dimension information.`)
	}
	return skipSpace(rest[1:]), length, nil
}

// parseElements reads up to and including the closing brace.
func (s *arrayScratch) parseElements(src, rest []byte, parse Parser, zone *time.Location) ([]byte, error) {
	if len(rest) > 0 && rest[0] == '}' {
		return rest[1:], nil
	}
	if len(rest) > 0 && rest[0] == '{' {
		return nil, errDimensions()
	}
	for {
		end, literal, problem := s.scanElement(rest)
		switch {
		case problem != "":
			return nil, errArrayLiteral(src, problem)
		case s.elements.Len() == MaxArrayLength:
			return nil, ErrArrayTooLong()
		case !literal && equalFold(s.text, "null"):
			s.elements.AppendNull()
		default:
			if err := parse(&s.elements, s.text, zone); err != nil {
				return nil, err
			}
		}
		if rest[end] == '}' {
			return rest[end+1:], nil
		}
		rest = skipSpace(rest[end+1:])
	}
}

// scanElement puts the next element in s.text and returns the offset of the comma or
// brace after it. It is literal, and so never NULL, if it has quotes or backslashes.
func (s *arrayScratch) scanElement(text []byte) (end int, literal bool, problem string) {
	s.text = s.text[:0]
	kept, inQuotes, closed := 0, false, false // kept leaves out trailing space
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case !inQuotes && (c == ',' || c == '}') && i > 0:
			s.text = s.text[:kept]
			return i, literal, ""
		case !inQuotes && isSpace(c):
			s.text = append(s.text, c)
		case closed, c == '"' && !inQuotes && i > 0:
			return 0, false, "Incorrectly quoted array element."
		case c == '"':
			inQuotes, closed, literal = !inQuotes, inQuotes, true
		case !inQuotes && (c == '{' || c == '}' || c == ','):
			return 0, false, `Unexpected "` + string(c) + `" character.`
		default:
			if c == '\\' && i+1 < len(text) {
				i, literal = i+1, true
			}
			s.text = append(s.text, text[i])
			kept = len(s.text)
		}
	}
	return 0, false, "Unexpected end of input."
}

func arrayTextFormatter(elementType Type) Formatter {
	format := TextFormatter(elementType)
	return func(dst []byte, v *Vector, row int, zone *time.Location) []byte {
		s := borrowScratch(elementType)
		defer arrayScratches.Put(s)
		AppendElements(&s.elements, v.Bytes(row))
		dst = append(dst, '{')
		for i := range s.elements.Len() {
			if i > 0 {
				dst = append(dst, ',')
			}
			if s.elements.IsNull(i) {
				dst = append(dst, "NULL"...)
				continue
			}
			s.text = format(s.text[:0], &s.elements, i, zone)
			dst = appendArrayElement(dst, s.text)
		}
		return append(dst, '}')
	}
}

func appendArrayElement(dst, text []byte) []byte {
	if len(text) != 0 && !bytes.ContainsAny(text, `{},"\`+spaceSet) && !equalFold(text, "null") {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for _, c := range text {
		if c == '"' || c == '\\' {
			dst = append(dst, '\\')
		}
		dst = append(dst, c)
	}
	return append(dst, '"')
}
