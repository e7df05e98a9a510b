// Package types holds the SQL types, the column vectors that carry their
// values, their PostgreSQL text and binary forms, and errors with a SQLSTATE.
package types

// Kind names a scalar type. The numbers are stored on disk: only append.
type Kind uint8

// The scalar types. Unknown is an untyped literal or parameter.
const (
	KindUnknown Kind = iota
	KindBool
	KindInt2
	KindInt4
	KindInt8
	KindFloat4
	KindFloat8
	KindNumeric
	KindText
	KindVarchar
	KindUUID
	KindBytea
	KindDate
	KindTimestamp
	KindTimestampTZ
	KindInterval
	KindJSON
	KindJSONB
	KindOID
	KindName
	KindChar
	KindRegClass
	KindRegType
	KindRegProc
	KindRegNamespace
	KindRegRole
	KindVoid
	KindRecord
)

// Type is a scalar type or a one-dimensional array of one.
type Type struct {
	Kind  Kind
	Array bool
	// Mod is the declared length or precision, as PostgreSQL's typmod plus one, so 0 means none.
	Mod int32
}

// The scalar types with no modifier.
var (
	Unknown     = Type{Kind: KindUnknown}
	Bool        = Type{Kind: KindBool}
	Int2        = Type{Kind: KindInt2}
	Int4        = Type{Kind: KindInt4}
	Int8        = Type{Kind: KindInt8}
	Float4      = Type{Kind: KindFloat4}
	Float8      = Type{Kind: KindFloat8}
	Numeric     = Type{Kind: KindNumeric}
	Text        = Type{Kind: KindText}
	Varchar     = Type{Kind: KindVarchar}
	UUID        = Type{Kind: KindUUID}
	Bytea       = Type{Kind: KindBytea}
	Date        = Type{Kind: KindDate}
	Timestamp   = Type{Kind: KindTimestamp}
	TimestampTZ = Type{Kind: KindTimestampTZ}
	JSON        = Type{Kind: KindJSON}
	JSONB       = Type{Kind: KindJSONB}
	// IntervalType is so named because Interval is its value.
	IntervalType = Type{Kind: KindInterval}
)

// ArrayOf returns the array type whose elements are t.
func ArrayOf(t Type) Type { return Type{Kind: t.Kind, Array: true, Mod: t.Mod} }

// Elem returns the element type of an array type.
func (t Type) Elem() Type { return Type{Kind: t.Kind, Mod: t.Mod} }

// Base returns t without its modifier.
func (t Type) Base() Type { return Type{Kind: t.Kind, Array: t.Array} }

// Layout says which of a Vector's slices holds a type's values.
type Layout uint8

const (
	// LayoutInt holds booleans (0 or 1), integers, dates (days since 1970-01-01) and
	// timestamps (microseconds since 1970-01-01 UTC). The least and greatest int64 are
	// -infinity and infinity for both dates and timestamps.
	LayoutInt Layout = iota
	// LayoutFloat holds double precision, and real widened exactly.
	LayoutFloat
	// LayoutBytes holds everything else, each type in an encoding of its own.
	LayoutBytes
)

// Layout returns how values of t are held.
func (t Type) Layout() Layout {
	const (
		ints = 1<<KindBool | 1<<KindInt2 | 1<<KindInt4 | 1<<KindInt8 |
			1<<KindDate | 1<<KindTimestamp | 1<<KindTimestampTZ | 1<<KindOID
		floats = 1<<KindFloat4 | 1<<KindFloat8
	)
	switch bit := uint64(1) << t.Kind; {
	case t.Array:
		return LayoutBytes
	case bit&ints != 0:
		return LayoutInt
	case bit&floats != 0:
		return LayoutFloat
	}
	return LayoutBytes
}

// Field is a named, typed column of a result.
type Field struct {
	Name string
	Type Type
}
