"""The ways to say about the same thing."""

from collections.abc import Sequence

import numpy as np

from pymoo_sparrow.data.counting.packing import is_interval, n_set, pack_rows, plain_item
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import Equals, condition_of
from pymoo_sparrow.rules.model.roles import CONSEQUENT, roles
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace

_ABSENCE = {"0", "false", "f", "no", "n", "none", "absent", "never"}
_NEAR_COPY = 0.8  # the share of their rows that two antecedents have in common


def columns_of(data: Transactions, items: Sequence[int]) -> list[int]:
    return [int(data.schema.column_of[plain_item(item)]) for item in items]


def complement(data: Transactions, item: int) -> int | None:
    """The item on all the other rows on which its column is known, if there is one."""
    own = data.schema.column_of[plain_item(item)]
    if own in data.blanks and data.unknown_rows(own) is None:  # its blanks are a third kind of row
        return None
    if is_interval(item):
        column = data.intervals.of(item)
        (low, high), n_steps = column.range_of(item), len(column.steps)
        return (
            column.item(high, n_steps)
            if low == 0
            else column.item(0, low)
            if high == n_steps
            else None
        )
    if not data.schema.columns or item >= data.schema.n_plain:
        return None
    column_of = data.schema.column_of[: data.schema.n_plain]
    first, end = column_of.searchsorted([column_of[item], column_of[item] + 1]).tolist()
    return first + end - 1 - item if end - first == 2 else None


def says_absence(data: Transactions, item: int) -> bool:
    condition = condition_of(data.label(item))
    return condition.negated or (
        isinstance(condition, Equals) and condition.value.lower() in _ABSENCE
    )


def not_near_copies(space: RuleSpace, rules: RuleSet) -> np.ndarray:
    """Whether each is the first on about its rows. A smooth effect takes many cuts to model."""
    data, kept = space.data, dict[tuple[int, int], list[np.ndarray]]()
    # Values of a column that were asked for one by one each get their own rules.
    in_part = set(data.schema.column_of[roles(data, space.constraints) & CONSEQUENT == 0].tolist())
    is_new = np.zeros(rules.size, bool)
    for k, (_, left, right) in enumerate(rules.itemsets().tolist()):
        own = pack_rows(data.holds([item for item in left if item >= 0]))
        (column,) = columns_of(data, right[:1])
        earlier = kept.setdefault((column, right[0] if column in in_part else -1), [])
        if not any(n_set(own & other) >= _NEAR_COPY * n_set(own | other) for other in earlier):
            is_new[k] = True
            earlier.append(own)
    return is_new
