"""One run of one algorithm on one problem, and its file."""

import copy
import json
import math
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.core.termination import Termination
from pymoo.optimize import minimize

from pymoo_sparrow._files import atomically
from pymoo_sparrow.algorithms.swarm.selection import thin

FORMAT, VERSION = "pymoo-sparrow study", 1
N_CHECKPOINTS = 40


class Run(NamedTuple):
    evaluations: list[int]  # at each checkpoint; the last is the result
    fronts: list[np.ndarray]  # F of the feasible optimum at each checkpoint
    X: np.ndarray  # of the result; empty unless the variables are numbers
    seconds: float
    failure: str = ""


def failed(reason: str) -> Run:
    return Run([], [], np.empty(0), math.nan, reason)


class _Recorder:
    """Notes the optimum now and then, and never past the budget."""

    def __init__(self, budget: float, result_size: int | None, own_callback: Any) -> None:
        self.budget, self.result_size, self.own_callback = budget, result_size, own_callback
        self.evaluations: list[int] = []
        self.fronts: list[np.ndarray] = []
        self.X = np.empty(0)
        self.seconds = 0.0
        self._last = self._longest_step = 0

    def __call__(self, algorithm: Algorithm) -> None:
        self.own_callback(algorithm)
        spent = algorithm.evaluator.n_eval
        self._longest_step, self._last = max(self._longest_step, spent - self._last), spent
        noted = self.evaluations[-1] if self.evaluations else -math.inf
        gap = self.budget / N_CHECKPOINTS if self.budget < math.inf else spent / 8
        ending = (
            algorithm.termination.has_terminated() or spent + 2 * self._longest_step > self.budget
        )
        if spent <= self.budget and (ending or spent >= noted + gap):
            start = time.perf_counter()
            self._note(algorithm, spent)
            self.seconds += time.perf_counter() - start

    def _note(self, algorithm: Algorithm, spent: int) -> None:
        best = [] if algorithm.opt is None else [one for one in algorithm.opt if one.feas]
        F = np.array([one.F for one in best], float).reshape(len(best), algorithm.problem.n_obj)
        rows = np.flatnonzero(np.isfinite(F).all(axis=1))
        if self.result_size is not None and len(rows) > self.result_size:
            rows = rows[thin(F[rows], self.result_size)]
        if self.evaluations[-1:] == [spent]:
            del self.evaluations[-1], self.fronts[-1]
        self.evaluations.append(int(spent))
        self.fronts.append(F[rows])
        X = np.array([best[row].X for row in rows])
        self.X = X if X.dtype != object else np.empty(0)


def run_once(
    problem: Problem,
    algorithm: Algorithm,
    termination: Termination,
    seed: int,
    budget: float,
    result_size: int | None,
) -> Run:
    global_state = np.random.get_state()
    np.random.seed(seed % 2**32)  # for problems and operators that draw from the global generator
    try:
        problem, algorithm = _private_copy(problem), copy.deepcopy(algorithm)
        recorder = _Recorder(budget, result_size, algorithm.callback)
        options = {"seed": seed, "callback": recorder, "copy_algorithm": False}
        seconds = minimize(problem, algorithm, termination, **options).exec_time
    except Exception as error:
        return failed(f"{type(error).__name__}: {error}")
    finally:
        np.random.set_state(global_state)
    if not recorder.evaluations:
        return failed(f"its first generation takes more than the {budget:g} evaluations allowed")
    return Run(recorder.evaluations, recorder.fronts, recorder.X, seconds - recorder.seconds)


def _private_copy(problem: Problem) -> Problem:
    """So that no run sees what an earlier one left in the problem, however they are scheduled."""
    shared = ["elementwise_runner", *(getattr(problem, "exclude_from_serialization", None) or ())]
    kept = {name: getattr(problem, name) for name in shared if hasattr(problem, name)}
    try:
        duplicate = copy.deepcopy(problem, {id(value): value for value in kept.values()})
    except TypeError:  # it holds something that cannot be copied
        return problem
    vars(duplicate).update(kept)
    return duplicate


def check_format(stored: dict[str, Any], path: Path) -> None:
    if stored.get("format") != FORMAT or stored.get("version") != VERSION:
        raise ValueError(
            f"{path.name} is not a study file of format version {VERSION}; "
            "if a later release wrote it, upgrade pymoo-sparrow"
        )


def load_plan(path: Path) -> dict[str, Any]:
    try:
        plan = dict(json.loads(path.read_text("utf-8")))
    except (ValueError, TypeError, RecursionError):
        plan = {}
    if "version" in plan:
        check_format(plan, path)
    if not {"version", "problems", "runs"} <= set(plan):
        raise ValueError(f"{path.name} is damaged; the same call of compare writes it again")
    return plan


def save_run(run: Run, path: Path, about: dict[str, Any]) -> None:
    head = {"format": FORMAT, "version": VERSION, **about, "seconds": run.seconds}
    with atomically(path) as draft:
        np.savez_compressed(
            draft,
            about=json.dumps(head),
            evaluations=run.evaluations,
            sizes=[len(F) for F in run.fronts],
            F=np.concatenate(run.fronts),
            X=run.X,
        )


def load_run(path: Path) -> Run | None:
    """None if the file is absent or damaged, so that the run is made again."""
    try:
        with np.load(path, allow_pickle=False) as stored:
            head = json.loads(stored["about"].item())
            fronts = np.split(stored["F"], stored["sizes"].cumsum()[:-1])
            run = Run(stored["evaluations"].tolist(), fronts, stored["X"], head["seconds"])
    except Exception:
        return None
    check_format(head, path)
    return run
