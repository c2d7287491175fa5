"""The whale optimisation algorithm. Equation numbers are those of Mirjalili & Lewis (2016).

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
def encircle(x: float, guide: float, A: float, C: float) -> float:
    """Equations 2.1-2.2 around the best whale, and 2.7-2.8 around a random one."""
    return guide - A * abs(C * guide - x)


@inner
def spiral_turn(b: float, position: float) -> float:
    """Equation 2.5's factor exp(b l) cos(2 pi l)."""
    return math.exp(b * position) * math.cos(2 * math.pi * position)


@kernel
def swim(stream: np.ndarray, X: np.ndarray, leaders: np.ndarray, s: float, b: float) -> np.ndarray:
    """Equation 2.6, at share s of the run."""
    n, n_var = X.shape
    trials = np.empty((n, n_var))
    for i in range(n):
        best = leaders[below(stream, len(leaders))]
        A, C = 2 * (1 - s) * (2 * uniform(stream) - 1), 2 * uniform(stream)  # 2.3, 2.4
        if uniform(stream) >= 0.5:
            turn = spiral_turn(b, 1 - (2 + s) * uniform(stream))  # l as in the authors' code
            for j in range(n_var):
                trials[i, j] = best[j] + abs(best[j] - X[i, j]) * turn
        else:
            for j in range(n_var):
                guide = best[j] if abs(A) < 1 else X[below(stream, n), j]
                trials[i, j] = encircle(X[i, j], guide, A, C)
    return trials


@takes(Flock)
class WOA(Swarm):
    """Whale optimisation, for one or several objectives.

    Parameters
    ----------
    spiral
        The spiral's constant b. Hu & Wang (2024) use 0.5.
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    References
    ----------
    Mirjalili & Lewis (2016), Advances in Engineering Software 95, 51-67.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems import get_problem
    >>> minimize(get_problem("ackley"), WOA(), ("n_gen", 200), seed=1).F < 1e-6
    array([ True])
    """

    tunable: ClassVar = {"spiral": (0.1, 3.0)}

    def __init__(
        self,
        *,
        pop_size: int = Flock.pop_size,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        max_iter: int | None = Flock.max_iter,
        spiral: float = 1.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**Flock.picked(locals()), **kwargs)
        self.spiral = _checks.number("spiral", spiral, 0, 100)

    def _move(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        share = (self.t - 1) / self.T
        return self.everyone, swim(
            self.stream, self.flock.X, self.elite.points.X, share, self.spiral
        )
