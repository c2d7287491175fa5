"""From whatever the user brings to a pandas frame, a sparse matrix or a collection of baskets."""

from collections.abc import Iterator, Sequence, Set, ValuesView
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files import is_file, read_file
from pymoo_sparrow.data.files.arrow import from_arrow, with_repeated_index
from pymoo_sparrow.data.files.source import (
    MAX_ITEMS,
    NOTHING_EXPECTED,
    Expected,
    Source,
    check_size,
)
from pymoo_sparrow.data.names import as_names, find_columns, listed, told_apart
from pymoo_sparrow.options.data import Reading, Weighting

# Being iterable is not enough: other libraries' frames iterate over their columns.
_COLLECTIONS = Sequence | Iterator | Set | ValuesView | pd.Series | np.ndarray
_NAME_COLUMNS = ("id", "item", "split", "keep", "ignore", "categorical")


def is_dask(data: Any) -> bool:
    return hasattr(data, "to_delayed") and hasattr(data, "columns")


def as_pandas(data: Any) -> Any:
    """The pandas form of another library's frame or series, such as Polars' or Arrow's."""
    if type(data).__module__.partition(".")[0] in ("builtins", "numpy", "pandas", "scipy"):
        return data
    import narwhals as nw
    import pyarrow as pa

    if isinstance(data, pa.RecordBatch):
        data = pa.table(data)
    elif isinstance(data, pa.Array):
        data = pa.chunked_array([data])
    foreign = nw.from_native(data, allow_series=True, pass_through=True)
    if isinstance(foreign, nw.LazyFrame):
        foreign = foreign.collect()
    if isinstance(foreign, nw.Series):
        return as_pandas(foreign.to_frame().to_arrow()).iloc[:, 0]
    if not isinstance(foreign, nw.DataFrame):
        return data
    return from_arrow(foreign.to_arrow())


def _path_of(data: Any) -> Path | None:
    """The file behind a path or an open file, which no output may replace."""
    name = getattr(data, "name", None) if isinstance(data, IOBase) else data
    if not isinstance(name, str | PathLike):
        return None
    path = Path(name).expanduser()
    return path.resolve() if name is data or path.is_file() else None


def open_source(data: Any, reading: Reading, expected: Expected = NOTHING_EXPECTED) -> Source:
    if isinstance(data, Source):
        return data
    if is_dask(data):
        raise TypeError("only mine_rules and ARMProblem take a Dask DataFrame; compute() it first")
    source = read_file(data, reading, expected) if is_file(data) else Source(as_pandas(data), [])
    data, source = source.content, source._replace(path=_path_of(data))
    if isinstance(data, np.ndarray) and (data.ndim == 2 or data.dtype.names):
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        return source._replace(content=checked_frame(data, reading, source.notes))
    if hasattr(data, "tocoo"):
        check_size(data.shape[0], data.shape[1], MAX_ITEMS)
    elif isinstance(data, bytes | bytearray) or not isinstance(data, _COLLECTIONS):
        raise TypeError(
            "data must be a DataFrame (pandas, Polars or Arrow), a list of baskets, a sparse "
            f"matrix or a file's path, got {type(data).__name__}"
        )
    for name in _NAME_COLUMNS:
        if as_names(getattr(reading, name)):
            raise ValueError(f"{setting(name)} names a column, but the data is baskets")
    return source


def checked_frame(frame: pd.DataFrame, reading: Reading, notes: list[str]) -> pd.DataFrame:
    check_size(*frame.shape)
    if frame.shape[1] == 1:
        frame = with_repeated_index(frame)
    if len(set(map(str, frame.columns))) < frame.shape[1]:
        frame = frame.set_axis(told_apart(frame.columns.tolist(), notes), axis=1)
    if ignored := find_columns("ignore", reading.ignore, frame.columns):
        frame = frame.drop(columns=ignored)
        notes.append(f"Left out as asked: {listed(ignored, 40)}.")
    if frame.empty:
        raise ValueError("the data is empty: the table has no rows or no columns")
    return frame


def in_step(name: str, values: Any, data: Any) -> Any:
    """Values for the rows, in their order. A Series that says it is in another is refused."""
    values = as_pandas(values)
    if isinstance(values, pd.Series) and isinstance(data, pd.DataFrame | pd.Series):
        own, rows = values.index, data.index
        if len(own) == len(rows) and not own.equals(rows) and own.isin(rows).all():
            raise ValueError(
                f"{setting(name)} has the data's index in another order. To match them by label, "
                "give values.loc[data.index]; by position, values.to_numpy()"
            )
    return values


def set_aside(
    source: Source, weighting: Weighting, reading: Reading
) -> tuple[Source, dict[str, Any]]:
    """The values of `weights`, `time` and `unit`, and the source without those columns."""
    frame = source.content
    given = {name: getattr(weighting, name) for name in ("weights", "time")}
    given["weights"] = source.weights if given["weights"] is None else given["weights"]
    given["unit"] = None if reading.unit is False else reading.unit
    named = [name for name, value in given.items() if isinstance(value, str)]
    if not isinstance(frame, pd.DataFrame):
        if named := named + ["utility"] * (weighting.utility_columns is not None):
            raise ValueError(f"{setting(named[0])} names a column, but the data is baskets")
    elif named:
        columns = {name: find_columns(name, given[name], frame.columns)[0] for name in named}
        ids = find_columns("id", reading.id, frame.columns)
        rest = frame.drop(columns=[column for column in columns.values() if column not in ids])
        source = source._replace(content=rest)
        given |= {name: frame[column] for name, column in columns.items()}
    return source, {
        name: in_step(name, own, frame) for name, own in given.items() if own is not None
    }
