CREATE TABLE t (n integer, s text);
PREPARE put (integer) AS INSERT INTO t VALUES ($1, $2) RETURNING n;
PREPARE get AS SELECT s FROM t WHERE n = $1;
EXECUTE put (1, 'one');
> n
> 1
EXECUTE put (1.6, 'tw' || 'o');
> n
> 2
EXECUTE get ('2');
> s
> two
EXECUTE get (NULL);
> s
EXECUTE get;
> ERROR 42601: wrong number of parameters for prepared statement "get"
>   DETAIL: Expected 1 parameters but got 0.
EXECUTE get ('x');
> ERROR 22P02: invalid input syntax for type integer: "x"
>   AT: 'x');
EXECUTE get (true);
> ERROR 42804: column "$1" is of type integer but expression is of type boolean
>   AT: true);
>   HINT: You will need to rewrite or cast the expression.
EXECUTE get (n);
> ERROR 42703: column "n" does not exist
>   AT: n);
EXECUTE get ((SELECT 1));
> ERROR 0A000: cannot use subquery in EXECUTE parameter
>   AT: (SELECT 1));
EXECUTE missing;
> ERROR 26000: prepared statement "missing" does not exist
PREPARE get AS SELECT 1;
> ERROR 42P05: prepared statement "get" already exists
PREPARE bad AS SELECT nothing FROM t;
> ERROR 42703: column "nothing" does not exist
>   AT: nothing FROM
PREPARE bad AS DROP TABLE t;
> ERROR 42601: syntax error at or near "DROP"
>   AT: DROP TABLE

-- A prepared statement is not undone by a rollback, and is planned again for a new table.
BEGIN;
PREPARE total AS SELECT count(*) FROM t;
ROLLBACK;
EXECUTE total;
> count
> 2
BEGIN READ ONLY;
EXECUTE put (3, 'three');
> ERROR 25006: cannot execute INSERT in a read-only transaction
EXECUTE total;
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
ROLLBACK;
DROP TABLE t;
EXECUTE total;
> ERROR 42P01: relation "t" does not exist
CREATE TABLE t (n integer, s text);
EXECUTE total;
> count
> 0

DEALLOCATE total;
DEALLOCATE total;
> ERROR 26000: prepared statement "total" does not exist
DEALLOCATE ALL;
EXECUTE get (1);
> ERROR 26000: prepared statement "get" does not exist
PREPARE get AS SELECT 1 AS one;
DISCARD ALL;
EXECUTE get;
> ERROR 26000: prepared statement "get" does not exist
