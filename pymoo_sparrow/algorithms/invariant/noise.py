"""Noise on one objective: noticing it, seeing through it, and not returning a lucky draw."""

import numpy as np

from pymoo_sparrow.algorithms.invariant.producers import Producers
from pymoo_sparrow.algorithms.swarm.points import Points

# A repeat that is off by less than this share of the usual difference is only rounded.
_ROUNDING = 1e-9
# The repeats that must agree where values often tie; and the most made, failures included.
_AGREEING_AMID_TIES, _MOST_PROBES = 5, 12
# An earlier centre is the result if the latest is worse by so many standard deviations.
_CLEARLY_WORSE = 4.0
# The signal is weak if the producers' variance is less than this many times the noise's.
_WEAK = 3.0
# After so many weak generations the producers double, while so many generations would be left.
_PATIENCE, _FEWEST_GENERATIONS = 3, 10
# When noise is noticed, they grow by up to this factor, while so many generations would be left.
_FIRST_GROWTH, _FIRST_GENERATIONS = 8, 60
# A Gaussian that is this narrow when the noise stops it has found its valley's floor.
_SETTLED = 1e-4
_MEMORY = 0.7  # the weight of the past in running means


class Probe:
    """Evaluates the best point again in each generation, until it knows whether there is noise."""

    n_repeats = 1

    def __init__(self, flock: Points) -> None:
        self.point, self.n_made, self.n_agreed = flock.take(np.arange(1)), 0, 0
        self.is_noisy: bool | None = None

    def repeats(self) -> np.ndarray:
        return self.point.X

    def observe(self, again: Points, pool: Points, best: Points) -> None:
        self.n_made += 1
        if np.isfinite(again.cv + self.point.cv).all() and (again.X == self.point.X).all():
            values = pool.F[np.isfinite(pool.cv), 0]
            differences = np.sort(np.abs(values - self.point.F[0, 0]))
            # A low quantile, since many values may be a huge penalty.
            usual = differences[len(differences) // 4]
            self.n_agreed += 1
            if abs(again.F[0, 0] - self.point.F[0, 0]) > _ROUNDING * usual:
                self.is_noisy = True
            elif self.n_agreed == _AGREEING_AMID_TIES or len(set(values)) >= len(values) - 1:
                self.is_noisy = False
        if self.is_noisy is None and self.n_made == _MOST_PROBES:
            self.is_noisy = False
        self.point = best


class Noise:
    """Larger samples when the signal is weak (Hellwig & Beyer, 2016). The result is their mean."""

    n_repeats = 2

    def __init__(self, producers: Producers, left: float) -> None:
        n_birds = min(
            _FIRST_GROWTH * producers.n_birds, left / _FIRST_GENERATIONS, producers.most_birds
        )
        producers.gaussian.resize(max(producers.n_birds, int(n_birds)))
        self.centre, self.variances, self.n_weak = producers.centre(), np.zeros(2), 0
        self.is_weak, self.settled = False, list[Points]()
        #: Of the centre's value: now, and at its lowest since the last restart.
        self.estimate: Points | None = None
        self.lowest: Points | None = None

    def repeats(self) -> np.ndarray:
        return np.tile(self.centre, (self.n_repeats, 1))

    def observe(self, repeats: Points, produced: Points) -> None:
        if not np.isfinite(repeats.cv).all():
            return
        mean = repeats.F.mean(axis=0)[None]
        if self.is_weak and self.estimate is not None:  # the centre has hardly moved
            mean = _MEMORY * self.estimate.F + (1 - _MEMORY) * mean
        self.estimate = repeats.take(np.arange(1))._replace(F=mean)
        self.lowest = min(self.lowest or self.estimate, self.estimate, key=_merit)
        values = produced.F[np.isfinite(produced.cv)]
        latest = np.array([repeats.F.var(ddof=1), values.var() if len(values) else 0])
        self.variances = _MEMORY * self.variances + (1 - _MEMORY) * latest
        self.is_weak = self.variances[1] < _WEAK * self.variances[0]
        self.n_weak += self.is_weak

    def steer(self, producers: Producers, step_before: float, left: float) -> bool:
        """After the producers have learned. Tell whether they should restart."""
        gaussian, past = producers.gaussian, _MEMORY * self.is_weak
        self.centre = past * self.centre + (1 - past) * producers.centre()
        self.centre = producers.choices.likeliest(self.centre[None])[0]
        if self.is_weak:  # selection is then near random, and would shrink the steps for no reason
            gaussian.step = max(gaussian.step, step_before)
        if self.n_weak >= _PATIENCE and left > 2 * _FEWEST_GENERATIONS * gaussian.n_samples:
            gaussian.resize(min(2 * gaussian.n_samples, producers.most_birds))
            self.n_weak = 0
        is_settled = self.is_weak and producers.reach < _SETTLED
        if is_settled and self.estimate is not None:
            self.settled.append(self.estimate)
            self.estimate = self.lowest = None
        return is_settled

    def best(self) -> Points | None:
        current = self.estimate
        if current is not None and self.lowest is not None:
            lag = current.F[0, 0] - self.lowest.F[0, 0]
            if self.lowest.cv[0] < current.cv[0] or lag > _CLEARLY_WORSE * self.variances[0] ** 0.5:
                current = self.lowest
        return min([*self.settled, *filter(None, [current])], key=_merit, default=None)


def _merit(point: Points) -> tuple[float, float]:
    return point.cv[0], point.F[0, 0]
