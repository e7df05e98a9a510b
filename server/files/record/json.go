package record

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// jsonReader reads objects: one a line, or in an array, or one after another over several lines each.
type jsonReader struct {
	text
	inArray  bool
	ordinals map[string]int
	// keys has each column's key as first written, since most records repeat them in order.
	keys     [][]byte
	given    []bool
	unquoted []byte
}

func openJSON(t text, start []byte) Reader {
	r := &jsonReader{text: t, ordinals: map[string]int{}}
	r.layout.Grows = true
	// Only by lines can reading go on after a record that is cut short.
	first, _, _ := bytes.Cut(start, []byte{'\n'})
	if first = bytes.TrimSpace(first); bytes.HasPrefix(first, []byte("[")) || string(first) == "{" {
		r.scanner.Split(r.splitValue)
	} else {
		r.scanner.Split(r.splitLine)
	}
	return r
}

func (r *jsonReader) splitLine(data []byte, atEOF bool) (int, []byte, error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	if at := bytes.IndexByte(data[:end], '\r'); at >= 0 {
		end = at
	}
	if len(data) == 0 || !atEOF && end+1 >= len(data) {
		return 0, nil, nil
	}
	r.record.Place, r.line = r.line, r.line+1
	return end + lineEndWidth(data[end:]), data[:end], nil
}

// splitValue yields what lies between records as an empty token.
func (r *jsonReader) splitValue(data []byte, atEOF bool) (int, []byte, error) {
	gap := 0
	for ; gap < len(data); gap++ {
		if c := data[gap]; c == '[' && !r.inArray || c == ']' && r.inArray {
			r.inArray = c == '['
		} else if c == '\n' {
			r.line++
		} else if c > ' ' && c != ',' {
			break
		}
	}
	if gap > 0 {
		return gap, data[:0], nil
	}
	end := valueEnd(data)
	switch {
	case end > 0:
		r.record.Place, r.line = r.line, r.line+countLines(data[:end])
		return end, data[:end], nil
	case atEOF && (len(data) > 0 || r.inArray):
		return 0, nil, errAtLine(r.line, "the JSON is cut short: a bracket or a quote is never closed")
	}
	return 0, nil, nil
}

// valueEnd returns the length of the value with which data starts, by its brackets alone, or 0 if it does not end.
func valueEnd(data []byte) int {
	depth, quoted := 0, false
	for at := 0; at < len(data); at++ {
		switch c := data[at]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			at++
		case quoted:
		case c == '{' || c == '[':
			depth++
		case depth == 0 && (c == ',' || c == ']' || c == '}' || c == '\n'):
			return max(at, 1)
		case c == '}' || c == ']':
			if depth--; depth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

func (r *jsonReader) Next() (*Record, error) {
	var object []byte
	for len(object) == 0 {
		if err := r.scan(); err != nil {
			return nil, err
		}
		object = jsondoc.Trim(r.Raw())
	}
	clear(r.record.Cells)
	clear(r.given)
	if r.record.Fault, r.unquoted = checkObject(object), r.unquoted[:0]; r.record.Fault != nil {
		object = quoteNonFinite(object)
		r.record.Fault = checkObject(object)
	}
	if r.record.Fault != nil {
		return &r.record, nil
	}
	i := 0
	for members := jsondoc.Walk(object); members.Next(); i++ {
		if i >= len(r.keys) || !bytes.Equal(r.keys[i], members.Key) {
			if i = r.ordinal(members.Key); i >= types.MaxFileColumns {
				return nil, errTooManyColumns
			}
		}
		if r.given[i] {
			r.record.Fault = fmt.Errorf("the object has the key %s twice", members.Key)
		}
		r.given[i], r.record.Cells[i] = true, JSONCell(members.Value, &r.unquoted)
	}
	return &r.record, nil
}

// quoteNonFinite makes strings of NaN and Infinity, which Python writes bare.
func quoteNonFinite(text []byte) []byte {
	var result []byte
	copied, quoted := 0, false
	for at := 0; at < len(text); at++ {
		if text[at] == '"' {
			quoted = !quoted
		} else if quoted && text[at] == '\\' {
			at++
		}
		for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
			if !quoted && at >= copied && bytes.HasPrefix(text[at:], []byte(word)) {
				result, copied = append(append(result, text[copied:at]...), `"`+word+`"`...), at+len(word)
			}
		}
	}
	return append(result, text[copied:]...)
}

func checkObject(value []byte) error {
	if types.CheckText(value) != nil {
		return errors.New("the record is not UTF-8 text: name the file's encoding, as in --encoding windows-1252")
	}
	if err := types.CheckJSON(value, true); err != nil {
		failure := types.AsError(err)
		return fmt.Errorf("%s. %s", failure.Message, failure.Detail)
	}
	if kind := jsondoc.KindOf(value); kind != jsondoc.Object {
		return fmt.Errorf("a record must be a JSON object, and this is of type %s", kind)
	}
	return nil
}

// ordinal returns the column of a key, which it adds if need be.
func (r *jsonReader) ordinal(key []byte) int {
	name := jsondoc.Text(key)
	i, known := r.ordinals[string(name)]
	if !known {
		i = len(r.keys)
		r.ordinals[string(name)], r.layout.Columns = i, append(r.layout.Columns, Column{Name: string(name)})
		r.keys, r.given, r.record.Cells = append(r.keys, bytes.Clone(key)), append(r.given, false), append(r.record.Cells, Cell{})
	}
	return i
}

// JSONCell returns the cell of a valid JSON value. A string with escapes is appended to unquoted.
func JSONCell(value []byte, unquoted *[]byte) Cell {
	switch {
	case value[0] == 'n':
		return Cell{}
	case value[0] != '"':
		return Cell{Literal, value}
	case bytes.IndexByte(value, '\\') < 0:
		return Cell{String, value[1 : len(value)-1]}
	}
	start := len(*unquoted)
	*unquoted = jsondoc.AppendUnquoted(*unquoted, value)
	return Cell{String, (*unquoted)[start:]}
}
