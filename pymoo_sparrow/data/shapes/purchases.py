"""From lines of baskets to the baskets, without what was returned or cancelled."""

from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.names import listed
from pymoo_sparrow.data.shapes.identifiers import words_of
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_cells, from_pairs
from pymoo_sparrow.data.shapes.lists import from_lists
from pymoo_sparrow.data.shapes.long_form import LongForm, filled_down
from pymoo_sparrow.data.shapes.profiles import distinct_cells, is_numeric
from pymoo_sparrow.data.shapes.words import QUANTITY, SIGNED, TAKINGS, UNDONE

_MOST_STATUSES = 20


def _looks_like_quantities(numbers: np.ndarray) -> bool:
    """Whole numbers, of which 1 is common, some are negative and few are 0."""
    sold = numbers[numbers > 0]
    if (
        not 0 < np.count_nonzero(numbers < 0) < len(sold)
        or (numbers[np.isfinite(numbers)] % 1).any()
    ):
        return False
    return (sold == 1).mean() > 0.1 and (numbers == 0).mean() < 0.02


def _quantity_column(others: pd.DataFrame) -> Any:
    """The column whose sign tells a return from a sale, if there is one."""
    numeric = [
        name for name, series in others.items() if is_numeric(series) and series.dtype.kind != "b"
    ]
    numeric = [name for name in numeric if SIGNED.isdisjoint(words_of(name))]
    numbers = {name: others[name].to_numpy(float, na_value=np.nan) for name in numeric}
    named = [name for name in numeric if QUANTITY.search(str(name).casefold())]
    named = [name for name in named if 2 * np.count_nonzero(numbers[name] == 0) < len(others)]
    found = named or [name for name in numeric if _looks_like_quantities(numbers[name])]
    takings = (name for name in numeric if not TAKINGS.isdisjoint(words_of(name)))
    return next(iter(found or [name for name in takings if (numbers[name] < 0).any()]), None)


def _undone_lines(others: pd.DataFrame, notes: list[str]) -> np.ndarray:
    """Those whose status says so, or that are marked in a column such as "cancelled"."""
    undone = np.zeros(len(others), bool)
    for name, series in others.items():
        is_mark = bool(UNDONE.fullmatch(" ".join(words_of(name)).removeprefix("is ")))
        if not is_mark and series.dtype.kind != "O":
            continue
        try:
            codes, found = distinct_cells(series)
        except (TypeError, NotImplementedError):
            continue
        texts = (
            [value_text(one).casefold() for one in found] if len(found) <= _MOST_STATUSES else []
        )
        says = [
            text in ("1", "true", "yes", "y") if is_mark else UNDONE.fullmatch(text)
            for text in texts
        ]
        if any(says) and not (lines := np.array([*map(bool, says), False])[codes]).all():
            undone |= lines
            notes.append(
                f"Left out {lines.sum():,} line(s) that {name} marks as cancelled or returned; "
                f"{setting('ignore', name)} keeps them."
            )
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
    undone, net = _undone_lines(others, notes), None
    if factors:
        net, cause = _worth(frame, factors), "of no positive worth, such as returns"
    elif (quantity := _quantity_column(others)) is not None:
        net = others[quantity].to_numpy(float, na_value=1.0)
        net = np.where(np.isnan(net), 1.0, net)
        cause = f"with no positive {quantity}, as returns; {setting('ignore', quantity)} keeps them"
    if net is not None and (n_returns := np.count_nonzero(net <= 0)):
        notes.append(f"Left out {n_returns:,} line(s) {cause}.")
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
