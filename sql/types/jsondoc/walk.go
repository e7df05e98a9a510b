// Package jsondoc reads and edits JSON text that is known to be valid, in place and without a tree.
// A json value is its text as given and a jsonb value is its normalised text, so both are read here.
package jsondoc

import "bytes"

// Kind is the type of a JSON value.
type Kind uint8

// The JSON types.
const (
	Null Kind = iota
	Boolean
	Number
	String
	Array
	Object
)

// String returns the name that json_typeof gives.
func (k Kind) String() string {
	return [...]string{"null", "boolean", "number", "string", "array", "object"}[k]
}

// IsScalar reports whether values of the kind have no members.
func (k Kind) IsScalar() bool { return k < Array }

// Trim removes the space around a document, which makes it a value.
func Trim(document []byte) []byte { return bytes.TrimSpace(document) }

// KindOf returns the type of a value.
func KindOf(value []byte) Kind {
	switch value[0] {
	case 'n':
		return Null
	case 't', 'f':
		return Boolean
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Members steps through an array or an object.
type Members struct {
	// Key is still quoted, and nil in an array.
	Key, Value []byte
	rest       []byte
	object     bool
}

// Walk returns the members of an array or an object, positioned before the first.
func Walk(container []byte) Members {
	return Members{rest: container[1:], object: container[0] == '{'}
}

// Next moves to the next member and reports whether there is one.
func (m *Members) Next() bool {
	rest := skipSeparators(m.rest)
	if rest[0] == ']' || rest[0] == '}' {
		return false
	}
	if m.object {
		end := stringEnd(rest, 0)
		m.Key, rest = rest[:end], skipSeparators(rest[end:])
	}
	end := valueEnd(rest)
	m.Value, m.rest = rest[:end], rest[end:]
	return true
}

func skipSeparators(text []byte) []byte {
	for text[0] <= ' ' || text[0] == ',' || text[0] == ':' {
		text = text[1:]
	}
	return text
}

// stringEnd returns the offset just past the string that opens at start.
func stringEnd(text []byte, start int) int {
	for i := start + 1; ; i++ {
		switch text[i] {
		case '"':
			return i + 1
		case '\\':
			i++
		}
	}
}

// valueEnd returns the length of the member's value at the start of text.
func valueEnd(text []byte) int {
	switch text[0] {
	case '"':
		return stringEnd(text, 0)
	case '[', '{':
		return containerEnd(text)
	}
	i := 1
	for text[i] > ' ' && text[i] != ',' && text[i] != ']' && text[i] != '}' {
		i++
	}
	return i
}

func containerEnd(text []byte) int {
	for i, depth := 0, 0; ; i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
		case ']', '}':
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
}

// Len returns the number of members of an array or an object.
func Len(container []byte) int {
	count := 0
	for members := Walk(container); members.Next(); {
		count++
	}
	return count
}

// Field returns the value of an object's last member with the given name, or nil.
func Field(value, name []byte) (field []byte) {
	if KindOf(value) != Object {
		return nil
	}
	for members := Walk(value); members.Next(); {
		if Spells(members.Key, name) {
			field = members.Value
		}
	}
	return field
}

// Element returns an array's element, counted from 0 or, if negative, from the end, or nil.
func Element(value []byte, index int) []byte {
	if KindOf(value) != Array {
		return nil
	}
	if index < 0 {
		index += Len(value)
	}
	for members := Walk(value); index >= 0 && members.Next(); index-- {
		if index == 0 {
			return members.Value
		}
	}
	return nil
}
