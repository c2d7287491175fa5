"""Rules that differ between groups only because their rows are of another mix.

Illness may rise with age alike at two sites, and yet "age > 40 -> ill" be surer at the one whose
patients are older. So the groups are compared again among like rows: those with the same number, or
the same further items of a longer rule.
"""

from collections.abc import Iterator

import numpy as np

from pymoo_sparrow.data.counting.packing import is_interval
from pymoo_sparrow.data.counting.transactions import Transactions

_STILL_DIFFERS = 10.6  # chi squared of two degrees of freedom, at 0.5%


def _within(strata: np.ndarray, hits: np.ndarray, inside: np.ndarray) -> float:
    """Mantel and Haenszel's chi squared."""
    n, a, b, c = (np.bincount(strata, own) for own in (None, inside, hits, inside & hits))
    size = np.maximum(n, 2.0)
    variance = (a * (n - a) * b * (n - b) / (size**2 * (size - 1))).sum()
    return float((c - a * b / np.maximum(n, 1)).sum() ** 2 / max(variance, 1e-9))


def _finer_views(
    data: Transactions, items: list[int], blind: list[list[int]]
) -> Iterator[tuple[int, np.ndarray]]:
    """An item as the outcome, and the strata in which to compare its share."""
    for item in filter(is_interval, items):
        outcome = items[0] if item == items[-1] else items[-1]
        yield outcome, data.intervals.of(item).codes.astype(np.intp) + 1
    for longer in blind:
        if set(items) < set(longer) and longer[-1] in items:
            yield longer[-1], data.holds([x for x in longer if x not in items]).astype(np.intp)


def is_mixture(
    data: Transactions,
    items: list[int],
    blind: list[list[int]],
    inside: np.ndarray,
    known: np.ndarray,
) -> bool:
    """`blind` has the rules of all the rows. A rule's last item is its consequent."""
    known = known & data.known.rows_of(np.array(items), data.n_rows)
    for outcome, strata in _finer_views(data, items, blind):
        hits, met = data.holds([outcome]), data.holds([x for x in items if x != outcome])
        parts = (known & met, known & ~met)
        if sum(_within(strata[rows], hits[rows], inside[rows]) for rows in parts) < _STILL_DIFFERS:
            return True
    return False
