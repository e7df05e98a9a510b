package record

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/lookbackdb/lookback/sql/types"
	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// object lists the members of a JSON object that some column wants.
type object struct {
	members []*member
	// next is the member after the last one found. Records mostly keep one order, so the search starts there.
	next int
}

type member struct {
	name []byte
	// fields are those that take its value, and inner is set if any takes a part of it.
	fields []int
	inner  *object
}

func (l *Layout) newRoot() *object {
	root := new(object)
	for i, c := range l.columns {
		for _, name := range c.names {
			var base []string
			if l.debezium {
				base, name = placeInEnvelope(name)
			}
			// A dot may step into an object, or just be part of a name.
			root.add(append(base, name), i)
			if steps := strings.Split(name, "."); len(steps) > 1 {
				root.add(append(base, steps...), i)
			}
		}
	}
	if l.debezium {
		for i, name := range envelopeNames {
			root.add([]string{name}, len(l.columns)+i)
		}
	}
	return root
}

func (o *object) add(path []string, field int) {
	m, exact := o.find([]byte(path[0]))
	if !exact {
		m = &member{name: []byte(path[0])}
		o.members = append(o.members, m)
	}
	if len(path) == 1 {
		m.fields = append(m.fields, field)
		return
	}
	if m.inner == nil {
		m.inner = new(object)
	}
	m.inner.add(path[1:], field)
}

// find settles for a name that differs only in case, since SQL has folded most columns' names.
func (o *object) find(name []byte) (found *member, exact bool) {
	at := o.next
	for range o.members {
		if at >= len(o.members) {
			at = 0
		}
		m := o.members[at]
		if at++; string(m.name) == string(name) {
			o.next = at
			return m, true
		} else if len(m.name) == len(name) && bytes.EqualFold(m.name, name) && (found == nil || string(m.name) > string(found.name)) {
			found = m
		}
	}
	return found, false
}

// scan checks that a document is one JSON object, and notes the fields in it.
func (d *Decoder) scan(document []byte) error {
	if err := types.CheckText(document); err != nil {
		return err
	}
	if at := skipSpace(document, 0); peek(document, at) == '{' {
		if end := d.scanObject(document, at, d.root, true); end > 0 && skipSpace(document, end) == len(document) {
			return nil
		}
	}
	if err := types.CheckJSON(document, false); err != nil {
		return err
	}
	return errBadRecord("the record is a JSON %s, not an object", jsondoc.KindOf(jsondoc.Trim(document)))
}

// scanObject returns the end of the object that starts at text[at], or 0 if it is malformed.
// Of two members for one field the later wins, unless only the earlier is spelled exactly.
func (d *Decoder) scanObject(text []byte, at int, wanted *object, exactPath bool) int {
	if at = skipSpace(text, at+1); peek(text, at) == '}' {
		return at + 1
	}
	for peek(text, at) == '"' {
		end, form := scanValue(text, at)
		if end == 0 {
			return 0
		}
		name := text[at+1 : end-1]
		if form == escaped {
			d.text = jsondoc.AppendUnquoted(d.text[:0], text[at:end])
			name = d.text
		}
		if at = skipSpace(text, end); peek(text, at) != ':' {
			return 0
		}
		at = skipSpace(text, at+1)
		m, exact := wanted.find(name)
		if m != nil && m.inner != nil && peek(text, at) == '{' {
			end, form = d.scanObject(text, at, m.inner, exactPath && exact), bare
		} else {
			end, form = scanValue(text, at)
		}
		if end == 0 {
			return 0
		}
		if m != nil {
			for _, i := range m.fields {
				if exactPath && exact || d.fields[i].form == absent {
					d.fields[i] = field{form, text[at:end]}
				}
			}
		}
		switch at = skipSpace(text, end); peek(text, at) {
		case '}':
			return at + 1
		case ',':
			at = skipSpace(text, at+1)
		default:
			return 0
		}
	}
	return 0
}

// scanValue returns the end of the value that starts at text[at], or 0 if it is malformed.
// It reads simple strings and numbers itself, and leaves the rest to the checker of the json type.
func scanValue(text []byte, at int) (end int, f form) {
	first := peek(text, at)
	switch {
	case first == '"':
		if end = skipPlainText(text, at+1); peek(text, end) == '"' {
			return end + 1, plain
		}
		f = escaped
	case first-'1' <= 8:
		if end = skipDigits(text, at); peek(text, end) == '.' && peek(text, end+1)-'0' <= 9 {
			end = skipDigits(text, end+1)
		}
		if next := peek(text, end); next == ',' || next == '}' {
			return end, bare
		}
		f = bare
	case first == 'n':
		f = null
	default:
		f = bare
	}
	if size := types.JSONValueLen(text[at:]); size > 0 {
		return at + size, f
	}
	return 0, absent
}

// fieldOf describes a value that is known to be valid.
func fieldOf(value []byte) field {
	_, form := scanValue(value, 0)
	return field{form, value}
}

func peek(text []byte, at int) byte {
	if uint(at) < uint(len(text)) {
		return text[at]
	}
	return 0
}

func skipSpace(text []byte, at int) int {
	for at < len(text) && text[at] <= ' ' && (text[at] == ' ' || text[at] == '\n' || text[at] == '\t' || text[at] == '\r') {
		at++
	}
	return at
}

func skipDigits(text []byte, at int) int {
	for at < len(text) && text[at]-'0' <= 9 {
		at++
	}
	return at
}

// skipPlainText stops at a quote, a backslash or a control character, looking at eight bytes at a time.
func skipPlainText(text []byte, at int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		if hits := ((word ^ ones*'"' - ones) | (word ^ ones*'\\' - ones) | (word - ones*' ')) &^ word & highBits; hits != 0 {
			return at + bits.TrailingZeros64(hits)/8
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] >= ' ' {
		at++
	}
	return at
}
