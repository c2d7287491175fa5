"""What a rule must earn: `alpha`, shared out over all the rules that could have been reported.

It is split over the consequents, the antecedents' lengths, their sets of columns, and each
column's items. So a column of two values is not charged for another's many cuts.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow._jit import formula, inline, kernel
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting.packing import is_interval, plain_item
from pymoo_sparrow.rules.model.limits import Limits, n_bounds
from pymoo_sparrow.rules.model.roles import ANTECEDENT
from pymoo_sparrow.rules.model.space import RuleSpace

# Neighbouring cuts are nearly one test: the greatest of k cuts' statistics is about as large as
# that of 8 ln k independent ones, at these levels (after Miller & Siegmund, 1982).
_INDEPENDENT_CUTS = 8
_ONE_SIDED_SHARE = 0.8  # of a stepped column's level; the rest is for two-sided intervals
# An unrelated item has a chance to pad each real rule. This many are allowed for: in all, and for
# each consequent.
_LEAST_REAL_RULES, _REAL_RULES_EACH = 20, 4
# In a table, a part of a rule must also raise the odds of its conclusion by this factor. One that
# only trims a few rows reads as padding; those rows are better told as a rule of their own.
LEAST_RISE = 1.3


@formula
def raises_odds(hits: Any, size: Any, hits_before: Any, size_before: Any) -> Any:
    return hits * (size_before - hits_before) >= LEAST_RISE * hits_before * (size - hits)


@by_reference
class Prices(NamedTuple):
    """In nats: the logarithm of the number of tests that share a level."""

    by_length: np.ndarray  # of the antecedent
    by_item: np.ndarray  # its column's choices; for a stepped column, its cuts
    of_part: float  # for a part of a rule, besides its item's


def prices_of(space: RuleSpace, n_consequents: int) -> Prices:
    data, limits, alpha = space.data, space.limits, space.constraints.alpha
    assert alpha is not None
    usable, column_of = limits.role & ANTECEDENT > 0, data.schema.column_of
    choices = np.bincount(column_of, usable)
    n_columns = max(int(np.count_nonzero(choices)), 1)
    cuts = np.maximum(limits.spans[:, 1] - limits.spans[:, 0] - 1, 2)
    cuts = np.minimum(cuts, _INDEPENDENT_CUTS * np.log(cuts))
    by_item = np.log(np.where(data.intervals.learned, cuts, np.maximum(choices[column_of], 1)))
    lengths = np.arange(limits.max_len)
    n_sets = np.cumsum(np.log(np.r_[1, np.maximum(n_columns + 1 - lengths[1:], 1) / lengths[1:]]))
    # Each length gets half as much as the one before.
    layers = lengths * math.log(2) + math.log(1 - 0.5 ** (limits.max_len - 1))
    n_real = max(_LEAST_REAL_RULES, _REAL_RULES_EACH * n_consequents)
    by_length = np.maximum(n_sets, 0) + layers - math.log(alpha)
    return Prices(by_length, by_item, math.log(n_real * n_columns / alpha))


@inline
def item_price(limits: Limits, prices: Prices, item: int) -> float:
    choices = prices.by_item[plain_item(item)]
    if not is_interval(item):
        return choices
    if n_bounds(limits, item) < 2:
        return choices + math.log(2 / _ONE_SIDED_SHARE)
    return 2 * choices - math.log(2 * (1 - _ONE_SIDED_SHARE))


@inline
def antecedent_price(limits: Limits, prices: Prices, items: np.ndarray) -> float:
    price = prices.by_length[len(items)]
    for item in items:
        price += item_price(limits, prices, item)
    return price


@inline
def as_deviance(price: float) -> float:
    """Near enough to rank by."""
    return 2 * price - 4


@kernel
def item_prices(limits: Limits, prices: Prices, items: np.ndarray) -> np.ndarray:
    """Zero for the padding of -1."""
    own = np.zeros(len(items))
    for k, item in enumerate(items):
        own[k] = item_price(limits, prices, item) if item >= 0 else 0.0
    return own
