"""The rows of delimited text: their separator, and quotation marks that swallow them."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import IO, NoReturn

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files.source import MAX_LINE, AmbiguousData

Row = list[str]
_REMARKS = ("# ", "// ", "```")
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 100, 100_000


def filled(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def is_remark(cell: str) -> bool:
    """Whether a line that starts so is a comment or a fence, wherever it stands."""
    return cell.startswith(_REMARKS)


def _reader(lines: Iterable[str], sep: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))
    if sep == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=sep, skipinitialspace=True)


def rows_of(lines: Iterable[str], sep: str) -> Iterator[Row]:
    return ([cell.strip() for cell in row] for row in _reader(lines, sep))


def are_prose(lines: list[str], sep: str) -> list[bool]:
    """For each row, whether a space follows every separator, as in a sentence."""
    reader, start, found = _reader(lines, sep), 0, []
    for row in reader:
        line, start = lines[start], reader.line_num  # type: ignore[attr-defined]
        found.append(len(row) > 1 and line.count(sep) == line.count(f"{sep} "))
    return found


def _evenness(lines: list[str], sep: str) -> float:
    """The share of the rows that this separator cuts into the usual number of cells."""
    widths = Counter(map(len, _reader(lines, sep)))
    width, count = widths.most_common(1)[0]
    return count / widths.total() if width > 1 else 0.0


def find_separator(head: list[str], spaces_separate: bool) -> str:
    lines = [line for line in head if line.strip() and not is_remark(line)][:_SAMPLE_LINES]
    sample = "".join(lines)[:_SAMPLE_CHARACTERS]
    present = [sep for sep in ",;\t|" if sep in sample]
    if len(present) < 2:
        return present[0] if present else " " if spaces_separate else ","
    *_, (second, _), (best, sep) = sorted((_evenness(lines, sep), sep) for sep in present)
    if best > max(second, 0.8):
        return sep
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=present)
    if dialect is None or not dialect.delimiter:
        either = " or ".join(setting("sep", sep) for sep in present)
        raise AmbiguousData(f"the separator is not clear: say {either}")
    return dialect.delimiter


def holds_rows(cell: str, sep: str, place: int, width: int) -> bool:
    """Whether a cell of several lines, in column `place` from 0, is in truth rows of the table."""
    if width < 2 or "\n" not in cell:
        return False
    # A comma that a space follows may be a sentence's, and so it takes more lines to be sure.
    lines = cell.split("\n")
    first, *whole, last = (
        line.count(sep) - line.count(", ") * (sep == "," and len(lines) < 4) for line in lines
    )
    whole = [count for count, line in zip(whole, lines[1:], strict=False) if line.strip()]
    are_rows = sum(count == width - 1 for count in whole) >= 0.9 * len(whole)
    return are_rows and (len(whole) > 2 or (first == width - 1 - place and last == place))


def refuse_stray_quote(file: IO[str], sep: str, cell: str | None) -> NoReturn:
    """Name the line on which this cell begins; or without one, the row that never ends."""
    file.seek(0)
    reader, start, number = _reader(iter(file.readline, ""), sep), 1, 1
    try:
        for row in reader:
            number, start = start, reader.line_num + 1  # type: ignore[attr-defined]
            if cell is not None and cell.strip() in map(str.strip, row):
                break
    except csv.Error:  # it has swallowed more than a cell may hold
        number = start
    raise ValueError(
        f"a quotation mark on line {number:,} takes the lines after it for one cell; "
        "remove it, or write it twice in a cell that is itself in quotation marks"
    )
