"""Telling headings from data, by how unlike the rows beneath them they are."""

import re
from collections import Counter
from functools import cached_property
from itertools import pairwise
from math import prod

import numpy as np

from pymoo_sparrow.data.files.cells import is_gap, number
from pymoo_sparrow.data.files.delimited.rows import Row, filled

_BASKET_HEADINGS = {"item", "items", "product", "products", "basket", "transaction", "transactions"}
_BASKET_HEADINGS |= {"id", "tid"}
# A row is no data if data would be so novel less often than this.
_TOO_NOVEL = 0.01
_WORD_AMONG_NUMBERS = 0.005
_FEWEST_ROWS = 9  # to judge novelty by
_FEWEST_RISING = 7
_MOST_COLUMNS, _MOST_ROWS = 200, 60  # that are looked at, and in which numbers are sought
_DASHES = re.compile("[-=:\N{EN DASH}\N{EM DASH}]+")
_PARTS = re.compile(r"""[^,;|\[\]{}'"\s](?:[^,;|\[\]{}'"]*[^,;|\[\]{}'"\s])?""")


def are_numbered(names: list[str]) -> bool:
    """Names like "0, 1, 2" or "Item 1, Item 2", which say nothing about their columns."""
    stems = {name.rstrip("0123456789").casefold() for name in names}
    return len(stems) == 1 and all(name[-1:].isdigit() for name in names)


def value_of(cell: str) -> float | None:
    value = number(cell, ".")
    return number(cell, ",") if value is None else value


def _are_rising(row: Row) -> bool:
    """Whether many cells after the first are whole numbers in order."""
    cells = filled(row)[1:]
    if len(cells) < _FEWEST_RISING or not all(
        cell.isdecimal() and len(cell) < 16 for cell in cells
    ):
        return False
    return all(int(one) < int(other) for one, other in pairwise(cells))


