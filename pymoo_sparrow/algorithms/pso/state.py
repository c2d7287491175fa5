"""What the parts of a ModularPSO read and write."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

# Clerc and Kennedy's constriction (phi = 4.1), written as an inertia and a learning factor.
CLERC_W, CLERC_C = 0.7298, 1.49618
# Shifted fitness starts at the range over this: near zero, yet safe to divide by. Ours.
_RANGE_OVER_FLOOR = 100


@dataclass
class Particles:
    """A row per particle. Lower fitness is better; on several objectives it is the rank.

    Parameter control sets `w`, `c1`, `c2` and `constriction`; the leader update sets `own_guide`
    and `guide`; the velocity and position update sets `V` and `X`.
    """

    X: np.ndarray
    V: np.ndarray
    P: np.ndarray  # personal bests
    f: np.ndarray  # fitness at X
    f_own: np.ndarray  # fitness at P
    front: np.ndarray  # the run's best position, or its Pareto archive
    lower: np.ndarray
    upper: np.ndarray
    rng: np.random.Generator
    improved: np.ndarray  # whether each particle bettered its own best in the last move
    t: float = 0.0
    T: float = 1.0
    w: float | np.ndarray = CLERC_W
    c1: float = CLERC_C
    c2: float = CLERC_C
    constriction: float = 1.0
    own_guide: np.ndarray = field(default_factory=lambda: np.empty(0))
    guide: np.ndarray = field(default_factory=lambda: np.empty(0))
    push: float | np.ndarray = 0.0  # an acceleration that a leader update may add

    @property
    def s(self) -> float:
        """The share of the run that has passed."""
        return self.t / self.T

    @cached_property
    def span(self) -> np.ndarray:
        return np.where(self.upper > self.lower, self.upper - self.lower, 1)

    def positive(self, values: np.ndarray) -> np.ndarray:
        """Fitness shifted to be positive if it is not, as the survey's ratios and masses need."""
        low = min(self.f_own.min(), self.f.min())
        if low > 0:
            return values
        return values - low + max(float(self.f.max()) - low, 1e-300) / _RANGE_OVER_FLOOR


class Part:
    """One strategy for one stage. A part may keep state: each run has its own copy."""

    #: Whether an update moves among whole values only, so that points between them are no use.
    discrete = False

    def apply(self, p: Particles) -> None:
        raise NotImplementedError

    def n_probes(self, pop_size: int) -> int:
        """Extra evaluations in a generation."""
        return 0

    def probe(self, p: Particles) -> tuple[np.ndarray, np.ndarray]:
        """After the move: some particles, and trials that replace their bests if better."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


def distances(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    from scipy.spatial.distance import cdist

    return cdist(A, B)


def unit_range(values: np.ndarray) -> np.ndarray:
    span = (above := values - values.min()).max()
    return above / span if span > 0 else np.zeros(len(values))
