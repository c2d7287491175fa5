"""Large baskets hold more of everything, so any two items meet in them.

An item's chance is taken to rise with the size of the rest of its basket, and a rule must beat
that. If items are independent but for one factor, as in a Rasch model, this leaves no association.
"""

import math
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline, inner, int64, kernel
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.packing import is_interval, plain_item
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.rules.testing.comparisons import BOTH, OTHER, REST, REST_AND_OTHER, SIDE

# Within a stratum, sizes differ by at most this factor: that leaves a lift of at most 1.004.
_STRATUM_RATIO = 1.25
# The rest of a basket is larger with an item if it is so by this many standard errors.
_LARGER_BY = 2.0
# So many of an item's partners always count as its bundle, however common they are.
_LEAST_BUNDLE = 3
# Fewer items than this that all go together, like an illness's symptoms, are no range of goods.
_LEAST_RANGE = 16
# Measured nanoseconds to tally a cell, and to judge a partner.
_CELL_COST, _PARTNER_COST = 2, 20


@by_reference
class Sizes(NamedTuple):
    adds: np.ndarray  # by item, whether it adds to a size: a negation or a column's value does not
    is_goods: np.ndarray  # the same, and the categories of those
    n_adding: int
    of_row: np.ndarray
    stratum_of: np.ndarray  # by size
    slot: np.ndarray  # (n_items,) the item's entry of `tallies`, or -1 if it is quick to tally
    tallies: np.ndarray  # (n, 2, n_strata) rows by stratum, and by that with one item less
    typical: float  # the mean size


@by_reference
class Tally(NamedTuple):
    """One thread's room to count the items of some rows."""

    counts: np.ndarray  # (n_items,) zero between uses
    seen: np.ndarray
    words: np.ndarray
    rows: np.ndarray
    work: np.ndarray  # (1,)


def new_tally(sets: RowSets) -> Tally:
    counts, seen = np.zeros((2, len(sets.sizes) + 1), np.int32)
    rows = np.empty(sets.n_rows, np.int32)
    return Tally(counts, seen, row_sets.new_words(sets), rows, np.zeros(1, np.int64))


@kernel
def _measure(sets: RowSets, adds: np.ndarray) -> np.ndarray:
    sizes = np.zeros(sets.n_rows, np.int32)
    for row in range(sets.n_rows):
        for item in row_sets.items_of(sets, row):
            sizes[row] += adds[item]
    return sizes


@kernel
def _fill_tallies(sets: RowSets, sizes: Sizes) -> None:
    for row, size in enumerate(sizes.of_row):
        for less in range(2):
            stratum = sizes.stratum_of[max(size - less, 0)]
            sizes.tallies[0, less, stratum] += 1
            for item in row_sets.items_of(sets, row):
                if sizes.slot[item] >= 0:
                    sizes.tallies[sizes.slot[item], less, stratum] += 1


def basket_sizes(sets: RowSets, is_goods: np.ndarray, is_category: np.ndarray) -> Sizes:
    adds = is_goods & ~is_category
    of_row = _measure(sets, adds)
    ranks = np.floor(np.log1p(np.arange(of_row.max() + 1)) / math.log(_STRATUM_RATIO))
    stratum_of = np.unique(ranks, return_inverse=True)[1].astype(np.int8)
    n_strata = int(stratum_of[-1]) + 1
    tallied = sets.sizes >= n_strata
    slot = np.where(tallied, tallied.cumsum(), -1)  # the first entry is for all the rows
    tallies = np.zeros((1 + tallied.sum(), 2, n_strata), np.int32)
    sizes = Sizes(
        adds, is_goods, int(adds.sum()), of_row, stratum_of, slot, tallies, float(of_row.mean())
    )
    _fill_tallies(sets, sizes)
    return sizes


@inner
def tally_with(sets: RowSets, tally: Tally, items: np.ndarray) -> int:
    """Count the items on the rows that hold `items`; list them in `seen`, and say how many."""
    n_rows = row_sets.cover(sets, items, tally.words, tally.rows)
    n_seen, n_cells = row_sets.tally_items(sets, tally.rows[:n_rows], tally.counts, tally.seen)
    tally.work[0] += row_sets.cost(sets, items) + _CELL_COST * n_cells + _PARTNER_COST * n_seen
    return n_seen


@inline
def _half_deviance(observed: float, expected: float) -> float:
    return observed * math.log(observed / max(expected, 1e-300)) if observed > 0 else 0.0


@inner
def excess_deviance(c: float, a: float, b: float, n: float, expected: float) -> float:
    """The G statistic of a two-by-two table whose first cell is above `expected`; otherwise 0."""
    if c <= expected:
        return 0.0
    inside = _half_deviance(c, expected) + _half_deviance(a - c, a - expected)
    outside = _half_deviance(b - c, b - expected)
    return 2 * (inside + outside + _half_deviance(n - a - b + c, n - a - b + expected))


