import asyncio
import json

import asyncpg

from story import BATCH, COPIED, LIVE, ON_DAY_2, SAMPLE, SCHEMA, day, expect, raises


async def decode_json(conn):
    for name in "json", "jsonb":
        await conn.set_type_codec(name, encoder=json.dumps, decoder=json.loads, schema="pg_catalog")


async def main():
    # The pool resets a connection each time that it takes one back.
    async with asyncpg.create_pool(min_size=2, max_size=2, init=decode_json) as pool:
        await pool.execute(SCHEMA)
        await pool.executemany("INSERT INTO payments VALUES ($1, $2, $3)", BATCH)
        await pool.copy_records_to_table("payments", records=COPIED)

        with raises(asyncpg.CheckViolationError):
            await pool.executemany("INSERT INTO payments VALUES ($1, $2, $3)", [("eve", day(1), 1), ("eve", day(2), -1)])
        with raises(asyncio.TimeoutError):
            await pool.execute("SELECT pg_sleep(600)", timeout=0.05)

        live = "SELECT n, total, last_day FROM spend WHERE user_id = $1"
        expect([tuple(r) for r in await asyncio.gather(*(pool.fetchrow(live, "ada") for _ in range(6)))], [LIVE] * 6)
        past = "SELECT n, total, last_day FROM spend AS OF TIMESTAMP $1 WHERE user_id = $2"
        expect(tuple(await pool.fetchrow(past, day(2), "ada")), ON_DAY_2)

        # An array of integers makes asyncpg read pg_type.
        placeholders = ", ".join(f"${i + 1}" for i in range(len(SAMPLE)))
        await pool.execute(f"INSERT INTO samples VALUES ({placeholders})", *SAMPLE.values())
        expect(dict(await pool.fetchrow("SELECT * FROM samples")), SAMPLE)

        async with pool.acquire() as conn, conn.transaction():
            rows = conn.cursor("SELECT amount FROM payments ORDER BY 1", prefetch=2)
            expect([r["amount"] async for r in rows], [1, 2, 3, 4, 10])


asyncio.run(main())
