"""A file's lines of items, less the id, date or count at either end of each."""

import re
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import advised, setting
from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.source import Lines
from pymoo_sparrow.data.shapes.identifiers import FEW_ROWS, is_count, is_rising
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_baskets, respelled
from pymoo_sparrow.data.shapes.lists import from_lists, separator_of_items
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


def from_lines(lines: Lines, amounts: bool, notes: list[str]) -> ItemRows:
    if lines and all(line and _LEADING_ID.match(str(line[0])) for line in lines[:_SAMPLE_LINES]):
        lines = Lines([*_LEADING_ID.split(line[0])[-2:], *line[1:]] for line in lines)
    sample = lines[:_SAMPLE_LINES]
    first = _n_labels(sample, 0, notes)
    n_last = _n_labels([line[first:] for line in sample], -1, notes)
    baskets = [line[first : len(line) - n_last] for line in lines] if first or n_last else lines
    if max(map(len, baskets), default=0) == 1:
        cells = pd.Series([basket[0] if basket else None for basket in baskets], dtype=object)
        if sep := separator_of_items(Profile("", cells[:_SAMPLE_LINES]), is_alone=True):
            notes.insert(0, f"Baskets: each line lists its items, with {sep!r} between them.")
            return from_lists(cells, sep)
        notes.append(
            advised("Each line is one item", f"if it lists several, say how with {setting('sep')}")
        )
    notes.insert(0, "Baskets: each line is a basket, and each cell an item.")
    return respelled(from_baskets(baskets, amounts), as_numbers=True)
