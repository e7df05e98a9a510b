package types

import (
	"fmt"
	"strings"
)

// kinds holds what PostgreSQL's catalog says of each type.
var kinds = [...]struct {
	name, internalName string
	oid, arrayOID      uint32
	size               int16
}{
	KindUnknown:     {"unknown", "unknown", 705, 1009, -2},
	KindBool:        {"boolean", "bool", 16, 1000, 1},
	KindInt2:        {"smallint", "int2", 21, 1005, 2},
	KindInt4:        {"integer", "int4", 23, 1007, 4},
	KindInt8:        {"bigint", "int8", 20, 1016, 8},
	KindFloat4:      {"real", "float4", 700, 1021, 4},
	KindFloat8:      {"double precision", "float8", 701, 1022, 8},
	KindNumeric:     {"numeric", "numeric", 1700, 1231, -1},
	KindText:        {"text", "text", 25, 1009, -1},
	KindVarchar:     {"character varying", "varchar", 1043, 1015, -1},
	KindUUID:        {"uuid", "uuid", 2950, 2951, 16},
	KindBytea:       {"bytea", "bytea", 17, 1001, -1},
	KindDate:        {"date", "date", 1082, 1182, 4},
	KindTimestamp:   {"timestamp without time zone", "timestamp", 1114, 1115, 8},
	KindTimestampTZ: {"timestamp with time zone", "timestamptz", 1184, 1185, 8},
	KindInterval:    {"interval", "interval", 1186, 1187, 16},
	KindJSON:        {"json", "json", 114, 199, -1},
	KindJSONB:       {"jsonb", "jsonb", 3802, 3807, -1},

	KindOID:          {"oid", "oid", 26, 1028, 4},
	KindName:         {"name", "name", 19, 1003, 64},
	KindChar:         {`"char"`, "char", 18, 1002, 1},
	KindRegClass:     {"regclass", "regclass", 2205, 2210, 4},
	KindRegType:      {"regtype", "regtype", 2206, 2211, 4},
	KindRegProc:      {"regproc", "regproc", 24, 1008, 4},
	KindRegNamespace: {"regnamespace", "regnamespace", 4089, 4090, 4},
	KindRegRole:      {"regrole", "regrole", 4096, 4097, 4},
	KindVoid:         {"void", "void", 2278, 0, 4},
	KindRecord:       {"record", "record", 2249, 2287, -1},
}

// Scalars returns every scalar type but those of PostgreSQL's catalog.
func Scalars() []Type {
	var all []Type
	for kind := KindBool; kind <= KindJSONB; kind++ {
		all = append(all, Type{Kind: kind})
	}
	return all
}

// String returns the name as format_type spells it.
func (t Type) String() string {
	name := kinds[t.Kind].name
	if length, ok := t.MaxLength(); ok {
		name += fmt.Sprintf("(%d)", length)
	} else if precision, scale, ok := t.PrecisionAndScale(); ok {
		name += fmt.Sprintf("(%d,%d)", precision, scale)
	} else if digits, ok := t.SecondDigits(); ok {
		first, _, _ := strings.Cut(name, " ")
		name = fmt.Sprintf("%s(%d)%s", first, digits, name[len(first):])
	}
	if t.Array {
		name += "[]"
	}
	return name
}

// InternalName returns the name in pg_type, such as int4 or _text.
func (t Type) InternalName() string {
	if t.Array {
		return "_" + kinds[t.Kind].internalName
	}
	return kinds[t.Kind].internalName
}

// OID returns PostgreSQL's identifier for the type.
func (t Type) OID() uint32 {
	if t.Array {
		return kinds[t.Kind].arrayOID
	}
	return kinds[t.Kind].oid
}

// WireSize returns the length of the binary form, or a negative number if it varies.
func (t Type) WireSize() int16 {
	if t.Array {
		return -1
	}
	return kinds[t.Kind].size
}

// Ordered reports whether values can be compared, sorted and grouped.
func (t Type) Ordered() bool { return t.Kind != KindJSON }

// TypeByOID returns the type that a client means by an OID.
func TypeByOID(oid uint32) (Type, bool) {
	switch oid {
	case 0, Unknown.OID():
		return Unknown, true
	case 1042: // bpchar
		return Text, true
	case 1014:
		return ArrayOf(Text), true
	}
	for kind := KindBool; int(kind) < len(kinds); kind++ {
		if k := &kinds[kind]; oid == k.oid || oid == k.arrayOID {
			return Type{Kind: kind, Array: oid == k.arrayOID}, true
		}
	}
	return Unknown, false
}

// TypeByName returns the type with a lower-case name or alias, and the modifiers in brackets after it.
func TypeByName(name string, mods []int64, array bool) (Type, error) {
	if element, ok := strings.CutPrefix(name, "_"); ok {
		if _, known := kindByName(element); known {
			name, array = element, true
		}
	}
	kind, ok := kindByName(name)
	if !ok || (kind == KindUnknown || kind == KindVoid) && array {
		return Unknown, errNoSuchType(name)
	}
	t := Type{Kind: kind, Array: array}
	switch {
	case len(mods) == 0:
		return t, nil
	case name == "float":
		return floatWithBits(t, mods)
	}
	return t.withModifiers(mods)
}

func kindByName(name string) (Kind, bool) {
	switch name {
	case "int":
		return KindInt4, true
	case "float":
		return KindFloat8, true
	case "decimal", "dec":
		return KindNumeric, true
	case "char varying":
		return KindVarchar, true
	}
	for kind := range kinds {
		if name == kinds[kind].name || name == kinds[kind].internalName {
			return Kind(kind), true
		}
	}
	return KindUnknown, false
}

// errNoSuchType tells the types that only PostgreSQL has from those that nobody has.
func errNoSuchType(name string) error {
	unsupported := Unsupported("type " + name)
	switch name {
	case "bpchar", "character":
		return Unsupported("type character").WithHint("Use text or varchar.")
	case "serial", "serial2", "serial4", "serial8", "smallserial", "bigserial":
		return unsupported.WithHint("Use bigint.")
	case "time", "timetz", "time without time zone", "time with time zone":
		return unsupported.WithHint("Use timestamptz or interval.")
	case "money":
		return unsupported.WithHint("Use numeric.")
	case "inet", "cidr", "macaddr", "macaddr8", "xml", "bit", "varbit", "bit varying", "tsvector", "tsquery", "jsonpath",
		"point", "line", "lseg", "box", "path", "polygon", "circle", "regprocedure", "regoper", "regoperator", "regconfig", "int2vector", "oidvector",
		"int4range", "int8range", "numrange", "daterange", "tsrange", "tstzrange":
		return unsupported
	}
	return Errorf(UndefinedObject, `type "%s" does not exist`, name)
}
