"""CSV and its relatives."""

import io
import re
from collections import Counter
from dataclasses import replace
from itertools import islice, zip_longest
from sys import intern
from typing import IO

from pymoo_sparrow._spelling import advised, setting
from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.delimited import orange
from pymoo_sparrow.data.files.delimited.layout import find_layout
from pymoo_sparrow.data.files.delimited.rows import (
    Row,
    are_prose,
    filled,
    find_separator,
    is_remark,
    refuse_stray_quote,
    rows_of,
)
from pymoo_sparrow.data.files.delimited.tables import TextTable
from pymoo_sparrow.data.files.source import Expected, Lines, Places, Source, check_size
from pymoo_sparrow.data.names import Names, listed, told_apart
from pymoo_sparrow.options.data import Reading

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_FEWEST_LINES = 10


def read_delimited(
    file: IO[str],
    head: list[str],
    reading: Reading,
    spaces_separate: bool,
    expected: Expected,
) -> Source:
    sep = reading.sep
    if hint := re.fullmatch(r"sep=([^\"\n])\n", head[0]):  # Excel's way to name the separator
        sep, head = sep or hint[1], head[1:]
        file.readline()
    if sep is None and (start := _first_bracketed(head)) is not None:
        texts = (line.strip() for line in islice(iter(file.readline, ""), start, None))
        return Source(Lines([line] for line in texts if line), ["Read as a list on each line."])
    sep = sep or find_separator(head, spaces_separate)
    rows = []
    for row in rows_of(head, sep):
        check_size(0, len(row))
        rows.append(row)
    if not any(map(any, rows)):
        raise ValueError("the data is empty: the file has no filled cells")
    if inner := _inner_separator(rows):
        cells = io.StringIO("".join(f"{row[0]}\n" for row in rows_of(file, sep) if row))
        head = [f"{row[0]}\n" for row in rows if row]
        source = read_delimited(cells, head, replace(reading, sep=inner), False, expected)
        return source._replace(places=None)
    layout = find_layout(rows, are_prose(head, sep), reading, expected.items)
    # Consumes just these rows, so that the rest of the file is the data.
    n_leading = layout.skip + layout.header + layout.n_subheadings
    leading = list(islice(rows_of(iter(file.readline, ""), sep), n_leading))
    titles = leading[: layout.skip]
    header = [row for row in leading[layout.skip :] if len(row) > 1 or any(row)]
    if runaway := next((c for row in leading for c in row if c.count("\n") > len(rows)), None):
        refuse_stray_quote(file, sep, runaway)
    notes = [f"Read as text separated by {_SEPARATORS.get(sep, repr(sep))}."]
    if titles := [row for row in titles if any(row)]:
        notes.append(f"Skipped {len(titles)} title row(s), from {quoted(filled(titles[0])[0])}.")
    if reading.header is None and (layout.header or not layout.ragged):
        first = f", {quoted(sep.join(header[0]))}, as the header" if header else " as data"
        notes.append(
            advised(f"Took the first row{first}", f"{setting('header', not header)} says otherwise")
        )
    if layout.ragged:
        lines, kept = _read_lines(file, sep)
        return Source(lines, notes, places=Places(sep, n_leading + bool(hint), kept))
    if not (body := [row for row in rows[n_leading:] if any(row)]):
        raise ValueError("the data is empty: the file has a header and no rows")
    headings = _headings(header, body, notes)
    names = [one or (f"Unnamed: {k}" if header else f"c{k + 1}") for k, one in enumerate(headings)]
    names = told_apart(names, notes)
    table = TextTable(file, sep, names, header[0] if header else [], notes)
    frame = table.read(body, reading.decimal, Names(expected.text_columns))
    spare = [n for n, one in zip(names, headings, strict=True) if not one and frame[n].isna().all()]
    frame = frame.drop(columns=spare) if spare else frame
    if orange.is_header(header):
        return orange.as_declared(frame, names, header[1], header[2], notes)
    places = Places(sep, n_leading + bool(hint), table.rows, names)
    return Source(frame, notes, nameless=not header, places=places)


def _first_bracketed(head: list[str]) -> int | None:
    """Where the lines begin, if each is a list in brackets, but for a heading."""
    filled = [line.strip() for line in head if line.strip()]
    are_lists = [line[0] + line[-1] in ("[]", "{}") and '":' not in line for line in filled]
    return int(not are_lists[0]) if len(filled) > 1 and all(are_lists[1:]) else None


def _inner_separator(rows: list[Row]) -> str | None:
    """Of a table that was saved with each whole line in one cell."""
    cells = [row[0] for row in rows if any(row)]
    if len(cells) < _FEWEST_LINES or any(len(filled(row)) > 1 for row in rows):
        return None
    widths = {sep: set(map(len, rows_of(cells, sep))) for sep in ",;\t|"}
    return next((sep for sep, own in widths.items() if len(own) == 1 and min(own) > 2), None)


def _headings(header: list[Row], body: list[Row], notes: list[str]) -> Row:
    """One for each column; empty where the file has none."""
    first, *others = [row for row in header if any(row)] or [[]]
    usual = Counter(map(len, body)).most_common(1)[0][0]
    if first and usual == len(first) + 1 and any(row[-1] for row in body):
        first = ["", *first]  # R saves row names without a heading
    fills_gaps = others and any(
        sub and not own for own, sub in zip(first[1:], others[0][1:], strict=False)
    )
    if fills_gaps and not orange.is_header(header):
        first = _with_subheadings(first, others.pop(0))
        notes.append("Took the header's second row for the names that its first leaves out.")
    notes += [
        f"Skipped a further row of the header: {listed(filled(row), 4):.80}." for row in others
    ]
    return [" ".join(heading.split()) for heading in first] + [""] * (usual - len(first))


def _with_subheadings(first: Row, second: Row) -> Row:
    """A heading that blanks follow, such as a survey's question, spans a group of columns."""
    repeats, group, headings = Counter(second), "", Row()
    for own, following, sub in zip_longest(first, first[1:], second, fillvalue=""):
        group = own or group
        if own and (following or not sub or len(headings) + 1 >= len(first)):
            headings.append(own)
        else:
            headings.append(f"{group} {sub}" if sub and repeats[sub] > 1 else sub)
    return headings


def _read_lines(file: IO[str], sep: str) -> tuple[Lines, list[int] | None]:
    """And their places among the rows that are not blank, if some of those are skipped."""
    lines, skipped = Lines(), list[int]()
    for row in rows_of(file, sep):
        if (cells := list(map(intern, filled(row)))) and not is_remark(cells[0]):
            lines.append(cells)
        elif cells or len(row) > 1:
            skipped.append(len(lines) + len(skipped))
    is_one_column = max(map(len, lines), default=0) == 1  # its cells may list an item a line
    broken = (cell for cells in lines for cell in cells if "\n" in cell)
    runaways = (c for c in broken if sep in c or (c.count("\n") > 1 and not is_one_column))
    if runaway := next(runaways, None):
        refuse_stray_quote(file, sep, runaway)
    return lines, sorted({*range(len(lines) + len(skipped))} - {*skipped}) if skipped else None
