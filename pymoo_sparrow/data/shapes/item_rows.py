"""From baskets, matrices and cells to rows of item numbers."""

import re
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import chain, pairwise
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow.data.files.cells import common_spellings, value_text
from pymoo_sparrow.data.files.source import Profits

_WHOLE_NUMBER = re.compile(r"0|[1-9]\d{0,17}", re.ASCII)


class ItemRows(NamedTuple):
    """Rows in compressed form, and what their item numbers mean."""

    items: list[Hashable]
    row_start: np.ndarray
    row_items: np.ndarray
    values: np.ndarray | None = None  # beside `row_items`: amounts, if they were asked for
    row_names: pd.Index | None = None  # the baskets' ids, in the long shape
    rows_of_lines: np.ndarray | None = None  # each line's basket or -1, in the long shape

    @property
    def n_rows(self) -> int:
        return len(self.row_start) - 1

    def matrix(self, n_spare: int = 0) -> Any:
        """As SciPy's sparse rows, with so many empty columns after the items'."""
        from scipy.sparse import csr_array

        amounts = np.ones(len(self.row_items), bool) if self.values is None else self.values
        shape = self.n_rows, max(len(self.items) + n_spare, 1)
        return csr_array((amounts, self.row_items, self.row_start), shape=shape)

    def row_numbers(self) -> np.ndarray:
        """Beside `row_items`."""
        return np.arange(self.n_rows, dtype=np.int32).repeat(np.diff(self.row_start))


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
        if type(basket) not in (list, tuple, set, frozenset, Profits):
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
    if (entries.data < 0).any():
        raise ValueError("the matrix has negative values, so it is neither one-hot nor quantities")
    present = entries.data > 0
    n_rows, n_items = entries.shape
    own = entries.data[present].astype(float) if amounts else None
    return from_pairs(entries.row[present], entries.col[present], n_rows, list(range(n_items)), own)


def from_cells(
    rows: np.ndarray,
    codes: np.ndarray,
    cells: list[Any],
    n_rows: int,
    values: np.ndarray | None = None,
) -> ItemRows:
    """From pairs of a row and a place among some `cells` of a table."""
    # Padding by NaN has made whole numbers floats.
    items = [int(one) if isinstance(one, float) and one.is_integer() else one for one in cells]
    return respelled(from_pairs(rows, codes, n_rows, items, values))


def respelled(rows: ItemRows, as_numbers: bool = False) -> ItemRows:
    """With one spelling of each item, in natural order. `as_numbers`: if all spell whole ones."""
    levels: list[Any] = rows.items
    if any(isinstance(level, str) for level in levels):
        counts = np.bincount(rows.row_items, minlength=len(levels)).tolist()
        levels = common_spellings(list(map(value_text, levels)), counts)
        if as_numbers and all(map(_WHOLE_NUMBER.fullmatch, levels)):
            levels = list(map(int, levels))
    numbers, items = number_items(np.fromiter(levels, object, len(levels)))
    if items == rows.items:
        return rows._replace(items=items)
    return from_pairs(rows.row_numbers(), numbers[rows.row_items], rows.n_rows, items, rows.values)


def side_by_side(parts: Sequence[ItemRows]) -> ItemRows:
    """The same rows' items from several sources. One that is in two of them is one item."""
    if len(parts) == 1:
        return parts[0]
    place: dict[Hashable, int] = {}
    numbers = [
        np.array([place.setdefault(one, len(place)) for one in part.items], int) for part in parts
    ]
    values = None
    if any(part.values is not None for part in parts):
        own = (np.ones(len(one.row_items)) if one.values is None else one.values for one in parts)
        values = np.concatenate(list(own))
    return from_pairs(
        np.concatenate([part.row_numbers() for part in parts]),
        np.concatenate([own[part.row_items] for own, part in zip(numbers, parts, strict=True)]),
        parts[0].n_rows,
        list(place),
        values,
    )


def pick_items(
    rows: ItemRows, items: list[Hashable], held: np.ndarray, lacked: np.ndarray
) -> ItemRows:
    """The same rows with other `items`: for holding each of `held`, then for lacking `lacked`.

    Those are item numbers of `rows`, or -1 for an item that no row holds.
    """
    matrix = rows.matrix(n_spare=1)  # -1 picks the spare column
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
