"""The sparrow's three roles, played on itemsets. Each move returns its itemset's size."""

import math

import numpy as np

from pymoo_sparrow._jit import inline, inner, int64, macro
from pymoo_sparrow._random import below, shuffle_front, uniform, weibull
from pymoo_sparrow.data import counting
from pymoo_sparrow.data.counting import RowSets
from pymoo_sparrow.rules.model.counter import WORK
from pymoo_sparrow.rules.model.limits import Limits, clashes, role_of
from pymoo_sparrow.rules.model.ruleset import RuleSet, length_of
from pymoo_sparrow.rules.solvers.itemsets import close, list_rows, tally
from pymoo_sparrow.rules.solvers.workers import ITEMSET, KEYS, Worker

# A partner is chosen from a sample of at most this many rows.
_TALLY_ROWS = 300
# An itemset widens toward the best of at most this many rows.
_CANDIDATES = 40


@inner
def _random_row(sets: RowSets, worker: Worker, stream: np.ndarray, items: np.ndarray) -> int:
    """A random row that holds `items`, or any row if none does."""
    row = -1
    if len(items):
        worker.counter.totals[WORK] += 2 * counting.cost(sets, items)
        row, _ = counting.pick_row(sets, items, worker.counter.words, worker.rows, uniform(stream))
    return row if row >= 0 else below(stream, sets.n_rows)


@inner
def _add_from_row(
    sets: RowSets, limits: Limits, stream: np.ndarray, items: np.ndarray, size: int, row: int
) -> int:
    """Append a random usable item of the row, if it has another."""
    own = counting.items_of(sets, row)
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
        kept += counting.holds(sets, item, row)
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
    weight = 1 + 3 * uniform(stream)  # from lift alone toward confidence
    for item in worker.tally[1][: tally(sets, worker, worker.rows[:n_rows])]:
        if role_of(limits, item) and counts[item] > 1:
            score = counts[item] ** weight / sets.sizes[item] * (1 + uniform(stream))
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
        if counting.size_of(sets, items[k]) < counting.size_of(sets, items[rare]):
            rare = k
    items[0], items[rare] = items[rare], items[0]
    n_rows = list_rows(
        sets,
        worker,
        items[: 2 if size > 2 and counting.size_of(sets, items[0]) > _CANDIDATES else 1],
    )
    if n_rows > _CANDIDATES:
        shuffle_front(stream, worker.rows, n_rows, _CANDIDATES)
    rarity = worker.lists[KEYS]
    for k in range(size):
        rarity[k] = 1 + int(64 * math.log(sets.n_rows / counting.size_of(sets, items[k])))
    best, best_shared, everything = -1, 0, rarity[:size].sum()
    for entry in worker.rows[: min(n_rows, _CANDIDATES)]:
        row, shared = int64(entry), 0
        for k in range(size):
            shared += rarity[k] * counting.holds(sets, items[k], row)
        if best_shared < shared < everything:
            best, best_shared = row, shared
    worker.counter.totals[WORK] += 3 * size * min(n_rows, _CANDIDATES)
    return _keep_on_row(sets, items, size, best) if best >= 0 else size - 1


@macro
def discover(
    sets: RowSets, limits: Limits, worker: Worker, stream: np.ndarray, seeds: np.ndarray
) -> int:
    """Draw from real rows: a few items of one, what several share, or an item and its partners."""
    items = worker.lists[ITEMSET]
    size = 0
    if limits.single or uniform(stream) < 0.6:
        items[0], size = seeds[below(stream, len(seeds))], 1
    row = _random_row(sets, worker, stream, items[:size])
    kind = uniform(stream)
    if kind < 0.35:
        for _ in range(2 - size + int(weibull(stream, 1.0, 1.5))):
            size = _add_from_row(sets, limits, stream, items, size, row)
    elif kind < 0.7 or size == 0:
        given = size
        for candidate in counting.items_of(sets, row):
            item = int64(candidate)
            if role_of(limits, item) and not clashes(limits, items[:given], item):
                items[size] = item
                size += 1
        for _ in range(int(weibull(stream, 1.0, 1.0))):
            size = _keep_on_row(sets, items, size, _random_row(sets, worker, stream, items[:given]))
    else:
        for _ in range(1 + int(weibull(stream, 1.0, 1.0))):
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
    whole = uniform(stream) < 0.85
    size = _append(limits, items, 0, leaders.items[leader] if whole else side)
    for _ in range(steps):
        kind = uniform(stream)
        if kind < 0.3 and size > 1:
            size -= 1
            items[below(stream, size + 1)] = items[size]
        elif kind < 0.55:
            row = _random_row(sets, worker, stream, items[:size])
            size = _add_from_row(sets, limits, stream, items, size, row)
        elif kind < 0.65 and size:
            size = _add_partner(sets, limits, worker, stream, items, size)
        elif kind < 0.75:
            row = _random_row(sets, worker, stream, side)
            size = _keep_on_row(sets, items, size, row)
            size = _add_from_row(sets, limits, stream, items, size, row)
        elif size:
            size, _ = close(sets, limits, worker, items, size)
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
    for turn in range(3):
        leader = below(stream, len(leaders.n_left))
        start, end = _side(leaders, leader, uniform(stream) < 0.5)
        size = _append(limits, items, size, leaders.items[leader][start:end])
        if turn == 0:
            row = _random_row(sets, worker, stream, items[:size])
        size = _keep_on_row(sets, items, size, row)
    return size
