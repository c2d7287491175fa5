"""From real vectors to rules, with or without repair.

A gene is a plain item, or a numeric column whose interval the vector also gives.
"""

import numpy as np

from pymoo_sparrow._jit import inline, inner, kernel
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.packing import with_bounds
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.model.admission import (
    MALFORMED,
    is_well_formed,
    open_idle_bounds,
    violation,
)
from pymoo_sparrow.rules.model.counter import Counter, sort_by
from pymoo_sparrow.rules.model.limits import Limits, clash, full_range, role_of
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT, EITHER
from pymoo_sparrow.rules.model.ruleset import RuleSet

# The paper gives no bounds; these hold its example (Table 4).
BOUND = 5.0
# A bound's variable beyond this leaves the interval open on that side.
OPEN_FROM = 3.5
_TARGET, _PRESENT, _ABSENT = range(3)


@inline
def _interval(limits: Limits, base: int, one: float, other: float) -> int:
    """The interval between two variables: never empty, and never the whole column."""
    first, last = full_range(limits, base)
    n_steps, ends = last - first, (min(one, other), max(one, other))
    low = int(min(max(ends[0] / OPEN_FROM + 1, 0), 2) / 2 * n_steps + 0.5)
    high = int(min(max(ends[1] / OPEN_FROM + 1, 0), 2) / 2 * n_steps + 0.5)
    low = min(low, n_steps - 1)
    high = min(max(high, low + 1), low + n_steps - 1)
    return with_bounds(base, first + low, first + high)


@inner
def _most_present(presence: np.ndarray, queue: np.ndarray) -> int:
    best, highest = queue[0], -np.inf
    for gene in queue:
        value = presence[np.uint64(gene)]
        best = gene if value > highest else best
        highest = value if value > highest else highest
    return best


@inline
def _fits(sets: RowSets, limits: Limits, words: np.ndarray, item: int, needed: int) -> bool:
    has_role = role_of(limits, item) & needed == needed
    return has_role and row_sets.overlaps(sets, words, item, limits.thresholds.min_count)


@inline
def _drop_clashes(limits: Limits, items: np.ndarray, queue: np.ndarray, gene: int) -> int:
    kept, item = 0, items[gene]
    for other in queue:
        queue[kept] = other
        kept += not clash(limits, items[other], item)
    return kept


@inner
def _repair(
    sets: RowSets,
    limits: Limits,
    items: np.ndarray,
    presence: np.ndarray,
    words: np.ndarray,
    queue: np.ndarray,
    chosen: np.ndarray,
) -> int:
    """Choose genes by falling presence, skipping any that would leave too few matching rows.

    `words` starts as the rows that can hold a rule at all. With targets, one of them is chosen
    first. Absent genes are called on only until both sides can be filled.
    """
    size, roles = 0, 0
    for stage in range(_TARGET if limits.single else _PRESENT, _ABSENT + 1):
        if size > 1 and roles == EITHER:
            break
        wanted = CONSEQUENT if stage == _TARGET else ANTECEDENT if limits.single else EITHER
        waiting = 0
        for gene in range(len(presence)):
            queue[waiting] = gene
            in_turn = (stage == _TARGET) | ((presence[gene] > 0) == (stage == _PRESENT))
            waiting += (role_of(limits, items[gene]) & wanted != 0) & in_turn
        for gene in chosen[:size]:
            waiting = _drop_clashes(limits, items, queue[:waiting], gene)
        while waiting:
            last = size > 0 and (size == limits.max_len - 1 or stage == _ABSENT)
            needed = EITHER & ~roles if last else 0
            gene = _most_present(presence, queue[:waiting])
            if not _fits(sets, limits, words, items[gene], needed):
                # What does not fit now never will: drop all of it in one pass.
                kept = 0
                for other in queue[:waiting]:
                    queue[kept] = other
                    kept += _fits(sets, limits, words, items[other], needed)
                waiting = kept
                continue
            row_sets.narrow(sets, words, items[gene])
            chosen[size] = gene
            size += 1
            roles |= role_of(limits, items[gene]) & wanted
            if last:
                return size
            waiting = 0 if stage == _TARGET else _drop_clashes(limits, items, queue[:waiting], gene)
    return size


@inner
def _assign_sides(
    limits: Limits, items: np.ndarray, side: np.ndarray, chosen: np.ndarray, keys: np.ndarray
) -> int:
    """Order `chosen` antecedent first. An empty side gets the gene that leans to it most."""
    n_left = 0
    for k, gene in enumerate(chosen):
        role = role_of(limits, items[gene]) & EITHER
        if limits.single:
            role = ANTECEDENT if k else CONSEQUENT
        keys[k] = side[gene] if role == EITHER else np.inf if role == ANTECEDENT else -np.inf
        n_left += keys[k] > 0
    sort_by(keys[: len(chosen)], chosen)
    return min(max(n_left, 1), len(chosen) - 1)


@inner
def _read_literally(presence: np.ndarray, side: np.ndarray, chosen: np.ndarray) -> tuple[int, int]:
    size = n_left = 0
    for left in (True, False):
        n_left = size
        for gene in range(len(presence)):
            if presence[gene] > 0 and (side[gene] > 0) == left:
                chosen[size] = gene
                size += 1
    return size, n_left


@kernel
def decode(
    sets: RowSets,
    limits: Limits,
    counter: Counter,
    genes: np.ndarray,
    X: np.ndarray,
    rule_rows: np.ndarray,
    simplify: bool,
    rules: RuleSet,
    violations: np.ndarray,
) -> None:
    """Fill in `rules` and `violations` for each row of X. A malformed rule has zero counts.

    Without `rule_rows` there is no repair. `simplify` opens the bounds that do nothing.
    """
    n_genes = len(genes)
    keys, items = np.empty(n_genes), genes.copy()
    queue, chosen = np.empty(n_genes + 1, np.int64), np.empty(n_genes, np.int64)
    for i in range(len(X)):
        presence, side, at = X[i][:n_genes], X[i][n_genes:], 2 * n_genes
        for gene in range(n_genes if X.shape[1] > at else 0):
            if limits.spans[genes[gene], 1] > 0:
                items[gene] = _interval(limits, genes[gene], X[i, at], X[i, at + 1])
                at += 2
        if len(rule_rows):
            for w in range(len(rule_rows)):
                counter.words[w] = rule_rows[w]
            size = _repair(sets, limits, items, presence, counter.words, queue, chosen)
            n_left = _assign_sides(limits, items, side, chosen[:size], keys)
        else:
            size, n_left = _read_literally(presence, side, chosen)
        rule = chosen[:size]
        for k in range(size):
            rule[k] = items[rule[k]]
        violations[i] = MALFORMED + size / n_genes
        if not is_well_formed(limits, rule, n_left):
            continue
        for k, (start, end) in enumerate(((0, size), (0, n_left), (n_left, size))):
            rules.counts[i, k] = row_sets.count(sets, rule[start:end], counter.words)
        counts = rules.counts[i, 0], rules.counts[i, 1], rules.counts[i, 2]
        if simplify:
            open_idle_bounds(sets, limits, counter, rule, n_left, counts)
        violations[i] = violation(sets, limits, counter, rule, n_left, counts)
        rules.n_left[i] = n_left
        for k in range(size):
            rules.items[i, k] = rule[k]
