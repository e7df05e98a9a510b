import psycopg
from psycopg import errors
from psycopg.types import TypeInfo
from psycopg.types.json import Json, Jsonb

from story import BATCH, COPIED, LIVE, ON_DAY_2, SAMPLE, SCHEMA, day, expect, raises

with psycopg.connect("") as conn:
    cur = conn.cursor()
    cur.execute(SCHEMA)
    cur.executemany("INSERT INTO payments VALUES (%s, %s, %s)", BATCH)
    with cur.copy("COPY payments FROM STDIN") as copy:
        copy.write_row(COPIED[0])
    with cur.copy("COPY payments FROM STDIN (FORMAT binary)") as copy:
        copy.set_types(["text", "timestamptz", "float8"])
        copy.write_row(COPIED[1])

    with raises(errors.CheckViolation), conn.transaction():
        cur.execute("INSERT INTO payments VALUES ('eve', now(), %s)", [-1])
    conn.commit()
    with raises(errors.DivisionByZero), conn.pipeline():
        cur.execute("INSERT INTO payments VALUES ('eve', now(), 1)")
        cur.execute("SELECT 1 / %s", [0])
    conn.rollback()

    # psycopg prepares a statement once it has run five times.
    for binary in [False] * 7 + [True] * 7:
        cur.execute("SELECT n, total, last_day FROM spend WHERE user_id = %s", ["ada"], binary=binary)
        expect(cur.fetchall(), [LIVE])
        cur.execute("SELECT n, total, last_day FROM spend AS OF TIMESTAMP %s WHERE user_id = %s", [day(2), "ada"], binary=binary)
        expect(cur.fetchall(), [ON_DAY_2])

    sample = list((SAMPLE | {"doc": Json(SAMPLE["doc"]), "tree": Jsonb(SAMPLE["tree"])}).values())
    for placeholder in "%t", "%b":
        cur.execute(f"INSERT INTO samples VALUES ({', '.join([placeholder] * len(sample))})", sample)
    for binary in False, True:
        expect(cur.execute("SELECT * FROM samples", binary=binary).fetchall(), [tuple(SAMPLE.values())] * 2)

    with conn.cursor("on_the_server") as named:
        named.itersize = 2
        named.execute("SELECT amount FROM payments WHERE amount > %s ORDER BY 1", [1])
        expect([amount for amount, in named], [2, 3, 4, 10])

    info = TypeInfo.fetch(conn, "jsonb")
    expect((info.oid, info.array_oid), (3802, 3807))
    expect(TypeInfo.fetch(conn, "hstore"), None)
