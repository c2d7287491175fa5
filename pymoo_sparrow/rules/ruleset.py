"""Rules as arrays of item numbers, and the rule table that users get."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._jit import inline, kernel
from pymoo_sparrow.rules.fisher import p_values
from pymoo_sparrow.rules.space import RuleSpace


class RuleSet(NamedTuple):
    items: np.ndarray  # (n, width): the antecedent, the consequent, then -1
    n_left: np.ndarray  # (n,) the antecedents' lengths
    counts: np.ndarray  # (n, 3): rows that match both sides, the antecedent, the consequent
    rows_hash: np.ndarray  # (n,) equal for rules that match the same rows, where that is needed

    @classmethod
    def blank(cls, size: int, width: int) -> "RuleSet":
        return cls(*[np.zeros(shape, np.int64) for shape in ((size, width), size, (size, 3), size)])

    @classmethod
    def join(cls, parts: Sequence["RuleSet"]) -> "RuleSet":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: np.ndarray | slice) -> "RuleSet":
        return RuleSet(*(field[rows] for field in self))

    @property
    def size(self) -> int:
        return len(self.n_left)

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


def measure_columns(counts: np.ndarray, n_rows: int) -> dict[str, np.ndarray]:
    c, a, b = np.ascontiguousarray(counts.T)
    support, confidence, lift = support_confidence_lift(counts, n_rows).T
    return {
        "antecedent support": a / n_rows,
        "consequent support": b / n_rows,
        "support": support,
        "confidence": np.where(a > 0, confidence, np.nan),
        "lift": np.where(a * b > 0, lift, np.nan),
        "count": c,
        "p_value": p_values(c, a, b, n_rows),
    }


def rule_table(space: RuleSpace, rules: RuleSet, **extra: np.ndarray) -> pd.DataFrame:
    """A row per distinct rule, by target and falling support, with mlxtend's column names."""
    data = space.data
    c, a, b = np.ascontiguousarray(rules.counts.T)
    distinct = {}
    targets = rules.items[np.arange(rules.size), rules.n_left] * space.limits.single
    for k in np.lexsort((*rules.items.T[::-1], b, a, -c, *extra.values(), targets)).tolist():
        labels = [data.items[item] for item in rules.items[k].tolist() if item >= 0]
        n_left = rules.n_left[k]
        distinct[frozenset(labels[:n_left]), frozenset(labels[n_left:])] = k
    rows = np.fromiter(distinct.values(), np.int64)
    table = pd.DataFrame(
        {
            "antecedents": pd.Series([sides[0] for sides in distinct], dtype=object),
            "consequents": pd.Series([sides[1] for sides in distinct], dtype=object),
            **measure_columns(rules.counts[rows], data.n_rows),
            **{name: values[rows] for name, values in extra.items()},
        }
    )
    table.attrs["notes"] = list(data.notes)
    if data.path is not None:
        table.attrs["source"] = str(data.path)
    return table
