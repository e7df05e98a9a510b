from pathlib import Path

import polars as pl
import psycopg

from story import BATCH, COPIED, LIVE, ON_DAY_2, SAMPLE, SCHEMA, day, expect, raises

with psycopg.connect("", autocommit=True) as conn:
    conn.execute(SCHEMA)
    conn.execute(Path("testdata/sample.sql").read_text())
    with conn.cursor().copy("COPY payments FROM STDIN (FORMAT csv, HEADER match)") as copy:
        copy.write(pl.DataFrame(BATCH + COPIED, schema=["user_id", "ts", "amount"], orient="row").write_csv())

    def read(query, *params, **options):
        return pl.read_database(query, conn, execute_options={"params": params}, **options)

    with raises(psycopg.errors.UndefinedTable):
        read("SELECT * FROM nothing")
    expect(read("SELECT n, total, last_day FROM spend WHERE user_id = %s", "ada").rows(), [LIVE])
    expect(read("SELECT n, total, last_day FROM spend AS OF TIMESTAMP %s WHERE user_id = %s", day(2), "ada").rows(), [ON_DAY_2])
    expect(read("SELECT * FROM samples").to_dicts(), [SAMPLE])
    expect([len(part) for part in read("SELECT * FROM payments", iter_batches=True, batch_size=2)], [2, 2, 1])
