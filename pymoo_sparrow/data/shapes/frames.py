"""From whatever the user brings to a pandas frame, a sparse matrix or a collection of baskets."""

from collections.abc import Collection, Iterator, Sequence, Set, ValuesView
from io import IOBase
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files import is_file, read_file
from pymoo_sparrow.data.files.source import MAX_COLUMNS, MAX_ITEMS, MAX_ROWS, Source
from pymoo_sparrow.data.names import as_names, find_columns
from pymoo_sparrow.options.data import Reading, Weighting

# Being iterable is not enough: other libraries' frames iterate over their columns.
_COLLECTIONS = Sequence | Iterator | Set | ValuesView | pd.Series | np.ndarray
_NAME_COLUMNS = ("id", "item", "keep", "ignore", "categorical")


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
    table = foreign.to_arrow()
    for k, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):  # Polars' codes are unsigned, and pandas' signed
            signed = pa.dictionary(pa.int32(), field.type.value_type)
            table = table.set_column(k, field.name, table.column(k).cast(signed))
    # As floats, which pandas would choose to hold a gap, large whole numbers would merge.
    whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    return table.to_pandas(types_mapper=whole.get, date_as_object=False)


def _path_of(data: Any) -> Path | None:
    """The file behind a path or an open file, which no output may replace."""
    name = getattr(data, "name", None) if isinstance(data, IOBase) else data
    if not isinstance(name, str | PathLike):
        return None
    path = Path(name).expanduser()
    return path.resolve() if name is data or path.is_file() else None


def open_source(data: Any, reading: Reading, text_columns: Collection[str] = ()) -> Source:
    """`text_columns` are known to hold text: see `read_file`."""
    if isinstance(data, Source):
        return data
    if is_dask(data):
        raise TypeError("only mine_rules and ARMProblem take a Dask DataFrame; compute() it first")
    path = _path_of(data)
    data, notes, _ = (
        read_file(data, reading, text_columns) if is_file(data) else Source(as_pandas(data), [])
    )
    if isinstance(data, np.ndarray) and (data.ndim == 2 or data.dtype.names):
        data = pd.DataFrame(data)
    if isinstance(data, pd.DataFrame):
        return Source(_checked_frame(data, reading), notes, path)
    if hasattr(data, "tocoo"):
        _check_size(data.shape, MAX_ITEMS)
    elif isinstance(data, bytes | bytearray) or not isinstance(data, _COLLECTIONS):
        raise TypeError(
            "data must be a DataFrame (pandas, Polars or Arrow), a list of baskets, a sparse "
            f"matrix or a file's path, got {type(data).__name__}"
        )
    for name in _NAME_COLUMNS:
        if as_names(getattr(reading, name)):
            raise ValueError(f"{setting(name)} names a column, but the data is baskets")
    return Source(data, notes, path)


def _checked_frame(frame: pd.DataFrame, reading: Reading) -> pd.DataFrame:
    _check_size(frame.shape, MAX_COLUMNS)
    names = pd.Index([str(name) for name in frame.columns])
    if not names.is_unique:
        twice = frame.columns[names.duplicated()][0]
        raise ValueError(f"two columns are both called {twice!r}; rename one")
    if ignored := find_columns("ignore", reading.ignore, frame.columns):
        frame = frame.drop(columns=ignored)
    if frame.empty:
        raise ValueError("the data is empty: the table has no rows or no columns")
    return frame


def _check_size(shape: tuple[int, int], most_columns: int) -> None:
    n_rows, n_columns = shape
    if n_rows > MAX_ROWS or n_columns > most_columns:
        raise ValueError(
            f"the data has {n_rows:,} rows and {n_columns:,} columns; "
            f"the limits are {MAX_ROWS:,} and {most_columns:,}"
        )


def set_aside(
    source: Source, weighting: Weighting, reading: Reading
) -> tuple[Source, dict[str, Any]]:
    """The values of `weights`, `time` and `unit`, and the source without those columns."""
    frame = source.content
    given = {name: getattr(weighting, name) for name in ("weights", "time")}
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
    return source, {name: as_pandas(values) for name, values in given.items() if values is not None}
