"""A linear model of a quantity, in which each rule pays its price; and its rules as findings."""

import math
from collections.abc import Iterator

import numpy as np

from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.rules.findings.forms import complement, says_absence
from pymoo_sparrow.rules.findings.models import MOST_RULES, as_rules
from pymoo_sparrow.rules.findings.prices import item_prices, prices_of
from pymoo_sparrow.rules.findings.proposing.hints import as_array
from pymoo_sparrow.rules.findings.shifts.regression import Regression
from pymoo_sparrow.rules.findings.shifts.subgroups import Antecedent, Subgroups
from pymoo_sparrow.rules.model.limits import lift_shortfall, shortfall
from pymoo_sparrow.rules.model.roles import ANTECEDENT
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.testing.screening import Screen, deviance_of

# While rules are chosen, this share of the values at either end counts as no more extreme than the
# next. Otherwise a few outliers would drown every shift.
_CLIPPED = 0.005
_MOST_BLANK_COLUMNS = 12  # whose blanks are terms of every model
_MOST_ROUNDS = 3 * MOST_RULES
# A rule that leads the others by less than this is taken only after a fresh search.
_STILL_PROMISING = 0.5
_BOUNDS = {"min_support", "max_support", "min_confidence", "min_lift"}
_CELL_COST = 1  # measured nanoseconds for a row of a term, in a test


def _tamed(values: np.ndarray) -> np.ndarray:
    finite = values[np.isfinite(values)]
    low, high = np.quantile(finite, [_CLIPPED, 1 - _CLIPPED], method="nearest")
    clipped = values.clip(*((low, high) if low < high else (finite.min(), finite.max())))
    return clipped - clipped.mean()


