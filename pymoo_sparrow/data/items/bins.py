"""Where to cut a numeric column, and short labels that select exactly the same rows."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from itertools import count
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data.columns.types import Column, ColumnType, Dates
from pymoo_sparrow.data.files.cells import EXACT_IN_FLOAT
from pymoo_sparrow.data.items.bounds import exact
from pymoo_sparrow.data.items.conditions import Interval

_DATE_UNITS = ("Y", "M", "D", "h", "m", "s", "ms", "us", "ns")
# Enough digits for the middle of any two values.
_EXACTLY = Context(prec=800)
# An equal-width cut may move by this share of a bin's width, to get a shorter number.
_SLACK = Decimal("0.05")


def _number_text(value: Decimal) -> str:
    value = _EXACTLY.add(value.normalize(_EXACTLY), 0)
    return f"{value:f}" if -7 < value.adjusted() < 16 else f"{value:e}"


def _roundings(value: Decimal, rounding: str) -> Iterator[Decimal]:
    """To ever more digits, without end."""
    for digits in count(1):
        yield Context(prec=digits, rounding=rounding).plus(value)


def _date_text(low: np.datetime64, high: np.datetime64) -> str:
    for unit in _DATE_UNITS:
        start = high.astype(f"datetime64[{unit}]")
        if start > low:
            break
    shown = "D" if unit in "YMD" else "m" if unit == "h" else unit
    return str(start.astype(f"datetime64[{shown}]")).replace("T", " ")


def cut_text(low: Any, high: Any) -> str:
    """The shortest text for a cut between two neighbouring values.

    Numbers read `x <= cut`, so low <= cut < high. Dates read `x < cut`, so low < cut <= high:
    "up to the 3rd" would leave open whether that day's noon is in.
    """
    if isinstance(low, np.datetime64):
        return _date_text(low, high)
    low, high = exact(low), exact(high)
    if low.is_infinite():
        return "-inf"
    if low <= 0 < high:
        return "0"
    # Of equally short cuts, a whole value reads best as itself; else the gap's middle is fairest.
    middle = _EXACTLY.divide(_EXACTLY.add(low, high), 2) if high.is_finite() else low
    ways = [_roundings(middle, ROUND_HALF_EVEN), _roundings(low, ROUND_CEILING)]
    pairs = zip(*(ways[::-1] if low == low.to_integral_value() else ways), strict=True)
    return _number_text(next(cut for pair in pairs for cut in pair if low <= cut < high))


def between(column: ColumnType, low: str | None, high: str | None) -> Interval:
    """The interval from one cut to another."""
    dates = isinstance(column, Dates)
    return Interval(column, low, high, includes_low=dates, includes_high=not dates)


def _bins(column: Column, cuts: list[str]) -> list[Interval]:
    return [between(column.type, *ends) for ends in zip([None, *cuts], [*cuts, None], strict=True)]


def _bins_above(column: Column, n_below: np.ndarray) -> list[Interval]:
    """Cut above each of these numbers of levels."""
    return _bins(column, [cut_text(column.levels[k - 1], column.levels[k]) for k in n_below])


def equal_width(column: Column, n_bins: int) -> list[Interval]:
    """The bins of `pandas.cut`, empty ones too."""
    levels = column.levels
    if levels.dtype.kind == "M":
        ticks = levels.view(np.int64)
        first, span = int(ticks[0]), int(ticks[-1]) - int(ticks[0])
        edges = [first + span * k // n_bins for k in range(1, n_bins)]
        return _bins_above(column, np.unique(ticks.searchsorted(edges, "right")))
    # Large whole numbers are measured from the least, or as floats they would merge.
    is_large = levels.dtype.kind != "f" and max(-int(levels[0]), int(levels[-1])) > EXACT_IN_FLOAT
    origin = int(levels[0]) if is_large else 0
    places = (levels.astype(object) - origin if is_large else levels).astype(float)
    ends = places[np.isfinite(places)][[0, -1]]
    slack = _SLACK * (exact(ends[1]) - exact(ends[0])) / n_bins
    cuts = []
    for edge in pd.cut(ends, n_bins, retbins=True)[1][1:-1]:
        k = min(places.searchsorted(edge, "right"), len(levels) - 1)
        wanted = _EXACTLY.add(exact(edge), origin)
        cuts.append(_cut_near(wanted, exact(levels[k - 1]), exact(levels[k]), slack))
    return _bins(column, cuts)


def _cut_near(wanted: Decimal, low: Decimal, high: Decimal, slack: Decimal) -> str:
    """The shortest number within `slack` of `wanted`, and with low <= cut < high."""
    if high.is_finite():
        wanted = min(wanted, _EXACTLY.subtract(high, min(slack, high - low) / 4))
    ways = [_roundings(wanted, way) for way in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING)]
    for cuts in zip(*ways, strict=True):
        for cut in cuts:
            if abs(cut - wanted) <= slack and low <= cut < high:
                return _number_text(cut)
        if cuts[0] == wanted:
            break
    return _number_text(low)


def equal_frequency_cuts(counts: np.ndarray, n_bins: int) -> np.ndarray:
    """How many levels lie below each cut, for bins of about equal size.

    A level that fills a bin by itself gets one, and the other rows share the other bins: a column
    that is 92% zeros still gets cuts among the rest.
    """
    if len(counts) <= n_bins:
        return np.arange(1, len(counts))
    share = counts.sum() / n_bins
    for _ in range(n_bins):
        heavy = counts > share
        smaller = counts[~heavy].sum() / (n_bins - heavy.sum())
        if smaller >= share:
            break
        share = smaller
    weight = np.minimum(counts, share)
    middle = weight.cumsum() - weight / 2
    return np.flatnonzero(np.diff(np.floor(middle * n_bins / weight.sum()))) + 1


def equal_frequency(column: Column, n_bins: int) -> list[Interval]:
    return _bins_above(column, equal_frequency_cuts(column.counts(), n_bins))
