"""Rule files: JSON and Parquet (complete), CSV and Excel. docs/output.md describes the versions."""

import json
import math
import os
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

import numpy as np
import pandas as pd

from pymoo_sparrow._files import atomically, check_target
from pymoo_sparrow._text import as_json, for_spreadsheet, printable
from pymoo_sparrow.data.files.source import as_damage
from pymoo_sparrow.data.items.conditions import Label
from pymoo_sparrow.data.shapes.item_rows import natural_order
from pymoo_sparrow.rules.table.definitions import defined, definitions_of, may_negate, restored
from pymoo_sparrow.rules.table.sheets import SIDES, read_sheet
from pymoo_sparrow.rules.table.wording import sentence

FORMAT, VERSION = "pymoo-sparrow rules", 2
#: The `attrs` that name the files of the data that a table was made on, and of its rules' data.
INPUTS = ("source", "mined_from")
SUFFIXES = (".csv", ".json", ".parquet", ".xlsx")
_WORDS = "in words"
_DEFINITIONS, _SPELLED = "item definitions", "columns of JSON"
# CSV and Excel have nowhere else to say their version.
_SHEET_DEFINITIONS = f"{_DEFINITIONS}, version {VERSION}"
_EXCEL_CELL, _EXCEL_ROWS = 32_767, 1_048_575


def _plain(value: Any) -> Any:
    """A cell as JSON has it."""
    if isinstance(value, frozenset | set):
        value = sorted(value, key=natural_order)
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if isinstance(value, dict):
        return {name: _plain(part) for name, part in value.items()}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, str | int | float):
        return value
    raise TypeError(f"cannot save {value!r}: items must be text, numbers or tuples of those")


def _definitions(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Each rule's; or none at all, if every item speaks for itself."""
    if not set(SIDES) <= set(table):
        return []
    rules = [[*left, *right] for left, right in zip(*(table[side] for side in SIDES), strict=True)]
    if any(isinstance(item, Label) or may_negate(item) for items in rules for item in items):
        return [_plain(definitions_of(items)) for items in rules]
    return []


def _head(table: pd.DataFrame) -> dict[str, Any]:
    about = {name: value for name, value in table.attrs.items() if name not in INPUTS}
    head = {"format": FORMAT, "version": VERSION, "about": about}
    head["columns"] = {str(name): str(dtype) for name, dtype in table.dtypes.items()}
    return head | {"index": _plain(table.index.tolist())}


def to_json(table: pd.DataFrame) -> str:
    records = [{str(k): _plain(v) for k, v in row.items()} for row in table.to_dict("records")]
    for record, definitions in zip(records, _definitions(table), strict=False):
        if definitions:
            record[_DEFINITIONS] = definitions
    return as_json({**_head(table), "rules": records}, indent=1) + "\n"


def _write_parquet(table: pd.DataFrame, path: Path) -> None:
    """A column of objects that Arrow has no one type for, such as 7 beside "7", is JSON text."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    columns, spelled = {}, []
    for name, values in table.items():
        cells = _plain(values.tolist()) if values.dtype.kind == "O" else []
        parts = (part for cell in cells for part in (cell if isinstance(cell, list) else [cell]))
        if set(map(type, parts)) <= {str, Label} or _are_small_numbers(cells):
            columns[str(name)] = pa.array(cells if values.dtype.kind == "O" else values.to_numpy())
        else:
            columns[str(name)] = pa.array(map(as_json, cells))
            spelled.append(str(name))
    head = _head(table) | {_DEFINITIONS: _definitions(table), _SPELLED: spelled}
    pq.write_table(pa.table(columns, metadata={FORMAT: as_json(head)}), path)


def _are_small_numbers(cells: list[Any]) -> bool:
    return all(
        isinstance(cell, list) and all(type(one) is int and abs(one) < 2**63 for one in cell)
        for cell in cells
    )


def _flat(table: pd.DataFrame, guard_formulas: bool) -> pd.DataFrame:
    """Sets become JSON lists, which keep commas, quotes and types apart, and are never formulas."""

    def cell(value: Any) -> Any:
        if isinstance(value, frozenset | set | list | tuple):
            return as_json(_plain(value))
        if isinstance(value, str):
            return for_spreadsheet(printable(value)) if guard_formulas else printable(value)
        return value

    flat = table.copy()
    for name, values in table.items():
        if values.dtype.kind not in "iufb":
            flat[name] = values.astype(object).map(cell)
    if definitions := _definitions(table):
        flat[_SHEET_DEFINITIONS] = list(map(as_json, definitions))
    return flat


def to_csv(table: pd.DataFrame) -> str:
    return _flat(table, guard_formulas=True).to_csv(index=False, lineterminator="\n")


def flat_cells(table: pd.DataFrame) -> list[list[str]]:
    """The rows of `to_csv`, from its header on."""
    flat = _flat(table, guard_formulas=True)
    cells = flat.astype(object).where(flat.notna(), "").to_numpy().tolist()
    return [
        [for_spreadsheet(printable(name)) for name in flat],
        *(list(map(str, row)) for row in cells),
    ]


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> Any:
    """Never as a formula or a link. None leaves an empty text to XlsxWriter."""
    return sheet.write_string(row, column, text, *style) if text else None


def _write_excel(table: pd.DataFrame, path: Path) -> None:
    flat = _flat(table, guard_formulas=False)
    if {"confidence", "consequent support"} <= set(table):
        flat.insert(0, _WORDS, [sentence(rule, table.attrs) for rule in table.to_dict("records")])
    longest = max(
        (len(cell) for cell in flat.to_numpy().ravel() if isinstance(cell, str)), default=0
    )
    if longest > _EXCEL_CELL or len(flat) > _EXCEL_ROWS:
        raise ValueError(
            "the table has more rows or longer cells than Excel holds; use .csv or .json"
        )
    with pd.ExcelWriter(path, engine="xlsxwriter") as book:
        sheet = book.book.add_worksheet("rules")
        sheet.add_write_handler(str, _write_text)
        flat.to_excel(book, sheet_name="rules", index=False, freeze_panes=(1, 0))
        sheet.autofit(max_width=700)
        if _SHEET_DEFINITIONS in flat:
            sheet.set_column(flat.shape[1] - 1, flat.shape[1] - 1, options={"hidden": True})
        sheet.autofilter(0, 0, len(flat), flat.shape[1] - 1)
        about = book.book.add_worksheet("about")
        for row, line in enumerate([*table.attrs.get("notes", ()), table.attrs.get("summary", "")]):
            about.write_string(row, 0, line)


def save_rules(rules: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write a rule table as .json, .parquet, .csv or .xlsx: atomically, and never over its data.

    Parameters
    ----------
    rules
        A rule table.
    path
        The file, whose ending chooses the format.
    """
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise ValueError(
            f"the file's name must end in one of {', '.join(SUFFIXES)}, got {path.name!r}"
        )
    check_target(path, *map(rules.attrs.get, INPUTS))
    with atomically(path) as draft:
        if suffix == ".xlsx":
            _write_excel(rules, draft)
        elif suffix == ".parquet":
            _write_parquet(rules, draft)
        else:
            draft.write_text(to_json(rules) if suffix == ".json" else to_csv(rules), "utf-8")


class _Stored(NamedTuple):
    table: pd.DataFrame  # with lists for sides
    definitions: list[Any]  # each rule's; None in version 1


def _refuse_version(version: Any) -> NoReturn:
    raise ValueError(f"it has format version {version}; upgrade pymoo-sparrow")


def _with_head(rows: Any, stored: Any) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=list(stored["columns"]), dtype=object).astype(
        stored["columns"]
    )
    if len(stored["index"]) == len(table) and stored["index"] != list(range(len(table))):
        table.index = pd.Index(list(map(restored, stored["index"])))
    table.attrs = stored["about"]
    return table


