"""The search on several objectives."""

import numpy as np

from pymoo_sparrow.algorithms.awssa import weibull_shape
from pymoo_sparrow.algorithms.invariant import moves, relaxing
from pymoo_sparrow.algorithms.invariant.surrogate import Surrogate
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import best_first, relaxed
from pymoo_sparrow.algorithms.swarm.spreading import FEW_OBJECTIVES

# The shares of a flock that produce, scout and pair. The others follow.
_PRODUCING, _SCOUTING, _PAIRING = 0.1, 0.3, 0.45
# Followers start with this share of the coordinates, and are pulled so hard toward a leader.
_FIRST_SHARE, _PULL = 0.2, 0.5
# The free flock ignores the constraints for this share of the run, and meets them by the second.
_FREE_UNTIL, _RELAXED_UNTIL = 0.35, 0.9
_CANDIDATES = 30  # for each trial, with a surrogate
# Objective values are held within this, so that their range is finite.
_LARGEST = 1e150


class OnSeveralObjectives:
    """With constraints there is a second, free flock, as in CCMO (Tian et al., 2021).

    It crosses infeasible regions, and is then pulled back, as in push and pull search (Fan et al.,
    2019). Each flock chooses among the trials of both.
    """

    n_repeats = 0

    def __init__(self, swarm: Swarm, surrogate: Surrogate | None) -> None:
        self.home, self.cost, self.surrogate = swarm.flock.X, swarm.pop_size, surrogate
        self.free = swarm.flock if swarm.problem.has_constraints() else None
        self.successes = moves.Successes(_FIRST_SHARE)
        self._first_level: float | None = None

    def _moved(self, swarm: Swarm, flock: Points, leaders: Points, n: int) -> list[np.ndarray]:
        """The followers' trials come first."""
        stream = swarm.stream
        n_producers, n_scouts, n_pairs = (
            int(n * s + 0.5) for s in (_PRODUCING, _SCOUTING, _PAIRING)
        )
        birds = swarm.random_state.integers(len(flock.X), size=n - n_producers - n_scouts - n_pairs)
        followed, settings = moves.follow(
            stream, flock.X, birds, leaders.X, self.successes.memory, _PULL
        )
        self._followed.append((flock.take(birds), settings))
        F = np.clip(leaders.F, -_LARGEST, _LARGEST)
        unit_F = (F - F.min(axis=0)) / np.maximum(np.ptp(F, axis=0), 1e-300)
        return [
            followed,
            moves.produce_along_front(stream, n_producers, leaders.X, unit_F),
            moves.scout(stream, n_scouts, leaders.X, self.home, weibull_shape(swarm.t, swarm.T)),
            moves.pair(stream, n_pairs, flock.X, self.home),
        ]

    def move(self, swarm: Swarm) -> np.ndarray:
        self._followed: list[tuple[Points, np.ndarray]] = []
        model = self.surrogate and self.surrogate.fitted(is_local=False)
        n = self.cost * (_CANDIDATES if model else 1)
        # Among many objectives, the archive holds much that is merely not dominated.
        leaders = swarm.elite.points if swarm.problem.n_obj <= FEW_OBJECTIVES else swarm.flock
        n_free = n // 2 * (self.free is not None)
        parts = [self._moved(swarm, swarm.flock, leaders, n - n_free)]
        if self.free is not None:
            parts.append(self._moved(swarm, self.free, self.free, n_free))
        X = np.concatenate([own for role in zip(*parts, strict=True) for own in role])
        if model and self.surrogate:
            self._followed, X = [], X.clip(swarm.lower, swarm.upper)
            return X[self.surrogate.likeliest(model, X, self.cost, swarm.flock.X)]
        return X

    def _level(self, progress: float) -> float:
        if progress < _FREE_UNTIL or self.free is None:
            return np.inf
        if self._first_level is None:
            self._first_level = float(self.free.cv[np.isfinite(self.free.cv)].max(initial=0))
        return relaxing.level(
            self._first_level, (progress - _FREE_UNTIL) / (_RELAXED_UNTIL - _FREE_UNTIL)
        )

    def survivors(self, swarm: Swarm, pool: Points) -> np.ndarray:
        trials, size, start = swarm.trials[0], swarm.pop_size, 0
        self.cost = size
        for parents, settings in self._followed if len(trials.X) == size else ():
            own = slice(start, start := start + len(settings))
            dominates = (trials.F[own] <= parents.F).all(axis=1) & (trials.F[own] < parents.F).any(
                axis=1
            )
            self.successes.remember(settings[dominates])
        if self.surrogate is not None:
            self.surrogate.add(trials)
        if self.free is not None:
            free = Points.join([self.free, trials])
            level = self._level(swarm.t / swarm.T)
            self.free = free.take(best_first(free.F, relaxed(free.cv, level))[:size])
        return best_first(pool.F, relaxed(pool.cv, swarm.tolerance))[:size]
