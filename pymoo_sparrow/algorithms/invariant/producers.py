"""Producers on one objective: a Gaussian that restarts in greater numbers, as in IPOP-CMA-ES."""

import numpy as np

from pymoo_sparrow.algorithms.invariant.discrete import Choices, centred, least_spread
from pymoo_sparrow.algorithms.invariant.gaussian import Gaussian
from pymoo_sparrow.algorithms.swarm import Swarm, budget

# A new Gaussian's spread, as a share of the first flock's, and its floor, as a share of the box.
_SPREAD, _LEAST_SPREAD = 0.7, 1e-6
# One bird in so many centres the first Gaussian.
_BIRDS_PER_FOUNDER = 6
# Producers grow to this number; or by this factor, if no limit on evaluations would pay for that.
_MOST_PRODUCERS, _MOST_GROWTH = 2000, 8
# A Gaussian restarts when its reach, as a share of the box, leaves this range;
_LEAST_REACH, _MOST_REACH = 1e-12, 1e6
# or its values vary by less than these shares of their size, or of their lag behind the best;
_FLAT, _HOPELESS = 1e-13, 0.01
# or its median has not improved in this many windows of generations.
_STALLED_WINDOWS = 5


class Producers:
    """The Gaussian lives in the unit box, and leaves out the choices and any fixed variable."""

    def __init__(self, swarm: Swarm, n_birds: int) -> None:
        self.home, self.variables = swarm.flock.X, swarm.variables
        is_limited = budget.evaluations_left(swarm) < np.inf
        self.most_birds = max(_MOST_PRODUCERS, n_birds) if is_limited else _MOST_GROWTH * n_birds
        low, high = swarm.finite_box
        is_free = swarm.lower < swarm.upper
        is_free[list(self.variables.options)] = False
        self.free = np.flatnonzero(is_free) if is_free.any() else np.arange(1)
        self.origin, self.extent = low[self.free], np.where(high > low, high - low, 1)[self.free]
        self._is_whole = self.variables.is_whole[self.free]
        self._start(self.home[: max(1, len(self.home) // _BIRDS_PER_FOUNDER)], n_birds)

    def unit(self, X: np.ndarray) -> np.ndarray:
        return (X[:, self.free] - self.origin) / self.extent

    def placed(self, units: np.ndarray, like: np.ndarray) -> np.ndarray:
        """Points of the Gaussian's space, with their other variables from the point `like`."""
        X = np.tile(like, (len(units), 1))
        X[:, self.free] = self.origin + self.extent * units
        return X

    def _start(self, around: np.ndarray, n_birds: int) -> None:
        spread = np.maximum(_SPREAD * self.unit(self.home).std(axis=0), _LEAST_SPREAD)
        self.gaussian = Gaussian(self.unit(around).mean(axis=0), spread, n_birds)
        self.choices = Choices(self.variables.options)
        self.bests: list[tuple[float, float]] = []

    def restart(self, random_state: np.random.Generator) -> None:
        start = self.home[random_state.integers(len(self.home), size=2)]
        self._start(start, min(2 * self.n_birds, self.most_birds))

    @property
    def n_birds(self) -> int:
        return self.gaussian.n_samples

    @property
    def reach(self) -> float:
        return float(self.gaussian.spread.max())

    def centre(self) -> np.ndarray:
        return self.choices.likeliest(self.placed(self.gaussian.mean[None], self.home[0]))[0]

    def sample(self, random_state: np.random.Generator, n: int) -> np.ndarray:
        X = self.placed(self.gaussian.sample(random_state, n), self.home[0])
        return self.choices.sample(random_state, X)

    def learn(self, ranked: np.ndarray, drawn: np.ndarray) -> None:
        """`ranked` are the points as they were evaluated, and `drawn` the same before rounding."""
        gaussian = self.gaussian
        if not self.variables.any_whole:
            gaussian.learn(self.unit(ranked))
            return
        self.choices.learn(ranked, gaussian.weights)
        gaussian.learn(self.unit(centred(ranked, drawn, self.centre(), self.variables)))
        least = least_spread(gaussian.mass, len(self.free)) * self._is_whole / self.extent
        gaussian.scales = np.maximum(gaussian.scales, least / gaussian.step)

    def has_converged(self, worst: float, best_of_run: float) -> bool:
        """No more to gain here: too small a reach, a flat or hopeless valley, or no progress."""
        bests = self.bests
        # CMA-ES waits 10 + 30 n / lambda generations; this gives up sooner.
        window = 10 + 10 * len(self.free) // self.n_birds
        if not _LEAST_REACH < self.reach < _MOST_REACH:
            return True
        if len(bests) < window:
            return False
        violations, values = zip(*bests[-window:], strict=True)
        # Integers keep being tried, so the worst of a generation never comes near the best.
        variation = max(*values, values[-1] if self.variables.any_whole else worst) - min(values)
        behind = min(values) - best_of_run
        if max(violations) <= 0 and variation <= max(_FLAT * abs(values[-1]), _HOPELESS * behind):
            return True
        span = _STALLED_WINDOWS * window
        return (
            len(bests) > 2 * span
            and len(bests) % window == 0
            and sorted(bests[-span:])[span // 2] >= sorted(bests[-2 * span : -span])[span // 2]
        )
