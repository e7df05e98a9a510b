\set one 1
\startpipeline
INSERT INTO payments SELECT 'ada', '2019-12-31'::date + n, n FROM generate_series(:one::int, 4) n;
INSERT INTO payments VALUES ('bob', '2020-01-01', 10);
\endpipeline
SELECT n AS live FROM spend WHERE user_id = 'ada' \gset
SELECT n AS past FROM spend AS OF TIMESTAMP '2020-01-01'::date + :one::int WHERE user_id = 'ada' \gset
SELECT big, precise FROM samples \gset
\if :live != 4 or :past != 2 or :big != 9007199254740993 or :precise != 0.1
SELECT 'a read gave the wrong values'::int;
\endif
