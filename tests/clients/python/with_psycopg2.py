import io

import psycopg2
from psycopg2 import errors, extras

from story import BATCH, LIVE, ON_DAY_2, SAMPLE, SCHEMA, day, expect, raises

extras.register_uuid()
conn = psycopg2.connect("")
cur = conn.cursor()
cur.execute(SCHEMA)
extras.execute_values(cur, "INSERT INTO payments VALUES %s", BATCH[:2])
extras.execute_batch(cur, "INSERT INTO payments VALUES (%s, %s, %s)", BATCH[2:])
cur.copy_from(io.StringIO("ada\t2020-01-04\t4\nbob\t2020-01-01\t10\n"), "payments")
conn.commit()

with raises(errors.CheckViolation):
    cur.execute("INSERT INTO payments VALUES ('eve', now(), -1)")
with raises(errors.InFailedSqlTransaction):
    cur.execute("SELECT 1")
conn.rollback()

cur.execute("SELECT n, total, last_day FROM spend WHERE user_id = %s", ["ada"])
expect(cur.fetchall(), [LIVE])
cur.execute("SELECT n, total, last_day FROM spend AS OF TIMESTAMP %s WHERE user_id = %s", [day(2), "ada"])
expect(cur.fetchall(), [ON_DAY_2])

sample = SAMPLE | {name: extras.Json(SAMPLE[name]) for name in ("doc", "tree")}
cur.execute("INSERT INTO samples VALUES %s", [tuple(sample.values())])
cur.execute("SELECT * FROM samples")
expect([bytes(v) if isinstance(v, memoryview) else v for v in cur.fetchone()], list(SAMPLE.values()))

with conn.cursor("on_the_server") as named:
    named.itersize = 2
    named.execute("SELECT amount FROM payments ORDER BY 1")
    expect([amount for amount, in named], [1, 2, 3, 4, 10])
copied = io.StringIO()
cur.copy_expert("COPY (SELECT user_id, n FROM spend ORDER BY 1) TO STDOUT CSV", copied)
expect(copied.getvalue(), "ada,4\nbob,1\n")
conn.commit()
conn.reset()
