"""Finding named items in new data. A table's label is its own definition, bins included."""

import operator
import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.data import counting, items, text
from pymoo_sparrow.data.columns import Column, value_text
from pymoo_sparrow.data.load import as_item_rows, open_source
from pymoo_sparrow.data.reading import READING_OPTIONS, Reading, listed, matching
from pymoo_sparrow.data.tidy import tidy_column
from pymoo_sparrow.data.transactions import Transactions

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TURNED = {"<": ">", "<=": ">="}
_BOUND = r"-?(?:inf|\d[\d.:e+ -]*?)"


def _parse(label: Any, columns: Iterable[Any]) -> tuple[Any, list[tuple[str, str]]] | None:
    """The column that a label speaks of, and its conditions as (operator, value)."""
    if not isinstance(label, str):
        return None
    candidates = [name for name in columns if str(name).casefold() in label.casefold()]
    for name in sorted(candidates, key=lambda name: (str(name) not in label, -len(str(name)))):
        spelled = f"(?i:{re.escape(str(name))})"
        if found := re.fullmatch(f"{spelled}=(.*)", label, re.DOTALL):
            return name, [("=", found[1])]
        if found := re.fullmatch(f"(?:({_BOUND}) (<=?) )?{spelled} ([<>]=?) ({_BOUND})", label):
            lower = [(_TURNED[found[2]], found[1])] if found[1] else []
            return name, [*lower, (found[3], found[4])]
    return None


def _levels_meeting(column: Column, sign: str, value: str) -> np.ndarray:
    levels = column.levels
    if sign == "=":
        texts = [value_text(level) for level in levels]
        if column.ordered and levels.dtype.kind != "M" and text.number(value, ".") is not None:
            return levels == text.number(value, ".")
        return np.array([text.spelling_key(one) == text.spelling_key(value) for one in texts], bool)
    if levels.dtype.kind == "M":
        return _COMPARE[sign](levels, np.datetime64(value.replace(" ", "T")))
    numbers = (
        levels if column.ordered or len(levels) == 0 else text.as_numbers(levels.tolist(), ".")
    )
    if numbers is None:
        raise ValueError(f"a rule compares column {column.name!r} with {value}, but it holds text")
    return _COMPARE[sign](numbers, float(value)).astype(bool)


class Matcher:
    """The rows of some data that hold each of the given items."""

    def __init__(self, data: Any, labels: Collection[Hashable], options: Mapping[str, Any]) -> None:
        _checks.keywords("this function", options, READING_OPTIONS)
        #: For a table's item, the rows on which its column has any value.
        self.answered: dict[Hashable, np.ndarray] = {}
        self.row_names: pd.Index | None = None
        if isinstance(data, Transactions):
            self.sets, self.notes, known = data.sets, list(data.notes), list(data.items)
            for label in set(labels) - set(known):
                if (parsed := _parse(label, data.column_names)) and parsed[1][0][0] != "=":
                    raise ValueError(f"{label!r} is not one of these bins: pass the table itself")
        else:
            reading = Reading(**options)
            source = open_source(data, reading)
            frame = source.content if isinstance(source.content, pd.DataFrame) else None
            # A few new rows could pass for another shape; the rules know better.
            named = frame is not None and reading.item is None and reading.shape is None
            if named and any(_parse(label, frame.columns) for label in set(labels) - set(frame)):
                rows = None
            elif named and labels and set(labels) <= set(frame):
                rows = items.from_one_hot(frame[list(labels)])
            else:
                rows = as_item_rows(source, reading)
            rows = rows or self._table_rows(frame, list(labels), reading)
            if len(rows.row_start) == 1:
                raise ValueError("the data is empty: it has no rows")
            self.sets = counting.row_sets(rows.row_start, rows.row_items, len(rows.items))
            self.notes, known, self.row_names = source.notes, rows.items, rows.row_names
        self.n_rows = self.sets.n_rows
        numbers = {item: k for k, item in enumerate(known)}
        loose = {text.spelling_key(str(item)): k for item, k in numbers.items()}
        self._numbers = {
            label: numbers.get(label, loose.get(text.spelling_key(str(label)), -1))
            for label in labels
        }

    def _table_rows(self, frame: Any, labels: list[Hashable], reading: Reading) -> items.ItemRows:
        columns: dict[Any, Column] = {}
        rows = [np.empty(0, np.int64)]
        for label in labels:
            flags = matching(label, list(frame.columns))
            parsed = (flags[0], [(">", "0")]) if flags else _parse(label, frame.columns)
            if parsed is None:
                raise ValueError(
                    f"the rules use {label!r}, but the table has no such column: "
                    f"it has {listed(frame.columns)}"
                )
            name, conditions = parsed
            if name not in columns:
                values = frame[name].astype(float) if flags else frame[name]
                columns[name] = tidy_column(str(name), values, reading, False, missing=("",))
            column = columns[name]
            meets = np.all([_levels_meeting(column, *one) for one in conditions], axis=0)
            rows.append(np.flatnonzero(np.append(meets, False)[column.codes]))
            if not flags:
                given = [column.ordered or level != "?" for level in column.levels]
                self.answered[label] = np.array([*given, False])[column.codes]
        ids = np.arange(-1, len(labels)).repeat([len(part) for part in rows])
        return items.from_pairs(np.concatenate(rows), ids, len(frame), labels)

    def rows(self, itemset: Iterable[Hashable]) -> np.ndarray:
        return counting.rows_with(self.sets, [self._numbers[label] for label in itemset])
