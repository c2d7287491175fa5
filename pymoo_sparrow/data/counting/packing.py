"""What is packed into 64 bits: sets of rows, and an item's number.

A plain item's number is its position. An interval's number also holds two rows of `RowSets.bits`:
its rows are those in the higher prefix set and not in the lower. Its lowest bits name a plain item
of the same column.
"""

from typing import Any

import numpy as np

from pymoo_sparrow._jit import formula, inline, popcount

_ONE = np.uint64(1)
# An item's number is 25 bits of plain item (see MAX_ITEMS) and two bounds of 19 (ROOM_FOR_STEPS).
_LOW_SHIFT, _HIGH_SHIFT = 25, 44
_BOUND_MASK = 2 ** (_HIGH_SHIFT - _LOW_SHIFT) - 1
LAST_PLAIN = 2**_LOW_SHIFT - 1


def n_words(n_rows: int) -> int:
    return (n_rows + 63) // 64


def pack_rows(held: np.ndarray) -> np.ndarray:
    """From a flag for each row, along the last axis, to words."""
    packed = np.packbits(held, axis=-1, bitorder="little")
    words = np.zeros((*held.shape[:-1], n_words(held.shape[-1])), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def n_set(words: np.ndarray) -> np.ndarray:
    """How many rows each set holds, along the last axis."""
    return np.bitwise_count(words).sum(axis=-1, dtype=np.int64)


@inline
def word_of(row: int) -> int:
    return row >> 6


@inline
def bit_of(row: int) -> np.uint64:
    return _ONE << np.uint64(row & 63)


@inline
def has_row(words: np.ndarray, row: int) -> bool:
    return words[np.uint64(word_of(row))] & bit_of(row) != 0


@inline
def lowest_row(w: int, word: np.uint64) -> int:
    """The first row in `word`, which is number `w` of its set."""
    return 64 * w + popcount(~word & (word - _ONE))


@inline
def without_lowest(word: np.uint64) -> np.uint64:
    return word & (word - _ONE)


@formula
def is_interval(item: Any) -> Any:
    return item > LAST_PLAIN


@formula
def plain_item(item: Any) -> Any:
    return item & LAST_PLAIN


@formula
def bounds(item: Any) -> tuple[Any, Any]:
    return item >> _LOW_SHIFT & _BOUND_MASK, item >> _HIGH_SHIFT


@formula
def with_bounds(item: Any, low: Any, high: Any) -> Any:
    return plain_item(item) | low << _LOW_SHIFT | high << _HIGH_SHIFT
