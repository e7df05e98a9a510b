package fn

func init() {
	declare(`
		array_construct(anycompatible...) anycompatiblearray nonstrict
		array_subscript(anyarray, int4) anyelement
		array_slice(anyarray, int4, int4) anyarray
		trim_array(anyarray, int4) anyarray

		{array_length,array_lower,array_upper}(anyarray, int4) int4
		{cardinality,array_ndims}(anyarray) int4

		{||,array_append}(anycompatiblearray, anycompatible) anycompatiblearray nonstrict
		{||,array_prepend}(anycompatible, anycompatiblearray) anycompatiblearray nonstrict
		{||,array_cat}(anycompatiblearray, anycompatiblearray) anycompatiblearray nonstrict

		{@>,<@,&&}(anyarray, anyarray) bool
		array_remove(anycompatiblearray, anycompatible) anycompatiblearray nonstrict
		array_replace(anycompatiblearray, anycompatible, anycompatible) anycompatiblearray nonstrict
		array_position(anycompatiblearray, anycompatible, int4?) int4 nonstrict
		array_positions(anycompatiblearray, anycompatible) int4[] nonstrict

		array_to_string(anyarray, text, text?) text stable nonstrict
		string_to_array(text, text, text?) text[] nonstrict
		unnest(anyarray) setof anyelement
		generate_subscripts(anyarray, int4, bool?) setof int4
	`)
}
