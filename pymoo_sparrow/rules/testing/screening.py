"""Testing a batch of rules, each by itself."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.rules.model.fisher import log_p_values
from pymoo_sparrow.rules.model.limits import are_kin, lift_shortfall, shortfall
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.testing.comparisons import BOTH, OTHER, REST, SIDE, WHOLE, comparisons_of
from pymoo_sparrow.rules.testing.sizes import (
    Sizes,
    Tally,
    basket_sizes,
    deviances_given_size,
    grow_with_size,
    new_tally,
)
from pymoo_sparrow.rules.testing.units import design_effects

_TABLE_COST = 1500  # measured nanoseconds for a comparison, besides its rows


class Verdicts(NamedTuple):
    """By rule."""

    sound: np.ndarray  # it meets the thresholds, its lift is above 1, and each part passes its test
    log_p: np.ndarray  # of the whole, by the least favourable of the tests; 0 unless sound
    counts: np.ndarray  # (n, 4): both, antecedent, consequent and all, where the columns are known
    design_effect: np.ndarray
    parts: np.ndarray  # the tables of all the rules' parts, like `counts`
    rule_of_part: np.ndarray


class Screen:
    def __init__(self, space: RuleSpace) -> None:
        self.space, self.data = space, space.data
        #: Nanoseconds spent so far.
        self.work = 0
        #: By item of baskets: 1 if it is likelier in larger ones, 0 if not, -1 if not yet known.
        self.grows = np.full(self.data.n_items, -1, np.int8)

    @cached_property
    def sizes(self) -> Sizes:
        schema = self.data.schema
        is_plain = np.arange(self.data.n_items) < schema.n_plain
        return basket_sizes(self.data.sets, schema.in_basket & is_plain, schema.is_category)

    @cached_property
    def _tally(self) -> Tally:
        return new_tally(self.data.sets)

    def judge(
        self, rules: RuleSet, log_part_levels: Callable[[np.ndarray], np.ndarray]
    ) -> Verdicts:
        data, comparisons = self.data, comparisons_of(self.space.limits, rules)
        itemsets, is_whole = comparisons.itemsets, comparisons.part == WHOLE
        width = itemsets.shape[-1]
        among = itemsets[:, BOTH].repeat(REST + 1, axis=0)
        tables = data.store.count_known(itemsets[:, : REST + 1].reshape(-1, width), among)
        tables = tables.reshape(-1, REST + 1)
        c, a, b, n = tables.T
        levels = np.zeros(len(tables))
        self.work += len(tables) * (
            _TABLE_COST + data.sets.bits.shape[1] * len(data.known.bits[:4]) // 4
        )
        levels[~is_whole] = log_part_levels(comparisons.part[~is_whole])
        log_p, effects = log_p_values(tables), np.ones(len(tables))
        fails = (c * n <= a * b) | (log_p > levels)
        thresholds = self.space.limits.thresholds
        with np.errstate(all="ignore"):
            fails |= is_whole & ~(shortfall(thresholds, c, a, data.n_rows) <= 0)
            fails |= is_whole & (lift_shortfall(thresholds, c, a, b, n) > 0)
        fails |= self.are_barred(rules)[comparisons.rule]

        def standing() -> np.ndarray:
            return np.bincount(comparisons.rule, fails, rules.size)[comparisons.rule] == 0

        if data.units is not None and not data.samples:
            rows = standing()
            effects[rows] = design_effects(data.sets, data.known, data.units, itemsets[rows])
            self.work += int(rows.sum()) * (2 * int(data.units.max()) + data.n_rows // 8) + 2 * int(
                tables[rows, :3].sum()
            )
            log_p[rows] = log_p_values(_shrunk(tables[rows], effects[rows]))
        if data.schema.in_basket.any() and not data.samples:
            rows = np.flatnonzero(standing())
            # Large baskets may be just what a region or an age has to tell.
            on_trial = np.where(
                is_whole[rows, None], itemsets[rows, SIDE], comparisons.part[rows, None]
            )
            rows = rows[(self._of_baskets(on_trial) >= 0).any(axis=1)]
            rows = rows[self._any_grows(self._of_baskets(itemsets[rows, OTHER]))]
            deviances = deviances_given_size(data.sets, self.sizes, self._tally, itemsets[rows])
            log_p[rows] = np.maximum(log_p[rows], log_p_of(deviances / effects[rows]))
            self.work, self._tally.work[0] = self.work + int(self._tally.work[0]), 0
        fails |= log_p > levels
        sound = standing()[is_whole]
        return Verdicts(
            sound,
            np.where(sound, log_p[is_whole], 0),
            tables[is_whole],
            effects[is_whole],
            tables[~is_whole],
            comparisons.rule[~is_whole],
        )

    def are_barred(self, rules: RuleSet) -> np.ndarray:
        """Which have items that must stay apart on two sides, or an item with its own category."""
        limits, is_item = self.space.limits, rules.items >= 0
        columns = limits.column_of[plain_item(np.maximum(rules.items, 0))]
        barred = np.zeros(rules.size, bool)
        if len(limits.apart):
            is_left = np.arange(is_item.shape[1]) < rules.n_left[:, None]
            bits = limits.apart[columns] * is_item
            left, right = (np.bitwise_or.reduce(bits * side, 1) for side in (is_left, ~is_left))
            barred |= left & right != 0
        if len(limits.kin):
            related = are_kin(limits.kin, columns[:, :, None], columns[:, None])
            barred |= np.triu(related & is_item[:, None], 1).any(axis=(1, 2))
        return barred

    def _of_baskets(self, itemsets: np.ndarray) -> np.ndarray:
        """With -1 for the other items."""
        return np.where(
            self.data.schema.in_basket[plain_item(np.maximum(itemsets, 0))], itemsets, -1
        )

    def _any_grows(self, itemsets: np.ndarray) -> np.ndarray:
        items = np.unique(itemsets[itemsets >= 0])
        if len(items := items[self.grows[items] < 0]):
            self.grows[items] = grow_with_size(self.data.sets, self.sizes, self._tally, items)
        return ((self.grows[itemsets] > 0) & (itemsets >= 0)).any(axis=1)


def _shrunk(tables: np.ndarray, effects: np.ndarray) -> np.ndarray:
    """The tables that as many independent rows would give."""
    c, a, b, n = tables.T
    both, only_a, only_b, neither = np.rint([c, a - c, b - c, n - a - b + c] / effects).astype(int)
    return np.column_stack((both, both + only_a, both + only_b, both + only_a + only_b + neither))


def log_p_of(deviances: np.ndarray) -> np.ndarray:
    """Chi-squared's two-sided p-value for a one-sided test: a margin for its being approximate."""
    from scipy.special import log_ndtr

    return np.log(2) + log_ndtr(-np.sqrt(np.maximum(deviances, 0)))


def deviance_of(log_p: np.ndarray) -> np.ndarray:
    """The inverse of `log_p_of`."""
    from scipy.special import ndtri_exp

    return ndtri_exp(log_p - np.log(2)) ** 2
