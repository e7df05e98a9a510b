package fn

func init() {
	declare(`
		json::jsonb assignment
		jsonb::json assignment
		jsonb::{bool,int2,int4,int8,float4,float8,numeric} explicit

		->($, {text,int4}) $ for json jsonb
		->>($, {text,int4}) text for json jsonb
		#>($, text[]) $ for json jsonb
		#>>($, text[]) text for json jsonb
		jsonb_subscript(jsonb, {text,int4}) jsonb
		$_extract_path($, text...) $ for json jsonb
		$_extract_path_text($, text...) text for json jsonb
		$_typeof($) text for json jsonb
		$_array_length($) int4 for json jsonb
		$_array_elements($) setof $ for json jsonb
		{$_array_elements_text,$_object_keys}($) setof text for json jsonb

		{@>,<@}(jsonb, jsonb) bool
		{?,jsonb_exists}(jsonb, text) bool
		{?|,?&}(jsonb, text[]) bool

		||(jsonb, jsonb) jsonb
		-(jsonb, {text,int4,text[]}) jsonb
		#-(jsonb, text[]) jsonb
		jsonb_set(jsonb, text[], jsonb, bool?) jsonb
		jsonb_strip_nulls(jsonb) jsonb
		jsonb_pretty(jsonb) text

		to_$(anyelement) $ stable for json jsonb
		array_to_json(anyarray) json stable
		{$_build_array,$_build_object}(any...?) $ stable nonstrict for json jsonb
	`)
}
