"""Which type a column has. This is the only place that guesses one."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pandas as pd

from pymoo_sparrow.data.columns.types import Cells, Column, Dates, Numbers, Text
from pymoo_sparrow.data.files import cells as spelled
from pymoo_sparrow.options.data import Reading

# With no more values than this, text stays text even if it spells numbers, but for one slip.
_FEW_TEXTS = 20
# Among numbers, this many words on this share of the rows are slips, not values.
_MOST_STRAYS, _STRAY_SHARE = 3, 0.02


def as_stored(name: str, series: pd.Series, missing: tuple[str, ...] = ()) -> Column:
    """Numbers, dates or text, by what the cells are and not by what they spell."""
    cells, reading = Cells.of(name, series), Reading()
    is_category = isinstance(series.dtype, pd.CategoricalDtype)
    held = cells if is_category else cells.unboxed()
    if held.values.dtype.kind == "M":
        return Dates(name).read(held, reading)
    if held.values.dtype.kind in "iuf" or held is not cells:
        return Numbers(name).read(held, reading)
    return Text(name, missing, folded=held.values.dtype == bool).read(cells, reading)


def as_meant(name: str, series: pd.Series, reading: Reading, missing: tuple[str, ...]) -> Column:
    """The same, but text that spells dates or many numbers is those, and case does not matter."""
    column = as_stored(name, series, missing)
    are_codes = (
        isinstance(series.dtype, pd.CategoricalDtype) and series.cat.categories.dtype.kind in "iuf"
    )
    if are_codes or not column.holds_text:
        return column
    cells, texts = Cells(column.levels, column.codes), column.levels.tolist()
    if form := _date_format(name, texts, reading.dayfirst):
        return Dates(name, format=form).read(cells, reading)
    decimal = reading.decimal or "."
    strays = _strays(column, decimal)
    is_slip = len(strays) == 1 and _STRAY_SHARE * len(column.codes) >= 1
    is_slip = is_slip and column.counts()[texts.index(strays[0])] == 1
    rest = [text for text in texts if text not in strays]
    if (len(texts) > _FEW_TEXTS or is_slip) and spelled.as_numbers(rest, decimal) is not None:
        return Numbers(name, strays, decimal).read(cells, reading)
    return Text(name, missing, folded=True).read(cells, reading)


def as_categories(column: Column) -> Column:
    return replace(column, ordered=False)


def _date_format(name: str, texts: list[str], dayfirst: bool | None) -> str | None:
    """The format in which all the texts are dates, if there is one."""
    first = next((text for text in texts if not spelled.is_gap(text)), "")
    if not spelled.looks_like_date(first):
        return None
    readings = spelled.date_formats(texts)
    unread = np.flatnonzero(np.isnat(next(iter(readings.values()))))
    if not all(spelled.is_gap(texts[k]) for k in unread):
        return None
    return spelled.settle_date_format(name, readings, dayfirst)


def _strays(column: Column, decimal: str) -> tuple[str, ...]:
    """The words in a column of numbers, if they are few and rare."""
    words = (
        k
        for k, text in enumerate(column.levels)
        if spelled.number(text, decimal) is None and not spelled.is_gap(text)
    )
    found = list(islice(words, _MOST_STRAYS + 1))
    is_rare = column.counts()[found].sum() <= max(1, _STRAY_SHARE * len(column.codes))
    return tuple(column.levels[found]) if is_rare and len(found) <= _MOST_STRAYS else ()
