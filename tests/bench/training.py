"""The training set in Polars. All keys lie on one integer time axis, so the windows need no group-by."""
import sys
import time

import polars as pl

HOUR = 3_600_000_000


def read(path, **columns):
    frame = pl.read_csv(path, has_header=False, schema={"user_id": pl.String, "ts": pl.String, **columns})
    return frame.with_columns(pl.col("ts").str.to_datetime("%Y-%m-%d %H:%M:%S%.f+00", time_unit="us")).rechunk()


events = read(sys.argv[1], amount=pl.Float64, merchant=pl.String)
labels = read(sys.argv[2], label=pl.Int32)

start = time.perf_counter()
rows = pl.concat([events.drop("merchant"), labels], how="diagonal")
micros = pl.col("ts").cast(pl.Int64)
stride = micros.max() - micros.min() + 721 * HOUR
key = pl.col("user_id").cast(pl.Categorical).to_physical().cast(pl.Int64)
amount, present = pl.col("amount"), pl.col("amount").is_not_null().cast(pl.Int64)
# A label has no amount. Filling it with a neutral value keeps Polars on its faster kernels.
zeroed = amount.fill_null(0)


def over(values, function, hours):
    return getattr(values, f"rolling_{function}_by")("axis", f"{hours * HOUR}i")


count_7d, count_30d, sum_30d = pl.col("count_7d"), pl.col("count_30d"), pl.col("sum_30d")
answer = (
    rows.lazy()
    .select("amount", "label", axis=key * stride + micros - micros.min())
    .sort("axis")
    .select(
        "label",
        count_1h=over(present, "sum", 1),
        sum_24h=over(zeroed, "sum", 24),
        count_7d=over(present, "sum", 168),
        sum_7d=over(zeroed, "sum", 168),
        min_7d=over(amount.fill_null(float("inf")), "min", 168),
        count_30d=over(present, "sum", 720),
        sum_30d=over(zeroed, "sum", 720),
        max_30d=over(amount.fill_null(float("-inf")), "max", 720),
        squares_30d=over(zeroed * zeroed, "sum", 720),
    )
    .filter(pl.col("label").is_not_null())
    .select(
        pl.len(),
        pl.col("label").sum(),
        (count_7d > 0).sum(),
        (count_30d > 1).sum(),
        pl.col("count_1h").sum(),
        pl.col("sum_24h").sum(),
        (pl.col("sum_7d") / count_7d).filter(count_7d > 0).sum(),
        pl.col("min_7d").filter(count_7d > 0).sum(),
        count_30d.sum().alias("counts"),
        sum_30d.sum(),
        pl.col("max_30d").filter(count_30d > 0).sum(),
        ((pl.col("squares_30d") - sum_30d**2 / count_30d) / (count_30d - 1)).clip(0).sqrt().filter(count_30d > 1).sum(),
    )
    .collect()
)
seconds = time.perf_counter() - start
print("|".join(map(str, answer.row(0))))
print(f"Run Time (s): real {seconds:.3f}")
