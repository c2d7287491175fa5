"""The sparrow search algorithm. Equation numbers are those of Xue & Shen (2020).

The flock is sorted, so row i holds the bird of rank i + 1. Random steps and multipliers come in
as arguments, because AWSSA draws them differently.
"""

import math
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow._random import below, normal, shuffle_front, sign, uniform
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.selection import best_row
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock, Sparrows

# exp overflows just above this.
_LARGEST_EXPONENT = 700.0
# Equation 5's epsilon, as in the authors' code.
_EPSILON = 1e-50


@kernel
def normal_steps(stream: np.ndarray, n: int) -> np.ndarray:
    """Q and beta."""
    steps = np.empty(n)
    for i in range(n):
        steps[i] = normal(stream)
    return steps


@kernel
def contraction(stream: np.ndarray, n: int, T: float) -> np.ndarray:
    """Equation 3's multiplier exp(-i / (alpha T)), for ranks 1 to n."""
    factors = np.empty(n)
    for i in range(n):
        factors[i] = math.exp(-(i + 1) / (uniform(stream) * T))
    return factors


@kernel
def follow(
    stream: np.ndarray, X: np.ndarray, birds: np.ndarray, leaders: np.ndarray, Q: np.ndarray
) -> np.ndarray:
    """Equation 4: the worse half flies off; the better half lands beside a leader."""
    n, n_var = X.shape
    trials = np.empty((len(birds), n_var))
    for k, i in enumerate(birds):
        if i + 1 > n / 2:
            for j in range(n_var):
                exponent = (X[n - 1, j] - X[i, j]) / (i + 1) ** 2
                trials[k, j] = Q[k] * math.exp(min(exponent, _LARGEST_EXPONENT))
        else:
            leader = leaders[below(stream, len(leaders))]
            shift = 0.0
            for j in range(n_var):
                shift += sign(stream) * abs(X[i, j] - leader[j])
            for j in range(n_var):
                trials[k, j] = leader[j] + shift / n_var
    return trials


@kernel
def approach(
    stream: np.ndarray, X: np.ndarray, birds: np.ndarray, leaders: np.ndarray, beta: np.ndarray
) -> np.ndarray:
    """Equation 5, first case: a scout at the edge moves to around the best position."""
    n_var = X.shape[1]
    trials = np.empty((len(birds), n_var))
    for k, i in enumerate(birds):
        best = leaders[below(stream, len(leaders))]
        for j in range(n_var):
            trials[k, j] = best[j] + beta[k * n_var + j] * abs(X[i, j] - best[j])
    return trials


@kernel
def escape(stream: np.ndarray, X: np.ndarray, fitness: np.ndarray, i: int) -> np.ndarray:
    """Equation 5, second case: the best bird steps by its distance from the worst."""
    step = (2 * uniform(stream) - 1) / (fitness[i] - fitness[-1] + _EPSILON)
    trial = np.empty(X.shape[1])
    for j in range(len(trial)):
        trial[j] = X[i, j] + step * abs(X[i, j] - X[-1, j])
    return trial


@kernel
def cast_roles(stream: np.ndarray, n: int, n_producers: int, n_scouts: int) -> np.ndarray:
    """All the followers, then distinct random scouts, whose trials overwrite their first ones."""
    anyone = np.arange(n)
    shuffle_front(stream, anyone, n, n_scouts)
    birds = np.arange(n_producers, n + n_scouts)
    for k in range(n_scouts):
        birds[n - n_producers + k] = anyone[k]
    return birds


