"""The rules that a problem admits: the user's constraints, resolved against the data."""

import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from pymoo_sparrow import _checks
from pymoo_sparrow.data.reading import as_names, matching
from pymoo_sparrow.data.transactions import DATA_OPTIONS, Transactions, as_transactions
from pymoo_sparrow.rules import fisher

# Bits of an item's role: where it may stand.
ANTECEDENT, CONSEQUENT, EITHER = 1, 2, 3
# A p-value exactly on the level passes, whatever the rounding of its logarithm.
_LOG_SLACK = 1e-9
MAX_TIES = 100
MAX_LENGTH = 5000
_NAMING = ("target", "antecedents", "consequents")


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

    def in_force(self) -> list[str]:
        """The names of the fields that differ from their defaults."""
        values = {field: getattr(self, field.name) for field in fields(self)}
        return [
            field.name
            for field, value in values.items()
            if (value is not None if field.default is None else value != field.default)
        ]


class Limits(NamedTuple):
    """The constraints as compiled code reads them."""

    role: np.ndarray  # (n_items,)
    column_of: np.ndarray  # (n_items,); a rule has at most one item of a column
    single: bool  # one-item consequents, each with a front of its own
    max_len: int
    min_count: int
    max_count: int
    min_confidence: float
    productive: bool
    tested: bool
    log_critical: np.ndarray  # by rule length
    log_item_level: float
    log_factorials: np.ndarray
    closed: bool  # whether closed itemsets suffice: see docs/design.md
    ties: int  # the most rules kept for one point of the front


class RuleSpace:
    """Data and constraints, ready to be searched. Immutable, and shared by copies.

    A `curated` space is the analyst's: it has no padded rules, and its fronts keep tied ones.
    `depth` is the number of Pareto fronts wanted.
    """

    def __init__(
        self, data: Transactions, constraints: Constraints, *, curated: bool = False, depth: int = 1
    ) -> None:
        self.data, self.constraints, self.depth = data, constraints, depth
        sets, n_rows = data.sets, data.n_rows
        role = _roles(data, constraints)
        single = constraints.target is not None or constraints.per_consequent
        self.row_lengths = _usable_per_row(data, role > 0)
        longest = max(2, int(self.row_lengths.max()))
        max_len = min(constraints.max_len or longest, longest)
        if max_len > MAX_LENGTH:
            raise ValueError(f"a row has {longest:,} items: set max_len to at most {MAX_LENGTH:,}")
        min_count = max(constraints.min_count, _least_count(constraints.min_support, n_rows))
        max_count = _least_count(np.nextafter(constraints.max_support, 2), n_rows) - 1

        tested = constraints.alpha is not None
        log_critical, log_item_level = np.zeros(max_len + 1), 0.0
        if constraints.alpha is not None:
            left, right, either = (
                np.bincount(data.column_of, role & side == side)
                for side in (ANTECEDENT, CONSEQUENT, EITHER)
            )
            tests = fisher.possible_rules(left, right, either, max_len, single)
            log_critical = fisher.log_critical_values(constraints.alpha, tests) + _LOG_SLACK
            n_usable = max(np.count_nonzero(role), 1)
            log_item_level = math.log(constraints.alpha / n_usable**2) + _LOG_SLACK
            min_count = max(min_count, _least_significant(n_rows, log_critical[2:].max()))

        closed = max_len == longest and not tested and depth == 1
        if curated:  # closing hides ties, and the padding that `max_support` would reward
            closed &= constraints.max_len is None and max_count == n_rows
        self.limits = Limits(
            role=np.where(sets.sizes >= min_count, role, 0).astype(np.uint8),
            column_of=data.column_of,
            single=bool(single),
            max_len=int(max_len),
            min_count=int(min_count),
            max_count=max_count,
            min_confidence=float(constraints.min_confidence),
            productive=tested or (curated and not closed),
            tested=tested,
            log_critical=log_critical,
            log_item_level=log_item_level,
            log_factorials=fisher.log_factorials(n_rows) if tested else np.empty(0),
            closed=closed,
            ties=MAX_TIES if curated else 1,
        )

    @cached_property
    def rule_rows(self) -> np.ndarray:
        """A bit for each row with two usable items."""
        padded = np.pad(self.row_lengths > 1, (0, -self.data.n_rows % 64))
        return np.packbits(padded, bitorder="little").view(np.uint64)

    def __deepcopy__(self, memo: Any) -> "RuleSpace":
        return self


def pose(
    caller: str, data: Any, recipe: str, options: Mapping[str, Any], **style: Any
) -> RuleSpace:
    """Sort a caller's keywords into constraints and options for reading the data."""
    constraint_names = {field.name for field in fields(Constraints)}
    _checks.keywords(caller, options, constraint_names | DATA_OPTIONS)
    constraints = Constraints(**{k: v for k, v in options.items() if k in constraint_names})
    reading = {k: v for k, v in options.items() if k not in constraint_names}
    wanted = [name for option in _NAMING for name in as_names(options.get(option))]
    return RuleSpace(as_transactions(data, recipe, reading, wanted), constraints, **style)


def _least_count(support: float, n_rows: int) -> int:
    """The least count whose support, as the rule table prints it, is at least `support`."""
    count = max(0, math.floor(support * n_rows) - 1)
    while count / n_rows < support:
        count += 1
    return count


def _least_significant(n_rows: int, log_level: float) -> int:
    """No rule on fewer rows can pass: the least p-value on c rows is 1 / C(n_rows, c)."""
    count = 1
    while count <= n_rows / 2 and -math.log(math.comb(n_rows, count)) > log_level:
        count += 1
    return count


def _usable_per_row(data: Transactions, usable: np.ndarray) -> np.ndarray:
    sets = data.sets
    lengths = np.diff(sets.row_start)
    if not usable[sets.sizes > 0].all():
        barred = np.flatnonzero(~usable[sets.row_items])
        rows = sets.row_start.searchsorted(barred, "right") - 1
        lengths -= np.bincount(rows, minlength=data.n_rows)
    return lengths


def _roles(data: Transactions, constraints: Constraints) -> np.ndarray:
    def named(option: str, default: bool) -> np.ndarray:
        names = getattr(constraints, option)
        return np.full(data.n_items, default) if names is None else select(data, option, names)

    left = named("antecedents", True) & ~named("not_antecedents", False)
    right = named("consequents", True) & ~named("not_consequents", False) & named("target", True)
    for side, allowed in (("antecedent", left), ("consequent", right)):
        if not allowed.any():
            raise ValueError(f"the constraints leave no item that may be in the {side}")
    if constraints.target is not None and len(set(data.column_of[right])) == 1:
        left &= data.column_of != data.column_of[right][0]
    return (left * ANTECEDENT + right * CONSEQUENT) * (data.sets.sizes > 0)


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
    return chosen
