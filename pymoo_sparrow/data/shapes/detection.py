"""Which shape a DataFrame has: a mixed table, one-hot, padded baskets or long form."""

import re
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files.layout import are_numbered
from pymoo_sparrow.data.files.source import AmbiguousData
from pymoo_sparrow.data.names import find_columns, listed
from pymoo_sparrow.data.shapes.item_rows import stored_cells
from pymoo_sparrow.options.data import Reading

# Rows from which a shape is judged.
_SAMPLE = 5000
_STRAY_BLANKS = 0.02  # the share of cells that may be blank among flags that also have zeros
_ID_WORDS = {"id", "no", "nr", "num", "number", "key", "index", "idx", "uuid", "tid", "unnamed"}
_BASKET_WORDS = {"order", "invoice", "transaction", "basket", "cart", "receipt", "bill", "session"}
_BASKET_WORDS |= {"member", "customer", "user", "tid", "id", "visit"}
_ITEM_WORDS = {"item", "product", "article", "sku", "description", "stock"}


def words_of(name: Any) -> list[str]:
    """'InvoiceNo' and 'invoice_no' both give ['invoice', 'no']."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", str(name))]


def is_named_like_id(name: Any) -> bool:
    words = words_of(name)
    return bool(words) and (words[-1] in _ID_WORDS or words[0] == "id" or str(name) == "#")


def row_labels(frame: pd.DataFrame) -> list[Any]:
    """Leading columns that only label the rows: a saved index, an order number, a name."""
    labels = []
    for name in frame.columns[: min(2, frame.shape[1] - 2)]:
        values = frame[name]
        labelled = is_named_like_id(name) or _BASKET_WORDS & set(words_of(name))
        if not (labelled or (len(frame) > 20 and not types.is_numeric_dtype(values))):
            break
        if values.dtype == bool or not values.astype(str).is_unique:
            break
        labels.append(name)
    return labels


def _is_one_hot(frame: pd.DataFrame) -> bool:
    """Flags; or whole quantities, if nearly all cells are 0 or nearly all the others are 1."""
    n_filled = n_above_one = n_unanswered = 0
    for _, values in frame.items():
        if not types.is_numeric_dtype(values) or types.is_complex_dtype(values):
            return False
        cells = stored_cells(values)[1]
        if (cells == 0).any():  # beside a plain no, a blank is no absence
            n_unanswered += int(np.count_nonzero(np.isnan(cells)))
        cells = cells[(cells != 0) & ~np.isnan(cells)]
        if (cells < 0).any() or (cells != np.floor(cells)).any():
            return False
        n_filled += len(cells)
        n_above_one += int(np.count_nonzero(cells > 1))
        if len(cells) == len(frame) > 3 and (cells > 1).any():
            return False  # a quantity that every row has is a measurement
    if n_unanswered > _STRAY_BLANKS * frame.size:
        return False
    return 4 * n_above_one <= n_filled or 5 * n_filled <= frame.size


def item_cells(frame: pd.DataFrame) -> np.ndarray:
    """The cells as items: stripped, None for blanks, and ids whole again after padding by NaN."""
    columns = []
    for _, values in frame.items():
        codes, found = pd.factorize(values)
        levels = np.full(len(found) + 1, None, dtype=object)
        for k, value in enumerate(found.tolist()):
            whole = isinstance(value, float) and value.is_integer()
            levels[k] = (
                int(value) if whole else value.strip() or None if isinstance(value, str) else value
            )
        columns.append(levels[codes])
    return np.column_stack(columns)


def _has_basket_columns(frame: pd.DataFrame) -> bool:
    """Nameless columns of one vocabulary, filled from the left, with few repeats in a row."""
    names = [str(name) for name in frame.columns]
    if len(names) < 2 or not are_numbered(names):
        return False
    named_items = bool(_ITEM_WORDS & set(words_of(names[0])))
    if not (named_items or names[0].isdigit() or frame.attrs.get("nameless")):
        return False
    cells = item_cells(frame.head(_SAMPLE))
    present = pd.notna(cells)
    kinds = set(map(type, cells[present]))
    if kinds not in ({str}, {int}) or (present[:, 1:] > present[:, :-1]).any():
        return False
    distinct = np.array([len(set(row[mask])) for row, mask in zip(cells, present, strict=True)])
    if (distinct < present.sum(axis=1)).mean() > 0.34:
        return False
    later = cells[:, 1:][present[:, 1:]]
    shared = pd.Series(later).isin(set(cells[:, 0])).mean() > 0.2
    padded = not present.all()
    return named_items or (shared and padded) or (kinds == {str} and (shared or len(frame) < 20))


def list_column(frame: pd.DataFrame) -> Any:
    """The name of a column that holds each row's basket, as a list or as text with commas."""
    name = frame.columns[-1]
    if frame.shape[1] > 2 or (frame.shape[1] == 2 and not frame.iloc[:, 0].astype(str).is_unique):
        return None
    cells = frame[name].head(_SAMPLE).dropna().tolist()
    if cells and all(types.is_list_like(cell) for cell in cells):
        return name
    with_commas = sum(isinstance(cell, str) and "," in cell for cell in cells)
    return name if 3 * with_commas > len(cells) else None


