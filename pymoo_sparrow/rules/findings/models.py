"""One outcome's model, and a step that improves it."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.rules.findings import stepwise
from pymoo_sparrow.rules.findings.logistic import MOST_TERMS, Design
from pymoo_sparrow.rules.findings.outcomes import Outcome
from pymoo_sparrow.rules.findings.stepwise import Rows, Scratch
from pymoo_sparrow.rules.model.ruleset import RuleSet

#: The most rules for one outcome.
MOST_RULES = 30


class Terms(NamedTuple):
    """Rules of one outcome."""

    antecedents: np.ndarray  # (n, width), padded with -1
    conclusions: np.ndarray  # positions among the outcome's
    prices: np.ndarray  # the deviance that each must save
    evidence: np.ndarray  # minus the log of each one's p-value by itself
    stands_alone: np.ndarray  # whether that is significant among all possible rules
    lifts: np.ndarray

    def take(self, rows: np.ndarray | slice) -> Terms:
        return Terms(*(field[rows] for field in self))

    def keys(self) -> list[tuple[int, ...]]:
        return list(map(tuple, np.column_stack((self.conclusions, self.antecedents)).tolist()))


def as_rules(antecedents: np.ndarray, consequents: np.ndarray) -> RuleSet:
    rules = RuleSet.blank(len(antecedents), antecedents.shape[1] + 1)
    rules.items[:, :-1], rules.n_left[:] = antecedents, (antecedents >= 0).sum(axis=1)
    rules.items[np.arange(rules.size), rules.n_left] = consequents
    return rules


class Model:
    """Its terms are in the order of their evidence, and `gains` are given the earlier ones."""

    def __init__(
        self,
        outcome: Outcome,
        width: int,
        totals: np.ndarray,
        offsets: np.ndarray | None = None,
        is_definition: bool = False,
    ) -> None:
        """It starts from the `offsets` if there are any, and else from the classes' `totals`."""
        self.outcome, self.is_definition, none = outcome, is_definition, np.empty(0)
        self.terms = Terms(
            np.empty((0, width), np.int64), none.astype(np.int64), none, none, none > 0, none
        )
        self.offsets = np.zeros(1) if offsets is None else offsets
        self.weights = (
            np.log((totals + 0.5) / (totals[0] + 0.5)) if offsets is None else np.array([1.0, 0.0])
        )
        self.gains, self.work = none, np.zeros(1, np.int64)

    @property
    def profit(self) -> float:
        return float(self.gains.sum() - self.terms.prices.sum())

    def design(self, terms: Terms) -> Design:
        of_classes = 2 ** np.maximum(np.arange(self.outcome.n_classes), 1)
        favours = np.append(of_classes, self.outcome.favours[terms.conclusions])
        return Design(favours, self.offsets, self.work)

    def improve(self, sets: RowSets, rows: Rows, proposed: Terms, scratch: Scratch) -> bool:
        """Take in what pays of the best `proposed` terms, which come first. Tell if any did."""
        if len(proposed.prices) == 0:
            return False
        n_held, n_classes = len(self.terms.prices), self.outcome.n_classes
        pool = Terms(*map(np.concatenate, zip(self.terms, proposed, strict=True))).take(
            slice(MOST_TERMS)
        )
        groups, _ = stepwise.tabulate(sets, rows, pool.antecedents, scratch, self.work)
        start = np.append(self.weights, np.zeros(len(pool.prices) - n_held))
        bits, weights = stepwise.choose(
            groups, self.design(pool), n_held, start, pool.prices, MOST_RULES
        )
        if bits == 2**n_held - 1:
            return False
        chosen = np.array([k for k in range(len(pool.prices)) if bits >> k & 1], np.int64)
        chosen = chosen[np.argsort(-pool.evidence[chosen], kind="stable")]
        gains = stepwise.gains_in_turn(groups, self.design(pool), chosen, weights)
        self.terms, self.weights, self.gains = (
            pool.take(chosen),
            np.append(weights[:n_classes], weights[n_classes + chosen]),
            gains,
        )
        return True
