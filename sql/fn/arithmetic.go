package fn

func init() {
	declare(`
		{+,-,*,/,%}($, $) $ for int2 int4 int8 numeric
		{+,-,*,/}(int2, int4) int4
		{+,-,*,/}(int4, int2) int4
		{+,-,*,/}({int2,int4}, int8) int8
		{+,-,*,/}(int8, {int2,int4}) int8
		{+,-,*,/}($, $) $ for float4 float8
		{+,-,*,/}(float4, float8) float8
		{+,-,*,/}(float8, float4) float8
		{+,-,@,abs}($) $ for int2 int4 int8 float4 float8 numeric
		mod($, $) $ for int2 int4 int8 numeric
		div(numeric, numeric) numeric
		{gcd,lcm}($, $) $ for int4 int8 numeric

		{&,|,#}($, $) $ for int2 int4 int8
		{<<,>>}($, int4) $ for int2 int4 int8
		~($) $ for int2 int4 int8
	`)
}
