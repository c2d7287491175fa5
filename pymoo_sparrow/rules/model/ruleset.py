"""Rules as arrays of item numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import inline, kernel


class RuleSet(NamedTuple):
    items: np.ndarray  # (n, width): the antecedent, the consequent, then -1
    n_left: np.ndarray  # (n,) the antecedents' lengths
    counts: np.ndarray  # (n, 3): rows that match both sides, the antecedent, the consequent
    rows_hash: np.ndarray  # (n,) equal for rules that match the same rows, where that is needed

    @classmethod
    def blank(cls, size: int, width: int) -> "RuleSet":
        rest = [np.zeros(shape, np.int64) for shape in (size, (size, 3), size)]
        return cls(np.full((size, width), -1), *rest)

    @classmethod
    def join(cls, parts: Sequence["RuleSet"]) -> "RuleSet":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray | slice) -> "RuleSet":
        return RuleSet(*(field[rows] for field in self))

    @property
    def size(self) -> int:
        return len(self.n_left)

    def spellings(self) -> list[tuple[int, ...]]:
        """A hashable form of each rule."""
        return list(map(tuple, np.column_stack((self.n_left, self.items)).tolist()))

    def mirrored(self) -> "RuleSet":
        lengths, places = self.lengths()[:, None], np.arange(self.items.shape[1])
        turned = np.where(places < lengths, (places + self.n_left[:, None]) % lengths, places)
        items = np.take_along_axis(self.items, turned, axis=1)
        counts = np.ascontiguousarray(self.counts[:, [0, 2, 1]])
        return RuleSet(items, lengths[:, 0] - self.n_left, counts, self.rows_hash)

    def lengths(self) -> np.ndarray:
        return (self.items >= 0).sum(axis=1)


@inline
def length_of(items: np.ndarray) -> int:
    """The length of one row of `RuleSet.items`."""
    size = 0
    while size < len(items) and items[size] >= 0:
        size += 1
    return size


@kernel
def support_confidence_lift(counts: np.ndarray, n_rows: float) -> np.ndarray:
    """Shape (n, 3); zeros for a rule that matches no row.

    Each is one division of exact products, so equal fractions give equal floats.
    """
    measures = np.zeros((len(counts), 3))
    for k in range(len(counts)):
        c, a, b = counts[k, 0], counts[k, 1], counts[k, 2]
        if c > 0:
            measures[k, 0], measures[k, 1], measures[k, 2] = c / n_rows, c / a, c * n_rows / (a * b)
    return measures
