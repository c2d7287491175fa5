"""InvariantSSA against the best of pymoo's algorithms, in each family of problems."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pymoo.algorithms.moo.ctaea import CTAEA
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.moo.nsga3 import NSGA3
from pymoo.algorithms.moo.rvea import RVEA
from pymoo.algorithms.moo.sms import SMSEMOA
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.ga import GA
from pymoo.algorithms.soo.nonconvex.isres import ISRES
from pymoo.core.mixed import MixedVariableGA
from pymoo.core.problem import Problem
from pymoo.operators.crossover.sbx import SBX
from pymoo.operators.mutation.pm import PM
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.operators.sampling.rnd import IntegerRandomSampling
from pymoo.util.ref_dirs import get_reference_directions
from scipy.stats import mannwhitneyu

from experiments.common import Bench
from problems.families import Mixed, Noisy, Shifted, many_objectives, of_pymoo
from pymoo_sparrow import InvariantSSA, Study, compare

OURS, SEEDS = "InvariantSSA", 11
_SOLVED = 1e-8  # values that differ by less are the same


def _directions(n_obj: int) -> np.ndarray:
    """About a hundred, in two layers where one would lie all on the rim."""
    layers = {2: [99], 3: [12], 5: [4, 2], 6: [3, 2], 8: [2, 2], 10: [2, 2]}[n_obj]
    return np.vstack([
        get_reference_directions("das-dennis", n_obj, n_partitions=n, scaling=0.5**k)
        for k, n in enumerate(layers)
    ])  # fmt: skip


def _integer_ga(_: Problem) -> GA:
    rounding = {"vtype": float, "repair": RoundingRepair()}
    crossover, mutation = SBX(prob=1.0, eta=3.0, **rounding), PM(prob=1.0, eta=3.0, **rounding)
    return GA(30, sampling=IntegerRandomSampling(), crossover=crossover, mutation=mutation)


RIVALS: dict[str, Callable[[Problem], Any]] = {
    "NSGA-II": lambda _: NSGA2(100),
    "NSGA-II of 20": lambda _: NSGA2(20),
    "SMS-EMOA of 20": lambda _: SMSEMOA(20),
    "NSGA-III": lambda problem: NSGA3(_directions(problem.n_obj)),
    "RVEA": lambda problem: RVEA(_directions(problem.n_obj)),
    "C-TAEA": lambda problem: CTAEA(_directions(problem.n_obj)),
    "DE": lambda _: DE(pop_size=30),
    "CMA-ES": lambda _: CMAES(sigma=0.2, restarts=9),
    "ISRES": lambda _: ISRES(),
    "GA": _integer_ga,
    "MixedVariableGA": lambda _: MixedVariableGA(pop_size=30),
}


class Family(NamedTuple):
    problems: dict[str, Problem]
    budget: int
    rivals: list[str]


def families(tuning: bool) -> dict[str, Family]:
    """InvariantSSA was designed on the `tuning` ones, and on other seeds."""

    def either(designed: Any, held_out: Any) -> Any:
        return designed if tuning else held_out

    def shifted(names: str, n_var: int, **options: Any) -> dict[str, Problem]:
        return {f"{x} {n_var}": Shifted(x, n_var, either(100, 1), **options) for x in names.split()}

    def named(stem: str, numbers: Any, *args: Any, **options: Any) -> dict[str, Problem]:
        return {f"{stem}{k}": of_pymoo(f"{stem}{k}", *args, **options) for k in numbers}

    many = either(
        [("dtlz1", 6), ("dtlz2", 6), ("dtlz3", 6), ("wfg4", 6), ("wfg7", 6), ("dtlz2", 10)],
        [("dtlz1", 5), ("dtlz2", 8), ("dtlz4", 10), ("wfg4", 5), ("wfg5", 8), ("wfg9", 10)],
    )
    noises = either(
        [("sphere", 1, 0), ("ellipsoid", 0, 0.3), ("rosenbrock", 1, 0), ("rastrigin", 3, 0)],
        [("sphere", 2, 0), ("ridge", 0.5, 0.1), ("ellipsoid", 5, 0), ("ackley", 0.3, 0)],
    )
    usual = either(
        "sphere ellipsoid rosenbrock rastrigin ackley", "ridge peak rosenbrock rastrigin griewank"
    )
    of_fronts, of_one = ["NSGA-II", "C-TAEA"], ["DE", "CMA-ES"]
    return {
        "MW": Family(
            named("mw", either((1, 2, 3, 5, 9), (1, 2, 3, 6, 7, 10, 11, 13)), n_var=either(12, 15)),
            10_000,
            of_fronts,
        ),
        "CTP": Family(
            named("ctp", either((2, 6), (3, 7, 8)), n_var=either(4, 6), option="multimodal"),
            10_000,
            of_fronts[:1],
        ),
        "DAS-CMOP": Family(
            named("dascmop", either((1, 5), (2, 4, 6)), either(5, 8)), 10_000, of_fronts[:1]
        ),
        "G": Family(
            named("g", either((1, 3, 5, 7, 11, 15), (2, 4, 6, 9, 10, 13, 14))),
            10_000,
            ["DE", "ISRES"],
        ),
        "many objectives": Family(
            {f"{x} {m}": many_objectives(x, m) for x, m in many}, 10_000, ["NSGA-III", "RVEA"]
        ),
        "200 evaluations": Family(shifted(usual, either(6, 8)), 200, of_one),
        "200 evaluations of a front": Family(
            named("zdt", either((1, 4), (2, 3)), n_var=either(6, 8)),
            200,
            ["NSGA-II of 20", "SMS-EMOA of 20"],
        ),
        "integers": Family(shifted(usual, either(12, 16), steps=4), 3000, ["GA", *of_one]),
        "many variables": Family(
            shifted(usual, either(120, 100)) | shifted("ellipsoid", either(180, 200)),
            10_000,
            of_one,
        ),
        "noise": Family(
            {x: Noisy(x, either(6, 8), either(100, 1), *size) for x, *size in noises}, 4000, of_one
        ),
        "mixed variables": Family(
            {x: Mixed(x, either(3, 4), either(100, 1)) for x in usual.split()[:4]},
            2000,
            ["MixedVariableGA"],
        ),
    }


def _losses(study: Study, name: str, problem: Problem) -> pd.DataFrame:
    """By seed and algorithm; lower is better. Noise is taken off what each run returns."""
    values = study.values(name)
    if isinstance(problem, Noisy):
        for algorithm in values:
            points = [study.result(name, algorithm, seed)[0][:1] for seed in values.index]
            values[algorithm] = problem.true_values(np.vstack(points))
    return (values * (1 if problem.n_obj == 1 else -1) / _SOLVED).round().fillna(np.inf) * _SOLVED


def _judged(study: Study, name: str, problem: Problem) -> dict[str, Any]:
    """Against the rival with the best median, by a two-sided rank-sum test at 5%."""
    losses, runs = _losses(study, name, problem), study.runs.groupby("algorithm")
    rivals = losses.drop(columns=OURS)
    rival = min(rivals, key=lambda one: (rivals[one].median(), rivals[one].min()))
    test = mannwhitneyu(losses[OURS], losses[rival])
    is_ahead = test.statistic < len(losses) ** 2 / 2
    feasible = runs["n_points"].agg(np.count_nonzero)
    return {
        "problem": name,
        "rival": rival,
        "outcome": ("wins" if is_ahead else "losses") if test.pvalue < 0.05 else "ties",
        "ours": losses[OURS].median(),
        "theirs": losses[rival].median(),
        "feasible runs": feasible[OURS],
        "any rival's": feasible.drop(OURS).max(),
    }


def main() -> None:
    bench = Bench("families", __doc__, runs={"help": "a folder that keeps the runs"})
    rows = []
    for n_obj in (2, 5):  # compile
        compare(many_objectives("dtlz2", n_obj), InvariantSSA(archive_size=10), 2000, 1)
    for title, (problems, budget, rivals) in families(tuning=False).items():
        for name, problem in list(problems.items())[: 1 if bench.quick else None]:
            algorithms = {OURS: InvariantSSA()} | {one: RIVALS[one](problem) for one in rivals}
            effort = (min(budget, 400), 2) if bench.quick else (budget, SEEDS)
            options = {"n_jobs": 1 if bench.quick else -1, "folder": bench.options.runs}
            study = compare({name: problem}, algorithms, *effort, result_size=100, **options)
            row = {"family": title, **_judged(study, name, problem)}
            # Timed apart, with nothing else running: the study's runs share the processor.
            pair = {one: algorithms[one] for one in (OURS, row["rival"])}
            ours, theirs = compare(problem, pair, effort[0], 1, progress=False).runs["seconds"]
            rows.append(row | {"times faster": theirs / ours})
    table = pd.DataFrame(rows)
    bench.show("By problem: the median value, or hypervolume negated", table)
    summary = pd.crosstab(table["family"], table["outcome"]).reindex(
        index=table["family"].unique(), columns=["wins", "ties", "losses"], fill_value=0
    )
    speeds = table.groupby("family")["times faster"]
    summary = summary.assign(**{"times faster": speeds.median(), "at least": speeds.min()})
    bench.show("By family", summary)


if __name__ == "__main__":
    main()
