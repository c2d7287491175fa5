"""A quantity in fine steps, between which a search may put an interval's bounds."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.columns.types import Column, ColumnType, are_whole, recode
from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.items import bins
from pymoo_sparrow.data.items.bounds import share_of_range
from pymoo_sparrow.data.items.conditions import Equals, OnColumn

MOST_STEPS, FEWEST_STEPS = 1024, 16
#: The steps of all columns together. Each takes a set of rows, and room in an item's number.
ROOM_FOR_STEPS = 2**18 - 1
_BYTES_FOR_STEPS = 2**28
# With no more whole numbers than this, a range of one of them reads "x=3".
_FEW_LEVELS = 20


@dataclass(frozen=True, eq=False)
class Steps:
    column: ColumnType
    least: np.ndarray  # each step's least value
    greatest: np.ndarray
    bin_edges: np.ndarray  # the steps at which coarse bins start, and the number of steps

    @classmethod
    def learn(cls, column: Column, n_steps: int, n_bins: int) -> Self:
        """Steps of about equal size, and coarse bins of them for a search to start from."""
        return cls.at(column, bins.equal_frequency_cuts(column.counts(), n_steps), n_bins)

    @classmethod
    def at(cls, column: Column, starts: np.ndarray, n_bins: int = 1) -> Self:
        """Steps that start at these positions among the column's levels."""
        counts = column.counts()
        edges = np.union1d(starts, [0, len(counts)]).astype(np.int64)
        sizes = np.add.reduceat(counts, edges[:-1])
        coarse = np.r_[0, bins.equal_frequency_cuts(sizes, n_bins), len(sizes)]
        return cls(column.type, column.levels[edges[:-1]], column.levels[edges[1:] - 1], coarse)

    def __len__(self) -> int:
        return len(self.least)

    def codes(self, column: Column) -> np.ndarray:
        """Each row's step, or -1, in the column that they were learned from."""
        return recode(column.codes, self.greatest.searchsorted(column.levels))

    def cut(self, step: int) -> str | None:
        """The bound below this step; None at either end."""
        inside = 0 < step < len(self)
        return bins.cut_text(self.greatest[step - 1], self.least[step]) if inside else None

    def condition(self, low: int, high: int) -> OnColumn:
        """That a value lies in the steps from `low` up to, but without, `high`."""
        # An end step stays open, so that it takes in new values beyond it; "none" is the exception.
        closed = self._are_few_and_whole() and high < len(self) and (low > 0 or self.least[0] == 0)
        if closed and self.least[low] == self.greatest[high - 1]:
            return Equals(self.column, value_text(self.least[low]))
        return bins.between(self.column, self.cut(low), self.cut(high))

    def coarse_bins(self) -> list[OnColumn]:
        return [self.condition(*ends) for ends in pairwise(self.bin_edges.tolist())]

    def width(self, low: int, high: int) -> float:
        least, greatest = self.least, self.greatest
        return share_of_range(least[low], greatest[high - 1], least[0], greatest[-1])

    def _are_few_and_whole(self) -> bool:
        return len(self) <= _FEW_LEVELS and are_whole(self.least) and are_whole(self.greatest)


def steps_allowed(n_rows: int, n_columns: int) -> int:
    """As many for each column as memory and room allow."""
    by_memory = max(8 * _BYTES_FOR_STEPS // (n_rows * n_columns), FEWEST_STEPS)
    by_room = ROOM_FOR_STEPS // n_columns - 1
    if by_room < FEWEST_STEPS:
        raise ValueError(
            f"{n_columns:,} numeric columns are too many for intervals: "
            f"use {setting('numeric', 'bins')}"
        )
    return min(MOST_STEPS, by_memory, by_room)
