"""A column's type, which is learned once, and its cells as that type reads them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from pandas.api import types

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files import cells as spelled
from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.shapes.profiles import distinct_cells, indexable
from pymoo_sparrow.options.data import Reading

_PYTHON_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_PYTHON_DATES = ("date", "datetime", "datetime64")


def recode(codes: np.ndarray, mapping: np.ndarray) -> np.ndarray:
    """`mapping[codes]`, with -1 staying -1, in the smallest type that holds it."""
    return np.append(mapping, -1).astype(np.min_scalar_type(-2 - mapping.max(initial=0)))[codes]


def are_whole(levels: np.ndarray) -> bool:
    """For the levels of numbers or dates."""
    kind = levels.dtype.kind
    return kind in "iuO" or (kind == "f" and bool((levels == np.floor(levels)).all()))


class Cells(NamedTuple):
    """A column as it came: its distinct values, and each row's place among them (-1 if missing).

    Types work on the distinct values alone, so a tall column costs one pass.
    """

    values: np.ndarray  # of a numeric, date or boolean dtype, or objects
    codes: np.ndarray

    @classmethod
    def of(cls, name: str, series: pd.Series) -> Self:
        if isinstance(series.dtype, pd.CategoricalDtype):
            codes, values = distinct_cells(series)
            return cls(np.fromiter(values, object, len(values)), codes)
        try:
            codes, found = pd.factorize(indexable(series))
        except TypeError, NotImplementedError:
            raise TypeError(
                f"column {name!r} holds lists or other containers; name it in {setting('split')} "
                f"to have their elements as items, or in {setting('ignore')}"
            ) from None
        if found.dtype.kind == "M":
            return cls(pd.DatetimeIndex(found).tz_localize(None).to_numpy(), codes)
        if found.dtype.kind == "m":
            return cls(pd.TimedeltaIndex(found).to_numpy() / np.timedelta64(1, "s"), codes)
        return cls(found.to_numpy(None if found.dtype.kind in "iufb" else object), codes)

    def texts(self) -> list[str]:
        return [value_text(value) for value in self.values]

    def unboxed(self) -> Cells:
        """With Python's numbers or dates, if it holds nothing else, as NumPy's."""
        held = types.infer_dtype(self.values) if self.values.dtype == object else None
        if held in _PYTHON_NUMBERS:
            return self._replace(values=_number_array(self.values.tolist()))
        if held in _PYTHON_DATES:
            local = [pd.Timestamp(value).tz_localize(None) for value in self.values]
            unit = "ns" if any(one.nanosecond for one in local) else "us"  # ns end in 2262
            return self._replace(values=pd.DatetimeIndex(local, dtype=f"M8[{unit}]").to_numpy())
        return self


def _number_array(numbers: Sequence[Any]) -> np.ndarray:
    """Whole numbers stay exact, however large."""
    if not all(isinstance(number, int | np.integer) for number in numbers):
        return np.array(numbers, float)
    whole = [int(number) for number in numbers]
    fits = all(abs(number) < 2**63 for number in whole)
    return np.array(whole, np.int64 if fits else object)


@dataclass(frozen=True)
class ColumnType:
    """How one column's cells are read. A new type is a subclass with `read`."""

    name: str
    missing: tuple[str, ...] = ()  # texts that stand for no value, besides the empty one
    #: Whether a blank counts against a rule, or leaves its row out. It counts among ticks, and
    #: under the paper's recipe.
    blanks_count: bool = field(default=False, kw_only=True)

    def read(self, cells: Cells, reading: Reading) -> Column:
        raise NotImplementedError

    def key(self, text: str) -> str:
        """Equal for two spellings of one value."""
        return text

    def _column(
        self, cells: Cells, values: np.ndarray, kept: np.ndarray | None = None, **more: Any
    ) -> Column:
        """`values` stand for the cells' values, or for those that are `kept`."""
        kept = ~pd.isna(values) if kept is None else kept
        if len(values) == len(kept):
            values = values[kept]
        mapping = np.full(len(kept), -1)
        if values.dtype == object:
            mapping[kept], levels = pd.factorize(values, sort=True)
        else:
            levels, mapping[kept] = np.unique(values, return_inverse=True)
        return Column(self, levels, recode(cells.codes, mapping), **more)

    def _unread(self, texts: Sequence[str], read: np.ndarray) -> tuple[str, ...]:
        left = (texts[k] for k in np.flatnonzero(~read).tolist())
        return tuple(text for text in left if not spelled.is_gap(text) and text not in self.missing)


