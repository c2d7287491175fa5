"""Counting among the rows that have no blank in the columns asked about."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inner, kernel
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.data.counting.row_sets import RowSets, count_both, narrow


@by_reference
class Known(NamedTuple):
    """The rows in which each item's column has a value."""

    slot: np.ndarray  # (n_items,) the item's row of `bits`, or -1 if its column has no blanks
    bits: np.ndarray  # the first is all the rows

    def rows_of(self, items: np.ndarray, n_rows: int) -> np.ndarray:
        """Whether each row has a value in the columns of all these items."""
        words = np.bitwise_and.reduce(self.bits[[0, *np.maximum(self.slot[plain_item(items)], 0)]])
        return np.unpackbits(words.view(np.uint8), count=n_rows, bitorder="little").view(bool)


def sums_either_way(
    values: np.ndarray, held: np.ndarray, known: np.ndarray, weights: np.ndarray | float = 1.0
) -> np.ndarray:
    """Of the known values on the `held` rows and on the others: their sum and their weight."""
    known, weights = known & ~np.isnan(values), np.broadcast_to(weights, len(values))
    sides = known & held, known & ~held
    return np.array([(values[rows] @ weights[rows], weights[rows].sum()) for rows in sides])


def means_of(sums: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):
        return sums[..., 0] / sums[..., 1]


@inner
def select_known(
    sets: RowSets, known: Known, items: np.ndarray, among: np.ndarray, words: np.ndarray
) -> None:
    """Set `words` to the rows that hold `items`, and have a value in the columns of `among`."""
    for w in range(len(words)):
        words[w] = known.bits[0, w]
    for item in among:
        if item >= 0 and known.slot[plain_item(item)] >= 0:
            own = known.bits[known.slot[plain_item(item)]]
            for w in range(len(words)):
                words[w] &= own[w]
    for item in items:
        if item >= 0:
            narrow(sets, words, item)


@kernel
def count_each_known(
    sets: RowSets, known: Known, itemsets: np.ndarray, among: np.ndarray
) -> np.ndarray:
    words = np.empty(sets.bits.shape[1], np.uint64)
    counts = np.empty(len(itemsets), np.int64)
    for k in range(len(itemsets)):
        select_known(sets, known, itemsets[k], among[k], words)
        counts[k] = count_both(words, words)
    return counts
