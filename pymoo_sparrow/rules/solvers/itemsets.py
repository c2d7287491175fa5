"""Operations on an itemset held as the front part of an array."""

import numpy as np

from pymoo_sparrow._jit import inline, inner, int64
from pymoo_sparrow.data import counting
from pymoo_sparrow.data.counting import RowSets
from pymoo_sparrow.rules.model.counter import QUEUED, WORK
from pymoo_sparrow.rules.model.limits import Limits, clashes, role_of
from pymoo_sparrow.rules.solvers.workers import Worker


@inner
def list_rows(sets: RowSets, worker: Worker, items: np.ndarray) -> int:
    """List in `worker.rows` the rows that hold `items`, and count them."""
    n_rows = counting.cover(sets, items, worker.counter.words, worker.rows)
    worker.counter.totals[WORK] += (
        counting.cost(sets, items) + len(worker.counter.words) + 3 * n_rows
    )
    return n_rows


@inner
def close(
    sets: RowSets, limits: Limits, worker: Worker, items: np.ndarray, size: int
) -> tuple[int, int]:
    """Append every usable item that the itemset implies. Returns its new size, and its count."""
    given, implied = items[:size], worker.tally[1]
    n_implied, c = counting.implied_items(sets, given, worker.counter.words, worker.rows, implied)
    worker.counter.totals[WORK] += 4 * counting.cost(sets, given)
    for item in implied[:n_implied]:
        if role_of(limits, item) and not clashes(limits, given, item):
            items[size] = item
            size += 1
    return size, c


@inline
def enqueue(worker: Worker, items: np.ndarray, c: int) -> None:
    """Leave an itemset on c rows for `split_queued`."""
    entry = worker.queue[worker.counter.totals[QUEUED]]
    worker.counter.totals[QUEUED] += 1
    entry[0], entry[1] = len(items), c
    for k, item in enumerate(items):
        entry[2 + k] = item


@inner
def tally(sets: RowSets, worker: Worker, rows: np.ndarray) -> int:
    """Count the items of these rows in `worker.tally[0]`, and list them in `worker.tally[1]`.

    The caller sets the counts back to zero.
    """
    counts, seen = worker.tally[0], worker.tally[1]
    n_seen = n_cells = 0
    for row in rows:
        items = counting.items_of(sets, int64(row))
        n_cells += len(items)
        for item in items:
            place = np.uint32(item)
            seen[np.uint64(n_seen)] = item
            n_seen += counts[place] == 0
            counts[place] += 1
    worker.counter.totals[WORK] += 2 * n_cells + 10 * len(rows) + 5 * n_seen
    return n_seen
