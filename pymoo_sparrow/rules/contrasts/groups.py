"""The groups of rows that are contrasted: categories, periods of dates, or ranges of a number."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.columns.tidy import is_code, meant_column
from pymoo_sparrow.data.columns.types import Column, Dates, recode
from pymoo_sparrow.data.items import bins
from pymoo_sparrow.data.items.conditions import Interval
from pymoo_sparrow.options.data import Reading

_PERIODS = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_USUAL_PERIODS, _MOST_PERIODS, _MOST_GROUPS = 16, 64, 1000
_FEW_NUMBERS, _RANGES = 16, 5


class Groups(NamedTuple):
    """Rows fall into classes. A group is some of them: a run, if they are in order."""

    name: str
    classes: np.ndarray  # by row; -1 for a blank
    labels: list[Any]  # by class: its value, its period's name, or an `Interval`
    in_order: bool

    @classmethod
    def of(cls, values: pd.Series, period: str | None, reading: Reading, are_codes: bool) -> Self:
        name = "group" if values.name is None else str(values.name)
        column = meant_column(name, values, reading)
        if isinstance(column.type, Dates) and not are_codes:
            return cls(name, *_periods(column, period), in_order=True)
        if period is not None:
            raise ValueError(f"{setting('period', period)} needs dates, but {name} holds none")
        is_quantity = column.ordered and not (are_codes or is_code(column))
        if is_quantity and len(column.levels) > _FEW_NUMBERS:
            ranges = bins.equal_frequency(column, _RANGES)
            of_level = np.arange(len(ranges)).repeat([len(one.places(column)) for one in ranges])
            return cls(name, recode(column.codes, of_level), list(ranges), in_order=True)
        if len(column.levels) > _MOST_GROUPS:
            raise ValueError(
                f"{option('by')}: {name} has {len(column.levels):,} values; the limit is "
                f"{_MOST_GROUPS:,} groups"
            )
        is_number = column.levels.dtype.kind in "iuf"
        labels = [int(x) if x % 1 == 0 else x for x in column.levels.tolist()] if is_number else []
        return cls(name, column.codes, labels or column.texts(), in_order=False)

    def members(self) -> np.ndarray:
        """Shape (n_groups, n_classes): the classes of each group that is tried."""
        own = np.arange(len(self.labels))
        if not self.in_order:
            return own[:, None] == own
        runs = [(own >= start) & (own < end) for start, end in combinations(range(len(own) + 1), 2)]
        return np.array([run for run in runs if not run.all()])

    def searched(self) -> Iterator[np.ndarray]:
        """The rows of each class; and, for a change that lasts, of either half of many in order."""
        n_classes = len(self.labels)
        for own in range(n_classes):
            yield np.flatnonzero(self.classes == own)
        if self.in_order and n_classes > 3:
            yield np.flatnonzero((self.classes >= 0) & (self.classes < n_classes // 2))
            yield np.flatnonzero(self.classes >= n_classes // 2)

    def label(self, members: np.ndarray) -> Any:
        if not self.in_order and members.sum() > 1:
            return ", ".join(str(self.labels[k]) for k in np.flatnonzero(members))
        first, last = (self.labels[k] for k in np.flatnonzero(members)[[0, -1]])
        if isinstance(first, Interval):
            return bins.between(first.column, first.low, last.high).label()
        return first if first == last else f"{first} to {last}"


def _periods(column: Column, period: str | None) -> tuple[np.ndarray, list[str]]:
    """Those that have rows. Without a `period`, the shortest of which there are few."""
    dates = pd.DatetimeIndex(column.levels)
    for name in [period] if period else _PERIODS:
        of_level, periods = pd.factorize(dates.to_period(_PERIODS[name]), sort=True)
        if len(periods) <= _USUAL_PERIODS:
            break
    if len(periods) > _MOST_PERIODS:
        raise ValueError(
            f"{column.name} spans {len(periods):,} {name}s; the limit is {_MOST_PERIODS} periods"
        )
    if not period and name == "hour" and (dates == dates.normalize()).all():
        name, periods = "day", periods.asfreq("D")
    labels = (
        periods.start_time.strftime("week of %Y-%m-%d") if name == "week" else periods.astype(str)
    )
    return recode(column.codes, of_level), labels.tolist()
