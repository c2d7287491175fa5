"""What every algorithm here owes pymoo: strict keywords, output, a first population, ask/tell."""

import inspect
from typing import Any, ClassVar

import numpy as np
from pymoo.constraints.adaptive import AdaptiveConstraintHandling
from pymoo.core.algorithm import Algorithm
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.variable import Integer, Real
from pymoo.operators.sampling.rnd import FloatRandomSampling
from pymoo.util.display.multi import MultiObjectiveOutput
from pymoo.util.display.single import SingleObjectiveOutput

from pymoo_sparrow import _checks
from pymoo_sparrow._clock import refunding_compilation
from pymoo_sparrow.algorithms.swarm.variables import Variables

_HOOKS = ("infill", "advance", "_infill", "_advance")


class Plugin(Algorithm):
    """An `Algorithm` that refuses what pymoo would let pass in silence."""

    #: The options that are worth tuning, with their ranges. A subclass's add to these.
    tunable: ClassVar[dict[str, tuple[float, float]]] = {"pop_size": (10, 100)}

    output: Any
    problem: Any
    termination: Any
    is_initialized: bool
    start_time: float | None

    def __init__(self, **kwargs: Any) -> None:
        constructors = [vars(cls).get("__init__") for cls in type(self).__mro__[:-1]]
        known = {name for init in constructors if init for name in _parameters(init)}
        _checks.keywords(type(self).__name__, kwargs, known)
        super().__init__(**kwargs)
        #: For pymoo's `HyperparameterProblem`. One that is given a value overrides its option.
        self.hyperparameters = {
            name: (Integer if isinstance(bounds[0], int) else Real)(bounds=bounds)
            for cls in reversed(type(self).__mro__)
            for name, bounds in vars(cls).get("tunable", {}).items()
        }

    def setup(self, problem: Problem, **kwargs: Any) -> Plugin:
        if self.is_initialized:
            raise RuntimeError(f"this {type(self).__name__} has already run; create a new one")
        if not isinstance(getattr(problem, "n_obj", None), int | np.integer):
            raise TypeError(f"problem must be a pymoo Problem, got {type(problem).__name__}")
        if self.output is None:
            self.output = SingleObjectiveOutput() if problem.n_obj == 1 else MultiObjectiveOutput()
        kwargs.setdefault("verbose", self.verbose)
        for name, variable in self.hyperparameters.items():
            if variable.value is not None:
                setattr(self, name, variable.vtype(variable.value))
        super().setup(problem, **kwargs)
        # This wrapper's `_setup` does not call the wrapped one.
        if isinstance(self, AdaptiveConstraintHandling):
            type(self.__super__)._setup(self, problem, **kwargs)
        return self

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


def first_population(algorithm: Any, variables: Variables, fallback: Any = None) -> Population:
    """Sample, or copy a warm start; then clip, round and repair whatever is not yet evaluated.

    Without `sampling`, the problem's own `default_sampling` is used if it has one.
    """
    problem, random_state, sampling = algorithm.problem, algorithm.random_state, algorithm.sampling

    def draw(operator: Any, size: int) -> Population:
        if operator is None:
            if not np.isfinite(variables.upper - variables.lower).all():
                raise ValueError(
                    "the problem has no finite bounds to sample from: "
                    "set xl and xu, or pass sampling= an array of two or more starting points"
                )
            if variables.is_coded and not hasattr(problem, "default_sampling"):
                return Population.new(X=variables.decoded(variables.sample(size, random_state)))
            operator = getattr(problem, "default_sampling", fallback) or FloatRandomSampling()
        return operator(problem, size, random_state=random_state, algorithm=algorithm)

    if sampling is None or callable(sampling):
        pop = draw(sampling, algorithm.pop_size)
    elif isinstance(sampling, Population):
        pop = Population([one.copy() for one in sampling])
    else:
        pop = Population.new(X=np.array(sampling, ndmin=1 if variables.names else 2))
    X = variables.encoded(pop.get("X"))
    if X.shape[1:] != (problem.n_var,) or not np.isfinite(X).all():
        raise ValueError(
            f"sampling must give finite points of shape (n, {problem.n_var}), got shape {X.shape}"
        )
    inside = variables.snapped(X.clip(variables.lower, variables.upper))
    for one, is_moved, x in zip(
        pop, (inside != X).any(axis=1), variables.decoded(inside), strict=True
    ):
        if not one.evaluated or is_moved:
            one.reset(data=False)
            one.X = x
    if len(pop) == 1:
        pop = Population.merge(pop, draw(None, algorithm.pop_size - 1))
    fresh = [k for k, one in enumerate(pop) if not one.evaluated]
    if fresh and algorithm.repair is not None:
        X = repaired(algorithm, variables, variables.encoded(pop[fresh].get("X")))
        pop[fresh].set("X", variables.decoded(X))
    return pop


def repaired(algorithm: Any, variables: Variables, X: np.ndarray) -> np.ndarray:
    """The repair gets points as the problem does. It may make real variables whole."""
    trials = Population.new(X=variables.decoded(X) if variables.is_coded else X)
    X = algorithm.repair(algorithm.problem, trials, random_state=algorithm.random_state).get("X")
    if not variables.is_coded:
        variables.dtype = X.dtype
    return variables.snapped(variables.encoded(X))


def in_asked_order(
    asked: Population | None, told: Population | None, variables: Variables
) -> Population:
    """Match told individuals to asked ones: by identity, or by position in the search space."""
    if asked is None:
        raise RuntimeError("tell() was called without ask()")
    if told is None or len(told) != len(asked):
        got = "none" if told is None else len(told)
        raise ValueError(f"tell() needs the {len(asked)} individuals from ask(), got {got}")
    if set(map(id, told)) == set(map(id, asked)):
        return asked
    by_position: dict[bytes, list[Any]] = {}
    for one, x in zip(told, variables.encoded(told.get("X")), strict=True):
        by_position.setdefault(x.tobytes(), []).append(one)
    try:
        return Population(
            [by_position[x.tobytes()].pop(0) for x in variables.encoded(asked.get("X"))]
        )
    except KeyError, IndexError:
        raise ValueError("tell() got individuals that the last ask() did not give") from None
