"""The items of some data and what they mean: learned once, then applied to any rows."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data.columns.types import Column, ColumnType, recode
from pymoo_sparrow.data.files.cells import spelling_key
from pymoo_sparrow.data.items.conditions import (
    NEGATION,
    Condition,
    InBasket,
    Label,
    OnColumn,
    as_floats,
    condition_of,
)
from pymoo_sparrow.data.items.steps import Steps
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_pairs

LIKE_A_LABEL = re.compile(f"^{NEGATION}|[=<>]| is ")
#: Beside more items of baskets than this, a table's numbers get fixed bins.
MANY_ITEMS = 200
_FEWEST_TICKS = 5


@dataclass(frozen=True, eq=False)
class Schema:
    """A table's items come column by column, then those of baskets, and the negated ones last."""

    items: tuple[Hashable, ...]
    column_of: np.ndarray  # (n_items,); in baskets, an item and its negation are a column
    n_plain: int  # the items before the negated ones
    columns: tuple[ColumnType, ...] = ()  # the table's; each item of baskets has a later number
    steps: Mapping[int, Steps] = field(default_factory=dict)  # by column, where bounds are learned
    parent_of: Mapping[Hashable, Hashable] = field(default_factory=dict)  # an item's category
    measured: Collection[str] = ()  # the columns whose means are wanted

    @classmethod
    def of(cls, conditions: Iterable[Condition]) -> Self:
        """Just these conditions, all on a table's columns or all on baskets."""
        distinct = list(dict.fromkeys(conditions))
        on = [one.column if isinstance(one, OnColumn) else one for one in distinct]
        number = {column: k for k, column in enumerate(dict.fromkeys(on))}
        # Alike conditions seldom overlap, so side by side they share a pass over the rows.
        order = sorted(
            range(len(on)),
            key=lambda k: (distinct[k].negated, number[on[k]], type(distinct[k]).__name__),
        )
        return cls(
            items=tuple(Label(distinct[k]) for k in order),
            column_of=np.array([number[on[k]] for k in order], np.int64),
            n_plain=sum(not one.negated for one in distinct),
            columns=tuple(column for column in number if isinstance(column, ColumnType)),
        )

    @property
    def n_columns(self) -> int:
        """With each item of baskets as one."""
        return max(len(self.columns), int(self.column_of.max(initial=-1)) + 1)

    @cached_property
    def in_basket(self) -> np.ndarray:
        """Which items are of baskets, or of many columns that are either ticked or blank."""
        n_values = np.bincount(self.column_of[: self.n_plain], minlength=self.n_columns)
        ticks = np.flatnonzero(
            [kind.blanks_count and n_values[k] == 1 for k, kind in enumerate(self.columns)]
        )
        is_ticked = np.isin(self.column_of, ticks) & (len(ticks) >= _FEWEST_TICKS)
        return is_ticked | (self.column_of >= len(self.columns))

    @cached_property
    def is_category(self) -> np.ndarray:
        categories = set(self.parent_of.values())
        if not categories:
            return np.zeros(len(self.items), bool)
        return np.array([item in categories for item in self.items])

    @cached_property
    def is_mostly_baskets(self) -> bool:
        """Whether any ordinary columns are few enough to be searched like more items."""
        n_items = len(np.unique(self.column_of[self.in_basket]))
        n_ordinary = self.n_columns - n_items
        return not self.steps and (n_items > MANY_ITEMS or n_items >= 3 * n_ordinary)

    def label(self, number: int) -> Hashable:
        """The item as rules carry it. A basket's gets a `Label` only if it could be misread."""
        item = self.items[number]
        if isinstance(item, Label) or not isinstance(item, str):
            return item
        has_twin = self._spellings[spelling_key(item)] > 1
        return Label(InBasket(item, has_twin)) if has_twin or LIKE_A_LABEL.search(item) else item

    def name_of(self, column: int) -> Hashable:
        """That of a table's column, or the item of baskets that has this column's number."""
        if column < len(self.columns):
            return self.columns[column].name
        return self.items[int(self.column_of[: self.n_plain].searchsorted(column))]

    @cached_property
    def _spellings(self) -> Counter[str]:
        return Counter(spelling_key(str(item)) for item in self.items[: self.n_plain])

    def conditions_by_column(self) -> Iterator[tuple[int, list[Any]]]:
        """Runs of a table's items, in order, as their column and their conditions."""
        pairs = zip(self.column_of.tolist(), self.items, strict=True)
        for k, run in groupby(pairs, key=lambda pair: pair[0]):
            yield k, [condition_of(item) for _, item in run]

    def apply(self, columns: Sequence[Column], n_rows: int) -> Itemised:
        """The rows of a table, given its cells as `self.columns` read them."""
        layers: list[Layer] = []
        degrees, widths, step_codes, first = {}, {}, {}, 0
        for k, conditions in self.conditions_by_column():
            column = columns[k]
            if k in self.steps:
                step_codes[k] = self.steps[k].codes(column)
                bins = np.arange(len(conditions)).repeat(np.diff(self.steps[k].bin_edges))
                layers.append(Layer(len(conditions), recode(step_codes[k], bins)))
            else:
                places = [one.places(column) for one in conditions]
                layers += layers_of(column, places)
                for number, (one, own) in enumerate(zip(conditions, places, strict=True), first):
                    if width := one.width(column, own):
                        widths[number] = width
                    if (by_level := one.degrees(column)) is not None:
                        degrees[number] = np.append(by_level, 0)[column.codes]
            first += len(conditions)
        blanks = {k: one.codes < 0 for k, one in enumerate(columns) if one.codes.min() < 0}
        rows = ItemRows(list(self.items), *_interleave(layers, n_rows))
        quantities = {
            k: np.append(as_floats(one.levels), np.nan)[one.codes]
            for k, one in enumerate(columns)
            if one.name in self.measured
        }
        return Itemised(self, rows, degrees, widths, step_codes, blanks, quantities)


