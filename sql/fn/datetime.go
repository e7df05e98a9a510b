package fn

// Whatever reads the session's time zone is stable.
func init() {
	declare(`
		date::timestamp implicit
		{date,timestamp}::timestamptz implicit stable
		timestamp::date assignment
		timestamptz::{date,timestamp} assignment stable

		{+,-}(date, int4) date
		+(int4, date) date
		-(date, date) int4
		{+,-}({date,timestamp}, interval) timestamp
		+(interval, {date,timestamp}) timestamp
		{+,-}(timestamptz, interval) timestamptz stable
		+(interval, timestamptz) timestamptz stable
		{date_add,date_subtract}(timestamptz, interval, text?) timestamptz stable
		-($, $) interval for timestamp timestamptz
		age(timestamp, timestamp) interval
		age(timestamptz, timestamptz) interval stable
		window_floor(timestamptz, int8) timestamptz

		{+,-}(interval, interval) interval
		{-,justify_days,justify_hours,justify_interval}(interval) interval
		{*,/}(interval, float8) interval
		*(float8, interval) interval

		date_trunc(text, $) $ for timestamp interval
		date_trunc(text, timestamptz) timestamptz stable
		date_trunc(text, timestamptz, text) timestamptz
		date_bin(interval, $, $) $ for timestamp timestamptz
		extract(text, {date,timestamp,interval}) numeric
		extract(text, timestamptz) numeric stable
		date_part(text, {date,timestamp,interval}) float8
		date_part(text, timestamptz) float8 stable
		isfinite({date,timestamp,timestamptz,interval}) bool

		timezone({text,interval}, timestamptz) timestamp
		timezone({text,interval}, timestamp) timestamptz
		timezone(timestamptz) timestamp stable
		timezone(timestamp) timestamptz stable

		make_date(int4, int4, int4) date
		make_timestamp(int4, int4, int4, int4, int4, float8) timestamp
		make_timestamptz(int4, int4, int4, int4, int4, float8, text?) timestamptz stable
		make_interval(int4?, int4?, int4?, int4?, int4?, int4?, float8?) interval
		to_timestamp(float8) timestamptz
		clock_timestamp() timestamptz volatile

		to_char({timestamp,interval,int4,int8,float4,float8,numeric}, text) text
		to_char(timestamptz, text) text stable
		to_timestamp(text, text) timestamptz stable
		to_date(text, text) date

		generate_series(timestamp, timestamp, interval) setof timestamp
		generate_series(timestamptz, timestamptz, interval, text?) setof timestamptz stable
	`)
}
