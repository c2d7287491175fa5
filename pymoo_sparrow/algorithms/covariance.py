"""A Gaussian that learns its mean, step size and shape from ranked samples.

The update is the active CMA-ES of Hansen's tutorial (arXiv:1604.00772), with its default constants.
"""

import math

import numpy as np

# Past this many variables only the diagonal is learned: the full matrix would dwarf the run.
MOST_FULL_VARIABLES = 150
# The axes are found anew after one more update for each so many variables, as that costs n^3.
_VARIABLES_PER_SKIP = 12
# Floors, relative to the longest axis, that keep the covariance invertible.
_LEAST_FIRST_LENGTH, _LEAST_VARIANCE = 1e-6, 1e-16


def usual_sample_size(n_var: int) -> int:
    """The tutorial's lambda."""
    return 4 + int(3 * math.log(n_var))


class Gaussian:
    def __init__(self, mean: np.ndarray, spread: np.ndarray, n_samples: int) -> None:
        n = len(mean)
        self.mean, self.n_samples, self.updates = mean, n_samples, 0
        self.step = float(spread.max())
        self.lengths = np.maximum(spread / self.step, _LEAST_FIRST_LENGTH)  # of the principal axes
        self.axes = np.eye(n) if n <= MOST_FULL_VARIABLES else None
        self.covariance = self.lengths**2 if self.axes is None else np.diag(self.lengths**2)
        self._step_path, self._path = np.zeros(n), np.zeros(n)

        # In the tutorial, mass is mu_eff, the rates c_sigma and c_c, the damping d_sigma, rank one
        # and many c_1 and c_mu, and the usual norm E|N(0, I)|.
        raw = math.log((n_samples + 1) / 2) - np.log(np.arange(1, n_samples + 1))
        good, bad = raw[raw > 0], raw[raw <= 0]
        self._mass = mass = good.sum() ** 2 / (good**2).sum()
        self._step_rate = (mass + 2) / (n + mass + 5)
        self._damping = 1 + 2 * max(0, math.sqrt((mass - 1) / (n + 1)) - 1) + self._step_rate
        self._path_rate = (4 + mass / n) / (n + 4 + 2 * mass / n)
        haste = (n + 2) / 3 if self.axes is None else 1  # a diagonal has far fewer numbers to learn
        self._rank_one = haste * 2 / ((n + 1.3) ** 2 + mass)
        self._rank_many = min(
            1 - self._rank_one, haste * 2 * (mass - 1.75 + 1 / mass) / ((n + 2) ** 2 + mass)
        )
        against = min(
            1 + self._rank_one / self._rank_many,
            1 + 2 * bad.sum() ** 2 / (bad**2).sum() / (mass + 2),
            (1 - self._rank_one - self._rank_many) / (n * self._rank_many),
        )
        self._weights = np.r_[good / good.sum(), bad * against / -bad.sum()]
        self._n_good = len(good)
        self._usual_norm = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))

    @property
    def reach(self) -> float:
        """The standard deviation along the longest axis."""
        return self.step * float(self.lengths.max())

    def sample(self, random_state: np.random.Generator) -> np.ndarray:
        """In mirrored pairs, which cancels much of the sampling noise."""
        half = (
            random_state.standard_normal(((self.n_samples + 1) // 2, len(self.mean))) * self.lengths
        )
        steps = half if self.axes is None else half @ self.axes.T
        return self.mean + self.step * np.concatenate((steps, -steps))[: self.n_samples]

    def learn(self, ranked: np.ndarray) -> None:
        """`ranked` are `n_samples` points, best first. They need not be this Gaussian's own."""
        n, weights, n_good = len(self.mean), self._weights, self._n_good
        steps = (ranked - self.mean) / self.step
        whitened = (steps if self.axes is None else steps @ self.axes) / self.lengths
        norms = np.sqrt((whitened**2).sum(axis=1)) + 1e-30
        # A foreign or clipped point counts as a step of plausible length (Hansen, 2011).
        cut = np.minimum(1, (math.sqrt(n) + 2 * n / (n + 2)) / norms)
        steps *= cut[:, None]
        move, turn = weights[:n_good] @ steps[:n_good], (weights * cut)[:n_good] @ whitened[:n_good]
        self.mean = self.mean + self.step * move
        self.updates += 1

        rate = self._step_rate
        self._step_path *= 1 - rate
        self._step_path += math.sqrt(rate * (2 - rate) * self._mass) * (
            turn if self.axes is None else self.axes @ turn
        )
        drift = math.sqrt(self._step_path @ self._step_path) / self._usual_norm
        self.step *= math.exp(min(1, rate / self._damping * (drift - 1)))
        # The tutorial's h_sigma.
        steady = drift / math.sqrt(1 - (1 - rate) ** (2 * self.updates)) < 1.4 + 2 / (n + 1)
        rate = self._path_rate
        self._path = (1 - rate) * self._path + steady * math.sqrt(
            rate * (2 - rate) * self._mass
        ) * move

        shares = self._rank_many * weights
        kept = 1 - self._rank_one * (1 - (not steady) * rate * (2 - rate)) - shares.sum()
        shares[n_good:] *= n / (cut * norms)[n_good:] ** 2
        if self.axes is None:
            self.covariance = (
                kept * self.covariance + self._rank_one * self._path**2 + shares @ steps**2
            )
            variances = self.covariance
        else:
            self.covariance = kept * self.covariance + self._rank_one * np.outer(
                self._path, self._path
            )
            self.covariance += (steps.T * shares) @ steps
            if self.updates % (1 + n // _VARIABLES_PER_SKIP):
                return
            variances, self.axes = np.linalg.eigh(self.covariance)
            # Each axis may point either way; fixing which keeps rounding from steering the run.
            self.axes *= np.where(self.axes.sum(axis=0) < 0, -1, 1)
        self.lengths = np.sqrt(np.maximum(variances, _LEAST_VARIANCE * variances.max()))
