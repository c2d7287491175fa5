"""What the items of existing rules mean in new data, and which of its rows hold them.

A `Label` says so itself. Plain text is read by the look of the new data.
"""

from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.columns.tidy import meant_column, ticks_read
from pymoo_sparrow.data.columns.types import Cells, Column, ColumnType, Dates, Numbers, Text
from pymoo_sparrow.data.files.cells import looks_like_date, spelling_key
from pymoo_sparrow.data.items.conditions import (
    NEGATION,
    Equals,
    Fuzzy,
    InBasket,
    InCategory,
    Interval,
    Label,
    MaybeNegated,
    NotInBasket,
    OnColumn,
    condition_of,
)
from pymoo_sparrow.data.items.hierarchy import with_unions
from pymoo_sparrow.data.items.labels import parse
from pymoo_sparrow.data.items.schema import Itemised, Schema
from pymoo_sparrow.data.names import Names, listed
from pymoo_sparrow.data.shapes.item_rows import ItemRows, pick_items
from pymoo_sparrow.options.data import Reading


def _is_plain(label: Hashable) -> bool:
    return not isinstance(label, Label) or isinstance(label.condition, MaybeNegated)


def item_named(label: Hashable, known: Collection[Hashable]) -> Hashable:
    """The item of baskets that a label may be about: X for "not X", unless that is `known`."""
    if isinstance(label, Label) and isinstance(label.condition, InBasket):
        return label.condition.item
    may_negate = _is_plain(label) or condition_of(label).negated
    if may_negate and isinstance(label, str) and label not in known:
        return label.removeprefix(NEGATION)
    return label


def is_on_table(label: Hashable, columns: Names) -> bool:
    """Whether a label is a condition on one of these columns."""
    if _is_plain(label):
        return parse(label, columns) is not None
    condition = condition_of(label)
    return isinstance(condition, OnColumn) and bool(columns.matching(condition.column.name))


class Baskets:
    """New baskets. A table's label stands for the item of that text."""

    def __init__(self, rows: ItemRows) -> None:
        self.rows, self.exact = rows, {item: k for k, item in enumerate(rows.items)}

    @cached_property
    def _by_spelling(self) -> dict[str, int]:
        return {spelling_key(str(item)): k for item, k in self.exact.items()}

    def _number(self, item: Hashable, exact: bool = False) -> int:
        if exact or item in self.exact:
            return self.exact.get(item, -1)
        return self._by_spelling.get(spelling_key(str(item)), -1)

    def meanings(self, labels: Sequence[Hashable]) -> list[InBasket]:
        in_rules = set(labels)
        return [self._meaning(label, in_rules) for label in labels]

    def _meaning(self, label: Hashable, in_rules: set[Hashable]) -> InBasket:
        if isinstance(label, Label) and isinstance(label.condition, InBasket):
            return label.condition
        item = item_named(label, self.exact)
        # Typed by hand, "not bad" negates only an item that is known to exist.
        if item != label and (
            isinstance(label, Label) or item in in_rules or self._number(item) >= 0
        ):
            return NotInBasket(item)
        return InBasket(label)

    def sources(self, schema: Schema) -> np.ndarray:
        """For each of the schema's items, the number of the item that it holds or lacks, or -1."""
        conditions: list[Any] = [condition_of(item) for item in schema.items]
        return np.array([self._number(one.item, one.exact) for one in conditions], np.int64)

    def under(self, schema: Schema, notes: list[str]) -> Itemised:
        rows, sources, conditions = self.rows, self.sources(schema), map(condition_of, schema.items)
        if categories := {
            k: one for k, one in enumerate(conditions) if isinstance(one, InCategory)
        }:
            members = [
                sorted({*map(self._number, one.members)} - {-1}) for one in categories.values()
            ]
            sources[list(categories)] = len(rows.items) + np.arange(len(categories))
            rows = with_unions(rows, list(categories.values()), members)
        held, lacked = np.split(sources, [schema.n_plain])
        return Itemised(schema, pick_items(rows, list(schema.items), held, lacked))


class Table:
    """A new table. `fuzzy` defines the fuzzy sets that come as plain text."""

    def __init__(self, frame: pd.DataFrame, reading: Reading, fuzzy: Mapping[str, Any]) -> None:
        self.frame, self.reading, self.fuzzy = frame, reading, fuzzy
        self.columns = Names(frame.columns)
        self._guessed: dict[Any, ColumnType] = {}
        self._read: dict[ColumnType, Column] = {}

    def meanings(self, labels: Sequence[Hashable]) -> list[OnColumn]:
        return [self._meaning(label) for label in labels]

    def _meaning(self, label: Hashable) -> OnColumn:
        condition = condition_of(label)
        if isinstance(condition, OnColumn) and is_on_table(label, self.columns):
            if type(condition.column) is not ColumnType:
                return condition
            name = self.columns.matching(condition.column.name)[0]
            return replace(condition, column=self._type_for(name, condition))
        # Its text could also be read as a condition on another column.
        if isinstance(condition, OnColumn) or (parsed := parse(label, self.columns)) is None:
            advice = (
                f". If it has a row per item, give {setting('id')} and {setting('item')}; "
                f"if a column lists items, give {setting('split')}"
            )
            raise ValueError(
                f"the rules use {label!r}, but the table has no such column: "
                f"it has {listed(self.frame.columns)}"
                + ("" if isinstance(condition, OnColumn) else advice)
            )
        name, condition = parsed
        if isinstance(condition, Fuzzy):
            if label not in self.fuzzy:
                raise ValueError(f"{label!r} is a fuzzy set, but the rules do not define it")
            _, corners, heights, threshold = self.fuzzy[str(label)]
            condition = Fuzzy(
                condition.column, condition.term, tuple(corners), tuple(heights), threshold
            )
        return replace(condition, column=self._type_for(name, condition))

    def _type_for(self, name: Any, condition: OnColumn) -> ColumnType:
        if name not in self._guessed:
            column = ticks_read(meant_column(str(name), self.frame[name], self.reading))
            self._guessed[name], self._read[column.type] = column.type, column
        guess = self._guessed[name]
        if isinstance(condition, Equals):
            # Under the paper's recipe, "?" is a value.
            asks_for_gap = condition.value in guess.missing
            return Text(guess.name, folded=True) if asks_for_gap else guess
        if not isinstance(guess, Text):
            return guess
        bound = (condition.low or condition.high) if isinstance(condition, Interval) else None
        return Dates(guess.name) if looks_like_date(bound or "") else Numbers(guess.name)

    def under(self, schema: Schema, notes: list[str]) -> Itemised:
        columns = [self._read.get(one) or self._column(one, notes) for one in schema.columns]
        return schema.apply(columns, len(self.frame))

    def _column(self, kind: ColumnType, notes: list[str]) -> Column:
        series = self.frame[self.columns.matching(kind.name)[0]]
        column = kind.read(Cells.of(kind.name, series), self.reading)
        if column.unread:
            what, words = type(kind).__name__.lower(), listed(map(repr, column.unread), 3)
            if len(column.levels) == 0:
                raise ValueError(
                    f"the rules take column {kind.name!r} for {what}, but it holds text: {words}"
                )
            notes.append(f"Taken as missing among the {what} of {kind.name}: {words}.")
        return column
