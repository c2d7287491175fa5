"""Intervals whose bounds a search can move: prefix row sets over a column's steps."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data.counting.packing import bit_of, bounds, plain_item, with_bounds, word_of
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.data.items.schema import Schema
from pymoo_sparrow.data.items.steps import Steps


class SteppedColumn(NamedTuple):
    """Its prefix k, row `first + k` of the bits, is the set of rows below step k."""

    steps: Steps
    base: int  # the item number of the column's first bin
    first: int
    codes: np.ndarray  # each row's step, or -1

    def item(self, low: int, high: int) -> int:
        return with_bounds(self.base, self.first + int(low), self.first + int(high))

    def range_of(self, item: int) -> tuple[int, int]:
        low, high = bounds(item)
        return low - self.first, high - self.first


def n_prefixes(schema: Schema) -> int:
    return sum(len(steps) + 1 for steps in schema.steps.values())


@kernel
def _fill_prefixes(codes: np.ndarray, prefixes: np.ndarray, sizes: np.ndarray) -> None:
    for row, code in enumerate(codes):
        if code >= 0:
            prefixes[code + 1, word_of(row)] |= bit_of(row)
            sizes[code + 1] += 1
    for k in range(1, len(prefixes)):
        sizes[k] += sizes[k - 1]
        for w in range(prefixes.shape[1]):
            prefixes[k, w] |= prefixes[k - 1, w]


class Intervals:
    """A table's stepped columns, and the arrays by which compiled code moves bounds on them."""

    def __init__(self, sets: RowSets, schema: Schema, codes: Mapping[int, np.ndarray]) -> None:
        """It fills in the prefix sets, which lead `sets.bits`, from each column's step `codes`."""
        n_items = len(sets.sizes)
        self.by_base: dict[int, SteppedColumn] = {}
        #: Each item as the searches know it: a stepped column's bin is an interval like any other.
        self.searched_as = np.arange(n_items)
        #: By item: its column's first and last prefix, and row of `codes`; zeros if it has none.
        self.spans = np.zeros((n_items, 3), np.int64)
        self.codes = np.empty((len(codes), sets.n_rows), np.int16)
        first = 0
        for k, (column, steps) in enumerate(schema.steps.items()):
            base, edges = (
                int(schema.column_of[: schema.n_plain].searchsorted(column)),
                steps.bin_edges,
            )
            self.codes[k] = codes[column]
            self.by_base[base] = SteppedColumn(steps, base, first, self.codes[k])
            last, own = first + len(steps), slice(base, base + len(edges) - 1)
            prefixes = slice(first, last + 1)
            _fill_prefixes(self.codes[k], sets.bits[prefixes], sets.prefix_sizes[prefixes])
            self.searched_as[own] = with_bounds(base, first + edges[:-1], first + edges[1:])
            self.spans[own] = first, last, k
            first = last + 1

    def __bool__(self) -> bool:
        return bool(self.by_base)

    @property
    def learned(self) -> np.ndarray:
        """By item, whether it is a bin of a stepped column."""
        return self.spans[:, 1] > 0

    def of(self, item: int) -> SteppedColumn:
        return self.by_base[plain_item(item)]
