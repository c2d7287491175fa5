"""A study's folder: its plans, its runs, and which of those still hold."""

import json
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pymoo
from pymoo.core.problem import Problem

from pymoo_sparrow._cache import source_hash
from pymoo_sparrow._files import atomically
from pymoo_sparrow.study.fingerprint import fingerprint
from pymoo_sparrow.study.indicators import describe
from pymoo_sparrow.study.reevaluating import Witness
from pymoo_sparrow.study.runs import Key, Run, Terms, in_private

FORMAT, VERSION = "pymoo-sparrow study", 1
# A run's file may lack any of these, and its witness.
_OPTIONAL = ("clock", "summary", "is_reevaluated", "has_cheap_evaluations")


def _check_format(stored: dict[str, Any], path: Path) -> None:
    if stored.get("format") != FORMAT or stored.get("version") != VERSION:
        raise ValueError(
            f"{path.name} is not a study file of format version {VERSION}; "
            "if a later release wrote it, upgrade pymoo-sparrow"
        )


def load_plan(path: Path) -> dict[str, Any]:
    try:
        plan = dict(json.loads(path.read_text("utf-8")))
    except ValueError, TypeError, RecursionError:
        plan = {}
    if "version" in plan:
        _check_format(plan, path)
    if not {"version", "problems", "runs"} <= set(plan):
        raise ValueError(f"{path.name} is damaged; the same call of compare writes it again")
    return plan


def save_run(run: Run, path: Path, key: Key) -> None:
    head = {"format": FORMAT, "version": VERSION, "seconds": run.seconds}
    head |= dict(zip(("problem", "algorithm", "seed"), key, strict=True))
    witness = run.witness._asdict() if run.witness else {}
    with atomically(path) as draft:
        np.savez_compressed(
            draft,
            about=json.dumps(head | {name: getattr(run, name) for name in _OPTIONAL}),
            evaluations=run.evaluations,
            sizes=[len(F) for F in run.fronts],
            F=np.concatenate(run.fronts),
            X=run.X,
            **{f"witness_{name}": array for name, array in witness.items()},
        )


def load_run(path: Path) -> Run | None:
    """None if the file is absent or damaged, so that the run is made again."""
    try:
        with np.load(path, allow_pickle=False) as stored:
            head = json.loads(stored["about"].item())
            fronts = np.split(stored["F"], stored["sizes"].cumsum()[:-1])
            more = {name: head[name] for name in _OPTIONAL if name in head}
            if "witness_X" in stored:
                more["witness"] = Witness(*(stored[f"witness_{k}"] for k in Witness._fields))
            run = Run(stored["evaluations"].tolist(), fronts, stored["X"], head["seconds"], **more)
    except Exception:
        return None
    _check_format(head, path)
    return run


def _sound_runs(
    folder: Path, problem: Problem, settings: Mapping[Key, Any]
) -> tuple[dict[Key, Path], dict[Key, Run]]:
    """Each run's file, and the runs that are there.

    A file is named by all that can be hashed. If the problem gives other values all the same, the
    next edition of those names is tried, so that no run is overwritten.
    """
    identity, editions = fingerprint(problem), count()
    while True:
        edition = next(editions)
        files = {
            key: folder / "runs" / f"{fingerprint(identity, edition, own)}.npz"
            for key, own in settings.items()
        }
        runs = {key: run for key, path in files.items() if (run := load_run(path))}
        with in_private(problem, 0) as posed:
            if all(run.witness.holds_for(posed) for run in runs.values() if run.witness):
                return files, runs


def open_folder(
    folder: Path,
    problems: Mapping[str, Problem],
    algorithms: Mapping[str, Any],
    keys: Sequence[Key],
    terms: Terms,
) -> tuple[dict[str, Any], dict[Key, Path], dict[Key, Run]]:
    """Write the plan. Return what is known of each problem, each run's file, and the saved runs."""
    (folder / "runs").mkdir(parents=True, exist_ok=True)
    shared = fingerprint(terms, source_hash(), pymoo.__version__)
    of_algorithm = {name: fingerprint(algorithm) for name, algorithm in algorithms.items()}
    files, runs = dict[Key, Path](), dict[Key, Run]()
    for name, problem in problems.items():
        settings = {key: (of_algorithm[key[1]], key[2], shared) for key in keys if key[0] == name}
        own_files, own_runs = _sound_runs(folder, problem, settings)
        files, runs = files | own_files, runs | own_runs
    listed = [[*key, path.name] for key, path in files.items()]
    path = folder / f"study-{fingerprint(listed)}.json"
    try:
        known = load_plan(path)["problems"]
    except FileNotFoundError, ValueError:  # a damaged plan holds nothing that is not known here
        known = {}
    unchanged = {key[0] for key in runs} & set(known)
    frames = {
        name: known[name] if name in unchanged else describe(problem)
        for name, problem in problems.items()
    }
    plan = {"format": FORMAT, "version": VERSION, "problems": frames, "runs": listed}
    with atomically(path) as draft:
        draft.write_text(json.dumps(plan), "utf-8")
    return frames, files, runs
