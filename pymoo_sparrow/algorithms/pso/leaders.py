"""Leader updates: the survey's equations 49-50 and 54-64, as docs/pso.md reads them."""

import math
from dataclasses import dataclass, field

import numpy as np

from pymoo_sparrow.algorithms.pso.state import Part, Particles, distances

# The survey leaves G(t) and kbest open. G decays as in gravitational search, by exp(-20 t/T), and
# one particle in five attracts.
_GRAVITY_DECAY, _PARTICLES_PER_ATTRACTOR = 20, 5
# The surrogate's, all ours: the RBF's shape, and the smoothing that lets near points be fitted;
_RBF_SHAPE, _RBF_SMOOTHING = 0.3, 1e-8
# and the draws in each round of the search for its low point, and their reach in deviations.
_N_CANDIDATES, _REACHES = 60, (1, 0.4, 0.15)


class GlobalBest(Part):
    """Each particle follows its own best, and the run's best or an archived point."""

    def apply(self, p: Particles) -> None:
        p.own_guide, p.guide = p.P, p.front[p.rng.integers(len(p.front), size=len(p.X))]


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
        from scipy.interpolate import RBFInterpolator

        known, rows = np.unique(np.vstack((p.P, p.X)), axis=0, return_index=True)
        best, values = p.f_own.argmin(axis=0, keepdims=True), np.r_[p.f_own, p.f][rows]
        spread = known.std(axis=0) + 1e-300
        scale = np.abs(values).max() or 1
        model = RBFInterpolator(
            (known - p.P[best]) / spread,
            values / scale,
            kernel="multiquadric",
            epsilon=_RBF_SHAPE,
            smoothing=_RBF_SMOOTHING,
        )
        low = np.zeros(p.P.shape[1])
        for reach in _REACHES:
            candidates = low + reach * p.rng.standard_normal((_N_CANDIDATES, len(low)))
            low = candidates[model(candidates).argmin()]
        return best, p.P[best] + spread * low
