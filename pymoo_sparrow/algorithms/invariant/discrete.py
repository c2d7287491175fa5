"""Integers, bits and choices: keeping them in motion, and not paying twice for one point."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.variables import Variables

# Choices: how fast their chances follow the best birds, and how many of a bird's are random.
_RATE, _RANDOM_CHOICES = 0.25, 0.3
_MOST_NUDGES, _MOST_REMEMBERED = 4, 200_000


def least_spread(mass: float, n_var: int) -> float:
    """An integer's standard deviation, so that it still changes at times (Marty et al., 2024)."""
    return min(max(mass / n_var, 0.17), 0.2)


def centred(
    X: np.ndarray, drawn: np.ndarray, centre: np.ndarray, variables: Variables
) -> np.ndarray:
    """What to learn from: an integer that has changed counts in full, and any other as drawn."""
    stays = variables.is_whole & (np.rint(centre) == X) & (np.abs(drawn - X) <= 0.5)
    return np.where(stays, drawn, X)


class Choices:
    """A chance for each option, as in CatCMA (Hamano et al., 2024), with a plainer update."""

    def __init__(self, options: Mapping[int, Sequence[Any]]) -> None:
        self.places, sizes = list(options), np.array(list(map(len, options.values())), int)
        self._even = (np.arange(sizes.max(initial=0)) < sizes[:, None]) / sizes[:, None]
        self.chances = self._even.copy()

    def sample(self, random_state: np.random.Generator, X: np.ndarray) -> np.ndarray:
        if self.places:
            stray = _RANDOM_CHOICES / len(self.places)
            below = ((1 - stray) * self.chances + stray * self._even).cumsum(axis=1)
            draws = random_state.random((len(X), len(self.places), 1))
            X[:, self.places] = (draws * below[:, -1:] >= below).sum(axis=2)
        return X

    def likeliest(self, X: np.ndarray) -> np.ndarray:
        if self.places:
            X[:, self.places] = self.chances.argmax(axis=1)
        return X

    def learn(self, ranked: np.ndarray, weights: np.ndarray) -> None:
        held = ranked[: len(weights), self.places, None] == np.arange(self.chances.shape[1])
        self.chances += _RATE * (np.tensordot(weights, held, 1) - self.chances)


class Novelty:
    def __init__(self, swarm: Swarm) -> None:
        self.seen = {hash(x.tobytes()) for x in swarm.flock.X}
        self.free = np.flatnonzero(swarm.variables.is_whole & (swarm.lower < swarm.upper))

    def renew(self, swarm: Swarm, trials: np.ndarray) -> None:
        """Move a trial that would repeat an earlier point to a neighbour, in place."""
        variables, rng = swarm.variables, swarm.random_state
        if len(self.seen) > _MOST_REMEMBERED:
            self.seen.clear()
        snapped = variables.snapped(trials.clip(swarm.lower, swarm.upper))
        for trial, x in zip(trials, snapped, strict=True):
            for _ in range(_MOST_NUDGES if len(self.free) else 0):
                if hash(x.tobytes()) not in self.seen:
                    break
                j = self.free[int(rng.random() * len(self.free))]
                step = (
                    1
                    if x[j] == swarm.lower[j] or (x[j] < swarm.upper[j] and rng.random() < 0.5)
                    else -1
                )
                is_choice = j in variables.options
                trial[j] = x[j] = rng.integers(swarm.upper[j] + 1) if is_choice else x[j] + step
            self.seen.add(hash(x.tobytes()))
