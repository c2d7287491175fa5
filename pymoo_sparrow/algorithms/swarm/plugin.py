"""What every algorithm here owes pymoo: strict keywords, output, a first population, ask/tell."""

import inspect
from typing import Any

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.operators.sampling.rnd import FloatRandomSampling
from pymoo.util.display.multi import MultiObjectiveOutput
from pymoo.util.display.single import SingleObjectiveOutput

from pymoo_sparrow import _checks
from pymoo_sparrow._clock import refunding_compilation

_HOOKS = ("infill", "advance", "_infill", "_advance")


class Plugin(Algorithm):
    """An `Algorithm` that refuses what pymoo would let pass in silence."""

    output: Any
    termination: Any
    is_initialized: bool
    start_time: float | None

    def __init__(self, **kwargs: Any) -> None:
        constructors = [vars(cls).get("__init__") for cls in type(self).__mro__[:-1]]
        known = {name for init in constructors if init for name in _parameters(init)}
        _checks.keywords(type(self).__name__, kwargs, known)
        super().__init__(**kwargs)

    def setup(self, problem: Problem, **kwargs: Any) -> "Plugin":
        if self.is_initialized:
            raise RuntimeError(f"this {type(self).__name__} has already run; create a new one")
        if not isinstance(getattr(problem, "n_obj", None), int | np.integer):
            raise TypeError(f"problem must be a pymoo Problem, got {type(problem).__name__}")
        if self.output is None:
            self.output = SingleObjectiveOutput() if problem.n_obj == 1 else MultiObjectiveOutput()
        kwargs.setdefault("verbose", self.verbose)
        return super().setup(problem, **kwargs)

    def run(self) -> Any:
        def refund(seconds: float) -> None:
            if self.start_time is not None:
                self.start_time += seconds

        with refunding_compilation(refund):
            return super().run()

    def _needs_populations(self, owner: type) -> bool:
        """Whether anybody waits for `Population`s: an evaluator, an archive or a subclass."""
        evaluator, cls = self.evaluator, type(self)
        return (
            type(evaluator) is not Evaluator
            or evaluator.callback is not None
            or evaluator.evaluate_values_of != ["F", "G", "H"]
            or self.archive is not None
            or any(getattr(cls, hook) is not getattr(owner, hook) for hook in _HOOKS)
        )

    def _finish_generation(self) -> None:
        """The end of `Algorithm.advance`, for a generation made without `Population`s."""
        self._post_advance()
        if self.termination.has_terminated():
            self.finalize()

    def _forget(self, *views: str) -> None:
        """Drop cached `Population`s that the arrays behind them have outgrown."""
        for view in views:
            self.__dict__.pop(view, None)


def _parameters(function: Any) -> list[str]:
    code = inspect.unwrap(function).__code__
    return list(code.co_varnames[1 : code.co_argcount + code.co_kwonlyargcount])


def box(problem: Problem) -> tuple[np.ndarray, np.ndarray]:
    """The problem's bounds, infinite where it has none."""
    if getattr(problem, "vars", None) is not None or problem.n_var < 1:
        raise ValueError("the problem must have a fixed number of real variables (n_var >= 1)")
    lower = np.full(problem.n_var, -np.inf if problem.xl is None else problem.xl, dtype=float)
    upper = np.full(problem.n_var, np.inf if problem.xu is None else problem.xu, dtype=float)
    if not (lower <= upper).all():
        raise ValueError("the problem's bounds must have xl <= xu for every variable")
    return lower, upper


def first_population(algorithm: Algorithm, sampling: Any, fallback: Any = None) -> Population:
    """Sample, or copy a warm start; then clip and repair whatever is not yet evaluated.

    Without `sampling`, the problem's own `default_sampling` is used if it has one.
    """
    problem, random_state = algorithm.problem, algorithm.random_state
    lower, upper = box(problem)

    def draw(operator: Any, size: int) -> Population:
        if operator is None:
            if not np.isfinite(upper - lower).all():
                raise ValueError(
                    "the problem has no finite bounds to sample from: "
                    "set xl and xu, or pass sampling= an array of two or more starting points"
                )
            operator = getattr(problem, "default_sampling", fallback) or FloatRandomSampling()
        return operator(problem, size, random_state=random_state, algorithm=algorithm)

    if sampling is None or callable(sampling):
        pop = draw(sampling, algorithm.pop_size)
    elif isinstance(sampling, Population):
        pop = Population([one.copy() for one in sampling])
    else:
        pop = Population.new(X=np.atleast_2d(np.array(sampling, dtype=float)))
    X = pop.get("X").astype(float)
    if X.shape[1:] != (problem.n_var,) or not np.isfinite(X).all():
        raise ValueError(
            f"sampling must give finite points of shape (n, {problem.n_var}), got shape {X.shape}"
        )
    for one, x in zip(pop, X, strict=True):
        inside = x.clip(lower, upper)
        if not one.evaluated or (inside != x).any():
            one.reset(data=False)
            one.X = inside.astype(getattr(algorithm, "dtype", float))
    if len(pop) == 1:
        pop = Population.merge(pop, draw(None, algorithm.pop_size - 1))
    fresh = [k for k, one in enumerate(pop) if not one.evaluated]
    if fresh and algorithm.repair is not None:
        pop[fresh] = algorithm.repair(problem, pop[fresh], random_state=random_state)
    return pop


def in_asked_order(asked: Population | None, told: Population | None) -> Population:
    """Match told individuals to asked ones: by identity, or by position in the search space."""
    if asked is None:
        raise RuntimeError("tell() was called without ask()")
    if told is None or len(told) != len(asked):
        got = "none" if told is None else len(told)
        raise ValueError(f"tell() needs the {len(asked)} individuals from ask(), got {got}")
    if set(map(id, told)) == set(map(id, asked)):
        return asked
    by_position: dict[bytes, list[Any]] = {}
    for one in told:
        by_position.setdefault(np.asarray(one.X, dtype=float).tobytes(), []).append(one)
    try:
        return Population([by_position[one.X.astype(float).tobytes()].pop(0) for one in asked])
    except (KeyError, IndexError):
        raise ValueError("tell() got individuals that the last ask() did not give") from None
