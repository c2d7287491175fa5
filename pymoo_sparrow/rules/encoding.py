"""Hu & Wang's encoding: N presence values, then N side values (positive: antecedent)."""

import numpy as np

from pymoo_sparrow._jit import inline, inner, kernel
from pymoo_sparrow.data import counting
from pymoo_sparrow.data.counting import RowSets
from pymoo_sparrow.rules.admission import MALFORMED, is_well_formed, violation
from pymoo_sparrow.rules.counter import Counter, sort_by
from pymoo_sparrow.rules.ruleset import RuleSet
from pymoo_sparrow.rules.space import ANTECEDENT, CONSEQUENT, EITHER, Limits, RuleSpace

# The paper gives no bounds; these hold its example (Table 4).
BOUND = 5.0
_TARGET, _PRESENT, _ABSENT = range(3)


@inner
def _most_present(presence: np.ndarray, queue: np.ndarray) -> int:
    best, highest = queue[0], -np.inf
    for item in queue:
        if presence[item] > highest:
            best, highest = item, presence[item]
    return best


@inner
def _repair(
    sets: RowSets,
    limits: Limits,
    presence: np.ndarray,
    words: np.ndarray,
    queue: np.ndarray,
    chosen: np.ndarray,
) -> int:
    """Choose items by falling presence, skipping any that would leave too few matching rows.

    `words` starts as the rows that can hold a rule at all. With targets, one of them is chosen
    first. Absent items are called on only until both sides can be filled.
    """
    size, roles = 0, 0
    for stage in range(_TARGET if limits.single else _PRESENT, _ABSENT + 1):
        if size > 1 and roles == EITHER:
            break
        wanted = CONSEQUENT if stage == _TARGET else ANTECEDENT if limits.single else EITHER
        waiting = 0
        for item in range(len(presence)):
            queue[waiting] = item
            in_turn = (stage == _TARGET) | ((presence[item] > 0) == (stage == _PRESENT))
            waiting += (limits.role[item] & wanted != 0) & in_turn
        for item in chosen[:size]:
            waiting = _drop_column(limits, queue[:waiting], item)
        while waiting:
            last = size > 0 and (size == limits.max_len - 1 or stage == _ABSENT)
            needed = EITHER & ~roles if last else 0
            item = _most_present(presence, queue[:waiting])
            if not _fits(sets, limits, words, item, needed):
                # What does not fit now never will: drop all of it in one pass.
                kept = 0
                for other in queue[:waiting]:
                    queue[kept] = other
                    kept += _fits(sets, limits, words, other, needed)
                waiting = kept
                continue
            counting.narrow(sets, words, item)
            chosen[size] = item
            size += 1
            roles |= limits.role[item] & wanted
            if last:
                return size
            waiting = 0 if stage == _TARGET else _drop_column(limits, queue[:waiting], item)
    return size


@inline
def _fits(sets: RowSets, limits: Limits, words: np.ndarray, item: int, needed: int) -> bool:
    has_role = limits.role[item] & needed == needed
    return has_role and counting.overlaps(sets, words, item, limits.min_count)


@inline
def _drop_column(limits: Limits, queue: np.ndarray, item: int) -> int:
    kept = 0
    for other in queue:
        queue[kept] = other
        kept += limits.column_of[other] != limits.column_of[item]
    return kept


@inner
def _assign_sides(limits: Limits, side: np.ndarray, chosen: np.ndarray, keys: np.ndarray) -> int:
    """Order `chosen` antecedent first. An empty side gets the item that leans to it most."""
    n_left = 0
    for k, item in enumerate(chosen):
        role = limits.role[item]
        if limits.single:
            role = ANTECEDENT if k else CONSEQUENT
        keys[k] = side[item] if role == EITHER else np.inf if role == ANTECEDENT else -np.inf
        n_left += keys[k] > 0
    sort_by(keys[: len(chosen)], chosen)
    return min(max(n_left, 1), len(chosen) - 1)


@inner
def _read_literally(presence: np.ndarray, side: np.ndarray, chosen: np.ndarray) -> tuple[int, int]:
    size = n_left = 0
    for left in (True, False):
        n_left = size
        for item in range(len(presence)):
            if presence[item] > 0 and (side[item] > 0) == left:
                chosen[size] = item
                size += 1
    return size, n_left


@kernel
def decode(
    sets: RowSets,
    limits: Limits,
    counter: Counter,
    X: np.ndarray,
    repair: bool,
    rule_rows: np.ndarray,
    rules: RuleSet,
    violations: np.ndarray,
) -> None:
    """Fill in `rules` and `violations` for each row of X. A malformed rule has zero counts."""
    n_items = len(limits.role)
    keys = np.empty(n_items)
    queue, chosen = np.empty(n_items, np.int64), np.empty(n_items, np.int64)
    for i in range(len(X)):
        presence, side = X[i][:n_items], X[i][n_items:]
        if repair:
            for w in range(len(rule_rows)):
                counter.words[w] = rule_rows[w]
            size = _repair(sets, limits, presence, counter.words, queue, chosen)
            n_left = _assign_sides(limits, side, chosen[:size], keys)
        else:
            size, n_left = _read_literally(presence, side, chosen)
        rule = chosen[:size]
        violations[i] = MALFORMED + size / n_items
        if is_well_formed(limits, rule, n_left):
            c = counting.count(sets, rule, counter.words)
            a = counting.count(sets, rule[:n_left], counter.words)
            b = counting.count(sets, rule[n_left:], counter.words)
            violations[i] = violation(sets, limits, counter, rule, n_left, (c, a, b))
            rules.counts[i, 0], rules.counts[i, 1], rules.counts[i, 2] = c, a, b
            rules.n_left[i] = n_left
            for k in range(rules.items.shape[1]):
                rules.items[i, k] = rule[k] if k < size else -1


def encode(space: RuleSpace, rules: RuleSet) -> np.ndarray:
    """Vectors that decode to exactly these rules."""
    n_items = space.data.n_items
    X = np.full((rules.size, 2 * n_items), -1.0)
    row, place = np.nonzero(rules.items >= 0)
    item, left = rules.items[row, place], place < rules.n_left[row]
    X[row, item] = np.where(left, 1.0, 2.0)  # of two targets, the more present is the consequent
    X[row[left], n_items + item[left]] = 1.0
    return X
