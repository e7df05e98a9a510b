package types

import "bytes"

const uuidSize = 16

// DecodeKey adds to dst the value at the start of key, and returns what follows it.
// The type of dst must have exact keys.
func DecodeKey(dst *Vector, key []byte) (rest []byte) {
	switch {
	case key[0] == keyNull:
		dst.AppendNull()
		return key[1:]
	case dst.Type.Array:
		elements := Vector{Type: dst.Type.Elem()}
		for key[0] != keyEnd {
			key = decodeScalarKey(&elements, key[1:])
		}
		dst.AppendData(AppendArray(dst.Data, &elements, 0, elements.Len()))
		return key[1:]
	}
	return decodeScalarKey(dst, key)
}

func decodeScalarKey(dst *Vector, key []byte) (rest []byte) {
	switch {
	case key[0] == keyNull:
		dst.AppendNull()
		return key[1:]
	case dst.Type.Layout() == LayoutInt:
		x, rest := decodeIntKey(key)
		dst.AppendInt(x)
		return rest
	case dst.Type.Kind == KindUUID:
		dst.AppendBytes(key[1 : 1+uuidSize])
		return key[1+uuidSize:]
	case dst.Type.Kind == KindBytea:
		data := dst.Data
		for key = key[1:]; ; {
			zero := bytes.IndexByte(key, keyEnd)
			if key[zero+1] == keyEnd {
				dst.AppendData(append(data, key[:zero]...))
				return key[zero+2:]
			}
			data, key = append(data, key[:zero+1]...), key[zero+2:]
		}
	}
	end := bytes.IndexByte(key, keyEnd)
	dst.AppendBytes(key[:end])
	return key[end+1:]
}

func intKeySize(tag byte) int {
	if tag < keyZero {
		tag = ^tag
	}
	return 1 + int(tag-keyZero)
}

func decodeIntKey(key []byte) (x int64, rest []byte) {
	if key[0] < keyZero {
		x = -1
	}
	size := intKeySize(key[0])
	for _, c := range key[1:size] {
		x = x<<8 | int64(c)
	}
	return x, key[size:]
}

// SkipKey returns what follows the value of type t at the start of key.
func SkipKey(t Type, key []byte) (rest []byte) {
	switch {
	case key[0] == keyNull:
		return key[1:]
	case t.Array:
		for key[0] != keyEnd {
			key = SkipKey(t.Elem(), key[1:])
		}
		return key[1:]
	case t.Layout() == LayoutInt:
		return key[intKeySize(key[0]):]
	case t.Layout() == LayoutFloat:
		return key[1+8:]
	}
	switch t.Kind {
	case KindUUID:
		return key[1+uuidSize:]
	case KindBytea:
		return key[bytes.Index(key, []byte{keyEnd, keyEnd})+2:]
	case KindInterval:
		return SkipKey(Int8, SkipKey(Int8, key))
	case KindNumeric:
		return skipNumericKey(key)
	case KindJSONB:
		return skipJSONKey(key)
	}
	return key[bytes.IndexByte(key, keyEnd)+1:]
}

func skipNumericKey(key []byte) []byte {
	end := byte(keyEnd)
	switch key[0] {
	case keyNegative:
		end = ^end
	case keyPositive:
	default:
		return key[1:]
	}
	digits := key[1+intKeySize(key[1]):]
	return digits[bytes.IndexByte(digits, end)+1:]
}

func skipJSONKey(key []byte) []byte {
	switch class := key[0]; class {
	case keyJSONString:
		return SkipKey(Text, key[1:])
	case keyJSONNumber:
		return skipNumericKey(key[1:])
	case keyJSONArray, keyJSONObject:
		count, rest := decodeIntKey(key[1:])
		if class == keyJSONObject {
			count *= 2
		}
		for range count {
			rest = skipJSONKey(rest)
		}
		return rest
	}
	return key[1:]
}
