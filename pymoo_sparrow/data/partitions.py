"""A table in parts that stay where they are: slices of a tall frame, or Dask partitions.

Each part is coded once, a small whole number per cell. Every item is then a range of one column's
codes, and counting a batch of itemsets takes one visit to each part.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple
from uuid import uuid4

import numpy as np
import pandas as pd

from pymoo_sparrow._jit import kernel
from pymoo_sparrow._threads import Threads
from pymoo_sparrow.data import counting, text
from pymoo_sparrow.data.columns import recode, value_text
from pymoo_sparrow.data.reading import Reading
from pymoo_sparrow.data.tidy import tidy_column

_SLICE_ROWS = 250_000
# Rows counted at a time, so that their bits stay in the cache.
_BLOCK_ROWS = 2**15


def is_dask(data: Any) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


class Slices:
    """Parts in this process."""

    def __init__(self, parts: list[Any], n_jobs: int) -> None:
        self.parts, self.n_jobs = parts, n_jobs

    @classmethod
    def of(cls, frame: pd.DataFrame, n_jobs: int) -> "Slices":
        starts = range(0, len(frame), _SLICE_ROWS)
        return cls([frame.iloc[start : start + _SLICE_ROWS] for start in starts], n_jobs)

    def gather(self, function: Callable[..., Any], *shared: Any) -> list[Any]:
        """`function(part, its position, *shared)` for each part."""
        return Threads(self.n_jobs).map(
            lambda k: function(self.parts[k], k, *shared), len(self.parts)
        )

    def derive(self, function: Callable[..., Any], *shared: Any) -> "Slices":
        """The same, but with the results as new parts."""
        return Slices(self.gather(function, *shared), self.n_jobs)


def _apply(function: Callable[..., Any], shared: tuple[Any, ...], part: Any, k: int) -> Any:
    return function(part, k, *shared)


class Partitions(Slices):
    """Parts on Dask's workers. They keep their lineage, so a lost one is made again."""

    @classmethod
    def of(cls, frame: Any, n_jobs: int) -> "Partitions":
        return cls(frame.persist().to_delayed(), n_jobs)

    def _tasks(self, function: Callable[..., Any], shared: Sequence[Any]) -> list[Any]:
        from dask import delayed

        # Inside the task, not beside it: Dask might move a partition to where a dependency is.
        task = delayed(
            partial(_apply, function, tuple(shared)), name=function.__name__ + uuid4().hex
        )
        return [task(part, k) for k, part in enumerate(self.parts)]

    def gather(self, function: Callable[..., Any], *shared: Any) -> list[Any]:
        from dask import compute

        return list(compute(*self._tasks(function, shared)))

    def derive(self, function: Callable[..., Any], *shared: Any) -> "Partitions":
        from dask import persist

        return Partitions(list(persist(*self._tasks(function, shared))), self.n_jobs)


class Coder(NamedTuple):
    """How one column's cells become codes, with -1 for none. With neither field it is a flag."""

    column: Any
    cuts: np.ndarray | None = None  # the code is the number of cuts below the value
    values: dict[str, int] | None = None  # by the value's spelling

    def codes(self, cells: pd.Series, reading: Reading, missing: tuple[str, ...]) -> np.ndarray:
        if self.values is not None:
            column = tidy_column(
                str(self.column), cells, reading, categorical=False, missing=missing
            )
            keys = (text.spelling_key(value_text(level)) for level in column.levels)
            return recode(column.codes, np.array([self.values.get(key, -1) for key in keys], int))
        if self.cuts is None:
            return (cells.to_numpy(float, na_value=0) > 0).astype(np.int8) - 1
        if self.cuts.dtype.kind != "M" and cells.dtype.kind in "iuf":
            # A float32's 0.1 is not above the cut 0.1.
            cuts = (
                self.cuts.astype(np.float32).astype(float)
                if cells.dtype == np.float32
                else self.cuts
            )
            return _steps(cells.to_numpy(float, na_value=np.nan, copy=True), cuts)
        column = tidy_column(str(self.column), cells, reading, categorical=False)
        if not column.ordered:
            numbers = [text.number(level, reading.decimal or ".") for level in column.levels]
            return recode(column.codes, _steps(np.array(numbers, float), self.cuts))
        side: Any = "right" if self.cuts.dtype.kind == "M" else "left"
        return recode(column.codes, self.cuts.searchsorted(column.levels, side))


@kernel
def _steps(values: np.ndarray, cuts: np.ndarray) -> np.ndarray:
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


def code_part(
    frame: pd.DataFrame, _: int, coders: list[Coder], reading: Reading, missing: tuple[str, ...]
) -> list[np.ndarray]:
    return [coder.codes(frame[coder.column], reading, missing) for coder in coders]


def tally_part(codes: list[np.ndarray], _: int, sizes: list[int]) -> np.ndarray:
    """Each column's rows by code, one column after another."""
    tallies = (np.bincount(own[own >= 0], minlength=n) for own, n in zip(codes, sizes, strict=True))
    return np.concatenate(list(tallies))


def count_part(
    codes: list[np.ndarray], _: int, ranges: np.ndarray, itemsets: np.ndarray
) -> np.ndarray:
    """`ranges` has each item's (column, low, high); `itemsets` list rows of it, then -1."""
    n_rows, lengths = len(codes[0]), (itemsets >= 0).sum(axis=1)
    counts, starts = np.zeros(len(itemsets), np.int64), np.zeros(len(itemsets), np.int64)
    for start in range(0, n_rows, _BLOCK_ROWS):
        size = min(_BLOCK_ROWS, n_rows - start)
        bits = np.zeros((len(ranges), (size + 63) // 64), np.uint64)
        for own, (column, low, high) in zip(bits.view(np.uint8), ranges.tolist(), strict=True):
            block = codes[column][start : start + size]
            own[: (size + 7) // 8] = np.packbits((block >= low) & (block < high), bitorder="little")
        counts += counting.count_each(counting.from_bits(bits, size), itemsets, starts, lengths)
    return counts
