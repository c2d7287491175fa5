"""Data without some items, and its new file."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._files import atomically
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.editing.frames import among, edited, edits_of, without_items
from pymoo_sparrow.data.editing.original import Original
from pymoo_sparrow.data.editing.writing import check_ending, write_data
from pymoo_sparrow.data.files import read_file
from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.files.source import Lines, Places
from pymoo_sparrow.data.shapes.lines import layout_of
from pymoo_sparrow.data.shapes.lists import parts_of

_STILL_THERE = (
    "Whatever was not mined is still in the shared data. A count, a total or a line number there "
    "can show where items went."
)
_MANY_BLANKS = 0.1  # of a column


class Edited:
    """`deletions` are of rows of `data`, and columns of its schema.

    No basket holds all the items of one of the `secrets` by lines that were returned or cancelled.
    """

    def __init__(
        self,
        original: Original,
        data: Transactions,
        deletions: Sequence[tuple[int, int]],
        secrets: Sequence[Sequence[Hashable]],
    ) -> None:
        self._original, content = original, original.source.content
        self._cells: dict[int, list[Any]] = {}  # of the lines that change
        self.notes = _warnings(data, deletions, content)
        if isinstance(content, pd.DataFrame):
            self._edits = edits_of(content, data, deletions, secrets, self.notes)
            self._content = edited(content, self._edits)
        else:
            items = defaultdict(set)
            for row, column in deletions:
                items[row].add(data.schema.name_of(column))
            self._content = self._baskets_without(content, items)
        self._plain = self._content
        if isinstance(content, Lines):
            layout = layout_of(content, [])
            self.data = baskets = list(map(layout.items_of, self._content))
            if sep := layout.sep:
                self.data = self._plain = [parts_of("".join(cells), sep) for cells in baskets]
        else:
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
        with atomically(path) as draft:
            if not (found := self._original.text(suffix)):
                write_data(self._plain, draft, has_header=not source.nameless)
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
        if len(found):  # an empty column with no heading is not read
            texts.append(np.array([*map(value_text, found), ""], object)[codes].tolist())
    return texts


def _warnings(data: Transactions, deletions: Sequence[tuple[int, int]], content: Any) -> list[str]:
    has_more = data.origin.shape.long is not None and content.shape[1] > 2
    notes = [_STILL_THERE] * (has_more or any(note.startswith("Left out") for note in data.notes))
    for column, n in sorted(Counter(column for _, column in deletions).items()):
        if column < len(data.schema.columns) and n >= _MANY_BLANKS * data.n_rows:
            notes.append(
                f"{n / data.n_rows:.0%} of {data.column_names[column]} is newly blank. If other "
                "columns hint at its values, only leaving it out keeps them secret."
            )
    return notes
