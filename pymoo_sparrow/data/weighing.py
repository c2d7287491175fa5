"""Counting with row weights, fuzzy memberships and item utilities."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow._jit import int64, kernel
from pymoo_sparrow.data import counting
from pymoo_sparrow.data.counting import RowSets
from pymoo_sparrow.data.items import ItemRows
from pymoo_sparrow.data.reading import Reading, as_names, find_columns, listed
from pymoo_sparrow.data.tidy import tidy_column

_NONE = np.empty(0)


@dataclass(frozen=True, kw_only=True)
class Worth:
    """What rows and items are worth. docs/kinds.md describes each field."""

    weights: Any = None
    time: Any = None
    half_life: float | None = None
    decay: float | None = None
    now: Any = None
    utility: Any = None

    def __post_init__(self) -> None:
        for name in ("half_life", "decay", "now"):
            if getattr(self, name) is not None and self.time is None:
                raise ValueError(f"{name}= needs time=, the column or array of each row's time")
        if self.half_life is not None:
            _checks.number("half_life", self.half_life, 0, above=True)
        if self.decay is not None:
            _checks.number("decay", self.decay, 0)
        if self.time is not None and (self.half_life is None) == (self.decay is None):
            raise ValueError("time= needs either half_life= or decay=; for dates the unit is days")

    @property
    def prices(self) -> Mapping[Any, float] | None:
        if isinstance(self.utility, pd.Series):
            return self.utility.to_dict()
        return self.utility if isinstance(self.utility, Mapping) else None

    def utility_columns(self, frame: pd.DataFrame) -> list[Any]:
        named = self.utility not in (None, True) if self.prices is None else False
        return find_columns("utility", as_names(self.utility), frame.columns) if named else []

    def row_columns(self, frame: Any) -> dict[str, Any]:
        """Those of `weights` and `time` that name a column, with that column."""
        named = {n: v for n in ("weights", "time") if isinstance(v := getattr(self, n), str)}
        if named and not isinstance(frame, pd.DataFrame):
            raise ValueError(f"{next(iter(named))}= names a column, but the data is baskets")
        return {n: find_columns(n, v, frame.columns)[0] for n, v in named.items()}


WORTH_OPTIONS = {field.name for field in fields(Worth)}


class Weighing(NamedTuple):
    """An empty array means that there is no such thing."""

    weights: np.ndarray = _NONE  # (n_rows,)
    degrees: np.ndarray = np.empty((0, 0))  # (n_fuzzy_items, n_rows)
    degree_row: np.ndarray = np.empty(0, np.int64)  # (n_items,): the item's row of those, or -1
    utilities: np.ndarray = _NONE  # beside `row_items`

    def with_degrees(self, items: list[Any], degrees: Mapping[str, np.ndarray]) -> "Weighing":
        if not degrees:
            return self
        rows = {label: k for k, label in enumerate(degrees)}
        degree_row = np.array([rows.get(item, -1) for item in items])
        return self._replace(degrees=np.array(list(degrees.values())), degree_row=degree_row)

    def total(self, n_rows: int) -> float:
        return float(self.weights.sum()) if len(self.weights) else float(n_rows)

    @property
    def changes_counts(self) -> bool:
        return bool(len(self.weights) or len(self.degrees))


def _per_row(
    name: str, values: Any, rows_of_lines: np.ndarray | None, n_rows: int, reading: Reading
) -> np.ndarray:
    """Numbers, with dates as days. In the long shape, a basket takes its lines' greatest."""
    column = tidy_column("", pd.Series(values), reading, categorical=False)
    if not column.ordered or (column.codes < 0).any():
        raise ValueError(f"{name} must be a number{' or date' * (name == 'time')} on every row")
    levels = column.levels
    if levels.dtype.kind == "M":
        levels = (levels - np.datetime64(0, "s")) / np.timedelta64(1, "D")
    numbers = levels.astype(float)[column.codes]
    if rows_of_lines is not None and len(numbers) == len(rows_of_lines):
        by_basket = np.full(n_rows + 1, -np.inf)
        np.maximum.at(by_basket, rows_of_lines, numbers)
        numbers = by_basket[:-1]
    if len(numbers) != n_rows or not np.isfinite(numbers).all():
        raise ValueError(f"{name} must have a finite value for each of the {n_rows:,} rows")
    return numbers


