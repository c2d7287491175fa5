"""The cells of a delimited table, as numbers, truth values or text."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import IO, Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import setting
from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.cells import EXACT_FLOATS, as_numbers, decimal_mark
from pymoo_sparrow.data.files.delimited.rows import (
    Row,
    filled,
    holds_rows,
    is_remark,
    refuse_stray_quote,
)
from pymoo_sparrow.data.files.source import AmbiguousData
from pymoo_sparrow.data.names import Names

_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?|\??)", re.ASCII)
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)
_CLOSING_ROWS = 5
# A file is parsed and coded in chunks, so that its texts are never all in memory.
_CHUNK_CELLS, _FEWEST_CHUNK_ROWS = 2**21, 2000


def _strictly() -> warnings.catch_warnings:
    return warnings.catch_warnings(action="error", category=pd.errors.ParserWarning)


def _coded(texts: pd.Series) -> tuple[np.ndarray, pd.Index]:
    codes, found = pd.factorize(texts)
    return codes.astype(np.min_scalar_type(-len(found) - 1)), found


class _Numbers:
    """A growing column. Joining its pieces at the end would hold each number twice."""

    def __init__(self) -> None:
        self._room, self._n = np.empty(0, np.uint8), 0

    def append(self, values: np.ndarray) -> None:
        end, dtype = self._n + len(values), np.result_type(self._room, values)
        if end > len(self._room) or dtype != self._room.dtype:
            # Room that is never written to takes no memory.
            room = np.empty(end * (4 if self._n else 1), dtype)
            room[: self._n] = self.filled()
            self._room = room
        self._room[self._n : end], self._n = values, end

    def filled(self) -> np.ndarray:
        return self._room[: self._n]


@dataclass(frozen=True)
class _Texts:
    """A column's distinct texts, and each row's place among them, or -1."""

    texts: list[str]
    codes: np.ndarray

    def rows_where(self, chosen: list[bool]) -> np.ndarray:
        return np.array([*chosen, False])[self.codes]

    def typed(self, rows: Any, decimal: str, is_text: bool) -> Any:
        """Of these rows: numbers where every cell spells one, and otherwise text."""
        codes, texts = self.codes[rows], self.texts
        if len(codes) < len(self.codes):
            used = np.bincount(codes + 1, minlength=len(texts) + 1)[1:].tolist()
            texts = [text if count else "" for text, count in zip(texts, used, strict=True)]
        if not is_text and (numbers := as_numbers(texts, decimal)) is not None:
            return np.append(numbers, np.nan)[codes]
        if not is_text and all(text.lower() in ("true", "false", "") for text in texts):
            truths = [text.lower() == "true" if text else None for text in [*texts, ""]]
            return pd.array(truths, "boolean")[codes]
        mapping, levels = pd.factorize(np.array([text or None for text in texts], dtype=object))
        return pd.Categorical.from_codes(
            np.append(mapping, -1).astype(codes.dtype)[codes],
            pd.Index(levels, object),
            validate=False,
        )


_Cells = np.ndarray | _Texts


def _is_blank(cells: _Cells) -> np.ndarray:
    if isinstance(cells, _Texts):
        return ~cells.rows_where(list(map(bool, cells.texts)))
    return np.isnan(cells)


@dataclass
class TextTable:
    """What is left of `file`, under a `header` that has been read."""

    file: IO[str]
    sep: str
    names: list[str]
    header: Row
    notes: list[str]
    rows: Any = None  # those that were read, if some are no data

    def read(self, body: list[Row], decimal: str | None, text_columns: Names) -> pd.DataFrame:
        """`body` is the first of its rows."""
        is_text = [bool(text_columns.matching(name)) for name in self.names]
        columns = zip(is_text, zip_longest(*body, fillvalue=""), strict=False)
        firsts = [set() if as_text else set(cells) for as_text, cells in columns]
        marked = {cell for cells in firsts for cell in cells if "." in cell or "," in cell}
        decimal = decimal or decimal_mark(sorted(marked), self.sep)
        if decimal == ",":
            self.notes.append("Numbers have decimal commas.")
        numeric = {
            k
            for k, cells in enumerate(firsts)
            if decimal == "." and any(cells) and all(map(_PLAIN_NUMBER.fullmatch, cells))
        }
        cells = self._parse(numeric)
        furniture = self._furniture(cells)
        rows = np.flatnonzero(~furniture) if furniture.any() else slice(None)
        self.rows, typed = None if isinstance(rows, slice) else rows, {}
        for k, name in enumerate(self.names):
            own, cells[k] = cells[k], np.empty(0)
            typed[name] = (
                own.typed(rows, decimal, is_text[k]) if isinstance(own, _Texts) else own[rows]
            )
        return pd.DataFrame(typed, copy=False)

    def _parse(self, numeric: set[int]) -> list[_Cells]:
        """Texts, but for those `numeric` columns that stay so to the end."""
        start, width = self.file.tell(), len(self.names)
        pieces: list[Any] = [_Numbers() if k in numeric else [] for k in range(width)]
        mixed: set[int] = set()
        for chunk in self._chunks(numeric):
            *columns, spare = (values for _, values in chunk.items())
            # pandas types each chunk by itself, so above a late word it has made "1.10" a number.
            mixed |= {k for k in numeric if k < width and columns[k].dtype.kind not in "iuf"}
            if len(overflow := spare.index[spare.notna()]):
                raise self._too_long(f"data row {overflow[0] + 1:,}")
            for k, one in enumerate(() if mixed else columns):
                pieces[k].append(one.to_numpy() if k in numeric else _coded(one))
        if mixed:
            del pieces
            self.file.seek(start)
            return self._parse(numeric - mixed)
        cells: list[_Cells] = []
        for k in range(width):
            own, pieces[k] = pieces[k], []
            cells.append(own.filled() if k in numeric else self._texts(own, k))
        return cells

    def _chunks(self, numeric: set[int]) -> Iterator[pd.DataFrame]:
        # One spare column shows a row with too many cells, which pandas might cut silently.
        columns = range(len(self.names) + 1)
        try:
            with _strictly():
                chunks = pd.read_csv(
                    self.file,
                    sep=r"\s+" if self.sep == " " else self.sep,
                    names=columns,
                    index_col=False,
                    skipinitialspace=True,
                    dtype=dict.fromkeys(set(columns) - numeric, str),
                    keep_default_na=False,
                    na_values={k: ["", "?"] if k in numeric else [""] for k in columns},
                    low_memory=False,
                    chunksize=max(_CHUNK_CELLS // len(columns), _FEWEST_CHUNK_ROWS),
                    **EXACT_FLOATS,
                )
            while True:
                with _strictly():
                    chunk = next(chunks, None)
                if chunk is None:
                    return
                yield chunk
        except pd.errors.ParserWarning:
            raise self._too_long("data row 1") from None
        except pd.errors.ParserError as error:
            cause = str(error).rpartition("error: ")[2].strip()
        if "read(nbytes)" in cause:  # pandas loses Ctrl-C, though no other error of reading
            raise KeyboardInterrupt
        if "EOF inside string" in cause:
            refuse_stray_quote(self.file, self.sep, None)
        if line := re.search(r"fields in line (\d+)", cause):
            raise self._too_long(f"data row {int(line[1]):,}")
        raise ValueError(f"the rows under the header do not form a table: {cause}")

    def _too_long(self, row: str) -> AmbiguousData:
        return AmbiguousData(
            f"{row} has more than the table's {len(self.names):,} cells: quote the cell that holds "
            f"a separator or, if the rows are baskets, say {setting('shape', 'baskets')}"
        )

    def _texts(self, pieces: list[tuple[np.ndarray, pd.Index]], place: int) -> _Texts:
        codes, found = pieces[0]
        if len(pieces) > 1:
            numbers, found = _coded(found.append([own for _, own in pieces[1:]]))
            ends = np.cumsum([len(own) for _, own in pieces])
            tables = (np.append(own, own.dtype.type(-1)) for own in np.split(numbers, ends[:-1]))
            codes = np.concatenate(
                [table[own] for table, (own, _) in zip(tables, pieces, strict=True)]
            )
        texts = found.tolist()
        for text in texts:
            if "\n" in text and holds_rows(text, self.sep, place, len(self.names)):
                refuse_stray_quote(self.file, self.sep, text)
        return _Texts([text.strip() for text in texts], codes)

    def _furniture(self, columns: list[_Cells]) -> np.ndarray:
        """Which rows are empty, comments, repeats of the header, or totals under the table."""
        first = columns[0]
        alone = np.ones(len(_is_blank(first)), bool)  # nothing stands after the first cell
        for cells in columns[1:]:
            alone &= _is_blank(cells)
        drop = alone & _is_blank(first)
        if n_empty := np.count_nonzero(drop):
            self.notes.append(f"Skipped {n_empty:,} row(s) of empty cells.")
        if isinstance(first, _Texts):
            drop |= alone & first.rows_where(list(map(is_remark, first.texts)))
        if len(filled(self.header)) > 1:
            repeats = ~drop
            for cells, name in zip(columns, self.header, strict=False):
                if name and repeats.any():
                    repeats &= self._equals(cells, name)
            drop |= repeats
        for row in np.flatnonzero(~drop)[:0:-1][:_CLOSING_ROWS] if self.header else ():
            if not (lead := self._closing(columns, row, alone[row])):
                break
            self.notes.append(f"Skipped the closing row {quoted(lead)}.")
            drop[row] = True
        return drop

    @staticmethod
    def _equals(cells: _Cells, text: str) -> Any:
        return isinstance(cells, _Texts) and cells.rows_where([one == text for one in cells.texts])

    def _closing(self, columns: list[_Cells], row: int, is_alone: bool) -> str | None:
        """The words that make a row a total or a remark, if it is one."""
        cells = next(one for one in columns if not _is_blank(one)[row])
        if not isinstance(cells, _Texts) or np.count_nonzero(cells.codes == cells.codes[row]) > 1:
            return None
        lead = cells.texts[cells.codes[row]]
        is_sentence = is_alone and len(columns) > 2 and " " in lead
        return lead if is_sentence or _TOTAL.fullmatch(lead) else None
