"""Comparing values with a bound that is written as text, exactly.

A number is what it prints as, so a float32's 0.1 is not above the bound 0.1. Whole numbers and
dates are never squeezed through a float or a finer unit.
"""

from bisect import bisect_left, bisect_right
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from pymoo_sparrow.data.files.cells import value_text

_NANOSECONDS = {"D": 86_400 * 10**9, "h": 3600 * 10**9, "m": 60 * 10**9, "s": 10**9}
_NANOSECONDS |= {"ms": 10**6, "us": 1000, "ns": 1}


def exact(value: Any) -> Decimal:
    return Decimal(value_text(value))


def _nanoseconds(text: str) -> int:
    date = np.datetime64(text.replace(" ", "T"))
    date = date.astype(np.promote_types(date.dtype, "M8[D]"))
    return int(date.astype(np.int64)) * _NANOSECONDS[np.datetime_data(date.dtype)[0]]


def n_below(levels: np.ndarray, bound: str, inclusive: bool) -> int:
    """How many sorted `levels` lie below the bound, or on it if `inclusive`."""
    search = bisect_right if inclusive else bisect_left
    try:
        if levels.dtype.kind != "M":
            return search(levels, Decimal(bound), key=exact)
        tick = _NANOSECONDS[np.datetime_data(levels.dtype)[0]]
        return search(levels.view(np.int64), _nanoseconds(bound), key=lambda t: int(t) * tick)
    except InvalidOperation, ValueError:
        kind = "date" if levels.dtype.kind == "M" else "number"
        raise ValueError(f"{bound!r} is not a {kind}") from None


def greatest_float_upto(bound: str, dtype: np.dtype) -> float:
    """The greatest float of this type that is not above the bound."""
    with np.errstate(over="ignore"):
        near = dtype.type(bound)
        around = np.array([np.nextafter(near, -np.inf), near, np.nextafter(near, np.inf)], dtype)
    return float(around[n_below(around, bound, inclusive=True) - 1])


def share_of_range(low: Any, high: Any, least: Any, greatest: Any) -> float:
    """The share of [least, greatest] that [low, high] spans; 1 if both are infinite."""
    if isinstance(low, np.datetime64):
        low, high, least, greatest = (end.astype(np.int64) for end in (low, high, least, greatest))
    if low == high:
        return 0.0
    span, whole = exact(high) - exact(low), exact(greatest) - exact(least)
    return 1.0 if span.is_infinite() else float(span / whole)
