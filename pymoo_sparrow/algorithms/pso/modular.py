"""One PSO whose four stages are swappable parts."""

import copy
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.operators.sampling.rnd import BinaryRandomSampling

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.algorithms.pso.control import Constant, FactorSelection
from pymoo_sparrow.algorithms.pso.leaders import GlobalBest, Surrogate
from pymoo_sparrow.algorithms.pso.state import Part, Particles
from pymoo_sparrow.algorithms.pso.updates import FractionalVelocity, Sigmoid
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import best_first, improves, is_better, penalised
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock

# Fitness is held within this, so that the parts can square and sum it.
_LARGEST = 1e140
# Both ours: the most speed at the start, as a share of the box, and the share left after a wall.
_FIRST_SPEED, _REBOUND = 0.1, 0.5


@kernel
def _with_winners(
    n: int, members: np.ndarray, wins: np.ndarray, F: np.ndarray, cv: np.ndarray
) -> np.ndarray:
    """Rows of the n bests followed by their trials. A member's best winning trial stays."""
    rows = np.arange(n)
    for k, member in enumerate(members):
        rival = rows[member] - n
        if wins[k] and (rival < 0 or not is_better(cv[rival], F[rival, 0], cv[k], F[k, 0])):
            rows[member] = n + k
    return rows


@takes(Flock)
class ModularPSO(Swarm):
    """Particle swarm for one or several objectives, built from the survey's strategies.

    The defaults are the mix that ranked best in `experiments.pso_parts`. Every part is in
    `pymoo_sparrow.algorithms.pso`, and docs/pso.md maps each equation to its part.

    Parameters
    ----------
    sampling
        Initialisation: any pymoo `Sampling`.
    control, leader, update
        The parts for parameter control, the leader update, and the velocity and position update.
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems import get_problem
    >>> from pymoo_sparrow.algorithms import pso
    >>> mix = ModularPSO(control=pso.CosineInertia(), update=pso.TimeFactor())
    >>> minimize(get_problem("sphere"), mix, ("n_gen", 100), seed=1).F < 1e-3
    array([ True])
    """

    def __init__(
        self,
        *,
        pop_size: int = Flock.pop_size,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        max_iter: int | None = Flock.max_iter,
        control: Part | None = None,
        leader: Part | None = None,
        update: Part | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**Flock.picked(locals()), **kwargs)
        for name, part in {"control": control, "leader": leader, "update": update}.items():
            if part is not None and not isinstance(part, Part):
                raise TypeError(f"{name} must be an instance of a pso.Part, got {part!r}")
        usual_leader = GlobalBest() if update is not None and update.discrete else Surrogate()
        self.control, self.leader, self.update = copy.deepcopy(
            (control or FactorSelection(), leader or usual_leader, update or FractionalVelocity())
        )

    def _initialize_advance(self, infills: Any = None, **kwargs: Any) -> None:
        super()._initialize_advance(infills, **kwargs)
        self._take_off()

    def _take_off(self) -> None:
        """`flock` holds the personal bests; here its order stays fixed."""
        X, (lower, upper), rng = self.flock.X, self.finite_box, self.random_state
        V, blank = _FIRST_SPEED * (upper - lower) * rng.uniform(-1, 1, X.shape), np.zeros(len(X))
        self.particles = Particles(X, V, X, blank, blank, X, lower, upper, rng, blank == 0)
        self._now = self.flock
        self._probing = [
            part for part in (self.leader, self.update) if part.n_probes(self.pop_size)
        ]
        self.n_batches = 1 + bool(self._probing)

    def _cost(self) -> float:
        return self.pop_size + sum(part.n_probes(self.pop_size) for part in self._probing)

    def _observe(self) -> None:
        p, best, n = self.particles, self.elite.points, self.pop_size
        F, cv = (
            np.concatenate((self._now.F, self.flock.F)),
            np.concatenate((self._now.cv, self.flock.cv)),
        )
        if self.problem.n_obj > 1:
            fitness = best_first(F, cv).argsort() + 1.0
        else:
            fitness = penalised(F, cv, best.F[0, 0], best.cv[0])[0]
            fitness = np.minimum(np.maximum(fitness, -_LARGEST), _LARGEST)
        p.X, p.P, p.f, p.f_own, p.front = (
            self._now.X,
            self.flock.X,
            fitness[:n],
            fitness[n:],
            best.X,
        )
        p.t, p.T = self.t, self.T

    def _move(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        if len(self._now.X) != self.pop_size:  # a callback has resized the swarm
            self._take_off()
        self._observe()
        p = self.particles
        if batch == 1:
            members, trials = zip(*(part.probe(p) for part in self._probing), strict=True)
            return np.concatenate(members), np.concatenate(trials)
        for part in (self.control, self.leader, self.update):
            part.apply(p)
        p.V[(self.lower > p.X) | (self.upper < p.X)] *= -_REBOUND  # a wall turns a particle back
        return self.everyone, p.X.copy()

    def _accept(self, batch: Points) -> bool:
        members, n = self._members[-1], self.pop_size
        better = improves(batch, self.flock.take(members), self.random_state)
        if better.any():
            rows = _with_winners(n, members, better, batch.F, batch.cv)
            self.flock = Points.join([self.flock, batch]).take(rows)
        if len(self._members) == 1 and len(members) == n:
            self._now, self.particles.improved = batch, better
        return super()._accept(batch)

    def _survivors(self, pool: Points) -> np.ndarray:
        return self.everyone


@takes(Flock)
class BinaryPSO(ModularPSO):
    """Sigmoid binary PSO (the survey's equation 84), for any problem whose variables are bits.

    Parameters
    ----------
    control, leader, update
        As for `ModularPSO`. The default control is w = 1 and c1 = c2 = 2: with less inertia, a
        settled bit's velocity would fade and the bit turn random.
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems.single.knapsack import create_random_knapsack_problem
    >>> minimize(create_random_knapsack_problem(20), BinaryPSO(), ("n_gen", 50), seed=1).X.dtype
    dtype('bool')
    """

    dtype = bool

    def __init__(
        self,
        *,
        pop_size: int = Flock.pop_size,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        max_iter: int | None = Flock.max_iter,
        control: Part | None = None,
        leader: Part | None = None,
        update: Part | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(
            control=control or Constant(1.0, 2.0, 2.0),
            leader=leader,
            update=update or Sigmoid(),
            **Flock.picked(locals()),
            **kwargs,
        )

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        super()._setup(problem, **kwargs)
        ends = (problem.xl, 0), (problem.xu, 1)
        if self.variables.names or not all(end is None or np.all(end == bit) for end, bit in ends):
            raise ValueError(
                "BinaryPSO needs bits, with bounds 0 and 1; for rules, encoding='bits'"
            )
        if self.sampling is None and not hasattr(problem, "default_sampling"):
            self.sampling = BinaryRandomSampling()
