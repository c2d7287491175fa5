"""Planning a study, and making the runs that it still lacks."""

import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.core.termination import Termination
from pymoo.termination import get_termination
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.termination.max_gen import MaximumGenerationTermination

from pymoo_sparrow import _checks
from pymoo_sparrow._progress import progress_bar
from pymoo_sparrow.study.folders import open_folder, save_run
from pymoo_sparrow.study.indicators import describe
from pymoo_sparrow.study.iohprofiler.problems import IOHProblem, is_of_ioh
from pymoo_sparrow.study.result import Study
from pymoo_sparrow.study.runs import Key, Run, Terms, run_once


def compare(
    problems: Any,
    algorithms: Any,
    termination: Any,
    seeds: int | Iterable[int] = 10,
    *,
    n_jobs: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    result_size: int | None = None,
    reevaluate: bool = True,
    progress: bool | None = None,
) -> Study:
    """Run every algorithm on every problem with every seed.

    Parameters
    ----------
    problems, algorithms
        One, a list, or a dict by name, of pymoo algorithms and of pymoo's or ioh's problems.
    termination
        A number of evaluations, or a pymoo termination. A run is judged as it stood at its last
        generation within that number. `("n_gen", n)` becomes n times the largest `pop_size`
        evaluations, so that budgets are equal. Other kinds apply as they are.
    seeds
        The seeds, or how many (from 0).
    n_jobs
        The number of runs at a time, as in joblib. The results do not depend on it.
    folder
        Where each finished run is saved. The same call later makes only the missing runs.
    result_size
        Thin each result to this many points by crowding, since hypervolume favours larger sets.
    reevaluate
        Judge results on a noisy problem by fresh evaluations. False takes each run's own values,
        which are its luckiest draws, as many papers do.
    progress
        Whether to show a bar; by default, if standard error is a terminal.

    Examples
    --------
    >>> from pymoo.problems import get_problem
    >>> from pymoo_sparrow import SSA, WOA
    >>> study = compare(get_problem("zdt1"), [SSA(), WOA()], ("n_eval", 600), seeds=2)
    >>> study.runs["n_eval"].tolist()
    [600, 600, 600, 600]
    """
    problems = _by_name("problems", problems, Problem, lambda problem: problem.name())
    algorithms = _by_name("algorithms", algorithms, Algorithm, lambda one: type(one).__name__)
    for name, algorithm in algorithms.items():
        if algorithm.problem is not None:
            raise ValueError(f"algorithm {name!r} is already set up; pass a fresh one")
    termination, budget = _equal_budget(termination, algorithms)
    if n_jobs is not None:
        _checks.jobs("n_jobs", n_jobs)
    listed = range(_checks.whole("seeds", seeds, 1)) if not isinstance(seeds, Iterable) else seeds
    seeds = [_checks.whole("a seed", seed, 0) for seed in listed]
    if not seeds or len(set(seeds)) < len(seeds):
        raise ValueError(f"seeds must be one or more different numbers, got {seeds}")
    if result_size is not None:
        _checks.whole("result_size", result_size, 1)

    terms = Terms(termination, budget, result_size, _checks.flag("reevaluate", reevaluate))

    keys = [(p, a, seed) for p in problems for a in algorithms for seed in seeds]
    runs: dict[Key, Run] = {}
    files: dict[Key, Path] = {}
    if folder is None:
        frames = {name: describe(problem) for name, problem in problems.items()}
    else:
        frames, files, runs = open_folder(Path(folder), problems, algorithms, keys, terms)

    missing = [key for key in keys if key not in runs]
    jobs = (
        delayed(_keyed_run)(key, problems[key[0]], algorithms[key[1]], terms) for key in missing
    )
    parallel = Parallel(n_jobs, return_as="generator_unordered", max_nbytes=None)
    with parallel, progress_bar(progress) as report:
        for n_done, (key, run) in enumerate(parallel(jobs), 1):
            report(f"runs: {n_done} of {len(missing)}", n_done / len(missing))
            runs[key] = run
            if files and not run.failure:
                save_run(run, files[key], key)
    if failures := [key for key in keys if runs[key].failure]:
        problem, algorithm, _ = failures[0]
        warnings.warn(
            f"{len(failures)} of {len(keys)} runs failed; the first was {algorithm} on {problem}: "
            f"{runs[failures[0]].failure}",
            stacklevel=2,
        )
    return Study(frames, {key: runs[key] for key in keys})


def _keyed_run(key: Key, problem: Any, algorithm: Any, terms: Terms) -> tuple[Key, Run]:
    return key, run_once(problem, algorithm, key[2], terms)


def _by_name(option: str, given: Any, kind: type, name_of: Callable[[Any], str]) -> dict[str, Any]:
    if isinstance(given, Mapping):
        names, members = list(map(str, given)), list(given.values())
    else:
        members = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        names = []
    members = [IOHProblem(one) if is_of_ioh(one) else one for one in members]
    for member in members:
        if not isinstance(member, kind):
            raise TypeError(
                f"{option} must be instances of pymoo's {kind.__name__}, got {member!r}"
            )
    names = names or [name_of(member) for member in members]
    if not names or len(set(names)) < len(names):
        raise ValueError(
            f"{option} must be one or more with different names (use a dict), got {names}"
        )
    return dict(zip(names, members, strict=True))


def _equal_budget(termination: Any, algorithms: dict[str, Algorithm]) -> tuple[Termination, float]:
    if isinstance(termination, Integral):
        termination = ("n_eval", termination)
    try:
        if not isinstance(termination, Termination):
            termination = get_termination(*termination)
    except Exception:
        raise ValueError(
            f"termination must be like ('n_eval', 3000) or a pymoo Termination, got {termination!r}"
        ) from None
    if isinstance(termination, MaximumGenerationTermination):
        sizes = [getattr(algorithm, "pop_size", None) or 0 for algorithm in algorithms.values()]
        if max(sizes) == 0:
            raise ValueError("no algorithm has a pop_size to turn generations into evaluations")
        termination = MaximumFunctionCallTermination(termination.n_max_gen * max(sizes))
    if isinstance(termination, MaximumFunctionCallTermination):
        return termination, _checks.number("evaluations", termination.n_max_evals, 1)
    return termination, math.inf
