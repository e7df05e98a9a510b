"""Times one job through a Python driver in its default mode, and prints a checksum of the rows."""
import asyncio
import csv
import sys
import time
from collections.abc import Sequence
from datetime import datetime

import asyncpg
import psycopg
import psycopg2

Rows = list[Sequence[object]]

driver, action = sys.argv[1].split()
url, statement, repeat, path = sys.argv[2], sys.argv[3], int(sys.argv[4]), sys.argv[5]


def arguments() -> Rows:
    if action == "executemany":
        with open(path, newline="") as file:
            return [(key, datetime.fromisoformat(ts), float(amount), merchant) for key, ts, amount, merchant in csv.reader(file)]
    return [(f"u{i}",) if "$1" in statement else () for i in range(repeat)]


def with_psycopg(calls: Rows) -> tuple[Rows, float]:
    connection = (psycopg if driver == "psycopg" else psycopg2).connect(url)
    cursor, text, rows = connection.cursor(), statement, []
    for i in range(len(calls[0])):
        text = text.replace(f"${i + 1}", "%s")
    start = time.perf_counter()
    if action == "executemany":
        cursor.executemany(text, calls)
    else:
        for call in calls:
            cursor.execute(text, call)
            rows += cursor.fetchall()
    connection.commit()
    return rows, time.perf_counter() - start


async def with_asyncpg(calls: Rows) -> tuple[Rows, float]:
    connection, rows = await asyncpg.connect(url), []
    start = time.perf_counter()
    if action == "executemany":
        await connection.executemany(statement, calls)
    else:
        for call in calls:
            rows += await connection.fetch(statement, *call)
    seconds = time.perf_counter() - start
    await connection.close()
    return rows, seconds


fetched, elapsed = asyncio.run(with_asyncpg(arguments())) if driver == "asyncpg" else with_psycopg(arguments())
print(f"{len(fetched)}|{sum(value for row in fetched for value in row if isinstance(value, (int, float)))}")
print(f"Run Time (s): real {elapsed:.6f}")
