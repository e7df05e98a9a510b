package sql

import (
	"maps"
	"slices"
	"strings"
)

// restriction says where a word cannot stand unquoted. Most of PostgreSQL's keywords, and all
// of Lookback's own, have none.
type restriction uint8

const (
	// notColumn covers the names of relations and aliases too.
	notColumn restriction = 1 << iota
	// notFunction covers the names of types and arguments too.
	notFunction
	// notBareLabel is for words that name a result column only after AS.
	notBareLabel
	// notLabel is for tokens that are not names at all.
	notLabel

	reserved = notColumn | notFunction
	notName  = reserved | notBareLabel | notLabel
)

// restrictions follows PostgreSQL 17.
var restrictions = func() map[string]restriction {
	table := map[string]restriction{}
	for r, words := range map[restriction]string{
		reserved: `all analyse analyze and any array as asc asymmetric both case cast check collate column
			constraint create current_catalog current_date current_role current_time current_timestamp
			current_user default deferrable desc distinct do else end except false fetch for foreign from
			grant group having in initially intersect into lateral leading limit localtime localtimestamp
			not null offset on only or order placing primary references returning select session_user some
			symmetric system_user table then to trailing true union unique user using variadic when where
			window with`,
		notColumn: `authorization binary collation concurrently cross current_schema freeze full ilike inner
			is isnull join left like natural notnull outer overlaps right similar tablesample verbose`,
		notFunction: `between bigint bit boolean char character coalesce dec decimal exists extract float
			greatest grouping inout int integer interval json json_array json_arrayagg json_exists
			json_object json_objectagg json_query json_scalar json_serialize json_table json_value least
			merge_action national nchar none normalize nullif numeric out overlay position precision real
			row setof smallint substring time timestamp treat trim values varchar xmlattributes xmlconcat
			xmlelement xmlexists xmlforest xmlnamespaces xmlparse xmlpi xmlroot xmlserialize xmltable`,
		notBareLabel: `array as char character create day except fetch filter for from grant group having
			hour intersect into isnull limit minute month notnull offset on order over overlaps precision
			returning second to union varying where window with within without year`,
	} {
		for word := range strings.FieldsSeq(words) {
			table[word] |= r
		}
	}
	return table
}()

// Keywords returns, in order, the words that cannot be used everywhere as names.
func Keywords() []string { return slices.Sorted(maps.Keys(restrictions)) }

// QuoteIdent returns a name as SQL text, in quotes if it needs them, as quote_ident does.
func QuoteIdent(name string) string {
	plain := name != "" && restrictions[name]&reserved == 0
	for i, c := range name {
		plain = plain && (c >= 'a' && c <= 'z' || c == '_' || i > 0 && c >= '0' && c <= '9')
	}
	if plain {
		return name
	}
	return `"` + strings.ReplaceAll(name, `"`, `""`) + `"`
}

// QuoteText returns a string literal.
func QuoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
