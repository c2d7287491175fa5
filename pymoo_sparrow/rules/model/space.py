"""The rules that a problem admits, and what makes one better than another."""

import math
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.counting.packing import pack_rows, plain_item
from pymoo_sparrow.data.counting.sampling import Tall, open_data
from pymoo_sparrow.data.counting.transactions import Mentioned, Transactions
from pymoo_sparrow.data.items.hierarchy import kin_ranges
from pymoo_sparrow.data.names import as_names
from pymoo_sparrow.options.data import DataOptions, Itemising
from pymoo_sparrow.options.rules import Constraints, Effort, as_groups
from pymoo_sparrow.rules.model import fisher, measures
from pymoo_sparrow.rules.model.limits import Limits, Thresholds, lift_shortfall, shortfall
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT, EITHER, apart_bits, roles
from pymoo_sparrow.rules.model.ruleset import RuleSet, support_confidence_lift

MAX_TIES = 100
MAX_LENGTH = 5000
# Without a target, "most rows imply most rows" would fill the front: see docs/kinds.md.
WIDEST_INTERVAL = 2 / 3
# A p-value exactly on the level passes, whatever the rounding of its logarithm.
_LOG_SLACK = 1e-9
# So does a sum of weights on a threshold.
_WEIGHT_SLACK = 1 + 1e-12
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
        self.data, self.constraints = data, constraints
        self.non_redundant, self.depth = non_redundant, depth
        if objectives is None:
            objectives = [
                "utility" if len(data.weighing.utilities) else "support",
                "confidence",
                "lift",
            ]
        self.objectives = measures.resolve("objectives", objectives)
        if not self.objectives:
            raise ValueError(f"{option('objectives')} must name at least one measure")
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
        #: Whether two items of a row can clash, as fuzzy sets, negations and categories do.
        self.overlapping = bool(
            len(data.weighing.degrees)
            or data.schema.n_plain < data.n_items
            or data.schema.parent_of
        )
        self.limits = self._limits(role)

    def over(self, data: Transactions, constraints: Constraints) -> RuleSpace:
        """A space of the same kind."""
        return RuleSpace(
            data, constraints, self.objectives, non_redundant=self.non_redundant, depth=self.depth
        )

    def on_rows(self, rows: np.ndarray, constraints: Constraints) -> RuleSpace:
        return self.over(self.data.take(rows), constraints)

    def without_quantities(self) -> RuleSpace | None:
        """The space of the targets that are not measured, if there are any."""
        data, concluded = self.data, self.limits.role & CONSEQUENT > 0
        if not data.quantities:
            return self
        if np.isin(data.schema.column_of[concluded], list(data.quantities)).all():
            return None
        return self.over(data.replaced(quantities={}), self.constraints)

    def _limits(self, role: np.ndarray) -> Limits:
        data, constraints, n_rows = self.data, self.constraints, self.data.n_rows
        non_redundant = self.non_redundant
        longest = max(2, int(self.row_lengths.max()))
        max_len = min(constraints.max_len or longest, longest)
        if max_len > MAX_LENGTH:
            raise ValueError(
                f"a row has {longest:,} items: set {option('max_len')} to at most {MAX_LENGTH:,}"
            )
        # Thresholds on weighted measures are applied later, by `meets_thresholds`.
        plain = Constraints() if self.weighed else constraints
        min_count = max(constraints.min_count, least_count(plain.min_support, n_rows))
        max_count = least_count(np.nextafter(plain.max_support, 2), n_rows) - 1

        tested = constraints.alpha is not None
        log_critical, log_item_level = np.zeros(max_len + 1), 0.0
        if constraints.alpha is not None:
            # A stepped column counts as one item here; each interval then pays for its own bounds.
            counted = role * (plain_item(data.intervals.searched_as) == np.arange(data.n_items))
            left, right, either = (
                np.bincount(data.schema.column_of, counted & side == side)
                for side in (ANTECEDENT, CONSEQUENT, EITHER)
            )
            tests = fisher.possible_rules(left, right, either, max_len, constraints.single)
            log_critical = fisher.log_critical_values(constraints.alpha, tests) + _LOG_SLACK
            n_usable = max(int(np.count_nonzero(counted)), 1)
            log_item_level = math.log(constraints.alpha / n_usable**2) + _LOG_SLACK
            min_count = max(min_count, _least_significant(n_rows, log_critical[2:].max()))

        closed = (
            self.bounded
            and max_len == longest
            and not (tested or self.overlapping or data.intervals or constraints.apart)
        )
        if non_redundant:  # closing hides ties, and the padding that `max_support` would reward
            closed &= constraints.max_len is None and max_count == n_rows
        usable = (data.sets.sizes >= min_count) | (data.intervals.learned)
        return Limits(
            role=np.where(usable, role, 0).astype(np.uint8),
            column_of=data.schema.column_of,
            apart=apart_bits(data, constraints),
            kin=kin_ranges(data.schema),
            spans=data.intervals.spans,
            single=constraints.single,
            max_len=int(max_len),
            thresholds=Thresholds(
                int(min_count), max_count, float(plain.min_confidence), float(plain.min_lift)
            ),
            widest=int(WIDEST_INTERVAL * n_rows) if tested and not constraints.single else n_rows,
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

    def meets_thresholds(self, rules: RuleSet, skips_blanks: bool = False) -> np.ndarray:
        """The thresholds again, for weighted rules and for mirror images."""
        counts, thresholds = measures.Counts(self.data, rules, skips_blanks), self.limits.thresholds
        if self.weighed:
            wanted, least = self.constraints, np.finfo(float).tiny
            if self.limits.tested:  # significance counts rows; these must also weigh enough
                least = thresholds.min_count / self.data.n_rows
            thresholds = Thresholds(
                max(wanted.min_support, least) * counts.total / _WEIGHT_SLACK,
                wanted.max_support * counts.total * _WEIGHT_SLACK,
                wanted.min_confidence / _WEIGHT_SLACK,
                wanted.min_lift / _WEIGHT_SLACK,
            )
        with np.errstate(all="ignore"):
            meets = shortfall(thresholds, counts.both, counts.antecedent, counts.total) <= 0
            meets &= ~(lift_shortfall(thresholds, *counts.table.T.astype(float)) > 0)
            return meets & (measures.lift(counts) > 1) if self.limits.tested else meets

    def both_ways(self, rules: RuleSet) -> RuleSet:
        """The searches give a rule's more confident direction; other objectives may want either."""
        if self.limits.single:
            return rules
        roles = np.where(
            rules.items < 0, EITHER, self.limits.role[plain_item(np.maximum(rules.items, 0))]
        )
        return RuleSet.join([rules, rules.take((roles & EITHER == EITHER).all(axis=1)).mirrored()])

    def without_mirrors(self, rules: RuleSet, layers: np.ndarray | None = None) -> np.ndarray:
        """A mask: of a rule and its mirror image, the one in the earlier layer, then the surer."""
        if self.limits.single:
            return np.ones(rules.size, bool)
        counts, own = measures.Counts(self.data, rules), np.arange(rules.size)
        place = {key: k for k, key in enumerate(rules.spellings())}
        twin = np.array([place.get(key, -1) for key in rules.mirrored().spellings()], np.int64)
        merit = (own, counts.antecedent, 0 * own if layers is None else layers)
        rank = np.lexsort(merit).argsort()
        return (twin < 0) | (rank < rank[twin])

    def groups(self, rules: RuleSet) -> np.ndarray:
        """Which front each rule belongs to."""
        if self.limits.single:
            return rules.items[np.arange(rules.size), rules.n_left]
        return np.zeros(rules.size, np.int64)

    @cached_property
    def rule_rows(self) -> np.ndarray:
        """A bit for each row with two usable items."""
        return pack_rows(self.row_lengths > 1)

    def __deepcopy__(self, memo: Any) -> RuleSpace:
        return self


def transactions_for(
    data: Any,
    options: DataOptions,
    constraints: Constraints,
    effort: Effort,
    usual: Itemising | None = None,
    tall: Tall = Tall.WHOLE,
    wants_means: bool = False,
) -> Transactions:
    """The data, read so that the constraints can be met. `usual` has the caller's defaults."""
    if isinstance(data, Transactions):
        options.refuse_for_transactions()
        return data
    targets = as_names(constraints.target)
    sides = as_names(constraints.antecedents) + as_names(constraints.consequents)
    sides += chain.from_iterable(as_groups(constraints.apart))
    if usual is not None:
        given = {name: getattr(options.itemising, name) for name in options.itemising.given()}
        options = options._replace(itemising=replace(usual, **given))
    mentioned = Mentioned(targets + sides, targets, wants_means)
    return open_data(data, options, mentioned, effort, tall)


def least_count(support: float, n_rows: int) -> int:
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
