"""Building every outcome's model, within a budget."""

import threading
from collections.abc import Iterator, Sequence

import numpy as np

from pymoo_sparrow._threads import Threads
from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.rules.findings.models import Model, Terms, as_rules
from pymoo_sparrow.rules.findings.outcomes import Outcome, outcomes_of
from pymoo_sparrow.rules.findings.prices import item_prices, prices_of, raises_odds
from pymoo_sparrow.rules.findings.stepwise import Scratch, new_scratch
from pymoo_sparrow.rules.model.ruleset import RuleSet, lift_of
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.testing.screening import Screen, Verdicts, deviance_of

Hints = Sequence[tuple[int, ...]]
Proposed = tuple[np.ndarray, np.ndarray]  # antecedents and conclusions


class Explainer:
    """`steps` does the work a little at a time, and yields the share that is done."""

    def __init__(self, space: RuleSpace, n_jobs: int) -> None:
        self.space, self.data, self.threads = space, space.data, Threads(n_jobs)
        self.outcomes = outcomes_of(space)
        self.prices = prices_of(space, sum(len(one.conclusions) for one in self.outcomes))
        self.screen, self.width = Screen(space), space.limits.max_len - 1
        self.models: list[Model] = []
        self._work, self._local = 0, threading.local()

    @property
    def work(self) -> int:
        return self._work + self.screen.work

    def steps(self, hints: Hints) -> Iterator[float]:
        raise NotImplementedError

    def judge(self, rules: RuleSet) -> Verdicts:
        return self.screen.judge(
            rules, lambda parts: -self.prices.of_part - self._item_prices(parts)
        )

    @property
    def _scratch(self) -> Scratch:
        if not hasattr(self._local, "scratch"):
            self._local.scratch = new_scratch(self.data.sets)
        return self._local.scratch

    def _item_prices(self, items: np.ndarray) -> np.ndarray:
        return item_prices(self.space.limits, self.prices, items.ravel()).reshape(items.shape)

    def _charge(self, models: Sequence[Model]) -> None:
        for model in models:
            self._work, model.work[0] = self._work + int(model.work[0]), 0

    def _screened(self, outcomes: Sequence[Outcome], proposed: Sequence[Proposed]) -> list[Terms]:
        """Of each outcome's proposals, those that are true on their face, with their prices."""
        antecedents, conclusions = map(np.concatenate, zip(*proposed, strict=True))
        lengths = [len(own) for _, own in proposed]
        consequents = [
            one.conclusions[own] for one, (_, own) in zip(outcomes, proposed, strict=True)
        ]
        rules = as_rules(antecedents, np.concatenate(consequents))
        verdicts = self.judge(rules)
        price = self.prices.by_length[rules.n_left] + self._item_prices(antecedents).sum(axis=1)
        price += np.repeat([one.price for one in outcomes], lengths)
        stands_alone = -verdicts.log_p >= price
        # A model knows nothing of blanks or units, and only roughly of sizes. Without those, it may
        # find that a rule which is weak by itself is strong given the others.
        is_table = not self.data.schema.is_mostly_baskets
        plain = plain_item(np.maximum(antecedents, 0))
        is_rough = (self.data.known.slot[plain] >= 0) | self.data.schema.in_basket[plain]
        may_lean = (is_table and self.data.units is None) & ~(is_rough & (antecedents >= 0)).any(
            axis=1
        )
        shows = verdicts.log_p <= np.log(self.space.constraints.alpha or 1)
        passes = verdicts.sound & (stands_alone | (may_lean & shows))
        if is_table:
            passes[verdicts.rule_of_part[~raises_odds(*verdicts.parts.T)]] = False
        with np.errstate(all="ignore"):
            lifts = lift_of(*verdicts.counts.T)
        prices = deviance_of(-price) * verdicts.design_effect
        terms = Terms(antecedents, conclusions, prices, -verdicts.log_p, stands_alone, lifts)
        rows = np.flatnonzero(passes)
        return [
            terms.take(own) for own in np.split(rows, rows.searchsorted(np.cumsum(lengths)[:-1]))
        ]
