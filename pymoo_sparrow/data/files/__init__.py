"""From a file to a DataFrame or a list of baskets."""

import bz2
import csv
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files.arff_format import is_arff, read_arff
from pymoo_sparrow.data.files.arrow import read_parquet
from pymoo_sparrow.data.files.bounded import BoundedText
from pymoo_sparrow.data.files.delimited import read_delimited
from pymoo_sparrow.data.files.fimi import is_fimi, read_fimi
from pymoo_sparrow.data.files.source import (
    MAX_LINE,
    NOTHING_EXPECTED,
    AmbiguousData,
    Expected,
    Source,
    as_damage,
)
from pymoo_sparrow.data.files.workbooks import sheet_as_csv
from pymoo_sparrow.data.names import listed
from pymoo_sparrow.options.data import Reading

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_UNREAD = (".json", ".jsonl", ".xml", ".html", ".pdf", ".pkl")
# A file is what its first bytes say, whatever it is called.
_SIGNATURES = {
    rb"\x1f\x8b": ".gz",
    rb"BZh\d1AY&SY": ".bz2",
    rb"\xfd7zXZ": ".xz",
    rb"PK\x03\x04": ".zip",
    rb"\xd0\xcf\x11\xe0": ".xls",
    rb"PAR1[\x00-\x08\x15]": ".parquet",
}
_DAMAGE = EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, csv.Error
_HEAD_LINES = 400  # from which a text file's layout is judged
_MOST_LAYERS = 3  # of compression


def _only_member(source: Any) -> IO[bytes]:
    with as_damage("archive"):
        archive = zipfile.ZipFile(source)
    names = [n for n in archive.namelist() if not n.endswith("/") and not n.startswith("__MACOSX")]
    if len(names) != 1:
        raise ValueError(f"the archive must hold one file, but has: {listed(names)}")
    with as_damage("archive"):
        return archive.open(names[0])


_UNPACKERS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _only_member,
}


def is_file(data: Any) -> bool:
    return isinstance(data, str | os.PathLike | io.IOBase)


def read_file(source: Any, reading: Reading, expected: Expected = NOTHING_EXPECTED) -> Source:
    """Read a path, or an open file such as standard input. Any error names the file."""
    if isinstance(source, io.IOBase):
        content, name = source.read(), getattr(source, "name", None)
        raw = io.BytesIO(content.encode(reading.encoding) if isinstance(content, str) else content)
        name = Path(name).name if isinstance(name, str) else "the input"
        return _naming(name, lambda: _read(raw, Path(), reading, expected))
    path = Path(source).expanduser()
    if path.is_dir():
        return _naming(path.resolve().name, lambda: read_parquet(path))
    with path.open("rb") as file:
        seekable = file if file.seekable() else io.BytesIO(file.read())
        return _naming(path.name, lambda: _read(seekable, path, reading, expected))


def _naming(name: str, read: Callable[[], Source]) -> Source:
    try:
        return read()
    except _DAMAGE as error:
        raise ValueError(f"{name} is damaged or cut short: {error}") from None
    except ValueError as error:
        kind = AmbiguousData if isinstance(error, AmbiguousData) else ValueError
        raise kind(f"{name}: {error}") from None


def _format_of(raw: IO[bytes], path: Path) -> str:
    start = raw.read(10)
    known = (suffix for pattern, suffix in _SIGNATURES.items() if re.match(pattern, start))
    suffix = next(known, path.suffix.lower())
    if suffix == ".zip":
        with as_damage("archive or workbook"):
            suffix = ".xlsx" if _WORKBOOK_PARTS & set(zipfile.ZipFile(raw).namelist()) else suffix
    raw.seek(0)
    return suffix


def _read(raw: IO[bytes], path: Path, reading: Reading, expected: Expected) -> Source:
    packed = raw
    for _ in range(_MOST_LAYERS):
        if (suffix := _format_of(raw, path)) not in _UNPACKERS:
            break
        raw = _UNPACKERS[suffix](raw)
        path = path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path
    if suffix in _WORKBOOKS:  # a sheet has the same titles, gaps and shapes as a text file
        cells, told = sheet_as_csv(raw, reading.sheet)
        source = _read_text(cells, ".csv", replace(reading, sep=",", encoding="utf-8"), expected)
        return source._replace(notes=[told, *source.notes[1:]], places=None)
    if suffix in (".parquet", ".pq"):
        return read_parquet(raw)
    if suffix in _UNREAD:
        raise ValueError(f"{suffix} files are not read as data; save it as CSV or Parquet")
    try:
        source = _read_text(raw, suffix, reading, expected)
        return source if raw is packed else source._replace(places=None)
    except UnicodeError:
        raise ValueError(
            f"it is not {reading.encoding.removesuffix('-sig')} text: name its encoding, such as "
            f"{setting('encoding', 'cp1252')} or {setting('encoding', 'utf-16')}"
        ) from None


def _read_text(raw: Any, suffix: str, reading: Reading, expected: Expected) -> Source:
    try:
        text = BoundedText(raw, reading.encoding)
    except LookupError:
        named = setting("encoding", reading.encoding)
        raise ValueError(f"{named} is not a known text encoding") from None
    head: list[str] = []
    size = 0
    while len(head) < _HEAD_LINES and size < MAX_LINE and (line := text.readline()):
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
    return read_delimited(text, head, reading, spaces_separate, expected)
