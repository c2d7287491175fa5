"""The sparrow's three roles, played on itemsets. Each move returns its itemset's size."""

import math

import numpy as np

from pymoo_sparrow._jit import inline, inner, int64, macro
from pymoo_sparrow._random import below, shuffle_front, uniform, weibull
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.rules.model.counter import WORK
from pymoo_sparrow.rules.model.limits import Limits, clashes, role_of
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.solvers.itemsets import LONG, close, list_rows, tally
from pymoo_sparrow.rules.solvers.workers import ITEMSET, KEYS, Worker

# A partner is chosen from a sample of at most this many rows.
_TALLY_ROWS = 300
# An itemset widens toward the best of at most this many rows.
_CANDIDATES = 40
_RARITY_UNITS = 64  # to a nat, so that rarities add up exactly
_HOLDS_COST = 3  # measured nanoseconds to ask whether a row holds an item

# The chances and scales below are this package's own. They were set by trial on the sets that
# docs/benchmarks.md calls tuned on.
# A discoverer starts from a chosen item, rather than from any row.
_FROM_AN_ITEM = 0.6
# Its move, as running totals: a few items of a row, what rows share, or else an item's partners.
_FEW_OF_A_ROW, _SHARED_BY_ROWS = 0.35, 0.7
# The means of its further items, of its further rows, and of its further partners.
_MORE_ITEMS, _MORE_ROWS, _MORE_PARTNERS = 1.5, 1.0, 1.0
# A partner scores count ** power / size: from 1, which is lift, toward confidence.
_MOST_POWER = 4
# A follower starts from its leader's whole rule, rather than from one side.
_FROM_WHOLE_RULE = 0.85
# Its edit, as running totals: drop an item, add one of a row, add a partner, move to a row of one
# side, or else move to a row that nearly matches.
_DROP, _ADD_FROM_ROW, _ADD_PARTNER, _MOVE_TO_SIDE = 0.3, 0.55, 0.65, 0.75
_RULES_BLENDED = 3  # as in Hu & Wang's equation 7


@inner
def _random_row(sets: RowSets, worker: Worker, stream: np.ndarray, items: np.ndarray) -> int:
    """A random row that holds `items`, or any row if none does."""
    row = -1
    if len(items):
        worker.counter.totals[WORK] += 2 * row_sets.cost(sets, items)
        row, _ = row_sets.pick_row(sets, items, worker.counter.words, worker.rows, uniform(stream))
    return row if row >= 0 else below(stream, sets.n_rows)


@inner
def _add_from_row(
    sets: RowSets, limits: Limits, stream: np.ndarray, items: np.ndarray, size: int, row: int
) -> int:
    """Append a random usable item of the row, if it has another."""
    own = row_sets.items_of(sets, row)
    for _ in range(2 * len(own) if size < len(items) else 0):
        item = int64(own[below(stream, len(own))])
        if role_of(limits, item) and not clashes(limits, items[:size], item):
            items[size] = item
            return size + 1
    return size


@inner
def _keep_on_row(sets: RowSets, items: np.ndarray, size: int, row: int) -> int:
    kept = 0
    for item in items[:size]:
        items[kept] = item
        kept += row_sets.holds(sets, item, row)
    return kept


@inner
def _add_partner(
    sets: RowSets, limits: Limits, worker: Worker, stream: np.ndarray, items: np.ndarray, size: int
) -> int:
    """Append an item that goes with the itemset far more often than by chance."""
    n_rows = list_rows(sets, worker, items[:size])
    if n_rows > _TALLY_ROWS:
        shuffle_front(stream, worker.rows, n_rows, _TALLY_ROWS)
        n_rows = _TALLY_ROWS
    counts, best, best_score = worker.tally[0], -1, 0.0
    power = 1 + (_MOST_POWER - 1) * uniform(stream)
    for item in worker.tally[1][: tally(sets, worker, worker.rows[:n_rows])]:
        if role_of(limits, item) and counts[item] > 1:
            score = counts[item] ** power / sets.sizes[item] * (1 + uniform(stream))
            if score > best_score and not clashes(limits, items[:size], item):
                best, best_score = item, score
        counts[item] = 0
    if best < 0 or size == len(items):
        return size
    items[size] = best
    return size + 1


@macro
def widen(sets: RowSets, worker: Worker, stream: np.ndarray, size: int) -> int:
    """Intersect with the most alike of some other rows, judged by how rare the shared items are.

    Repeated, this walks from a row out through its cluster, where the strongest rules lie.
    """
    items = worker.lists[ITEMSET]
    shuffle_front(stream, items, size, 3)
    rare = 0
    for k in range(1, min(size, 3)):
        if row_sets.size_of(sets, items[k]) < row_sets.size_of(sets, items[rare]):
            rare = k
    items[0], items[rare] = items[rare], items[0]
    n_rows = list_rows(
        sets,
        worker,
        items[: 2 if size > 2 and row_sets.size_of(sets, items[0]) > _CANDIDATES else 1],
    )
    if n_rows > _CANDIDATES:
        shuffle_front(stream, worker.rows, n_rows, _CANDIDATES)
    rarity = worker.lists[KEYS]
    for k in range(size):
        rarity[k] = 1 + int(
            _RARITY_UNITS * math.log(sets.n_rows / row_sets.size_of(sets, items[k]))
        )
    best, best_shared, everything = -1, 0, rarity[:size].sum()
    for entry in worker.rows[: min(n_rows, _CANDIDATES)]:
        row, shared = int64(entry), 0
        for k in range(size):
            shared += rarity[k] * row_sets.holds(sets, items[k], row)
        if best_shared < shared < everything:
            best, best_shared = row, shared
    worker.counter.totals[WORK] += _HOLDS_COST * size * min(n_rows, _CANDIDATES)
    return _keep_on_row(sets, items, size, best) if best >= 0 else size - 1


