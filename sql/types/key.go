package types

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/lookbackdb/lookback/sql/types/jsondoc"
)

// A key is a value spelled so that bytes sort as values do and no key is a prefix of another.
// Keys are stored on disk. Only NULL starts with keyNull.
//
//	integers  keyZero plus the count of bytes that follow, big-endian; for a negative
//	          value, keyZero less one less the count
//	floats    keyValue and the 8 bytes, with the sign bit flipped, or all bits if negative
//	text      the bytes and keyEnd, since text holds neither 0x00 nor 0xFF
//	uuid      keyValue and the 16 bytes
//	bytea     keyValue, the bytes with keyValue after each 0x00, and keyEnd twice
//	interval  its length in whole days and the microseconds left over, as two integers
//	numeric   a class byte; then, unless zero or not finite, the magnitude as an integer, pairs
//	          of digits plus one, and keyEnd, all inverted if negative
//	array     keyValue before each element, and keyEnd
//	jsonb     a class byte; then the string, the number, or the count and the members
const (
	keyEnd   = 0x00
	keyValue = 0x01
	keyZero  = 0x80
	keyNull  = 0xFF
)

// The classes of numeric keys.
const (
	keyNegativeInfinity = iota + 1
	keyNegative
	keyNumericZero
	keyPositive
	keyInfinity
	keyNaN
)

// The classes of jsonb keys. PostgreSQL sorts an empty array first only at the top level.
const (
	keyJSONEmptyArray = iota + 1
	keyJSONNull
	keyJSONString
	keyJSONNumber
	keyJSONFalse
	keyJSONTrue
	keyJSONArray
	keyJSONObject
)

// KeyIsExact reports whether a key holds the whole value. It does not where equal values can print differently.
func KeyIsExact(t Type) bool {
	const inexact = 1<<KindFloat4 | 1<<KindFloat8 | 1<<KindNumeric | 1<<KindInterval | 1<<KindJSONB
	return uint64(1)<<t.Kind&inexact == 0
}

// AppendKey adds the key of one row, which may be NULL, to dst.
func AppendKey(dst []byte, v *Vector, row int) []byte {
	switch {
	case v.IsNull(row):
		return append(dst, keyNull)
	case len(v.Ints) != 0:
		return AppendIntKey(dst, v.Ints[row])
	case len(v.Floats) != 0:
		return appendFloatKey(dst, v.Floats[row])
	case v.Type.Array:
		return appendArrayKey(dst, v.Type.Elem(), v.Bytes(row))
	case v.Type.Kind == KindText:
		return appendTextKey(dst, v.Bytes(row))
	}
	return appendStoredKey(dst, v.Type.Kind, v.Bytes(row))
}

// AppendIntKey adds the key of any LayoutInt value.
func AppendIntKey(dst []byte, x int64) []byte {
	sign := x >> 63
	size := (bits.Len64(uint64(x^sign)) + 7) / 8
	dst = append(dst, byte(keyZero+size)^byte(sign))
	return binary.BigEndian.AppendUint64(dst, uint64(x)<<(64-8*size))[:len(dst)+size]
}

func appendFloatKey(dst []byte, x float64) []byte {
	word := math.Float64bits(x)
	switch {
	case math.IsNaN(x):
		word = math.MaxUint64
	case x < 0:
		word = ^word
	default:
		word |= 1 << 63
	}
	return binary.BigEndian.AppendUint64(append(dst, keyValue), word)
}

func appendTextKey(dst, text []byte) []byte { return append(append(dst, text...), keyEnd) }

func appendStoredKey(dst []byte, kind Kind, value []byte) []byte {
	switch kind {
	case KindUUID:
		return append(append(dst, keyValue), value...)
	case KindBytea:
		dst = append(dst, keyValue)
		for _, c := range value {
			if dst = append(dst, c); c == keyEnd {
				dst = append(dst, keyValue)
			}
		}
		return append(dst, keyEnd, keyEnd)
	case KindInterval:
		days, micros := DecodeInterval(value).length()
		return AppendIntKey(AppendIntKey(dst, days), micros)
	case KindNumeric:
		return appendNumericKey(dst, DecodeDecimal(value))
	case KindJSONB:
		return appendJSONBKey(dst, value)
	}
	return appendTextKey(dst, value)
}

func appendNumericKey(dst []byte, d Decimal) []byte {
	switch {
	case d.IsNaN():
		return append(dst, keyNaN)
	case d.IsInf():
		return append(dst, byte(keyNumericZero+d.Sign()*(keyInfinity-keyNumericZero)))
	case d.IsZero():
		return append(dst, keyNumericZero)
	}
	dst = append(dst, byte(keyNumericZero+d.Sign()))
	start := len(dst)
	var buffer [20]byte
	digits := d.appendDigits(buffer[:0])
	dst = AppendIntKey(dst, int64(len(digits))-int64(d.scale))
	digits = append(bytes.TrimRight(digits, "0"), '0')
	for ; len(digits) > 1; digits = digits[2:] {
		dst = append(dst, (digits[0]-'0')*10+digits[1]-'0'+1)
	}
	dst = append(dst, keyEnd)
	if d.Sign() < 0 {
		for i := start; i < len(dst); i++ {
			dst[i] = ^dst[i]
		}
	}
	return dst
}

func appendArrayKey(dst []byte, elementType Type, array []byte) []byte {
	reader := readArray(elementType, array)
	for range reader.length {
		dst = append(dst, keyValue)
		switch e := reader.next(); {
		case e.null:
			dst = append(dst, keyNull)
		case reader.layout == LayoutInt:
			dst = AppendIntKey(dst, e.integer)
		case reader.layout == LayoutFloat:
			dst = appendFloatKey(dst, e.float)
		default:
			dst = appendStoredKey(dst, elementType.Kind, e.bytes)
		}
	}
	return append(dst, keyEnd)
}

func appendJSONBKey(dst, document []byte) []byte {
	if string(document) == "[]" {
		return append(dst, keyJSONEmptyArray)
	}
	return appendJSONValueKey(dst, document)
}

func appendJSONValueKey(dst, value []byte) []byte {
	class := byte(keyJSONArray)
	switch jsondoc.KindOf(value) {
	case jsondoc.Null:
		return append(dst, keyJSONNull)
	case jsondoc.Boolean:
		if value[0] == 't' {
			return append(dst, keyJSONTrue)
		}
		return append(dst, keyJSONFalse)
	case jsondoc.String:
		return append(jsondoc.AppendUnquoted(append(dst, keyJSONString), value), keyEnd)
	case jsondoc.Number:
		d, _ := ParseDecimal(value) // checked when the document was read
		return appendNumericKey(append(dst, keyJSONNumber), d)
	case jsondoc.Object:
		class = keyJSONObject
	}
	dst = AppendIntKey(append(dst, class), int64(jsondoc.Len(value)))
	for members := jsondoc.Walk(value); members.Next(); {
		if class == keyJSONObject {
			dst = appendJSONValueKey(dst, members.Key)
		}
		dst = appendJSONValueKey(dst, members.Value)
	}
	return dst
}