class Itemised(NamedTuple):
    """Rows under a schema."""

    schema: Schema
    rows: ItemRows
    degrees: Mapping[int, np.ndarray] = {}  # by fuzzy item: each row's membership
    widths: Mapping[int, float] = {}  # by item: the share of its column's range that it spans
    step_codes: Mapping[int, np.ndarray] = {}  # by column: each row's step
    blanks: Mapping[int, np.ndarray] = {}  # by column that has any: whether each row is blank
    quantities: Mapping[int, np.ndarray] = {}  # by measured column: each row's value, or NaN
    units: np.ndarray | None = None


def joined(table: Itemised | None, baskets: Itemised | None) -> Itemised:
    """The items of a table and of the baskets beside it, of which either may be missing."""
    if table is None or baskets is None:
        return next(part for part in (table, baskets) if part is not None)
    first, second = table.schema, baskets.schema
    is_negated = [np.arange(len(one.items)) >= one.n_plain for one in (first, second)]
    order = np.argsort(np.concatenate(is_negated), kind="stable")
    items = list(map((first.items + second.items).__getitem__, order.tolist()))
    column_of = np.append(first.column_of, second.column_of + len(first.columns))[order]
    schema = replace(
        first,
        items=tuple(items),
        column_of=column_of,
        n_plain=first.n_plain + second.n_plain,
        parent_of=second.parent_of,
    )
    left, right = table.rows, baskets.rows
    rows = from_pairs(
        np.append(left.row_numbers(), right.row_numbers()),
        order.argsort()[np.append(left.row_items, right.row_items + len(first.items))],
        left.n_rows,
        items,
        None if right.values is None else np.pad(right.values, (len(left.row_items), 0)),
    )
    return table._replace(schema=schema, rows=rows)


class Layer(NamedTuple):
    """A run of items that exclude each other, and each row's one (-1 if none)."""

    n_items: int
    codes: np.ndarray


def layers_of(column: Column, places: Sequence[np.ndarray]) -> Iterator[Layer]:
    """From each item's places among the column's levels. An overlap starts a new layer."""
    owner, n_items = np.full(len(column.levels), -1), 0
    for own in places:
        if owner[own].max(initial=-1) >= 0:
            yield Layer(n_items, recode(column.codes, owner))
            owner[:], n_items = -1, 0
        owner[own] = n_items
        n_items += 1
    yield Layer(n_items, recode(column.codes, owner))


@kernel
def _scatter(codes: np.ndarray, first: int, cursor: np.ndarray, row_items: np.ndarray) -> None:
    for row, code in enumerate(codes):
        if code >= 0:
            row_items[cursor[row]] = first + code
            cursor[row] += 1


def _interleave(layers: Sequence[Layer], n_rows: int) -> tuple[np.ndarray, np.ndarray]:
    """The `row_start` and `row_items` of these layers' items."""
    row_start = np.zeros(n_rows + 1, np.int64)
    for layer in layers:
        row_start[1:] += layer.codes >= 0
    row_start = row_start.cumsum()
    row_items, cursor, first = np.empty(row_start[-1], np.int32), row_start.copy(), 0
    for layer in layers:
        _scatter(layer.codes.astype(np.int32), first, cursor, row_items)
        first += layer.n_items
    return row_start, row_items
