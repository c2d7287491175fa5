"""Excel and OpenDocument workbooks."""

import csv
import io
from typing import IO, Any

from pymoo_sparrow._spelling import advised, setting
from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.files.source import as_damage
from pymoo_sparrow.data.names import Names, listed


def _opened(raw: IO[bytes]) -> tuple[Any, list[Any]]:
    """The workbook, and those of its sheets that hold cells."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    with as_damage("spreadsheet"):
        book = CalamineWorkbook.from_filelike(raw)
    return book, [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]


def every_sheet(raw: IO[bytes]) -> list[list[list[Any]]]:
    """The rows of each, from the sheet's first. A spreadsheet stores whole numbers as floats."""
    book, sheets = _opened(raw)
    with as_damage("spreadsheet"):
        loaded = (book.get_sheet_by_name(one.name, load_merged_cells=False) for one in sheets)
        grids = [sheet.to_python(skip_empty_area=False) for sheet in loaded]
    return [
        [[int(c) if isinstance(c, float) and c.is_integer() else c for c in row] for row in rows]
        for rows in grids
    ]


def sheet_as_csv(raw: IO[bytes], wanted: str | None) -> tuple[IO[bytes], str]:
    """The wanted sheet, or else the largest that is not hidden; and a note on which that is."""
    from python_calamine import SheetVisibleEnum

    book, sheets = _opened(raw)
    names = [one.name for one in sheets]
    shown = [one.name for one in sheets if one.visible == SheetVisibleEnum.Visible]
    if not (choices := (shown or names) if wanted is None else Names(names).matching(wanted)):
        raise ValueError(f"no sheet {wanted!r}; there are: {listed(names)}")
    with as_damage("spreadsheet"):
        loaded = (_with_merges(book, name) for name in choices)
        sheet, merges = max(loaded, key=lambda pair: pair[0].height * pair[0].width)
        rows = _filled_down(sheet, merges)
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(value_text, row) for row in rows)
    cells = io.BytesIO(text.getvalue().encode())
    told = f"Read {'' if sheet.name in shown else 'the hidden '}sheet {sheet.name!r}"
    if wanted is None and len(names) > 1:
        which = "largest" if names == choices else "largest that is not hidden"
        return cells, advised(f"{told}, the {which}", f"choose another with {setting('sheet')}")
    return cells, f"{told}."


def _with_merges(book: Any, name: str) -> tuple[Any, list[Any]]:
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:  # in OpenDocument
        return book.get_sheet_by_name(name, load_merged_cells=False), []
    return sheet, sheet.merged_cell_ranges


def _filled_down(sheet: Any, merges: list[Any]) -> list[list[Any]]:
    """A cell that is merged over several rows is on each of them."""
    rows, (first_row, first_column) = sheet.to_python(), sheet.start or (0, 0)
    for (top, left), (bottom, _) in merges:
        if top >= first_row and 0 <= (column := left - first_column) < sheet.width:
            for row in rows[top - first_row + 1 : bottom - first_row + 1]:
                row[column] = rows[top - first_row][column]
    return rows
