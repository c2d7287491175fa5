"""From whatever the user brings to either a mixed table or rows of items."""

from collections.abc import Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data import items, shapes
from pymoo_sparrow.data.files import is_file, read_file
from pymoo_sparrow.data.items import ItemRows
from pymoo_sparrow.data.reading import (
    MAX_COLUMNS,
    MAX_ITEMS,
    MAX_ROWS,
    Reading,
    Source,
    find_columns,
    listed,
)
from pymoo_sparrow.data.weighing import Worth


def open_source(data: Any, reading: Reading) -> Source:
    """A DataFrame, a sparse matrix or an iterable of baskets."""
    if isinstance(data, Source):
        return data
    if hasattr(data, "to_delayed"):
        raise TypeError("only mine_rules and ARMProblem take a Dask DataFrame; compute() it first")
    path = Path(data).expanduser().resolve() if isinstance(data, str | PathLike) else None
    data, notes, _ = read_file(data, reading) if is_file(data) else Source(data, [])
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data)
    if hasattr(data, "tocoo"):
        _check_size(data.shape, MAX_ITEMS)
    elif isinstance(data, pd.DataFrame):
        _check_size(data.shape, MAX_COLUMNS)
        if not data.columns.map(str).is_unique:
            twice = data.columns[data.columns.map(str).duplicated()][0]
            raise ValueError(f"two columns are both called {twice!r}; rename one")
        if reading.ignore:
            data = data.drop(columns=find_columns("ignore", reading.ignore, data.columns))
        if data.empty:
            raise ValueError("the data is empty: the table has no rows or no columns")
    elif isinstance(data, Mapping | bytes) or not isinstance(data, Iterable):
        raise TypeError(
            "data must be a DataFrame, a list of baskets, a sparse matrix or a file's path, "
            f"got {type(data).__name__}"
        )
    if not isinstance(data, pd.DataFrame):
        for option in ("id", "item", "keep", "ignore", "categorical"):
            if getattr(reading, option) not in (None, (), []):
                raise ValueError(f"{option}= names a column, but the data is baskets")
    return Source(data, notes, path)


def _check_size(shape: tuple[int, int], most_columns: int) -> None:
    n_rows, n_columns = shape
    if n_rows > MAX_ROWS or n_columns > most_columns:
        raise ValueError(
            f"the data has {n_rows:,} rows and {n_columns:,} columns; "
            f"the limits are {MAX_ROWS:,} and {most_columns:,}"
        )


def as_item_rows(source: Source, reading: Reading, worth: Worth) -> ItemRows | None:
    """The source's rows of items, or None if it is a mixed table. Adds to its notes."""
    amounts = worth.utility is not None
    data, notes, _ = source
    if hasattr(data, "tocoo"):
        return items.from_sparse(data, amounts)
    if not isinstance(data, pd.DataFrame):
        if amounts and worth.utility is not True and worth.prices is None:
            raise ValueError("utility= names a column, but the data is baskets")
        return items.from_baskets(data, amounts)
    shape, columns = shapes.find_shape(data, reading), worth.utility_columns(data)
    if columns and shape != "long":
        raise ValueError("utility= can name columns only in the long shape: give id= and item=")
    if shape == "table":
        return None
    if shape == "long":
        return shapes.from_long(data, reading, notes, columns)
    if labels := shapes.row_labels(data):
        notes.append(f"Left out as identifiers: {listed(labels)}.")
    if shape == "baskets":
        notes.append("Each row is a basket, and each cell an item; shape='table' says otherwise.")
        return shapes.from_basket_columns(data)
    notes.append("One-hot: a column is an item, held if above 0; shape='table' says otherwise.")
    return items.from_one_hot(data.drop(columns=labels), amounts)


def set_aside(
    source: Source, worth: Worth, reading: Reading
) -> tuple[Source, dict[str, pd.Series]]:
    """Take out the columns of weights and times, which give no items."""
    frame, named = source.content, worth.row_columns(source.content)
    if not named:
        return source, {}
    ids = find_columns("id", reading.id, frame.columns)
    rest = frame.drop(columns=[name for name in named.values() if name not in ids])
    return source._replace(content=rest), {option: frame[name] for option, name in named.items()}


def read_prices(path: str) -> dict[Any, float]:
    table = read_file(path, Reading(shape="table")).content
    if table.shape[1] != 2 or not pd.api.types.is_numeric_dtype(table.iloc[:, 1]):
        raise ValueError("a table of prices needs two columns: the item, and a number")
    return dict(table.itertuples(index=False))
