import pandas as pd
import sqlalchemy as sa

from story import BATCH, COPIED, LIVE, SAMPLE, SCHEMA, day, expect, raises

engine = sa.create_engine("postgresql+psycopg2://")
with engine.begin() as conn:
    conn.exec_driver_sql(SCHEMA)


def append(rows, **options):
    pd.DataFrame(rows, columns=["user_id", "ts", "amount"]).to_sql("payments", engine, if_exists="append", index=False, **options)


append(BATCH)
append(COPIED, method="multi")
with raises((sa.exc.IntegrityError, pd.errors.DatabaseError)):
    append([("eve", day(1), -1)])
# A stream that views read is never replaced by a table.
with raises(sa.exc.DBAPIError) as refusal:
    pd.DataFrame({"x": [1]}).to_sql("payments", engine, if_exists="replace")
expect(refusal.error.orig.pgcode, "2BP01")

# By default pandas writes the frame's index too, and asks for an index on it.
labels = pd.DataFrame({"user_id": ["ada", "ada", "eve"], "ts": [day(2), day(3), day(3)], "label": [True, False, True]})
labels[:1].to_sql("labels", engine)
with raises(ValueError):
    labels.to_sql("labels", engine)
labels[:2].to_sql("labels", engine, if_exists="replace")
labels[2:].to_sql("labels", engine, if_exists="append")
expect(pd.read_sql_table("labels", engine, index_col="index").to_dict(), labels.to_dict())

training = pd.read_sql(
    "SELECT l.label, f.total FROM labels l LEFT JOIN spend f AS OF TIMESTAMP l.ts USING (user_id) ORDER BY l.index", engine)
expect(training.fillna(-1).values.tolist(), [[True, 3], [False, 6], [True, -1]])
live = pd.read_sql("SELECT n, total, last_day FROM spend WHERE user_id = %(user)s", engine, params={"user": "ada"})
expect(list(live.itertuples(index=False, name=None)), [LIVE])
past = pd.read_sql("SELECT total FROM spend AS OF TIMESTAMP %(at)s ORDER BY user_id", engine, params={"at": day(2)})
expect(past.total.tolist(), [3, 10])

column_types = {c["name"]: c["type"] for c in sa.inspect(engine).get_columns("samples")}
pd.DataFrame([SAMPLE], dtype=object).to_sql("samples", engine, if_exists="append", index=False, dtype=column_types)
expect(pd.read_sql("SELECT * FROM samples", engine, coerce_float=False).iloc[0].to_dict(), SAMPLE | {"raw": memoryview(SAMPLE["raw"]).cast("c")})
