"""From lines of baskets to the baskets, without what was returned or cancelled."""

import re
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import advised, option, setting
from pymoo_sparrow.data.files.cells import number, value_text
from pymoo_sparrow.data.names import listed
from pymoo_sparrow.data.shapes.identifiers import words_of
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_cells, from_pairs
from pymoo_sparrow.data.shapes.lists import from_lists
from pymoo_sparrow.data.shapes.long_form import LongForm, filled_down
from pymoo_sparrow.data.shapes.profiles import distinct_cells, is_numeric
from pymoo_sparrow.data.shapes.words import QUANTITY, SIGNED, TAKINGS, TRUE, UNDONE, YES

_MOST_STATUSES, _STRAY_WORDS = 20, 0.05


def _looks_like_quantities(numbers: np.ndarray) -> bool:
    """Whole numbers, of which 1 is common, few are negative and hardly any are 0."""
    sold, n_negative = numbers[numbers > 0], np.count_nonzero(numbers < 0)
    if not 0 < n_negative <= len(sold) / 4 or (numbers[np.isfinite(numbers)] % 1).any():
        return False
    return (sold == 1).mean() > 0.1 and (numbers == 0).mean() < 0.02


def _numbers(series: pd.Series) -> np.ndarray | None:
    """With NaN for a stray word; None if it holds no numbers. "1-" is -1, as SAP writes it."""
    if is_numeric(series):
        return None if series.dtype.kind == "b" else series.to_numpy(float, na_value=np.nan)
    try:
        codes, found = distinct_cells(series)
    except TypeError, NotImplementedError:
        return None
    texts = (re.sub(r"^(.*\d)-$", r"-\1", value_text(cell)) for cell in found)
    numbers = np.array([*(number(text, ".") for text in texts), None], float)[codes]
    return numbers if np.isnan(numbers[codes >= 0]).mean() < _STRAY_WORDS else None


def _quantities(others: pd.DataFrame) -> tuple[Any, np.ndarray] | None:
    """The column whose sign tells a return from a sale, if there is one."""
    found = []
    for name, series in others.items():
        words, is_named = words_of(name), bool(QUANTITY.search(str(name).casefold()))
        is_takings = not TAKINGS.isdisjoint(words)
        if not (is_named or is_takings or is_numeric(series)) or not SIGNED.isdisjoint(words):
            continue
        if (numbers := _numbers(series)) is not None:
            n_negative, n_sold = np.count_nonzero(numbers < 0), np.count_nonzero(numbers > 0)
            signs = is_named and 2 * n_sold >= len(numbers), _looks_like_quantities(numbers)
            found.append(((*signs, is_takings and 0 < n_negative < n_sold), name, numbers))
    best = max(found, key=lambda one: one[0], default=None)
    return best[1:] if best and any(best[0]) else None


def _says_undone(name: Any, texts: list[str]) -> list[bool]:
    """For a status, or for a mark in a column such as "cancelled"."""
    if UNDONE.fullmatch(" ".join(words_of(name)).removeprefix("is ")):
        return [text in YES or text in TRUE or text == "1" for text in texts]
    of_customers = "return" if "new" in texts else None
    return [text != of_customers and bool(UNDONE.fullmatch(text)) for text in texts]


def _undone_lines(others: pd.DataFrame, rows: np.ndarray, notes: list[str]) -> np.ndarray:
    """`rows` has each line's basket."""
    undone = np.zeros(len(others), bool)
    for name, series in others.items():
        if series.dtype.kind != "O" and not any(_says_undone(name, ["1"])):
            continue
        try:
            codes, found = distinct_cells(series)
        except TypeError, NotImplementedError:
            continue
        texts = [value_text(one).casefold() for one in found[: _MOST_STATUSES + 1]]
        if len(found) > _MOST_STATUSES or not any(says := _says_undone(name, texts)):
            continue
        lines, stated = np.array([*says, False])[codes], rows[codes >= 0]
        if not all(says) and len(np.unique(stated)) == len(stated):  # on a basket's first line
            lines = np.isin(rows, rows[lines])
        if not lines.all():
            undone |= lines
            fact = f"Left out {lines.sum():,} line(s) that {name} marks as cancelled or returned"
            notes.append(advised(fact, f"{setting('ignore', name)} keeps them"))
    return undone


