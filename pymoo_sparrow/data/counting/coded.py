"""Counting in parts that stay where they are.

Each part is coded once under the schema, a small whole number per cell. Every item is then a range
of one column's codes, and counting a batch of itemsets takes one visit to each part.
"""

from collections.abc import Hashable, Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data.columns.types import Cells, ColumnType, Numbers, recode
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.known import means_of, sums_either_way
from pymoo_sparrow.data.counting.packing import bounds, is_interval, n_words, pack_rows, plain_item
from pymoo_sparrow.data.counting.partitions import Slices
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.files.cells import EXACT_IN_FLOAT
from pymoo_sparrow.data.items.bins import between
from pymoo_sparrow.data.items.bounds import greatest_float_upto, n_below
from pymoo_sparrow.data.items.conditions import Interval, OnColumn, as_floats
from pymoo_sparrow.data.items.schema import Schema, layers_of
from pymoo_sparrow.data.shapes.flags import flag_cells
from pymoo_sparrow.options.data import Reading

# Rows counted at a time, so that their bits stay in the cache.
_BLOCK_ROWS = 2**15


class ByCondition(NamedTuple):
    """A cell's code is the position of the one condition that it meets."""

    conditions: Sequence[OnColumn]

    @property
    def n_codes(self) -> int:
        return len(self.conditions)

    def codes(self, series: pd.Series, reading: Reading) -> np.ndarray:
        kind = self.conditions[0].column
        column = kind.read(Cells.of(kind.name, series), reading)
        return next(layers_of(column, [one.places(column) for one in self.conditions])).codes


class ByCuts(NamedTuple):
    """The same for adjoining intervals: a cell's code is the number of cuts below it."""

    column: ColumnType
    cuts: tuple[str, ...]

    @property
    def n_codes(self) -> int:
        return len(self.cuts) + 1

    def codes(self, series: pd.Series, reading: Reading) -> np.ndarray:
        of_numbers = isinstance(self.column, Numbers)
        if of_numbers and (dtype := _float_type(series)):
            values = series.to_numpy(float, na_value=np.nan, copy=True)
            return _cuts_below(values, _float_cuts(self.cuts, dtype))
        column = self.column.read(Cells.of(self.column.name, series), reading)
        ends = [n_below(column.levels, cut, inclusive=of_numbers) for cut in self.cuts]
        return recode(column.codes, np.searchsorted(ends, np.arange(len(column.levels)), "right"))


def _float_type(series: pd.Series) -> np.dtype | None:
    """The type of float that the cells are, or that holds them exactly."""
    dtype = getattr(series.dtype, "numpy_dtype", series.dtype)
    if isinstance(dtype, np.dtype) and dtype in (np.float32, np.float64):
        return dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "iu" and series.count():
        fits = max(-int(series.min()), int(series.max())) < EXACT_IN_FLOAT
        return np.dtype(float) if fits else None
    return None


@lru_cache(maxsize=1024)
def _float_cuts(cuts: tuple[str, ...], dtype: np.dtype) -> np.ndarray:
    return np.array([greatest_float_upto(cut, dtype) for cut in cuts])


