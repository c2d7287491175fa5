"""Data that is easy to misread: every dtype, and names and values that look like labels."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa

LIKE_LABELS = ["x", "not x", "not not x", "x=1", "not x=1", "a", "a=b", "b", "x > 3", "x <= 3"]
LIKE_LABELS += ["1 < x <= 3", "x is low", "low", "not bad", "bad", "Red", "red", "RED", "no", "No"]
LIKE_LABELS += ["?", "NA", "None", "nan", "True", "_x0041_", "A", "1", "01", "1.0", "1.10", "1.1"]
LIKE_LABELS += ["1e3", "2020-01-01", "=1+2", 'say "hi", twice', "a\nb", " a", "a  b", "a b", "\\n"]
LIKE_LABELS += ["caf\xe9", "cafe\u0301", "\x1b[2J", "a & b", "not "]
NOT_TEXT = [1, 2, 2.5, 2**53 + 1, 2**70, ("a", 1), ("not x",)]


def _days(ranks, start, unit):
    return np.datetime64(start, unit) + (ranks * 97).astype("m8[D]")


def _typed(make, dtype):
    return lambda ranks: pd.Series(make(ranks)).astype(dtype)


def _objects(make):
    return lambda ranks: pd.Series([make(rank) for rank in ranks.tolist()], dtype=object)


def _tenths(dtype):
    return lambda ranks: pd.Series((ranks - 5) / 10).astype(dtype)


#: From whole numbers in [0, 100) to a column that keeps them apart and in order.
QUANTITIES = {
    **{name: _tenths(name) for name in ("float16", "float32", "float64", "Float32", "Float64")},
    **{name: _tenths(name) for name in ("float32[pyarrow]", "float64[pyarrow]", "Sparse[float]")},
    **{name: _typed(lambda r: r - 5, name) for name in ("int8", "Int16", "int32[pyarrow]")},
    **{name: _typed(lambda r: 2 * r, name) for name in ("uint8", "UInt32", "Sparse[int]")},
    "wide int8": _typed(lambda r: 2 * r - 100, "int8"),
    "tiny": lambda r: pd.Series(r * 1e-300),
    "huge float32": _typed(lambda r: (r + 1) * 1e30, "float32"),
    "float32 past 2**24": _typed(lambda r: 2**27 + 16 * r, "float32"),
    "adjacent floats": lambda r: pd.Series(1 + r * 2.0**-52),
    "infinite": lambda r: pd.Series(np.select([r == 0, r == 99], [-np.inf, np.inf], r / 3)),
    "int64 past 2**53": lambda r: pd.Series(2**53 + r),
    "Int64 past 2**53": _typed(lambda r: r - 2**62, "Int64"),
    "int64[pyarrow] past 2**53": _typed(lambda r: 2**62 + 3 * r, "int64[pyarrow]"),
    "uint64 past 2**63": lambda r: pd.Series(r.astype(np.uint64) + np.uint64(2**63)),
    "past 2**64": _objects(lambda r: 2**70 + r),
    "ints and floats": _objects(lambda r: r // 2 if r % 2 == 0 else r / 2),
    "Decimal": _objects(lambda r: Decimal(r) / 100),
    "decimal[pyarrow]": lambda r: _objects(lambda r: Decimal(r) / 100)(r).astype(
        pd.ArrowDtype(pa.decimal128(7, 2))
    ),
    "nanoseconds": lambda r: pd.Series(np.datetime64("2020-01-01", "ns") + r.astype("m8[ns]")),
    "days": lambda r: pd.Series(_days(r, "1960-01-01", "us")),
    "days past 2262": lambda r: pd.Series(_days(r, "2250-01-01", "s")),
    "days before 1677": lambda r: pd.Series(_days(r, "1665-01-01", "ms")),
    "zoned": lambda r: pd.Series(
        pd.Timestamp("2021-10-29", tz="Europe/Paris") + pd.to_timedelta(r * 100, "min")
    ),
    "timestamp[pyarrow]": _typed(lambda r: _days(r, "2250-01-01", "s"), "timestamp[s][pyarrow]"),
    "date32[pyarrow]": _typed(lambda r: _days(r, "2000-01-01", "s"), "date32[pyarrow]"),
    "Python dates": _objects(lambda r: datetime.date(2250 + r, 3, 1)),
    "timedelta": lambda r: pd.Series(pd.to_timedelta(r * 1100, "ms")),
    "duration[pyarrow]": _typed(lambda r: pd.to_timedelta(r, "h"), "duration[ns][pyarrow]"),
}
#: The same for columns that are read as text, or by what their text spells.
OTHERS = {
    "numbers as text": _objects(lambda r: f"1.{r}"),
    "money": _objects(lambda r: f"${r * 137:,}.50"),
    "numbers and a word": _objects(lambda r: "beta" if r == 1 else str(r)),
    "codes": _objects(lambda r: f"{r:03}"),
    "dates as text": _objects(lambda r: f"{13 + r % 15}/{1 + r // 15:02}/2021"),
    "numeric categories": _typed(lambda r: r / 4, "category"),
    "date categories": _typed(lambda r: _days(r, "2000-01-01", "s"), "category"),
    "ranges": lambda r: pd.Series(pd.cut(r, 4)),
    "periods": lambda r: pd.Series(_days(r, "2000-01-01", "s")).dt.to_period("Y"),
    "times of day": _objects(lambda r: datetime.time(r // 5)),
    "mixed": _objects(lambda r: [1, "1", 2.5, "x", datetime.date(2020, 1, 1), b"x", 1e3][r % 7]),
    **{
        name: _typed(lambda r: r > np.median(r), name)
        for name in ("bool", "boolean", "bool[pyarrow]", "Sparse[bool]")
    },
}


def some(rng, values, n):
    """Mostly neighbours in the list, which are those that can be mistaken for each other."""
    near = np.arange(len(values)) + rng.normal(0, rng.choice([1, 30]), len(values))
    start = rng.integers(len(values))
    return [values[k] for k in np.roll(near.argsort(), start)[:n]]


def with_gaps(series, gaps):
    """Only where the dtype has room for a gap: another would turn into floats."""
    dtype = getattr(series.dtype, "subtype", series.dtype)
    if isinstance(dtype, np.dtype) and dtype.kind in "iub":
        return series
    return pd.Series(series.array.take(np.where(gaps, -1, series.index), allow_fill=True))


def column(rng, hidden):
    n_levels = rng.choice([2, 4, 8, 15, 100])
    noisy = np.where(rng.random(len(hidden)) < 0.15, rng.random(len(hidden)), hidden)
    ranks = (noisy * n_levels).astype(np.int64)
    if rng.random() < 0.35:
        words = np.array(some(rng, LIKE_LABELS, 6), object)
        dtype = rng.choice(["object", "string", "category", "large_string[pyarrow]"])
        series = pd.Series(words[ranks * 6 // n_levels]).astype(dtype)
    else:
        makers = [*QUANTITIES.values(), *OTHERS.values()]
        series = makers[rng.integers(len(makers))](ranks)
    return with_gaps(series, rng.random(len(hidden)) < rng.choice([0, 0.1]))


def table(rng, n_rows=120):
    """Columns that all follow one hidden quantity, so that there are rules."""
    hidden = rng.random(n_rows)
    names = some(rng, [*LIKE_LABELS, 7, 2.5, ("a", 1)], rng.integers(3, 6))
    return pd.DataFrame({name: column(rng, hidden) for name in names})


def baskets(rng, n_rows=120):
    items = some(rng, LIKE_LABELS, 6) + some(rng, NOT_TEXT, rng.integers(3))
    liking = np.abs(rng.random((n_rows, 1)) - rng.random(len(items)))
    held = (liking < 0.25) ^ (rng.random(liking.shape) < 0.05)
    return [[items[k] for k in np.flatnonzero(row)] for row in held]
