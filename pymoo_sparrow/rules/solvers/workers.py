"""Workers: independent strands of a search.

In a round, each worker reads the same fixed front and writes only to itself; then their finds are
merged in order. So the result does not depend on how many threads ran them.
"""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.items.steps import MOST_STEPS
from pymoo_sparrow.rules.model.counter import Counter, new_counter
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.sides import new_sides

N_WORKERS = 8
QUEUE_LENGTH = 1024
# A worker ends its round once half of this is used.
ROOM_FOR_FINDS = 4096
# Rows of `Worker.lists`.
ITEMSET, ORDERED, RULE, KEYS, SPARE = range(5)


@by_reference
class Worker(NamedTuple):
    counter: Counter
    queue: np.ndarray  # (QUEUE_LENGTH, 2 + max_len): itemsets to split, as size, count and items
    found: RuleSet
    lists: np.ndarray  # (5, width): itemsets and sort keys
    frames: np.ndarray  # (width, 8): a depth-first stack
    rows: np.ndarray  # (n_rows,)
    tally: np.ndarray  # (2, n_items): counts, zero between uses, and the items that have one
    histograms: np.ndarray  # (2, MOST_STEPS + 1)
    sides: np.ndarray  # see sides.py


def new_workers(space: RuleSpace) -> list[Worker]:
    data = space.data
    width = max(int(space.row_lengths.max()), 2) + 2
    return [
        Worker(
            new_counter(data.sets, width),
            np.empty((QUEUE_LENGTH, 2 + space.limits.max_len), np.int64),
            RuleSet.blank(ROOM_FOR_FINDS, 0)._replace(
                items=np.empty((ROOM_FOR_FINDS, space.limits.max_len), np.int64)
            ),
            np.zeros((5, width), np.int64),
            np.zeros((width, 8), np.int64),
            np.empty(data.n_rows, np.int32),
            np.zeros((2, data.n_items + 1), np.int64),
            np.zeros((2, MOST_STEPS + 1), np.int64),
            new_sides(data.sets, min(width, space.limits.max_len)),
        )
        for _ in range(N_WORKERS)
    ]


def total(workers: list[Worker], entry: int) -> int:
    return sum(int(worker.counter.totals[entry]) for worker in workers)
