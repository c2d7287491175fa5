"""Which rows hold which items. All counting ends in these kernels.

Common items are held as bits, rare ones as row lists, so memory follows the non-zeros.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline, inner, int64, kernel, macro, popcount
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting.packing import (
    bit_of,
    bounds,
    has_row,
    is_interval,
    lowest_row,
    n_set,
    n_words,
    without_lowest,
    word_of,
)

# An item gets bits if it is on at least one row in this many: at most 32 bytes per occurrence.
DENSE_FROM = 256
_FEW_WORDS = 8  # too few to repay the set-up of a vector loop
_TALLY_BLOCK = 2**22  # bincount widens its input to 64 bits
# Measured nanoseconds: to start a count, to test a rare item's row, and to start on an item's bits.
_START_COST, _ROW_COST, _ITEM_COST = 40, 12, 8


@by_reference
class RowSets(NamedTuple):
    n_rows: int
    sizes: np.ndarray  # (n_items,) rows that hold each item
    slot: np.ndarray  # (n_items,) the item's row of `bits`, or -1 if it is rare
    bits: np.ndarray  # (n_prefixes + n_common, n_words)
    prefix_sizes: np.ndarray  # (n_prefixes,)
    item_start: np.ndarray  # a rare item's rows are item_rows[item_start[i]:item_start[i + 1]]
    item_rows: np.ndarray
    row_start: np.ndarray  # a row's items, ascending, are row_items[row_start[r]:row_start[r + 1]]
    row_items: np.ndarray


@kernel
def _fill(sets: RowSets) -> None:
    cursor = sets.item_start.copy()
    for row in range(sets.n_rows):
        for item in items_of(sets, row):
            if sets.slot[item] >= 0:
                sets.bits[sets.slot[item], word_of(row)] |= bit_of(row)
            else:
                sets.item_rows[cursor[item]] = row
                cursor[item] += 1


def row_sets(
    row_start: np.ndarray, row_items: np.ndarray, n_items: int, n_prefixes: int = 0
) -> RowSets:
    """Index rows of distinct, ascending item numbers by item, leaving room for prefix sets."""
    n_rows = len(row_start) - 1
    sizes = np.zeros(n_items, np.int64)
    for start in range(0, len(row_items), _TALLY_BLOCK):
        sizes += np.bincount(row_items[start : start + _TALLY_BLOCK], minlength=n_items)
    common = sizes * DENSE_FROM >= n_rows
    item_start = np.concatenate(([0], np.where(common, 0, sizes).cumsum()))
    sets = RowSets(
        n_rows,
        sizes,
        np.where(common, common.cumsum() - 1 + n_prefixes, -1),
        np.zeros((n_prefixes + common.sum(), n_words(n_rows)), np.uint64),
        np.zeros(n_prefixes, np.int64),
        item_start,
        np.empty(item_start[-1], np.int32),
        row_start.astype(np.int64, copy=False),
        row_items.astype(np.int32, copy=False),
    )
    _fill(sets)
    return sets


def from_bits(bits: np.ndarray, n_rows: int) -> RowSets:
    """Enough of an index for `count`: item k is row k of `bits`."""
    sizes, none = n_set(bits), np.empty(0, np.int64)
    no_rows = np.empty(0, np.int32)
    return RowSets(n_rows, sizes, np.arange(len(bits)), bits, none, none, no_rows, none, no_rows)


def new_words(sets: RowSets) -> np.ndarray:
    """Room for one bit per row."""
    return np.empty(sets.bits.shape[1], np.uint64)


@macro
def items_of(sets: RowSets, row: int) -> np.ndarray:
    return sets.row_items[sets.row_start[row] : sets.row_start[row + 1]]


@macro
def _rows_of_rare(sets: RowSets, item: int) -> np.ndarray:
    return sets.item_rows[sets.item_start[item] : sets.item_start[item + 1]]


@inline
def size_of(sets: RowSets, item: int) -> int:
    if is_interval(item):
        low, high = bounds(item)
        return sets.prefix_sizes[high] - sets.prefix_sizes[low]
    return sets.sizes[item]


@inline
def _is_rare(sets: RowSets, item: int) -> bool:
    return not is_interval(item) and sets.slot[item] < 0


@inline
def entry_of(sets: RowSets, item: int, row: int) -> int:
    """Where in `row_items` a row's plain item is, or would be."""
    low, high = sets.row_start[row], sets.row_start[row + 1]
    while high - low > 1:
        middle = (low + high) >> 1
        if sets.row_items[middle] <= item:
            low = middle
        else:
            high = middle
    return low


@inline
def holds(sets: RowSets, item: int, row: int) -> bool:
    if is_interval(item):
        low, high = bounds(item)
        return has_row(sets.bits[high], row) > has_row(sets.bits[low], row)
    if sets.slot[item] >= 0:
        return has_row(sets.bits[sets.slot[item]], row)
    entry = entry_of(sets, item, row)
    return entry < sets.row_start[row + 1] and sets.row_items[entry] == item


