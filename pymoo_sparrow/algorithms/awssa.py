"""The adaptive Weibull sparrow search. Equation numbers are those of Hu & Wang (2024)."""

import math
from typing import Any, ClassVar

import numpy as np

from pymoo_sparrow import _checks
from pymoo_sparrow._jit import kernel
from pymoo_sparrow._random import shuffle_front, sign, uniform, weibull
from pymoo_sparrow.algorithms.ssa import SSA
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock, Sparrows


def weibull_shape(t: float, T: float) -> float:
    """Equation 5: steps vary widely at first and settle near the scale."""
    return 1 + 5 * t / T


@kernel
def weibull_steps(stream: np.ndarray, n: int, shape: float, scale: float) -> np.ndarray:
    """W * sigma in equations 9-11."""
    steps = np.empty(n)
    for i in range(n):
        steps[i] = sign(stream) * weibull(stream, shape, scale)
    return steps


@kernel
def oscillation(stream: np.ndarray, n: int, T: float) -> np.ndarray:
    """Equation 6's multiplier exp(-i mu / (alpha T)) sin(i), for ranks 1 to n."""
    factors = np.empty(n)
    for i in range(1, n + 1):
        factors[i - 1] = math.exp(-i * uniform(stream) / (uniform(stream) * T)) * math.sin(i)
    return factors


@kernel
def learning_weights(f: np.ndarray) -> np.ndarray:
    """Equation 8, normalised: proportional to 1/f, extended to zero and negative f."""
    low, high = f.min(), f.max()
    least = low if low >= 0 else high - low
    weights = np.empty(len(f))
    total = 0.0
    for k in range(len(f)):
        g = f[k] if low >= 0 else (f[k] - low) + (high - low)
        weights[k] = 1.0 if g == least else least / g
        total += weights[k]
    for k in range(len(f)):
        weights[k] /= total
    return weights


@kernel
def blend(stream: np.ndarray, X: np.ndarray, fitness: np.ndarray) -> np.ndarray:
    """Equation 7: the weighted mean of three distinct random birds."""
    birds = np.arange(len(X))
    f = np.empty(min(3, len(X)))
    shuffle_front(stream, birds, len(X), len(f))
    for k in range(len(f)):
        f[k] = fitness[birds[k]]
    trial = np.zeros(X.shape[1])
    for k, weight in enumerate(learning_weights(f)):
        for j in range(len(trial)):
            trial[j] += weight * X[birds[k], j]
    return trial


@takes(Flock, Sparrows)
class AWSSA(SSA):
    """SSA with Hu & Wang's three strategies. With all three off it is SSA, draw for draw.

    Parameters
    ----------
    weibull
        Adaptive Weibull steps in place of normal ones (equation 5).
    enhanced_search
        The producers' oscillating multiplier (equation 6).
    multidirectional
        The best scout learns from three birds (equations 7-8).
    weibull_scale
        Lambda.
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    References
    ----------
    Hu & Wang (2024), Applied Sciences 14, 3460.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems import get_problem
    >>> minimize(get_problem("zdt1"), AWSSA(), ("n_gen", 50), seed=1).F.shape[1]
    2
    """

    tunable: ClassVar = {"weibull_scale": (0.2, 4.0)}

    def __init__(
        self,
        *,
        pop_size: int = Flock.pop_size,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        max_iter: int | None = Flock.max_iter,
        safety_threshold: float = Sparrows.safety_threshold,
        producer_share: float = Sparrows.producer_share,
        scout_share: float = Sparrows.scout_share,
        weibull: bool = True,
        enhanced_search: bool = True,
        multidirectional: bool = True,
        weibull_scale: float = 2.0,
        **kwargs: Any,
    ) -> None:
        super().__init__(**Flock.picked(locals()), **Sparrows.picked(locals()), **kwargs)
        self.weibull = _checks.flag("weibull", weibull)
        self.enhanced_search = _checks.flag("enhanced_search", enhanced_search)
        self.multidirectional = _checks.flag("multidirectional", multidirectional)
        self.weibull_scale = _checks.number("weibull_scale", weibull_scale, 0, above=True)

    def _steps(self, n: int) -> np.ndarray:
        if not self.weibull:
            return super()._steps(n)
        return weibull_steps(self.stream, n, weibull_shape(self.t, self.T), self.weibull_scale)

    def _multipliers(self, n: int) -> np.ndarray:
        if not self.enhanced_search:
            return super()._multipliers(n)
        return oscillation(self.stream, n, self.T)

    def _best_scout(self, fitness: np.ndarray, bird: int) -> np.ndarray:
        if not self.multidirectional:
            return super()._best_scout(fitness, bird)
        return blend(self.stream, self.flock.X, fitness)
