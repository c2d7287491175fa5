"""From one column of a table to its items."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from pymoo_sparrow.data import bins


class Recipe(NamedTuple):
    """How a table becomes items."""

    binning: str  # "width" or "quantile"
    bins: int
    max_levels: int  # a numeric column with at most this many values gives an item per value
    tidy: bool  # whether to treat "?" as missing, and leave out identifiers and the like
    numeric: str = "bins"  # or "intervals", "fuzzy"
    membership_threshold: float = 0.3


RECIPES = {
    "paper": Recipe(binning="width", bins=10, max_levels=20, tidy=False),
    "analyst": Recipe(binning="quantile", bins=5, max_levels=10, tidy=True),
}


class Column(NamedTuple):
    """A column as its sorted distinct values, and each row's place among them (-1 if missing)."""

    name: str
    levels: np.ndarray
    codes: np.ndarray
    ordered: bool  # numbers and dates, as against categories

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))


class Layer(NamedTuple):
    """Items of one column that exclude each other, and each row's one (-1 if none)."""

    labels: list[str]
    codes: np.ndarray


def value_text(value: Any) -> str:
    """A cell as it reads in a label. A gap makes pandas turn 1 into 1.0; this turns it back."""
    if isinstance(value, float | np.floating) and abs(float(value)) < 2**53 and value == int(value):
        return str(int(value))
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value).strip()


def recode(codes: np.ndarray, mapping: np.ndarray) -> np.ndarray:
    """`mapping[codes]`, with -1 staying -1, in the smallest type that holds it."""
    return np.append(mapping, -1).astype(np.min_scalar_type(-2 - mapping.max(initial=0)))[codes]


def read_column(name: str, values: pd.Series, missing: tuple[str, ...] = ("",)) -> Column:
    if isinstance(values.dtype, pd.SparseDtype):
        values = values.sparse.to_dense()
    if isinstance(values.dtype, pd.DatetimeTZDtype):
        values = values.dt.tz_localize(None)
    if values.dtype == object and types.infer_dtype(values) in ("date", "datetime"):
        values = pd.to_datetime(values).dt.tz_localize(None)
    elif values.dtype == object and types.infer_dtype(values) in _NUMBERS:
        values = pd.to_numeric(values)
    elif types.is_timedelta64_dtype(values.dtype):
        values = values.dt.total_seconds()
    ordered = types.is_any_real_numeric_dtype(values) or types.is_datetime64_dtype(values)
    try:
        codes, found = pd.factorize(values, sort=ordered)
    except TypeError:
        raise TypeError(
            f"column {name!r} holds lists or other containers; "
            "if those are baskets, pass that column alone"
        ) from None
    if ordered:
        return Column(name, found.to_numpy(), recode(codes, np.arange(len(found))), True)
    texts = [text if (text := value_text(value)) not in missing else None for value in found]
    mapping, levels = pd.factorize(np.array(texts, dtype=object), sort=True)
    return Column(name, levels, recode(codes, mapping), False)


_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")


def as_categories(column: Column) -> Column:
    texts = np.array([value_text(level) for level in column.levels], dtype=object)
    return column._replace(levels=texts, ordered=False)


def is_binned(column: Column, recipe: Recipe) -> bool:
    return column.ordered and len(column.levels) > max(recipe.max_levels, 3)


def itemise(column: Column, recipe: Recipe) -> Layer:
    if not is_binned(column, recipe):
        return Layer([f"{column.name}={value_text(v)}" for v in column.levels], column.codes)
    if recipe.binning == "width":
        below, cuts = bins.equal_width(column.levels, recipe.bins)
    else:
        below, cuts = bins.equal_frequency(column.levels, column.counts(), recipe.bins)
    dates = column.levels.dtype.kind == "M"
    labels = [
        bins.interval_label(column.name, low, high, dates)
        for low, high in zip([None, *cuts], [*cuts, None], strict=True)
    ]
    level_bins = below.searchsorted(np.arange(len(column.levels)), "right")
    return Layer(labels, recode(column.codes, level_bins))