@inline
def rarest(sets: RowSets, items: np.ndarray) -> int:
    """The plain item on the fewest rows; an interval only if there is no other kind."""
    best, least = items[0], sets.n_rows + 1
    for item in items:
        if not is_interval(item) and sets.sizes[item] < least:
            best, least = item, sets.sizes[item]
    return best


@inner
def _filter_rare(sets: RowSets, items: np.ndarray, rare: int, rows: np.ndarray) -> int:
    """Count the rows of `rare` that hold all `items`; list them too unless `rows` is empty."""
    found = 0
    for row in _rows_of_rare(sets, rare):
        for item in items:
            if item != rare and not holds(sets, item, int64(row)):
                break
        else:
            if len(rows):
                rows[found] = row
            found += 1
    return found


@inner
def count_both(first: np.ndarray, second: np.ndarray) -> int:
    total = 0
    for w in range(len(first)):
        total += popcount(first[w] & second[w])
    return total


@inner
def _mask(bits: np.ndarray, slot: np.ndarray, item: int, rows: np.ndarray, out: np.ndarray) -> None:
    """Set `out` to those of `rows` that hold a common item or an interval."""
    if is_interval(item):
        low, high = bounds(item)
        below, upto = bits[low], bits[high]
        for w in range(len(out)):
            out[w] = rows[w] & upto[w] & ~below[w]
    else:
        own = bits[slot[item]]
        for w in range(len(out)):
            out[w] = rows[w] & own[w]


@inner
def _mask_in_place(bits: np.ndarray, slot: np.ndarray, item: int, words: np.ndarray) -> None:
    # Not `_mask` with `rows` as `out`: LLVM does not vectorise a loop over arrays that overlap.
    if is_interval(item):
        low, high = bounds(item)
        below, upto = bits[low], bits[high]
        for w in range(len(words)):
            words[w] &= upto[w] & ~below[w]
    else:
        own = bits[slot[item]]
        for w in range(len(words)):
            words[w] &= own[w]


@inner
def _intersect(sets: RowSets, items: np.ndarray, words: np.ndarray) -> None:
    """Set `words` to the rows that hold all these common items and intervals."""
    plain = not is_interval(items[0])
    start = sets.bits[sets.slot[items[0]] if plain else bounds(items[0])[1]]
    second = min(int(plain), len(items) - 1)
    _mask(sets.bits, sets.slot, items[second], start, words)
    for item in items[second + 1 :]:
        _mask_in_place(sets.bits, sets.slot, item, words)


@macro
def count(sets: RowSets, items: np.ndarray, words: np.ndarray) -> int:
    """How many rows hold all `items`. `words` is scratch space."""
    if len(items) <= 1:
        return size_of(sets, items[0]) if len(items) else sets.n_rows
    rare = rarest(sets, items)
    if _is_rare(sets, rare):
        return _filter_rare(sets, items, rare, sets.item_rows[:0])
    if len(words) <= _FEW_WORDS and len(sets.prefix_sizes) == 0:
        total = 0
        for w in range(len(words)):
            word = ~np.uint64(0)
            for item in items:
                word &= sets.bits[np.uint64(sets.slot[np.uint64(item)]), w]
            total += popcount(word)
        return total
    if len(items) == 2 and not is_interval(items[0] | items[1]):
        return count_both(sets.bits[sets.slot[items[0]]], sets.bits[sets.slot[items[1]]])
    _intersect(sets, items[:-1], words)
    return _count_within(sets.bits, sets.slot, items[-1], words)


@inner
def _count_within(bits: np.ndarray, slot: np.ndarray, item: int, words: np.ndarray) -> int:
    if not is_interval(item):
        return count_both(words, bits[slot[item]])
    low, high = bounds(item)
    below, upto, total = bits[low], bits[high], 0
    for w in range(len(words)):
        total += popcount(words[w] & upto[w] & ~below[w])
    return total


@inner
def cover(sets: RowSets, items: np.ndarray, words: np.ndarray, rows: np.ndarray) -> int:
    """List in `rows`, ascending, the rows that hold all of one or more `items`; count them."""
    rare = rarest(sets, items)
    if _is_rare(sets, rare):
        return _filter_rare(sets, items, rare, rows)
    _intersect(sets, items, words)
    return list_rows(words, rows)


@inner
def list_rows(words: np.ndarray, rows: np.ndarray) -> int:
    found = 0
    for w, word in enumerate(words):
        while word:
            rows[found] = lowest_row(w, word)
            word = without_lowest(word)
            found += 1
    return found


