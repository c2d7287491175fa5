"""Arrow tables, and Parquet files and folders."""

from pathlib import Path
from typing import IO, Any

import pandas as pd

from pymoo_sparrow.data.files.source import Source, as_damage, check_size


def from_arrow(table: Any) -> pd.DataFrame:
    import pyarrow as pa

    for k, field in enumerate(table.schema):
        # Polars' codes are unsigned, and pandas' signed.
        if pa.types.is_dictionary(field.type) and pa.types.is_unsigned_integer(
            field.type.index_type
        ):
            signed = pa.dictionary(pa.int32(), field.type.value_type)
            table = table.set_column(k, field.name, table.column(k).cast(signed))
    # As floats, which pandas would choose to hold a gap, large whole numbers would merge.
    whole = {pa.int64(): pd.Int64Dtype(), pa.uint64(): pd.UInt64Dtype()}
    gapped = {one.type: whole.get(one.type) for one in table.columns if one.null_count}
    return table.to_pandas(types_mapper=gapped.get, integer_object_nulls=True, date_as_object=False)


def with_repeated_index(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index that repeats, such as the order of each line, becomes a column."""
    names = frame.index.names
    is_data = None not in names and frame.columns.intersection(names).empty
    return frame.reset_index() if is_data and not frame.index.is_unique else frame


def read_parquet(source: IO[bytes] | Path) -> Source:
    """A path is a folder of parts, whose subfolders may be named like `year=2024`."""
    import pyarrow.parquet as pq

    is_folder = isinstance(source, Path)
    what = "folder of Parquet files" if is_folder else "Parquet file"
    with as_damage(what):
        dataset = pq.ParquetDataset(source)
        n_rows = sum(part.metadata.num_rows for part in dataset.fragments)
    check_size(n_rows, len(dataset.schema))
    with as_damage(what):
        table = dataset.read(use_pandas_metadata=True)
        table.validate(full=True)  # reading does not check that text is UTF-8
        frame = with_repeated_index(from_arrow(table))
    parts = f", from {len(dataset.fragments):,} file(s)" if is_folder else ""
    return Source(frame, [f"Read as Parquet{parts}."])
