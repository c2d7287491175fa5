"""A sparrow search whose every move is made from differences within the flock. It is ours.

So is every constant that names no source.
"""

import math
from typing import Any

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow._random import below, normal, sign, uniform, weibull
from pymoo_sparrow.algorithms.awssa import weibull_shape
from pymoo_sparrow.algorithms.covariance import Gaussian, usual_sample_size
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import best_first, hypervolume_thin
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock

# The flock shrinks to this over the run, as in L-SHADE.
_SMALLEST_FLOCK = 6
# On one objective: followers and scouts for each producer.
_FOLLOWERS, _SCOUTS = 0.15, 0.1
# On several: the share of the flock that produces, and the share that scouts.
_PRODUCING = _SCOUTING = 0.15

# Followers. From SHADE: the remembered successes (L-SHADE's six), how far a draw strays from one,
# and the step factor and share of coordinates that they start at.
_MEMORY, _STRAY, _FIRST_FACTOR, _FIRST_SHARE = 6, 0.1, 0.5, 0.5
# On several objectives they start with fewer coordinates, and are pulled less toward a leader.
_FIRST_SHARE_ON_FRONT, _PULL_ON_FRONT = 0.2, 0.5
# The chance of taking a whole difference, which hops between like valleys.
_HOP_CHANCE = 0.2
# One bird in so many is a leader, and one in so many centres the first Gaussian.
_BIRDS_PER_LEADER, _BIRDS_PER_FOUNDER = 5, 6

# Scouts: the Weibull scale of a step, and the chance of moving a second coordinate.
_SCOUT_SCALE, _SECOND_MOVE_CHANCE = 0.4, 0.25

# Producers on a front: the differences mixed, each to the nearest of so many random points, and
# the standard deviation of their weights.
_DIFFERENCES, _NEIGHBOURS, _MIX_SPREAD = 3, 8, 0.35
# A new Gaussian's spread, as a share of the first flock's, and its floor, as a share of the box.
_SPREAD, _LEAST_SPREAD = 0.7, 1e-6
# A restart doubles the producers, as in IPOP-CMA-ES, up to this many first flocks.
_MOST_FLOCKS = 64
# A Gaussian restarts when its reach, as a share of the box, leaves this range;
_LEAST_REACH, _MOST_REACH = 1e-12, 1e6
# or its values vary by less than these shares of their size, or of their lag behind the best;
_FLAT, _HOPELESS = 1e-13, 0.01
# or its median has not improved in this many windows of generations.
_STALLED_WINDOWS = 5

# Objective values are held within this, so that their range is finite.
_LARGEST = 1e150


