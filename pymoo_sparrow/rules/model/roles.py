"""Where the constraints let each item stand."""

from collections.abc import Hashable
from itertools import compress
from typing import Any

import numpy as np

from pymoo_sparrow import _checks, _spelling
from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.labels import tidied
from pymoo_sparrow.data.names import Names, as_names
from pymoo_sparrow.options.rules import Constraints, as_groups

# Bits of an item's role. A rule has at most one NEGATED item.
ANTECEDENT, CONSEQUENT, EITHER, NEGATED = 1, 2, 3, 4
# A misspelt name is compared with this many items.
_SUGGESTED_FROM = 5000
_MOST_GROUPS = 63


def roles(data: Transactions, constraints: Constraints) -> np.ndarray:
    def named(option: str, default: bool) -> np.ndarray:
        names = getattr(constraints, option)
        return np.full(data.n_items, default) if names is None else select(data, option, names)

    left = named("antecedents", True) & ~named("not_antecedents", False)
    right = named("consequents", True) & ~named("not_consequents", False) & named("target", True)
    if constraints.single:
        # A front for each consequent needs fixed consequents.
        right &= ~data.intervals.learned | np.isin(data.schema.column_of, list(data.quantities))
    for side, allowed in (("antecedent", left), ("consequent", right)):
        if not allowed.any():
            raise ValueError(f"the constraints leave no item that may be in the {side}")
    if constraints.target is not None and len(set(data.schema.column_of[right])) == 1:
        left &= data.schema.column_of != data.schema.column_of[right][0]
    role = (left * ANTECEDENT + right * CONSEQUENT) * (
        (data.sets.sizes > 0) | data.intervals.learned
    )
    role[data.schema.n_plain :] += NEGATED * (role[data.schema.n_plain :] > 0)
    return role


def apart_bits(data: Transactions, constraints: Constraints) -> np.ndarray:
    """By column, a bit for each group of `apart` that it is in. Empty if there are none."""
    groups = as_groups(constraints.apart)
    if len(groups) > _MOST_GROUPS:
        raise ValueError(f"{_spelling.option('apart')} takes at most {_MOST_GROUPS} groups")
    bits = np.zeros(data.schema.n_columns * bool(groups), np.int64)
    for k, group in enumerate(groups):
        bits[data.schema.column_of[select(data, "apart", group)]] |= 1 << k
    return bits


def select(data: Transactions, option: str, names: Any) -> np.ndarray:
    """A mask of the items that `names` means: items or columns, one or several."""
    if isinstance(names, Hashable) and names in data.number_of:
        names = [names]
    chosen = np.zeros(data.n_items, bool)
    items, columns = Names(data.items), Names(data.column_names)
    of_baskets = list(compress(data.items, data.schema.column_of >= len(data.column_names)))
    for name in as_names(names):
        if name not in items.position and (named := columns.positions(name)):
            chosen |= np.isin(data.schema.column_of, named)
        elif named := items.positions(name) or items.positions(tidied(name, columns)):
            chosen[named] = True
        elif in_lists := data.origin.shape.items_listed_in(name, of_baskets):
            chosen[[items.position[item] for item in in_lists]] = True
        else:
            hint = _checks.suggestion(name, [*data.column_names, *data.items[:_SUGGESTED_FROM]])
            raise ValueError(
                f"{_spelling.option(option)}: the data has no column or item {name!r}.{hint}"
            )
    if (chosen != chosen[plain_item(data.intervals.searched_as)]).any():
        raise ValueError(
            f"{_spelling.option(option)}: bounds are learned, so name a numeric column as a whole"
        )
    return chosen
