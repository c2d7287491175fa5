"""What the first rows of a delimited file say about it: titles, a header, a table or baskets."""

import re
from collections import Counter
from typing import NamedTuple

from pymoo_sparrow.data.files.cells import is_gap, number
from pymoo_sparrow.options.data import Reading

Row = list[str]
_MOST_TITLE_ROWS = 12
_BASKET_HEADINGS = {"item", "items", "product", "products", "basket", "transaction", "transactions"}


class Layout(NamedTuple):
    skip: int  # rows before the first one that counts, empty ones included
    header: bool
    ragged: bool
    units: bool  # whether a row of units follows the header


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def are_numbered(names: list[str]) -> bool:
    """Names like "0, 1, 2" or "Item 1, Item 2", which say nothing about their columns."""
    stems = {re.sub(r"\d+$", "", name).casefold() for name in names}
    return len(stems) == 1 and all(name[-1:].isdigit() for name in names)


def _value(cell: str) -> float | None:
    value = number(cell, ".")
    return number(cell, ",") if value is None else value


def _is_header(first: Row, body: list[Row]) -> bool:
    names = filled(first)
    if len(names) > 1 and names == [str(k) for k in range(len(names))]:
        return True  # as pandas saves unnamed columns
    known = {cell for row in body for cell in row}
    like_data = 0
    for k, cell in enumerate(first):
        below = [_value(row[k]) for row in body[:60] if k < len(row) and not is_gap(row[k])]
        numbers = [value for value in below if value is not None]
        value = _value(cell)
        if numbers and len(numbers) >= 0.9 * len(below):
            if value is None and not is_gap(cell):
                return True
            low, high = min(numbers), max(numbers)
            span = 10 * (high - low) if len(set(numbers)) > 2 else high - low + 1
            like_data += value is not None and low - span <= value <= high + span
        else:
            like_data += bool(cell) and cell in known
    return 2 * like_data < len(names)


def _has_units(rows: list[Row]) -> bool:
    """Whether the first row has only words of its own, some of them over numbers."""
    if len(rows) < 10:
        return False
    known = {cell for row in rows[1:] for cell in row}
    words = [(k, cell) for k, cell in enumerate(rows[0]) if not is_gap(cell)]
    if any(cell in known or _value(cell) is not None for _, cell in words):
        return False
    numbers = (
        sum(k < len(row) and _value(row[k]) is not None for row in rows[1:10]) for k, _ in words
    )
    return any(count >= 7 for count in numbers)


def _titles(rows: list[Row], width: int, ragged: bool) -> int:
    """How many leading rows are titles, comments or empty."""
    later = Counter(cell for row in rows for cell in filled(row))
    count = 0
    for k, row in enumerate(rows[: min(_MOST_TITLE_ROWS, len(rows) - 2)]):
        cells = filled(row)
        # Among baskets a short row may be a short basket, so a title needs a gap under it.
        short = len(cells) <= (2 if ragged else max(1, min(width // 2, 2)))
        comment = bool(cells) and cells[0].startswith("#") and len(row) != width
        if not cells or comment:
            count = k + 1
        elif not short or any(later[cell] > 1 for cell in cells) or width == 1:
            break
        elif not ragged:
            count = k + 1
    while count < len(rows) - 1 and not filled(rows[count]):
        count += 1
    return count


def find_layout(rows: list[Row], reading: Reading) -> Layout:
    """`rows` are the file's first rows, with their cells stripped."""
    widths = Counter(len(row) for row in rows if filled(row))
    width = max(widths, key=lambda w: (widths[w], w))
    tail = [row for row in rows[_titles(rows, width, False) :] if filled(row)]
    n_odd = sum(len(row) != width for row in tail[:-1]) + (
        len(filled(tail[-1])) > 1 and len(tail[-1]) != width
    )
    ragged = n_odd > len(tail) // 10 or width == 1
    if ragged and reading.shape is None and len(tail) > 1:
        # Some programs leave out a row's trailing empty cells; a header over numbers gives it away.
        numeric = any(_value(cell) is not None for row in tail[1:] for cell in row[1:])
        widest = len(tail[0]) >= max(map(len, tail)) - 1
        ragged = not (numeric and widest and _is_header(tail[0], tail[1:]))
    if reading.shape is not None or reading.item is not None:
        ragged = reading.shape == "baskets" and ragged
    skip = _titles(rows, width, ragged)
    first, body = rows[skip], [row for row in rows[skip + 1 :] if filled(row)]
    header = reading.header
    if header is None and ragged:
        names = [cell.casefold() for cell in filled(first)]
        words = not names[0][0].isdigit() and not set(first) & {c for row in body for c in row}
        header = words and (set(names) <= _BASKET_HEADINGS or are_numbered(names))
    elif header is None:
        header = _is_header(first, body)
        if not header and any(map(filled, rows[:skip])):  # those may have been short baskets
            skip = _titles(rows, width, True)
    return Layout(
        skip, bool(header), ragged, bool(header) and not ragged and _has_units(rows[skip + 1 :])
    )
