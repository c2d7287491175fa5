"""Leader updates: the survey's equations 49-50 and 54-64, as docs/pso.md reads them."""

import math
from dataclasses import dataclass, field

import numpy as np

from pymoo_sparrow.algorithms.pso.rbf import low_point
from pymoo_sparrow.algorithms.pso.state import Part, Particles, distances

# The survey leaves G(t) and kbest open. G decays as in gravitational search, by exp(-20 t/T), and
# one particle in five attracts.
_GRAVITY_DECAY, _PARTICLES_PER_ATTRACTOR = 20, 5
# The surrogate's, both ours: the steps in each round of the search for its low point, which are
# tried both ways, and their reach in deviations.
_N_STEPS, _REACHES = 30, np.array([1, 0.4, 0.15])[:, None, None]


class GlobalBest(Part):
    """Each particle follows its own best, and the run's best or an archived point."""

    def apply(self, p: Particles) -> None:
        drawn = p.rng.integers(len(p.front), size=len(p.X)) if len(p.front) > 1 else None
        p.own_guide, p.guide = p.P, p.front.repeat(len(p.X), 0) if drawn is None else p.front[drawn]


class PerturbedBest(GlobalBest):
    """Equations 49-50. The step depends on where the origin is."""

    def n_probes(self, pop_size: int) -> int:
        return 1

    def probe(self, p: Particles) -> tuple[np.ndarray, np.ndarray]:
        best = p.f_own.argmin(axis=0, keepdims=True)
        radius = np.linalg.norm(p.X - p.X.mean(axis=0), axis=1).mean()
        return best, p.P[best] * (1 + np.sign(p.rng.random() - 0.5) * math.exp(-radius))


@dataclass
class Gravitation(GlobalBest):
    """Equations 54-58: the best particles attract the rest, and a stalled one's guide is shaken."""

    strength: float = 0.1
    patience: int = 10
    stalled: np.ndarray | int = field(default=0, repr=False)

    def apply(self, p: Particles) -> None:
        super().apply(p)
        f = p.positive(p.f)
        mass = 1 - 0.9 * f / f.max()  # 54
        heavy = p.f.argsort(kind="stable")[: max(2, len(f) // _PARTICLES_PER_ATTRACTOR)]
        gravity = self.strength * math.exp(-_GRAVITY_DECAY * p.s) * float(np.linalg.norm(p.span))
        pull = (
            p.rng.random((len(f), len(heavy))) * mass[heavy] / (distances(p.X, p.X[heavy]) + 1e-300)
        )
        pull[heavy, np.arange(len(heavy))] = 0
        p.push = gravity * np.einsum("ij,ijd->id", pull, p.X[heavy] - p.X[:, None])
        self.stalled = np.where(p.improved, 0, self.stalled + 1)
        speed = np.sqrt((p.V**2).mean(axis=1)).mean()
        shake = (1 - p.s) * p.rng.uniform(-1, 1, p.P.shape) * speed
        p.own_guide = p.P + (self.stalled > self.patience)[:, None] * shake


class ArchiveGuide(GlobalBest):
    """The text of equations 59-60: a particle's own guide is the nearest archived point."""

    def apply(self, p: Particles) -> None:
        super().apply(p)
        p.own_guide = p.front[distances(p.X, p.front).argmin(axis=1)]


class ElasticCollision(GlobalBest):
    """Equations 61-64: the worst particle hits the best, and both try where they land."""

    def n_probes(self, pop_size: int) -> int:
        return 2

    def probe(self, p: Particles) -> tuple[np.ndarray, np.ndarray]:
        pair = np.array([p.f.argmax(), p.f.argmin()])
        (m1, m2), other = p.positive(p.f)[pair], p.X[p.rng.integers(len(p.X))]
        speed = ((1 - 2 * p.s) ** 3 + 1) / 2 * np.exp(-((p.X[pair[0]] - other) ** 2))
        return pair, p.X[pair] + np.outer([(m1 - m2) / (m1 + m2), 2 * m1 / (m1 + m2)], speed)


class Surrogate(GlobalBest):
    """The survey gives no formulas. Ours: try the lowest point of an RBF through the known ones."""

    def n_probes(self, pop_size: int) -> int:
        return 1

    def probe(self, p: Particles) -> tuple[np.ndarray, np.ndarray]:
        best, is_away = p.f_own.argmin(axis=0, keepdims=True), (p.X != p.P).any(axis=1)
        known = np.concatenate((p.P, p.X[is_away])) - p.P[best]
        values, centred = (
            np.concatenate((p.f_own, p.f[is_away])),
            known - known.sum(axis=0) / len(known),
        )
        spread = np.sqrt(np.einsum("ij,ij->j", centred, centred) / len(known)) + 1e-300
        # Uniform steps of variance 1, since they are drawn in a third of the time of normal ones.
        steps = (p.rng.random((len(_REACHES), _N_STEPS, len(spread))) - 0.5) * (12**0.5 * _REACHES)
        low = low_point((known / spread).T.copy(), values / (np.abs(values).max() or 1), steps)
        return best, p.P[best] + spread * low
