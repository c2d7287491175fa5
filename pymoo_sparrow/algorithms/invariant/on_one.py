"""The search on one objective."""

import numpy as np

from pymoo_sparrow.algorithms.awssa import weibull_shape
from pymoo_sparrow.algorithms.invariant import moves, relaxing
from pymoo_sparrow.algorithms.invariant.gaussian import usual_sample_size
from pymoo_sparrow.algorithms.invariant.noise import ROUNDING, Noise
from pymoo_sparrow.algorithms.invariant.producers import Producers
from pymoo_sparrow.algorithms.invariant.surrogate import CANDIDATES, Surrogate
from pymoo_sparrow.algorithms.swarm import Swarm, budget
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import best_first, relaxed

# The flock shrinks to this over the run, as in L-SHADE.
_SMALLEST_FLOCK = 6
_FOLLOWERS, _SCOUTS = 0.15, 0.1  # for each producer
_FIRST_SHARE = 0.5  # of the coordinates that a follower moves
_BIRDS_PER_LEADER = 5
# With equalities: producers that are repaired, for each one; and the generations, for each variable
# and besides, over which the level of violation that passes falls to 0.
_REPAIRED, _RELAXED_A_VARIABLE, _RELAXED_BESIDES = 0.3, 10, 60


class OnOneObjective:
    """A batch is any repeats, and then the producers, followers, scouts and any further trials."""

    def __init__(self, swarm: Swarm, surrogate: Surrogate | None, least_batch: int) -> None:
        n_birds = round(least_batch / (1 + _FOLLOWERS + _SCOUTS))
        self.producers = Producers(swarm, max(usual_sample_size(swarm.problem.n_var), n_birds))
        self.surrogate, self.successes = surrogate, moves.Successes(_FIRST_SHARE)
        self.full_size, self.noise = swarm.pop_size, None
        #: The first generation evaluates a point again, to see whether there is noise.
        self._probe: Points | None = swarm.flock.take(np.arange(1))
        self._recent = [swarm.flock] if swarm.problem.n_eq_constr else []
        violations = swarm.flock.cv[np.isfinite(swarm.flock.cv)]
        self._first_level = (
            float(np.median(violations)) if self._recent and len(violations) else 0.0
        )

    noise: Noise | None

    @property
    def n_repeats(self) -> int:
        return self.noise.n_repeats if self.noise else int(self._probe is not None)

    def _helpers(self) -> tuple[int, int]:
        """Followers and scouts. They trust single values, which noise makes misleading."""
        n = self.producers.n_birds * (self.noise is None)
        return max(1, round(n * _FOLLOWERS)), max(1, round(n * _SCOUTS))

    @property
    def cost(self) -> int:
        n_repaired = round(_REPAIRED * self.producers.n_birds) * bool(self._recent)
        n_further = n_repaired + 2 * (self.surrogate is not None)
        return self.n_repeats + self.producers.n_birds + sum(self._helpers()) + n_further

    def _produced(self, swarm: Swarm) -> tuple[np.ndarray, list[np.ndarray]]:
        """And the trials that the constraints' slopes or a surrogate suggest."""
        producers, rng, n = self.producers, swarm.random_state, self.producers.n_birds
        if self.surrogate is not None and (local := self.surrogate.fitted(is_local=True)):
            X = producers.sample(rng, CANDIDATES * n)
            chosen = self.surrogate.likeliest(local, X.clip(swarm.lower, swarm.upper), n, X[:0])
            models = filter(None, (local, self.surrogate.fitted(is_local=False)))
            return X[chosen], [np.array([model.optimum() for model in models])]
        if not self._recent:
            return producers.sample(rng, n), []
        near = Points.join(self._recent)
        near = near.take(np.flatnonzero(np.isfinite(near.cv)))
        latest = np.arange(len(near.X))[-len(self._recent[-1].X) :]
        order = latest[best_first(near.F[latest], relaxed(near.cv[latest], self._level()))]
        rows = order[near.cv[order] > 0][: round(_REPAIRED * n) * (len(near.X) > 2)]
        extent = np.maximum(np.ptp(swarm.finite_box, axis=0), 1e-300)
        return producers.sample(rng, n), [relaxing.repaired(near, rows, extent)]

    def move(self, swarm: Swarm) -> np.ndarray:
        X, (n_followers, n_scouts) = swarm.flock.X, self._helpers()
        repeats = self.noise.repeats() if self.noise else self._probe.X if self._probe else X[:0]
        produced, further = self._produced(swarm)
        self._followers = swarm.random_state.integers(len(X), size=n_followers)
        leaders = X[: max(2, len(X) // _BIRDS_PER_LEADER)]
        followed, self._settings = moves.follow(
            swarm.stream, X, self._followers, leaders, self.successes.memory, 1.0
        )
        best, shape = swarm.elite.points.X, weibull_shape(swarm.t, swarm.T)
        scouted = moves.scout(swarm.stream, n_scouts, best, self.producers.home, shape)
        self._drawn = np.concatenate((repeats, produced, followed, scouted, *further))
        return self._drawn.copy()

    def _level(self) -> float:
        generations = _RELAXED_BESIDES + _RELAXED_A_VARIABLE * len(self.producers.own)
        return relaxing.level(self._first_level, self.producers.gaussian.updates / generations)

    def survivors(self, swarm: Swarm, pool: Points) -> np.ndarray:
        size, trials = swarm.pop_size, swarm.trials[0]
        order = best_first(pool.F, relaxed(pool.cv, swarm.tolerance))
        if len(trials.X) == len(self._drawn):  # or else the budget has cut this generation short
            self._learn(swarm, pool, order)
        if self.noise and (best := self.noise.best()) and best.cv[0] <= swarm.elite.points.cv[0]:
            swarm.elite.points = best
        shrunk = round(self.full_size + (_SMALLEST_FLOCK - self.full_size) * swarm.t / swarm.T)
        return order[: min(max(shrunk, _SMALLEST_FLOCK), max(self.full_size, size))]

    def _learn(self, swarm: Swarm, pool: Points, order: np.ndarray) -> None:
        producers, trials, size = self.producers, swarm.trials[0], swarm.pop_size
        first = size + self.n_repeats
        end, place = first + producers.n_birds, order.argsort()
        self.successes.remember(
            self._settings[place[end:][: len(self._followers)] < place[self._followers]]
        )
        if self._recent:
            self._recent = [*self._recent[-2:], trials]
            order = best_first(pool.F, relaxed(pool.cv, self._level()))
        if self.surrogate is not None:
            self.surrogate.add(trials)
        # Another role's trial teaches the producers too, if it is the best so far; a repair always.
        new = order[order >= first]
        is_fit = (new < end) | ((new == order[0]) & (self.noise is None))
        is_fit |= (new >= end + sum(self._helpers())) & bool(self._recent)
        taught, own, step = (
            new[is_fit][: producers.n_birds],
            new[new < end],
            producers.gaussian.step,
        )
        producers.learn(pool.X[taught], self._drawn[taught - size])
        producers.bests.append((pool.cv[taught[0]], pool.F[taught[0], 0]))
        if self.noise is not None:
            self.noise.observe(trials.take(np.arange(self.n_repeats)), pool.take(own))
            has_ended = self.noise.steer(producers, step, budget.evaluations_left(swarm))
        else:
            has_ended = producers.has_converged(pool.F[own[-1], 0], swarm.elite.points.F[0, 0])
        if has_ended:
            producers.restart(swarm.random_state)
        if self._probe is not None:
            values, again = pool.F[np.isfinite(pool.cv)], trials.take(np.arange(1))
            is_repeat = (
                np.isfinite(again.cv[0] + self._probe.cv[0]) and (again.X == self._probe.X).all()
            )
            if is_repeat and abs(again.F[0, 0] - self._probe.F[0, 0]) > ROUNDING * np.ptp(values):
                self.noise = Noise(producers, budget.evaluations_left(swarm))
            self._probe = None
