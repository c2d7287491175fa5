"""CSV and its relatives."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import islice
from sys import intern
from typing import IO, Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files.cells import EXACT_FLOATS, as_numbers, common_spellings, decimal_mark
from pymoo_sparrow.data.files.layout import Row, filled, find_layout
from pymoo_sparrow.data.files.source import AmbiguousData, Source
from pymoo_sparrow.data.names import Names, listed
from pymoo_sparrow.options.data import Reading

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_PLAIN_NUMBER = re.compile(r"(-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d+)?|\??)", re.ASCII)
_WHOLE_NUMBER = re.compile(r"0|[1-9]\d*", re.ASCII)
_TOTAL = re.compile(r"(grand )?(totals?|sum|average|mean):?", re.IGNORECASE)


def _separator(head: list[str], spaces_separate: bool) -> str:
    sample = "".join(line for line in head[:100] if line.strip())[:100_000]
    present = [sep for sep in ",;\t|" if sep in sample]
    if len(present) < 2:
        return present[0] if present else " " if spaces_separate else ","
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    if dialect is None or not dialect.delimiter:
        either = " or ".join(setting("sep", sep) for sep in present)
        raise AmbiguousData(f"the separator is not clear: say {either}")
    return dialect.delimiter


def _rows(lines: Any, sep: str, strict: bool = False) -> Iterator[Row]:
    if sep == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)
    return ([cell.strip() for cell in row] for row in reader)


def read_delimited(
    file: IO[str],
    head: list[str],
    reading: Reading,
    spaces_separate: bool,
    text_columns: Collection[str],
) -> Source:
    sep = reading.sep
    if hint := re.fullmatch(r"sep=(.)\n", head[0]):  # Excel's way to name the separator
        sep, head = sep or hint[1], head[1:]
        file.readline()
    sep = sep or _separator(head, spaces_separate)
    rows = list(_rows(head, sep))
    if not any(map(filled, rows)):
        raise ValueError("the data is empty: the file has no filled cells")
    layout = find_layout(rows, reading)
    first = "the header" if layout.header else "data"
    notes = [f"Read as text separated by {_SEPARATORS.get(sep, repr(sep))}."]
    if titles := [row for row in rows[: layout.skip] if filled(row)]:
        notes.append(f"Skipped {len(titles)} title row(s), from {filled(titles[0])[0]!r:.50}.")
    if reading.header is None and not layout.ragged:
        other = setting("header", not layout.header)
        notes.append(f"Took the first row as {first}; {other} says otherwise.")
    # Consumes just these rows, so that the rest of the file is the data.
    leading = list(
        islice(_rows(iter(file.readline, ""), sep), layout.skip + layout.header + layout.units)
    )
    if layout.units:
        notes.append(f"Skipped the row of units under the header: {listed(filled(leading[-1]))}.")
    if layout.ragged:
        return Source(_read_baskets(file, sep), notes)
    body = [row for row in rows[len(leading) :] if filled(row)]
    names = leading[layout.skip] if layout.header else []
    table = _read_table(file, sep, names, body, reading.decimal, Names(text_columns), notes)
    table.attrs["nameless"] = not layout.header
    return Source(table, notes)


def _read_baskets(file: IO[str], sep: str) -> list[list[Any]]:
    baskets = [basket for row in _rows(file, sep) if (basket := list(map(intern, filled(row))))]
    counts = Counter(item for basket in baskets for item in basket)
    if runaway := next((item for item in counts if item.count("\n") > 1), None):
        raise ValueError(f"a quotation mark before {runaway!r:.40} is never closed")
    items: list[Any] = common_spellings(list(counts), list(counts.values()))
    if all(map(_WHOLE_NUMBER.fullmatch, items)):
        items = list(map(int, items))
    if items == list(counts):
        return baskets
    respelled = dict(zip(counts, items, strict=True))
    return [[respelled[item] for item in basket] for basket in baskets]


def _read_table(
    file: IO[str],
    sep: str,
    header: Row,
    body: list[Row],
    decimal: str | None,
    text_columns: Names,
    notes: list[str],
) -> pd.DataFrame:
    """`body` is the first rows of what is left of `file`."""
    if not body:
        raise ValueError("the data is empty: the file has a header and no rows")
    usual = Counter(map(len, body)).most_common(1)[0][0]
    if header and usual == len(header) + 1 and any(row[-1] for row in body):
        header = ["", *header]  # R saves row names without a heading
    headings = header + [""] * (usual - len(header))
    names = [
        " ".join(heading.split()) or (f"Unnamed: {k}" if header else f"c{k + 1}")
        for k, heading in enumerate(headings)
    ]
    is_text = [bool(text_columns.matching(name)) for name in names]
    firsts = [
        [] if is_text[k] else [row[k] for row in body if k < len(row)] for k in range(len(names))
    ]
    marked = {cell for cells in firsts for cell in cells if "." in cell or "," in cell}
    decimal = decimal or decimal_mark(sorted(marked), sep == ",")
    if decimal == ",":
        notes.append("Numbers have decimal commas.")
    numeric = {
        k
        for k, cells in enumerate(firsts)
        if decimal == "." and any(cells) and all(map(_PLAIN_NUMBER.fullmatch, cells))
    }
    frame = _without_furniture(_parse(file, sep, len(names), numeric), header, notes)
    columns = {}
    for k, name in enumerate(names):
        values = _typed(frame.pop(k), decimal, is_text[k])
        if headings[k] or values.notna().any():
            if name in columns:
                raise ValueError(f"two columns are both called {name!r}; rename one")
            columns[name] = values
    return pd.DataFrame(columns, copy=False)


def _parse(file: IO[str], sep: str, width: int, numeric: set[int]) -> pd.DataFrame:
    """The rest of the file as text, but for those `numeric` columns that stay so to the end."""
    start, columns = file.tell(), range(width + 1)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            # One spare column shows a row with too many cells, which pandas might cut silently.
            frame = pd.read_csv(
                file,
                sep=r"\s+" if sep == " " else sep,
                names=columns,
                index_col=False,
                skipinitialspace=True,
                dtype=dict.fromkeys(set(columns) - numeric, str),
                keep_default_na=False,
                na_values={k: ["", "?"] if k in numeric else [""] for k in columns},
                **EXACT_FLOATS,
            )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(f"the rows under the header do not form a table: {cause}") from None
    overflow = np.flatnonzero(frame.pop(width).notna())
    if len(overflow):
        raise AmbiguousData(
            f"data row {overflow[0] + 1} has more than the table's {width} cells: quote the cell "
            f"that holds a separator or, if the rows are baskets, say {setting('shape', 'baskets')}"
        )
    # pandas types each chunk by itself, so above a late word it has already made "1.10" a number.
    if mixed := {k for k in numeric if frame[k].dtype == object}:
        del frame
        file.seek(start)
        return _parse(file, sep, width, numeric - mixed)
    return frame


def _without_furniture(frame: pd.DataFrame, names: Row, notes: list[str]) -> pd.DataFrame:
    """Drop empty rows, repeats of the header, and totals or remarks under the table."""
    drop = np.ones(len(frame), bool)
    for _, values in frame.items():
        drop &= values.isna().to_numpy()
    if len(filled(names)) > 1:
        repeats = np.ones(len(frame), bool)
        for k, name in enumerate(names):
            if name and repeats.any():
                repeats &= (frame[k] == name).to_numpy()
        drop |= repeats
    for row in np.flatnonzero(~drop)[:0:-1][:5] if names else ():
        cells = frame.iloc[row].dropna()
        lead = cells.iloc[0]
        alone = isinstance(lead, str) and (frame[cells.index[0]] == lead).sum() == 1
        remark = len(cells) == 1 and cells.index[0] == 0 and frame.shape[1] > 2
        if not (
            alone
            and (_TOTAL.fullmatch(lead.strip()) or (remark and (" " in lead or lead == "```")))
        ):
            break
        notes.append(f"Skipped the closing row {lead!r:.50}.")
        drop[row] = True
    return frame[~drop].reset_index(drop=True) if drop.any() else frame


def _typed(values: pd.Series, decimal: str, is_text: bool) -> pd.Series:
    """Numbers where every cell spells one; otherwise stripped text."""
    if values.dtype.kind in "iuf":
        return values
    codes, found = pd.factorize(values)
    texts = [str(cell).strip() for cell in found.tolist()]
    numbers = None if is_text else as_numbers(texts, decimal)
    if numbers is not None:
        return pd.Series(np.append(numbers, np.nan)[codes])
    if not is_text and {cell.lower() for cell in texts} <= {"true", "false", ""}:
        truth = pd.array(
            [cell.lower() == "true" if cell else None for cell in [*texts, ""]], "boolean"
        )
        return pd.Series(truth[codes])
    mapping, levels = pd.factorize(np.array([cell or None for cell in texts], dtype=object))
    return pd.Series(pd.Categorical.from_codes(np.append(mapping, -1)[codes], levels))
