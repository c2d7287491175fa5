"""From a file to a DataFrame or a list of baskets."""

import bz2
import csv
import gzip
import io
import lzma
import os
import zipfile
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import pandas as pd

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files.arff_format import is_arff, read_arff
from pymoo_sparrow.data.files.delimited import read_delimited
from pymoo_sparrow.data.files.fimi import is_fimi, read_fimi
from pymoo_sparrow.data.files.source import Source
from pymoo_sparrow.data.names import Names, listed
from pymoo_sparrow.options.data import Reading

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
# The lines from which a text file's layout is judged, and the most characters on one of them.
_HEAD_LINES, _MAX_LINE = 400, 2**23


def _only_member(source: Any) -> IO[bytes]:
    archive = zipfile.ZipFile(source)
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX")]
    if len(names) != 1:
        raise ValueError(f"the archive must hold one file, but has: {listed(names)}")
    return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def is_file(data: Any) -> bool:
    return isinstance(data, str | os.PathLike | io.IOBase)


def read_file(source: Any, reading: Reading, text_columns: Collection[str] = ()) -> Source:
    """Read a path, or an open file such as standard input.

    `text_columns` are known to hold text, so "1.10" in one of them does not become a number.
    """
    if isinstance(source, io.IOBase):
        content = source.read()
        raw = io.BytesIO(content.encode(reading.encoding) if isinstance(content, str) else content)
        return _read(raw, Path("the input"), reading, text_columns)
    path = Path(source).expanduser()
    with path.open("rb") as file:
        seekable = file if file.seekable() else io.BytesIO(file.read())
        return _read(seekable, path, reading, text_columns)


def _read(raw: IO[bytes], path: Path, reading: Reading, text_columns: Collection[str]) -> Source:
    suffix = path.suffix.lower()
    try:
        if suffix in _UNPACKERS:
            return _read(_UNPACKERS[suffix](raw), path.with_suffix(""), reading, text_columns)
        if suffix in SPREADSHEETS:
            return _read_sheet(raw, reading, text_columns)
        if suffix in (".parquet", ".pq"):
            return Source(pd.read_parquet(raw), ["Read as Parquet."])
        if suffix in (".json", ".jsonl", ".xml", ".html", ".pdf", ".pkl"):
            raise ValueError(f"{suffix} files are not read as data; save it as CSV or Parquet")
        return _read_text(io.TextIOWrapper(raw, reading.encoding), suffix, reading, text_columns)
    except UnicodeError:
        raise ValueError(
            f"{path.name} is not {reading.encoding.removesuffix('-sig')} text: "
            f"name its encoding, such as {setting('encoding', 'cp1252')} "
            f"or {setting('encoding', 'utf-16')}"
        ) from None
    except (EOFError, gzip.BadGzipFile, lzma.LZMAError, zipfile.BadZipFile, csv.Error) as error:
        raise ValueError(f"{path.name} is damaged or cut short: {error}") from None
    except LookupError as error:
        if "encoding" not in str(error):
            raise
        named = setting("encoding", reading.encoding)
        raise ValueError(f"{named} is not a known text encoding") from None


def _read_text(
    text: IO[str], suffix: str, reading: Reading, text_columns: Collection[str]
) -> Source:
    head: list[str] = []
    size = 0
    while len(head) < _HEAD_LINES and size < _MAX_LINE and (line := text.readline(_MAX_LINE)):
        if len(line) == _MAX_LINE:
            raise ValueError(f"line {len(head) + 1} is longer than {_MAX_LINE:,} characters")
        if "\0" in line:
            raise UnicodeError
        head.append(line)
        size += len(line)
    text.seek(0)
    if not "".join(head).strip():
        raise ValueError("the data is empty: the file has no rows")
    if is_arff(head):
        return read_arff(text)
    if reading.sep is None and reading.shape in (None, "baskets") and is_fimi(head):
        return read_fimi(text)
    spaces_separate = suffix not in (".csv", ".tsv")
    return read_delimited(text, head, reading, spaces_separate, text_columns)


def _read_sheet(raw: IO[bytes], reading: Reading, text_columns: Collection[str]) -> Source:
    """A sheet has the same titles, gaps and shapes as a text file, so it is read as one."""
    from python_calamine import CalamineError

    try:
        book = pd.ExcelFile(raw, engine="calamine")
    except CalamineError as error:
        raise ValueError(f"the file is not a readable spreadsheet: {error}") from None
    names = book.sheet_names
    if reading.sheet is not None and not (names := Names(names).matching(reading.sheet)):
        raise ValueError(f"no sheet {reading.sheet!r}; there are: {listed(book.sheet_names)}")
    sheets = pd.read_excel(book, names, header=None, dtype=object, na_filter=False)
    name = max(sheets, key=lambda name: sheets[name].size)
    text = io.StringIO(sheets[name].to_csv(index=False, header=False, lineterminator="\n"))
    content, notes, _ = _read_text(text, ".csv", replace(reading, sep=","), text_columns)
    others = f" (the largest; choose another with {setting('sheet')})" if len(names) > 1 else ""
    return Source(content, [f"Read sheet {name!r}{others}.", *notes[1:]])