class Shifts:
    """`steps` does the work a round at a time."""

    def __init__(self, space: RuleSpace, column: int) -> None:
        self.whole, known = space, np.flatnonzero(~np.isnan(space.data.quantities[column]))
        self.data = data = space.data if len(known) == space.data.n_rows else space.data.take(known)
        self.column, self.prices = column, prices_of(space, len(data.quantities))
        self.subgroups = Subgroups(space.limits, data, self.prices, column)
        # A column may be blank just where the quantity is high, which none of its values can claim.
        blanks = sorted(data.blanks.values(), key=lambda blank: -blank.sum())[:_MOST_BLANK_COLUMNS]
        given = np.array([np.ones(data.n_rows), *(blank for blank in blanks if blank.any())])
        self.start = self.model = Regression(_tamed(data.quantities[column]), given, data.units)
        self.held: list[Antecedent] = []
        self._work, self._is_bounded = 0, not _BOUNDS.isdisjoint(space.constraints.given())

    @property
    def work(self) -> int:
        return self._work + self.subgroups.work

    def _price(self, items: Antecedent) -> float:
        return self.subgroups.price_of(items, math.log(len(self.data.quantities)))

    def _merit(self, items: Antecedent) -> float:
        """What a rule explains for each of its items, so that two causes stay two rules."""
        held, limits = self.data.holds(items), self.whole.limits
        worth = self.model.worth_of(held)
        self._work += 2 * _CELL_COST * self.model.terms.size
        if worth.deviance < self._price(items):
            return 0.0
        if (
            self._is_bounded
            and self._consequent(*self._most_readable(items, worth.shift > 0)) is None
        ):
            return 0.0
        for parent, part in self.subgroups.parents_of(items):
            if parent:
                own = self.model.worth_of(held, beside=self.data.holds(parent))
                price = self.prices.of_part + item_prices(limits, self.prices, np.array([part]))[0]
                if own.shift * worth.shift <= 0 or own.deviance < deviance_of(-price):
                    return 0.0
        return worth.explained / len(items)

    def _hold(self, held: list[Antecedent]) -> None:
        self.model, self.held = self.start.with_terms(list(map(self.data.holds, held))), held
        self._work += _CELL_COST * self.model.terms.size * len(held) // 4

    def _prune(self) -> None:
        """Drop the rules that later ones have made needless, the weakest first."""
        while self.held:
            worths = zip(self.model.worths(len(self.start.terms)), self.held, strict=True)
            paid, weakest = min((worth.deviance / self._price(own), own) for worth, own in worths)
            if paid >= 1:
                return
            self._hold([own for own in self.held if own != weakest])

    def steps(self) -> Iterator[None]:
        tried: set[Antecedent] = set()
        for _ in range(_MOST_ROUNDS):
            proposed = [
                one for one in self.subgroups.propose(self.model, self.held) if one not in tried
            ]
            ranked = sorted(zip(map(self._merit, proposed), proposed, strict=True), reverse=True)
            if not ranked or ranked[0][0] == 0 or len(self.held) >= MOST_RULES:
                return
            for merit, items in ranked[: MOST_RULES - len(self.held)]:
                least = _STILL_PROMISING * ranked[0][0]
                if merit >= least and self._merit(items) >= max(least, 0.9 * merit):
                    tried.add(items)
                    self._hold([*self.held, items])
            self._prune()
            yield

    def _most_readable(self, items: Antecedent, raises: bool) -> tuple[Antecedent, bool]:
        """One item may be said of the other rows: presence first, then a minority or a rise."""
        other = complement(self.data, items[0]) if len(items) == 1 else None
        if other is None or not self.whole.limits.role[plain_item(other)] & ANTECEDENT:
            return items, raises
        own, rest = (len(self.data.store.rows_with([item])) for item in (items[0], other))
        as_it_is = says_absence(self.data, items[0]), own > 2 * rest, not raises
        turned = says_absence(self.data, other), rest > 2 * own, raises
        return ((other,), not raises) if turned < as_it_is else (items, raises)

    def _consequent(self, items: Antecedent, raises: bool) -> int | None:
        """All on one side of the cut that the antecedent tells best, within the thresholds."""
        data, thresholds = self.data, self.whole.limits.thresholds
        base = int(data.schema.column_of[: data.schema.n_plain].searchsorted(self.column))
        column, known = (
            data.intervals.by_base[base],
            data.known.rows_of(np.array(items), data.n_rows),
        )
        n_steps, way = len(column.steps), slice(None, None, -1 if raises else 1)
        c, b = (
            np.bincount(column.codes[rows], minlength=n_steps)[way].cumsum()
            for rows in (data.holds(items), known)
        )
        a, n = c[-1], b[-1]
        with np.errstate(all="ignore"):
            z = (c - a * b / n) / np.sqrt(b * (n - b))
            fails = shortfall(thresholds, c, a, self.whole.data.n_rows) > 0
            z[fails | (lift_shortfall(thresholds, c, a, b, n) > 0) | (b == n) | (b == 0)] = 0
        size = int(z.argmax()) + 1
        ends = (n_steps - size, n_steps) if raises else (0, size)
        return column.item(*ends) if z.max() > 0 else None

    def _raw_shift(self, items: Antecedent) -> float:
        """Of the means that are told, which outliers may turn against the clipped ones."""
        itemsets = np.array([items])
        there, elsewhere = self.data.store.mean_known(itemsets, itemsets, self.column)[0]
        return float(there - elsewhere)

    def rules(self) -> RuleSet:
        """Those that are true on their face, the most informative first."""
        found, first = [], len(self.start.terms)
        held = self.held[: len(self.model.terms) - first]  # Ctrl-C may come between the two
        for items, worth in zip(held, self.model.worths(first), strict=False):
            face = self.start.worth_of(self.data.holds(items))
            is_plain = face.deviance >= deviance_of(np.log(self.whole.constraints.alpha or 1))
            if is_plain and min(face.shift * worth.shift, face.shift * self._raw_shift(items)) > 0:
                items, raises = self._most_readable(items, face.shift > 0)
                if (consequent := self._consequent(items, raises)) is not None:
                    found.append((face.explained * worth.explained, items, consequent, raises))
        found.sort(reverse=True)
        # A smooth effect takes many cuts to model. All but the first are told after other rules.
        subjects = [(*map(plain_item, items), raises) for _, items, _, raises in found]
        is_repeat = [subject in subjects[:k] for k, subject in enumerate(subjects)]
        found = [found[k] for k in np.argsort(is_repeat, kind="stable")]
        antecedents = as_array([items for _, items, _, _ in found], self.subgroups.width)
        rules = as_rules(antecedents, np.array([one[2] for one in found], np.int64))
        return rules.take(~Screen(self.whole).are_barred(rules))
