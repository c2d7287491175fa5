"""Columns that are only places: a basket's first item, its second, and so on."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow.data.files.cells import is_gap, value_text
from pymoo_sparrow.data.shapes.identifiers import FEW_ROWS, is_count, is_named_like_item
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_cells
from pymoo_sparrow.data.shapes.profiles import Profile, distinct_cells

_SHARED = 0.2  # of a slot's items, that earlier slots have too
_MOST_WITH_REPEATS, _MOST_WITH_HOLES = 0.34, 0.05  # shares of the rows


class Slots(NamedTuple):
    columns: list[Profile]
    padding: str | None  # a word that fills the empty ones, besides the usual signs of a gap
    sizes: np.ndarray  # of the sample's baskets


def stem_of(name: Any) -> str | None:
    """ "item" for "Item 3"; None for a heading without a number."""
    text = str(name)
    return text.rstrip("0123456789").casefold() if text[-1:].isdigit() else None


def _items_of(column: Profile) -> np.ndarray:
    return np.array(
        [*("" if is_gap(text) else text.casefold() for text in column.texts), ""], object
    )


def _runs(columns: Sequence[Profile]) -> Iterator[list[Profile]]:
    """Of neighbours that share their values, or that thin out to the right."""
    run: list[Profile] = []
    known: set[str] = set()
    before = np.ones(columns[0].n_rows, bool)
    for column in columns:
        items = _items_of(column)
        filled = items.astype(bool)[column.codes]
        n_known = column.counts[np.array([item in known for item in items[:-1]], bool)].sum()
        thins_out = not before.all() and not (filled > before).any()
        is_alike = bool(run) and (column.is_text == run[0].is_text or not filled.any())
        if not (is_alike and (n_known >= _SHARED * filled.sum() or thins_out)):
            yield run
            run, known = [], set()
        run.append(column)
        known.update(filter(None, items))
        before = filled
    yield run


def _grid(run: list[Profile]) -> tuple[np.ndarray, str | None]:
    """The cells as item numbers, with -1 for padding; and the padding, if it is a word."""
    items = list(map(_items_of, run))
    numbers, found = pd.factorize(np.concatenate([np.array([""], object), *items]))
    own = np.split(numbers[1:] - 1, np.cumsum(list(map(len, items)))[:-1])
    grid = np.column_stack([mapping[one.codes] for mapping, one in zip(own, run, strict=True)])
    last = int(np.bincount(grid[:, -1] + 1).argmax()) - 1
    is_last = grid == last
    only_trails = last >= 0 and not (is_last[:, :-1] > is_last[:, 1:]).any()
    if only_trails and (found[last + 1] in ("0", "-1") or is_last[:, -2].mean() > 0.1):
        return np.where(is_last, -1, grid), found[last + 1]
    return grid, None


def _n_with_repeats(grid: np.ndarray) -> int:
    ordered = np.sort(grid, axis=1)
    return int(((ordered[:, 1:] == ordered[:, :-1]) & (ordered[:, 1:] >= 0)).any(axis=1).sum())


def _avoids_repeats(grid: np.ndarray) -> bool:
    """Whether rows repeat an item far less often than independent columns would."""
    shifted = np.column_stack([np.roll(cells, 7 * k) for k, cells in enumerate(grid.T)])
    return _n_with_repeats(shifted) >= 8 + 4 * _n_with_repeats(grid)


def _are_slots(run: list[Profile], grid: np.ndarray, nameless: bool, is_alone: bool) -> bool:
    filled, stems = grid >= 0, {stem_of(one.name) for one in run}
    n_rows, is_text = len(grid), run[0].is_text
    if _n_with_repeats(grid) > _MOST_WITH_REPEATS * n_rows or not filled.any():
        return False
    is_numbered = len(stems) == 1 and None not in stems
    is_unnamed = (
        nameless or stems == {""} or {stem_of(one.name) for one in run[1:]} == {"unnamed: "}
    )
    is_stairs = (filled[:, 1:] > filled[:, :-1]).any(axis=1).mean() <= _MOST_WITH_HOLES
    is_padded, n_items = not filled.all(), len(np.unique(grid[filled]))
    if n_items < min(3, n_rows) or not (is_stairs or (is_text and (is_numbered or is_unnamed))):
        return False
    if is_numbered and is_named_like_item(run[0].name):
        return is_alone or is_text
    later = grid[:, 1:][filled[:, 1:]]
    is_shared = len(later) > 0 and bool(np.isin(later, grid[:, 0]).mean() > _SHARED)
    if is_alone and is_unnamed and is_text:
        return is_shared or (n_rows < FEW_ROWS and bool(is_stairs))
    # Measurements of people who drop out also thin to the right; but they repeat by chance.
    may_be_items = is_unnamed or _avoids_repeats(grid)
    if is_padded and is_stairs and (is_alone or len(run) > 2):
        return is_shared and (may_be_items or (is_text and n_items > len(run) and is_numbered))
    return is_shared and is_text and is_numbered and is_alone and may_be_items


def _as_slots(run: list[Profile]) -> tuple[Slots, np.ndarray]:
    """Among items that are numbers, their count may pass for one."""
    grid, padding = _grid(run)
    for k in (0, len(run) - 1) if len(run) > 2 else ():
        if is_count(run[k].numbers, [np.delete(grid >= 0, k, axis=1).sum(axis=1)]):
            return _as_slots(run[:k] + run[k + 1 :])
    return Slots(run, padding, (grid >= 0).sum(axis=1)), grid


def _candidates(columns: Sequence[Profile]) -> Iterator[list[Profile]]:
    """Runs among columns of one numbered heading, and then among all."""
    by_stem: dict[str | None, list[Profile]] = {}
    for column in columns:
        by_stem.setdefault(stem_of(column.name), []).append(column)
    groups = [group for stem, group in by_stem.items() if stem is not None and len(group) > 1]
    for group in groups:
        is_uniform = len({one.is_text for one in group if _items_of(one).any()}) == 1
        # A few rows may not show that their columns share items.
        if is_uniform and (group[0].n_rows < FEW_ROWS or is_named_like_item(group[0].name)):
            yield group
        yield from _runs(group)
    if len(by_stem) > 1 or not groups:
        yield from _runs(columns)


def find_slots(
    columns: Sequence[Profile], n_others: int, nameless: bool, insist: bool
) -> Slots | None:
    """`n_others` stand beside `columns`."""
    able = [one for one in columns if one.is_whole or not (one.numbers is not None or one.is_date)]
    are_flags = all(one.numbers is not None and not (one.numbers > 1).any() for one in able)
    found = []
    for run in () if are_flags else _candidates(able):
        if len(run) > 1:
            slots, grid = _as_slots(run)
            taken = set(slots.columns)
            rest = (one for one in columns if one not in taken)
            is_alone = not n_others and all(is_count(one.numbers, [slots.sizes]) for one in rest)
            if _are_slots(slots.columns, grid, nameless, is_alone or insist):
                found.append(slots)
    if found:
        return max(found, key=lambda slots: len(slots.columns))
    if insist and len(columns) == 1:
        return Slots(list(columns), None, np.ones(columns[0].n_rows))
    return _as_slots(list(columns))[0] if insist and columns else None


def from_slots(frame: pd.DataFrame, padding: str | None) -> ItemRows:
    rows, places, cells = [], [], dict[Any, int]()
    for _, series in frame.items():
        codes, found = distinct_cells(series)
        is_item = (
            not is_gap(text) and text.casefold() != padding for text in map(value_text, found)
        )
        pairs = zip(found, is_item, strict=True)
        own = [cells.setdefault(cell, len(cells)) if counts else -1 for cell, counts in pairs]
        codes = np.array([*own, -1], np.int32)[codes]
        rows.append(np.flatnonzero(codes >= 0))
        places.append(codes[rows[-1]])
    return from_cells(np.concatenate(rows), np.concatenate(places), list(cells), len(frame))
