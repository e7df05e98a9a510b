"""Prints the events a second at which Flink keeps four rolling aggregates, given a file of events with times in milliseconds.

This is its best case: the shortest window, state on the heap, no checkpoints, and the output thrown away.
"""

import sys
import tempfile
import time

from pyflink.table import EnvironmentSettings, TableEnvironment


def seconds_for(path: str) -> float:
    env = TableEnvironment.create(EnvironmentSettings.in_streaming_mode())
    env.get_config().set("parallelism.default", "2")
    env.get_config().set("pipeline.object-reuse", "true")
    env.get_config().set("rest.bind-address", "127.0.0.1")
    env.execute_sql(f"""CREATE TABLE transactions (user_id STRING, millis BIGINT, amount DOUBLE, merchant STRING,
        ts AS TO_TIMESTAMP_LTZ(millis, 3), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'filesystem', 'path' = '{path}', 'format' = 'csv')""")
    env.execute_sql("""CREATE TABLE features (user_id STRING, n BIGINT, total DOUBLE, mean DOUBLE, most DOUBLE)
        WITH ('connector' = 'blackhole')""")
    start = time.perf_counter()
    env.execute_sql("""INSERT INTO features
        SELECT user_id, COUNT(*) OVER w, SUM(amount) OVER w, AVG(amount) OVER w, MAX(amount) OVER w FROM transactions
        WINDOW w AS (PARTITION BY user_id ORDER BY ts RANGE BETWEEN INTERVAL '1' HOUR PRECEDING AND CURRENT ROW)""").wait()
    return time.perf_counter() - start


def main(path: str, events: int) -> None:
    with tempfile.NamedTemporaryFile(suffix=".csv") as empty:
        seconds_for(empty.name)
        start_up = seconds_for(empty.name)
    print(events / (seconds_for(path) - start_up))


main(sys.argv[1], int(sys.argv[2]))
