"""Counting with row weights, fuzzy memberships and item utilities."""

import math
from collections.abc import Mapping
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow._jit import int64, kernel
from pymoo_sparrow._references import by_reference
from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.columns.tidy import meant_column
from pymoo_sparrow.data.columns.types import Dates
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.known import Known, select_known
from pymoo_sparrow.data.counting.packing import is_interval
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.data.files.cells import number
from pymoo_sparrow.data.items.conditions import as_floats
from pymoo_sparrow.data.items.schema import Itemised
from pymoo_sparrow.data.names import listed
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.options.data import DataOptions, Reading, Weighting

_NONE = np.empty(0)
_SECONDS_A_DAY = 86_400


@by_reference
class Weighing(NamedTuple):
    """An empty array means that there is no such thing."""

    weights: np.ndarray = _NONE  # (n_rows,)
    degrees: np.ndarray = np.empty((0, 0))  # (n_fuzzy_items, n_rows)
    degree_row: np.ndarray = np.empty(0, np.int64)  # (n_items,): the item's row of those, or -1
    utilities: np.ndarray = _NONE  # beside `row_items`

    def with_degrees(self, itemised: Itemised) -> Weighing:
        if not itemised.degrees:
            return self
        degree_row = np.full(len(itemised.schema.items), -1)
        degree_row[list(itemised.degrees)] = np.arange(len(itemised.degrees))
        degrees = np.array(list(itemised.degrees.values()))
        return self._replace(degrees=degrees, degree_row=degree_row)

    def total(self, n_rows: int) -> float:
        return float(self.weights.sum()) if len(self.weights) else float(n_rows)

    @property
    def changes_counts(self) -> bool:
        return bool(len(self.weights) or len(self.degrees))


def weighing_of(itemised: Itemised, by_row: Mapping[str, Any], options: DataOptions) -> Weighing:
    """`by_row` has the values of the options `weights` and `time`, where given."""
    weights = (
        _row_weights(options, by_row, itemised.rows) if {"weights", "time"} & set(by_row) else _NONE
    )
    utilities = _utilities(options.weighting, itemised)
    return Weighing(weights, utilities=utilities).with_degrees(itemised)


def _numbers(name: str, values: Any, reading: Reading) -> np.ndarray:
    """With dates as days."""
    column = meant_column(name, pd.Series(values), reading)
    if not column.ordered or (column.codes < 0).any():
        kind = "a number" if name == "weights" else "a number or date"
        raise ValueError(f"{option(name)} must be {kind}{' on every row' * (name != 'now')}")
    unit = _SECONDS_A_DAY if isinstance(column.type, Dates) else 1
    return (as_floats(column.levels) / unit)[column.codes]


def per_row(name: str, numbers: np.ndarray, rows: ItemRows) -> np.ndarray:
    """An option's numbers. In the long shape, a basket takes its lines' greatest."""
    if rows.rows_of_lines is not None and len(numbers) == len(rows.rows_of_lines):
        by_basket = np.full(rows.n_rows + 1, -np.inf)
        np.maximum.at(by_basket, rows.rows_of_lines, numbers)
        numbers = by_basket[:-1]
    if len(numbers) != rows.n_rows or not np.isfinite(numbers).all():
        raise ValueError(
            f"{option(name)} must have a finite value for each of the {rows.n_rows:,} rows"
        )
    return numbers


def _row_weights(options: DataOptions, by_row: Mapping[str, Any], rows: ItemRows) -> np.ndarray:
    """The user's weights times exp(-decay |t - now|), the survey's equations 10-11."""
    reading, _, weighting = options
    weights = np.ones(rows.n_rows)
    if "weights" in by_row:
        weights = per_row("weights", _numbers("weights", by_row["weights"], reading), rows)
    if "time" in by_row:
        times, now = per_row("time", _numbers("time", by_row["time"], reading), rows), weighting.now
        if isinstance(now, str) and (spelled := number(now, ".")) is not None:
            now = spelled
        age = np.abs(times - (times.max() if now is None else _numbers("now", [now], reading)[0]))
        decay = math.log(2) / weighting.half_life if weighting.half_life else weighting.decay or 0.0
        weights = weights * np.exp(-decay * (age - age.min()))  # only ratios matter
    if weights.min() < 0 or weights.sum() == 0:
        raise ValueError(f"{option('weights')} must not be negative, nor all zero")
    return weights


def _utilities(weighting: Weighting, itemised: Itemised) -> np.ndarray:
    """Each occurrence's worth: the data's own amounts, times the item's price if any."""
    schema, rows, prices = itemised.schema, itemised.rows, weighting.prices
    if weighting.utility is None:
        return _NONE
    if prices is None and rows.values is None:
        raise ValueError(
            f"{option('utility')}: the data has no amounts of its own; give a value for each item"
        )
    amounts = np.ones(len(rows.row_items)) if rows.values is None else rows.values
    if prices is None:
        return amounts
    prices = {str(item): price for item, price in prices.items()}
    lacking = [item for item in schema.items[: schema.n_plain] if str(item) not in prices]
    if len(lacking) < schema.n_plain:  # a table's values need no price
        of_baskets = set(compress(schema.items, schema.column_of >= len(schema.columns)))
        lacking = [item for item in lacking if item in of_baskets]
    if lacking:
        raise ValueError(f"{option('utility')} has no value for {listed(lacking)}")
    by_item = [
        _checks.number(f"the utility of {item!r}", prices.get(str(item), 0), 0)
        for item in schema.items
    ]
    return amounts * np.array(by_item)[rows.row_items]


@kernel
def weigh_each(
    sets: RowSets, weighing: Weighing, itemsets: np.ndarray, known: Known, among: np.ndarray
) -> np.ndarray:
    """For each row of `itemsets`, which are padded with -1, its mass and utility: shape (n, 2).

    A row's mass is its weight times the product of its memberships (the survey's equations 1-3).
    Rows that are blank in a column of the itemset's row of `among` are left out.
    """
    words, rows = np.empty(sets.bits.shape[1], np.uint64), np.empty(sets.n_rows, np.int32)
    masses, totals = np.empty(sets.n_rows), np.zeros((len(itemsets), 2))
    for k in range(len(itemsets)):
        itemset = itemsets[k][: length_of(itemsets[k])]
        if len(itemset) and not among.shape[1]:
            n_rows = row_sets.cover(sets, itemset, words, rows)
        else:
            select_known(sets, known, itemset, among[k], words)
            n_rows = row_sets.list_rows(words, rows)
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
            if len(weighing.utilities) and not is_interval(item):
                for r in range(n_rows):
                    entry = row_sets.entry_of(sets, item, int64(rows[r]))
                    totals[k, 1] += masses[r] * weighing.utilities[entry]
    return totals