@kernel
def follow(
    stream: np.ndarray,
    X: np.ndarray,
    birds: np.ndarray,
    leaders: np.ndarray,
    memory: np.ndarray,
    pull: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Toward a leader, plus the difference of two birds, in some coordinates.

    Returns the trials, and each one's step factor and share of coordinates: draws near remembered
    successes, as in SHADE (Tanabe & Fukunaga, 2013).
    """
    trials, settings = np.empty((len(birds), X.shape[1])), np.empty((len(birds), 2))
    for k, i in enumerate(birds):
        slot, factor = below(stream, len(memory)), 0.0
        while factor <= 0:
            cauchy = math.tan(math.pi * (uniform(stream) - 0.5))
            factor = min(1.0, memory[slot, 0] + _STRAY * cauchy)
        share = min(max(memory[slot, 1] + _STRAY * normal(stream), 0.0), 1.0)
        if uniform(stream) < _HOP_CHANCE:
            factor = 1.0
        leader, one = leaders[below(stream, len(leaders))], below(stream, len(X))
        other, sure = (one + 1 + below(stream, len(X) - 1)) % len(X), below(stream, X.shape[1])
        for j in range(X.shape[1]):
            step = factor * (pull * (leader[j] - X[i, j]) + X[one, j] - X[other, j])
            trials[k, j] = X[i, j] + step * (j == sure or uniform(stream) < share)
        settings[k, 0], settings[k, 1] = factor, share
    return trials, settings


@kernel
def scout(
    stream: np.ndarray, n: int, leaders: np.ndarray, home: np.ndarray, shape: float
) -> np.ndarray:
    """A leader, with a coordinate or two moved by a Weibull multiple of a difference of birds."""
    trials = np.empty((n, leaders.shape[1]))
    for k in range(n):
        leader = leaders[below(stream, len(leaders))]
        for j in range(len(leader)):
            trials[k, j] = leader[j]
        for _ in range(1 + int(uniform(stream) < _SECOND_MOVE_CHANCE)):
            j = below(stream, len(leader))
            difference = home[below(stream, len(home)), j] - home[below(stream, len(home)), j]
            trials[k, j] += sign(stream) * weibull(stream, shape, _SCOUT_SCALE) * difference
    return trials


@kernel
def produce_along_front(
    stream: np.ndarray, n: int, X: np.ndarray, unit_F: np.ndarray
) -> np.ndarray:
    """Around archived points, by a random mix of differences to near ones: a local covariance."""
    trials = np.empty((n, X.shape[1]))
    for k in range(n):
        i = below(stream, len(X))
        for j in range(X.shape[1]):
            trials[k, j] = X[i, j]
        for _ in range(_DIFFERENCES):
            near, least = i, np.inf
            for _ in range(_NEIGHBOURS):
                other, distance = below(stream, len(X)), 0.0
                for j in range(unit_F.shape[1]):
                    distance += (unit_F[other, j] - unit_F[i, j]) ** 2
                if 0 < distance < least:
                    near, least = other, distance
            weight = _MIX_SPREAD * normal(stream)
            for j in range(X.shape[1]):
                trials[k, j] += weight * (X[near, j] - X[i, j])
    return trials


@takes(Flock)
class InvariantSSA(Swarm):
    """A sparrow search to rely on: shifting or rescaling the problem changes nothing.

    Producers sample a Gaussian whose covariance they learn (from CMA-ES), and restart in greater
    numbers when it has converged (from IPOP-CMA-ES). Followers take differential steps, tuned by
    their successes, in a shrinking flock (from L-SHADE). Scouts take AWSSA's adaptive Weibull
    steps from the best. On several objectives, producers use the covariance of nearby points of
    the front, the flock keeps its size, and the archive is thinned by hypervolume.

    Parameters
    ----------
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

    def _initialize_advance(self, infills: Any = None, **kwargs: Any) -> None:
        super()._initialize_advance(infills, **kwargs)
        self._home, self._full_size = self.flock.X, self.pop_size
        self._origin, extent = self.finite_box[0], self.finite_box[1] - self.finite_box[0]
        self._extent = np.where(extent > 0, extent, 1)
        share = _FIRST_SHARE if self.problem.n_obj == 1 else _FIRST_SHARE_ON_FRONT
        self._memory, self._slot = np.full((_MEMORY, 2), [_FIRST_FACTOR, share]), 0
        self.gaussian: Gaussian | None = None
        if self.problem.n_obj == 1:
            founders = self.flock.X[: max(1, self.pop_size // _BIRDS_PER_FOUNDER)]
            self._restart(founders, usual_sample_size(self.problem.n_var))

    def _unit(self, X: np.ndarray) -> np.ndarray:
        return (X - self._origin) / self._extent

    def _restart(self, around: np.ndarray, n_producers: int) -> None:
        spread = np.maximum(_SPREAD * self._unit(self._home).std(axis=0), _LEAST_SPREAD)
        self.gaussian = Gaussian(self._unit(around).mean(axis=0), spread, n_producers)
        self._bests: list[tuple[float, float]] = []

    def _roles(self) -> tuple[int, int, int]:
        """How many producers, followers and scouts fly."""
        if self.gaussian is None:
            producers, scouts = (max(1, int(self.pop_size * s)) for s in (_PRODUCING, _SCOUTING))
            return producers, max(1, self.pop_size - producers - scouts), scouts
        n = self.gaussian.n_samples
        return n, max(1, round(n * _FOLLOWERS)), max(1, round(n * _SCOUTS))

    def _cost(self) -> float:
        return sum(self._roles())

    def _move(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        X, best = self.flock.X, self.elite.points
        n_producers, _, n_scouts = self._counts = self._roles()
        if self.gaussian is None:
            F = np.clip(best.F, -_LARGEST, _LARGEST)
            unit_F = (F - F.min(axis=0)) / np.maximum(np.ptp(F, axis=0), 1e-300)
            produced = produce_along_front(self.stream, n_producers, best.X, unit_F)
            leaders, pull = best.X, _PULL_ON_FRONT
        else:
            produced = self._origin + self._extent * self.gaussian.sample(self.random_state)
            leaders, pull = X[: max(2, len(X) // _BIRDS_PER_LEADER)], 1.0
        members = self.random_state.integers(len(X), size=sum(self._counts))
        self._followers = members[n_producers:-n_scouts]
        followed, self._settings = follow(
            self.stream, X, self._followers, leaders, self._memory, pull
        )
        scouted = scout(self.stream, n_scouts, best.X, self._home, weibull_shape(self.t, self.T))
        return members, np.concatenate((produced, followed, scouted))

    def _survivors(self, pool: Points) -> np.ndarray:
        order, trials = best_first(pool.F, pool.cv), self.trials[0]
        size = self.pop_size
        if len(trials.X) < sum(self._counts):  # the budget cut this generation short
            return order[:size]
        n_producers, n_followers, _ = self._counts
        place = order.argsort()
        rows = size + n_producers + np.arange(n_followers)
        if self.gaussian is None:
            dominates = (pool.F[rows] <= pool.F[self._followers]).all(axis=1)
            self._remember(self._settings[dominates & (place[rows] < place[self._followers])])
            return order[:size]
        self._remember(self._settings[place[rows] < place[self._followers]])

        # A follower's or scout's trial teaches the producers too, if it is the best so far.
        new = order[order >= size]
        taught = new[(new < size + n_producers) | (place[new] == 0)][:n_producers]
        self.gaussian.learn(self._unit(pool.X[taught]))
        own = new[new < size + n_producers]
        self._bests.append((pool.cv[own[0]], pool.F[own[0], 0]))
        if self._has_converged(pool.F[own[-1], 0]):
            start = self._home[self.random_state.integers(len(self._home), size=2)]
            self._restart(start, min(2 * n_producers, _MOST_FLOCKS * self._full_size))
        shrunk = round(self._full_size + (_SMALLEST_FLOCK - self._full_size) * self.t / self.T)
        return order[: min(size, max(shrunk, _SMALLEST_FLOCK))]

    def _remember(self, successes: np.ndarray) -> None:
        if len(successes):
            factors, shares = successes.T
            self._memory[self._slot % _MEMORY] = (factors**2).sum() / factors.sum(), shares.mean()
            self._slot += 1

    def _has_converged(self, worst: float) -> bool:
        """No more to gain here: too small a reach, a flat or hopeless valley, or no progress."""
        gaussian, bests = self.gaussian, self._bests
        assert gaussian is not None
        # CMA-ES waits 10 + 30 n / lambda generations; this gives up sooner.
        window = 10 + 10 * self.problem.n_var // gaussian.n_samples
        if not _LEAST_REACH < gaussian.reach < _MOST_REACH:
            return True
        if len(bests) < window:
            return False
        violations, values = zip(*bests[-window:], strict=True)
        variation = max(*values, worst) - min(values)
        behind = min(values) - self.elite.points.F[0, 0]
        if max(violations) <= 0 and variation <= max(_FLAT * abs(values[-1]), _HOPELESS * behind):
            return True
        span = _STALLED_WINDOWS * window
        return (
            len(bests) > 2 * span
            and len(bests) % window == 0
            and sorted(bests[-span:])[span // 2] >= sorted(bests[-2 * span : -span])[span // 2]
        )
