"""Association rule mining as a pymoo problem."""

from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

from pymoo_sparrow import _checks
from pymoo_sparrow.rules import encoding
from pymoo_sparrow.rules.counter import new_counter
from pymoo_sparrow.rules.front import Front
from pymoo_sparrow.rules.ruleset import RuleSet, rule_table, support_confidence_lift
from pymoo_sparrow.rules.sampling import RowSampling
from pymoo_sparrow.rules.solve import solve
from pymoo_sparrow.rules.space import pose

_STUDY_WORK = 20.0


class ARMProblem(Problem):
    """Maximise a rule's support, confidence and lift: F = -(support, confidence, lift).

    With N items there are 2N variables in [-5, 5]. Item i is in the rule if x[i] > 0, and then in
    the antecedent if x[N + i] > 0.

    Parameters
    ----------
    data
        Anything that `Transactions` takes, or a `Transactions`.
    repair
        Decode every vector to a rule that matches a row. False reads vectors literally.
    **options
        Constraints (`target`, `max_len`, `alpha`, ...: see docs/mining.md), and the options of
        `Transactions`. With a constraint, or without repair, the problem has one inequality
        constraint, which invalid rules violate.

    References
    ----------
    Hu & Wang (2024), Applied Sciences 14, 3460, sections 4.1-4.2.

    Examples
    --------
    >>> problem = ARMProblem([["tea", "jam"], ["tea", "jam"], ["tea"]])
    >>> problem.transactions.items
    ('jam', 'tea')
    >>> problem.rules([1, 1, 1, -1])[["antecedents", "confidence"]]
            antecedents  confidence
    0  frozenset({jam})         1.0
    """

    def __init__(self, data: Any, *, repair: bool = True, **options: Any) -> None:
        self.repair = _checks.flag("repair", repair)
        self.space = pose("ARMProblem", data, "paper", options)
        self.transactions = self.space.data
        if np.count_nonzero(self.transactions.sets.sizes) < 2:
            raise ValueError("the data has a single item, and a rule needs two")
        if self.space.row_lengths.max() < 2:
            raise ValueError("no row holds two items that may be in a rule, so there are no rules")
        self.default_sampling = RowSampling()
        super().__init__(
            n_var=2 * self.transactions.n_items,
            n_obj=3,
            n_ieq_constr=int(not repair or bool(self.space.constraints.in_force())),
            xl=-encoding.BOUND,
            xu=encoding.BOUND,
        )

    def study_frame(self) -> dict[str, Any]:
        """How `compare` judges this problem: in natural units, from the origin.

        The true front is not behind `pareto_front()`, which pymoo calls for verbose output.
        """
        front = Front(self.space)
        proven = solve(front, max_work=_STUDY_WORK).proven
        return {
            "front": self.objectives_of(front.rules),
            "exact": proven,
            "reference_point": np.zeros(self.n_obj),
            "labels": ["support", "confidence", "lift"],
            "negated": True,
        }

    def _decode(self, X: np.ndarray) -> tuple[RuleSet, np.ndarray]:
        X = np.ascontiguousarray(X, dtype=float)
        if X.ndim != 2 or X.shape[1] != self.n_var:
            raise ValueError(f"X must have shape (n, {self.n_var}), got {X.shape}")
        sets, limits = self.transactions.sets, self.space.limits
        rules, violations = RuleSet.blank(len(X), limits.max_len), np.empty(len(X))
        counter = new_counter(sets, limits.max_len, memory_bits=6)
        encoding.decode(
            sets, limits, counter, X, self.repair, self.space.rule_rows, rules, violations
        )
        return rules, violations

    def objectives_of(self, rules: RuleSet) -> np.ndarray:
        return -support_confidence_lift(rules.counts, self.transactions.n_rows)

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        rules, violations = self._decode(X)
        out["F"] = self.objectives_of(rules)
        if self.n_ieq_constr:
            out["G"] = violations

    def valid_rules(self, X: Any) -> RuleSet:
        X = np.empty((0, self.n_var)) if X is None else np.atleast_2d(X)
        rules, violations = self._decode(X)
        return rules.take(violations == 0)

    def rules(self, X: Any) -> pd.DataFrame:
        """The rule table of X, of shape (n, n_var) or (n_var,): distinct, valid rules only.

        None, which is `res.X` when nothing was feasible, gives an empty table.
        """
        return rule_table(self.space, self.valid_rules(X))
