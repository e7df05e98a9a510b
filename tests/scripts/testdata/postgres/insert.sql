CREATE STREAM orders (
  customer text KEY,
  ts       timestamptz EVENT TIME,
  quantity integer NOT NULL DEFAULT 1 CHECK (quantity > 0),
  price    numeric(6, 2),
  code     varchar(3) DEFAULT upper('std'),
  CONSTRAINT affordable CHECK (quantity * price < 1000));
> CREATE STREAM
CREATE MATERIALIZED VIEW totals AS SELECT customer, count(*), sum(quantity * price) FROM orders GROUP BY customer;

INSERT INTO orders VALUES ('ann', '2026-03-01 10:00Z', 2, 1.005, 'a');
> INSERT 0 1
INSERT INTO orders (ts, customer) VALUES ('2026-03-01 10:00+02', 'bob'), ('2026-03-01 11:00', 'bob');
> INSERT 0 2
INSERT INTO orders VALUES ('cy', '2026-03-01', DEFAULT, 3, DEFAULT), ('cy', '2026-02-02', 2.5, '4', NULL);
> INSERT 0 2
INSERT INTO orders VALUES ($1, $2, $3, $4);
$ d'Arcy | 2026-03-01 09:00:00.000001Z | 7 | NULL
> INSERT 0 1
SELECT * FROM orders ORDER BY customer, ts;
> customer | ts | quantity | price | code
> ann | 2026-03-01 10:00:00+00 | 2 | 1.01 | a
> bob | 2026-03-01 08:00:00+00 | 1 | NULL | STD
> bob | 2026-03-01 11:00:00+00 | 1 | NULL | STD
> cy | 2026-02-02 00:00:00+00 | 3 | 4.00 | NULL
> cy | 2026-03-01 00:00:00+00 | 1 | 3.00 | STD
> d'Arcy | 2026-03-01 09:00:00.000001+00 | 7 | NULL | STD

-- A statement does not read the rows that it adds.
INSERT INTO orders SELECT * FROM orders WHERE customer = 'ann';
> INSERT 0 1
INSERT INTO orders (customer, ts, price)
SELECT 'gen' || i % 2, timestamptz '2026-02-01' + i * interval '1 minute', 0.25 FROM generate_series(1, 5000) i;
> INSERT 0 5000
INSERT INTO orders SELECT * FROM orders WHERE false;
> INSERT 0 0
WITH regulars AS (SELECT customer FROM orders GROUP BY customer HAVING count(*) > 100)
INSERT INTO orders (customer, ts, price) SELECT customer, '2026-02-20', 10 FROM regulars;
> INSERT 0 2
SELECT customer, count(*), sum(quantity * price) FROM orders GROUP BY customer ORDER BY customer;
> customer | count | sum
> ann | 2 | 4.04
> bob | 2 | NULL
> cy | 2 | 15.00
> d'Arcy | 1 | NULL
> gen0 | 2501 | 635.00
> gen1 | 2501 | 635.00

-- Each of these fails whole, so its good rows leave nothing.
INSERT INTO orders VALUES ('eve', '2026-03-01'), (NULL, '2026-03-01');
> ERROR 23502: null value in column "customer" of relation "orders" violates not-null constraint
>   DETAIL: Failing row contains (null, 2026-03-01 00:00:00+00, 1, null, STD).
INSERT INTO orders VALUES ('eve', '2026-03-01'), ('eve', NULL);
> ERROR 23502: null value in column "ts" of relation "orders" violates not-null constraint
>   DETAIL: Failing row contains (eve, null, 1, null, STD).
INSERT INTO orders VALUES ('eve', '2026-03-01', 1), ('eve', '2026-03-01', NULL);
> ERROR 23502: null value in column "quantity" of relation "orders" violates not-null constraint
>   DETAIL: Failing row contains (eve, 2026-03-01 00:00:00+00, null, null, STD).
INSERT INTO orders VALUES ('eve', '2026-03-01', 1), ('eve', '2026-03-01', 0);
> ERROR 23514: new row for relation "orders" violates check constraint "orders_quantity_check"
>   DETAIL: Failing row contains (eve, 2026-03-01 00:00:00+00, 0, null, STD).
INSERT INTO orders VALUES ('eve', '2026-03-01', 500, 2);
> ERROR 23514: new row for relation "orders" violates check constraint "affordable"
>   DETAIL: Failing row contains (eve, 2026-03-01 00:00:00+00, 500, 2.00, STD).
INSERT INTO orders VALUES ('eve', '2026-03-01', 1, 10000);
> ERROR 22003: numeric field overflow
>   DETAIL: A field with precision 6, scale 2 must round to an absolute value less than 10^4.
INSERT INTO orders VALUES ('eve', '2026-03-01', 2147483648);
> ERROR 22003: integer out of range
INSERT INTO orders VALUES ('eve', '2026-03-01', 1, 1, 'long');
> ERROR 22001: value too long for type character varying(3)
INSERT INTO orders VALUES ('eve', '2026-03-01', 'many');
> ERROR 22P02: invalid input syntax for type integer: "many"
>   AT: 'many');
INSERT INTO orders VALUES ('eve', '2026-02-30');
> ERROR 22008: date/time field value out of range: "2026-02-30"
>   AT: '2026-02-30');
INSERT INTO orders VALUES ('eve', 17);
> ERROR 42804: column "ts" is of type timestamp with time zone but expression is of type integer
>   AT: 17);
>   HINT: You will need to rewrite or cast the expression.
INSERT INTO orders (customer, ts, quantity) SELECT 'eve', '2026-03-01', 9000 - i FROM generate_series(1, 9000) i;
> ERROR 23514: new row for relation "orders" violates check constraint "orders_quantity_check"
>   DETAIL: Failing row contains (eve, 2026-03-01 00:00:00+00, 0, null, STD).
INSERT INTO orders (customer, ts, quantity) SELECT 'eve', '2026-03-01', 9000 / (9000 - i) FROM generate_series(1, 9000) i;
> ERROR 22012: division by zero
INSERT INTO orders DEFAULT VALUES;
> ERROR 23502: null value in column "customer" of relation "orders" violates not-null constraint
>   DETAIL: Failing row contains (null, null, 1, null, STD).
INSERT INTO orders VALUES ('eve', '2026-03-01', 1, 1, 'a', 'extra');
> ERROR 42601: INSERT has more expressions than target columns
>   AT: 'extra');
INSERT INTO orders (customer, ts, price) VALUES ('eve', '2026-03-01');
> ERROR 42601: INSERT has more target columns than expressions
>   AT: price) VALUES
INSERT INTO orders VALUES ('eve', '2026-03-01'), ('eve');
> ERROR 42601: VALUES lists must all be the same length
>   AT: 'eve');
INSERT INTO orders (customer, colour) VALUES ('eve', 'red');
> ERROR 42703: column "colour" of relation "orders" does not exist
>   AT: colour) VALUES
INSERT INTO orders (customer, customer) VALUES ('eve', 'eve');
> ERROR 42701: column "customer" specified more than once
>   AT: customer) VALUES
INSERT INTO nowhere VALUES (1);
> ERROR 42P01: relation "nowhere" does not exist
>   AT: nowhere VALUES
SELECT * FROM totals ORDER BY customer;
> customer | count | sum
> ann | 2 | 4.04
> bob | 2 | NULL
> cy | 2 | 15.00
> d'Arcy | 1 | NULL
> gen0 | 2501 | 635.00
> gen1 | 2501 | 635.00
