"""The slime mould algorithm. Equation numbers are those of Li et al. (2020).

It follows the authors' code where that differs from their paper: see docs/algorithms.md.
"""

import math
from typing import Any, ClassVar

import numpy as np

from pymoo_sparrow import _checks
from pymoo_sparrow._jit import inner, kernel
from pymoo_sparrow._random import below, uniform
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock


@inner
def weight_range(fitness: np.ndarray, i: int) -> float:
    """Equation 2.5: W = 1 + U * this. The flock is sorted, so row i has rank i + 1."""
    spread = fitness[-1] - fitness[0]
    q = math.log10(1 + (fitness[i] - fitness[0]) / spread) if spread > 0 else 0.0
    return q if i + 1 <= len(fitness) / 2 else -q


@kernel
def ooze(
    stream: np.ndarray,
    X: np.ndarray,
    fitness: np.ndarray,
    leaders: np.ndarray,
    best_fitness: float,
    c: float,
    z: float,
    restart_box: np.ndarray,
    diagonal: bool,
) -> np.ndarray:
    """Equation 2.7, where c falls from 1 to 0 over the run."""
    n, n_var = X.shape
    a = math.atanh(c)  # 2.4
    trials = np.empty((n, n_var))
    for i in range(n):
        if uniform(stream) < z:
            share = uniform(stream)
            for j in range(n_var):
                trials[i, j] = restart_box[0, j] + share * (restart_box[1, j] - restart_box[0, j])
                share = share if diagonal else uniform(stream)
            continue
        best, q = leaders[below(stream, len(leaders))], weight_range(fitness, i)
        p = math.tanh(abs(fitness[i] - best_fitness))  # 2.2
        for j in range(n_var):
            swing = 2 * uniform(stream) - 1
            if uniform(stream) < p:
                w = 1 + uniform(stream) * q
                pull = w * X[below(stream, n), j] - X[below(stream, n), j]
                trials[i, j] = best[j] + a * swing * pull
            else:
                trials[i, j] = c * swing * X[i, j]
    return trials


@takes(Flock)
class SMA(Swarm):
    """Slime mould, for one or several objectives.

    Parameters
    ----------
    restart_rate
        z: the chance that a member restarts.
    restart
        "diagonal" draws one number for all coordinates, as the authors' code does, and so lands on
        the box's diagonal. "uniform" draws one for each.
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    References
    ----------
    Li, Chen, Wang, Heidari & Mirjalili (2020), Future Generation Computer Systems 111, 300-323.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems import get_problem
    >>> minimize(get_problem("ackley"), SMA(), ("n_gen", 200), seed=1).F < 1e-6
    array([ True])
    """

    tunable: ClassVar = {"restart_rate": (0.0, 0.1)}

    def __init__(
        self,
        *,
        pop_size: int = Flock.pop_size,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        max_iter: int | None = Flock.max_iter,
        restart_rate: float = 0.03,
        restart: str = "diagonal",
        **kwargs: Any,
    ) -> None:
        super().__init__(**Flock.picked(locals()), **kwargs)
        self.restart_rate = _checks.number("restart_rate", restart_rate, 0, 1)
        self.restart = _checks.choice("restart", restart, ("diagonal", "uniform"))

    def _move(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        fitness, best = self._fitness()
        X, leaders, c = self.flock.X, self.elite.points.X, 1 - self.t / self.T
        restarts = self.restart_rate, self.finite_box, self.restart == "diagonal"
        return self.everyone, ooze(self.stream, X, fitness, leaders, best, c, *restarts)