@inner
def grows_with_size(sets: RowSets, sizes: Sizes, tally: Tally, n_seen: int, item: int) -> bool:
    """Whether baskets with the tallied `item` are larger, even without the bundle that it is in.

    Its bundle is the items that clearly go with it, unless those are most of what other baskets
    hold too: then they are just the range of goods.
    """
    n, b = sets.n_rows, sets.sizes[item]
    if not sizes.is_goods[item]:
        return False
    clearly, cells = 2 * math.log(sizes.n_adding) + 4, 0  # a deviance that few reach by chance
    n_bundled = bundled = bundled_anywhere = 0
    for other in tally.seen[:n_seen]:
        c, a = tally.counts[other], sets.sizes[other]
        if sizes.adds[other] and other != item:
            cells += c
            expected = a * b / n
            may_be = (c - expected) ** 2 > clearly * expected * (1 - a / n) * (1 - b / n)  # no logs
            if may_be and excess_deviance(c, a, b, n, expected) > clearly:
                n_bundled += 1
                bundled, bundled_anywhere = bundled + c, bundled_anywhere + a
    outside = sizes.typical * n - b - cells
    is_wide = n_bundled > _LEAST_BUNDLE and sizes.n_adding >= _LEAST_RANGE
    if is_wide and 2 * (bundled_anywhere - bundled) > outside:
        return True
    expected = (sizes.typical * n - b - bundled_anywhere) * b / n
    return cells - bundled - expected > _LARGER_BY * math.sqrt(max(expected * (1 - b / n), 1))


@inner
def by_stratum(
    sets: RowSets, sizes: Sizes, tally: Tally, items: np.ndarray, less: int, out: np.ndarray
) -> None:
    """The rows that hold `items`: by their stratum, and by that with `less` items taken out."""
    is_single = len(items) == 1 and not is_interval(items[0])
    slot = 0 if len(items) == 0 else sizes.slot[items[0]] if is_single else -1
    is_known = slot >= 0 and (less <= 1 or len(items) == 0)
    for which in range(2):
        for stratum in range(out.shape[1]):
            out[which, stratum] = (
                sizes.tallies[slot, which * min(less, 1), stratum] if is_known else 0
            )
    if not is_known:
        n_rows = row_sets.cover(sets, items, tally.words, tally.rows)
        tally.work[0] += row_sets.cost(sets, items) + _CELL_COST * n_rows
        for row in tally.rows[:n_rows]:
            out[0, sizes.stratum_of[sizes.of_row[row]]] += 1
            out[1, sizes.stratum_of[max(sizes.of_row[row] - less, 0)]] += 1


@inner
def rising_rates(hits: np.ndarray, totals: np.ndarray, rates: np.ndarray) -> None:
    """The shares `hits / totals`, pooled wherever they would fall (isotonic regression)."""
    start = 0
    while start < len(rates):
        end, lowest, n_hits, n_rows = len(rates), np.inf, 0.0, 0.0
        for stratum in range(start, len(rates)):
            n_hits, n_rows = n_hits + hits[stratum], n_rows + totals[stratum]
            if n_rows > 0 and n_hits / n_rows <= lowest:
                end, lowest = stratum + 1, n_hits / n_rows
        for stratum in range(start, end):
            rates[stratum] = min(lowest, 1.0)
        start = end


@kernel
def grow_with_size(sets: RowSets, sizes: Sizes, tally: Tally, items: np.ndarray) -> np.ndarray:
    grow = np.zeros(len(items), np.bool_)
    for k in range(len(items)):
        n_seen = tally_with(sets, tally, items[k : k + 1])
        grow[k] = grows_with_size(sets, sizes, tally, n_seen, int64(items[k]))
        for other in tally.seen[:n_seen]:
            tally.counts[other] = 0
    return grow


@kernel
def deviances_given_size(
    sets: RowSets, sizes: Sizes, tally: Tally, itemsets: np.ndarray
) -> np.ndarray:
    """For each comparison, its G statistic against what the baskets' sizes explain."""
    deviances, n_strata = np.zeros(len(itemsets)), sizes.tallies.shape[2]
    rows, totals, rates = np.zeros((REST + 1, 2, n_strata)), np.zeros(n_strata), np.zeros(n_strata)
    for k in range(len(itemsets)):
        less = 0
        for item in itemsets[k, OTHER]:
            less += item >= 0 and sizes.is_goods[plain_item(item)]
        for which in range(REST + 1):
            items = itemsets[k, which][: length_of(itemsets[k, which])]
            by_stratum(sets, sizes, tally, items, less, rows[which])
        both, side, other, rest = rows[BOTH], rows[SIDE], rows[REST_AND_OTHER], rows[REST]
        for stratum in range(n_strata):
            totals[stratum] = rest[0, stratum] - other[0, stratum] + other[1, stratum]
        rising_rates(other[1], totals, rates)
        expected = c = a = b = n = 0.0
        for stratum in range(n_strata):
            expected += rates[stratum] * (side[0, stratum] - both[0, stratum] + both[1, stratum])
            c, a = c + both[0, stratum], a + side[0, stratum]
            b, n = b + other[0, stratum], n + rest[0, stratum]
        deviances[k] = excess_deviance(c, a, b, n, expected)
    return deviances
