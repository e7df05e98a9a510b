package types

import (
	"encoding/binary"
	"fmt"
	"math"
	"strconv"
	"time"
	"unicode/utf8"
)

// The types of PostgreSQL's catalog. All but OID are held as text.
var (
	OID  = Type{Kind: KindOID}
	Name = Type{Kind: KindName}
	// Char is "char", which holds one byte.
	Char         = Type{Kind: KindChar}
	RegClass     = Type{Kind: KindRegClass}
	RegType      = Type{Kind: KindRegType}
	RegProc      = Type{Kind: KindRegProc}
	RegNamespace = Type{Kind: KindRegNamespace}
	RegRole      = Type{Kind: KindRegRole}
	Void         = Type{Kind: KindVoid}
	// Record is the one composite value there is: an element x and its position n, held as it is printed.
	Record = Type{Kind: KindRecord}
)

// All returns every type, those of the catalog and arrays included.
func All() (all []Type) {
	for kind, k := range kinds {
		if all = append(all, Type{Kind: Kind(kind)}); k.arrayOID != 0 && Kind(kind) != KindUnknown {
			all = append(all, Type{Kind: Kind(kind), Array: true})
		}
	}
	return all
}

// IsReference reports whether t is regclass or one of its kin, or an array of one.
func (t Type) IsReference() bool { return t.Kind >= KindRegClass && t.Kind <= KindRegRole }

// Storable reports whether a stored column may have the type.
func (t Type) Storable() bool { return t.Kind != KindUnknown && t.Kind <= KindChar }

// A reference is an OID in this many digits, so that it sorts as one, and then the name that was
// looked up when the value was made. Printing one thus needs no catalog.
const referenceDigits = 10

// AppendReference adds a row to a vector of references. With no name, it prints as its number, or as - for 0.
func (v *Vector) AppendReference(oid uint32, name string) {
	if name == "" {
		if name = strconv.FormatUint(uint64(oid), 10); oid == 0 {
			name = "-"
		}
	}
	v.AppendData(fmt.Appendf(v.Data, "%0*d%s", referenceDigits, oid, name))
}

// ObjectID returns the OID in a row of a vector of OIDs or references.
func (v *Vector) ObjectID(row int) (oid uint32) {
	if len(v.Ints) != 0 {
		return uint32(v.Ints[row])
	}
	for _, digit := range v.Bytes(row)[:referenceDigits] {
		oid = oid*10 + uint32(digit-'0')
	}
	return oid
}

func (v *Vector) appendObjectID(oid uint32) {
	if v.Type.IsReference() {
		v.AppendReference(oid, "")
	} else {
		v.AppendInt(int64(oid))
	}
}

// parseOID takes a negative number for the OID with the same 32 bits.
func parseOID(dst *Vector, src []byte, _ *time.Location) error {
	x, err := strconv.ParseInt(string(trimSpace(src)), 10, 64)
	switch {
	case x < math.MinInt32 || x > math.MaxUint32:
		return Errorf(NumericValueOutOfRange, "value %s is out of range for type oid", quoted(src))
	case err != nil:
		return errSyntax("oid", src)
	}
	dst.appendObjectID(uint32(x))
	return nil
}

func receiveOID(dst *Vector, src []byte, _ *time.Location) error {
	if len(src) != 4 {
		return errBinaryLength(len(src), 4)
	}
	dst.appendObjectID(binary.BigEndian.Uint32(src))
	return nil
}

func sendOID(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return binary.BigEndian.AppendUint32(dst, v.ObjectID(row))
}

func formatReference(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	return append(dst, v.Bytes(row)[referenceDigits:]...)
}

func parseName(dst *Vector, src []byte, zone *time.Location) error {
	end := min(len(src), int(Name.WireSize())-1)
	for end > 0 && end < len(src) && !utf8.RuneStart(src[end]) {
		end--
	}
	return parseText(dst, src[:end], zone)
}

func parseChar(dst *Vector, src []byte, zone *time.Location) error {
	if len(src) > 0 && src[0] >= utf8.RuneSelf {
		return Unsupported(`a "char" outside ASCII`)
	}
	if len(src) == 0 || src[0] == 0 {
		return parseText(dst, nil, zone)
	}
	return parseText(dst, src[:1], zone)
}

func sendChar(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	if value := v.Bytes(row); len(value) > 0 {
		return append(dst, value[0])
	}
	return append(dst, 0)
}

func parseVoid(dst *Vector, _ []byte, zone *time.Location) error { return parseText(dst, nil, zone) }

func parseRecord(*Vector, []byte, *time.Location) error {
	return Unsupported("input of a composite value")
}

// sendRecord writes the count of fields, and then the type, length and value of each.
func sendRecord(dst []byte, v *Vector, row int, _ *time.Location) []byte {
	x, n := v.Record(row)
	for _, word := range []uint32{2, Int2.OID(), 2} {
		dst = binary.BigEndian.AppendUint32(dst, word)
	}
	dst = binary.BigEndian.AppendUint16(dst, uint16(x))
	for _, word := range []uint32{Int4.OID(), 4, uint32(n)} {
		dst = binary.BigEndian.AppendUint32(dst, word)
	}
	return dst
}

// AppendRecord adds a row to a vector of records.
func (v *Vector) AppendRecord(x, n int64) { v.AppendData(fmt.Appendf(v.Data, "(%d,%d)", x, n)) }

// Record returns the fields of a row in a vector of records.
func (v *Vector) Record(row int) (x, n int64) {
	_, _ = fmt.Sscanf(string(v.Bytes(row)), "(%d,%d)", &x, &n) // only AppendRecord makes one
	return x, n
}
