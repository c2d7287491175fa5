"""The constraints as compiled code reads them."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline
from pymoo_sparrow.data.counting import BASE_MASK, bounds, is_interval
from pymoo_sparrow.rules.model.roles import NEGATED


class Limits(NamedTuple):
    role: np.ndarray  # (n_items,)
    column_of: np.ndarray  # (n_items,); a rule has at most one item of a column
    spans: np.ndarray  # see `Scales`
    single: bool  # one-item consequents, each with a front of its own
    max_len: int
    min_count: int
    max_count: int
    widest: int  # the most rows that an interval may hold
    min_confidence: float
    productive: bool
    tested: bool
    log_critical: np.ndarray  # by rule length
    log_item_level: float
    log_factorials: np.ndarray
    closed: bool  # whether closed itemsets suffice: see docs/design.md
    ties: int  # the most rules kept for one point of the front


@inline
def role_of(limits: Limits, item: int) -> int:
    return limits.role[item & BASE_MASK]


@inline
def clash(limits: Limits, first: int, second: int) -> bool:
    """Whether two items cannot be in one rule."""
    same_column = limits.column_of[first & BASE_MASK] == limits.column_of[second & BASE_MASK]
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
    return limits.spans[item & BASE_MASK, 0], limits.spans[item & BASE_MASK, 1]


@inline
def n_bounds(limits: Limits, item: int) -> int:
    if not is_interval(item):
        return 0
    (low, high), (first, last) = bounds(item), full_range(limits, item)
    return int(low > first) + int(high < last)
