"""Data as its owner brought it."""

import codecs
import io
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.editing.text import Text
from pymoo_sparrow.data.editing.writing import TEXT_FILES
from pymoo_sparrow.data.files import is_file
from pymoo_sparrow.data.files.source import Lines, Source
from pymoo_sparrow.data.shapes.frames import as_pandas, checked_frame, open_source
from pymoo_sparrow.options.data import Reading


class Original:
    def __init__(self, data: Any, reading: Reading) -> None:
        if isinstance(data, Transactions):
            raise TypeError("give the data itself: a Transactions no longer has its cells")
        self.reading, self._bytes = reading, None
        self._given = None if is_file(data) else list(data) if isinstance(data, Iterator) else data
        if isinstance(data, io.IOBase):
            content, name = data.read(), getattr(data, "name", None)
            self._bytes = content.encode(reading.encoding) if isinstance(content, str) else content
            data = io.BytesIO(self._bytes)
            data.name = name
        source = open_source(data if is_file(data) else self._given, replace(reading, ignore=()))
        if source.places is not None and self._bytes is None and source.path is not None:
            self._bytes = source.path.read_bytes()
        if not isinstance(source.content, Lines | pd.DataFrame) and not hasattr(
            source.content, "tocoo"
        ):
            baskets = (list(one) if isinstance(one, Iterator) else one for one in source.content)
            source = source._replace(content=list(baskets))
        self.source = source._replace(weights=None)

    def __deepcopy__(self, _: Any) -> Original:
        return self

    def mined(self) -> Source:
        """Without the ignored columns."""
        content, notes = self.source.content, list(self.source.notes)
        if isinstance(content, pd.DataFrame):
            content = checked_frame(content, self.reading, notes)
        return self.source._replace(content=content, notes=notes)

    def text(self, suffix: str) -> tuple[Text, str] | None:
        """Its file's, if that suits this ending; and the encoding that gives the same bytes."""
        places, path = self.source.places, self.source.path
        if places is None or self._bytes is None:
            return None
        suits = TEXT_FILES.get(suffix) == places.sep.replace(";", ",") or suffix == ".txt"
        if not (suits or (path and suffix == path.suffix.lower())):
            return None
        encoding = self.reading.encoding
        if codecs.lookup(encoding).name == "utf-8-sig" and not self._bytes.startswith(
            codecs.BOM_UTF8
        ):
            encoding = "utf-8"
        return Text(self._bytes.decode(encoding), places), encoding

    def in_own_form(self, content: Any) -> Any:
        given = self._given
        if given is None or (hasattr(given, "tocoo") and not isinstance(given, pd.DataFrame)):
            return content
        if isinstance(given, pd.DataFrame):
            if content.shape[1] > given.shape[1]:  # its index was the baskets' ids
                content = content.set_index(list(content.columns[: given.index.nlevels]))
            return content.set_axis(given.columns, axis=1)
        if isinstance(given, np.ndarray) and isinstance(content, pd.DataFrame):
            if given.dtype.names:
                return content.to_records(index=False)
            return content.to_numpy(object if content.isna().any(axis=None) else given.dtype)
        if isinstance(given, np.ndarray | pd.Series):
            baskets = np.fromiter(content, object, len(content))
            return (
                baskets
                if isinstance(given, np.ndarray)
                else pd.Series(baskets, given.index, name=given.name)
            )
        if as_pandas(given) is not given:
            return _like_foreign(given, content)
        return tuple(content) if isinstance(given, tuple) else content


def _like_foreign(given: Any, content: Any) -> Any:
    """Back to Polars or Arrow, with the columns' own types."""
    import narwhals as nw
    import pyarrow as pa

    if isinstance(given, pa.Array | pa.ChunkedArray):
        return pa.array(content, given.type)
    own = nw.from_native(
        pa.table(given) if isinstance(given, pa.RecordBatch) else given, allow_series=True
    )
    if isinstance(own, nw.Series):
        return nw.new_series(own.name, content, own.dtype, backend=own.implementation).to_native()
    own = own.collect() if isinstance(own, nw.LazyFrame) else own
    table = pa.Table.from_pandas(content, preserve_index=False).cast(own.to_arrow().schema)
    return nw.from_arrow(table, backend=own.implementation).to_native()