def row_weights(
    worth: Worth, columns: Mapping[str, Any], rows: ItemRows, reading: Reading
) -> np.ndarray:
    """The user's weights times exp(-decay |t - now|), the survey's equations 10-11."""
    given = {name: columns.get(name, getattr(worth, name)) for name in ("weights", "time")}
    if all(values is None for values in given.values()):
        return _NONE
    n_rows = len(rows.row_start) - 1
    weights = np.ones(n_rows)
    if given["weights"] is not None:
        weights = _per_row("weights", given["weights"], rows.rows_of_lines, n_rows, reading)
    if given["time"] is not None:
        times = _per_row("time", given["time"], rows.rows_of_lines, n_rows, reading)
        now = times.max()
        if worth.now is not None:
            spelled = (
                pd.to_numeric(worth.now, errors="coerce")
                if isinstance(worth.now, str)
                else math.nan
            )
            now = _per_row(
                "time", [worth.now if math.isnan(spelled) else spelled], None, 1, reading
            )[0]
        decay = math.log(2) / worth.half_life if worth.half_life else worth.decay or 0.0
        age = np.abs(times - now)
        weights = weights * np.exp(-decay * (age - age.min()))  # only ratios matter
    if weights.min() < 0 or weights.sum() == 0:
        raise ValueError("weights must not be negative, nor all zero")
    return weights


def utilities(worth: Worth, rows: ItemRows, priced: np.ndarray) -> np.ndarray:
    """Each occurrence's worth: the data's own amounts, times the item's price if any."""
    if worth.utility is None:
        return _NONE
    if worth.prices is None and rows.values is None:
        raise ValueError("utility: the data has no amounts of its own; give a value for each item")
    amounts = np.ones(len(rows.row_items)) if rows.values is None else rows.values
    if worth.prices is None:
        return amounts
    prices = {str(item): price for item, price in worth.prices.items()}
    needed = [item for item, is_priced in zip(rows.items, priced, strict=True) if is_priced]
    lacking = [item for item in needed if str(item) not in prices]
    if lacking and (len(lacking) == len(needed) or not rows.column_names):
        raise ValueError(f"utility has no value for {listed(lacking)}")
    by_item = [
        _checks.number(f"the utility of {i!r}", prices.get(str(i), 0), 0) for i in rows.items
    ]
    return amounts * np.array(by_item)[rows.row_items]


@kernel
def weigh_each(
    sets: RowSets, weighing: Weighing, items: np.ndarray, starts: np.ndarray, ends: np.ndarray
) -> np.ndarray:
    """For each itemset `items[k, starts[k]:ends[k]]`, its mass and its utility: shape (n, 2).

    A row's mass is its weight times the product of its memberships (the survey's equations 1-3).
    """
    words, rows = np.empty(sets.bits.shape[1], np.uint64), np.empty(sets.n_rows, np.int32)
    masses, totals = np.empty(sets.n_rows), np.zeros((len(items), 2))
    for k in range(len(items)):
        itemset = items[k][starts[k] : ends[k]]
        if len(itemset) == 0:
            totals[k, 0] = weighing.weights.sum() if len(weighing.weights) else sets.n_rows
            continue
        n_rows = counting.cover(sets, itemset, words, rows)
        for r in range(n_rows):
            masses[r] = weighing.weights[rows[r]] if len(weighing.weights) else 1.0
        for item in itemset:
            if len(weighing.degrees) and weighing.degree_row[item] >= 0:
                degrees = weighing.degrees[weighing.degree_row[item]]
                for r in range(n_rows):
                    masses[r] *= degrees[rows[r]]
        for r in range(n_rows):
            totals[k, 0] += masses[r]
        for item in itemset:
            if len(weighing.utilities) and not counting.is_interval(item):
                for r in range(n_rows):
                    entry = counting.entry_of(sets, item, int64(rows[r]))
                    totals[k, 1] += masses[r] * weighing.utilities[entry]
    return totals
