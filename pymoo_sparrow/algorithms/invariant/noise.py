"""Noise on one objective: noticing it, seeing through it, and not returning a lucky draw."""

import numpy as np

from pymoo_sparrow.algorithms.invariant.producers import Producers
from pymoo_sparrow.algorithms.swarm.points import Points

#: A repeat that differs by less than this share of the flock's range differs only by rounding.
ROUNDING = 1e-9
# The signal is weak if the producers' variance is less than this many times the noise's.
_WEAK = 3.0
# After so many weak generations the producers double, while so many generations would be left.
_PATIENCE, _FEWEST_GENERATIONS = 3, 10
# When noise is noticed, they grow by up to this factor, while so many generations would be left.
_FIRST_GROWTH, _FIRST_GENERATIONS = 8, 60
# A Gaussian that is this narrow when the noise stops it has found its valley's floor.
_SETTLED = 1e-4
_MEMORY = 0.7  # the weight of the past in running means


class Noise:
    """Larger samples when the signal is weak (Hellwig & Beyer, 2016). The result is their mean."""

    n_repeats = 2

    def __init__(self, producers: Producers, left: float) -> None:
        n_birds = min(_FIRST_GROWTH * producers.n_birds, left / _FIRST_GENERATIONS)
        producers.gaussian.resize(max(producers.n_birds, int(n_birds)))
        self.centre, self.variances, self.n_weak = producers.centre(), np.zeros(2), 0
        self.is_weak, self.settled = False, list[Points]()
        self.estimate: Points | None = None

    def repeats(self) -> np.ndarray:
        return np.tile(self.centre, (self.n_repeats, 1))

    def observe(self, repeats: Points, produced: Points) -> None:
        if not np.isfinite(repeats.cv).all():
            return
        self.estimate = repeats.take(np.arange(1))._replace(F=repeats.F.mean(axis=0)[None])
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
            gaussian.resize(2 * gaussian.n_samples)
            self.n_weak = 0
        is_settled = self.is_weak and producers.reach < _SETTLED
        if is_settled and self.estimate is not None:
            self.settled.append(self.estimate)
        return is_settled

    def best(self) -> Points | None:
        found = [*self.settled, *filter(None, [self.estimate])]
        return min(found, key=lambda one: (one.cv[0], one.F[0, 0]), default=None)
