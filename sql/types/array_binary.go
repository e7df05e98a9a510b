package types

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
)

// An array's binary form is 32-bit words: the dimensions, whether any element is NULL and the element
// type; the length and lower bound of each dimension; then each element's size, -1 for NULL, and bytes.
const arrayHeaderSize, dimensionSize = 12, 8

func arrayBinaryParser(elementType Type) Parser {
	parse := BinaryParser(elementType)
	return func(dst *Vector, src []byte, zone *time.Location) error {
		length, rest, err := cutArrayHeader(src, elementType)
		if err != nil {
			return err
		}
		s := borrowScratch(elementType)
		defer arrayScratches.Put(s)
		for range length {
			if len(rest) < 4 {
				return errBinaryLength(len(rest), 4)
			}
			size := int(int32At(rest, 0))
			switch rest = rest[4:]; {
			case size == -1:
				s.elements.AppendNull()
			case size < 0 || size > len(rest):
				return Errorf(InvalidBinaryRepresentation, "insufficient data left in message")
			default:
				if err := parse(&s.elements, rest[:size], zone); err != nil {
					return err
				}
				rest = rest[size:]
			}
		}
		if len(rest) != 0 {
			return errBinaryLength(len(rest), 0)
		}
		return dst.AppendChecked(AppendArray(dst.Data, &s.elements, 0, length))
	}
}

func cutArrayHeader(src []byte, elementType Type) (length int, rest []byte, err error) {
	if len(src) < arrayHeaderSize {
		return 0, nil, errBinaryLength(len(src), arrayHeaderSize)
	}
	dimensions, flags, oid := int32At(src, 0), int32At(src, 4), uint32(int32At(src, 8))
	switch given, _ := TypeByOID(oid); {
	case dimensions < 0 || flags&^1 != 0:
		return 0, nil, Errorf(InvalidBinaryRepresentation, "invalid array header")
	case given != elementType.Base():
		return 0, nil, Errorf(DatatypeMismatch, "binary data has array element type %d (%s) instead of expected %d (%s)",
			oid, given, elementType.OID(), elementType.Base())
	case dimensions > 1:
		return 0, nil, errDimensions()
	case dimensions == 0:
		return 0, src[arrayHeaderSize:], nil
	case len(src) < arrayHeaderSize+dimensionSize:
		return 0, nil, errBinaryLength(len(src), arrayHeaderSize+dimensionSize)
	}
	length = int(int32At(src, arrayHeaderSize))
	if length < 0 || length > MaxArrayLength {
		return 0, nil, ErrArrayTooLong()
	}
	if length > 0 && int32At(src, arrayHeaderSize+4) != 1 {
		return 0, nil, errLowerBound()
	}
	return length, src[arrayHeaderSize+dimensionSize:], nil
}

func arrayBinaryFormatter(elementType Type) Formatter {
	format := BinaryFormatter(elementType)
	return func(dst []byte, v *Vector, row int, zone *time.Location) []byte {
		s := borrowScratch(elementType)
		defer arrayScratches.Put(s)
		AppendElements(&s.elements, v.Bytes(row))
		length := uint32(s.elements.Len())
		header := []uint32{1, 0, elementType.OID(), length, 1}
		if length == 0 {
			header[0], header = 0, header[:3]
		} else if slices.Contains(s.elements.Nulls, true) {
			header[1] = 1
		}
		for _, word := range header {
			dst = binary.BigEndian.AppendUint32(dst, word)
		}
		for i := range s.elements.Len() {
			dst = binary.BigEndian.AppendUint32(dst, math.MaxUint32)
			if start := len(dst); !s.elements.IsNull(i) {
				dst = format(dst, &s.elements, i, zone)
				binary.BigEndian.PutUint32(dst[start-4:], uint32(len(dst)-start))
			}
		}
		return dst
	}
}