@kernel
def _cuts_below(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """`cuts.searchsorted(values)`, without its branches, and with -1 for NaN."""
    codes = np.empty(len(values), np.int16)
    for k, value in enumerate(values):
        low, size = 0, len(cuts)
        while size > 1:
            half = size >> 1
            low += half * (cuts[np.uint64(low + half - 1)] < value)
            size -= half
        codes[k] = -1 if np.isnan(value) else low + (cuts[low] < value)
    return codes


class ByFlag(NamedTuple):
    """A cell's code is 0 if its row holds the column's item."""

    item: Hashable
    n_codes: int = 1

    def codes(self, series: pd.Series, reading: Reading) -> np.ndarray:
        codes = np.full(len(series), -1, np.int8)
        codes[flag_cells(series, self.item)[0]] = 0
        return codes


class AsIs(NamedTuple):
    """A measured column's values, which are kept under the key `~column`."""

    column: ColumnType

    def codes(self, series: pd.Series, reading: Reading) -> np.ndarray:
        column = self.column.read(Cells.of(self.column.name, series), reading)
        return np.append(as_floats(column.levels), np.nan)[column.codes]


def _coders(schema: Schema) -> dict[int, ByCondition | ByCuts | ByFlag]:
    """By column. In one-hot data every item is a column."""
    coders: dict[int, ByCondition | ByCuts | ByFlag] = {}
    for k, conditions in schema.conditions_by_column():
        if k >= len(schema.columns):
            coders[k] = ByFlag(conditions[0].item)
            continue
        if steps := schema.steps.get(k):
            cuts = [str(steps.cut(step)) for step in range(1, len(steps))]
        else:
            are_bins = all(
                isinstance(one, Interval) and one == between(one.column, one.low, one.high)
                for one in conditions
            )
            cuts = [str(one.high) for one in conditions[:-1] if are_bins]
        coders[k] = ByCuts(schema.columns[k], tuple(cuts)) if cuts else ByCondition(conditions)
    return coders


def _code_part(
    frame: pd.DataFrame, _: int, coders: dict[int, tuple[Any, Any]], reading: Reading
) -> dict[int, np.ndarray]:
    return {k: coder.codes(frame[name], reading) for k, (name, coder) in coders.items()}


def _tally_part(codes: dict[int, np.ndarray], _: int, n_codes: dict[int, int]) -> np.ndarray:
    """Each column's rows by code, one column after another."""
    tallies = [np.bincount(codes[k][codes[k] >= 0], minlength=n) for k, n in n_codes.items()]
    return np.concatenate(tallies)


def _count_part(
    codes: dict[int, np.ndarray], _: int, ranges: np.ndarray, itemsets: np.ndarray
) -> np.ndarray:
    """`ranges` has each item's (column, low, high); `itemsets` list rows of it, then -1."""
    n_rows, counts = len(next(iter(codes.values()))), np.zeros(len(itemsets), np.int64)
    for start in range(0, n_rows, _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, n_rows - start)
        bits = np.empty((len(ranges), n_words(size)), np.uint64)
        for own, (column, low, high) in zip(bits, ranges.tolist(), strict=True):
            block = codes[column][start : start + size]
            own[:] = pack_rows((block >= low) & (block < high))
        counts += row_sets.count_each(row_sets.from_bits(bits, size), itemsets)
    return counts


def _sum_part(
    codes: dict[int, np.ndarray], _: int, ranges: np.ndarray, itemsets: np.ndarray, column: int
) -> np.ndarray:
    """`itemsets` has pairs: the rows that are held, and those that are known."""
    values = codes[~column]

    def rows_of(itemset: np.ndarray) -> np.ndarray:
        rows = np.ones(len(values), bool)
        for own, low, high in ranges[itemset[itemset >= 0]].tolist():
            rows &= (codes[own] >= low) & (codes[own] < high)
        return rows

    return np.array([sums_either_way(values, *map(rows_of, pair)) for pair in itemsets])


class RowsInParts:
    """A `RowStore` of all the parts, under the schema of their `sample`."""

    def __init__(
        self,
        parts: Slices,
        n_rows: int,
        sample: Transactions,
        columns: Iterable[Any],
        reading: Reading,
    ) -> None:
        self._column_of, self._intervals = sample.schema.column_of, sample.intervals
        by_text, coders = {str(name): name for name in columns}, _coders(sample.schema)
        names = [*sample.column_names, *map(str, sample.origin.shape.flags)]
        named: dict[int, Any] = {k: (by_text[names[k]], coder) for k, coder in coders.items()}
        named |= {
            ~k: (by_text[names[k]], AsIs(sample.schema.columns[k])) for k in sample.quantities
        }
        self._n_codes = {k: coder.n_codes for k, coder in coders.items()}
        self._codes = parts.derive(_code_part, named, reading)
        tallies = np.sum(self._codes.gather(_tally_part, self._n_codes), axis=0)
        split = np.split(tallies, np.cumsum(list(self._n_codes.values()))[:-1])
        #: By column, the rows below each code.
        self._below = {k: np.append(0, own.cumsum()) for k, own in zip(coders, split, strict=True)}
        skipping = {k for k, kind in enumerate(sample.schema.columns) if not kind.blanks_count}
        self._with_blanks = np.array(
            [k for k in coders if k in skipping and self._below[k][-1] < n_rows], int
        )

    def _ranges(self, items: np.ndarray) -> np.ndarray:
        """Each item's column, and its range of that column's codes."""
        plain = plain_item(items)
        column, first = self._column_of[plain], self._intervals.spans[plain, 0]
        own = plain - self._column_of.searchsorted(column)
        ends = np.where(is_interval(items), np.array(bounds(items)) - first, [own, own + 1])
        return np.column_stack((column, *ends))

    def with_true_sizes(self, sets: RowSets) -> RowSets:
        """The sample's `sets`, but with the sizes of its items and prefixes in all the parts."""
        below = self._below
        ranges = self._ranges(self._intervals.searched_as).tolist()
        prefixes = [below[self._column_of[base]] for base in self._intervals.by_base]
        return sets._replace(
            sizes=np.array(
                [below[column][high] - below[column][low] for column, low, high in ranges]
            ),
            prefix_sizes=np.concatenate([sets.prefix_sizes[:0], *prefixes]),
        )

    def count_each(self, itemsets: np.ndarray) -> np.ndarray:
        return self.count_known(itemsets, itemsets[:, :0])

    def count_known(self, itemsets: np.ndarray, among: np.ndarray) -> np.ndarray:
        return np.sum(self._codes.gather(_count_part, *self._as_ranges(itemsets, among)), axis=0)

    def mean_known(self, itemsets: np.ndarray, among: np.ndarray, column: int) -> np.ndarray:
        pairs = np.stack((itemsets, np.full_like(itemsets, -1)), axis=1)
        ranges, numbered = self._as_ranges(pairs.reshape(2 * len(pairs), -1), among.repeat(2, 0))
        sums = self._codes.gather(_sum_part, ranges, numbered.reshape(len(pairs), 2, -1), column)
        return means_of(np.sum(sums, axis=0))

    def _as_ranges(self, itemsets: np.ndarray, among: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        items = np.unique(itemsets[itemsets >= 0])
        numbered = np.where(itemsets >= 0, items.searchsorted(itemsets), -1)
        # That a column has a value is one more range of its codes: all of them.
        own = self._column_of[plain_item(np.maximum(among, 0))]
        columns = np.intersect1d(own[among >= 0], self._with_blanks)
        needed = (among >= 0) & np.isin(own, columns)
        numbered = np.hstack(
            (numbered, np.where(needed, len(items) + columns.searchsorted(own), -1))
        )
        whole = [(column, 0, self._n_codes[column]) for column in columns.tolist()]
        ranges = np.vstack((self._ranges(items), np.array(whole, np.int64).reshape(-1, 3)))
        return ranges, -np.sort(-numbered)

    def rows_with(self, items: Sequence[int]) -> NoReturn:
        raise TypeError("the rows of partitioned data cannot be listed")
