"""Counting for the searches: remembered, and charged to a budget."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inner, int64
from pymoo_sparrow._random import scramble
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.row_sets import RowSets

# Entries of `Counter.totals`. Work is in nanoseconds as measured once, so that it repeats exactly.
WORK, SCORED, QUEUED, SPLIT, FOUND, GAVE_UP = range(6)
# A count that costs less than this is quicker to redo than to look up.
_WORTH_REMEMBERING = 120
_LOOKUP_COST = 50
_NOTHING_KNOWN = np.empty((2, 0), np.int64)


@by_reference
class Counter(NamedTuple):
    """One thread's scratch space."""

    words: np.ndarray
    memory: np.ndarray  # (2**k, 2): an itemset's 64-bit hash and its count; newer ones overwrite
    known: np.ndarray  # (2, n): sorted hashes and their counts; if any, the only source of counts
    subset: np.ndarray  # room to write out an itemset
    totals: np.ndarray


def new_counter(sets: RowSets, width: int, memory_bits: int = 16) -> Counter:
    return Counter(
        row_sets.new_words(sets),
        np.zeros((2**memory_bits, 2), np.int64),
        _NOTHING_KNOWN,
        np.empty(width, np.int64),
        np.zeros(16, np.int64),  # padded, so that two threads' totals share no cache line
    )


@inner
def first_at_least(keys: np.ndarray, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inner
def fingerprint(items: np.ndarray) -> int:
    total = np.uint64(0)
    for item in items:
        total += scramble(item)
    return int64(total)


@inner
def count(sets: RowSets, counter: Counter, items: np.ndarray) -> int:
    if len(items) <= 1:
        return row_sets.size_of(sets, items[0]) if len(items) else sets.n_rows
    if counter.known.shape[1]:
        return counter.known[1, first_at_least(counter.known[0], fingerprint(items))]
    cost = row_sets.cost(sets, items)
    if cost < _WORTH_REMEMBERING:
        counter.totals[WORK] += cost
        return row_sets.count(sets, items, counter.words)
    key = fingerprint(items)
    place = key & (len(counter.memory) - 1)
    counter.totals[WORK] += _LOOKUP_COST
    if counter.memory[place, 0] != key:
        counter.totals[WORK] += cost
        counter.memory[place, 0] = key
        counter.memory[place, 1] = row_sets.count(sets, items, counter.words)
    return counter.memory[place, 1]


@inner
def count_without(sets: RowSets, counter: Counter, items: np.ndarray, position: int) -> int:
    for k in range(len(items) - 1):
        counter.subset[k] = items[k + (k >= position)]
    return count(sets, counter, counter.subset[: len(items) - 1])


@inner
def sort_by(keys: np.ndarray, values: np.ndarray) -> None:
    """Sort both arrays by falling key, then by rising value (Shell sort)."""
    gap = len(keys)
    while gap > 1:
        gap = max(1, gap * 5 // 11)
        for i in range(gap, len(keys)):
            key, value, j = keys[i], values[i], i
            while j >= gap and (
                keys[j - gap] < key or (keys[j - gap] == key and values[j - gap] > value)
            ):
                keys[j], values[j] = keys[j - gap], values[j - gap]
                j -= gap
            keys[j], values[j] = key, value
