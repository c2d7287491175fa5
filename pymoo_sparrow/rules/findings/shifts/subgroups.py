"""A beam search for antecedents on whose rows a linear model is wrong in one direction."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from pymoo_sparrow.data.counting.intervals import SteppedColumn
from pymoo_sparrow.data.counting.packing import is_interval, plain_item
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.rules.findings.prices import Prices, item_prices
from pymoo_sparrow.rules.findings.shifts.regression import Regression
from pymoo_sparrow.rules.model.limits import Limits, barred_beside
from pymoo_sparrow.rules.model.roles import ANTECEDENT, NEGATED
from pymoo_sparrow.rules.testing.screening import deviance_of

Antecedent = tuple[int, ...]
_FROM_ROOT, _FROM_STEM, _BEAM = 8, 2, 4
_NOTABLE = 6.0  # the deviance that a further item must add among its stem's rows
# Measured nanoseconds for a cell of a scan, and for a column besides.
_CELL_COST, _COLUMN_COST = 5, 40_000


class Candidate(NamedTuple):
    deviance: float  # an estimate
    items: Antecedent


class Subgroups:
    """Of data in which every row has the target."""

    def __init__(self, limits: Limits, data: Transactions, prices: Prices, column: int) -> None:
        self.limits, self.data, self.prices = limits, data, prices
        self.width, self.work = limits.max_len - 1, 0
        barred = barred_beside(limits, column, data.schema.n_columns)
        usable = (limits.role & ANTECEDENT > 0) & ~barred[limits.column_of]
        self._values = np.flatnonzero(usable & ~data.intervals.learned)
        self._quantities = [one for one in data.intervals.by_base.values() if usable[one.base]]
        rows = ItemRows(list(data.items), data.sets.row_start, data.sets.row_items)
        self._matrix = rows.matrix()[:, self._values].astype(float)
        self.rows_of = cache(self._rows_of)

    def _rows_of(self, items: Antecedent) -> np.ndarray:
        return self.data.store.rows_with(items) if items else np.arange(self.data.n_rows)

    def price_of(self, items: Antecedent, of_target: float) -> float:
        """The deviance that a rule must reach."""
        own = item_prices(self.limits, self.prices, np.array(items)).sum()
        return float(deviance_of(-(of_target + self.prices.by_length[len(items)] + own)))

    def parents_of(self, items: Antecedent) -> Iterator[tuple[Antecedent, int]]:
        """The antecedent less an item or a bound, with the part that it lacks."""
        for k, item in enumerate(items):
            rest = items[:k] + items[k + 1 :]
            column = self.data.intervals.of(item) if is_interval(item) else None
            low, high = column.range_of(item) if column else (0, 0)
            if column and 0 < low < high < len(column.steps):
                upper, lower = column.item(0, high), column.item(low, len(column.steps))
                yield tuple(sorted((*rest, upper))), lower
                yield tuple(sorted((*rest, lower))), upper
            else:
                yield rest, item

    def _deviances(
        self, model: Regression, rows: np.ndarray, sums: np.ndarray, sizes: np.ndarray
    ) -> np.ndarray:
        """Of parts of a stem's rows; zero if one is too small, or much like the rest of them."""
        share = sizes / len(rows)
        beyond = sums - share * model.residuals[rows].sum() * (len(rows) < self.data.n_rows)
        within = beyond**2 / np.maximum(sizes * (1 - share), 1e-9) / model.tails.scale**2
        is_worth = (within > _NOTABLE) & (share < 1) & (sizes >= self.limits.thresholds.min_count)
        deviances = np.zeros(len(sums))
        deviances[is_worth] = model.tails.deviance(sums[is_worth], sizes[is_worth])
        return deviances

    def _with_a_bound(
        self, model: Regression, stem: Antecedent, column: SteppedColumn
    ) -> Candidate:
        rest = tuple(item for item in stem if plain_item(item) != column.base)
        rows, n_steps = self.rows_of(stem), len(column.steps)
        ranges = (column.range_of(item) for item in stem if item not in rest)
        low, high = next(ranges, (0, n_steps))
        if len(rest) >= self.width or high - low < 2:
            return Candidate(0.0, stem)
        codes = column.codes[rows] + 1
        sums, sizes = (
            np.bincount(codes, weights, n_steps + 1)[1 + low : 1 + high].cumsum()
            for weights in (model.residuals[rows], None)
        )
        self.work += _COLUMN_COST + _CELL_COST * len(rows)
        either = (np.append(below[:-1], below[-1] - below[:-1]) for below in (sums, sizes))
        deviances = self._deviances(model, rows, *either)
        is_above, cut = divmod(best := int(deviances.argmax()), high - low - 1)
        ends = (low + cut + 1, high) if is_above else (low, low + cut + 1)
        return Candidate(deviances[best], tuple(sorted((*rest, column.item(*ends)))))

    def _with_a_value(self, model: Regression, stem: Antecedent, most: int) -> list[Candidate]:
        if len(stem) >= self.width or len(self._values) == 0:
            return []
        rows, role, column_of = self.rows_of(stem), self.limits.role, self.limits.column_of
        own = self._matrix[rows] if stem else self._matrix
        self.work += 4 * _COLUMN_COST + _CELL_COST * own.nnz
        deviances = self._deviances(model, rows, model.residuals[rows] @ own, own.sum(axis=0))
        for item in map(plain_item, stem):
            deviances[column_of[self._values] == column_of[item]] = 0
            deviances[role[self._values] & role[item] & NEGATED > 0] = 0
        best = np.argsort(-deviances, kind="stable")[:most].tolist()
        return [Candidate(deviances[k], tuple(sorted((*stem, int(self._values[k]))))) for k in best]

    def _extended(self, model: Regression, stem: Antecedent, most: int) -> list[Candidate]:
        found = self._with_a_value(model, stem, most)
        found += (self._with_a_bound(model, stem, column) for column in self._quantities)
        return sorted((one for one in found if one.deviance > 0), reverse=True)[:most]

    def _polished(self, model: Regression, candidate: Candidate) -> Candidate:
        """With each bound moved to where it is best, now that the later items are there."""
        for k in range(2 * len(candidate.items)):
            for parent, part in list(self.parents_of(candidate.items))[k : k + 1]:
                if parent and is_interval(part):
                    moved = self._with_a_bound(model, parent, self.data.intervals.of(part))
                    candidate = max(candidate, moved)
        return candidate

    def propose(self, model: Regression, held: Iterable[Antecedent]) -> list[Antecedent]:
        """The best few of each length. The model's own rules are stems too."""
        beam = self._extended(model, (), _FROM_ROOT)
        found, stems = list(beam), [*(one.items for one in beam), *held]
        for _ in range(2 * self.width - 1):  # an item may take two bounds
            longer = {one for stem in stems for one in self._extended(model, stem, _FROM_STEM)}
            distinct = {one.items: one for one in sorted(longer)}.values()
            beam = sorted(distinct, reverse=True)[:_BEAM]
            found += (self._polished(model, one) for one in beam[:_FROM_STEM])
            stems = [one.items for one in beam]
        self.rows_of.cache_clear()
        return list(dict.fromkeys(one.items for one in found))
