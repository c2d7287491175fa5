"""Finding named items in new data. A table's label is its own definition, bins included."""

import operator
import re
from collections.abc import Collection, Hashable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.data import counting, items, text, weighing
from pymoo_sparrow.data.columns import Column, value_text
from pymoo_sparrow.data.fuzzy import FuzzySet
from pymoo_sparrow.data.load import as_item_rows, open_source, set_aside
from pymoo_sparrow.data.negation import PREFIX
from pymoo_sparrow.data.reading import READING_OPTIONS, Reading, Source, listed, matching
from pymoo_sparrow.data.tidy import tidy_column
from pymoo_sparrow.data.transactions import Transactions
from pymoo_sparrow.data.weighing import WORTH_OPTIONS, Weighing, Worth

_COMPARE = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TURNED = {"<": ">", "<=": ">="}
_BOUND = r"-?(?:inf|\d[\d.:e+ -]*?)"
Condition = tuple[str, str]  # an operator and a value


def parse_label(label: Any, columns: Iterable[Any]) -> tuple[Any, list[Condition]] | None:
    """The column that a label speaks of, and what it says."""
    if not isinstance(label, str):
        return None
    candidates = [name for name in columns if str(name).casefold() in label.casefold()]
    for name in sorted(candidates, key=lambda name: (str(name) not in label, -len(str(name)))):
        spelled = f"(?i:{re.escape(str(name))})"
        if found := re.fullmatch(f"({PREFIX})?{spelled}(=| is )(.*)", label, re.DOTALL):
            return name, [("!=" if found[1] else found[2].strip(), found[3])]
        if found := re.fullmatch(f"(?:({_BOUND}) (<=?) )?{spelled} ([<>]=?) ({_BOUND})", label):
            lower = [(_TURNED[found[2]], found[1])] if found[1] else []
            return name, [*lower, (found[3], found[4])]
    return None


def _as_quantity(column: Column) -> Column:
    if column.ordered:
        return column
    numbers = text.as_numbers(column.levels.tolist(), ".") if len(column.levels) else np.empty(0)
    if numbers is None:
        raise ValueError(f"the rules take column {column.name!r} for numbers, but it holds text")
    return column._replace(levels=numbers, ordered=True)


def _answers(column: Column) -> np.ndarray:
    return np.array([column.ordered or level != "?" for level in column.levels], bool)


def _levels_meeting(column: Column, sign: str, value: str) -> np.ndarray:
    levels = column.levels
    if sign == "!=":
        return ~_levels_meeting(column, "=", value) & _answers(column)
    if sign == "=":
        if column.ordered and levels.dtype.kind != "M" and text.number(value, ".") is not None:
            return levels == text.number(value, ".")
        keys = [text.spelling_key(value_text(level)) for level in levels]
        return np.array([key == text.spelling_key(value) for key in keys], bool)
    if levels.dtype.kind == "M":
        return _COMPARE[sign](levels, np.datetime64(value.replace(" ", "T")))
    return _COMPARE[sign](_as_quantity(column).levels, float(value))


def _positive(label: Hashable, known: Collection[Hashable]) -> Hashable | None:
    """X, if the label is "not X" and no item of that very name is known."""
    negated = isinstance(label, str) and label.startswith(PREFIX) and label not in known
    return str(label).removeprefix(PREFIX) if negated else None