def _pattern(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


class _Beneath:
    """Some cells of data, such as a column's."""

    def __init__(self, cells: list[str]) -> None:
        self.cells = [cell for cell in cells if not is_gap(cell)]

    @cached_property
    def numbers(self) -> list[float]:
        """The first few, if nearly all are numbers."""
        values = list(map(value_of, self.cells[:_MOST_ROWS]))
        numbers = [value for value in values if value is not None]
        return numbers if len(numbers) >= 0.9 * len(values) else []

    @cached_property
    def parts(self) -> Counter[str]:
        return Counter(part for cell in self.cells for part in _PARTS.findall(cell.casefold()))

    @cached_property
    def _patterns(self) -> Counter[str]:
        return Counter(map(_pattern, self.cells))

    @property
    def novelty(self) -> float:
        """The chance that one more cell is of a new kind, after Good and Turing."""
        if self.numbers:
            return _WORD_AMONG_NUMBERS
        return (list(self._patterns.values()).count(1) + 1) / (len(self.cells) + 1)

    def is_like(self, cell: str) -> bool:
        if self.numbers:
            low, high, value = min(self.numbers), max(self.numbers), value_of(cell)
            span = 10 * (high - low) if len(set(self.numbers)) > 2 else high - low + 1
            return value is not None and low - span <= value <= high + span
        if self._patterns[_pattern(cell)]:
            return True
        parts = _PARTS.findall(cell.casefold())
        return bool(parts) and 2 * sum(part in self.parts for part in parts) >= len(parts)


class Body:
    """A table's rows beneath the one that is judged."""

    def __init__(self, rows: list[Row]) -> None:
        self.rows = [row[:_MOST_COLUMNS] for row in rows if any(row)]
        self._columns: dict[int, _Beneath] = {}

    def column(self, k: int) -> _Beneath:
        if k not in self._columns:
            self._columns[k] = _Beneath([row[k] for row in self.rows if k < len(row)])
        return self._columns[k]

    def _is_tick(self, k: int, cell: str) -> bool:
        """In some sheets of ticks, a tick is its column's own name."""
        cells = self.column(k).cells
        is_partial = 0 < len(cells) < len(self.rows) >= _FEWEST_ROWS
        return is_partial and set(cells) == {cell} and len(cell) > 1

    def _is_constant(self, k: int, cell: str) -> bool:
        return self.column(k).cells == [cell] * len(self.rows)

    def has_header(self, first: Row) -> bool:
        """Whether the row above is a header: it is, unless it looks like these rows."""
        names, first = filled(first), first[:_MOST_COLUMNS]
        if len(names) > 1 and names == [str(k) for k in range(len(names))]:
            return True  # as pandas saves unnamed columns
        is_full = all(map(all, self.rows))  # unlike sorted baskets of numbers
        if is_full and _are_rising(first) and not any(map(_are_rising, self.rows)):
            return True  # years, or the numbers of products
        if first in self.rows and len(filled(first)) > 2:  # as where several files were joined
            others = Body([row for row in self.rows if row != first])
            return others.is_foreign(first) or (len(others.rows) > 1 and others.has_header(first))
        known = {cell for row in self.rows for cell in row}
        are_names = len(set(names)) == len(names) > 2 and all(first[1:])
        like_data = 0
        for k, cell in enumerate(first):
            column = self.column(k)
            if column.numbers:
                if not cell and len(column.numbers) > 3 and set(np.diff(column.numbers)) == {1}:
                    return True  # an index has no heading
                if value_of(cell) is None and not is_gap(cell):
                    return True
                like_data += column.is_like(cell)
            elif cell and not (are_names and self._is_tick(k, cell)):
                like_data += cell in known or column.is_like(cell)
        return 2 * like_data < len(filled(first))

    def is_foreign(self, row: Row) -> bool:
        """Whether a row surely is no data: it has only words of its own, where those are rare."""
        if len(self.rows) < _FEWEST_ROWS:
            return False
        cells = [(k, cell) for k, cell in enumerate(row[:_MOST_COLUMNS]) if not is_gap(cell)]
        if all(map(_DASHES.fullmatch, filled(row))):  # a rule under the header, or absent units
            return any(row) and not any(
                cell in one for one in self.rows for cell in set(filled(row))
            )
        cells = [(k, cell) for k, cell in cells if not self._is_constant(k, cell)]
        ticks = {k for k, cell in cells if self._is_tick(k, cell)}
        if len(ticks) > 2 and len(ticks) > max(len(filled(one)) for one in self.rows):
            return True
        words = [(self.column(k), cell) for k, cell in cells if k not in ticks]
        if any(column.is_like(cell) or value_of(cell) is not None for column, cell in words):
            return False
        return prod(column.novelty for column, _ in words) < _TOO_NOVEL


class Baskets:
    """The lines of baskets beneath the one that is judged."""

    def __init__(self, rows: list[Row]) -> None:
        cells = [cell for row in rows for cell in filled(row[:_MOST_COLUMNS])]
        self.words = Counter(word for cell in cells for word in self._words(cell))
        self.cells = _Beneath(cells)

    @staticmethod
    def _words(cell: str) -> list[str]:
        return re.findall(r"\w+", _pattern(cell.casefold()))

    def are_new(self, row: Row) -> bool:
        """Whether none of a line's cells is an item beneath, or may be an id."""
        names = (cell.casefold() for cell in filled(row[:_MOST_COLUMNS]))
        return not any(name in self.cells.parts or name[0].isdigit() for name in names)

    def is_foreign(self, row: Row) -> bool:
        """Whether a line is a header or a title."""
        if not self.are_new(row):
            return False
        names = [cell.casefold() for cell in filled(row[:_MOST_COLUMNS])]
        words = [word for name in names for word in self._words(name)]
        n_known = sum(word in self.words for word in words if word != "0")
        if set(names) <= _BASKET_HEADINGS or (are_numbered(names) and not n_known):
            return True
        novelty = (list(self.words.values()).count(1) + 1) / (self.words.total() + 1)
        return 2 * n_known < len(words) and novelty ** len(names) < _TOO_NOVEL
