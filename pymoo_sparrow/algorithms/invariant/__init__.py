"""A sparrow search whose every move is made from differences within the flock. It is ours.

So is every constant in this folder that names no source.
"""

import math
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.termination.default import DefaultSingleObjectiveTermination

from pymoo_sparrow.algorithms.invariant.discrete import Novelty
from pymoo_sparrow.algorithms.invariant.on_one import OnOneObjective
from pymoo_sparrow.algorithms.invariant.on_several import OnSeveralObjectives
from pymoo_sparrow.algorithms.invariant.surrogate import TINY_BUDGET, Surrogate
from pymoo_sparrow.algorithms.swarm import Swarm, budget
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import hypervolume_thin
from pymoo_sparrow.algorithms.swarm.spreading import FEW_OBJECTIVES
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock

# Under a tiny budget, a flock has a bird for each so many evaluations, but no fewer than this.
_EVALUATIONS_A_BIRD, _FEWEST_BIRDS = 20, 10
# A flock for many objectives, or for a constrained front, has so many birds per root of the budget.
_BIRDS_A_ROOT, _MOST_BIRDS = 0.6, 100
# pymoo's default termination counts generations, and these are a tenth of its usual size.
_PATIENCE: dict[str, Any] = {"period": 300, "n_max_gen": 10_000}


@takes(Flock)
class InvariantSSA(Swarm):
    """A sparrow search for any problem. Shifting or rescaling the problem changes nothing.

    Producers sample a Gaussian whose covariance they learn (from CMA-ES), followers take
    differential steps (from L-SHADE), and scouts take AWSSA's adaptive Weibull steps from the best.
    It adapts by itself to constraints, many objectives, integers, choices, noise and tiny budgets:
    see docs/algorithms.md.

    Parameters
    ----------
    pop_size
        Members of the flock, and about the least number of points in a batch. By default it suits
        the problem and the budget, and batches on one objective are as small as is efficient.
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems import get_problem
    >>> minimize(get_problem("rosenbrock"), InvariantSSA(), ("n_eval", 3000), seed=1).F < 1e-9
    array([ True])
    """

    thinning = staticmethod(hypervolume_thin)

    def __init__(
        self,
        *,
        pop_size: int | None = None,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        max_iter: int | None = Flock.max_iter,
        **kwargs: Any,
    ) -> None:
        self._sizes_itself = pop_size is None
        pop_size = Flock.pop_size if pop_size is None else pop_size
        super().__init__(**Flock.picked(locals()), **kwargs)

    def setup(self, problem: Problem, **kwargs: Any) -> Any:
        if self.termination is None and getattr(problem, "n_obj", None) == 1:
            self.termination = DefaultSingleObjectiveTermination(**_PATIENCE)
        return super().setup(problem, **kwargs)

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem, **kwargs)
        self._budget = budget.evaluations_left(self)
        self._sizes_itself &= self.pop_size == Flock.pop_size  # it may have been set or tuned
        is_hard = problem.n_obj > FEW_OBJECTIVES or (
            problem.n_obj > 1 and problem.has_constraints()
        )
        if self._sizes_itself and self._budget <= TINY_BUDGET:
            birds = max(_FEWEST_BIRDS, int(self._budget / _EVALUATIONS_A_BIRD))
            self.pop_size = min(self.pop_size, birds)
        elif self._sizes_itself and is_hard:
            birds = int(min(_BIRDS_A_ROOT * math.sqrt(self._budget), _MOST_BIRDS))
            self.pop_size = max(self.pop_size, birds)

    def _initialize_advance(self, infills: Any = None, **kwargs: Any) -> None:
        super()._initialize_advance(infills, **kwargs)
        can_model = self._budget <= TINY_BUDGET and not self.problem.n_eq_constr
        surrogate = Surrogate(self) if can_model else None
        self._novelty = Novelty(self) if self.variables.any_whole else None
        self.search: OnOneObjective | OnSeveralObjectives = (
            OnOneObjective(self, surrogate, 0 if self._sizes_itself else self.pop_size)
            if self.problem.n_obj == 1
            else OnSeveralObjectives(self, surrogate)
        )

    def _cost(self) -> float:
        return self.search.cost

    def _move(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        trials = self.search.move(self)
        if self._novelty is not None:
            self._novelty.renew(self, trials[self.search.n_repeats :])
        return np.zeros(len(trials), np.int64), trials

    def _survivors(self, pool: Points) -> np.ndarray:
        return self.search.survivors(self, pool)
