"""The rules that a problem admits, and what makes one better than another."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from pymoo_sparrow import _checks
from pymoo_sparrow.data.counting import BASE_MASK
from pymoo_sparrow.data.partitioned import open_data
from pymoo_sparrow.data.reading import as_names
from pymoo_sparrow.data.transactions import DATA_OPTIONS, Transactions
from pymoo_sparrow.rules.model import fisher, measures
from pymoo_sparrow.rules.model.limits import Limits
from pymoo_sparrow.rules.model.roles import (
    ANTECEDENT,
    CONSEQUENT,
    CONSTRAINT_OPTIONS,
    EITHER,
    Constraints,
    roles,
)
from pymoo_sparrow.rules.model.ruleset import RuleSet, support_confidence_lift

MAX_TIES = 100
MAX_LENGTH = 5000
# Without a target, "most rows imply most rows" would fill the front: see docs/kinds.md.
WIDEST_INTERVAL = 2 / 3
# A p-value exactly on the level passes, whatever the rounding of its logarithm.
_LOG_SLACK = 1e-9
_CLASSIC = {name: measures.MEASURES[name] for name in ("support", "confidence", "lift")}


class RuleSpace:
    """Data, constraints and objectives, ready to be searched. Immutable, and shared by copies.

    A `non_redundant` space is the analyst's: it has no padded rules, and its fronts keep tied ones.
    `depth` is the number of Pareto fronts wanted.
    """

    def __init__(
        self,
        data: Transactions,
        constraints: Constraints,
        objectives: Any = None,
        *,
        non_redundant: bool = False,
        depth: int = 1,
    ) -> None:
        self.data, self.constraints, self.depth = data, constraints, depth
        if objectives is None:
            objectives = [
                "utility" if len(data.weighing.utilities) else "support",
                "confidence",
                "lift",
            ]
        self.objectives = measures.resolve("objectives", objectives)
        if not self.objectives:
            raise ValueError("objectives must name at least one measure")
        self.weighed = data.weighing.changes_counts
        #: Whether the objectives are support, confidence and lift of plain counts.
        self.classic = (
            list(self.objectives.values()) == list(_CLASSIC.values()) and not self.weighed
        )
        #: Whether the front of those three holds the best rules, and so can prune the search.
        self.bounded = (
            depth == 1
            and not self.weighed
            and all(one in measures.BOUNDED for one in self.objectives.values())
        )
        role = roles(data, constraints)
        self.row_lengths = _usable_per_row(data, role > 0)
        #: Whether two items of a row can clash, as fuzzy sets and negations do.
        self.overlapping = bool(data.fuzzy_sets) or data.n_plain < data.n_items
        self.limits = self._limits(role, non_redundant)

    def _limits(self, role: np.ndarray, non_redundant: bool) -> Limits:
        data, constraints, n_rows = self.data, self.constraints, self.data.n_rows
        longest = max(2, int(self.row_lengths.max()))
        max_len = min(constraints.max_len or longest, longest)
        if max_len > MAX_LENGTH:
            raise ValueError(f"a row has {longest:,} items: set max_len to at most {MAX_LENGTH:,}")
        # Thresholds on weighted measures are applied later, by `meets_thresholds`.
        plain = Constraints() if self.weighed else constraints
        min_count = max(constraints.min_count, _least_count(plain.min_support, n_rows))
        max_count = _least_count(np.nextafter(plain.max_support, 2), n_rows) - 1

        tested = constraints.alpha is not None
        log_critical, log_item_level = np.zeros(max_len + 1), 0.0
        if constraints.alpha is not None:
            # A scale counts as one item here; each interval then pays for its own bounds.
            counted = role * (data.scales.alias & BASE_MASK == np.arange(data.n_items))
            left, right, either = (
                np.bincount(data.column_of, counted & side == side)
                for side in (ANTECEDENT, CONSEQUENT, EITHER)
            )
            tests = fisher.possible_rules(left, right, either, max_len, constraints.single)
            log_critical = fisher.log_critical_values(constraints.alpha, tests) + _LOG_SLACK
            n_usable = max(int(np.count_nonzero(counted)), 1)
            log_item_level = math.log(constraints.alpha / n_usable**2) + _LOG_SLACK
            min_count = max(min_count, _least_significant(n_rows, log_critical[2:].max()))

        closed = (
            self.bounded and max_len == longest and not (tested or self.overlapping or data.scales)
        )
        if non_redundant:  # closing hides ties, and the padding that `max_support` would reward
            closed &= constraints.max_len is None and max_count == n_rows
        usable = (data.sets.sizes >= min_count) | (data.scales.spans[:, 1] > 0)
        return Limits(
            role=np.where(usable, role, 0).astype(np.uint8),
            column_of=data.column_of,
            spans=data.scales.spans,
            single=constraints.single,
            max_len=int(max_len),
            min_count=int(min_count),
            max_count=max_count,
            widest=int(WIDEST_INTERVAL * n_rows) if tested and not constraints.single else n_rows,
            min_confidence=float(plain.min_confidence),
            productive=tested or (non_redundant and not closed),
            tested=tested,
            log_critical=log_critical,
            log_item_level=log_item_level,
            log_factorials=fisher.log_factorials(n_rows) if tested else np.empty(0),
            closed=closed,
            ties=MAX_TIES if non_redundant else 1,
        )

    def gains(self, rules: RuleSet) -> np.ndarray:
        """The objectives, to be maximised, with infinite and undefined values made finite."""
        if self.classic:
            return support_confidence_lift(rules.counts, self.data.n_rows)
        counts = measures.Counts(self.data, rules)
        values = np.column_stack(list(measures.evaluate(self.objectives, counts).values()))
        beyond = float(self.data.n_rows) ** 2  # no finite conviction or odds ratio reaches this
        values[rules.counts[:, 0] == 0] = 0
        return np.nan_to_num(values, nan=-beyond, posinf=beyond, neginf=-beyond)

    def meets_thresholds(self, rules: RuleSet) -> np.ndarray:
        """The thresholds again, for weighted rules and for mirror images."""
        constraints = self.constraints
        support, confidence, lift = measures.evaluate(
            _CLASSIC, measures.Counts(self.data, rules)
        ).values()
        slack = 1 + 1e-12 * self.weighed
        meets = (support * slack >= constraints.min_support) & (
            support <= constraints.max_support * slack
        )
        meets &= (support > 0) & (confidence * slack >= constraints.min_confidence)
        if self.limits.tested:  # significance counts rows; these must also weigh enough to matter
            meets &= (lift > 1) & (support * slack * self.data.n_rows >= self.limits.min_count)
        return meets

    def both_ways(self, rules: RuleSet) -> RuleSet:
        """The searches give a rule's more confident direction; other objectives may want either."""
        if self.limits.single:
            return rules
        roles = np.where(
            rules.items < 0, EITHER, self.limits.role[np.maximum(rules.items, 0) & BASE_MASK]
        )
        return RuleSet.join([rules, rules.take((roles & EITHER == EITHER).all(axis=1)).mirrored()])

    def groups(self, rules: RuleSet) -> np.ndarray:
        """Which front each rule belongs to."""
        if self.limits.single:
            return rules.items[np.arange(rules.size), rules.n_left]
        return np.zeros(rules.size, np.int64)

    @cached_property
    def rule_rows(self) -> np.ndarray:
        """A bit for each row with two usable items."""
        padded = np.pad(self.row_lengths > 1, (0, -self.data.n_rows % 64))
        return np.packbits(padded, bitorder="little").view(np.uint64)

    def __deepcopy__(self, memo: Any) -> "RuleSpace":
        return self


def pose(
    caller: str,
    data: Any,
    defaults: Mapping[str, Any],
    options: Mapping[str, Any],
    n_jobs: int,
    **style: Any,
) -> RuleSpace:
    """Sort a caller's keywords into constraints, objectives and options for reading the data."""
    _checks.keywords(caller, options, CONSTRAINT_OPTIONS | DATA_OPTIONS | {"objectives"})
    constraints = Constraints(**_checks.among(options, CONSTRAINT_OPTIONS))
    reading = _checks.among(options, DATA_OPTIONS)
    if not isinstance(data, Transactions):
        targets = as_names(constraints.target)
        wanted = targets + as_names(constraints.antecedents) + as_names(constraints.consequents)
        reading = {**defaults, **reading, "_wanted": wanted, "_fixed": targets}
        data = open_data(data, reading, n_jobs, may_sample=style.get("non_redundant", False))
    elif reading:
        raise ValueError(f"{next(iter(reading))}= cannot apply: the data is already Transactions")
    return RuleSpace(data, constraints, options.get("objectives"), **style)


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
        lengths -= np.bincount(rows, minlength=len(lengths))
    return lengths
