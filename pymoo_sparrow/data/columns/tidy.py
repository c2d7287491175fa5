"""The analyst's recipe: a table's columns as people mean them, less those that say nothing."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.columns.guessing import as_categories, as_meant, as_stored
from pymoo_sparrow.data.columns.types import Column, Numbers, are_whole
from pymoo_sparrow.data.files.cells import number
from pymoo_sparrow.data.names import find_columns, listed
from pymoo_sparrow.data.shapes.identifiers import is_named_like_id, words_of
from pymoo_sparrow.data.shapes.profiles import are_years
from pymoo_sparrow.options.data import Reading

_MISSING = ("?",)
_CODE_WORDS = {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "code", "phone", "id"}
# With no more values than this, a column is never taken for an identifier.
_FEW = 20
_OLDEST = 120
# Columns are compared on this many rows first, and a column's words sought among this many values.
_SAMPLE_ROWS, _SAMPLE_LEVELS = 20_000, 200


def _is_whole(column: Column) -> bool:
    return isinstance(column.type, Numbers) and are_whole(column.levels)


def _is_named_like_code(column: Column) -> bool:
    return bool(_CODE_WORDS & set(words_of(column.name)))


def is_code(column: Column) -> bool:
    """Whole numbers under a name like `zip`."""
    return _is_named_like_code(column) and _is_whole(column)


def meant_column(name: str, series: pd.Series, reading: Reading) -> Column:
    return as_meant(name, series, reading, _MISSING)


def ticks_read(column: Column) -> Column:
    """In a column of one value, a blank says no."""
    are_ticks = len(column.levels) == 1
    return replace(column, type=replace(column.type, blanks_count=True)) if are_ticks else column


def why_blank(column: Column) -> str | None:
    """Why a column cannot tell one row from another, if so."""
    if len(column.levels) == 0:
        return "empty"
    return "constant" if len(column.levels) == 1 and (column.codes >= 0).all() else None


def is_mostly_distinct(column: Column) -> bool:
    n_levels = len(column.levels)
    return n_levels > _FEW and 2 * n_levels > int(np.count_nonzero(column.codes >= 0))


def _why_a_label(column: Column) -> str | None:
    """Why a column only names its rows, if so."""
    n_levels = len(column.levels)
    all_distinct = n_levels == np.count_nonzero(column.codes >= 0) > 2
    if all_distinct and is_named_like_id(column.name) and (_is_whole(column) or not column.ordered):
        return "identifiers"
    if not column.ordered and is_mostly_distinct(column):
        first = column.texts(_SAMPLE_LEVELS)
        n_numbers = sum(number(text, ".") is not None for text in first)
        if n_numbers >= 0.9 * len(first) and not _is_named_like_code(column):
            words = [text for text in column.texts() if number(text, ".") is None]
            if 0 < len(words) <= 3:
                return f"numbers mixed with text such as {quoted(words[0])}"
        return "identifiers or free text"
    counts_rows = all_distinct and n_levels > _FEW and _is_whole(column)
    counts_rows = counts_rows and column.levels[-1] - column.levels[0] < n_levels
    if counts_rows and column.levels[0] > 1:  # a row for each age or year is no count
        counts_rows = column.levels[-1] > _OLDEST and not are_years(*column.levels[[0, -1]])
    return "row numbers" if counts_rows and (np.diff(column.codes) == 1).all() else None


def _pattern(column: Column, rows: slice) -> bytes:
    """Equal for columns that split the rows alike. Many-valued numbers must also sort alike."""
    codes = column.codes[rows].astype(np.int64)
    if column.ordered and 4 * len(column.levels) > len(codes):
        ranks = pd.factorize(codes, sort=True)[0]
        return min(ranks.tobytes(), (ranks.max() - ranks).tobytes())
    return pd.factorize(codes)[0].tobytes() + (codes < 0).tobytes()


def restatements(columns: list[Column], kept: Collection[str] = ()) -> dict[str, str]:
    """Columns that say what another says, each with that other. Words are kept over numbers."""
    restated: dict[str, str] = {}
    alike: dict[bytes, list[Column]] = {}
    for column in sorted(columns, key=lambda column: (column.ordered, column.name)):
        if len(column.codes) <= _FEW or column.name in kept:
            continue
        others = alike.setdefault(_pattern(column, slice(_SAMPLE_ROWS)), [])
        whole = slice(None)
        twin = next((o for o in others if _pattern(o, whole) == _pattern(column, whole)), None)
        if twin is None:
            others.append(column)
        else:
            restated[column.name] = twin.name
    # In a table of nothing else, the restatement is the finding.
    return restated if len(columns) - len(restated) > 2 else {}


def tidy_columns(
    frame: pd.DataFrame, reading: Reading, wanted: Collection[str], notes: list[str]
) -> list[Column]:
    """The `wanted` columns are never left out."""
    categorical = set(find_columns("categorical", reading.categorical, frame.columns))
    kept = {*map(str, [*find_columns("keep", reading.keep, frame.columns), *categorical]), *wanted}
    columns, left_out = [], dict[str, list[str]]()
    for name, series in frame.items():
        if name in categorical:
            column = as_categories(as_stored(str(name), series, _MISSING))
        else:
            column = meant_column(str(name), series, reading)
            column = as_categories(column) if is_code(column) else column
        column = ticks_read(column)
        if isinstance(column.type, Numbers) and column.type.missing:
            strays = listed(map(repr, column.type.missing))
            notes.append(f"Taken as missing among the numbers of {name}: {strays}.")
        if column.name not in kept and (reason := why_blank(column) or _why_a_label(column)):
            left_out.setdefault(reason, []).append(column.name)
        else:
            columns.append(column)
    restated = restatements(columns, kept)
    for name, twin in restated.items():
        left_out.setdefault(f"a restatement of {twin}", []).append(name)
    notes += [f"Left out as {why}: {listed(names, 40)}." for why, names in left_out.items()]
    return [column for column in columns if column.name not in restated]
