import sqlalchemy as sa

from story import BATCH, COPIED, LIVE, ON_DAY_2, SAMPLE, SCHEMA, day, expect, raises


def check_reflection(engine):
    inspector = sa.inspect(engine)
    expect(inspector.default_schema_name, "public")
    expect(inspector.get_schema_names(), ["information_schema", "lookback", "public"])
    expect(sorted(inspector.get_table_names()), ["payments", "samples"])
    expect((inspector.get_view_names(), inspector.get_materialized_view_names()), (["mean_spend"], ["spend"]))
    expect((inspector.has_table("spend"), inspector.has_table("nothing")), (True, False))
    expect(inspector.get_view_definition("mean_spend"), " SELECT user_id, total / n AS mean FROM spend;")
    expect(inspector.get_table_comment("payments"), {"text": "card payments"})
    expect(
        [(c["name"], c["nullable"], c["default"], c["comment"]) for c in inspector.get_columns("payments")],
        [("user_id", False, None, None), ("ts", False, None, None), ("amount", True, "0", "in euros")],
    )
    expect(
        ", ".join(c["type"].compile(engine.dialect) for c in inspector.get_columns("samples")),
        "BOOLEAN, SMALLINT, INTEGER, BIGINT, REAL, DOUBLE PRECISION, NUMERIC(30, 5), TEXT, VARCHAR(5), UUID, BYTEA, DATE, "
        "TIMESTAMP WITHOUT TIME ZONE, TIMESTAMP WITH TIME ZONE, INTERVAL, JSON, JSONB, INTEGER[], TEXT[]",
    )
    expect([(c["name"], c["sqltext"]) for c in inspector.get_check_constraints("payments")], [("payments_amount_check", "amount >= 0")])
    expect(inspector.get_pk_constraint("payments")["constrained_columns"], [])
    for absent in inspector.get_indexes, inspector.get_foreign_keys, inspector.get_unique_constraints:
        expect(absent("payments"), [])
    for absent in inspector.get_sequence_names, inspector.get_temp_table_names, inspector.get_enums, inspector.get_domains:
        expect(absent(), [])


engines = [sa.create_engine(f"postgresql+{driver}://") for driver in ("psycopg2", "psycopg")]
with engines[0].begin() as conn:
    conn.exec_driver_sql(SCHEMA)

for engine, rows in zip(engines, (BATCH, COPIED)):
    check_reflection(engine)
    metadata = sa.MetaData()
    metadata.reflect(engine, views=True)
    payments, samples = metadata.tables["payments"], metadata.tables["samples"]
    with engine.begin() as conn:
        conn.execute(payments.insert(), [dict(zip(payments.c.keys(), row)) for row in rows])
        with raises(sa.exc.IntegrityError), conn.begin_nested():
            conn.execute(payments.insert().values(user_id="eve", ts=day(1), amount=-1))
        expect(conn.execute(samples.insert().returning(samples), SAMPLE).one()._asdict(), SAMPLE)

for engine in engines:
    spend = sa.Table("spend", sa.MetaData(), autoload_with=engine)
    with engine.connect() as conn:
        expect(tuple(conn.execute(sa.select(spend.c["n", "total", "last_day"]).where(spend.c.user_id == "ada")).one()), LIVE)
        past = sa.text("SELECT n, total, last_day FROM spend AS OF TIMESTAMP :at WHERE user_id = :user")
        expect(tuple(conn.execute(past, {"at": day(2), "user": "ada"}).one()), ON_DAY_2)
