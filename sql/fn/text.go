package fn

func init() {
	declare(`
		{length,octet_length,bit_length}({text,bytea}) int4
		{char_length,character_length,ascii}(text) int4
		{lower,upper,initcap,reverse}(text) text
		chr(int4) text
		||($, $) $ for text bytea
		||(text, anynonarray) text stable
		||(anynonarray, text) text stable
		{substring,substr}($, int4, int4?) $ for text bytea
		overlay($, $, int4, int4?) $ for text bytea
		position($, $) int4 for text bytea
		strpos(text, text) int4
		{left,right,repeat}(text, int4) text
		{btrim,ltrim,rtrim}(text, text?) text
		{btrim,ltrim,rtrim}(bytea, bytea) bytea
		{lpad,rpad}(text, int4, text?) text
		{replace,translate}(text, text, text) text
		split_part(text, text, int4) text
		string_to_table(text, text, text?) setof text nonstrict
		{starts_with,^@}(text, text) bool

		concat(any...) text stable nonstrict
		concat_ws(text, any...) text stable nonstrict
		format(text, any...?) text stable nonstrict
		{quote_ident,quote_literal}(text) text
		quote_literal(anyelement) text stable
		quote_nullable(text) text nonstrict
		quote_nullable(anyelement) text stable nonstrict
		{to_hex,to_oct,to_bin}({int4,int8}) text

		md5({text,bytea}) text
		{sha224,sha256,sha384,sha512}(bytea) bytea
		encode(bytea, text) text
		decode(text, text) bytea
		convert_from(bytea, text) text
		convert_to(text, text) bytea
		get_byte(bytea, int4) int4
		set_byte(bytea, int4, int4) bytea
		get_bit(bytea, int8) int4
		set_bit(bytea, int8, int4) bytea
		bit_count(bytea) int8
	`)
}