@macro
def discover(
    sets: RowSets, limits: Limits, worker: Worker, stream: np.ndarray, seeds: np.ndarray
) -> int:
    """Draw from real rows: a few items of one, what several share, or an item and its partners."""
    items = worker.lists[ITEMSET]
    size = 0
    if limits.single or uniform(stream) < _FROM_AN_ITEM:
        items[0], size = seeds[below(stream, len(seeds))], 1
    row = _random_row(sets, worker, stream, items[:size])
    kind = uniform(stream)
    if kind < _FEW_OF_A_ROW:
        for _ in range(2 - size + int(weibull(stream, 1.0, _MORE_ITEMS))):
            size = _add_from_row(sets, limits, stream, items, size, row)
    elif kind < _SHARED_BY_ROWS or size == 0:
        given = size
        for candidate in row_sets.items_of(sets, row):
            item = int64(candidate)
            if role_of(limits, item) and not clashes(limits, items[:given], item):
                items[size] = item
                size += 1
        for _ in range(int(weibull(stream, 1.0, _MORE_ROWS))):
            size = _keep_on_row(sets, items, size, _random_row(sets, worker, stream, items[:given]))
    else:
        for _ in range(1 + int(weibull(stream, 1.0, _MORE_PARTNERS))):
            size = _add_partner(sets, limits, worker, stream, items, size)
    return size


@inline
def _side(leaders: RuleSet, leader: int, right: bool) -> tuple[int, int]:
    """Where one side of an archived rule starts and ends."""
    n_left = leaders.n_left[leader]
    return (n_left, length_of(leaders.items[leader])) if right else (0, n_left)


@inner
def _append(limits: Limits, items: np.ndarray, size: int, more: np.ndarray) -> int:
    for item in more:
        if item >= 0 and size < len(items) and not clashes(limits, items[:size], item):
            items[size] = item
            size += 1
    return size


@macro
def follow(
    sets: RowSets, limits: Limits, worker: Worker, stream: np.ndarray, leaders: RuleSet, steps: int
) -> int:
    """Edit an archived rule: drop an item, add one, or keep what it shares with a nearby row."""
    items = worker.lists[ITEMSET]
    # Leaders come by rising count. The first few lie far apart, with most to gain around them.
    leader = int(len(leaders.n_left) * uniform(stream) ** (1 if limits.single else 2))
    start, end = _side(leaders, leader, uniform(stream) < 0.5)
    side = leaders.items[leader][start:end]
    whole = uniform(stream) < _FROM_WHOLE_RULE
    size = _append(limits, items, 0, leaders.items[leader] if whole else side)
    for _ in range(steps):
        kind = uniform(stream)
        if kind < _DROP and size > 1:
            size -= 1
            items[below(stream, size + 1)] = items[size]
        elif kind < _ADD_FROM_ROW:
            row = _random_row(sets, worker, stream, items[:size])
            size = _add_from_row(sets, limits, stream, items, size, row)
        elif kind < _ADD_PARTNER and size:
            size = _add_partner(sets, limits, worker, stream, items, size)
        elif kind < _MOVE_TO_SIDE:
            row = _random_row(sets, worker, stream, side)
            size = _keep_on_row(sets, items, size, row)
            size = _add_from_row(sets, limits, stream, items, size, row)
        elif size:
            size, _ = close(sets, limits, worker, items, size)
            if size > LONG and not limits.closed:  # it will be cut far shorter anyway
                shuffle_front(stream, items, size, LONG)
                size = LONG
            # A row that misses just one item is the nearest kind.
            shuffle_front(stream, items, size, 1)
            near = items[1:size] if uniform(stream) < 0.5 else side
            size = _keep_on_row(sets, items, size, _random_row(sets, worker, stream, near))
    return size


@macro
def blend(
    sets: RowSets, limits: Limits, worker: Worker, stream: np.ndarray, leaders: RuleSet
) -> int:
    """Pool a side from each of three archived rules, and keep what a row of the first holds."""
    items = worker.lists[ITEMSET]
    size = row = 0
    for turn in range(_RULES_BLENDED):
        leader = below(stream, len(leaders.n_left))
        start, end = _side(leaders, leader, uniform(stream) < 0.5)
        size = _append(limits, items, size, leaders.items[leader][start:end])
        if turn == 0:
            row = _random_row(sets, worker, stream, items[:size])
        size = _keep_on_row(sets, items, size, row)
    return size
