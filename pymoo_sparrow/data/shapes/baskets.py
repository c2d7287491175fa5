"""From a frame or a collection in any of the basket shapes to rows of items."""

from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.files.cells import common_spellings, value_text
from pymoo_sparrow.data.files.source import Source
from pymoo_sparrow.data.names import find_columns, listed
from pymoo_sparrow.data.shapes import detection, item_rows
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.options.data import Reading, Weighting


def as_item_rows(source: Source, reading: Reading, weighting: Weighting) -> ItemRows | None:
    """The source's rows of items, or None if it is a mixed table. Adds to its notes."""
    data, notes, _ = source
    amounts = weighting.utility is not None
    if not isinstance(data, pd.DataFrame):
        if hasattr(data, "tocoo"):
            return item_rows.from_sparse(data, amounts)
        return item_rows.from_baskets(data, amounts)
    shape = detection.find_shape(data, reading)
    factors = find_columns("utility", weighting.utility_columns, data.columns)
    if factors and shape != "long":
        raise ValueError(
            f"{setting('utility')} can name columns only in the long shape: "
            f"give {setting('id')} and {setting('item')}"
        )
    if shape == "table":
        return None
    if shape == "long":
        return _from_long(data, reading, notes, factors)
    if labels := detection.row_labels(data):
        notes.append(f"Left out as identifiers: {listed(labels)}.")
    otherwise = f"{setting('shape', 'table')} says otherwise"
    if shape == "baskets":
        notes.append(f"Each row is a basket, and each cell an item; {otherwise}.")
        return _from_basket_columns(data)
    notes.append(f"One-hot: a column is an item, held if above 0; {otherwise}.")
    return item_rows.from_one_hot(data.drop(columns=labels), amounts)


def _from_basket_columns(frame: pd.DataFrame) -> ItemRows:
    if (name := detection.list_column(frame)) is not None:
        return item_rows.from_baskets(map(_split_cell, frame[name]))
    cells = detection.item_cells(frame.drop(columns=detection.row_labels(frame)))
    return _from_cells(np.arange(len(cells)).repeat(cells.shape[1]), cells.ravel(), len(cells))


def _split_cell(cell: Any) -> Any:
    if isinstance(cell, str):
        return [part.strip(" '\"") for part in cell.strip("[]{} ").split(",")]
    return cell if types.is_list_like(cell) else [cell]


def _from_cells(
    rows: np.ndarray, cells: np.ndarray, n_rows: int, values: np.ndarray | None = None
) -> ItemRows:
    codes, found = pd.factorize(cells)
    levels = found.tolist()
    if any(isinstance(level, str) for level in levels):
        counts = np.bincount(codes[codes >= 0]).tolist()
        levels = common_spellings([value_text(level) for level in levels], counts)
    numbers, names = item_rows.number_items(np.fromiter(levels, object, len(levels)))
    return item_rows.from_pairs(rows, np.append(numbers, -1)[codes], n_rows, names, values)


def _from_long(
    frame: pd.DataFrame, reading: Reading, notes: list[str], factors: list[Any]
) -> ItemRows:
    """A line's worth is the product of its `factors` columns."""
    ids, item = detection.long_form(frame, reading)
    groups = frame.groupby(ids, sort=False, observed=True)
    rows = groups.ngroup().fillna(-1).to_numpy(np.int64)
    notes.append(f"Long form: a basket for each {' and '.join(map(str, ids))}, of {item}.")
    if (rows < 0).any():
        notes.append(f"Left out {(rows < 0).sum():,} line(s) with no {' or '.join(map(str, ids))}.")
    cells, values = detection.item_cells(frame[[item]])[:, 0], None
    if factors:
        if not all(types.is_numeric_dtype(frame[name]) for name in factors):
            raise ValueError(f"{option('utility')}: {listed(factors)} must hold numbers")
        numbers = frame[factors].to_numpy(float, na_value=np.nan)
        values, returned = numbers.prod(axis=1), ~(numbers > 0).all(axis=1)
        cells[returned] = None
        if returned.any():
            notes.append(
                f"Left out {returned.sum():,} line(s) of no positive worth, such as returns."
            )
    found = _from_cells(rows, cells, groups.ngroups, values)
    return found._replace(
        row_names=groups.size().index,
        rows_of_lines=rows,
        long_form={"id": list(map(str, ids)), "item": str(item)},
    )
