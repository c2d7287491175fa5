"""From baskets, matrices and flags to rows of item numbers."""

from collections.abc import Hashable, Iterable, Mapping
from itertools import chain, pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class ItemRows(NamedTuple):
    """Rows in compressed form, and what their item numbers mean."""

    items: list[Hashable]
    row_start: np.ndarray
    row_items: np.ndarray
    values: np.ndarray | None = None  # beside `row_items`: amounts, if they were asked for
    row_names: pd.Index | None = None  # the baskets' ids, in the long shape
    rows_of_lines: np.ndarray | None = None  # each line's basket or -1, in the long shape
    long_form: dict[str, Any] | None = None  # the options `id` and `item`, as they were settled

    @property
    def n_rows(self) -> int:
        return len(self.row_start) - 1


def natural_order(item: Any) -> tuple[int, Any]:
    """A sort key for any mix of items, so that nothing depends on row order or the hash seed."""
    if isinstance(item, Real):
        return 0, item
    return (1, item) if isinstance(item, str) else (2, repr(item))


def from_pairs(
    rows: np.ndarray,
    ids: np.ndarray,
    n_rows: int,
    items: list[Hashable],
    values: np.ndarray | None = None,
) -> ItemRows:
    """From (row, item number) pairs in any order, where -1 is none. A repeat counts once.

    The `values` of repeats add up.
    """
    from scipy.sparse import coo_array

    if len(ids) and min(ids.min(), rows.min()) < 0:
        real = (ids >= 0) & (rows >= 0)
        rows, ids, values = rows[real], ids[real], None if values is None else values[real]
    cells = np.ones(len(ids), bool) if values is None else values
    places = rows.astype(np.int32, copy=False), ids.astype(np.int32, copy=False)
    matrix = coo_array((cells, places), shape=(n_rows, max(len(items), 1))).tocsr()
    summed = None if values is None else matrix.data
    return ItemRows(items, matrix.indptr.astype(np.int64), matrix.indices, summed)


def number_items(values: Any) -> tuple[np.ndarray, list[Hashable]]:
    """Each value's item number (-1 for None, NaN and blanks), and the items in natural order."""
    try:
        codes, found = pd.factorize(values)
    except TypeError as error:
        raise TypeError(f"an item must be hashable, like a string or a number ({error})") from None
    distinct = [item.item() if isinstance(item, np.generic) else item for item in found.tolist()]
    real = [k for k, item in enumerate(distinct) if not isinstance(item, str) or item.strip()]
    real.sort(key=lambda k: natural_order(distinct[k]))
    mapping = np.full(len(distinct) + 1, -1, np.int32)
    mapping[real] = np.arange(len(real))
    return mapping[codes], [distinct[k] for k in real]


def from_baskets(baskets: Iterable[Any], amounts: bool = False) -> ItemRows:
    """A basket that is a dict gives each item's amount; an amount of zero or less is no item."""
    listed = []
    for k, basket in enumerate(baskets):
        if type(basket) not in (list, tuple, set, frozenset):
            if isinstance(basket, str | bytes) or not isinstance(basket, Iterable):
                raise TypeError(
                    f"basket {k} is {basket!r:.40}, not a list of items; "
                    "write baskets as [['tea', 'jam'], ['tea']]"
                )
            if isinstance(basket, Mapping):
                basket = {item: amount for item, amount in basket.items() if amount > 0}
            else:
                basket = list(basket)
        listed.append(basket)
    lengths = np.fromiter(map(len, listed), np.int64, len(listed))
    values = np.fromiter(chain.from_iterable(listed), object, lengths.sum())
    ids, items = number_items(values)
    del values
    own = None
    if amounts:
        parts = (one.values() if isinstance(one, dict) else [1.0] * len(one) for one in listed)
        own = np.fromiter(chain.from_iterable(parts), float, len(ids))
    return from_pairs(
        np.arange(len(listed), dtype=np.int32).repeat(lengths), ids, len(listed), items, own
    )


def from_sparse(matrix: Any, amounts: bool = False) -> ItemRows:
    """From a SciPy matrix: column numbers are the items."""
    entries = matrix.tocoo()
    _refuse_negative(entries.data, "the matrix")
    present = entries.data > 0
    n_rows, n_items = entries.shape
    own = entries.data[present].astype(float) if amounts else None
    return from_pairs(entries.row[present], entries.col[present], n_rows, list(range(n_items)), own)


def _refuse_negative(values: np.ndarray, where: str) -> None:
    if (values < 0).any():
        raise ValueError(f"{where} has negative values, so it is neither one-hot nor quantities")


def stored_cells(values: pd.Series) -> tuple[np.ndarray | None, np.ndarray]:
    """A numeric column's cells as floats; for a sparse one, only those stored, and their rows."""
    if isinstance(values.dtype, pd.SparseDtype) and not values.dtype.fill_value > 0:
        return values.array.sp_index.indices, values.array.sp_values.astype(float)
    return None, values.to_numpy(dtype=float, na_value=np.nan)


def from_one_hot(frame: pd.DataFrame, amounts: bool = False) -> ItemRows:
    """From flags or quantities: column names are the items."""
    rows, quantities = [], []
    for name, values in frame.items():
        try:
            stored, cells = stored_cells(values)
        except (TypeError, ValueError):
            raise ValueError(f"column {name!r} holds text, so the table is not one-hot") from None
        _refuse_negative(cells, f"column {name!r}")
        rows.append(np.flatnonzero(cells > 0) if stored is None else stored[cells > 0])
        quantities.append(cells[cells > 0] if amounts else cells[:0].copy())
    ids = np.arange(len(rows)).repeat([len(part) for part in rows])
    own = np.concatenate(quantities) if amounts else None
    return from_pairs(np.concatenate(rows), ids, len(frame), frame.columns.tolist(), own)


def pick_items(
    rows: ItemRows, items: list[Hashable], held: np.ndarray, lacked: np.ndarray
) -> ItemRows:
    """The same rows with other `items`: for holding each of `held`, then for lacking `lacked`.

    Those are item numbers of `rows`, or -1 for an item that no row holds.
    """
    from scipy.sparse import csr_array

    amounts = np.ones(len(rows.row_items), bool) if rows.values is None else rows.values
    shape = rows.n_rows, len(rows.items) + 1  # -1 picks the spare, empty column
    matrix = csr_array((amounts, rows.row_items, rows.row_start), shape=shape)
    kept, holders = matrix[:, held].tocoo(), matrix[:, lacked].tocsc()
    lacking = [
        np.delete(np.arange(rows.n_rows), holders.indices[start:end])
        for start, end in pairwise(holders.indptr)
    ]
    ids = np.arange(len(held), len(items)).repeat(np.array(list(map(len, lacking)), int))
    values = None if rows.values is None else np.pad(kept.data, (0, len(ids)))
    picked = from_pairs(
        np.concatenate([kept.row, *lacking]), np.append(kept.col, ids), rows.n_rows, items, values
    )
    return rows._replace(
        items=items, row_start=picked.row_start, row_items=picked.row_items, values=picked.values
    )
