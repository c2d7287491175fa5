"""Operations on an itemset held as the front part of an array."""

import numpy as np

from pymoo_sparrow._jit import inline, inner
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.model.counter import QUEUED, WORK
from pymoo_sparrow.rules.model.limits import Limits, clashes, role_of
from pymoo_sparrow.rules.solvers.workers import Worker

# Measured nanoseconds: to list a row; and in a tally, for each cell, row and distinct item.
LISTING_COST, _CELL_COST, _ROW_COST, _ITEM_COST = 3, 2, 10, 5
#: Past this length, the time that an itemset takes grows with its square.
LONG = 256
_COUNTS_TO_CLOSE = 4  # closing an itemset takes as long as this many counts


@inner
def list_rows(sets: RowSets, worker: Worker, items: np.ndarray) -> int:
    """List in `worker.rows` the rows that hold `items`, and count them."""
    n_rows = row_sets.cover(sets, items, worker.counter.words, worker.rows)
    scanning = len(worker.counter.words) + LISTING_COST * n_rows
    worker.counter.totals[WORK] += row_sets.cost(sets, items) + scanning
    return n_rows


@inner
def close(
    sets: RowSets, limits: Limits, worker: Worker, items: np.ndarray, size: int
) -> tuple[int, int]:
    """Append every usable item that the itemset implies. Returns its new size, and its count."""
    given, is_given, implied = items[:size], worker.tally[0], worker.tally[1]
    for item in given:
        is_given[np.uint32(plain_item(item))] = 1
    words, rows = worker.counter.words, worker.rows
    n_implied, c = row_sets.implied_items(sets, given, words, rows, is_given, implied)
    for item in given:
        is_given[np.uint32(plain_item(item))] = 0
    worker.counter.totals[WORK] += _COUNTS_TO_CLOSE * row_sets.cost(sets, given)
    if size > LONG:  # each item is compared with each
        worker.counter.totals[WORK] += size * (size + n_implied)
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
    n_seen, n_cells = row_sets.tally_items(sets, rows, worker.tally[0], worker.tally[1])
    worker.counter.totals[WORK] += (
        _CELL_COST * n_cells + _ROW_COST * len(rows) + _ITEM_COST * n_seen
    )
    return n_seen
