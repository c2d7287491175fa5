"""Rules as arrays of item numbers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow._jit import formula, inner, kernel
from pymoo_sparrow.data.counting.transactions import RowStore


class RuleSet(NamedTuple):
    items: np.ndarray  # (n, width): the antecedent, the consequent, then -1
    n_left: np.ndarray  # (n,) the antecedents' lengths
    counts: np.ndarray  # (n, 3): rows that match both sides, the antecedent, the consequent
    rows_hash: np.ndarray  # (n,) equal for rules that match the same rows, where that is needed

    @classmethod
    def blank(cls, size: int, width: int) -> RuleSet:
        rest = [np.zeros(shape, np.int64) for shape in (size, (size, 3), size)]
        return cls(np.full((size, width), -1), *rest)

    @classmethod
    def join(cls, parts: Sequence[RuleSet]) -> RuleSet:
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray | slice) -> RuleSet:
        return RuleSet(*(field[rows] for field in self))

    @property
    def size(self) -> int:
        return len(self.n_left)

    def spellings(self) -> list[tuple[int, ...]]:
        """A hashable form of each rule."""
        return list(map(tuple, np.column_stack((self.n_left, self.items)).tolist()))

    def mirrored(self) -> RuleSet:
        lengths, places = self.lengths()[:, None], np.arange(self.items.shape[1])
        turned = np.where(places < lengths, (places + self.n_left[:, None]) % lengths, places)
        items = np.take_along_axis(self.items, turned, axis=1)
        counts = np.ascontiguousarray(self.counts[:, [0, 2, 1]])
        return RuleSet(items, lengths[:, 0] - self.n_left, counts, self.rows_hash)

    def widened(self, width: int) -> RuleSet:
        padding = (0, 0), (0, width - self.items.shape[1])
        return self._replace(items=np.pad(self.items, padding, constant_values=-1))

    def lengths(self) -> np.ndarray:
        return (self.items >= 0).sum(axis=1)

    def counted(self, store: RowStore) -> RuleSet:
        if self.size == 0:
            return self
        itemsets, places = distinct_itemsets(self.itemsets())
        return self._replace(counts=store.count_each(itemsets)[places])

    def itemsets(self) -> np.ndarray:
        """Shape (n, 3, width): the itemsets of which `counts` are the counts, padded with -1."""
        width = self.items.shape[1]
        left = np.where(np.arange(width) < self.n_left[:, None], self.items, -1)
        padded = np.pad(self.items, ((0, 0), (0, width)), constant_values=-1)
        right = np.take_along_axis(padded, self.n_left[:, None] + np.arange(width), axis=1)
        return np.stack((self.items, left, right), axis=1)

    def table_itemsets(self) -> tuple[np.ndarray, np.ndarray]:
        """Those three and the empty one, rule after rule; and beside each, its whole rule."""
        four = np.pad(self.itemsets(), ((0, 0), (0, 1), (0, 0)), constant_values=-1)
        return four.reshape(-1, four.shape[-1]), self.items.repeat(4, axis=0)


def distinct_itemsets(itemsets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rules share most of their sides. Returns each itemset once, and where each one went."""
    flat = -np.sort(-itemsets.reshape(-1, itemsets.shape[-1]), axis=1)
    keys = flat.view(f"V{flat.itemsize * flat.shape[1]}")[:, 0]
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return flat[firsts], inverse.reshape(itemsets.shape[:-1])


@inner
def copy_sorted(source: np.ndarray, target: np.ndarray) -> None:
    for k, item in enumerate(source):
        while k > 0 and target[k - 1] > item:
            target[k] = target[k - 1]
            k -= 1
        target[k] = item


# Each ratio is one division of exact products, so equal fractions give equal floats.


@formula
def confidence_of(both: Any, antecedent: Any) -> Any:
    return both / antecedent


@formula
def lift_of(both: Any, antecedent: Any, consequent: Any, n: Any) -> Any:
    return both * n / (antecedent * consequent)


@kernel
def support_confidence_lift(counts: np.ndarray, n_rows: float) -> np.ndarray:
    """Shape (n, 3); zeros for a rule that matches no row."""
    measures = np.zeros((len(counts), 3))
    for k in range(len(counts)):
        c, a, b = counts[k, 0], counts[k, 1], counts[k, 2]
        if c > 0:
            measures[k, 0] = c / n_rows
            measures[k, 1] = confidence_of(c, a)
            measures[k, 2] = lift_of(c, a, b, n_rows)
    return measures
