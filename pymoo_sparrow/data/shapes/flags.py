"""Columns that each say whether a row holds an item: 0 and 1, yes and no, ticks or quantities."""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.cells import is_gap, number, value_text
from pymoo_sparrow.data.names import listed
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_pairs
from pymoo_sparrow.data.shapes.profiles import Profile, distinct_cells, is_numeric
from pymoo_sparrow.data.shapes.words import CROSSES, FALSE, NO, TRUE, YES

_CODE = re.compile(r"^\d ?[:=.] (?=\D)")  # before its label, as in "0: No"
# Beside a plain no, a blank is a question that was not answered. So many are slips.
_STRAY_BLANKS = 0.02
# The share of a column's cells that may be words or negative numbers.
_STRAY_CELLS = 0.05
# How many columns make a sheet of items, if such a share of their cells says no: by themselves,
# beside fewer other columns, and beside any number. A table's own few flags keep both values.
_ALONE, _BESIDE_FEWER, _BESIDE_ANY = ((5, 0.6), (3, 0.7)), (5, 0.6), (8, 0.75)
_AMOUNTS = 8, 0.8  # the same for fractions, such as what was spent, beside other columns
_MAJORITY = 0.6  # the share from which the other columns are the fewer
_FEW_TO_JUDGE = 8  # rows that hold an item, and never more than one of it
_LARGEST_USUAL = 20  # quantity of an item


class _Kind(Enum):
    DIGITS = auto()  # 0 and 1, or true and false
    TICKS = auto()
    WORDS = auto()
    QUANTITIES = auto()
    FRACTIONS = auto()


class _Marks(NamedTuple):
    kind: _Kind
    amounts: np.ndarray  # by row; 0 for no
    n_unanswered: int
    tick: str | None = None  # if it is a word of its own
    letters: frozenset[str] = frozenset()  # its words of one letter, which may as well be codes

    @property
    def held(self) -> np.ndarray:
        return self.amounts[self.amounts > 0]

    @property
    def share_absent(self) -> float:
        return 1 - len(self.held) / len(self.amounts)


def _amounts(texts: list[str], item: Hashable) -> tuple[np.ndarray, list[str]]:
    """What each distinct text says, with NaN for a blank; and those that say nothing clear."""
    words, own = [_CODE.sub("", text.casefold()) for text in texts], str(item).casefold()
    has_yes = any(word in YES or word in TRUE for word in words)
    amounts, unclear = np.full(len(texts), np.nan), []
    for k, word in enumerate(words):
        if word in NO or word in FALSE or word in CROSSES:
            amounts[k] = word in CROSSES and not has_yes
        elif (value := number(word, ".")) is not None:
            amounts[k] = value
        elif word in YES or word in TRUE or word == own:
            amounts[k] = 1
        elif not is_gap(word):
            unclear.append(k)
    if len({words[k] for k in unclear}) == 1 and not (amounts > 0).any():  # a tick of its own
        is_plain = all(words[k] in ("0", "-") for k in np.flatnonzero(amounts == 0))
        amounts[unclear], unclear = (1, []) if is_plain else (np.nan, unclear)
    return amounts, [texts[k] for k in unclear]


