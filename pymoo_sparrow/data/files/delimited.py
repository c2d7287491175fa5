"""CSV and its relatives."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from sys import intern
from typing import IO, Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data import text
from pymoo_sparrow.data.files.layout import Layout, Row, filled, find_layout
from pymoo_sparrow.data.reading import AmbiguousData, Reading, Source, listed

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
        either = " or ".join(f"sep={sep!r}" for sep in present)
        raise AmbiguousData(f"the separator is not clear: say {either}")
    return dialect.delimiter


def _rows(lines: Any, sep: str, strict: bool = False) -> Iterator[Row]:
    if sep == " ":
        lines = (line.strip() for line in lines)
    reader = csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=strict)
    return ([cell.strip() for cell in row] for row in reader)


def read_delimited(
    file: IO[str], head: list[str], reading: Reading, spaces_separate: bool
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
        notes.append(f"Took the first row as {first}; header={not layout.header} says otherwise.")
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
    return Source(_read_table(file, sep, names, body, layout, reading, notes), notes)


def _read_baskets(file: IO[str], sep: str) -> list[list[Any]]:
    baskets = [basket for row in _rows(file, sep) if (basket := list(map(intern, filled(row))))]
    counts = Counter(item for basket in baskets for item in basket)
    if runaway := next((item for item in counts if item.count("\n") > 1), None):
        raise ValueError(f"a quotation mark before {runaway!r:.40} is never closed")
    items: list[Any] = text.common_spellings(list(counts), list(counts.values()))
    if all(map(_WHOLE_NUMBER.fullmatch, items)):
        items = list(map(int, items))
    if items == list(counts):
        return baskets
    respelled = dict(zip(counts, items, strict=True))
    return [[respelled[item] for item in basket] for basket in baskets]


def _read_table(
    file: IO[str],
    sep: str,
    names: Row,
    body: list[Row],
    layout: Layout,
    reading: Reading,
    notes: list[str],
) -> pd.DataFrame:
    if not body:
        raise ValueError("the data is empty: the file has a header and no rows")
    usual = Counter(map(len, body)).most_common(1)[0][0]
    if names and usual == len(names) + 1 and any(row[-1] for row in body):
        names = ["", *names]  # R saves row names without a heading
    width = max(len(names), usual)
    cells = list({cell for row in body for cell in row if any(mark in cell for mark in ".,")})
    decimal = reading.decimal or text.decimal_mark(sorted(cells), sep == ",")
    if decimal == ",":
        notes.append("Numbers have decimal commas.")

    def is_plain(k: int) -> bool:
        column = [row[k] for row in body if k < len(row)]
        return decimal == "." and any(column) and all(map(_PLAIN_NUMBER.fullmatch, column))

    plain = [k for k in range(width) if is_plain(k)]
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            # One spare column shows a row with too many cells, which pandas might cut silently.
            frame = pd.read_csv(
                file,
                sep=r"\s+" if sep == " " else sep,
                names=range(width + 1),
                index_col=False,
                skipinitialspace=True,
                dtype=dict.fromkeys(set(range(width + 1)) - set(plain), str),
                keep_default_na=False,
                na_values={k: ["", "?"] if k in plain else [""] for k in range(width + 1)},
            )
    except pd.errors.ParserError as error:
        cause = str(error).rpartition("error: ")[2].strip()
        raise ValueError(f"the rows under the header do not form a table: {cause}") from None
    overflow = np.flatnonzero(frame.pop(width).notna())
    if len(overflow):
        raise AmbiguousData(
            f"data row {overflow[0] + 1} has more than the table's {width} cells: quote the cell "
            "that holds a separator or, if the rows are baskets, say shape='baskets'"
        )
    frame = _without_furniture(frame, names, notes)
    columns = {}
    for k, name in enumerate(names + [""] * (width - len(names))):
        values = _typed(frame.pop(k), decimal)
        if name or values.notna().any():
            name = " ".join(name.split()) or (f"Unnamed: {k}" if layout.header else f"c{k + 1}")
            if name in columns:
                raise ValueError(f"two columns are both called {name!r}; rename one")
            columns[name] = values
    table = pd.DataFrame(columns, copy=False)
    table.attrs["nameless"] = not layout.header
    return table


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


def _typed(values: pd.Series, decimal: str) -> pd.Series:
    """Numbers where every cell spells one; otherwise stripped text."""
    if values.dtype.kind in "iuf":
        return values
    codes, found = pd.factorize(values)
    texts = [str(cell).strip() for cell in found.tolist()]
    numbers = text.as_numbers(texts, decimal)
    if numbers is not None:
        return pd.Series(np.append(numbers, np.nan)[codes])
    if {cell.lower() for cell in texts} <= {"true", "false", ""}:
        truth = pd.array(
            [cell.lower() == "true" if cell else None for cell in [*texts, ""]], "boolean"
        )
        return pd.Series(truth[codes])
    mapping, levels = pd.factorize(np.array([cell or None for cell in texts], dtype=object))
    return pd.Series(pd.Categorical.from_codes(np.append(mapping, -1)[codes], levels))
