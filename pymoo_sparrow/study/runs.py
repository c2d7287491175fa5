"""One run of one algorithm on one problem."""

import copy
import math
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.core.termination import Termination
from pymoo.optimize import minimize

from pymoo_sparrow._clock import refunding_compilation
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.selection import thin
from pymoo_sparrow.algorithms.swarm.spreading import FEW_OBJECTIVES
from pymoo_sparrow.study.reevaluating import Witness, fresh_values

Key = tuple[str, str, int]  # problem, algorithm, seed


class Run(NamedTuple):
    evaluations: list[int]  # at each checkpoint; the last is the result
    fronts: list[np.ndarray]  # F of the feasible optimum at each checkpoint
    X: np.ndarray  # of the result; empty unless the variables are numbers
    seconds: float
    failure: str = ""
    clock: Sequence[float] = ()  # the seconds at each checkpoint
    summary: Mapping[str, float] = {}  # the problem's own figures for the result
    is_reevaluated: bool = False
    has_cheap_evaluations: bool = False
    witness: Witness | None = None


class Terms(NamedTuple):
    """What all the runs of a study share."""

    termination: Termination
    budget: float
    result_size: int | None
    reevaluate: bool


def failed(reason: str) -> Run:
    return Run([], [], np.empty(0), math.nan, reason)


class _Checkpoint(NamedTuple):
    spent: int
    seconds: float
    X: np.ndarray
    F: np.ndarray


class _Recorder:
    """Notes the optimum now and then, and never past the budget. Its clock stops meanwhile."""

    def __init__(self, terms: Terms, own_callback: Any) -> None:
        self.terms, self.own_callback = terms, own_callback
        self.checkpoints: list[_Checkpoint] = []
        self.first_points: list[Any] = []
        self._last = self._longest_step = 0
        self._start = time.perf_counter()

    def refund(self, seconds: float) -> None:
        self._start += seconds

    @property
    def seconds(self) -> float:
        return time.perf_counter() - self._start

    def _gap(self, spent: int, n_obj: int) -> float:
        """Checkpoints are dense early on, and few where each one is costly to measure."""
        if n_obj == 1:
            return spent / 50
        return spent / 3 if n_obj > FEW_OBJECTIVES else min(spent / 8, self.terms.budget / 30)

    def __call__(self, algorithm: Algorithm) -> None:
        self.own_callback(algorithm)
        spent, budget = algorithm.evaluator.n_eval, self.terms.budget
        self._longest_step, self._last = max(self._longest_step, spent - self._last), spent
        noted = self.checkpoints[-1].spent if self.checkpoints else -math.inf
        ending = algorithm.termination.has_terminated() or spent + 2 * self._longest_step > budget
        if spent <= budget and (
            ending or spent >= noted + self._gap(spent, algorithm.problem.n_obj)
        ):
            seconds = self.seconds
            if not self.checkpoints and algorithm.pop is not None:
                self.first_points = [copy.copy(one.X) for one in algorithm.pop[-2:]]
            self.checkpoints[len(self.checkpoints) - (noted == spent) :] = [
                _Checkpoint(int(spent), seconds, *self._optimum(algorithm))
            ]
            self._start = time.perf_counter() - seconds

    def _optimum(self, algorithm: Algorithm) -> tuple[np.ndarray, np.ndarray]:
        if isinstance(algorithm, Swarm):  # building its `opt` would take longer than the run
            points = algorithm.elite.result()
            X, F = algorithm.variables.decoded(points.X)[points.cv <= 0], points.F[points.cv <= 0]
        else:
            best = [] if algorithm.opt is None else [one for one in algorithm.opt if one.feas]
            X = np.array([one.X for one in best])
            F = np.array([one.F for one in best], float).reshape(len(best), algorithm.problem.n_obj)
        rows, size = np.flatnonzero(np.isfinite(F).all(axis=1)), self.terms.result_size
        if size is not None and len(rows) > size:
            rows = rows[thin(F[rows], size)]
        return X[rows], F[rows]


@contextmanager
def in_private(problem: Problem, seed: int) -> Iterator[Problem]:
    """So that no run sees what an earlier one left in the problem, however they are scheduled."""
    shared = ["elementwise_runner", *(getattr(problem, "exclude_from_serialization", None) or ())]
    kept = {name: getattr(problem, name) for name in shared if hasattr(problem, name)}
    try:
        problem = copy.deepcopy(problem, {id(value): value for value in kept.values()})
        vars(problem).update(kept)
    except TypeError:  # it holds something that cannot be copied
        pass
    global_state = np.random.get_state()
    np.random.seed(seed % 2**32)  # for problems and operators that draw from the global generator
    try:
        yield problem
    finally:
        np.random.set_state(global_state)


def run_once(problem: Problem, algorithm: Algorithm, seed: int, terms: Terms) -> Run:
    try:
        with in_private(problem, seed) as problem:
            algorithm = copy.deepcopy(algorithm)
            recorder = _Recorder(terms, algorithm.callback)
            options = {"seed": seed, "callback": recorder, "copy_algorithm": False}
            with refunding_compilation(recorder.refund):
                minimize(problem, algorithm, terms.termination, **options)
            if not recorder.checkpoints:
                allowed = f"{terms.budget:g} evaluations allowed"
                return failed(f"its first generation takes more than the {allowed}")
            return _judged(problem, algorithm, recorder)
    except Exception as error:
        return failed(f"{type(error).__name__}: {error}")


def _witness(problem: Problem, points: list[Any]) -> Witness | None:
    try:
        return Witness.of(problem, np.array(points))
    except Exception:  # some problems can be evaluated only by a running algorithm
        return None


def _judged(problem: Problem, algorithm: Algorithm, recorder: _Recorder) -> Run:
    evaluations, clock, points, fronts = map(list, zip(*recorder.checkpoints, strict=True))
    X = points[-1]
    witness = _witness(problem, [*recorder.first_points, *X[:1]])
    is_noisy = witness is not None and (
        witness.is_noisy or any(map(witness.belies, fronts[-1][:1]))
    )
    is_reevaluated = recorder.terms.reevaluate and is_noisy
    if is_reevaluated:
        fronts = fresh_values(problem, algorithm, points)
        X = X[np.isfinite(fronts[-1]).all(axis=1)]
        fronts = [F[np.isfinite(F).all(axis=1)] for F in fronts]
    return Run(
        evaluations,
        fronts,
        X if X.dtype != object else np.empty(0),
        clock[-1],
        clock=clock,
        summary=problem.study_summary(X) if hasattr(problem, "study_summary") else {},
        is_reevaluated=is_reevaluated,
        has_cheap_evaluations=getattr(algorithm, "has_cheap_evaluations", False),
        witness=witness if witness and witness.X.dtype != object else None,
    )
