"""Where to cut a numeric column, and short labels that select exactly the same rows."""

import math
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, ROUND_HALF_EVEN, Context, Decimal
from typing import Any

import numpy as np
import pandas as pd

_DATE_UNITS = ("Y", "M", "D", "h", "m", "s", "ms", "us", "ns")


def _decimal(value: Any) -> Decimal:
    # Through text, so that a float32's 0.1 is 0.1.
    return Decimal(str(value))


def _number_text(value: Decimal) -> str:
    value = value.normalize() + 0
    return f"{value:f}" if -7 < value.adjusted() < 16 else f"{value:e}"


def _roundings(value: Decimal, rounding: str) -> Iterator[Decimal]:
    for digits in range(1, 21):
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
    if math.isinf(low):
        return "-inf"
    low, high = _decimal(low), _decimal(high)
    if low <= 0 < high:
        return "0"
    # Of equally short cuts, a whole value reads best as itself; else the gap's middle is fairest.
    middle = (low + high) / 2 if high.is_finite() else low
    ways = [_roundings(middle, ROUND_HALF_EVEN), _roundings(low, ROUND_CEILING)]
    pairs = zip(*(ways[::-1] if low == low.to_integral_value() else ways), strict=True)
    return _number_text(next(cut for pair in pairs for cut in pair if low <= cut < high))


def interval_label(column: str, low: str | None, high: str | None, dates: bool = False) -> str:
    above, upto = ("<=", "<") if dates else ("<", "<=")
    if low is None:
        return f"{column} {upto} {high}"
    if high is None:
        return f"{column} {'>=' if dates else '>'} {low}"
    return f"{low} {above} {column} {upto} {high}"


def equal_width(levels: np.ndarray, n_bins: int) -> tuple[np.ndarray, list[str]]:
    """The bins of `pandas.cut`, empty ones too, for sorted distinct `levels`.

    Returns how many levels lie below each cut, and the cuts as text.
    """
    if levels.dtype.kind == "M":
        edges = pd.cut(levels[[0, -1]], n_bins, retbins=True)[1][1:-1].to_numpy()
        return _between(levels, np.unique(levels.searchsorted(edges, "right")))
    finite = levels[np.isfinite(levels)]
    edges = pd.cut(finite[[0, -1]].astype(float), n_bins, retbins=True)[1][1:-1]
    below = levels.astype(float).searchsorted(edges, "right")
    slack = _decimal((float(finite[-1]) - float(finite[0])) / n_bins / 20)
    texts = []
    for edge, k in zip(edges, below, strict=True):
        low, high = _decimal(levels[k - 1]), _decimal(levels[k])
        exact = (
            min(_decimal(edge), high - min(slack, high - low) / 4)
            if high.is_finite()
            else _decimal(edge)
        )
        ways = (_roundings(exact, way) for way in (ROUND_HALF_EVEN, ROUND_FLOOR, ROUND_CEILING))
        near = (
            cut for cuts in zip(*ways, strict=True) for cut in cuts if abs(cut - exact) <= slack
        )
        texts.append(_number_text(next((cut for cut in near if low <= cut < high), low)))
    return below, texts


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


def equal_frequency(
    levels: np.ndarray, counts: np.ndarray, n_bins: int
) -> tuple[np.ndarray, list[str]]:
    return _between(levels, equal_frequency_cuts(counts, n_bins))


def _between(levels: np.ndarray, below: np.ndarray) -> tuple[np.ndarray, list[str]]:
    return below, [cut_text(levels[k - 1], levels[k]) for k in below]