def _marks(column: Profile) -> _Marks | None:
    cells, kind, tick = column.numbers, _Kind.DIGITS, None
    n_strays, words = 0, set[str]()
    if cells is None:
        if column.holds_lists or column.is_date or len(column.texts) > 100:
            return None
        amounts, unclear = _amounts(column.texts, column.name)
        cells = np.append(amounts, np.nan)[column.codes]
        n_strays = sum(column.counts[column.texts.index(text)] for text in unclear)
        words = {
            _CODE.sub("", text.casefold()) for text in column.texts if number(text, ".") is None
        }
        words = {word for word in words - TRUE - FALSE if not is_gap(word)}
        if words - set(map(str.casefold, unclear)):
            kind = _Kind.WORDS if words & (NO | CROSSES) and (cells == 0).any() else _Kind.TICKS
        if kind is _Kind.TICKS and not (unclear or words & (YES | CROSSES)):
            tick = column.texts[int(np.nanargmax(amounts))]
    blanks = np.isnan(cells)
    amounts = np.where(blanks, 0, cells)
    if len(np.unique(amounts)) == 2 and amounts.max() == 1:  # -1 or -99 may be its no
        amounts = amounts.clip(0)
    n_strays += int(np.count_nonzero(amounts < 0))
    n_held, n_above_one = np.count_nonzero(amounts > 0), np.count_nonzero(amounts > 1)
    if n_strays > max(_STRAY_CELLS * len(cells), len(cells) > 20) or np.isinf(amounts).any():
        return None
    if n_held == len(cells) > 3 and (n_above_one or kind is _Kind.TICKS):
        return None  # what every row has is a measurement, or a constant
    if (amounts % 1).any():
        kind = _Kind.FRACTIONS
    elif 4 * n_above_one > n_held:
        kind = _Kind.QUANTITIES
    letters = frozenset(word for word in words if len(word) == 1 and word.isascii())
    has_no = kind is not _Kind.TICKS and (cells == 0).any()
    return _Marks(kind, amounts, int(blanks.sum() * has_no), tick, letters)


def _without_total(found: dict[Any, _Marks]) -> dict[Any, _Marks]:
    """Less a column that adds up the others."""
    total = sum(one.amounts for one in found.values())
    n_held = sum((one.amounts > 0).astype(int) for one in found.values())
    return {
        name: one
        for name, one in found.items()
        if len(found) < 4
        or one.amounts.max() < 2
        or not (
            (2 * one.amounts == total).all() or (one.amounts == n_held - (one.amounts > 0)).all()
        )
    }


def _is_sheet(marks: Sequence[_Marks], fewest: int, least_absent: float) -> bool:
    """Whether there are enough columns, and enough of their cells say no."""
    varied = [one for one in marks if 0 < one.share_absent < 1]
    n_cells = sum(len(one.amounts) for one in marks)
    if len(varied) < fewest or sum(one.n_unanswered for one in marks) > _STRAY_BLANKS * n_cells:
        return False
    return sum(one.share_absent for one in varied) >= least_absent * len(varied)


def _are_one_hot(marks: Sequence[_Marks]) -> bool:
    """Digits and ticks are items however common, if there is nothing else."""
    if any(one.kind in (_Kind.WORDS, _Kind.FRACTIONS) for one in marks):
        return False
    n_held = sum(len(one.held) for one in marks)
    n_above_one = sum(int((one.held > 1).sum()) for one in marks)
    is_sparse = 5 * n_held <= sum(len(one.amounts) for one in marks)
    return (4 * n_above_one <= n_held or is_sparse) and _is_sheet(marks, 0, 0)


def _of_one_kind(found: dict[Any, _Marks], is_alone: bool) -> dict[Any, _Marks]:
    """A sheet's columns are alike. So among plain flags a count of children is no item."""
    n_fractions = sum(one.kind is _Kind.FRACTIONS for one in found.values())
    if n_fractions >= 0.8 * len(found) and (is_alone or _is_sheet([*found.values()], *_AMOUNTS)):
        return found
    whole = {name: one for name, one in found.items() if one.kind is not _Kind.FRACTIONS}
    n_plain = sum(len(one.held) >= _FEW_TO_JUDGE and one.held.max() == 1 for one in whole.values())
    if 2 * n_plain >= len(whole) or n_fractions:
        return {name: one for name, one in whole.items() if one.kind is not _Kind.QUANTITIES}
    has_singles = sum(1 in one.held for one in whole.values()) >= len(whole) / 2
    return {
        name: one
        for name, one in whole.items()
        if is_alone
        or one.kind is not _Kind.QUANTITIES
        or (one.share_absent >= 0.25 and np.median(one.held) <= _LARGEST_USUAL and has_singles)
    }


