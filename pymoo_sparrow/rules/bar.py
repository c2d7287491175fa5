"""The bar that a new rule has to clear: the front so far, as compiled code reads it."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline, inner

# Verdicts of `wanted_length`, apart from a length.
DOMINATED, NEW = 0, 2**31


class Bar(NamedTuple):
    """The front's distinct points as the searches read them; fixed during a round."""

    key: np.ndarray  # group * (n_rows + 1) + count, ascending
    confidence: np.ndarray
    lift: np.ndarray
    tie_length: np.ndarray  # the longest rule that is worth having on this very point
    prunes: bool  # False if dominated rules are wanted too


@inner
def first_at_least(keys: np.ndarray, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def rivals(bar: Bar, n_rows: int, group: int, c: int) -> tuple[int, int]:
    """The range of points in this group with a count of at least c."""
    base = group * (n_rows + 1)
    return first_at_least(bar.key, base + c), first_at_least(bar.key, base + n_rows + 1)


@inline
def wanted_length(bar: Bar, span: tuple[int, int], n_rows: int, c: int, a: int, b: int) -> int:
    """How long a rule with these counts may be and still be worth having."""
    confidence, lift = c / a, c * n_rows / (a * b)
    for k in range(span[0], span[1]):
        if (bar.confidence[k] >= confidence) & (bar.lift[k] >= lift):
            ties = bar.confidence[k] == confidence and bar.lift[k] == lift
            return bar.tie_length[k] if ties and bar.key[k] % (n_rows + 1) == c else DOMINATED
    return NEW
