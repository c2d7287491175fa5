"""A file's lines of items, less the id, date or count at either end of each."""

import re
from collections.abc import Callable, Iterable
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import advised, setting
from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.source import Lines
from pymoo_sparrow.data.shapes.identifiers import FEW_ROWS, is_count, is_rising
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_baskets, respelled
from pymoo_sparrow.data.shapes.lists import from_lists, separator_of_items, without_parts
from pymoo_sparrow.data.shapes.profiles import Profile
from pymoo_sparrow.data.shapes.roles import Role

_SAMPLE_LINES, _MOST_LABELS = 2000, 5
_LEADING_ID = re.compile(r"^([\w#-]*\d):\s+")  # as in "T1: tea, jam"
_WHOLE = re.compile(r"\d{1,15}", re.ASCII)


def _kind(cell: Any) -> str:
    """Equal for "T1001" and "T1002"."""
    return re.sub(r"\d+", "0", str(cell))


def _role(ends: list[Any], rests: list[list[Any]]) -> Role | None:
    """Of the cells at one end of the lines, if they are no items."""
    texts, others = list(map(str, ends)), list(map(str, chain.from_iterable(rests)))
    if len(ends) < 3 or len(others) < len(ends):
        return None
    if all(map(_WHOLE.fullmatch, texts)):
        numbers = np.array(texts, float)
        if is_count(numbers, [np.array(list(map(len, rests)))]) and len(ends) > 4:
            return Role.COUNT
        if is_rising(numbers) and (len(ends) > FEW_ROWS or set(texts).isdisjoint(others)):
            return Role.IDENTIFIER
    distinct, elsewhere = set(texts), set(others)
    if len(distinct & elsewhere) > 0.02 * len(distinct):
        return None
    column = Profile("", pd.Series(texts, dtype=object))
    if column.is_date:
        return Role.DATE
    kinds = set(map(_kind, distinct))
    n_alike = sum(_kind(cell) in kinds for cell in others)
    is_another_kind = column.has_codes and 2 * n_alike < len(others)
    if len(distinct) > 0.9 * len(texts):
        items_recur = len(texts) > FEW_ROWS and 2 * len(elsewhere) < len(others)
        return Role.IDENTIFIER if is_another_kind or items_recur else None
    return Role.IDENTIFIER if is_another_kind and len(distinct) > FEW_ROWS // 2 else None


def _n_labels(sample: list[list[Any]], end: int, notes: list[str]) -> int:
    """How many cells at this end, 0 or -1, are no items."""
    rest = slice(1, None) if end == 0 else slice(-1)
    for count in range(_MOST_LABELS):
        sample = [line for line in sample if line]
        ends, rests = [line[end] for line in sample], [line[rest] for line in sample]
        if (role := _role(ends, rests)) is None:
            return count
        where = "start" if end == 0 else "end"
        notes.append(
            f"Left out as {role.value}: the likes of {quoted(ends[0])} at each line's {where}."
        )
        sample = rests
    return _MOST_LABELS


class Layout(NamedTuple):
    """Where on each line the items are."""

    has_leading_id: bool
    n_first: int  # cells that are no items, with any leading id as one
    n_last: int
    sep: str | None = None  # if one cell lists them

    def items_of(self, line: list[Any]) -> list[Any]:
        if self.has_leading_id:
            line = [*_LEADING_ID.split(line[0])[-2:], *line[1:]]
        return line[self.n_first : len(line) - self.n_last]

    def without(self, line: list[Any], is_deleted: Callable[[Any], bool]) -> list[Any]:
        """The line's cells, with None for one that is gone."""
        if self.has_leading_id and (leading := _LEADING_ID.match(line[0])):
            plain = self._replace(has_leading_id=False)
            _, *cells = plain.without([leading[1], line[0][leading.end() :], *line[1:]], is_deleted)
            first = next(k for k, cell in enumerate(cells) if cell is not None)
            return [*cells[:first], leading[0] + cells[first], *cells[first + 1 :]]
        cells = list(line)
        for k in range(self.n_first, len(line) - self.n_last):
            if self.sep:
                cells[k] = without_parts(line[k], self.sep, is_deleted)
            elif is_deleted(line[k]):
                cells[k] = None
        return cells


def layout_of(lines: Lines, notes: list[str]) -> Layout:
    sample = lines[:_SAMPLE_LINES]
    has_id = bool(lines) and all(line and _LEADING_ID.match(str(line[0])) for line in sample)
    sample = list(map(Layout(has_id, 0, 0).items_of, sample))
    first = _n_labels(sample, 0, notes)
    layout = Layout(has_id, first, _n_labels([line[first:] for line in sample], -1, notes))
    if not lines or any(len(layout.items_of(line)) > 1 for line in lines):
        return layout
    cells = _only_cells(map(layout.items_of, lines[:_SAMPLE_LINES]))
    if not (sep := separator_of_items(Profile("", cells), is_alone=True)):
        notes.append(
            advised("Each line is one item", f"if it lists several, say how with {setting('sep')}")
        )
    return layout._replace(sep=sep)


def _only_cells(baskets: Iterable[list[Any]]) -> pd.Series:
    return pd.Series([basket[0] if basket else None for basket in baskets], dtype=object)


def from_lines(lines: Lines, amounts: bool, notes: list[str]) -> ItemRows:
    layout = layout_of(lines, notes)
    baskets = map(layout.items_of, lines) if any(layout) else lines
    if layout.sep:
        notes.insert(0, f"Baskets: each line lists its items, with {layout.sep!r} between them.")
        return from_lists(_only_cells(baskets), layout.sep)
    notes.insert(0, "Baskets: each line is a basket, and each cell an item.")
    return respelled(from_baskets(baskets, amounts), as_numbers=True)