@inner
def tally_items(
    sets: RowSets, rows: np.ndarray, counts: np.ndarray, seen: np.ndarray
) -> tuple[int, int]:
    """Add the items of these rows to `counts`, and list the new ones in `seen`.

    Returns how many those are, and how many items the rows hold.
    """
    n_seen = n_cells = 0
    for row in rows:
        items = items_of(sets, int64(row))
        n_cells += len(items)
        for item in items:
            place = np.uint32(item)
            seen[np.uint64(n_seen)] = item
            n_seen += counts[place] == 0
            counts[place] += 1
    return n_seen, n_cells


@inner
def pick_row(
    sets: RowSets, items: np.ndarray, words: np.ndarray, rows: np.ndarray, share: float
) -> tuple[int, int]:
    """The row `share` of the way through those that hold `items` (or -1), and their number.

    They are left in `rows` if one of the items is rare, and in `words` otherwise.
    """
    rare = rarest(sets, items)
    if _is_rare(sets, rare):
        found = _filter_rare(sets, items, rare, rows)
        return (int(rows[int(share * found)]) if found else -1), found
    _intersect(sets, items, words)
    found = count_both(words, words)
    skip = int(share * found)
    for w, word in enumerate(words):
        if skip < popcount(word):
            for _ in range(skip):
                word = without_lowest(word)
            return lowest_row(w, word), found
        skip -= popcount(word)
    return -1, found


@macro
def implied_items(
    sets: RowSets,
    items: np.ndarray,
    words: np.ndarray,
    rows: np.ndarray,
    skipped: np.ndarray,
    out: np.ndarray,
) -> tuple[int, int]:
    """List in `out` the items on every row that holds `items`; count those items and the rows.

    It passes over the items for which `skipped` is not 0.
    """
    first, found = pick_row(sets, items, words, rows, 0.0)
    if found == 0:
        return 0, 0
    listed, size = _is_rare(sets, rarest(sets, items)), 0
    for entry in items_of(sets, first):
        item = int64(entry)
        if skipped[np.uint32(item)] or sets.sizes[np.uint32(item)] < found:
            continue
        implied = True
        if listed:
            for k in range(1, found):
                implied = holds(sets, item, int64(rows[k]))
                if not implied:
                    break
        elif _is_rare(sets, item):
            implied = overlaps(sets, words, item, found)
        else:
            own = sets.bits[np.uint32(sets.slot[np.uint32(item)])]
            for w in range(len(words)):
                if words[w] & ~own[w]:
                    implied = False
                    break
        out[size] = item
        size += implied
    return size, found


@inline
def cost(sets: RowSets, items: np.ndarray) -> int:
    """Roughly the nanoseconds that `count` takes; budgets use it, so that they repeat exactly."""
    rare = rarest(sets, items)
    if _is_rare(sets, rare):
        return _START_COST + _ROW_COST * sets.sizes[rare]
    words_a_nanosecond = 2 if len(sets.prefix_sizes) else 4
    return _START_COST + len(items) * (_ITEM_COST + sets.bits.shape[1] // words_a_nanosecond)


@inline
def overlaps(sets: RowSets, words: np.ndarray, item: int, least: int) -> bool:
    """Whether at least `least` of the rows in `words` hold `item`."""
    if not _is_rare(sets, item):
        return _count_within(sets.bits, sets.slot, item, words) >= least
    for row in _rows_of_rare(sets, item):
        least -= has_row(words, int64(row))
    return least <= 0


@inner
def narrow(sets: RowSets, words: np.ndarray, item: int) -> None:
    """Keep in `words` only the rows that hold `item`."""
    if not _is_rare(sets, item):
        _mask_in_place(sets.bits, sets.slot, item, words)
        return
    rows = _rows_of_rare(sets, item)
    k = 0
    for w in range(len(words)):
        own_word = np.uint64(0)
        while k < len(rows) and word_of(rows[k]) == w:
            own_word |= bit_of(rows[k])
            k += 1
        words[w] &= own_word


@inline
def length_of(items: np.ndarray) -> int:
    """The length of an itemset that is padded with -1."""
    size = 0
    while size < len(items) and items[size] >= 0:
        size += 1
    return size


@kernel
def count_each(sets: RowSets, itemsets: np.ndarray) -> np.ndarray:
    """Count the rows that hold each row of `itemsets`, which are padded with -1."""
    words = np.empty(sets.bits.shape[1], np.uint64)
    counts = np.empty(len(itemsets), np.int64)
    for k in range(len(itemsets)):
        counts[k] = count(sets, itemsets[k][: length_of(itemsets[k])], words)
    return counts


@kernel
def _rows_holding(sets: RowSets, items: np.ndarray) -> np.ndarray:
    words, rows = np.empty(sets.bits.shape[1], np.uint64), np.empty(sets.n_rows, np.int32)
    return rows[: cover(sets, items, words, rows)].copy()


def rows_with(sets: RowSets, items: Sequence[int]) -> np.ndarray:
    """The rows that hold all `items`."""
    if len(items) == 0:
        return np.arange(sets.n_rows, dtype=np.int32)
    return _rows_holding(sets, np.array(items, np.int64))
