"""What there is to explain: a table's column, or an item of baskets."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import Differs, Equals, condition_of
from pymoo_sparrow.rules.model.roles import CONSEQUENT
from pymoo_sparrow.rules.model.space import RuleSpace

# A column with more values than this is explained in several parts, as a fit slows with the square.
_MOST_VALUES = 12


class Outcome(NamedTuple):
    """Rows fall into classes, and each conclusion is an item that stands for some of those."""

    column: int
    class_items: np.ndarray  # the items of the classes from 1 on; other rows are of class 0
    conclusions: np.ndarray
    favours: np.ndarray  # by conclusion: a bit for each of its classes
    price: float  # in nats, for its being one of many

    @property
    def n_classes(self) -> int:
        return len(self.class_items) + 1

    def opposites(self) -> np.ndarray:
        """For each conclusion, the one of all the other classes, or -1."""
        place = {favours: k for k, favours in enumerate(self.favours.tolist())}
        everything = 2**self.n_classes - 1
        return np.array([place.get(everything ^ own, -1) for own in self.favours.tolist()])

    def mark_classes(self, data: Transactions, classes: np.ndarray) -> None:
        """Set each row's class, in an array of zeros; -1 where the column is blank."""
        for own, item in enumerate(self.class_items.tolist(), 1):
            classes[data.store.rows_with([item])] = own
        # A quantity's class 0 is its lowest bin, which holds no blanks even where those count.
        is_stepped = self.column in data.schema.steps
        unknown = data.blanks.get(self.column) if is_stepped else data.unknown_rows(self.column)
        if unknown is not None:
            classes[unknown] = -1


def outcomes_of(space: RuleSpace) -> list[Outcome]:
    data, concluded = space.data, np.flatnonzero(space.limits.role & CONSEQUENT)
    column_of = data.schema.column_of
    if data.schema.is_mostly_baskets:
        own = concluded[data.sets.sizes[concluded] < data.n_rows, None]
        favours, price = np.array([0b10]), math.log(max(len(own), 1))
        return [Outcome(int(column_of[item[0]]), item, item, favours, price) for item in own]
    columns, found = np.unique(column_of[concluded]).tolist(), []
    for column in columns:
        items = concluded[column_of[concluded] == column]
        stepped = column in data.schema.steps
        parts = list(_of_quantity(data, items) if stepped else _of_values(data, column, items))
        n_tests = len(columns) * max(sum(len(conclusions) for _, conclusions in parts), 1)
        for classes, conclusions in parts:
            if classes and conclusions:
                own, favours = np.array(list(conclusions.items())).T.copy()
                found.append(Outcome(column, np.array(classes), own, favours, math.log(n_tests)))
    return found


_Part = tuple[list[int], dict[int, int]]  # class items, and each conclusion's classes


def _of_quantity(data: Transactions, bins: np.ndarray) -> Iterator[_Part]:
    """Its coarse bins are the classes. A conclusion is one of them, or all on a side of a cut."""
    column = data.intervals.of(int(bins[0]))
    edges = column.steps.bin_edges.tolist()
    n_bins = len(edges) - 1
    inner = range(1, n_bins)
    runs = [(0, k) for k in inner] + [(k, n_bins) for k in inner] + [(k, k + 1) for k in inner[:-1]]
    conclusions = {column.item(edges[low], edges[high]): 2**high - 2**low for low, high in runs}
    yield [column.item(edges[k], edges[k + 1]) for k in inner], conclusions


def _of_values(data: Transactions, column: int, items: np.ndarray) -> Iterator[_Part]:
    """A class for each value that is concluded or denied, by size; and one for the rest."""
    sizes = data.sets.sizes
    said: dict[int, list[int]] = {}
    for item in items.tolist():
        value = item
        if isinstance(denial := condition_of(data.items[item]), Differs):
            value = data.number_of[Equals(denial.column, denial.value).label()]
        said.setdefault(value, []).append(item)
    values = sorted(said, key=lambda value: -sizes[value])
    unknown = data.unknown_rows(column)
    n_known = data.n_rows - (0 if unknown is None else np.count_nonzero(unknown))
    for start in range(0, len(values), _MOST_VALUES):
        own = values[start : start + _MOST_VALUES]
        first = int(sizes[own].sum() < n_known)  # if there is no rest, class 0 is a value too
        everything = 2 ** (first + len(own)) - 1
        conclusions = {
            item: 2**k if item == value else everything ^ 2**k
            for k, value in enumerate(own, first)
            for item in said[value]
        }
        yield own[1 - first :], conclusions
