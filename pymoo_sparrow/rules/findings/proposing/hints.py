"""Where to start for rules whose parts say nothing alone, to which greedy growth is blind.

A hint is an item to explain, followed by a stem that one more item may complete.
"""

import math
from collections.abc import Iterator

import numpy as np

from pymoo_sparrow._jit import inline, kernel
from pymoo_sparrow.data.counting.packing import n_set, pack_rows, plain_item
from pymoo_sparrow.data.counting.row_sets import count_both
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace

_HINTS_A_COLUMN = 3  # from each source
# Triples are counted on at most this many rows, of items on at least this many of them, and for
# about this many nanoseconds.
_MOST_ROWS, _LEAST_ROWS, _TRIPLES_WORK = 2**15, 20, 1.5e8
# An interaction is a hint if its z squared passes this, and that of either pair by this factor.
_NOTABLE, _BEYOND_PAIRS = 16.0, 2.0


@inline
def _interaction(pairs: np.ndarray, share: float, y: int, i: int, j: int) -> float:
    """Its z squared for each row, beyond the pairs'. `share` is of the rows that hold all three."""
    p_y, p_i, p_j = pairs[y, y], pairs[i, i], pairs[j, j]
    of_i, of_j = p_i * (1 - p_i), p_j * (1 - p_j)
    moment = (
        share + 2 * p_y * p_i * p_j - (p_y * pairs[i, j] + p_i * pairs[y, j] + p_j * pairs[y, i])
    )
    by_pairs = max((pairs[y, i] - p_y * p_i) ** 2 * of_j, (pairs[y, j] - p_y * p_j) ** 2 * of_i)
    return (moment**2 - _BEYOND_PAIRS * by_pairs) / (of_i * of_j * p_y * (1 - p_y))


@kernel
def _strongest_interactions(
    bits: np.ndarray, n_rows: int, roles: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For each item, one of the pair that tells most about it only together; and how much."""
    n_items = len(bits)
    pairs, words = np.zeros((n_items, n_items)), np.empty(bits.shape[1], np.uint64)
    for i in range(n_items):
        for j in range(n_items):
            pairs[i, j] = count_both(bits[i], bits[j]) / n_rows
    stems, scores = np.zeros(n_items, np.int64), np.zeros(n_items)
    for a in range(n_items):
        # A triple is counted once, for the first of its items that may be a consequent.
        for b in range(n_items if roles[a] & CONSEQUENT else 0):
            if columns[b] == columns[a] or (b < a and roles[b] & CONSEQUENT) or not roles[b]:
                continue
            for w in range(len(words)):
                words[w] = bits[a, w] & bits[b, w]
            for c in range(b):
                if columns[c] in (columns[a], columns[b]) or (c < a and roles[c] & CONSEQUENT):
                    continue
                share = count_both(words, bits[c]) / n_rows
                for y, i, j in ((a, b, c), (b, max(a, c), min(a, c)), (c, max(a, b), min(a, b))):
                    if roles[y] & CONSEQUENT and roles[i] & roles[j] & ANTECEDENT:
                        score = _interaction(pairs, share, y, i, j) * n_rows
                        if score > scores[y] or (score == scores[y] and i < stems[y]):
                            stems[y], scores[y] = i, score
    return stems, scores


def _balanced_items(space: RuleSpace) -> np.ndarray:
    """Items for the triples, the most even first: values but the commonest, and lower halves."""
    data, sizes = space.data, space.data.sets.sizes
    usable = (space.limits.role > 0) & ~data.intervals.learned
    usable[data.schema.n_plain :] = False
    items = np.flatnonzero(usable)
    if data.schema.columns:
        items = items[np.argsort(-sizes[items], kind="stable")]
        columns = data.schema.column_of[items]
        _, firsts, n_values = np.unique(columns, return_index=True, return_counts=True)
        items = np.delete(items, firsts[n_values > 1])
    shares = sizes[items] / data.n_rows
    for column in data.intervals.by_base.values():
        below = data.sets.prefix_sizes[column.first + 1 : column.first + len(column.steps)]
        middle = int(np.abs(below - data.n_rows / 2).argmin())
        items = np.append(items, column.item(0, middle + 1))
        shares = np.append(shares, below[middle] / data.n_rows)
    rarer = np.minimum(shares, 1 - shares)
    order = np.argsort(-rarer, kind="stable")
    return items[order[rarer[order] * min(data.n_rows, _MOST_ROWS) >= _LEAST_ROWS]]


def interactions(space: RuleSpace, work: float) -> tuple[list[tuple[int, ...]], float]:
    """Hints from all triples of common items, such as an exclusive or; and the work spent."""
    data, items = space.data, _balanced_items(space)
    n_rows, roles = min(data.n_rows, _MOST_ROWS), space.limits.role[plain_item(items)]
    concluded = roles & CONSEQUENT > 0
    if space.constraints.target is not None:
        order = np.argsort(~concluded, kind="stable")
        items, roles, concluded = items[order], roles[order], concluded[order]
    costs = (1 + concluded.cumsum() / 2) * np.arange(len(items)) ** 2.0 * (12 + n_rows / 400)
    size = int(costs.searchsorted(min(work, _TRIPLES_WORK)))
    if size < 3 or space.limits.max_len < 3:
        return [], 0
    items, roles = items[:size], roles[:size]
    bits = np.array([pack_rows(data.holds([item])[:n_rows]) for item in items.tolist()])
    varies = n_set(bits) % n_rows > 0
    columns = data.schema.column_of[plain_item(items)]
    stems, scores = _strongest_interactions(bits, n_rows, roles * varies, columns)
    best = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > _NOTABLE)]
    return _few_for_each(space, [(int(items[y]), int(items[stems[y]])) for y in best]), costs[
        size - 1
    ]


def from_rules(space: RuleSpace, rules: RuleSet) -> list[tuple[int, ...]]:
    """Hints from the longer rules that the sparrow search found, the surest first."""

    def readings(items: list[int]) -> Iterator[tuple[int, ...]]:
        for item in items if len(items) > 2 else ():
            others = [other for other in items if other != item]
            roles = space.limits.role[plain_item(np.array([item, *others]))]
            if roles[0] & CONSEQUENT and (roles[1:] & ANTECEDENT).all():
                yield item, *others[:-1]

    c, a, b = rules.counts.T
    surprise = c * (np.log(c / (a * b)) + math.log(space.data.n_rows))
    itemsets = rules.items[np.argsort(-surprise, kind="stable")].tolist()
    hints = [hint for own in itemsets for hint in readings([item for item in own if item >= 0])]
    return _few_for_each(space, hints)


def _few_for_each(space: RuleSpace, hints: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
    by_column: dict[int, list[tuple[int, ...]]] = {}
    for hint in dict.fromkeys(hints):
        by_column.setdefault(space.data.schema.column_of[plain_item(hint[0])], []).append(hint)
    return [hint for own in by_column.values() for hint in own[:_HINTS_A_COLUMN]]


def as_array(hints: list[tuple[int, ...]], width: int) -> np.ndarray:
    padded = [[*hint, *[-1] * (width - len(hint))] for hint in hints]
    return np.array(padded, np.int64).reshape(-1, width)
