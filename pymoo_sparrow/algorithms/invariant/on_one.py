"""The search on one objective."""

import numpy as np

from pymoo_sparrow.algorithms.awssa import weibull_shape
from pymoo_sparrow.algorithms.invariant import moves
from pymoo_sparrow.algorithms.invariant.gaussian import usual_sample_size
from pymoo_sparrow.algorithms.invariant.noise import Noise, Probe
from pymoo_sparrow.algorithms.invariant.producers import Producers
from pymoo_sparrow.algorithms.invariant.relaxing import Equalities
from pymoo_sparrow.algorithms.invariant.surrogate import CANDIDATES, Surrogate
from pymoo_sparrow.algorithms.swarm import Swarm, budget
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import best_first, relaxed

# The flock shrinks to this over the run, as in L-SHADE.
_SMALLEST_FLOCK = 6
_FOLLOWERS, _SCOUTS = 0.15, 0.1  # for each producer
_FIRST_SHARE = 0.5  # of the coordinates that a follower moves
_BIRDS_PER_LEADER = 5
_REPAIRED = 0.3  # for each producer, with equalities


class OnOneObjective:
    """A batch is any repeats, and then the producers, followers, scouts and any suggestions."""

    def __init__(self, swarm: Swarm, surrogate: Surrogate | None, least_batch: int) -> None:
        n_birds = round(least_batch / (1 + _FOLLOWERS + _SCOUTS))
        self.producers = Producers(swarm, max(usual_sample_size(swarm.problem.n_var), n_birds))
        self.surrogate, self.successes = surrogate, moves.Successes(_FIRST_SHARE)
        self.equalities = Equalities(swarm) if swarm.problem.n_eq_constr else None
        self.full_size = swarm.pop_size
        self.probe: Probe | None = Probe(swarm.flock)
        self.noise: Noise | None = None

    @property
    def n_repeats(self) -> int:
        repeater = self.noise or self.probe
        return repeater.n_repeats if repeater else 0

    def _helpers(self) -> tuple[int, int]:
        """Followers and scouts. They trust single values, which noise makes misleading."""
        n = self.producers.n_birds * (self.noise is None)
        return max(1, round(n * _FOLLOWERS)), max(1, round(n * _SCOUTS))

    @property
    def _n_repaired(self) -> int:
        return round(_REPAIRED * self.producers.n_birds) if self.equalities else 0

    @property
    def cost(self) -> int:
        n_suggested = self._n_repaired + 2 * (self.surrogate is not None)
        return self.n_repeats + self.producers.n_birds + sum(self._helpers()) + n_suggested

    def _produced(self, swarm: Swarm) -> tuple[np.ndarray, list[np.ndarray]]:
        """And the trials that a surrogate or the constraints' slopes suggest."""
        producers, rng, n = self.producers, swarm.random_state, self.producers.n_birds
        if self.surrogate is not None and (local := self.surrogate.fitted(is_local=True)):
            X = producers.sample(rng, CANDIDATES * n)
            chosen = self.surrogate.likeliest(local, X.clip(swarm.lower, swarm.upper), n, X[:0])
            models = filter(None, (local, self.surrogate.fitted(is_local=False)))
            return X[chosen], [np.array([model.optimum() for model in models])]
        repaired = [self.equalities.repaired(self._n_repaired)] if self.equalities else []
        return producers.sample(rng, n), repaired

    def move(self, swarm: Swarm) -> np.ndarray:
        X, (n_followers, n_scouts) = swarm.flock.X, self._helpers()
        repeats = repeater.repeats() if (repeater := self.noise or self.probe) else X[:0]
        produced, suggested = self._produced(swarm)
        self._followers = swarm.random_state.integers(len(X), size=n_followers)
        leaders = X[: max(2, len(X) // _BIRDS_PER_LEADER)]
        followed, self._settings = moves.follow(
            swarm.stream, X, self._followers, leaders, self.successes.memory, 1.0
        )
        best, shape = swarm.elite.points.X, weibull_shape(swarm.t, swarm.T)
        scouted = moves.scout(swarm.stream, n_scouts, best, self.producers.home, shape)
        self._drawn = np.concatenate((repeats, produced, followed, scouted, *suggested))
        return self._drawn.copy()

    def survivors(self, swarm: Swarm, pool: Points) -> np.ndarray:
        size, trials = swarm.pop_size, swarm.trials[0]
        order = best_first(pool.F, relaxed(pool.cv, swarm.tolerance))
        if len(trials.X) == len(self._drawn):  # or else the budget has cut this generation short
            self._learn(swarm, pool, order)
            self._look_for_noise(swarm, pool)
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
        if self.equalities:
            self.equalities.add(trials, producers.gaussian.updates, swarm.t / swarm.T)
            order = best_first(pool.F, relaxed(pool.cv, self.equalities.level))
        if self.surrogate is not None:
            self.surrogate.add(trials)
        # Another role's trial teaches the producers too, if it is the best so far; a repair always.
        new = order[order >= first]
        is_fit = (new < end) | ((new == order[0]) & (self.noise is None))
        if self.equalities:
            is_fit |= new >= end + sum(self._helpers())
        taught, produced = new[is_fit][: producers.n_birds], new[new < end]
        step = producers.gaussian.step
        producers.learn(pool.X[taught], self._drawn[taught - size])
        producers.bests.append((pool.cv[taught[0]], pool.F[taught[0], 0]))
        if self.noise is not None:
            self.noise.observe(trials.take(np.arange(self.n_repeats)), pool.take(produced))
            has_ended = self.noise.steer(producers, step, budget.evaluations_left(swarm))
        else:
            worst, best = pool.F[produced[-1], 0], swarm.elite.points.F[0, 0]
            has_ended = producers.has_converged(worst, best)
        if has_ended:
            producers.restart(swarm.random_state)

    def _look_for_noise(self, swarm: Swarm, pool: Points) -> None:
        if self.probe is None:
            return
        self.probe.observe(swarm.trials[0].take(np.arange(1)), pool, swarm.elite.points)
        if self.probe.is_noisy:
            self.noise = Noise(self.producers, budget.evaluations_left(swarm))
            self.surrogate = None  # it would be fitted to the luckiest draws
        if self.probe.is_noisy is not None:
            self.probe = None
