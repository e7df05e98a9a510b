SELECT make_interval(days => 3) AS a, make_interval(1, secs => 1.5, weeks := 2) AS b, make_interval(hours => NULL) AS c;
> a | b | c
> 3 days | 1 year 14 days 00:00:01.5 | NULL
SELECT make_interval(days => 4) AS a, make_interval(2, secs => 2.5, weeks := 1) AS b, make_interval(hours => NULL) AS c;
> a | b | c
> 4 days | 2 years 7 days 00:00:02.5 | NULL
SELECT make_date(day => 2, year => 2026, month => 3), make_timestamp(2026, 3, 2, sec => 5, min => 4, hour => 3);
> make_date | make_timestamp
> 2026-03-02 | 2026-03-02 03:04:05
SELECT make_timestamptz(2026, 3, 2, 3, 4, 5, timezone => 'Asia/Tokyo');
> make_timestamptz
> 2026-03-01 18:04:05+00

SELECT make_interval(minutes => 3);
> ERROR 42883: function make_interval has no further argument named "minutes"
>   AT: minutes =>
SELECT make_interval(days => 3, days => 4);
> ERROR 42601: argument name "days" used more than once
>   AT: days =>
SELECT make_interval(days => 3, 4);
> ERROR 42601: positional argument cannot follow named argument
>   AT: 4);
SELECT make_date(year => 2026, day => 2);
> ERROR 42883: function make_date needs the argument "month"
>   AT: make_date(year =>
