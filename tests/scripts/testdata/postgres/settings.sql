DECLARE held CURSOR WITH HOLD FOR SELECT 1;
SET statement_timeout = 90000;
SHOW statement_timeout;
> statement_timeout
> 90s
SET statement_timeout = '1.5min';
SHOW statement_timeout;
> statement_timeout
> 90s
SET statement_timeout = '24 h';
SHOW statement_timeout;
> statement_timeout
> 1d
SET statement_timeout = '1h30min';
> ERROR 22023: invalid value for parameter "statement_timeout": "1h30min"
SET statement_timeout = -1;
> ERROR 22023: invalid value for parameter "statement_timeout": "-1"
SET statement_timeout = '30d';
> ERROR 22023: invalid value for parameter "statement_timeout": "30d"
SET no_such_setting = 1;
> ERROR 42704: unrecognized configuration parameter "no_such_setting"
SET server_version = 1;
> ERROR 55P02: parameter "server_version" cannot be changed
SET idle_in_transaction_session_timeout = 3600000;
SHOW idle_in_transaction_session_timeout;
> idle_in_transaction_session_timeout
> 1h
RESET statement_timeout;
SHOW statement_timeout;
> statement_timeout
> 0

-- SET is undone with its transaction or savepoint, and SET LOCAL at its end.
BEGIN;
SET application_name = 'kept';
SAVEPOINT p;
SET application_name = 'undone';
ROLLBACK TO p;
SHOW application_name;
> application_name
> kept
SET LOCAL application_name = 'local';
SHOW application_name;
> application_name
> local
COMMIT;
SHOW application_name;
> application_name
> kept
BEGIN;
RESET ALL;
SELECT nothing;
> ERROR 42703: column "nothing" does not exist
>   AT: nothing;
SHOW application_name;
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
SET application_name = 'refused';
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
COMMIT;
SHOW application_name;
> application_name
> kept
SET LOCAL application_name = 'nowhere';
> WARNING 25P01: SET LOCAL can only be used in transaction blocks
> SET
SHOW application_name;
> application_name
> kept

-- A time-out fails the transaction, which a savepoint recovers.
BEGIN;
SAVEPOINT p;
SET statement_timeout = 20;
SELECT count(*) FROM (SELECT generate_series(1, 1000000000000)) g;
> ERROR 57014: canceling statement due to statement timeout
SELECT 1;
> ERROR 25P02: current transaction is aborted, commands ignored until end of transaction block
ROLLBACK TO p;
SHOW statement_timeout;
> statement_timeout
> 0
COMMIT;

-- What asyncpg's pool sends to reset a connection.
SELECT pg_advisory_unlock_all() IS NULL AS missing\;
CLOSE ALL\;
UNLISTEN *\;
RESET ALL;
> missing
> f
> CLOSE CURSOR ALL
> UNLISTEN
> RESET
SHOW statement_timeout;
> statement_timeout
> 0
FETCH held;
> ERROR 34000: cursor "held" does not exist

BEGIN;
DISCARD ALL;
> ERROR 25001: DISCARD ALL cannot run inside a transaction block
ROLLBACK;
