"""Initialisers: the survey's equations 15 and 21-29. Each is an ordinary pymoo `Sampling`."""

import warnings
from typing import Any

import numpy as np
from pymoo.core.sampling import Sampling

from pymoo_sparrow import _checks

# An orbit this near to a fixed point, or to 0 or 1, would stay there, so it is reseeded.
_STUCK = 1e-9


class _InUnitBox(Sampling):
    def unit(self, n: int, n_var: int, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def _do(
        self, problem: Any, n_samples: int, *args: Any, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        if not problem.has_bounds():
            raise ValueError(f"{self.name} needs a problem with bounds")
        return problem.xl + (problem.xu - problem.xl) * self.unit(
            n_samples, problem.n_var, random_state
        )


def chaotic_map(equation: int, alpha: float, x: np.ndarray) -> np.ndarray:
    """Equations 21-23 all have the form alpha^2 u / (alpha^2 u + v)."""
    u, v = {
        21: ((2 * x - 1) ** 2, 4 * x * (1 - x)),
        22: (4 * x * (1 - x), (2 * x - 1) ** 2),
        23: (x * (4 * x - 3) ** 2, (1 - x) * (4 * x - 1) ** 2),
    }[equation]
    return alpha**2 * u / (alpha**2 * u + v)


class ChaoticSampling(_InUnitBox):
    """Each variable follows an orbit of equation 21, 22 or 23."""

    def __init__(self, equation: int = 22, alpha: float = 1.0) -> None:
        super().__init__()
        ranges = {21: (0, 2), 22: (0.5, np.inf), 23: (1 / 3, 3)}
        self.equation = _checks.choice("equation", equation, ranges)
        self.alpha = _checks.number("alpha", alpha, *ranges[equation], above=True)

    def unit(self, n: int, n_var: int, rng: np.random.Generator) -> np.ndarray:
        orbit = [rng.random(n_var)]
        while len(orbit) < n:
            x = chaotic_map(self.equation, self.alpha, orbit[-1])
            stuck = (abs(x - orbit[-1]) < _STUCK) | (x < _STUCK) | (x > 1 - _STUCK)
            orbit.append(np.where(stuck, rng.random(n_var), x))
        return np.array(orbit)


class LowDiscrepancySampling(_InUnitBox):
    """SciPy's scrambled "sobol" or "halton" sequence."""

    def __init__(self, sequence: str = "sobol") -> None:
        super().__init__()
        self.sequence = _checks.choice("sequence", sequence, ("sobol", "halton"))

    def unit(self, n: int, n_var: int, rng: np.random.Generator) -> np.ndarray:
        from scipy.stats import qmc

        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # Sobol prefers a power of two
            return getattr(qmc, self.sequence.title())(n_var, seed=rng).random(n)


class PCASampling(Sampling):
    """Equations 27-29: normal draws along the leading components of some known points."""

    def __init__(self, points: Any, n_components: int = 2) -> None:
        super().__init__()
        points = np.asarray(points, float)
        if points.ndim != 2 or len(points) < 2:
            raise ValueError(f"points must have shape (n >= 2, n_var), got {points.shape}")
        self.mean, scale = points.mean(axis=0), points.std(axis=0)
        _, sizes, axes = np.linalg.svd(
            (points - self.mean) / np.where(scale, scale, 1), full_matrices=False
        )
        leading = slice(_checks.whole("n_components", n_components, 1))
        self.components = sizes[leading, None] / np.sqrt(len(points)) * axes[leading] * scale

    def _do(
        self, problem: Any, n_samples: int, *args: Any, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        X = (
            self.mean
            + random_state.standard_normal((n_samples, len(self.components))) @ self.components
        )
        return X.clip(problem.xl, problem.xu) if problem.has_bounds() else X


class LogisticBitSampling(Sampling):
    """Equations 24-26: a bit's chance to start at 1 rises with its feature's weight."""

    def __init__(self, weights: Any, sigma: float = 3.0, ceiling: float = 0.8) -> None:
        super().__init__()
        weights = np.asarray(weights, float)
        share = (
            (weights - weights.min()) / np.ptp(weights) if np.ptp(weights) else 0 * weights + 0.5
        )
        z = _checks.number("sigma", sigma, 0, above=True) * (2 * share - 1)
        self.chances = _checks.number("ceiling", ceiling, 0.5, 1) / (1 + np.exp(-z))

    def _do(
        self, problem: Any, n_samples: int, *args: Any, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        return random_state.random((n_samples, len(self.chances))) < self.chances


class RouletteBitSampling(Sampling):
    """Equation 15: a random number of bits is set, each drawn in proportion to its weight."""

    def __init__(self, weights: Any) -> None:
        super().__init__()
        self.weights = np.asarray(weights, float)
        if self.weights.min() < 0 or not self.weights.sum() > 0:
            raise ValueError("weights must not be negative, nor all zero")

    def _do(
        self, problem: Any, n_samples: int, *args: Any, random_state: Any = None, **kwargs: Any
    ) -> np.ndarray:
        X, shares = (
            np.zeros((n_samples, len(self.weights)), bool),
            self.weights / self.weights.sum(),
        )
        for x, size in zip(
            X, 1 + random_state.integers(np.count_nonzero(shares), size=n_samples), strict=True
        ):
            x[random_state.choice(len(x), size, replace=False, p=shares)] = True
        return X
