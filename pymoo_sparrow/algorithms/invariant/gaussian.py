"""A Gaussian that learns its mean, step size, scales and correlations from ranked samples.

The update is the active CMA-ES of Hansen's tutorial (arXiv:1604.00772). Each variable's scale is
learned apart and faster, by diagonal decoding (Akimoto & Hansen, 2020).
"""

import math
from typing import NamedTuple

import numpy as np

# From this many variables on, no correlations are learned: their matrix would dwarf the run.
MOST_CORRELATED = 100
# The axes are found anew after one more update for each so many variables, as that costs n^3.
_VARIABLES_PER_SKIP = 12
# A floor, relative to the longest axis, that keeps the correlations invertible.
_LEAST_VARIANCE = 1e-16


def usual_sample_size(n_var: int) -> int:
    """The tutorial's lambda."""
    return 4 + int(3 * math.log(n_var))


class _Rates(NamedTuple):
    """In the tutorial: c_c, c_1, and each sample's weight times c_mu."""

    path: float
    rank_one: float
    shares: np.ndarray


class Gaussian:
    def __init__(self, mean: np.ndarray, spread: np.ndarray, n_samples: int) -> None:
        n = len(mean)
        self.mean, self.scales, self.updates, self.step = mean, spread.copy(), 0, 1.0
        self.lengths = np.ones(n)  # of the correlations' principal axes
        self.axes = np.eye(n) if n < MOST_CORRELATED else None
        self.correlations = np.eye(n if n < MOST_CORRELATED else 0)
        self._step_path, self._path, self._scale_path = np.zeros((3, n))
        self._usual_norm = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))
        self.resize(n_samples)

    def resize(self, n_samples: int) -> None:
        """In the tutorial, mass is mu_eff, the step's rate c_sigma, and its damping d_sigma."""
        n, raw = len(self.mean), math.log((n_samples + 1) / 2) - np.log(np.arange(1, n_samples + 1))
        good, bad = raw[raw > 0], raw[raw <= 0]
        self.n_samples, self.weights = n_samples, good / good.sum()
        self.mass = mass = good.sum() ** 2 / (good**2).sum()
        self._step_rate = (mass + 2) / (n + mass + 5)
        self._damping = 1 + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1) + self._step_rate

        def rates(path: float, one: float, many: float, most: float) -> _Rates:
            against = min(
                1 + one / many, 1 + 2 * bad.sum() ** 2 / (bad**2).sum() / (mass + 2), most
            )
            return _Rates(path, one, many * np.r_[self.weights, bad * against / -bad.sum()])

        one = 2 / ((n + 1.3) ** 2 + mass)
        many = min(1 - one, 2 * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass))
        path = (4 + mass / n) / (n + 4 + 2 * mass / n)
        self._of_correlations = rates(path, one, many, (1 - one - many) / (n * many))
        one = 1 / (4 * (n + 1) ** 0.75 + mass / 2)
        many = min(1 - one, one * (mass + 1 / mass - 2 + n_samples / (2 * n_samples + 10)))
        self._of_scales = rates(math.sqrt(mass * one) / 2, one, many, math.inf)

    @property
    def spread(self) -> np.ndarray:
        """Each variable's standard deviation."""
        return self.step * self.scales

    def steps(self, normal: np.ndarray) -> np.ndarray:
        """From standard normal vectors."""
        # By the symmetric root, so that rounding cannot steer a run by flipping an axis.
        turned = normal if self.axes is None else (normal @ self.axes * self.lengths) @ self.axes.T
        return turned * self.spread

    def sample(self, random_state: np.random.Generator, n: int) -> np.ndarray:
        """In mirrored pairs, which cancels much of the sampling noise."""
        steps = self.steps(random_state.standard_normal(((n + 1) // 2, len(self.mean))))
        return self.mean + np.concatenate((steps, -steps))[:n]

    def whitened(self, steps: np.ndarray) -> np.ndarray:
        """Of steps that are in units of the scales."""
        return steps if self.axes is None else (steps @ self.axes / self.lengths) @ self.axes.T

    def learn(self, ranked: np.ndarray) -> None:
        """`ranked` are `n_samples` points, best first. They need not be this Gaussian's own."""
        n, n_good = len(self.mean), len(self.weights)
        steps = (ranked - self.mean) / self.spread
        whitened = self.whitened(steps)
        norms = np.sqrt(np.einsum("ij,ij->i", whitened, whitened)) + 1e-30
        # A foreign or clipped point counts as a step of plausible length (Hansen, 2011).
        cut = np.minimum(1, (math.sqrt(n) + 2 * n / (n + 2)) / norms)
        cut[n_good:] = math.sqrt(n) / norms[n_good:]
        steps *= cut[:, None]
        whitened *= cut[:, None]
        move, turn = self.weights @ steps[:n_good], self.weights @ whitened[:n_good]
        self.mean = self.mean + self.spread * move
        self.updates += 1

        rate: float = self._step_rate
        self._step_path = self._extended(self._step_path, rate, turn)
        drift = math.sqrt(self._step_path @ self._step_path) / self._usual_norm
        self.step *= math.exp(min(1, rate / self._damping * (drift - 1)))
        # The tutorial's h_sigma.
        steady = drift / math.sqrt(1 - (1 - rate) ** (2 * self.updates)) < 1.4 + 2 / (n + 1)

        rate, one, shares = self._of_scales
        self._scale_path = self._extended(self._scale_path, rate, steady * turn)
        path_variance = 1 - (1 - rate) ** (2 * self.updates)
        change = one * (self._scale_path**2 - path_variance) + shares @ whitened**2 - shares.sum()
        # Strong correlations slow the scales, whose change would undo them.
        caution = max(1, self.lengths[-1] / self.lengths[0] - 1)
        self.scales *= np.exp(change / (2 * caution))
        if self.axes is not None:
            self._learn_correlations(steps, move, steady)

    def _extended(self, path: np.ndarray, rate: float, move: np.ndarray) -> np.ndarray:
        return (1 - rate) * path + math.sqrt(rate * (2 - rate) * self.mass) * move

    def _learn_correlations(self, steps: np.ndarray, move: np.ndarray, steady: bool) -> None:
        rate, one, shares = self._of_correlations
        self._path = self._extended(self._path, rate, steady * move)
        self.correlations *= 1 - one * (1 - (not steady) * rate * (2 - rate)) - shares.sum()
        self.correlations += (steps.T * shares) @ steps + (one * self._path)[:, None] * self._path
        if self.updates % (1 + len(move) // _VARIABLES_PER_SKIP):
            return
        own = np.sqrt(np.maximum(self.correlations.diagonal(), _LEAST_VARIANCE))
        self.correlations /= own[:, None] * own
        self.scales *= own
        self._path /= own
        variances, self.axes = np.linalg.eigh(self.correlations)
        self.lengths = np.sqrt(np.maximum(variances, _LEAST_VARIANCE * variances[-1]))