@dataclass(frozen=True)
class Text(ColumnType):
    """Categories. If `folded`, spellings that differ only in case or form are one value."""

    folded: bool = False

    def key(self, text: str) -> str:
        return spelled.spelling_key(text) if self.folded else text

    def read(self, cells: Cells, reading: Reading) -> Column:
        if cells.values.dtype.kind in "iuf":  # another reader has already made "01234" a number
            return self._column(cells, cells.values, ordered=False)
        texts = [text if text and text not in self.missing else None for text in cells.texts()]
        column = self._column(cells, np.array(texts, dtype=object), ordered=False)
        if not self.folded:
            return column
        usual = spelled.common_spellings(column.levels.tolist(), column.counts().tolist())
        merged = Cells(np.array(usual, dtype=object), column.codes)
        return self._column(merged, merged.values, ordered=False)


@dataclass(frozen=True)
class Numbers(ColumnType):
    """Quantities, or codes that are numbers. Durations are seconds."""

    decimal: str = "."

    def read(self, cells: Cells, reading: Reading) -> Column:
        values = cells.unboxed().values
        if values.dtype.kind in "iufb":
            return self._column(cells, values.astype(np.int8) if values.dtype == bool else values)
        texts, mark = cells.texts(), reading.decimal or self.decimal
        numbers = [
            int(text) if spelled.is_whole(text) else spelled.number(text, mark) for text in texts
        ]
        read = np.array([number is not None for number in numbers], bool)
        values = _number_array([number for number in numbers if number is not None])
        return self._column(cells, values, read, unread=self._unread(texts, read))


@dataclass(frozen=True)
class Dates(ColumnType):
    """Dates and times, by the local clock. `format` is how they were written, if as text."""

    format: str | None = None

    def read(self, cells: Cells, reading: Reading) -> Column:
        values = cells.unboxed().values
        if values.dtype.kind == "M":
            return self._column(cells, values)
        texts = cells.texts()
        readings = spelled.date_formats(texts, self.format)
        form = spelled.settle_date_format(self.name, readings, reading.dayfirst, self.format)
        dates = readings[form]
        return self._column(cells, dates, unread=self._unread(texts, ~np.isnat(dates)))


@dataclass(frozen=True, eq=False)
class Column:
    """A column's sorted distinct values, and each row's place among them (-1 if missing)."""

    type: ColumnType
    levels: np.ndarray
    codes: np.ndarray
    ordered: bool = True  # whether it may be cut into ranges
    unread: tuple[str, ...] = ()  # texts that are not of its type, and were taken as missing

    @property
    def name(self) -> str:
        return self.type.name

    @property
    def holds_text(self) -> bool:
        return isinstance(self.type, Text) and self.levels.dtype == object

    def counts(self) -> np.ndarray:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.levels))

    def texts(self, most: int | None = None) -> list[str]:
        return [value_text(level) for level in self.levels[:most]]

    def places_of(self, text: str) -> list[int]:
        """The level that `text` spells, if there is one."""
        return self._places.get(self.type.key(text), [])

    @cached_property
    def _places(self) -> dict[str, list[int]]:
        return {self.type.key(text): [k] for k, text in enumerate(self.texts())}

    def take(self, rows: np.ndarray, least: int = 1) -> Column:
        """These rows alone. A value on fewer than `least` of them becomes missing."""
        codes = self.codes[rows]
        kept = np.bincount(codes[codes >= 0], minlength=len(self.levels)) >= least
        mapping = np.where(kept, kept.cumsum() - 1, -1)
        return replace(self, levels=self.levels[kept], codes=recode(codes, mapping))