def find_flags(
    columns: Sequence[Profile], n_others: int, insist: bool, targets: Collection[str]
) -> dict[Any, Hashable]:
    """The columns that are flags, each with its item. `n_others` stand beside `columns`."""
    marked = {one.name: own for one in columns if (own := _marks(one)) is not None}
    n_using = Counter(letter for one in marked.values() for letter in one.letters)
    marked = {  # beside a sheet of 0 and 1, N and S are north and south
        name: one
        for name, one in marked.items()
        if all(n_using[letter] >= min(3, len(marked) / 2) for letter in one.letters)
    }
    if insist:
        numeric = {one.name: one.name for one in columns if is_numeric(one.sample)}
        return numeric | _items(marked)
    fractions = {name for name, one in marked.items() if one.kind is _Kind.FRACTIONS}
    if targets and not any(str(name) in targets for name in fractions):
        # How much there is may be what explains another column, and a flag would lose that.
        marked = {name: one for name, one in marked.items() if name not in fractions}
    found, n_ordinary = _without_total(marked), n_others + len(columns) - len(marked)
    if not n_ordinary and len(found) > 1 and _are_one_hot(list(found.values())):
        return _items(found)
    alike = _of_one_kind(found, is_alone=not n_ordinary)
    if not n_ordinary and len(alike) == len(found):
        return _items(found) if any(_is_sheet([*found.values()], *way) for way in _ALONE) else {}
    # Weka's "t" beside other columns keeps Weka's labels, such as "tea=t".
    texts = {one.name: one.texts for one in columns if one.name in alike and one.numbers is None}
    alike = {name: one for name, one in alike.items() if texts.get(name) != ["t"]}
    marks = list(alike.values())
    n_varied = sum(0 < one.share_absent < 1 for one in marks)
    are_most = n_varied >= _MAJORITY * (n_others + len(columns) - len(marks) + n_varied)
    return _items(alike) if _is_sheet(marks, *(_BESIDE_FEWER if are_most else _BESIDE_ANY)) else {}


def _items(found: Mapping[Any, _Marks]) -> dict[Any, Hashable]:
    """A column's item is its heading, unless its ticks spell a name that no other column's do."""
    n_columns = Counter(one.tick for one in found.values())
    return {
        name: one.tick if one.tick and n_columns[one.tick] == 1 and one.tick not in found else name
        for name, one in found.items()
    }


def flag_cells(series: pd.Series, item: Hashable) -> tuple[np.ndarray, np.ndarray, list[str]]:
    """The rows that hold the item, their amounts, and the cells that were taken for a no."""
    rows, strays = None, list[str]()
    if isinstance(series.dtype, pd.SparseDtype) and not series.dtype.fill_value > 0:
        rows, cells = series.array.sp_index.indices, series.array.sp_values.astype(float)
    elif is_numeric(series):
        cells = series.to_numpy(float, na_value=np.nan)
    else:
        codes, found = distinct_cells(series)
        texts = list(map(value_text, found))
        amounts, strays = _amounts(texts, item)
        cells, unclear = np.append(amounts, np.nan)[codes], set(strays)
        n_strays = np.count_nonzero(np.array([*(text in unclear for text in texts), False])[codes])
        if n_strays > max(2 * _STRAY_CELLS * len(cells), len(cells) > 20):
            raise ValueError(
                f"column {series.name!r} holds text such as {quoted(strays[0])}, so it is no flag"
            )
    if (cells == 0).any():
        strays += map(value_text, np.unique(cells[cells < 0]))
    held = cells > 0
    return np.flatnonzero(held) if rows is None else rows[held], cells[held], strays


def from_flags(
    frame: pd.DataFrame, items: Mapping[Any, Hashable], amounts: bool, notes: list[str]
) -> ItemRows:
    """`items` has each flag's column and its item."""
    rows, quantities, strays, held_items = [], [], [], []
    for name, series in frame.items():
        if name in items:
            held, own, odd = flag_cells(series, items[name])
            rows.append(held.astype(np.int32))
            quantities.append(own if amounts else np.empty(0))
            strays += [f"{quoted(text)} in {name}" for text in odd]
            held_items.append(items[name])
    if strays:
        notes.append(f"Taken as absent among the flags: {listed(strays, 6)}.")
    ids = np.arange(len(rows), dtype=np.int32).repeat([len(part) for part in rows])
    values = np.concatenate(quantities) if amounts else None
    return from_pairs(np.concatenate(rows), ids, len(frame), held_items, values)
