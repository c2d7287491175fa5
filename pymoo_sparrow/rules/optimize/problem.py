"""Association rule mining as a pymoo problem."""

import codecs
from typing import Any

import numpy as np
import pandas as pd
from pymoo.core.problem import Problem

from pymoo_sparrow import _checks
from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.names import as_names
from pymoo_sparrow.options.data import DataOptions, Itemising, Reading, Weighting
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.rules import Answer, Constraints, Effort
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace, transactions_for
from pymoo_sparrow.rules.optimize.decoding import BOUND
from pymoo_sparrow.rules.optimize.encoding import Encoding
from pymoo_sparrow.rules.optimize.sampling import RowSampling
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.building import front_table

# The budget for the front that a study measures against.
_STUDY_WORK = 20.0
_OF_VECTORS = ("real", "bits")
_EVALUATING = ("evaluate", "do", "_evaluate", "objectives_of")


def _encodings(encoding: Any) -> tuple[str, str]:
    """The vectors' encoding and the file's, from either or from both."""
    names = as_names(encoding)
    of_vectors = [name for name in names if name in _OF_VECTORS] or ["real"]
    of_text = [name for name in names if name not in _OF_VECTORS] or [Reading.encoding]
    try:
        (vectors,), (text,) = of_vectors, of_text
        codecs.lookup(text)
    except ValueError, TypeError, LookupError:
        raise ValueError(
            f"{option('encoding')} must be one of 'real', 'bits' or a text encoding such as "
            f"'cp1252', or a pair like ('bits', 'cp1252'); got {encoding!r}"
        ) from None
    return vectors, text


@takes(Constraints, Answer, Reading, Itemising, Weighting)
class ARMProblem(Problem):
    """Maximise a rule's support, confidence and lift: F = -(support, confidence, lift).

    With N items there are 2N variables in [-5, 5]. Item i is in the rule if x[i] > 0, and then in
    the antecedent if x[N + i] > 0. Where a vector may decode to an invalid rule, as under a
    constraint or without repair, the problem has one inequality constraint.

    Parameters
    ----------
    data
        Anything that `Transactions` takes, a `Transactions` or a Dask DataFrame.
    repair
        Decode every vector to a rule that matches a row. False reads vectors literally.
    encoding
        "bits" is the survey's: x[2i] says whether item i is in the rule, and x[2i + 1] whether it
        is in the consequent. A text encoding, such as "cp1252", is that of the data's file; give a
        pair for both.
    n_jobs
        Threads for evaluation, `RuleSSA` and `exact_front`; -1 for all cores.
    {options}

    References
    ----------
    Hu & Wang (2024), Applied Sciences 14, 3460, sections 4.1-4.2.

    Examples
    --------
    >>> problem = ARMProblem([["tea", "jam"], ["tea", "jam"], ["tea"]])
    >>> problem.transactions.items
    ('jam', 'tea')
    >>> problem.rules([1, 1, 1, -1])[["antecedents", "confidence"]].values.tolist()
    [[frozenset({'jam'}), 1.0]]
    """

    def __init__(
        self,
        data: Any,
        *,
        repair: bool = True,
        encoding: str | tuple[str, str] = "real",
        n_jobs: int = 1,
        objectives: Any = Answer.objectives,
        target: Any = Constraints.target,
        per_consequent: bool = Constraints.per_consequent,
        antecedents: Any = Constraints.antecedents,
        consequents: Any = Constraints.consequents,
        not_antecedents: Any = Constraints.not_antecedents,
        not_consequents: Any = Constraints.not_consequents,
        apart: Any = Constraints.apart,
        alpha: float | None = Constraints.alpha,
        max_len: int | None = Constraints.max_len,
        min_count: int = Constraints.min_count,
        min_support: float = Constraints.min_support,
        max_support: float = Constraints.max_support,
        min_confidence: float = Constraints.min_confidence,
        min_lift: float = Constraints.min_lift,
        shape: str | None = Reading.shape,
        id: Any = Reading.id,
        item: Any = Reading.item,
        split: Any = Reading.split,
        ignore: Any = Reading.ignore,
        keep: Any = Reading.keep,
        categorical: Any = Reading.categorical,
        sep: str | None = Reading.sep,
        decimal: str | None = Reading.decimal,
        header: bool | None = Reading.header,
        dayfirst: bool | None = Reading.dayfirst,
        sheet: str | None = Reading.sheet,
        recipe: str | None = Itemising.recipe,
        numeric: str | None = Itemising.numeric,
        binning: str | None = Itemising.binning,
        bins: int | None = Itemising.bins,
        max_levels: int | None = Itemising.max_levels,
        membership_threshold: float = Itemising.membership_threshold,
        negate: Any = Itemising.negate,
        hierarchy: Any = Itemising.hierarchy,
        weights: Any = Weighting.weights,
        time: Any = Weighting.time,
        half_life: float | None = Weighting.half_life,
        decay: float | None = Weighting.decay,
        now: Any = Weighting.now,
        utility: Any = Weighting.utility,
    ) -> None:
        of_vectors, encoding = _encodings(encoding)
        given, bits = {**locals(), "unit": False}, of_vectors == "bits"
        constraints, effort = Constraints.among(given), Effort.among(given)
        transactions = transactions_for(data, DataOptions.among(given), constraints, effort)
        self.space = space = RuleSpace(transactions, constraints, objectives)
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
            space.constraints.given() or space.overlapping or space.weighed or space.data.intervals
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
        proven = solve(front, Effort(max_work=_STUDY_WORK, n_jobs=self.n_jobs)).proven
        F = self.objectives_of(front.best())
        if self.has_own_evaluation():  # then these rules are only candidates
            outputs = self.evaluate(self.encoding.encode(front.best()), return_values_of=["F", "G"])
            F, proven = outputs[0][(outputs[1] <= 0).all(axis=1)], False
        frame: dict[str, Any] = {"front": F, "exact": proven}
        if self.n_obj == len(self.space.objectives):
            frame |= {"labels": list(self.space.objectives), "negated": True}
        return frame | {"reference_point": np.zeros(self.n_obj)} if (F < 0).all() else frame

    def study_summary(self, X: np.ndarray) -> dict[str, float]:
        """A result as the literature describes it."""
        rules, data = self.valid_rules(X if len(X) else None), self.transactions
        table = front_table(self.space, rules)
        is_covered = np.zeros(data.n_rows, bool)
        try:
            for items in rules.items:
                is_covered[data.store.rows_with(items[items >= 0])] = True
            covered = float(is_covered.mean())
        except TypeError:  # the rows of partitioned data cannot be listed
            covered = np.nan
        table["length"] = table["antecedents"].map(len) + table["consequents"].map(len)
        means = table[["support", "confidence", "lift", "length"]].astype(float).mean()
        return {"rules": len(table), **means.to_dict(), "covered": covered}

    def has_own_evaluation(self) -> bool:
        """Whether a subclass or wrapper gives other values than the rules' measures would."""
        return any(
            getattr(getattr(self, name), "__func__", None) is not getattr(ARMProblem, name)
            for name in _EVALUATING
        )

    def check_plain(self, solver: str) -> None:
        if self.has_own_evaluation():
            raise TypeError(
                f"{solver} scores rules itself, so it would bypass the evaluation of "
                f"{type(self).__name__}; give your measures as objectives=, or use another solver"
            )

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
        return front_table(self.space, self.valid_rules(X), resolve("measures", measures))
