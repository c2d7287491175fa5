"""The analyst's recipe: a table's columns as people mean them, less those that say nothing."""

from collections.abc import Collection
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data import text
from pymoo_sparrow.data.columns import Column, as_categories, read_column, recode
from pymoo_sparrow.data.reading import Reading, find_columns, is_meant, listed
from pymoo_sparrow.data.shapes import is_named_like_id, words_of

_CODE_WORDS = {"zip", "zipcode", "postcode", "postal", "postalcode", "plz", "code", "phone", "id"}
# With no more values than this, a column is never taken for an identifier.
_FEW = 20
_SAMPLE = 20_000


def tidy_column(
    name: str,
    values: pd.Series,
    reading: Reading,
    categorical: bool,
    missing: tuple[str, ...] = ("", "?"),
    notes: list[str] | None = None,
) -> Column:
    column = read_column(name, values, missing)
    if categorical or (column.ordered and _is_code(column)):
        return as_categories(column)
    if column.ordered:
        return column
    texts = column.levels.tolist()
    levels = text.as_dates(name, texts, reading.dayfirst)
    if levels is None and len(texts) > _FEW:  # numbers that a "?" or a slip turned into text
        strays = _strays(column, reading.decimal or ".")
        levels = text.as_numbers(
            ["" if one in strays else one for one in texts], reading.decimal or "."
        )
        if levels is not None and strays and notes is not None:
            notes.append(
                f"Taken as missing among the numbers of {name}: {listed(map(repr, strays))}."
            )
    ordered = levels is not None
    if levels is None:
        levels = np.array(text.common_spellings(texts, column.counts().tolist()), dtype=object)
    mapping, levels = pd.factorize(levels, sort=True)
    return Column(name, levels, recode(column.codes, mapping), ordered)


def _strays(column: Column, decimal: str) -> list[str]:
    """The words in a column of numbers, if there are at most three, on one row in fifty."""
    odd = (
        k
        for k, one in enumerate(column.levels)
        if text.number(one, decimal) is None and not text.is_gap(one)
    )
    found = list(islice(odd, 4))
    rare = len(found) < 4 and column.counts()[found].sum() <= max(1, len(column.codes) / 50)
    return column.levels[found].tolist() if rare else []


def _is_whole(column: Column) -> bool:
    return column.levels.dtype.kind in "iuf" and bool(
        (column.levels == np.floor(column.levels)).all()
    )


def _is_code(column: Column) -> bool:
    return bool(_CODE_WORDS & set(words_of(column.name))) and _is_whole(column)


def _why_useless(column: Column) -> str | None:
    n_levels, n_filled = len(column.levels), np.count_nonzero(column.codes >= 0)
    if n_levels == 0:
        return "empty"
    if n_levels == 1 and n_filled == len(column.codes):
        return "constant"
    all_distinct = n_levels == n_filled > 2
    if all_distinct and is_named_like_id(column.name) and (_is_whole(column) or not column.ordered):
        return "identifiers"
    if n_levels <= _FEW:
        return None
    if not column.ordered and 2 * n_levels > n_filled:
        n_numbers = sum(text.number(level, ".") is not None for level in column.levels[:200])
        if 0.9 * min(n_levels, 200) <= n_numbers and not _CODE_WORDS & set(words_of(column.name)):
            odd = [level for level in column.levels if text.number(level, ".") is None]
            if 0 < len(odd) <= 3:
                return f"numbers mixed with text such as {odd[0]!r:.30}"
        return "identifiers or free text"
    counts_rows = all_distinct and _is_whole(column) and column.levels[0] in (0, 1)
    if counts_rows and column.levels[-1] < n_levels + 1 and (np.diff(column.codes) == 1).all():
        return "row numbers"
    return None


def _pattern(column: Column, rows: slice) -> bytes:
    """Equal for columns that split the rows alike. Many-valued numbers must also sort alike."""
    codes = column.codes[rows].astype(np.int64)
    if column.ordered and 4 * len(column.levels) > len(codes):
        ranks = pd.factorize(codes, sort=True)[0]
        return min(ranks.tobytes(), (ranks.max() - ranks).tobytes())
    return pd.factorize(codes)[0].tobytes() + (codes < 0).tobytes()


def _restatements(columns: list[Column], kept: Collection[str]) -> dict[str, str]:
    """Columns that say what another says, each with that other. Words are kept over numbers."""
    restated: dict[str, str] = {}
    alike: dict[bytes, list[Column]] = {}
    for column in sorted(columns, key=lambda column: column.ordered):
        if len(column.codes) <= _FEW or column.name in kept:
            continue
        others = alike.setdefault(_pattern(column, slice(_SAMPLE)), [])
        whole = slice(None)
        twin = next((o for o in others if _pattern(o, whole) == _pattern(column, whole)), None)
        if twin is None:
            others.append(column)
        else:
            restated[column.name] = twin.name
    # In a table of nothing else, the restatement is the finding.
    return restated if len(columns) - len(restated) > 2 else {}


def tidy_columns(
    frame: pd.DataFrame, reading: Reading, wanted: Collection[Any], notes: list[str]
) -> list[Column]:
    """`wanted` names columns or items that the caller asks about, which are never left out."""
    categorical = find_columns("categorical", reading.categorical, frame.columns)
    kept = {str(name) for name in find_columns("keep", reading.keep, frame.columns) + categorical}
    kept |= {name for name in map(str, frame.columns) if is_meant(name, wanted)}
    columns, left_out = [], dict[str, list[str]]()
    for name, values in frame.items():
        column = tidy_column(str(name), values, reading, name in categorical, notes=notes)
        if column.name not in kept and (reason := _why_useless(column)):
            left_out.setdefault(reason, []).append(column.name)
        else:
            columns.append(column)
    restated = _restatements(columns, kept)
    for name, twin in restated.items():
        left_out.setdefault(f"a restatement of {twin}", []).append(name)
    notes += [f"Left out as {why}: {listed(names, 40)}." for why, names in left_out.items()]
    return [column for column in columns if column.name not in restated]
