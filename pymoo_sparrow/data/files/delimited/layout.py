"""What the first rows of a delimited file say about it: titles, a header, a table or baskets."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from pymoo_sparrow.data.files.delimited import orange
from pymoo_sparrow.data.files.delimited.headers import Baskets, Body, are_numbered, value_of
from pymoo_sparrow.data.files.delimited.rows import Row, filled, is_remark
from pymoo_sparrow.options.data import Reading

_MOST_TITLE_ROWS, _MOST_SUBHEADINGS = 12, 3
_FEW_ROWS = 30
_COMMENT_MARKS = ("#", "//", "%", "--", "```")


class Layout(NamedTuple):
    skip: int  # rows before the first one that counts, empty ones included
    header: bool
    ragged: bool
    n_subheadings: int = 0  # further rows of the header: units, questions, types


class _Head(NamedTuple):
    rows: list[Row]  # with their cells stripped
    prose: list[bool]
    width: int  # the usual one

    def filled_after(self, k: int) -> list[int]:
        return [at for at in range(k + 1, len(self.rows)) if any(self.rows[at])]

    def is_comment(self, k: int) -> bool:
        """A heading may begin with "#" too, and so may a tag among baskets."""
        row, later = self.rows[k], self.rows[k + 1 :]
        if not row[0].startswith(_COMMENT_MARKS):
            return False
        if len(row) == self.width > 1 and all(row):
            return self.prose[k] > self.prose[-1] or self.is_above_header(k)
        is_common = 2 * sum(one[0][:1] == row[0][0] for one in later if one) > len(later)
        return is_remark(row[0]) or not (is_common or any(row[0] in one for one in later))

    def is_header(self, k: int) -> bool:
        first, body = self.rows[k], self.rows[k + 1 :]
        return Baskets(body).is_foreign(first) if self.width == 1 else Body(body).has_header(first)

    def is_above_header(self, k: int) -> bool:
        """Whether the next filled row has a name for every column, and is no data."""
        if len(after := self.filled_after(k)) < 2:
            return False
        names, body = self.rows[after[0]], Body(self.rows[after[0] + 1 :])
        if len(names) < self.width - 1 or not all(names[1:]):
            return False
        return body.is_foreign(names) or (len(after) < 10 and body.has_header(names))

    def may_be_title(self, k: int) -> bool:
        """Whether a row of several cells is less like a header than the next one."""
        row, after = self.rows[k], self.filled_after(k)[0]
        is_partial = len(row) != self.width or not all(row[1:])
        is_partial = is_partial and len(set(self.rows[after])) == len(self.rows[after])
        return is_partial or self.prose[k] > self.prose[after] or after > k + 1

    def is_set_apart(self, k: int, ragged: bool) -> bool:
        """Whether a row is unlike the next ones, and has a gap under it as they do not."""
        row, after = self.rows[k], self.filled_after(k)
        if len(after) < 2 or after[0] == k + 1 or after[1] > after[0] + 1:
            return False
        if self.prose[k] > self.prose[after[0]] or (len(row) < self.width - 1 and not ragged):
            return True
        return self.width == 1 and len(row) == 1 and Baskets(self.rows[k + 1 :]).are_new(row)

    def titles(self, ragged: bool) -> int:
        """How many leading rows are titles, comments or empty."""
        later = Counter(cell for row in self.rows for cell in filled(row[:_MOST_TITLE_ROWS]))
        count = n_titles = 0
        last = max(k for k, row in enumerate(self.rows) if any(row))
        for k, row in enumerate(self.rows[:last]):
            cells = filled(row)
            if not cells or self.is_comment(k):
                count = k + 1
                continue
            if (n_titles := n_titles + 1) > _MOST_TITLE_ROWS or k >= last - 1:
                break
            # Among baskets a short row may be a short basket, so a title needs a gap under it.
            short = len(cells) <= (2 if ragged else max(1, min(self.width // 2, 2)))
            if short and self.width > 1 and not any(later[cell] > 1 for cell in cells):
                count = count if ragged else k + 1
            elif self.is_set_apart(k, ragged):
                count = k + 1
            elif ragged or not (self.may_be_title(k) and self.is_above_header(k)):
                break
            else:
                count = k + 1
        return count

    def is_ragged(self, reading: Reading) -> bool:
        tail = [row for row in self.rows[self.titles(False) :] if any(row)]
        n_odd = sum(len(row) != self.width for row in tail[:-1])
        n_odd += len(filled(tail[-1])) > 1 and len(tail[-1]) != self.width
        ragged = n_odd > len(tail) // 10 or self.width == 1
        if reading.shape is not None or reading.item is not None or reading.split:
            return ragged and reading.shape == "baskets" and not reading.split
        first, *body = tail
        if not ragged or not body or not 1 < len(first) >= max(map(len, tail)) - 1:
            return ragged
        # Some programs leave out a row's trailing empty cells; a full header gives that away.
        if any(value_of(cell) is not None for row in body for cell in row[1:_MOST_TITLE_ROWS]):
            return not Body(body).has_header(first)
        is_full = len(first) >= max(map(len, body)) and not are_numbered(first[-2:])
        return not (is_full and Body(body).is_foreign(first))

    def subheadings(self, header: int) -> int:
        """How many rows under the header still belong to it."""
        wide = [at for at in range(header, len(self.rows)) if len(self.rows[at]) > 1][:3]
        if orange.is_header([self.rows[at] for at in wide]):
            return wide[-1] - header
        last = header
        for at in self.filled_after(header)[:_MOST_SUBHEADINGS]:
            if not Body(self.rows[at + _MOST_SUBHEADINGS :]).is_foreign(self.rows[at]):
                break
            last = at
        return last - header


def _are_few_baskets(rows: list[Row], items: Collection[str]) -> bool:
    """Too few rows to show a layout: the first has an item, and no later one is a row of flags."""
    first, *later = (filled(row) for row in rows if any(row))
    cells = {cell for row in later for cell in row if value_of(cell) is None or cell in items}
    has_names = not later or len(cells) > 3 or any(len(cell) > 5 or cell in items for cell in cells)
    return len(rows) < _FEW_ROWS and any(cell in items for cell in first) and has_names


def find_layout(
    rows: list[Row], prose: list[bool], reading: Reading, items: Collection[str]
) -> Layout:
    """`rows` are the file's first rows, of which some are filled. `items` are known to be items."""
    if (
        reading.header is None
        and reading.shape in (None, "baskets")
        and _are_few_baskets(rows, items)
    ):
        return Layout(0, False, True)
    widths = Counter(len(row) for row in rows if any(row) and not is_remark(row[0]))
    head = _Head(rows, prose, max(widths, key=lambda w: (widths[w], w), default=1))
    if head.is_ragged(reading):
        return _of_baskets(head, reading)
    skip, header = head.titles(False), reading.header
    if header is None:
        is_named = bool(reading.split and head.width == 1 and "c1" not in reading.split)
        header = is_named or head.is_header(skip)
        if not header and any(map(any, rows[:skip])):  # they may be short baskets, or a header
            skip = head.titles(True)
            header = len(rows[skip]) == head.width and head.is_header(skip)
    return Layout(skip, header, False, head.subheadings(skip) if header else 0)


def _of_baskets(head: _Head, reading: Reading) -> Layout:
    skip = head.titles(True)
    if reading.header is not None:
        return Layout(skip, reading.header, True)
    leading = head.filled_after(skip - 1)[:_MOST_SUBHEADINGS]
    foreign = []
    for at in leading:
        if not Baskets(head.rows[at + 1 :]).is_foreign(head.rows[at]) or at == len(head.rows) - 1:
            break
        foreign.append(at)
    return Layout(max(foreign, default=skip), bool(foreign), True)
