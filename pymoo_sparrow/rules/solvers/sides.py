"""The rows of both sides of a long itemset, kept while its items are dealt.

To split an itemset into a rule, the search deals its items one at a time to the antecedent or the
consequent. `sides[depth]` holds the rows that have all of each side's items so far, so that a count
takes one pass over the words, however many items the side has.
"""

import numpy as np

from pymoo_sparrow._jit import inline, inner
from pymoo_sparrow.data.counting.row_sets import RowSets, count_both, narrow
from pymoo_sparrow.rules.model.counter import WORK, Counter

# Outside these sizes, counting afresh is quicker or takes less room.
_FEWEST_ITEMS, _MOST_ITEMS, _MOST_WORDS = 5, 96, 256
# At each depth: the rows of each side's dealt items, of the item to deal, and of it and all later.
_ITEM, _UNDEALT = 2, 3
_PASS_COST, _WORDS_A_NANOSECOND = 5, 3


def new_sides(sets: RowSets, width: int) -> np.ndarray:
    n_words = sets.bits.shape[1]
    sides = np.empty(
        ((min(width, _MOST_ITEMS) + 1) * (n_words <= _MOST_WORDS), 4, n_words), np.uint64
    )
    sides[:1, :2] = ~np.uint64(0)
    return sides


@inline
def can_keep(sides: np.ndarray, counter: Counter, n_items: int) -> bool:
    return _FEWEST_ITEMS <= n_items < len(sides) and counter.known.shape[1] == 0


@inline
def _charge(sides: np.ndarray, counter: Counter, n_passes: int) -> None:
    counter.totals[WORK] += n_passes * (_PASS_COST + sides.shape[2] // _WORDS_A_NANOSECOND)


@inner
def lay_out(sets: RowSets, sides: np.ndarray, counter: Counter, items: np.ndarray) -> None:
    """Before the first item is dealt."""
    for w in range(sides.shape[2]):
        sides[len(items), _UNDEALT, w] = ~np.uint64(0)
    for k in range(len(items) - 1, -1, -1):
        own, later, undealt = sides[k, _ITEM], sides[k + 1, _UNDEALT], sides[k, _UNDEALT]
        for w in range(len(own)):
            own[w] = ~np.uint64(0)
        narrow(sets, own, items[k])
        for w in range(len(own)):
            undealt[w] = own[w] & later[w]
    _charge(sides, counter, 3 * len(items))


@inner
def deal(sides: np.ndarray, counter: Counter, depth: int, side: int) -> None:
    item, before, after = sides[depth, _ITEM], sides[depth, side], sides[depth + 1, side]
    other, copy = sides[depth, 1 - side], sides[depth + 1, 1 - side]
    for w in range(len(item)):
        after[w] = before[w] & item[w]
    for w in range(len(item)):
        copy[w] = other[w]
    _charge(sides, counter, 2)


@inline
def count_with_later(sides: np.ndarray, counter: Counter, depth: int, side: int) -> int:
    """Of a side with all the items after this depth's. They must not be none."""
    _charge(sides, counter, 1)
    return count_both(sides[depth, side], sides[depth + 1, _UNDEALT])
