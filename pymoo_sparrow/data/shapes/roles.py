"""The role of each column, and the shape that follows."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow.data.names import Names, find_columns
from pymoo_sparrow.data.shapes.flags import find_flags, flag_cells
from pymoo_sparrow.data.shapes.identifiers import is_count, is_identifier
from pymoo_sparrow.data.shapes.lists import BRACKETS, from_lists, separator_of_items
from pymoo_sparrow.data.shapes.long_form import LongForm, find_long_form, named_long_form
from pymoo_sparrow.data.shapes.profiles import Profile, profiles_of
from pymoo_sparrow.data.shapes.slots import Slots, find_slots, stem_of
from pymoo_sparrow.options.data import Reading


class Role(Enum):
    """The first three are left out of baskets, under these names."""

    IDENTIFIER = "identifiers"
    COUNT = "counts of the items"
    DATE = "the baskets' dates"
    FLAG = "flag"
    SLOT = "item slot"
    LIST = "list of items"
    ORDINARY = "ordinary"


class Clues(NamedTuple):
    """What is known of a frame, besides its cells and the reading options."""

    nameless: bool = False
    kept: Collection[str] = ()  # columns that are asked about
    valued: Collection[str] = ()  # those of which a value is, as in "churn=no"
    targets: Collection[str] = ()  # those that the other columns are to explain
    lists: Mapping[str, str] = {}  # in earlier data of its kind, with their separators


class Shape(NamedTuple):
    roles: Mapping[Any, Role] = {}
    flags: Mapping[Any, Hashable] = {}  # each one's item
    lists: Mapping[Any, str] = {}  # each one's separator
    padding: str | None = None  # of the slots
    long: LongForm | None = None

    def columns(self, role: Role) -> list[Any]:
        return [name for name, own in self.roles.items() if own is role]

    @property
    def name(self) -> str:
        """As the option `shape` has it. Flags and baskets may have ordinary columns beside."""
        if self.long is not None:
            return "long"
        if self.lists or Role.SLOT in self.roles.values():
            return "baskets"
        return "onehot" if self.flags else "table"

    def items_listed_in(self, column: Any, items: Iterable[Hashable]) -> list[Hashable]:
        """Those of the baskets' `items` that came from this column of lists."""
        flagged = set(self.flags.values())
        return [
            item
            for name in Names(self.lists).matching(column)
            for item in items
            if (str(item).startswith(f"{name}=") if len(self.lists) > 1 else item not in flagged)
        ]


def _labels(columns: Sequence[Profile]) -> dict[Any, Role]:
    """The identifiers and dates, which stand at the ends of a row or beside each other."""
    roles, last = {}, len(columns) - 1
    for k, column in enumerate(columns if last else ()):
        neighbour = columns[k + 1 if k < last else k - 1]
        if column.is_date:
            roles[column.name] = Role.DATE
        elif is_identifier(column, neighbour, is_outermost=k in (len(roles), last)):
            roles[column.name] = Role.IDENTIFIER
    return roles


def _lists(
    columns: Sequence[Profile], labels: Collection[Any], reading: Reading, clues: Clues
) -> dict[Any, str]:
    split = find_columns("split", reading.split, (one.name for one in columns))
    known, found = Names(clues.lists), {}
    for column in columns:
        if before := known.matching(column.name):
            old = clues.lists[before[0]]
            still_fits = old != BRACKETS and any(old in text for text in column.texts)
            found[column.name] = old if still_fits else separator_of_items(column, False) or old
        elif column.numbers is None or column.name in split:
            is_alone = len(columns) - len(labels) <= (column.name not in labels)
            if reading.shape != "table" or column.name in split:
                sep = separator_of_items(column, is_alone, insist=column.name in split)
                found |= {column.name: sep} if sep else {}
    return found


def _counts(columns: Sequence[Profile], totals: list[np.ndarray], slots: Slots | None) -> list[Any]:
    """Those that tell how many items a row holds, or how many of each of its slots' items."""
    found = [one.name for one in columns if is_count(one.numbers, totals)]
    by_stem: dict[str | None, list[Profile]] = {}
    for column in columns:
        by_stem.setdefault(stem_of(column.name), []).append(column)
    for stem, group in by_stem.items() if slots else ():
        if stem and slots and len(group) == len(slots.columns):
            found += [one.name for one in group if one.numbers is not None]
    return found


