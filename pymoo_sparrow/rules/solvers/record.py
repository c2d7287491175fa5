"""Writing down a rule that clears the front, in its one standard form."""

import numpy as np

from pymoo_sparrow._jit import inline, inner
from pymoo_sparrow.data.counting.packing import LAST_PLAIN, is_interval, plain_item
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.model.admission import open_idle_bounds, violation
from pymoo_sparrow.rules.model.counter import FOUND, GAVE_UP, WORK
from pymoo_sparrow.rules.model.limits import Limits, role_of
from pymoo_sparrow.rules.model.roles import EITHER
from pymoo_sparrow.rules.model.ruleset import RuleSet, copy_sorted
from pymoo_sparrow.rules.solvers.workers import Worker

# Nanoseconds of merging, outside compiled code, that each recorded rule causes.
_MERGE_COST = 1500


@inline
def _reading_order(item: int) -> int:
    """By column, but quantities first: "x > 5, so class a" reads better than its mirror image."""
    return plain_item(item) if is_interval(item) else item + LAST_PLAIN


@inner
def _prefers_mirror(limits: Limits, rule: np.ndarray, n_left: int, a: int, b: int) -> bool:
    """The rarer side is the antecedent; failing that the longer; then the one of the first item."""
    first = 0
    for k, item in enumerate(rule):
        if limits.single or role_of(limits, item) & EITHER != EITHER:
            return False
        if _reading_order(item) < _reading_order(rule[first]):
            first = k
    if a != b:
        return a > b
    return 2 * n_left < len(rule) or (2 * n_left == len(rule) and first >= n_left)


@inner
def write(
    limits: Limits,
    rules: RuleSet,
    k: int,
    rule: np.ndarray,
    n_left: int,
    counts: tuple[int, int, int],
) -> None:
    c, a, b = counts
    left, right = rule[:n_left], rule[n_left:]
    if _prefers_mirror(limits, rule, n_left, a, b):
        left, right, a, b = right, left, b, a
    items = rules.items[k]
    copy_sorted(left, items)
    copy_sorted(right, items[len(left) :])
    for place in range(len(rule), len(items)):
        items[place] = -1
    rules.n_left[k] = len(left)
    rules.counts[k, 0], rules.counts[k, 1], rules.counts[k, 2] = c, a, b


@inner
def record(
    sets: RowSets,
    limits: Limits,
    worker: Worker,
    rule: np.ndarray,
    n_left: int,
    counts: tuple[int, int, int],
) -> bool:
    """Add a rule to the worker's finds if the constraints admit it, and tell whether they do."""
    counter, found = worker.counter, worker.found
    open_idle_bounds(sets, limits, counter, rule, n_left, counts)
    if violation(sets, limits, counter, rule, n_left, counts) > 0:
        return False
    k = counter.totals[FOUND]
    if k == len(found.n_left):
        counter.totals[GAVE_UP] = 1
        return True
    counter.totals[FOUND] += 1
    counter.totals[WORK] += _MERGE_COST
    write(limits, found, k, rule, n_left, counts)
    return True
