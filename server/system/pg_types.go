package system

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/lookbackdb/lookback/sql"
	"github.com/lookbackdb/lookback/sql/fn"
	"github.com/lookbackdb/lookback/sql/types"
)

// typeByOID finds only what pg_type lists.
func typeByOID(oid uint32) (types.Type, bool) {
	t, known := types.TypeByOID(oid)
	return t, known && t.OID() == oid
}

func byValue(t types.Type) bool { return t.WireSize() > 0 && t.WireSize() <= 8 }

func alignment(t types.Type) string {
	switch size := t.Elem().WireSize(); {
	case size == 8 || t.Kind == types.KindInterval || t.Kind == types.KindRecord:
		return "d"
	case t.Array || size == 4 || size == -1:
		return "i"
	case size == 2:
		return "s"
	}
	return "c"
}

func storageOf(t types.Type) string {
	switch {
	case t.Base() == types.Numeric:
		return "m"
	case t.WireSize() == -1:
		return "x"
	}
	return "p"
}

const defaultCollation, byteCollation = "100", "950"

func collationOf(t types.Type) string {
	switch t.Kind {
	case types.KindText, types.KindVarchar:
		return defaultCollation
	case types.KindName:
		return byteCollation
	}
	return ""
}

func collationRows(*directory) []row {
	return []row{
		{"oid": defaultCollation, "collname": "default", "collprovider": "d"},
		{"oid": byteCollation, "collname": "C", "collprovider": "c", "collcollate": "C", "collctype": "C"},
		{"oid": "951", "collname": "POSIX", "collprovider": "c", "collcollate": "POSIX", "collctype": "POSIX"},
	}
}

func keywordRows(*directory) (rows []row) {
	for _, word := range sql.Keywords() {
		rows = append(rows, row{"word": word})
	}
	return rows
}

// Drivers tell an array type by its input function.
const arrayInput = "array_in"

// inputFunctions has the OIDs of those that pg_type names.
var inputFunctions = map[string]uint32{arrayInput: 750}

func typeRows(*directory) (rows []row) {
	for _, t := range types.All() {
		category, preferred := fn.Category(t)
		r := row{
			"oid": digits(t.OID()), "typname": t.InternalName(), "typlen": digits(t.WireSize()), "typtype": "b",
			"typbyval": strconv.FormatBool(byValue(t)), "typcategory": category, "typispreferred": strconv.FormatBool(preferred),
			"typalign": alignment(t), "typstorage": storageOf(t), "typcollation": collationOf(t),
		}
		if category == "P" || category == "X" {
			r["typtype"] = "p"
		}
		if t.Array {
			r["typelem"], r["typinput"] = digits(t.Elem().OID()), arrayInput
		} else if t != types.Unknown {
			r["typarray"] = digits(types.ArrayOf(t).OID())
		}
		rows = append(rows, r)
	}
	return rows
}

// The OID of a function is firstProcOID plus its position in procs.
const firstProcOID = 7000

var procs = sync.OnceValue(fn.Declarations)

func procByOID(oid uint32) *fn.Declaration {
	if i := int(oid) - firstProcOID; i >= 0 && i < len(procs()) {
		return &procs()[i]
	}
	return nil
}

var polymorphicOIDs = map[string]uint32{
	"any": 2276, "anyarray": 2277, "anyelement": 2283, "anynonarray": 2776, "anycompatible": 5077, "anycompatiblearray": 5078,
}

func procRows(*directory) (rows []row) {
	oids := maps.Clone(polymorphicOIDs)
	for _, t := range types.All() {
		oids[t.String()] = t.OID()
	}
	oidOf := func(name string) string { return digits(oids[name]) }
	for i, p := range procs() {
		args := slices.Clone(p.Args)
		for i, name := range args {
			args[i] = oidOf(name)
		}
		r := row{
			"oid": digits(firstProcOID + i), "proname": p.Name, "prosrc": p.Name, "prokind": "f", "prorettype": oidOf(p.Result),
			"proisstrict": strconv.FormatBool(p.Strict && !p.Aggregate), "proretset": strconv.FormatBool(p.ReturnsSet),
			"provolatile": [...]string{fn.Immutable: "i", fn.Stable: "s", fn.Volatile: "v"}[p.Volatility],
			"pronargs":    digits(len(args)), "pronargdefaults": digits(p.Optional), "proargtypes": strings.Join(args, " "),
		}
		if p.Aggregate {
			r["prokind"] = "a"
		}
		rows = append(rows, r)
	}
	return rows
}
