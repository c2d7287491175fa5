"""Whether one rule meets the constraints. Every search and `ARMProblem` ask here.

A rule is an array of items, antecedent first, and `n_left`, the antecedent's length. Its counts
are c (both sides), a (antecedent) and b (consequent).
"""

import math

import numpy as np

from pymoo_sparrow._jit import inline, inner, kernel, macro
from pymoo_sparrow.data.counting.packing import bounds, is_interval, with_bounds
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of, size_of
from pymoo_sparrow.rules.model.counter import Counter, count, count_without
from pymoo_sparrow.rules.model.fisher import log_p
from pymoo_sparrow.rules.model.limits import (
    Limits,
    clashes,
    full_range,
    lift_shortfall,
    n_bounds,
    role_of,
    shortfall,
    stay_apart,
)
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT

# Violations, from worst to mildest, so that a general algorithm can work its way down.
MALFORMED, OFF_THRESHOLD, INSIGNIFICANT, PADDED = 4.0, 2.0, 1.0, 0.5


@inner
def is_well_formed(limits: Limits, rule: np.ndarray, n_left: int) -> bool:
    if not 0 < n_left < len(rule) <= limits.max_len:
        return False
    for k, item in enumerate(rule):
        if not role_of(limits, item) & (ANTECEDENT if k < n_left else CONSEQUENT):
            return False
        if clashes(limits, rule[:k], item):
            return False
    return not limits.single or n_left == len(rule) - 1


@inline
def _log_choices(limits: Limits, item: int) -> float:
    """The price of learned bounds: the intervals of this kind, twice, as there are two kinds."""
    if not is_interval(item):
        return 0.0
    first, last = full_range(limits, item)
    cuts = last - first - 1
    return math.log(4 * cuts if n_bounds(limits, item) < 2 else cuts * (cuts - 1))


@inline
def _log_level(limits: Limits, rule: np.ndarray) -> float:
    """The log of the p-value that the whole rule must reach."""
    level = limits.log_critical[len(rule)]
    for item in rule:
        level -= _log_choices(limits, item)
    return level


@kernel
def log_levels(limits: Limits, rules: np.ndarray) -> np.ndarray:
    levels = np.empty(len(rules))
    for k, rule in enumerate(rules):
        levels[k] = _log_level(limits, rule[: length_of(rule)])
    return levels


@inline
def opened(limits: Limits, item: int, which: int) -> int:
    """An interval without its lower (0) or upper (1) bound."""
    (low, high), (first, last) = bounds(item), full_range(limits, item)
    return with_bounds(item, low, last) if which else with_bounds(item, first, high)


@inner
def open_idle_bounds(
    sets: RowSets,
    limits: Limits,
    counter: Counter,
    rule: np.ndarray,
    n_left: int,
    counts: tuple[int, int, int],
) -> None:
    """Make intervals one-sided, in place, where their side then matches the same rows."""
    for k in range(len(rule)):
        start, end, own = (0, n_left, counts[1]) if k < n_left else (n_left, len(rule), counts[2])
        for which in range(2):
            item = rule[k]
            if n_bounds(limits, item) == 2:
                rule[k] = opened(limits, item, which)
                if (
                    size_of(sets, rule[k]) > limits.widest
                    or count(sets, counter, rule[start:end]) != own
                ):
                    rule[k] = item


@macro
def _is_padded(
    sets: RowSets,
    limits: Limits,
    counter: Counter,
    rule: np.ndarray,
    n_left: int,
    counts: tuple[int, int, int],
) -> bool:
    """Among the rows that match the rest of its side, each item must go with the other side.

    So must each bound of a two-sided interval.
    """
    c, a, b = counts
    for k, item in enumerate(rule):
        start, end, own = (0, n_left, a) if k < n_left else (n_left, len(rule), b)
        for part in range(0 if end - start > 1 else 1, 3 if n_bounds(limits, item) == 2 else 1):
            if part == 0:
                rest = count_without(sets, counter, rule[start:end], k - start)
                hits, price = count_without(sets, counter, rule, k), _log_choices(limits, item)
            else:
                rule[k] = opened(limits, item, part - 1)
                rest, hits = count(sets, counter, rule[start:end]), count(sets, counter, rule)
                price, rule[k] = _log_choices(limits, rule[k]), item
            if c * rest <= own * hits or (
                limits.tested
                and log_p(limits.log_factorials, c, own, hits, rest) + price > limits.log_item_level
            ):
                return True
    return False


@inner
def violation(
    sets: RowSets,
    limits: Limits,
    counter: Counter,
    rule: np.ndarray,
    n_left: int,
    counts: tuple[int, int, int],
) -> float:
    """Zero if a well-formed rule is admitted, and the larger the further it is from that."""
    c, a, b = counts
    if c == 0:
        return MALFORMED
    for left in rule[: n_left if len(limits.apart) else 0]:
        for right in rule[n_left:]:
            if stay_apart(limits, left, right):
                return MALFORMED
    gap = shortfall(limits.thresholds, c, a, sets.n_rows)
    gap = max(gap, lift_shortfall(limits.thresholds, c, a, b, sets.n_rows))
    for item in rule:
        if is_interval(item):
            gap = max(gap, (size_of(sets, item) - limits.widest) / sets.n_rows)
    if gap > 0:
        return OFF_THRESHOLD + gap
    if limits.tested:
        evidence = log_p(limits.log_factorials, c, a, b, sets.n_rows)
        if evidence > _log_level(limits, rule):
            return INSIGNIFICANT + 1 / (1 - evidence)
    if limits.productive and _is_padded(sets, limits, counter, rule, n_left, counts):
        return PADDED
    return 0.0
