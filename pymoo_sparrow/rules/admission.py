"""Whether one rule meets the constraints. Every search and `ARMProblem` ask here.

A rule is an array of items, antecedent first, and `n_left`, the antecedent's length. Its counts
are c (both sides), a (antecedent) and b (consequent).
"""

import numpy as np

from pymoo_sparrow._jit import inner
from pymoo_sparrow.data.counting import RowSets
from pymoo_sparrow.rules.counter import Counter, count_without
from pymoo_sparrow.rules.fisher import log_p
from pymoo_sparrow.rules.space import ANTECEDENT, CONSEQUENT, Limits

# Violations, from worst to mildest, so that a general algorithm can work its way down.
MALFORMED, OFF_THRESHOLD, INSIGNIFICANT, PADDED = 4.0, 2.0, 1.0, 0.5


@inner
def is_well_formed(limits: Limits, rule: np.ndarray, n_left: int) -> bool:
    if not 0 < n_left < len(rule) <= limits.max_len:
        return False
    for k, item in enumerate(rule):
        if not limits.role[item] & (ANTECEDENT if k < n_left else CONSEQUENT):
            return False
    return not limits.single or n_left == len(rule) - 1


@inner
def _is_padded(
    sets: RowSets,
    limits: Limits,
    counter: Counter,
    rule: np.ndarray,
    n_left: int,
    counts: tuple[int, int, int],
) -> bool:
    """Among the rows that match the rest of its side, each item must go with the other side."""
    c, a, b = counts
    for k in range(len(rule)):
        start, end, own = (0, n_left, a) if k < n_left else (n_left, len(rule), b)
        if end - start == 1:
            continue
        rest = count_without(sets, counter, rule[start:end], k - start)
        hits = count_without(sets, counter, rule, k)
        if c * rest <= own * hits or (
            limits.tested
            and log_p(limits.log_factorials, c, own, hits, rest) > limits.log_item_level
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
    gap = max(
        (limits.min_count - c) / limits.min_count,
        (c - limits.max_count) / sets.n_rows,
        limits.min_confidence - c / a,
    )
    if gap > 0:
        return OFF_THRESHOLD + gap
    if limits.tested:
        evidence = log_p(limits.log_factorials, c, a, b, sets.n_rows)
        if evidence > limits.log_critical[len(rule)]:
            return INSIGNIFICANT + 1 / (1 - evidence)
    if limits.productive and _is_padded(sets, limits, counter, rule, n_left, counts):
        return PADDED
    return 0.0