def _from_parquet(path: Path) -> _Stored:
    """Another program's will do, if its sides are lists."""
    import pyarrow.parquet as pq

    with path.open("rb") as file, as_damage("Parquet file"):
        arrow = pq.read_table(file)
        columns = arrow.to_pydict()
    if (head := (arrow.schema.metadata or {}).get(FORMAT.encode())) is None:
        return _Stored(pd.DataFrame(columns), [None] * len(arrow))
    if (stored := json.loads(head))["version"] != VERSION:
        _refuse_version(stored["version"])
    columns |= {name: list(map(json.loads, columns[name])) for name in stored[_SPELLED]}
    return _Stored(_with_head(columns, stored), stored[_DEFINITIONS] or [{}] * len(arrow))


def _from_json(path: Path) -> _Stored:
    stored = json.loads(path.read_text("utf-8-sig"))
    if not isinstance(stored, dict) or stored.get("format") != FORMAT:
        raise ValueError("it was not written by save_rules")
    if stored["version"] not in (1, VERSION):
        _refuse_version(stored["version"])
    table = _with_head(stored["rules"], stored)
    if stored["version"] == 1:
        return _Stored(table, [None] * len(table))
    return _Stored(table, [dict(rule).get(_DEFINITIONS, {}) for rule in stored["rules"]])


def _definitions_in(cell: Any, number: int) -> Any:
    try:
        return {} if pd.isna(cell) else json.loads(str(cell))  # a rule added by hand has none
    except ValueError:
        raise ValueError(
            f"the {_DEFINITIONS} of rule {number} are damaged; "
            "empty that cell to read the rule by its labels"
        ) from None


def _from_sheet(path: Path) -> _Stored:
    table = read_sheet(path)
    definitions: list[Any] = [None] * len(table)
    for name in table.columns:
        if name.lower() == _WORDS:
            del table[name]
        elif name.lower() == _SHEET_DEFINITIONS:
            definitions = [_definitions_in(cell, k) for k, cell in enumerate(table.pop(name), 1)]
        elif name.lower().startswith(f"{_DEFINITIONS}, version "):
            _refuse_version(name.rpartition(" ")[2])
    return _Stored(table, definitions)


_READERS = {".json": _from_json, ".parquet": _from_parquet}


def load_rules(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Read a rule file.

    Parameters
    ----------
    path
        A file that `save_rules` wrote, in this release or an earlier one. A spreadsheet may have
        saved it again. A CSV file of mlxtend's rules will also do.
    """
    path = Path(path).expanduser()
    try:
        table, definitions = _READERS.get(path.suffix.lower(), _from_sheet)(path)
        for side in SIDES:
            if not all(isinstance(cell, list) for cell in table[side]):
                raise ValueError(f'its {side} must be lists like ["tea", "jam"]')
            pairs = zip(table[side], definitions, strict=True)
            sets = [
                frozenset(defined(one, own, table.attrs) for one in cell) for cell, own in pairs
            ]
            table[side] = pd.Series(sets, table.index, object)
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        cause = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ValueError(f"{path.name} cannot be read as a rule file: {cause}") from None
    return table
