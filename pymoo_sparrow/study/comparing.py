"""Planning a study, and making the runs that it still lacks."""

import json
import math
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral
from pathlib import Path
from typing import Any

import pymoo
from joblib import Parallel, delayed
from pymoo.core.algorithm import Algorithm
from pymoo.core.problem import Problem
from pymoo.core.termination import Termination
from pymoo.termination import get_termination
from pymoo.termination.max_eval import MaximumFunctionCallTermination
from pymoo.termination.max_gen import MaximumGenerationTermination

from pymoo_sparrow import __version__, _checks
from pymoo_sparrow._files import atomically
from pymoo_sparrow._progress import progress_bar
from pymoo_sparrow.study.fingerprint import fingerprint
from pymoo_sparrow.study.indicators import describe
from pymoo_sparrow.study.result import Key, Study
from pymoo_sparrow.study.runs import FORMAT, VERSION, Run, load_plan, load_run, run_once, save_run


def compare(
    problems: Any,
    algorithms: Any,
    termination: Any,
    seeds: int | Iterable[int] = 10,
    *,
    n_jobs: int | None = None,
    folder: str | os.PathLike[str] | None = None,
    result_size: int | None = None,
    progress: bool | None = None,
) -> Study:
    """Run every algorithm on every problem with every seed.

    Parameters
    ----------
    problems, algorithms
        One, a list, or a dict by name, of pymoo problems and of algorithms.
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

    keys = [(p, a, seed) for p in problems for a in algorithms for seed in seeds]
    runs: dict[Key, Run] = {}
    files: dict[Key, Path] = {}
    if folder is None:
        frames = {name: describe(problem) for name, problem in problems.items()}
    else:
        settings = fingerprint(termination, result_size, __version__, pymoo.__version__)
        frames, files = _open_folder(Path(folder), problems, algorithms, keys, settings)
        runs = {key: run for key in keys if (run := load_run(files[key]))}

    missing = [key for key in keys if key not in runs]
    jobs = (
        delayed(_keyed_run)(
            key, problems[key[0]], algorithms[key[1]], termination, budget, result_size
        )
        for key in missing
    )
    parallel = Parallel(n_jobs, return_as="generator_unordered", max_nbytes=None)
    with parallel, progress_bar(progress) as report:
        for n_done, (key, run) in enumerate(parallel(jobs), 1):
            report(f"runs: {n_done} of {len(missing)}", n_done / len(missing))
            runs[key] = run
            if files and not run.failure:
                save_run(
                    run, files[key], dict(zip(("problem", "algorithm", "seed"), key, strict=True))
                )
    if failures := [key for key in keys if runs[key].failure]:
        problem, algorithm, _ = failures[0]
        warnings.warn(
            f"{len(failures)} of {len(keys)} runs failed; the first was {algorithm} on {problem}: "
            f"{runs[failures[0]].failure}",
            stacklevel=2,
        )
    return Study(frames, {key: runs[key] for key in keys})


def _keyed_run(
    key: Key, problem: Any, algorithm: Any, termination: Any, *limits: Any
) -> tuple[Key, Run]:
    return key, run_once(problem, algorithm, termination, key[2], *limits)


def _by_name(option: str, given: Any, kind: type, name_of: Callable[[Any], str]) -> dict[str, Any]:
    if isinstance(given, Mapping):
        names, members = list(map(str, given)), list(given.values())
    else:
        members = (
            list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        )
        names = []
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


def _open_folder(
    folder: Path,
    problems: dict[str, Any],
    algorithms: dict[str, Any],
    keys: list[Key],
    settings: str,
) -> tuple[dict[str, Any], dict[Key, Path]]:
    """Write the plan. A run's file is named by all its settings, so no other can stand in."""
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    of_problem = {name: fingerprint(problem) for name, problem in problems.items()}
    of_algorithm = {name: fingerprint(algorithm) for name, algorithm in algorithms.items()}
    names = {
        k: f"{fingerprint(of_problem[k[0]], of_algorithm[k[1]], k[2], settings)}.npz" for k in keys
    }
    path = folder / f"study-{fingerprint(list(names.items()))}.json"
    try:
        frames = load_plan(path)["problems"]
    except (FileNotFoundError, ValueError):  # a damaged plan holds nothing that is not known here
        frames = {name: describe(problem) for name, problem in problems.items()}
    plan = {"format": FORMAT, "version": VERSION, "problems": frames}
    plan["runs"] = [[*key, name] for key, name in names.items()]
    with atomically(path) as draft:
        draft.write_text(json.dumps(plan), "utf-8")
    return frames, {key: folder / "runs" / name for key, name in names.items()}
