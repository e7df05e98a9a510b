package fn

func init() {
	declare(`
		{~~,!~~}($, $) bool for text bytea
		{~~*,!~~*}(text, text) bool
		like_escape($, $) $ for text bytea
		similar_to_escape(text, text?) text

		{~,!~,~*,!~*}(text, text) bool
		substring(text, text, text?) text
		regexp_like(text, text, text?) bool
		regexp_count(text, text, int4?, text?) int4
		regexp_instr(text, text, int4?, int4?, int4?, text?, int4?) int4
		regexp_substr(text, text, int4?, int4?, text?, int4?) text
		regexp_replace(text, text, text, text?) text
		regexp_replace(text, text, text, int4, int4?, text?) text
		{regexp_match,regexp_split_to_array}(text, text, text?) text[]
		regexp_matches(text, text, text?) setof text[]
		regexp_split_to_table(text, text, text?) setof text
	`)
}
