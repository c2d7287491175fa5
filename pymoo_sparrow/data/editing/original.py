"""Data as its owner brought it, and the same without some items."""

import codecs
import io
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._files import atomically
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.editing.frames import among, edited, edits_of, without_items
from pymoo_sparrow.data.editing.text import Text
from pymoo_sparrow.data.editing.writing import DATA_FILES, TEXT_FILES, check_ending, write_data
from pymoo_sparrow.data.files import is_file, read_file
from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.files.source import Lines, Places, Source
from pymoo_sparrow.data.shapes.frames import as_pandas, checked_frame, open_source
from pymoo_sparrow.data.shapes.lines import layout_of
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

    def __deepcopy__(self, _: Any) -> "Original":
        return self

    def mined(self) -> Source:
        """Without the ignored columns."""
        content, notes = self.source.content, list(self.source.notes)
        if isinstance(content, pd.DataFrame):
            content = checked_frame(content, self.reading, notes)
        return self.source._replace(content=content, notes=notes)

    def text(self) -> tuple[Text, str] | None:
        """Its file's, with the encoding that gives the same bytes again."""
        if self.source.places is None or self._bytes is None:
            return None
        encoding = self.reading.encoding
        if codecs.lookup(encoding).name == "utf-8-sig" and not self._bytes.startswith(
            codecs.BOM_UTF8
        ):
            encoding = "utf-8"
        return Text(self._bytes.decode(encoding), self.source.places), encoding

    def without(self, data: Transactions, deletions: Sequence[tuple[int, int]]) -> "Edited":
        return Edited(self, data, deletions)

    def in_own_form(self, content: Any) -> Any:
        given = self._given
        if isinstance(content, Lines):
            return list(content)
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


class Edited:
    """`deletions` are of rows of `data`, and columns of its schema."""

    def __init__(
        self, original: Original, data: Transactions, deletions: Sequence[tuple[int, int]]
    ) -> None:
        self._original, content = original, original.source.content
        self._cells: dict[int, list[Any]] = {}  # of the lines that change
        if isinstance(content, pd.DataFrame):
            self._edits = edits_of(content, data, deletions)
            self._content = edited(content, self._edits)
        else:
            items = defaultdict(set)
            for row, column in deletions:
                items[row].add(data.schema.name_of(column))
            self._content = self._baskets_without(content, items)
        self.data = original.in_own_form(self._content)

    def _baskets_without(self, baskets: Any, items: dict[int, set[Hashable]]) -> Any:
        if hasattr(baskets, "tocoo"):
            matrix = baskets.tolil(copy=True)
            for row, own in items.items():
                matrix[[row] * len(own), list(own)] = 0
            return matrix.asformat(baskets.format)
        if not isinstance(baskets, Lines):
            return [without_items(basket, items.get(row, ())) for row, basket in enumerate(baskets)]
        lines, layout = Lines(map(list, baskets)), layout_of(baskets, [])
        for row, own in items.items():
            self._cells[row] = layout.without(lines[row], among(own))
            lines[row] = [cell for cell in self._cells[row] if cell is not None]
        return lines

    def save(self, path: Path) -> None:
        source, suffix = self._original.source, path.suffix.lower()
        check_ending(path, source.path if source.places else None)
        is_text = suffix in TEXT_FILES or suffix not in DATA_FILES
        with atomically(path) as draft:
            if not (is_text and (found := self._original.text())):
                write_data(self._content, draft, has_header=not source.nameless)
                return
            text, encoding = found
            if isinstance(self._content, Lines):
                written = text.with_lines(self._cells, source.content)
            else:
                written = text.with_edits(self._edits)
            draft.write_bytes(written.encode(encoding))
            self._check(draft, text.places)

    def _check(self, draft: Path, places: Places) -> None:
        """A slip between rows and lines would leave a rule in the open, so it is read again."""
        is_frame = isinstance(self._content, pd.DataFrame)
        reading = replace(
            self._original.reading,
            id=None,
            item=None,
            sep=places.sep if is_frame else self._original.reading.sep,
        )
        if _texts(read_file(draft, reading).content) != _texts(self._content):
            raise ValueError(
                "this file's layout cannot be kept; save the data as .parquet or .xlsx"
            )


def _texts(content: Any) -> list[list[str]]:
    if not isinstance(content, pd.DataFrame):
        return [list(map(str, line)) for line in content]
    texts = []
    for _, column in content.items():
        codes, found = pd.factorize(column)
        texts.append(np.array([*map(value_text, found), ""], object)[codes].tolist())
    return texts
