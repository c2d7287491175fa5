"""Items that say "not X"."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np

from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.items.conditions import (
    Differs,
    Equals,
    InBasket,
    Label,
    NotInBasket,
    condition_of,
)
from pymoo_sparrow.data.items.schema import Schema
from pymoo_sparrow.data.names import Names, as_names

# "Not X" is nearly always true of a rare X, so only common items are negated unless named.
LEAST_SUPPORT, MOST_NEGATED = 0.05, 100


def to_negate(schema: Schema, names: Any, shares: np.ndarray, eligible: np.ndarray) -> np.ndarray:
    """The items that the option `negate` names, given each item's share of the rows."""
    if names is True:
        # In a column of two values, "not one" is just the other.
        useful = eligible & (np.bincount(schema.column_of)[schema.column_of] != 2)
        useful &= (shares >= LEAST_SUPPORT) & (shares < 1)
        commonest = np.argsort(-shares[useful], kind="stable")[:MOST_NEGATED]
        return np.sort(np.flatnonzero(useful)[commonest])
    items, columns = Names(schema.items), Names(column.name for column in schema.columns)
    chosen = np.zeros(len(schema.items), bool)
    for name in as_names(names):
        named = np.isin(schema.column_of, columns.positions(name))
        named[items.positions(name)] = True
        if not (named & eligible).any():
            raise ValueError(
                f"{option('negate')}: the data has no item or categorical column {name!r}"
            )
        chosen |= named & eligible
    return np.flatnonzero(chosen)


def _negation(item: Hashable) -> Label:
    condition = condition_of(item)
    if isinstance(condition, Equals):
        return Label(Differs(condition.column, condition.value))
    assert isinstance(condition, InBasket)
    return Label(NotInBasket(condition.item, condition.exact))


def with_negations(schema: Schema, chosen: np.ndarray) -> Schema:
    return replace(
        schema,
        items=(*schema.items, *(_negation(schema.label(number)) for number in chosen)),
        column_of=np.append(schema.column_of, schema.column_of[chosen]),
    )
