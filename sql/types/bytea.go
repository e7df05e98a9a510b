package types

import (
	"bytes"
	"encoding/hex"
	"time"
	"unicode/utf8"
)

// A bytea is stored as its bytes, and a uuid as its sixteen.

func parseBytea(dst *Vector, src []byte, _ *time.Location) error {
	var data []byte
	var err error
	if digits, ok := bytes.CutPrefix(src, []byte(`\x`)); ok {
		data, err = DecodeHex(dst.Data, digits)
	} else {
		data, err = DecodeEscapes(dst.Data, src)
	}
	if err != nil {
		return err
	}
	return dst.AppendChecked(data)
}

// DecodeHex adds to dst the bytes that pairs of digits spell. Space may come between pairs.
func DecodeHex(dst, text []byte) ([]byte, error) {
	for {
		if text = skipSpace(text); len(text) == 0 {
			return dst, nil
		}
		for i := range 2 {
			if i == len(text) {
				return nil, Errorf(InvalidParameterValue, "invalid hexadecimal data: odd number of digits")
			}
			if digitValue(text[i]) > 15 {
				_, size := utf8.DecodeRune(text[i:])
				return nil, Errorf(InvalidParameterValue, "invalid hexadecimal digit: %s", quoted(text[i:i+size]))
			}
		}
		dst, text = append(dst, byte(digitValue(text[0])<<4|digitValue(text[1]))), text[2:]
	}
}

// DecodeEscapes adds to dst the bytes of bytea's escape format, with \\ and \ooo.
func DecodeEscapes(dst, text []byte) ([]byte, error) {
	for len(text) > 0 {
		c, size := text[0], 1
		switch {
		case c != '\\':
		case len(text) > 1 && text[1] == '\\':
			size = 2
		case len(text) > 3 && text[1]-'0' < 4 && text[2]-'0' < 8 && text[3]-'0' < 8:
			c, size = (text[1]-'0')<<6|(text[2]-'0')<<3|(text[3]-'0'), 4
		default:
			return nil, Errorf(InvalidTextRepresentation, "invalid input syntax for type bytea")
		}
		dst, text = append(dst, c), text[size:]
	}
	return dst, nil
}

func formatBytea(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return hex.AppendEncode(append(dst, `\x`...), v.Bytes(row))
}

// parseUUID reads 32 digits, perhaps in braces, with a hyphen allowed after any group of four.
func parseUUID(dst *Vector, src []byte, _ *time.Location) error {
	text := src
	if len(text) > 1 && text[0] == '{' && text[len(text)-1] == '}' {
		text = text[1 : len(text)-1]
	}
	var id [uuidSize]byte
	for i := 0; i < uuidSize; i += 2 {
		if i > 0 && len(text) > 0 && text[0] == '-' {
			text = text[1:]
		}
		if n, _ := hex.Decode(id[i:i+2], text[:min(len(text), 4)]); n != 2 {
			return errSyntax("uuid", src)
		}
		text = text[4:]
	}
	if len(text) != 0 {
		return errSyntax("uuid", src)
	}
	dst.AppendBytes(id[:])
	return nil
}

func formatUUID(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	id := v.Bytes(row)
	for _, size := range [...]int{4, 2, 2, 2} {
		dst, id = append(hex.AppendEncode(dst, id[:size]), '-'), id[size:]
	}
	return hex.AppendEncode(dst, id)
}
