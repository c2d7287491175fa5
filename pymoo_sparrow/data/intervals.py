"""Intervals whose bounds a search can move: prefix row sets over a column's sorted values."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data import bins, counting
from pymoo_sparrow.data.columns import Column, Layer, recode, value_text

MOST_STEPS, FEWEST_STEPS = 1024, 16
_PREFIX_BYTES = 2**28
_FEW_LEVELS = 20


class Scale(NamedTuple):
    """A column in steps. Its prefix k, row `first + k` of the bits, is the rows below step k."""

    name: str
    base: int  # the item number of the column's first bin
    first: int
    ends: np.ndarray  # (2, n_steps): each step's least and greatest value
    bin_edges: np.ndarray  # the steps at which the column's bins start, and n_steps

    @property
    def n_steps(self) -> int:
        return self.ends.shape[1]

    def item(self, low: int, high: int) -> int:
        return (
            self.base
            | (self.first + low) << counting.LOW_SHIFT
            | (self.first + high) << counting.HIGH_SHIFT
        )

    def steps(self, item: int) -> tuple[int, int]:
        low, high = item >> counting.LOW_SHIFT & counting.ROW_MASK, item >> counting.HIGH_SHIFT
        return low - self.first, high - self.first

    def label(self, item: int) -> str:
        return _label(self.name, self.ends, *self.steps(item))

    def width(self, item: int) -> float:
        """The share of the column's range that an interval's values span."""
        low, high = self.steps(item)
        with np.errstate(invalid="ignore"):
            share = (self.ends[1, high - 1] - self.ends[0, low]) / (
                self.ends[1, -1] - self.ends[0, 0]
            )
        return float(np.nan_to_num(share, nan=1))


def _label(name: str, ends: np.ndarray, low: int, high: int) -> str:
    least, greatest = ends
    few_whole = (
        len(least) <= _FEW_LEVELS and ends.dtype.kind != "M" and (ends == np.floor(ends)).all()
    )
    # An end step stays open, so that it takes in new values beyond it; "none" is the exception.
    closed = few_whole and high < len(least) and (low > 0 or least[0] == 0)
    if closed and least[low] == greatest[high - 1]:
        return f"{name}={value_text(least[low])}"
    cuts = (
        bins.cut_text(greatest[k - 1], least[k]) if 0 < k < len(least) else None
        for k in (low, high)
    )
    return bins.interval_label(name, next(cuts), next(cuts), ends.dtype.kind == "M")


class Stepped(NamedTuple):
    """A column on its way to a `Scale`."""

    ends: np.ndarray
    codes: np.ndarray  # each row's step, or -1
    bin_edges: np.ndarray


def steps_allowed(n_rows: int, n_columns: int) -> int:
    """As fine as the prefix sets' memory, and the room in an item's number, allow."""
    by_memory = max(8 * _PREFIX_BYTES // (n_rows * n_columns), FEWEST_STEPS)
    by_number = counting.ROW_MASK // 2 // n_columns - 1
    if by_number < FEWEST_STEPS:
        raise ValueError(
            f"{n_columns:,} numeric columns are too many for intervals: use numeric='bins'"
        )
    return min(MOST_STEPS, by_memory, by_number)


def in_steps(column: Column, n_steps: int, n_bins: int) -> tuple[Stepped, Layer]:
    """The column's steps, and coarse bins of them for a search to start from."""
    counts = column.counts()
    edges = np.r_[0, bins.equal_frequency_cuts(counts, n_steps), len(counts)]
    ends = np.array([column.levels[edges[:-1]], column.levels[edges[1:] - 1]])
    codes = recode(column.codes, np.arange(len(edges) - 1).repeat(np.diff(edges)))
    step_counts = np.add.reduceat(counts, edges[:-1])
    coarse = np.r_[0, bins.equal_frequency_cuts(step_counts, n_bins), len(step_counts)]
    labels = [_label(column.name, ends, *coarse[k : k + 2]) for k in range(len(coarse) - 1)]
    layer = Layer(labels, recode(codes, np.arange(len(labels)).repeat(np.diff(coarse))))
    return Stepped(ends, codes, coarse), layer


@kernel
def _fill_prefixes(codes: np.ndarray, prefixes: np.ndarray, sizes: np.ndarray) -> None:
    for row, code in enumerate(codes):
        if code >= 0:
            prefixes[code + 1, row >> 6] |= np.uint64(1) << np.uint64(row & 63)
            sizes[code + 1] += 1
    for k in range(1, len(prefixes)):
        sizes[k] += sizes[k - 1]
        for w in range(prefixes.shape[1]):
            prefixes[k, w] |= prefixes[k - 1, w]


class Scales:
    """All of a table's scales, and the arrays by which compiled code moves their bounds."""

    def __init__(self, sets: counting.RowSets, columns: Sequence[tuple[str, int, Stepped]]) -> None:
        """`columns` are (name, base item, steps). Their prefixes lead `sets.bits`."""
        n_items = len(sets.sizes)
        self.by_base: dict[int, Scale] = {}
        #: Each item as the searches know it: a scale's bin is an interval like any other.
        self.alias = np.arange(n_items)
        #: By item: its scale's first and last prefix, and row of `codes`; zeros if it has none.
        self.spans = np.zeros((n_items, 3), np.int64)
        self.codes = np.empty((len(columns), sets.n_rows), np.int16)
        first = 0
        for k, (name, base, (ends, codes, edges)) in enumerate(columns):
            scale = self.by_base[base] = Scale(name, base, first, ends, edges)
            last, own = first + scale.n_steps, slice(base, base + len(edges) - 1)
            self.codes[k] = codes
            _fill_prefixes(
                self.codes[k], sets.bits[first : last + 1], sets.prefix_sizes[first : last + 1]
            )
            self.alias[own] = [
                scale.item(*edges[b : b + 2].tolist()) for b in range(len(edges) - 1)
            ]
            self.spans[own] = first, last, k
            first = last + 1

    def head(self, sets: counting.RowSets) -> "Scales":
        """The same scales over the first rows, which `sets` index."""
        scales = zip(self.by_base.values(), self.codes[:, : sets.n_rows], strict=True)
        return Scales(
            sets, [(s.name, s.base, Stepped(s.ends, codes, s.bin_edges)) for s, codes in scales]
        )

    def __bool__(self) -> bool:
        return bool(self.by_base)

    def of(self, item: int) -> Scale:
        return self.by_base[item & counting.BASE_MASK]
