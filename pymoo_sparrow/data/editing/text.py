"""A text file with edits to some of its cells, and every other character as it was."""

import io
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pymoo_sparrow.data.editing.frames import Edits
from pymoo_sparrow.data.files.delimited.rows import rows_of
from pymoo_sparrow.data.files.source import Places

_QUOTED = r' *"(?:[^"]|"")*+"'


def _written_like(cell: str, value: Any) -> str:
    text, indent = str(value), cell[: len(cell) - len(cell.lstrip())]
    return indent + (
        '"{}"'.format(text.replace('"', '""')) if cell.lstrip().startswith('"') else text
    )


class _Record:
    """A row as it is written."""

    def __init__(self, text: str, sep: str) -> None:
        body = text.rstrip("\r\n" + " \t" * (sep == " "))
        self.sep, self.ending = sep, text[len(body) :]
        gap = r"[ \t]+" if sep == " " else re.escape(sep)
        cell = rf"(?:{_QUOTED})?[^{re.escape(sep)}]*" if sep != " " else rf"{_QUOTED}| *\S*"
        self.cells = re.findall(rf"(?:\A|{gap})({cell})", body)

    def __str__(self) -> str:
        return self.sep.join(self.cells) + self.ending


class Text:
    def __init__(self, text: str, places: Places) -> None:
        self.places, self.pieces = places, list(_records(text, places))
        body = range(places.n_leading, len(self.pieces))
        filled = [
            k for k in body if self.pieces[k].strip(" \t\r\n".replace(places.sep.strip(" "), ""))
        ]
        self._piece_of = filled if places.rows is None else [filled[k] for k in places.rows]

    def _record(self, row: int) -> _Record:
        return _Record(self.pieces[self._piece_of[row]], self.places.sep)

    def _with(self, records: Mapping[int, Any]) -> str:
        pieces = {self._piece_of[row]: str(record) for row, record in records.items()}
        return "".join(pieces.get(k, piece) for k, piece in enumerate(self.pieces))

    def with_lines(self, lines: Mapping[int, list[Any]], before: Sequence[list[Any]]) -> str:
        """`lines` have the filled cells of some rows as they are now, with None for one gone."""
        records = {row: self._record(row) for row in lines}
        for row, record in records.items():
            filled = [k for k, cell in enumerate(record.cells) if cell.strip(' \t"')]
            cells: list[Any] = list(record.cells)
            for k, old, new in zip(filled, before[row], lines[row], strict=False):
                if new != old:
                    cells[k] = None if new is None else _written_like(cells[k], new)
            kept, first = [cell for cell in cells if cell is not None], record.cells[0]
            kept[0] = first[: len(first) - len(first.lstrip())] + kept[0].lstrip()
            is_padded = len(cells) - len(filled) > 1
            record.cells = kept + [""] * ((len(cells) - len(kept)) * is_padded)
        return self._with(records)

    def with_edits(self, edits: Edits) -> str:
        place, records = {name: k for k, name in enumerate(self.places.names)}, dict[int, Any]()
        blank = "?" if self.places.sep == " " else ""

        def written(row: int, name: Any) -> str:
            return "".join(self._record(row).cells[place[name] : place[name] + 1])

        new = {cell: blank if one is None else written(*one) for cell, one in edits.copies.items()}
        for cell, value in edits.values.items():
            new[cell] = blank if value is None else _written_like(written(*cell), value)
        for (row, name), text in new.items():
            cells = records.setdefault(row, self._record(row)).cells
            if place[name] < len(cells):
                cells[place[name]] = text
        return self._with(records | dict.fromkeys(edits.dropped, ""))


def _records(text: str, places: Places) -> Iterator[str]:
    """Each row's lines, of which a quoted cell may take several."""
    lines = io.StringIO(text, newline="")
    if '"' not in text:
        yield from lines
        return
    taken: list[str] = []

    def noted() -> Iterator[str]:
        for line in lines:
            taken.append(line)
            yield line

    for _ in rows_of(noted(), places.sep):
        yield "".join(taken)
        taken.clear()
