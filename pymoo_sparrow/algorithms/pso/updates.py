"""Velocity and position updates: the survey's equations 12-19 and 65-84, read as in docs/pso.md."""

import math
from dataclasses import dataclass, field

import numpy as np

from pymoo_sparrow.algorithms.pso.state import Part, Particles, distances, unit_range

# Equation 71's c3, as the survey gives it.
_THIRD_PULL = 1.49445


def _pull(p: Particles, weight: float, toward: np.ndarray) -> np.ndarray:
    return weight * p.rng.random(p.X.shape) * (toward - p.X)


def _sigmoid(values: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-values))


@dataclass
class Standard(Part):
    """Equations 12-13. A speed is held within `max_speed` of each variable's range."""

    max_speed: float = 0.2

    def momentum(self, p: Particles) -> np.ndarray:
        return p.w * p.V

    def velocity(self, p: Particles) -> np.ndarray:
        pulls = _pull(p, p.c1, p.own_guide) + _pull(p, p.c2, p.guide)
        return p.constriction * (self.momentum(p) + pulls + p.push)

    def stride(self, p: Particles) -> float:
        return 1.0

    def apply(self, p: Particles) -> None:
        limit = self.max_speed * p.span
        p.V = np.minimum(np.maximum(self.velocity(p), -limit), limit)
        p.X = p.X + self.stride(p) * p.V


@dataclass
class FractionalVelocity(Standard):
    """Equations 65-69: momentum from the last four velocities."""

    past: list[np.ndarray] = field(default_factory=list, repr=False)

    def momentum(self, p: Particles) -> np.ndarray:
        state = unit_range(distances(p.X, p.X).sum(axis=1))[p.f.argmin()]
        order = 0.9 - p.s / (1 + math.exp(-state))  # 67
        self.past = [p.V, *self.past[:3]]
        weight, momentum = order, order * p.V
        for k, earlier in enumerate(self.past[1:], 1):
            weight *= (k - order) / (k + 1)
            momentum += weight * earlier
        return momentum


@dataclass
class ThirdGuide(Standard):
    """Equations 70-71: also follow the particle that is best in fitness and remoteness together."""

    def velocity(self, p: Particles) -> np.ndarray:
        remoteness = np.linalg.norm(p.X - p.X.mean(axis=0), axis=1)
        merit = (1 - unit_range(p.f) + unit_range(remoteness)) / 2
        return super().velocity(p) + _pull(p, _THIRD_PULL, p.X[merit.argmax()])


@dataclass
class GreyWolf(Standard):
    """Equations 72-74, tried greedily after the move. The step depends on where the origin is."""

    def n_probes(self, pop_size: int) -> int:
        return pop_size

    def probe(self, p: Particles) -> tuple[np.ndarray, np.ndarray]:
        wolves = p.P[p.f_own.argsort(kind="stable")[:3], None]
        shape = len(wolves), *p.X.shape
        A, C = 2 * (1 - p.s) * (2 * p.rng.random(shape) - 1), 2 * p.rng.random(shape)
        return np.arange(len(p.X)), (wolves - A * np.abs(C * wolves - p.X)).mean(axis=0)


@dataclass
class DifferentialEvolution(Standard):
    """Equations 78-81: each best is tried with a difference of two others; the winner guides."""

    crossover: float = 0.9
    third_pull: float = 0.5

    def velocity(self, p: Particles) -> np.ndarray:
        return super().velocity(p) + _pull(p, self.third_pull, p.P[p.f_own.argmin()])

    def n_probes(self, pop_size: int) -> int:
        return pop_size

    def probe(self, p: Particles) -> tuple[np.ndarray, np.ndarray]:
        n, everyone = len(p.P), np.arange(len(p.P))
        # Three distinct others, where there are that many.
        offsets = 1 + p.rng.random((n, n - 1)).argsort(axis=1)[:, np.arange(3) % (n - 1)]
        a, b, c = p.P[(everyone[:, None] + offsets).T % n]
        factor = 0.5 * 2 ** math.exp(1 - p.T / (p.T + 1 - p.t))  # 78
        crossed = p.rng.random(p.P.shape) < self.crossover
        crossed[everyone, p.rng.integers(p.P.shape[1], size=n)] = True
        return everyone, np.where(crossed, a + factor * (b - c), p.P)


@dataclass
class TimeFactor(Standard):
    """Equations 82-83: shorter strides as the swarm's mean nears the best."""

    def stride(self, p: Particles) -> float:
        ratio = float(p.positive(p.f_own).min() / p.positive(p.f).mean())
        return 0.5 * 2 ** math.exp(-ratio / (1 - ratio)) if ratio < 1 else 0.5


@dataclass
class Sigmoid(Standard):
    """Equation 84, for bits: a velocity's sigmoid is the chance of a 1."""

    discrete = True
    max_speed: float = 4.0

    def apply(self, p: Particles) -> None:
        p.V = np.clip(self.velocity(p), -self.max_speed, self.max_speed)
        p.X = (p.rng.random(p.X.shape) < _sigmoid(p.V)).astype(float)


class BitDifference(Part):
    """Equations 16-19, for bits: flip a random share of those unlike each guide, and one."""

    discrete = True

    def apply(self, p: Particles) -> None:
        X = p.X > 0.5
        for guide in (p.own_guide, p.guide):
            differs = (guide > 0.5) != X
            n_flips = np.floor(differs.sum(axis=1) * p.rng.random(len(X)))
            turn = np.where(differs, p.rng.random(X.shape), 2).argsort(axis=1).argsort(axis=1)
            X = X ^ (turn < n_flips[:, None])
        X[np.arange(len(X)), p.rng.integers(X.shape[1], size=len(X))] ^= True
        p.X = X.astype(float)


@dataclass
class Categorical(Part):
    """Equations 59-60 and 75-77, for variables whose whole values are unordered categories."""

    discrete = True
    least_reward: float = 0.5
    most_reward: float = 2.0
    max_speed: float = 6.0
    speeds: np.ndarray | float = field(
        default=0.0, repr=False
    )  # by particle, variable and category

    def apply(self, p: Particles) -> None:
        first = np.ceil(p.lower)
        values = first[:, None] + np.arange(int((p.upper - first).max()) + 1)
        reward = self.most_reward - (self.most_reward - self.least_reward) * (1 - p.s) ** 5  # 60
        speeds = np.reshape(p.w, (-1, 1, 1)) * self.speeds
        for weight, guide in ((p.c1, p.own_guide), (p.c2, p.guide)):
            agrees = np.rint(guide)[:, :, None] == values
            speeds = speeds + weight * p.rng.random(agrees.shape) * np.where(
                agrees, reward, -reward
            )
        self.speeds = np.clip(speeds, -self.max_speed, self.max_speed)
        chances = (_sigmoid(self.speeds) * (values <= p.upper[:, None])).cumsum(axis=2)
        drawn = p.rng.random((*p.X.shape, 1)) * chances[:, :, -1:]
        p.X = first + (chances < drawn).sum(axis=2)
