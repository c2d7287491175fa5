"""What a user may ask of a rule, and where that lets each item stand."""

from collections.abc import Hashable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pymoo_sparrow import _checks
from pymoo_sparrow.data.counting import BASE_MASK
from pymoo_sparrow.data.reading import as_names, matching
from pymoo_sparrow.data.transactions import Transactions

# Bits of an item's role. A rule has at most one NEGATED item.
ANTECEDENT, CONSEQUENT, EITHER, NEGATED = 1, 2, 3, 4


@dataclass(frozen=True, kw_only=True)
class Constraints:
    """What a rule must satisfy. docs/mining.md describes each field."""

    target: Any = None
    per_consequent: bool = False
    antecedents: Any = None
    consequents: Any = None
    not_antecedents: Any = None
    not_consequents: Any = None
    max_len: int | None = None
    min_count: int = 1
    min_support: float = 0.0
    max_support: float = 1.0
    min_confidence: float = 0.0
    alpha: float | None = None

    def __post_init__(self) -> None:
        _checks.flag("per_consequent", self.per_consequent)
        _checks.whole("min_count", self.min_count, 1)
        _checks.number("min_support", self.min_support, 0, 1)
        _checks.number("max_support", self.max_support, self.min_support, 1)
        _checks.number("min_confidence", self.min_confidence, 0, 1)
        if self.max_len is not None:
            _checks.whole("max_len", self.max_len, 2)
        if self.alpha is not None:
            _checks.number("alpha", self.alpha, 0, 1, above=True)

    @property
    def single(self) -> bool:
        """Whether consequents are single items, each with a front of its own."""
        return self.target is not None or bool(self.per_consequent)

    def in_force(self) -> list[str]:
        """The names of the fields that differ from their defaults."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return [
            field.name
            for field, value in values.items()
            if (value is not None if field.default is None else value != field.default)
        ]


def roles(data: Transactions, constraints: Constraints) -> np.ndarray:
    def named(option: str, default: bool) -> np.ndarray:
        names = getattr(constraints, option)
        return np.full(data.n_items, default) if names is None else select(data, option, names)

    left = named("antecedents", True) & ~named("not_antecedents", False)
    right = named("consequents", True) & ~named("not_consequents", False) & named("target", True)
    on_scale = data.scales.spans[:, 1] > 0
    if constraints.single:
        right &= ~on_scale  # a front for each consequent needs fixed consequents
    for side, allowed in (("antecedent", left), ("consequent", right)):
        if not allowed.any():
            raise ValueError(f"the constraints leave no item that may be in the {side}")
    if constraints.target is not None and len(set(data.column_of[right])) == 1:
        left &= data.column_of != data.column_of[right][0]
    role = (left * ANTECEDENT + right * CONSEQUENT) * (data.sets.sizes > 0)
    role[data.n_plain :] += NEGATED * (role[data.n_plain :] > 0)
    return role


def select(data: Transactions, option: str, names: Any) -> np.ndarray:
    """A mask of the items that `names` means: items or columns, one or several."""
    if isinstance(names, Hashable) and names in data.number_of:
        names = [names]
    chosen = np.zeros(data.n_items, bool)
    for name in as_names(names):
        if name in data.number_of:
            chosen[data.number_of[name]] = True
        elif columns := matching(name, data.column_names):
            chosen |= np.isin(data.column_of, [data.column_names.index(one) for one in columns])
        elif items := matching(name, data.number_of):
            chosen[[data.number_of[item] for item in items]] = True
        else:
            hint = _checks.suggestion(name, [*data.column_names, *data.items[:5000]])
            raise ValueError(f"{option}: the data has no column or item {name!r}.{hint}")
    scales = data.scales
    if (chosen != chosen[scales.alias & BASE_MASK]).any():
        raise ValueError(f"{option}: bounds are learned, so name a numeric column as a whole")
    return chosen


CONSTRAINT_OPTIONS = {field.name for field in fields(Constraints)}