def _of_wide_rows(columns: Sequence[Profile], reading: Reading, clues: Clues) -> Shape:
    """The shape if each row is a record or a basket."""
    names = [one.name for one in columns]
    ordinary = {*find_columns("categorical", reading.categorical, names)}
    ordinary |= {name for name in names if str(name) in clues.valued}
    kept = ordinary | {*find_columns("keep", reading.keep, names)}
    kept |= {name for name in names if str(name) in clues.kept}
    labels = _labels(columns)
    lists = _lists([one for one in columns if one.name not in ordinary], labels, reading, clues)
    labels = {name: role for name, role in labels.items() if name not in lists}
    rest = [
        one
        for one in columns
        if not (one.name in labels or one.name in lists or one.name in ordinary)
    ]
    roles = dict.fromkeys(names, Role.ORDINARY) | dict.fromkeys(lists, Role.LIST)
    slots, flags, n_others = None, {}, len(ordinary) + len(lists)
    if reading.shape in (None, "baskets") and rest:
        slots = find_slots(rest, n_others, clues.nameless, reading.shape == "baskets" and not lists)
    if slots is not None:
        roles |= {one.name: Role.SLOT for one in slots.columns}
    elif reading.shape in (None, "onehot") and rest:
        flags = find_flags(rest, n_others, reading.shape == "onehot", clues.targets)
        roles |= dict.fromkeys(flags, Role.FLAG)
    if not (slots or flags or lists):
        if reading.shape == "onehot":
            raise ValueError(f"column {names[-1]!r} holds text, so the table is not one-hot")
        return Shape(roles)
    totals = [slots.sizes] if slots else _totals(columns, flags, lists)
    rest = [one for one in rest if roles[one.name] is Role.ORDINARY]
    labels |= dict.fromkeys(_counts(rest, totals, slots), Role.COUNT)
    labels = {name: role for name, role in labels.items() if name not in kept}
    others = (one for one in columns if roles[one.name] is Role.ORDINARY and one.name not in labels)
    if any(len(one.counts) > 1 for one in others):  # a record has dates
        labels = {name: role for name, role in labels.items() if role is not Role.DATE}
    return Shape(roles | labels, flags, lists, slots.padding if slots else None)


def _totals(
    columns: Sequence[Profile], flags: Mapping[Any, Hashable], lists: Mapping[Any, str]
) -> list[np.ndarray]:
    """Each way to count the items of the sample's rows."""
    others = (one for one in columns if one.name not in flags)
    if not any(one.is_whole for one in others):
        return []
    totals = [
        np.diff(from_lists(one.sample, lists[one.name]).row_start)
        for one in columns
        if one.name in lists
    ]
    n_held, amounts = np.zeros((2, columns[0].n_rows))
    for column in (one for one in columns if one.name in flags):
        rows, own, _ = flag_cells(column.sample, flags[column.name])
        n_held[rows] += 1
        amounts[rows] += own
    return [*totals, n_held, amounts]


def find_shape(frame: pd.DataFrame, reading: Reading, clues: Clues) -> Shape:
    columns = profiles_of(frame)
    if reading.shape == "long" or reading.id is not None or reading.item is not None:
        long = named_long_form(frame, columns, reading)
        item = [one for one in columns if one.name == long.item]
        split = find_columns("split", reading.split, frame.columns)
        sep = separator_of_items(item[0], is_alone=False, insist=long.item in split)
        return Shape(lists={long.item: sep} if sep else {}, long=long)
    shape = _of_wide_rows(columns, reading, clues)
    ordinary = [one for one in columns if shape.roles[one.name] in (Role.ORDINARY, Role.DATE)]
    if reading.shape is None and not reading.split and len(ordinary) > 1:
        return shape._replace(long=find_long_form(frame, ordinary))
    return shape
