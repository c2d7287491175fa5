"""The constraints as compiled code reads them."""

from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow._jit import formula, inline
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting.packing import bounds, is_interval, plain_item
from pymoo_sparrow.rules.model.roles import NEGATED
from pymoo_sparrow.rules.model.ruleset import confidence_of, lift_of


class Thresholds(NamedTuple):
    """In whole rows, or in their weights."""

    min_count: Any
    max_count: Any
    min_confidence: float
    min_lift: float


@formula
def shortfall(thresholds: Thresholds, c: Any, a: Any, n: Any) -> Any:
    """Above zero if a rule on c of n rows, whose antecedent is on a, misses a threshold."""
    least, most, min_confidence, _ = thresholds
    off_support = np.maximum((least - c) / least, (c - most) / n)
    return np.maximum(off_support, min_confidence - confidence_of(c, a))


@formula
def lift_shortfall(thresholds: Thresholds, c: Any, a: Any, b: Any, n: Any) -> Any:
    """The same for its lift, where its consequent is on b rows."""
    return (thresholds.min_lift - lift_of(c, a, b, n)) / (1 + thresholds.min_lift)


@by_reference
class Limits(NamedTuple):
    role: np.ndarray  # (n_items,)
    column_of: np.ndarray  # (n_items,); a rule has at most one item of a column
    apart: np.ndarray  # by column, a bit for each of its groups in that option; or empty
    kin: np.ndarray  # by column, a range that overlaps only its categories' and members'; or empty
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


@formula
def are_kin(kin: np.ndarray, one: Any, other: Any) -> Any:
    """Whether one of two columns is a category that holds the other."""
    return (kin[one, 0] < kin[other, 1]) & (kin[other, 0] < kin[one, 1])


@inline
def stay_apart(limits: Limits, first: int, second: int) -> bool:
    """Whether two items may not face each other."""
    if len(limits.apart) == 0:
        return False
    one, other = limits.column_of[plain_item(first)], limits.column_of[plain_item(second)]
    return limits.apart[one] & limits.apart[other] != 0


def barred_beside(limits: Limits, column: int, n_columns: int) -> np.ndarray:
    """The columns that may not be in the antecedent of a rule that concludes on this one."""
    columns = np.arange(n_columns)
    barred = columns == column
    if len(limits.apart):
        barred |= limits.apart & limits.apart[column] != 0
    return barred | are_kin(limits.kin, columns, column) if len(limits.kin) else barred


@inline
def clash(limits: Limits, first: int, second: int) -> bool:
    """Whether two items cannot be in one rule."""
    one, other = limits.column_of[plain_item(first)], limits.column_of[plain_item(second)]
    found = (one == other) | (role_of(limits, first) & role_of(limits, second) & NEGATED != 0)
    if len(limits.kin):
        found |= are_kin(limits.kin, one, other)
    return found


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
