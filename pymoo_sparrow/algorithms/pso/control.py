"""Parameter control: the survey's equations 14 and 30-53, as docs/pso.md reads them.

A number within a formula is that equation's own, unless it is marked as ours.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from pymoo_sparrow.algorithms.pso.state import CLERC_C, CLERC_W, Part, Particles

# The survey's range of inertia.
W_MIN, W_MAX = 0.4, 0.9
# Equation 45's ends, which the survey leaves open: the usual ones for time-varying factors.
C_MIN, C_MAX = 0.5, 2.5
# The bell of equation 32 is zero this many deviations out; the cap keeps the square finite.
_MOST_DEVIATIONS = 40


def _inertia(share: float) -> float:
    return W_MIN + (W_MAX - W_MIN) * share


@dataclass
class Constant(Part):
    """Clerc and Kennedy's values by default."""

    w: float = CLERC_W
    c1: float = CLERC_C
    c2: float = CLERC_C

    def apply(self, p: Particles) -> None:
        p.w, p.c1, p.c2 = self.w, self.c1, self.c2


class LinearInertia(Part):
    """Equation 14."""

    def apply(self, p: Particles) -> None:
        p.w = _inertia(1 - p.s)


@dataclass
class DiversitySwitch(Part):
    """Equations 30-31, with mean fitness scaled by the range that it has had. Defaults are ours."""

    window: int = 10
    threshold: float = -4.0
    means: list[float] = field(default_factory=list, repr=False)

    def apply(self, p: Particles) -> None:
        self.means.append(float(p.f.mean()))
        low, high = min(self.means), max(self.means)
        recent = (np.array(self.means[-self.window :]) - low) / ((high - low) or 1)
        stagnant = len(recent) == self.window and recent.var() < 10**self.threshold
        p.w = _inertia(float(recent.mean()) if stagnant else (1 - p.s) ** 2)


class CloudInertia(Part):
    """Equation 32, for the particles between the means of the better and the worse half."""

    def apply(self, p: Particles) -> None:
        ordered = np.sort(p.f)
        better, worse = ordered[: len(ordered) // 2].mean(), ordered[len(ordered) // 2 :].mean()
        # Ours: En puts the better half's mean three deviations out, and varies by a tenth.
        entropy = (better - ordered[0]) / 3
        drawn = entropy * (1 + p.rng.standard_normal(len(p.f)) / 10)
        middle = 0.9 - 0.7 * np.exp(
            -0.5 * np.minimum((p.f - ordered[0]) / (drawn + 1e-300), _MOST_DEVIATIONS) ** 2
        )
        p.w = np.select([p.f <= better, p.f > worse], [0.2, 0.9], middle)[:, None]


@dataclass
class CosineInertia(Part):
    """Equations 33-35: a cosine run through at three speeds."""

    speeds: tuple[float, float, float] = (4 / 3, 16 / 3, 2 / 9)

    def __post_init__(self) -> None:
        self._times = np.r_[0, np.cumsum(np.divide((1 / 6, 2 / 3, 1 / 6), self.speeds))]
        if not math.isclose(self._times[-1], 1):
            raise ValueError(
                f"speeds must have 1/(6 a1) + 2/(3 a2) + 1/(6 a3) = 1, got {self.speeds}"
            )

    def apply(self, p: Particles) -> None:
        phase = np.interp(p.s, self._times, (0, 1 / 6, 5 / 6, 1))
        p.w = _inertia((1 + math.cos(math.pi * phase)) / 2)


class BinomialInertia(Part):
    """Equations 36-37."""

    def apply(self, p: Particles) -> None:
        from scipy.special import bdtr

        p.w = _inertia(float(bdtr(p.improved.sum(), len(p.improved), 0.5)))


@dataclass
class FuzzySignature(Part):
    """Equations 38-42: the mean of success rate, diversity, and how far the best has to go."""

    widest: float = field(default=0.0, repr=False)
    highest: float = field(default=-math.inf, repr=False)

    def apply(self, p: Particles) -> None:
        diversity = float(np.linalg.norm(p.X - p.P[p.f_own.argmin()], axis=1).mean())
        best = float(p.f_own.min())
        self.widest, self.highest = max(self.widest, diversity), max(self.highest, float(p.f.max()))
        remaining = (float(p.f.min()) - best) / ((self.highest - best) or 1)
        p.w = _inertia((p.improved.mean() + diversity / (self.widest or 1) + remaining) / 3)


class FitnessRatio(Part):
    """Equation 43."""

    def apply(self, p: Particles) -> None:
        own = p.positive(p.f_own)
        p.w = _inertia((1 - p.s) * float(own.min() / own.mean()))


@dataclass
class FactorSelection(Part):
    """Equations 44-45: inertia by artanh, and c1 falling as c2 rises."""

    m: float = 1.0
    exponent: float = 1.0

    def apply(self, p: Particles) -> None:
        p.w = _inertia(math.atanh(math.tanh(1) * (1 - p.s) ** self.m))
        early = 1 - p.s**self.exponent
        p.c1, p.c2 = C_MIN + (C_MAX - C_MIN) * early, C_MAX - (C_MAX - C_MIN) * early


class CosineConstriction(Part):
    """Equations 46-47, with the classic c1 = c2 = 2."""

    def apply(self, p: Particles) -> None:
        p.constriction = (math.cos(math.pi * p.s) + 2.5) / 4
        at_best = (p.P[p.f_own.argmin()] == p.X).all(axis=1)
        p.w, p.c1, p.c2 = np.where(at_best, W_MIN, _inertia(1 - p.s))[:, None], 2.0, 2.0

    @staticmethod
    def is_stable(w: float, c1: float, c2: float, constriction: float) -> bool:
        """Equation 48."""
        return w >= (c1 + c2) / 2 - 1 / constriction


@dataclass
class AnnealedInertia(Part):
    """Equations 51-53, every `lag` generations. `high` and `low` are the alphas, and ours."""

    lag: int = 5
    high: float = 0.5
    low: float = 0.2
    earlier: float = field(default=-math.inf, repr=False)

    def apply(self, p: Particles) -> None:
        if (p.t - 1) % self.lag:
            return
        f, gain = p.positive(p.f), self.earlier - p.f.min()
        temperature = float(f.mean() / f.min()) - 1
        chance = 1.0 if gain <= 0 else math.exp(-gain / temperature) if temperature > 0 else 0.0
        r = p.rng.random()
        p.w, self.earlier = (self.high if chance >= r else self.low) + r / 2, float(p.f.min())
