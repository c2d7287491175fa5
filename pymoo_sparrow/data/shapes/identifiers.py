"""Columns that only name or count what a row holds."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from pymoo_sparrow.data.shapes.profiles import Profile
from pymoo_sparrow.data.shapes.words import BASKET_WORDS, ID_WORDS, ITEM_WORDS

#: With no more rows than this, values may all differ by chance.
FEW_ROWS = 20
_FEWEST_IN_A_RUN, _FEWEST_RISING = 4, 10


def words_of(name: Any) -> list[str]:
    """'InvoiceNo' and 'invoice_no' both give ['invoice', 'no']."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))]


def is_named_like_id(name: Any) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in ID_WORDS or words[0] == "id" or str(name) == "#")


def is_named_like_basket(name: Any) -> bool:
    return not BASKET_WORDS.isdisjoint(words_of(name))


def is_named_like_item(name: Any) -> bool:
    return not ITEM_WORDS.isdisjoint(words_of(name))


def is_rising(numbers: np.ndarray) -> bool:
    steps = np.diff(numbers)
    fewest = _FEWEST_IN_A_RUN if (steps == 1).all() else _FEWEST_RISING
    return len(numbers) >= fewest and bool((steps > 0).all())


def _resembles(column: Profile, other: Profile) -> bool:
    """Whether two columns may draw on the same items."""
    if column.numbers is None or other.numbers is None:
        shared = set(column.texts).intersection(other.texts)
        return len(shared) > 0.05 * len(column.texts)
    is_within = (other.numbers >= np.nanmin(column.numbers)) & (
        other.numbers <= np.nanmax(column.numbers)
    )
    return other.is_whole and 2 * len(np.unique(other.numbers[is_within])) > column.n_rows


def is_identifier(column: Profile, neighbour: Profile | None, is_outermost: bool) -> bool:
    """Whether nearly every row has a value of its own that is no measurement."""
    if column.numbers is not None:
        if not column.is_whole or len(np.unique(column.numbers)) < 0.9 * column.n_rows:
            return False
    elif not column.is_text:
        return False
    share, n_rows = len(column.counts) / column.n_rows, column.n_rows
    is_slot = is_named_like_item(column.name) and str(column.name)[-1].isdigit()
    is_named = is_named_like_id(column.name) or is_named_like_basket(column.name)
    if is_slot or share < 0.9:
        return False
    if is_named and (n_rows > 2 or is_outermost):
        return True
    if column.numbers is not None and is_rising(column.numbers):
        return is_outermost or n_rows >= _FEWEST_RISING
    if neighbour is not None and _resembles(column, neighbour):
        return False
    if column.numbers is None:
        differs = column.has_codes and not (neighbour and neighbour.has_codes)
        return n_rows > FEW_ROWS or (differs and n_rows > 2)
    is_dense = np.nanmax(column.numbers) - np.nanmin(column.numbers) < 1.5 * n_rows
    return n_rows > FEW_ROWS and share == 1 and (is_outermost or is_dense)


def is_count(numbers: np.ndarray | None, totals: Sequence[np.ndarray]) -> bool:
    """Whether a column tells one of these totals of each row, give or take a constant."""
    if numbers is None or not np.ptp(numbers) > 0:
        return False
    return any(np.ptp(numbers - total) == 0 for total in totals)
