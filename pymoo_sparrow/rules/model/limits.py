"""The constraints as compiled code reads them."""

from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow._jit import formula, inline
from pymoo_sparrow.data.counting.packing import bounds, is_interval, plain_item
from pymoo_sparrow.rules.model.roles import NEGATED
from pymoo_sparrow.rules.model.ruleset import confidence_of


class Thresholds(NamedTuple):
    """In whole rows, or in their weights."""

    min_count: Any
    max_count: Any
    min_confidence: float


@formula
def shortfall(thresholds: Thresholds, c: Any, a: Any, n: Any) -> Any:
    """Above zero if a rule on c of n rows, whose antecedent is on a, misses a threshold."""
    least, most, min_confidence = thresholds
    off_support = np.maximum((least - c) / least, (c - most) / n)
    return np.maximum(off_support, min_confidence - confidence_of(c, a))


class Limits(NamedTuple):
    role: np.ndarray  # (n_items,)
    column_of: np.ndarray  # (n_items,); a rule has at most one item of a column
    spans: np.ndarray  # see `Intervals`
    single: bool  # one-item consequents, each with a front of its own
    max_len: int
    thresholds: Thresholds
    widest: int  # the most rows that an interval may hold
    productive: bool
    tested: bool
    log_critical: np.ndarray  # by rule length
    log_item_level: float
    log_factorials: np.ndarray
    closed: bool  # whether closed itemsets suffice: see docs/design.md
    ties: int  # the most rules kept for one point of the front


@inline
def role_of(limits: Limits, item: int) -> int:
    return limits.role[plain_item(item)]


@inline
def clash(limits: Limits, first: int, second: int) -> bool:
    """Whether two items cannot be in one rule."""
    same_column = limits.column_of[plain_item(first)] == limits.column_of[plain_item(second)]
    return same_column | (role_of(limits, first) & role_of(limits, second) & NEGATED != 0)


@inline
def clashes(limits: Limits, items: np.ndarray, item: int) -> bool:
    found = False
    for other in items:
        found |= clash(limits, other, item)
    return found


@inline
def full_range(limits: Limits, item: int) -> tuple[int, int]:
    """The bounds at which an interval is open."""
    return limits.spans[plain_item(item), 0], limits.spans[plain_item(item), 1]


@inline
def n_bounds(limits: Limits, item: int) -> int:
    if not is_interval(item):
        return 0
    (low, high), (first, last) = bounds(item), full_range(limits, item)
    return int(low > first) + int(high < last)