class Matcher:
    """Some data, indexed by just the given items: item k is `labels[k]`."""

    def __init__(
        self,
        data: Any,
        labels: list[Hashable],
        fuzzy: Mapping[str, Any],
        options: Mapping[str, Any],
    ) -> None:
        _checks.keywords("this function", options, READING_OPTIONS | WORTH_OPTIONS)
        self.labels, self.number_of = labels, {label: k for k, label in enumerate(labels)}
        #: For a table's item, the rows on which its column has any value.
        self.answered: dict[Hashable, np.ndarray] = {}
        self._fuzzy, self._degrees = fuzzy, dict[str, np.ndarray]()
        self._widths: dict[int, float] = {}
        reading = Reading(**_checks.among(options, READING_OPTIONS))
        worth = Worth(**_checks.among(options, WORTH_OPTIONS))
        if isinstance(data, Transactions):
            rows, self.notes, weights = self._reuse(data), list(data.notes), data.weighing.weights
            utilities = np.empty(0) if rows.values is None else rows.values
        else:
            source, aside = set_aside(open_source(data, reading), worth, reading)
            rows, self.notes = self._read(source, reading, worth), source.notes
            if len(rows.row_start) == 1:
                raise ValueError("the data is empty: it has no rows")
            weights = weighing.row_weights(worth, aside, rows, reading)
            plain = np.array([not str(label).startswith(PREFIX) for label in labels], bool)
            utilities = weighing.utilities(worth, rows, plain)
        self.sets = counting.row_sets(rows.row_start, rows.row_items, len(labels))
        self.weighing = Weighing(weights, utilities=utilities).with_degrees(labels, self._degrees)
        self.n_rows, self.row_names = self.sets.n_rows, rows.row_names

    def rows(self, itemset: Iterable[Hashable]) -> np.ndarray:
        return counting.rows_with(self.sets, [self.number_of[label] for label in itemset])

    def width(self, number: int) -> float:
        return self._widths.get(number, 0.0)

    def _reuse(self, data: Transactions) -> items.ItemRows:
        for label in self.labels:
            if label in data.fuzzy_sets:
                row = data.weighing.degree_row[data.number_of[label]]
                self._degrees[str(label)] = data.weighing.degrees[row]
            elif label not in data.number_of and (parsed := parse_label(label, data.column_names)):
                scaled = any(scale.name == parsed[0] for scale in data.scales.by_base.values())
                if parsed[1][0][0] != "=" or scaled:
                    raise ValueError(f"{label!r} is not one of these items: pass the table itself")
        data.rows([])  # partitioned data refuses
        self.n_columns = data.n_columns
        values = data.weighing.utilities if len(data.weighing.utilities) else None
        own = list(data.items), data.sets.row_start, data.sets.row_items, data.column_of
        return self._select(items.ItemRows(*own, [], values=values))

    def _read(self, source: Source, reading: Reading, worth: Worth) -> items.ItemRows:
        frame, found = source.content, None
        # A few new rows could pass for another shape; the rules know better.
        free = isinstance(frame, pd.DataFrame) and reading.item is None and reading.shape is None
        names = (
            {_positive(label, frame.columns) or label for label in self.labels} if free else set()
        )
        if names and names <= set(frame.columns):
            found = items.from_one_hot(frame[list(names)], worth.utility is not None)
            self.n_columns = frame.shape[1]
            return self._select(found)
        if not (names and any(parse_label(label, frame.columns) for label in names)):
            found = as_item_rows(source, reading, worth)
        self.n_columns = frame.shape[1] if found is None else len(found.items)
        return self._from_table(frame, reading) if found is None else self._select(found)

    def _select(self, rows: items.ItemRows) -> items.ItemRows:
        """From baskets. An item may be spelled as text, or in another case."""
        exact = {item: k for k, item in enumerate(rows.items)}
        loose = {text.spelling_key(str(item)): k for item, k in exact.items()}
        n_rows, order = len(rows.row_start) - 1, rows.row_items.argsort(kind="stable")
        starts = np.append(0, np.bincount(rows.row_items, minlength=len(exact)).cumsum())
        holders, amounts = [], [np.empty(0)]
        for label in self.labels:
            name = _positive(label, exact) or label
            k = exact.get(name, loose.get(text.spelling_key(str(name))))
            entries = order[:0] if k is None else order[starts[k] : starts[k + 1]]
            held = rows.row_start.searchsorted(entries, "right") - 1
            holders.append(held if name is label else np.setdiff1d(np.arange(n_rows), held))
            if rows.values is not None:
                amounts.append(
                    rows.values[entries] if name is label else np.zeros(len(holders[-1]))
                )
        chosen = self._gather(
            holders, n_rows, None if rows.values is None else np.concatenate(amounts)
        )
        return chosen._replace(row_names=rows.row_names, rows_of_lines=rows.rows_of_lines)

    def _gather(self, holders: list[np.ndarray], n_rows: int, values: Any = None) -> items.ItemRows:
        ids = np.arange(len(holders)).repeat([len(part) for part in holders])
        return items.from_pairs(
            np.concatenate([ids[:0], *holders]), ids, n_rows, self.labels, values
        )

    def _from_table(self, frame: pd.DataFrame, reading: Reading) -> items.ItemRows:
        columns: dict[Any, Column] = {}
        holders = []
        for number, label in enumerate(self.labels):
            flags = matching(label, list(frame.columns))
            parsed = (flags[0], [(">", "0")]) if flags else parse_label(label, frame.columns)
            if parsed is None:
                raise ValueError(
                    f"the rules use {label!r}, but the table has no such column: "
                    f"it has {listed(frame.columns)}"
                )
            name, conditions = parsed
            if name not in columns:
                values = frame[name].astype(float) if flags else frame[name]
                columns[name] = tidy_column(str(name), values, reading, False, missing=("",))
            holders.append(np.flatnonzero(self._holding(number, columns[name], conditions)))
            if not flags:
                self.answered[label] = np.append(_answers(columns[name]), False)[
                    columns[name].codes
                ]
        return self._gather(holders, len(frame))._replace(column_names=list(map(str, columns)))

    def _holding(self, number: int, column: Column, conditions: list[Condition]) -> np.ndarray:
        label = str(self.labels[number])
        if conditions[0][0] == "is":
            if label not in self._fuzzy:
                raise ValueError(f"{label!r} is a fuzzy set, which only a .json rule file defines")
            self._degrees[label] = FuzzySet(*self._fuzzy[label]).degrees(_as_quantity(column))
            return self._degrees[label] > 0
        meets = np.all([_levels_meeting(column, *one) for one in conditions], axis=0)
        if column.ordered and conditions[0][0] in _COMPARE and meets.any() and len(meets) > 1:
            self._widths[number] = float(np.ptp(column.levels[meets]) / np.ptp(column.levels))
        return np.append(meets, False)[column.codes]