def _worth(frame: pd.DataFrame, factors: list[Any]) -> np.ndarray:
    """The product, which is negative if any factor is, and 0 if one is missing."""
    if not all(is_numeric(frame[name]) for name in factors):
        raise ValueError(f"{option('utility')}: {listed(factors)} must hold numbers")
    numbers = np.nan_to_num(frame[factors].to_numpy(float, na_value=np.nan))
    return np.abs(numbers).prod(axis=1) * np.where((numbers < 0).any(axis=1), -1, 1)


def from_long(
    frame: pd.DataFrame, form: LongForm, sep: str | None, factors: list[Any], notes: list[str]
) -> ItemRows:
    """`sep` is for an item column that lists several. A line's worth is its `factors`' product."""
    ids = [filled_down(frame[name]) for name in form.ids]
    if any(own.count() > frame[own.name].count() for own in ids):
        notes.append(f"A line with no {' or '.join(map(str, form.ids))} has the one above it.")
    groups = frame.groupby(ids, sort=False, observed=True)
    rows = groups.ngroup().fillna(-1).to_numpy(np.int64)
    if n_lost := np.count_nonzero(rows < 0):
        notes.append(f"Left out {n_lost:,} line(s) with no {' or '.join(map(str, form.ids))}.")
    others = frame.drop(columns=[*form.ids, form.item])
    undone, net = _undone_lines(others, rows, notes), None
    if factors:
        net = _worth(frame, factors)
        if n_returns := np.count_nonzero(net <= 0):
            notes.append(f"Left out {n_returns:,} line(s) of no positive worth, such as returns.")
    elif (quantities := _quantities(others)) is not None:
        name, net = quantities[0], np.nan_to_num(quantities[1], nan=1.0)
        if n_returns := np.count_nonzero(net <= 0):
            fact = f"Left out {n_returns:,} line(s) with no positive {name}, as returns"
            notes.append(advised(fact, f"{setting('ignore', name)} keeps them"))
    net = np.where(undone, 0.0, 1.0 if net is None else net)
    baskets = _net_of_returns(_by_basket(frame[form.item], sep, rows, groups.ngroups, net))
    # A basket goes if it had lines of items, and none of them stands.
    was_undone = np.bincount(rows[(rows >= 0) & (net <= 0)], minlength=groups.ngroups) > 0
    kept = ~was_undone | (np.diff(baskets.row_start) > 0)
    if not kept.all():
        notes.append(f"Left out {np.count_nonzero(~kept):,} basket(s) in which nothing was bought.")
    return baskets._replace(
        row_start=baskets.row_start[np.append(kept, True)],
        values=baskets.values if factors else None,
        row_names=groups.size().index[kept],
        rows_of_lines=np.append(np.where(kept, kept.cumsum() - 1, -1), -1)[rows],
    )


def _by_basket(
    items: pd.Series, sep: str | None, rows: np.ndarray, n_rows: int, net: np.ndarray
) -> ItemRows:
    if sep is None:
        codes, found = distinct_cells(items)
        return from_cells(rows, codes, found, n_rows, net)
    lines = from_lists(items, sep)
    of_item = lines.row_numbers()
    return from_pairs(rows[of_item], lines.row_items, n_rows, lines.items, net[of_item])


def _net_of_returns(baskets: ItemRows) -> ItemRows:
    """Without an item that a basket gave back, nor one that no basket kept."""
    assert baskets.values is not None
    if (bought := baskets.values > 0).all():
        return baskets
    used, numbers = np.unique(baskets.row_items[bought], return_inverse=True)
    items = [baskets.items[k] for k in used.tolist()]
    return from_pairs(
        baskets.row_numbers()[bought], numbers, baskets.n_rows, items, baskets.values[bought]
    )
