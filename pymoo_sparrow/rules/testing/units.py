"""Rows that repeat a unit, such as a customer, are not independent."""

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.known import Known, select_known
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.rules.testing.comparisons import BOTH, REST


@kernel
def design_effects(
    sets: RowSets, known: Known, units: np.ndarray, itemsets: np.ndarray
) -> np.ndarray:
    """For each comparison, how many rows are worth one independent row (Rao & Scott, 1981).

    It is the variance of the table's covariance with units as the draws, over that with rows.
    """
    effects, n_units = np.ones(len(itemsets)), units.max() + 1
    words, rows = np.empty(sets.bits.shape[1], np.uint64), np.empty(sets.n_rows, np.int32)
    by_unit, everywhere, totals = np.zeros((4, n_units)), np.zeros(n_units), np.zeros(4)
    for unit in units:
        everywhere[unit] += 1
    for k in range(len(itemsets)):
        for which in range(REST + 1):
            items, own = itemsets[k, which][: length_of(itemsets[k, which])], by_unit[which]
            is_all = len(items) == 0 and len(known.bits) == 1
            for unit in range(n_units):
                own[unit] = everywhere[unit] * is_all
            totals[which] = sets.n_rows
            if not is_all:
                select_known(sets, known, items, itemsets[k, BOTH], words)
                totals[which] = n_held = row_sets.list_rows(words, rows)
                for row in rows[:n_held]:
                    own[units[row]] += 1
        c, a, b, n = totals[0], totals[1], totals[2], totals[3]
        x, y, of_units = a / n, b / n, 0.0
        for unit in range(n_units):
            own = by_unit[:, unit]
            of_units += (own[0] - y * own[1] - x * own[2] + x * y * own[3]) ** 2
        of_rows = (c * (1 - x) ** 2 + (b - c) * x**2) * (1 - y) ** 2
        of_rows += ((a - c) * (1 - x) ** 2 + (n - a - b + c) * x**2) * y**2
        if of_units > of_rows > 0:
            effects[k] = of_units / of_rows
    return effects
