"""Moves that are made from differences within the flock."""

import math

import numpy as np

from pymoo_sparrow._jit import inner, kernel
from pymoo_sparrow._random import below, normal, sign, uniform, weibull

# Followers. From SHADE: the remembered successes (L-SHADE's six), how far a draw strays from one,
# and the step factor that they start at.
_MEMORY, _STRAY, _FIRST_FACTOR = 6, 0.1, 0.5
# The chance of taking a whole difference, which hops between like valleys.
_HOP_CHANCE = 0.2
# Scouts: the Weibull scale of a step, and the chances of moving a second coordinate and of starting
# from the first flock.
_SCOUT_SCALE, _SECOND_MOVE_CHANCE, _HOMING_CHANCE = 0.4, 0.25, 0.6
# Producers on a front: the differences mixed, each to the nearest of so many random points, and
# the standard deviation of their weights.
_DIFFERENCES, _NEIGHBOURS, _MIX_SPREAD = 3, 8, 0.35
# Pairs: the index of simulated binary crossover, and the scale of a mutation's Weibull step.
_CROSSOVER_INDEX, _MUTATION_SCALE = 20, 0.12


class Successes:
    """The followers' step factors and shares of coordinates that have worked of late."""

    def __init__(self, first_share: float) -> None:
        self.memory, self._slot = np.full((_MEMORY, 2), [_FIRST_FACTOR, first_share]), 0

    def remember(self, settings: np.ndarray) -> None:
        if len(settings):
            factors, shares = settings.T
            self.memory[self._slot % _MEMORY] = factors @ factors / factors.sum(), shares.mean()
            self._slot += 1


@inner
def _difference(stream: np.ndarray, X: np.ndarray, j: int) -> float:
    return X[below(stream, len(X)), j] - X[below(stream, len(X)), j]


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
    """A leader, with a coordinate or two moved by a Weibull multiple of a difference of birds.

    The step often starts from a first bird's coordinate, and so finds valleys that the flock left.
    """
    trials = np.empty((n, leaders.shape[1]))
    for k in range(n):
        leader = leaders[below(stream, len(leaders))]
        for j in range(len(leader)):
            trials[k, j] = leader[j]
        for _ in range(1 + int(uniform(stream) < _SECOND_MOVE_CHANCE)):
            j = below(stream, len(leader))
            if uniform(stream) < _HOMING_CHANCE:
                trials[k, j] = home[below(stream, len(home)), j]
            trials[k, j] += weibull(stream, shape, _SCOUT_SCALE) * _difference(stream, home, j)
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


@kernel
def pair(stream: np.ndarray, n: int, X: np.ndarray, home: np.ndarray) -> np.ndarray:
    """A bird takes coordinates from about a mate's, by simulated binary crossover, and mutates.

    Of two random birds, the one that comes first in `X` is chosen.
    """
    trials, n_var = np.empty((n, X.shape[1])), X.shape[1]
    for k in range(n):
        own = X[min(below(stream, len(X)), below(stream, len(X)))]
        mate = X[min(below(stream, len(X)), below(stream, len(X)))]
        for j in range(n_var):
            trials[k, j] = own[j]
            if uniform(stream) < 0.5:
                spread = uniform(stream) ** (sign(stream) / (_CROSSOVER_INDEX + 1))
                trials[k, j] = (own[j] + mate[j] + sign(stream) * spread * (own[j] - mate[j])) / 2
            if uniform(stream) * n_var < 1:
                trials[k, j] += weibull(stream, 1.0, _MUTATION_SCALE) * _difference(stream, home, j)
    return trials
