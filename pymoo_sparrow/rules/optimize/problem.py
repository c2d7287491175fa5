"""Association rule mining as a pymoo problem."""

from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

from pymoo_sparrow import _checks
from pymoo_sparrow._threads import check_n_jobs
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import pose
from pymoo_sparrow.rules.optimize.decoding import BOUND
from pymoo_sparrow.rules.optimize.encoding import Encoding
from pymoo_sparrow.rules.optimize.sampling import RowSampling
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.building import rule_table

_STUDY_WORK = 20.0


class ARMProblem(Problem):
    """Maximise a rule's support, confidence and lift: F = -(support, confidence, lift).

    With N items there are 2N variables in [-5, 5]. Item i is in the rule if x[i] > 0, and then in
    the antecedent if x[N + i] > 0.

    Parameters
    ----------
    data
        Anything that `Transactions` takes, a `Transactions` or a Dask DataFrame.
    repair
        Decode every vector to a rule that matches a row. False reads vectors literally.
    encoding
        "bits" is the survey's: x[2i] says whether item i is in the rule, and x[2i + 1] whether it
        is in the consequent.
    n_jobs
        Threads for evaluation, `RuleSSA` and `exact_front`; -1 for all cores.
    **options
        `objectives` (docs/measures.md), constraints (docs/mining.md), and the options of
        `Transactions`. Where a vector may decode to an invalid rule, as under a constraint or
        without repair, the problem has one inequality constraint.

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

    def __init__(
        self,
        data: Any,
        *,
        repair: bool = True,
        encoding: str = "real",
        n_jobs: int = 1,
        **options: Any,
    ) -> None:
        bits = _checks.choice("encoding", encoding, ("real", "bits")) == "bits"
        self.space = space = pose("ARMProblem", data, {}, options, check_n_jobs(n_jobs))
        self.encoding = Encoding(space, _checks.flag("repair", repair), bits, n_jobs)
        self.n_jobs = n_jobs
        self.transactions = self.space.data
        if np.count_nonzero(self.transactions.sets.sizes) < 2:
            raise ValueError("the data has a single item, and a rule needs two")
        if self.space.row_lengths.max() < 2:
            raise ValueError("no row holds two items that may be in a rule, so there are no rules")
        self.default_sampling = RowSampling()
        # Without any of these the repair always gives a valid rule.
        fallible = (
            space.constraints.in_force() or space.overlapping or space.weighed or space.data.scales
        )
        super().__init__(
            n_var=self.encoding.n_var,
            n_obj=len(space.objectives),
            n_ieq_constr=int(not repair or bool(fallible)),
            xl=0 if bits else -BOUND,
            xu=1 if bits else BOUND,
            vtype=bool if bits else float,
        )

    def study_frame(self) -> dict[str, Any]:
        """How `compare` judges this problem: in natural units, from the origin.

        The true front is not behind `pareto_front()`, which pymoo calls for verbose output.
        """
        front = Front(self.space)
        proven = solve(front, max_work=_STUDY_WORK, n_jobs=self.n_jobs).proven
        F = self.objectives_of(front.best())
        frame = {
            "front": F,
            "exact": proven,
            "labels": list(self.space.objectives),
            "negated": True,
        }
        return frame | {"reference_point": np.zeros(self.n_obj)} if (F < 0).all() else frame

    def objectives_of(self, rules: RuleSet) -> np.ndarray:
        return -self.space.gains(rules)

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        rules, violations = self.encoding.decode(X, simplify=False)
        out["F"] = self.objectives_of(rules)
        if self.n_ieq_constr:
            out["G"] = violations

    def valid_rules(self, X: Any) -> RuleSet:
        X = np.empty((0, self.n_var)) if X is None else np.atleast_2d(X)
        rules, violations = self.encoding.decode(X, simplify=True)
        return rules.take(violations == 0)

    def rules(self, X: Any, measures: Any = ()) -> pd.DataFrame:
        """The rule table of X, of shape (n, n_var) or (n_var,): distinct, valid rules only.

        None, which is `res.X` when nothing was feasible, gives an empty table. `measures` adds
        columns.
        """
        return rule_table(self.space, self.valid_rules(X), resolve("measures", measures))
