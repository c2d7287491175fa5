"""RuleSSA: the rule-space search as a pymoo algorithm."""

from functools import cached_property
from typing import Any

import numpy as np
from pymoo.core.population import Population
from pymoo.core.termination import TerminateIfAny, Termination
from pymoo.termination.max_gen import MaximumGenerationTermination

from pymoo_sparrow import _checks
from pymoo_sparrow.algorithms.awssa import weibull_shape
from pymoo_sparrow.algorithms.swarm import budget
from pymoo_sparrow.algorithms.swarm.plugin import Plugin, first_population
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.variables import Variables
from pymoo_sparrow.rules.model import sampled
from pymoo_sparrow.rules.model.admission import MALFORMED
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.optimize.problem import ARMProblem
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.search import (
    MAX_BIRDS,
    POP_SIZE,
    PRODUCER_SHARE,
    SCOUT_SHARE,
    Search,
)

# Without a termination, a search that never stalls ends here.
_MOST_GENERATIONS = 5000


class _Stalled(Termination):
    def _update(self, algorithm: Any) -> float:
        return algorithm.search.staleness


class RuleSSA(Plugin):
    """Sparrow search on rules instead of real vectors. It is this package's, not the paper's.

    Discoverers draw itemsets from real rows. Followers edit an archived rule by a Weibull number
    of steps. Scouts blend three archived rules, or restart. Each new itemset is split into the two
    sides in the best ways. The result is the front of all rules found; with a target, a front for
    each target value.

    `n_eval` counts every itemset drawn, and every whole or partial split scored. Without a
    termination it stops once the front has stood still for half the run.

    Parameters
    ----------
    pop_size
        Birds in a generation.
    producer_share, scout_share
        The shares of discoverers and scouts.
    sampling
        Rules to start from: a `Sampling`, an array of shape (n, n_var) or a `Population`.
    max_iter
        The length of the Weibull schedule. By default it is read from the termination.
    n_jobs
        Threads; by default the problem's. The rules do not depend on it.
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> problem = ARMProblem([["tea", "jam"], ["tea", "jam"], ["tea"]])
    >>> minimize(problem, RuleSSA(), ("n_gen", 3), seed=1).F.round(2)
    array([[-0.67, -1.  , -1.  ]])
    """

    repair = None
    #: So `compare` shows its results by time as well.
    has_cheap_evaluations = True

    def __init__(
        self,
        *,
        pop_size: int = POP_SIZE,
        producer_share: float = PRODUCER_SHARE,
        scout_share: float = SCOUT_SHARE,
        sampling: Any = None,
        max_iter: int | None = None,
        n_jobs: int | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.pop_size = _checks.whole("pop_size", pop_size, 1)
        _checks.number("pop_size", pop_size, 1, MAX_BIRDS)
        self.producer_share = _checks.number("producer_share", producer_share, 0, 1, above=True)
        self.scout_share = _checks.number("scout_share", scout_share, 0, 1)
        self.sampling = sampling
        self.n_jobs = None if n_jobs is None else _checks.jobs("n_jobs", n_jobs)
        self.max_iter = None if max_iter is None else _checks.whole("max_iter", max_iter, 1)
        if self.termination is None:
            self.termination = TerminateIfAny(
                _Stalled(), MaximumGenerationTermination(_MOST_GENERATIONS)
            )

    def _setup(self, problem: ARMProblem, **kwargs: Any) -> None:
        if not isinstance(problem, ARMProblem):
            raise TypeError(f"RuleSSA solves an ARMProblem, got {type(problem).__name__}")
        problem.check_plain("RuleSSA")
        self.front, self.variables = Front(problem.space), Variables(problem)
        # Partitioned data is searched in its sample, and each generation's finds are recounted.
        space = sampled.search_spaces(problem.space)[0]
        searched = self.front if space is problem.space else Front(space)
        roles, n_jobs = (self.producer_share, self.scout_share), self.n_jobs or problem.n_jobs
        self.search = Search(searched, self.random_state, self.pop_size, *roles, n_jobs)
        self._asked = False

    def _population(self, rules: RuleSet) -> Population:
        problem = self.problem
        out = {"F": problem.objectives_of(rules)}
        if problem.n_ieq_constr:
            out["G"] = np.where(rules.counts[:, :1] > 0, 0.0, MALFORMED)
        points = Points.from_output(problem.encoding.encode(rules), out)
        points.cv[rules.counts[:, 0] == 0] = MALFORMED
        return points.population(self.variables)

    @cached_property
    def opt(self) -> Population:
        rules = self.front.best()
        if rules.size == 0:  # pymoo's displays and terminations need somebody to look at
            rules = RuleSet.blank(1, 1)
        return self._population(rules)

    @cached_property
    def pop(self) -> Population:
        return self.opt

    @cached_property
    def off(self) -> Population:
        found = self._found.take(self.problem.space.meets_thresholds(self._found))
        return self._population(found) if found.size else self.opt

    def _fly(self) -> None:
        if not self.is_initialized and self.sampling is not None:
            X = first_population(self, self.variables).get("X")
            self.front.absorb(self.problem.valid_rules(X))
            self.evaluator.n_eval += len(X)
        cost = max(self.evaluator.n_eval / max(self.n_iter - 1, 1), self.pop_size)
        shape = weibull_shape(*budget.schedule(self, cost, self.max_iter))
        left = budget.evaluations_left(self)
        self._found, scored = self.search.generation(shape, left if left > 0 else np.inf)
        self.evaluator.n_eval += scored
        if self.search.front is not self.front:
            self._found = sampled.confirmed(self.front.space, self.search.front.space, self._found)
            self.front.absorb(self._found)
        self._forget("off", "pop", "opt")

    def next(self) -> None:
        if self._asked or self._needs_populations(RuleSSA):
            super().next()
            return
        if not self.is_initialized:
            self._initialize()
        self._fly()
        self.is_initialized = True
        self._finish_generation()

    def _infill(self) -> Population:
        """The generation's finds. They come evaluated: scoring happens in compiled code."""
        if not self._asked:
            self._fly()
            self._asked = True
        return self.off

    def _advance(self, infills: Any = None, **kwargs: Any) -> None:
        if not self._asked:
            raise RuntimeError("tell() was called without ask()")
        self._asked = False
        self._forget("pop")

    _initialize_infill, _initialize_advance = _infill, _advance

    def _set_optimum(self) -> None:
        """The front is already up to date, and `opt` is read from it."""

    def _post_advance(self) -> None:
        # `save_history` would copy the table of seen itemsets, 2 MB, every generation.
        seen = vars(self.search).pop("seen")
        try:
            super()._post_advance()
        finally:
            self.search.seen = seen
