"""pymoo's PSO with Pareto selection."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

import numpy as np
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.repair import NoRepair
from pymoo.core.result import Result
from pymoo.operators.sampling.lhs import LHS

from pymoo_sparrow.algorithms.swarm.archive import ParetoArchive
from pymoo_sparrow.algorithms.swarm.plugin import Plugin, first_population, in_asked_order, repaired
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import improves
from pymoo_sparrow.algorithms.swarm.variables import Variables
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.swarms import Flock


@takes(Flock)
class ParetoPSO(Plugin, PSO):
    """pymoo's `PSO`, with only its selection changed, so that it takes several objectives.

    A particle's best is replaced by a position that dominates it, and on a coin's toss by one that
    neither dominates nor is dominated; feasibility comes first. Each particle's guide is drawn from
    a Pareto archive of the whole run, which is also the result. On one objective it is `PSO`, draw
    for draw.

    Parameters
    ----------
    sampling
        As for `PSO`, or an array of shape (n, n_var).
    output
        A pymoo `Output`, for `verbose`.
    {options}
    **kwargs
        Those of `PSO`. `pertube_best` needs a single best, so it applies on one objective only.

    Examples
    --------
    >>> from pymoo.optimize import minimize
    >>> from pymoo.problems import get_problem
    >>> minimize(get_problem("bnh"), ParetoPSO(), ("n_gen", 20), seed=1).F.shape[1]
    2
    """

    repair: Any

    def __init__(
        self,
        *,
        pop_size: int = 25,
        sampling: Any = Flock.sampling,
        repair: Any = Flock.repair,
        archive_size: int = Flock.archive_size,
        output: Any = None,
        **kwargs: Any,
    ) -> None:
        Flock.among(locals())
        if repair is not None:
            kwargs["repair"] = repair
        super().__init__(pop_size=int(pop_size), output=output, **kwargs)
        self.sampling = sampling
        self.archive_size = int(archive_size)
        self._asked: Population | None = None

    def _setup(self, problem: Problem, **kwargs: Any) -> None:
        self.variables = variables = Variables(problem)
        if not np.isfinite(variables.upper - variables.lower).all():
            raise ValueError("ParetoPSO needs finite bounds, xl and xu, to limit its velocities")
        sizes = {name: getattr(problem, name) for name in ("n_var", "n_ieq_constr", "n_eq_constr")}
        self._box = Problem(xl=variables.lower, xu=variables.upper, **sizes)
        self._real = Variables(self._box)
        super()._setup(self._box, **kwargs)
        if problem.n_obj > 1:
            self.pertube_best = False

    @contextmanager
    def _in_real_coordinates(self) -> Iterator[None]:
        """pymoo's moves read the bounds as arrays, and would repair points before rounding."""
        problem, repair = self.problem, self.repair
        if self.variables.is_coded:
            self.problem, self.repair = self._box, NoRepair()
        try:
            yield
        finally:
            self.problem, self.repair = problem, repair

    def _as_particles(self, pop: Population) -> Population:
        if not self.variables.is_coded:
            return pop
        return Population([one.copy() for one in pop]).set(
            "X", self.variables.encoded(pop.get("X"))
        )

    def _initialize_infill(self) -> Population:
        return first_population(self, self.variables, fallback=LHS())

    def _initialize_advance(self, infills: Any = None, **kwargs: Any) -> None:
        self.elite = ParetoArchive(
            Points.from_population(infills, self.variables), self.archive_size
        )
        self.pop = self._as_particles(infills)
        super()._initialize_advance(infills=infills, **kwargs)
        self._forget("opt")

    def _infill(self) -> Population:
        if self._asked is None:
            with self._in_real_coordinates():
                self._asked = asked = super()._infill()
            if self.variables.is_coded:
                X = repaired(self, self.variables, self.variables.snapped(asked.get("X")))
                asked.set("X", self.variables.decoded(X))
        return self._asked

    def _advance(self, infills: Any = None, **kwargs: Any) -> None:
        told = in_asked_order(self._asked, infills, self.variables)
        if told is not self._asked:
            told.set("V", self._asked.get("V"))  # type: ignore[union-attr]
        moved = self._as_particles(told)
        new, old = (Points.from_population(own, self._real) for own in (moved, self.pop))
        self.particles, self._asked = moved, None
        better = improves(new, old, self.random_state)
        self.pop[better] = moved[better]
        if self.elite.add(new):
            self._forget("opt")
        if self.adaptive:
            with self._in_real_coordinates():
                self._adapt()

    def result(self) -> Result:
        """As pymoo's, with `pop` in the problem's own variables."""
        result = super().result()
        if self.variables.is_coded:
            X = self.variables.decoded(self.pop.get("X"))
            result.pop = Population([one.copy() for one in self.pop]).set("X", X)
        return result

    def _social_best(self) -> Population:
        leaders = self.elite.points.X
        drawn = self.random_state.integers(len(leaders), size=len(self.pop))
        return Population.new(X=leaders[drawn])

    def _set_optimum(self) -> None:
        """The archive is already up to date, and `opt` is read from it."""

    @cached_property
    def opt(self) -> Population:
        return self.elite.result().population(self.variables)
