"""Items that say "not X"."""

from typing import Any

import numpy as np

from pymoo_sparrow.data.items import ItemRows, from_pairs
from pymoo_sparrow.data.reading import as_names, matching

PREFIX = "not "
# "Not X" is nearly always true of a rare X, so only common items are negated unless named.
LEAST_SUPPORT, MOST_NEGATED = 0.05, 100


def _chosen(rows: ItemRows, names: Any, eligible: np.ndarray) -> np.ndarray:
    n_rows, n_items = len(rows.row_start) - 1, len(rows.items)
    if names is True:
        sizes = np.bincount(rows.row_items, minlength=n_items)
        # In a column of two values, "not one" is just the other.
        useful = eligible & (np.bincount(rows.column_of)[rows.column_of] != 2)
        useful &= (sizes >= LEAST_SUPPORT * n_rows) & (sizes < n_rows)
        return np.sort(
            np.flatnonzero(useful)[np.argsort(-sizes[useful], kind="stable")[:MOST_NEGATED]]
        )
    chosen = np.zeros(n_items, bool)
    for name in as_names(names):
        columns = [rows.column_names.index(one) for one in matching(name, rows.column_names)]
        named = np.isin(rows.column_of, columns)
        named[[rows.items.index(item) for item in matching(name, rows.items)]] = True
        if not (named & eligible).any():
            raise ValueError(f"negate: the data has no item or categorical column {name!r}")
        chosen |= named & eligible
    return np.flatnonzero(chosen)


def with_negations(rows: ItemRows, names: Any, categorical: list[str]) -> ItemRows:
    """Append the negated items. A table's row with a missing value holds neither X nor not X."""
    columns = [rows.column_names.index(name) for name in categorical]
    eligible = np.isin(rows.column_of, columns) | (not rows.column_names)
    n_rows, chosen = len(rows.row_start) - 1, _chosen(rows, names, eligible)
    row_of = np.arange(n_rows, dtype=np.int32).repeat(np.diff(rows.row_start))
    holders: list[np.ndarray] = [row_of]
    ids = [rows.row_items]
    for number, item in enumerate(chosen, len(rows.items)):
        lacking = np.full(n_rows, not rows.column_names)
        if rows.column_names:
            lacking[row_of[rows.column_of[rows.row_items] == rows.column_of[item]]] = True
        lacking[row_of[rows.row_items == item]] = False
        holders.append(np.flatnonzero(lacking))
        ids.append(np.full(len(holders[-1]), number))
    labels = [*rows.items, *(f"{PREFIX}{rows.items[item]}" for item in chosen)]
    values = rows.values
    if values is not None:
        values = np.pad(values, (0, sum(map(len, ids[1:]))))
    merged = from_pairs(np.concatenate(holders), np.concatenate(ids), n_rows, labels, values)
    return merged._replace(
        column_of=np.append(rows.column_of, rows.column_of[chosen]),
        column_names=rows.column_names,
        row_names=rows.row_names,
    )
