"""The shared base of the swarms: bounds, budgets, constraints, the archive and survival."""

import math
from functools import cached_property
from typing import Any

import numpy as np
from pymoo.core.population import Population
from pymoo.core.problem import Problem

from pymoo_sparrow._jit import kernel
from pymoo_sparrow._random import new_stream
from pymoo_sparrow.algorithms.swarm import budget
from pymoo_sparrow.algorithms.swarm.archive import ParetoArchive
from pymoo_sparrow.algorithms.swarm.plugin import Plugin, first_population, in_asked_order, repaired
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import (
    best_first,
    penalised,
    relaxed,
    replace_members,
    thin,
)
from pymoo_sparrow.algorithms.swarm.variables import Variables
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock

# Unbounded variables stay within this, so that their squares are finite.
_FAR = 1e150


@kernel
def _confine(
    X: np.ndarray, flock: np.ndarray, members: np.ndarray, lower: np.ndarray, upper: np.ndarray
) -> None:
    for k in range(len(X)):
        for j in range(X.shape[1]):
            x = flock[members[k], j] if np.isnan(X[k, j]) else X[k, j]
            X[k, j] = min(max(x, lower[j], -_FAR), upper[j], _FAR) + 0.0  # never -0.0


@takes(Flock)
class Swarm(Plugin):
    """A flock kept in arrays, best first. A subclass supplies `_move`.

    `pop`, `off` and `opt` are built only when somebody reads them.

    Parameters
    ----------
    {options}
    **kwargs
        Those of pymoo's `Algorithm`, such as `callback` and `output`.
    """

    #: Whether, on one objective, a member moves only to a strictly better position.
    greedy = False
    #: Batches of evaluations in a generation.
    n_batches = 1
    #: The type in which the problem gets its variables, if that is not its own `vtype`.
    dtype: Any = None
    #: How a full archive chooses what to keep.
    thinning = staticmethod(thin)

    def __init__(
        self,
        *,
        pop_size: int = Flock.pop_size,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        max_iter: int | None = Flock.max_iter,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        Flock.among(locals())
        self.pop_size, self.sampling, self.repair = int(pop_size), sampling, repair
        self.archive_size, self.max_iter = int(archive_size), max_iter

    def _move(self, batch: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the members (rows of `self.flock`) that move in this batch, and their trials.

        `self.t` and `self.T` give the schedule, `self.stream` the random numbers, and
        `self.trials` the earlier batches of this generation.
        """
        raise NotImplementedError

    @property
    def tolerance(self) -> float:
        """The violation that pymoo's adaptive wrapper lets pass for now. The result is strict."""
        return vars(self).get("config", {}).get("cv_eps", 0.0)

    def _cost(self) -> float:
        """Evaluations in a generation."""
        return self.pop_size

    def _fitness(self) -> tuple[np.ndarray, float]:
        """A finite number per member and one for the run's best; on several objectives, ranks."""
        if self.problem.n_obj > 1:
            return np.arange(1.0, self.pop_size + 1), 1.0
        best = self.elite.points
        return penalised(self.flock.F, self.flock.cv, best.F[0, 0], best.cv[0])

    @cached_property
    def pop(self) -> Population:
        return self.flock.population(self.variables)

    @cached_property
    def off(self) -> Population:
        return Points.join(self.trials).population(self.variables)

    @cached_property
    def opt(self) -> Population:
        return self.elite.result().population(self.variables)

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self.variables = Variables(problem, self.dtype)
        self.lower, self.upper = self.variables.lower, self.variables.upper
        self.stream = new_stream(self.random_state)
        self.everyone = np.arange(0)
        self.trials: list[Points] = []
        self._members: list[np.ndarray] = []
        self._asked: Population | None = None
        wanted = {"F": 1, "G": problem.n_ieq_constr, "H": problem.n_eq_constr}
        is_wrapper = type(problem).do is not Problem.do  # which may need what it hides
        self._outputs = [name for name, size in wanted.items() if size or is_wrapper]

    def _initialize_infill(self) -> Population:
        return first_population(self, self.variables)

    def _initialize_advance(self, infills: Any = None, **kwargs: Any) -> None:
        if infills is None or len(infills) < 2:
            raise ValueError("tell() needs the evaluated individuals from ask()")
        first = Points.from_population(infills, self.variables)
        self._settle(first.take(best_first(first.F, first.cv)))
        self.elite = ParetoArchive(first, self.archive_size, self.thinning)
        bounds, extent = np.array([self.lower, self.upper]), [first.X.min(0), first.X.max(0)]
        #: The bounds, or the first flock's extent where there are none.
        self.finite_box = np.where(np.isfinite(bounds), bounds, extent)
        self._forget("pop", "opt")

    def next(self) -> None:
        if not self.is_initialized or self._asked is not None or self._needs_populations(Swarm):
            super().next()
            return
        finished = False
        while not finished:
            X = self._propose()
            out = self.problem.evaluate(
                self.variables.decoded(X),
                return_values_of=self._outputs,
                return_as_dictionary=True,
                algorithm=self,
            )
            self.evaluator.n_eval += len(X)
            finished = self._accept(Points.from_output(X, out))
        self._finish_generation()

    def _infill(self) -> Population:
        if self._asked is None:
            self._asked = Population.new(X=self.variables.decoded(self._propose()))
        return self._asked

    def _advance(self, infills: Any = None, **kwargs: Any) -> bool:
        told = in_asked_order(self._asked, infills, self.variables)
        batch = Points.from_population(told, self.variables)
        self._asked = None
        return self._accept(batch)

    def _set_optimum(self) -> None:
        """The archive is already up to date, and `opt` is read from it."""

    def _propose(self) -> np.ndarray:
        if not self._members:
            self._begin_generation()
        members, X = self._move(len(self._members))
        left = budget.evaluations_left(self)
        if 0 < left < len(X):
            members, X = members[: math.ceil(left)], X[: math.ceil(left)]
        _confine(X, self.flock.X, members, self.lower, self.upper)
        self._members.append(members)
        X = self.variables.snapped(X)
        return X if self.repair is None else repaired(self, self.variables, X)

    def _begin_generation(self) -> None:
        if "pop" in self.__dict__:
            self._adopt(Points.from_population(self.pop, self.variables))
        self.trials = []
        self.t, self.T = budget.schedule(self, self._cost(), self.max_iter)

    def _adopt(self, seen: Points) -> None:
        """Follow a callback that edited or replaced `pop`, as pymoo's own algorithms do."""
        same_values = np.array_equal(seen.F, self.flock.F, equal_nan=True)
        if not (same_values and np.array_equal(seen.X, self.flock.X)):
            self._settle(seen.take(best_first(seen.F, seen.cv)))
            self.elite.add(seen)
            self._forget("opt")

    def _accept(self, batch: Points) -> bool:
        """Take in an evaluated batch, and tell whether it ends the generation."""
        self.trials.append(batch)
        if len(self.trials) < self.n_batches and budget.evaluations_left(self) > 0:
            return False
        pool = Points.join([self.flock, *self.trials])
        before = self.elite.points
        # On one objective the pool's best will do, which saves a call for each batch.
        for fresh in [pool] if self.problem.n_obj == 1 else self.trials:
            self.elite.add(fresh)
        self._settle(pool.take(self._survivors(pool)))
        self._members = []
        self._forget("pop", "off", *["opt"] * (self.elite.points is not before))
        return True

    def _survivors(self, pool: Points) -> np.ndarray:
        """The next flock's rows in `pool`, which is the flock followed by its trials."""
        cv = relaxed(pool.cv, self.tolerance)
        if self.problem.n_obj == 1:
            return replace_members(pool.F, cv, np.concatenate(self._members), self.greedy)
        return best_first(pool.F, cv)[: self.pop_size]

    def _settle(self, flock: Points) -> None:
        self.flock, self.pop_size = flock, len(flock.X)
        if len(self.everyone) != self.pop_size:
            self.everyone = np.arange(self.pop_size)