def _long_columns(frame: pd.DataFrame) -> tuple[Any, Any] | None:
    """The id and item columns, if the frame looks like one line per purchase."""

    def best(vocabulary: set[str], skip: Any = None) -> Any:
        named = [n for n in frame.columns if n != skip and vocabulary & set(words_of(n))]
        return next((n for n in named if not frame[n].is_unique), None)

    item = best(_ITEM_WORDS)
    basket = best(_BASKET_WORDS, skip=item)
    if item is not None and basket is not None:
        per_basket = len(frame) / frame[basket].nunique()
        if frame.shape[1] == 2 or (per_basket > 1.2 and frame[basket].nunique() > 20):
            return basket, item
    if frame.shape[1] == 2 and not types.is_float_dtype(frame.iloc[:, 1]):
        first, second = frame.columns
        n_baskets = frame[first].nunique()
        together = (frame[first] != frame[first].shift()).sum() == n_baskets
        if (
            20 < n_baskets < len(frame) / 1.2
            and (together or first == basket)
            and frame.duplicated().mean() < 0.2
        ):
            return first, second
    return None


def find_shape(frame: pd.DataFrame, reading: Reading) -> str:
    if reading.shape is not None:
        return reading.shape
    if reading.item is not None or reading.id is not None:
        return "long"
    if list_column(frame) is not None:
        return "baskets"
    rest = frame.drop(columns=row_labels(frame))
    if _is_one_hot(rest) and not reading.categorical:
        return "onehot"
    if _has_basket_columns(rest):
        return "baskets"
    if (long := _long_columns(frame)) is None:
        return "table"
    if frame.shape[1] == 2 and _ITEM_WORDS & set(words_of(long[1])):
        return "long"
    raise AmbiguousData(
        f"the rows look like lines of baskets: name the column(s) that identify a basket and the "
        f"item column, as in {setting('id', long[0])}, {setting('item', long[1])}; "
        f"or say {setting('shape', 'table')}. The columns are {listed(frame.columns)}"
    )


def long_form(frame: pd.DataFrame, reading: Reading) -> tuple[list[Any], Any]:
    """The id columns and the item column."""
    ids = find_columns("id", reading.id, frame.columns)
    item = find_columns("item", reading.item, frame.columns)
    if frame.shape[1] == 2 and not ids and not item:
        basket, only = _long_columns(frame) or frame.columns
        return [basket], only
    if frame.shape[1] == len(ids) + 1 and not item:
        item = [name for name in frame.columns if name not in ids]
    if frame.shape[1] == 2 and not ids:
        ids = [name for name in frame.columns if name not in item]
    if not ids or len(item) != 1 or item[0] in ids:
        raise ValueError(
            f"the long shape needs {setting('id')} (one or more columns) and {setting('item')} "
            f"(one other column); the columns are {listed(frame.columns)}"
        )
    return ids, item[0]
