package scalar

import (
	"bytes"
	"slices"
	"strings"
)

// quotedKeywords are PostgreSQL's keywords that are reserved in some position, sorted.
var quotedKeywords = strings.Fields(`
	all analyse analyze and any array as asc asymmetric authorization between bigint binary bit boolean both case
	cast char character check coalesce collate collation column concurrently constraint create cross
	current_catalog current_date current_role current_schema current_time current_timestamp current_user dec
	decimal default deferrable desc distinct do else end except exists extract false fetch float for foreign
	freeze from full grant greatest group grouping having ilike in initially inner inout int integer intersect
	interval into is isnull join json json_array json_arrayagg json_exists json_object json_objectagg json_query
	json_scalar json_serialize json_table json_value lateral leading least left like limit localtime
	localtimestamp merge_action national natural nchar none normalize not notnull null nullif numeric offset on
	only or order out outer overlaps overlay placing position precision primary real references returning right
	row select session_user setof similar smallint some substring symmetric system_user table tablesample then
	time timestamp to trailing treat trim true union unique user using values varchar variadic verbose when where
	window with xmlattributes xmlconcat xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot
	xmlserialize xmltable`)

// appendIdentifier quotes a name only where it would not be read back as it is.
func appendIdentifier(dst, name []byte) []byte {
	plain := len(name) > 0 && name[0] > '9' && len(bytes.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz0123456789_")) == 0
	if _, keyword := slices.BinarySearch(quotedKeywords, string(name)); plain && !keyword {
		return append(dst, name...)
	}
	return appendQuoted(dst, name, '"', '"')
}

func appendLiteral(dst, text []byte, null bool) []byte {
	if null {
		return append(dst, "NULL"...)
	}
	if bytes.IndexByte(text, '\\') >= 0 {
		dst = append(dst, 'E')
	}
	return appendQuoted(dst, text, '\'', '\\')
}

// appendQuoted doubles each quote and escape in text.
func appendQuoted(dst, text []byte, quote, escape byte) []byte {
	dst = append(dst, quote)
	for _, b := range text {
		if dst = append(dst, b); b == quote || b == escape {
			dst = append(dst, b)
		}
	}
	return append(dst, quote)
}
