"""The table listed row by row, as a scan reads it."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow._references import by_reference
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.model.roles import ANTECEDENT
from pymoo_sparrow.rules.model.space import RuleSpace


@by_reference
class Entries(NamedTuple):
    """The rows' items that may be in an antecedent. A common item is listed where it is absent."""

    row_start: np.ndarray
    row_items: np.ndarray
    inverted: np.ndarray  # (n_items,)
    values: np.ndarray  # those items
    quantities: np.ndarray  # the base items of the stepped columns
    codes: np.ndarray  # see `Intervals`


@kernel
def _list_entries(
    sets: RowSets, listed: np.ndarray, inverted: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    row_start, row_items, at = np.zeros(sets.n_rows + 1, np.int64), np.empty(size + 1, np.int32), 0
    for row in range(sets.n_rows):
        for item in row_sets.items_of(sets, row):
            row_items[at] = item
            at += listed[item]
        for item in inverted:
            row_items[at] = item
            at += not row_sets.holds(sets, item, row)
        row_start[row + 1] = at
    return row_start, row_items


def entries_of(space: RuleSpace) -> Entries:
    data, usable = space.data, space.limits.role & ANTECEDENT > 0
    sizes, is_value = data.sets.sizes, usable & ~data.intervals.learned
    inverted = is_value & (2 * sizes > data.n_rows)
    size = int(np.minimum(sizes, data.n_rows - sizes)[is_value].sum())
    lists = _list_entries(data.sets, is_value & ~inverted, np.flatnonzero(inverted), size)
    quantities = np.array([base for base in data.intervals.by_base if usable[base]], np.int64)
    return Entries(*lists, inverted, np.flatnonzero(is_value), quantities, data.intervals.codes)