@takes(Flock, Sparrows)
class SSA(Swarm):
    """Sparrow search, for one or several objectives.

    Its moves pull toward the origin and the diagonal: see docs/algorithms.md before using it on
    a problem whose optimum lies elsewhere.

    Parameters
    ----------
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    References
    ----------
    Xue & Shen (2020), Systems Science & Control Engineering 8, 22-34.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems import get_problem
    >>> minimize(get_problem("ackley"), SSA(), ("n_gen", 200), seed=1).F < 1e-6
    array([ True])
    """

    greedy = True
    tunable: ClassVar = {
        "safety_threshold": (0.5, 1.0),
        "producer_share": (0.1, 0.7),
        "scout_share": (0.05, 0.4),
    }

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
        **kwargs: Any,
    ) -> None:
        super().__init__(**Flock.picked(locals()), **kwargs)
        Sparrows.among(locals())
        self.safety_threshold = float(safety_threshold)
        self.producer_share, self.scout_share = float(producer_share), float(scout_share)

    def _steps(self, n: int) -> np.ndarray:
        return normal_steps(self.stream, n)

    def _multipliers(self, n: int) -> np.ndarray:
        return contraction(self.stream, n, self.T)

    def _best_scout(self, fitness: np.ndarray, bird: int) -> np.ndarray:
        return escape(self.stream, self.flock.X, fitness, bird)

    def _setup(self, problem: Any, **kwargs: Any) -> None:
        super()._setup(problem, **kwargs)
        # On several objectives leaders come from the archive, so followers need not wait.
        self.n_batches = 2 if problem.n_obj == 1 else 1
        self._unused_steps = np.empty(0)

    def _birds(self, share: float) -> int:
        return int(share * self.pop_size + 0.5) or 1

    def _cost(self) -> float:
        return self.pop_size + self._birds(self.scout_share)

    def produce(self, birds: np.ndarray) -> np.ndarray:
        """The producers' move (equation 3). Override it for a variant.

        `birds` are rows of `self.flock.X`, which is sorted best first. Return a trial for each.
        """
        if self.random_state.random() < self.safety_threshold:
            return self.flock.X[birds] * self._multipliers(len(birds))[:, None]
        return self.flock.X[birds] + self._steps(len(birds))[:, None]

    def follow(self, birds: np.ndarray, leaders: np.ndarray) -> np.ndarray:
        """The followers' move (equation 4), as for `produce`.

        `leaders` has one row, the best producer's trial; on several objectives, the archive's.
        """
        birds, leaders = self._checked(birds, leaders)
        return follow(self.stream, self.flock.X, birds, leaders, self._next_steps(len(birds)))

    def scout(self, birds: np.ndarray, leaders: np.ndarray) -> np.ndarray:
        """The scouts' move (equation 5), as for `produce`.

        `leaders` has one row, the best position; on several objectives, the archive's.
        """
        birds, leaders = self._checked(birds, leaders)
        beta = self._next_steps(len(birds) * self.problem.n_var)
        trials = approach(self.stream, self.flock.X, birds, leaders, beta)
        fitness, _ = self._fitness()
        for k, bird in enumerate(birds.tolist()):
            if fitness[bird] <= fitness[0]:
                trials[k] = self._best_scout(fitness, bird)
        return trials

    def _checked(self, birds: Any, leaders: Any) -> tuple[np.ndarray, np.ndarray]:
        """A variant may pass anything, and compiled code would read past an array's end."""
        leaders, n_var = np.array(leaders, float, ndmin=2), self.problem.n_var
        if leaders.shape[1:] != (n_var,) or not len(leaders):
            raise ValueError(f"leaders must have shape (n, {n_var}), got {leaders.shape}")
        return self.everyone[birds], leaders

    def _next_steps(self, n: int) -> np.ndarray:
        """A generation's are drawn in one call, which is faster. A variant may need more."""
        if n > len(self._unused_steps):
            return self._steps(n)
        steps, self._unused_steps = self._unused_steps[:n], self._unused_steps[n:]
        return steps

    def _move(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        producers, best = self.everyone[: self._birds(self.producer_share)], self.elite.points.X
        if self.n_batches == 1:
            birds, trials = self._follow_and_scout(len(producers), best, best)
            produced = self._trials_of(self.produce, producers)
            return np.concatenate((producers, birds)), np.concatenate((produced, trials))
        if batch == 0:
            return producers, self._trials_of(self.produce, producers)
        first = self.trials[0]
        row = best_row(first.F, first.cv)
        return self._follow_and_scout(len(producers), first.X[row : row + 1], self.flock.X[:1])

    def _trials_of(self, move: Callable[..., Any], birds: np.ndarray, *more: Any) -> np.ndarray:
        """A variant may change what it is given, and return anything."""
        if getattr(move, "__module__", None) == __name__:
            return move(birds, *more)
        flock, shape = self.flock, (len(birds), self.problem.n_var)
        self.flock = flock._replace(X=flock.X.copy())
        trials = np.array(move(birds.copy(), *map(np.copy, more)), float)
        self.flock = flock
        if trials.shape != shape:
            raise ValueError(f"{move.__name__} must return shape {shape}, got {trials.shape}")
        return trials

    def _follow_and_scout(
        self, n_producers: int, leaders: np.ndarray, best: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        n_scouts = self._birds(self.scout_share)
        birds = cast_roles(self.stream, self.pop_size, n_producers, n_scouts)
        n_followers = len(birds) - n_scouts
        self._unused_steps = self._steps(n_followers + n_scouts * self.problem.n_var)
        followed = self._trials_of(self.follow, birds[:n_followers], leaders)
        scouted = self._trials_of(self.scout, birds[n_followers:], best)
        return birds, np.concatenate((followed, scouted))
