"""InvariantSSA and ModularPSO on BBOB, and InvariantSSA beside NSGA-II on WFG and DTLZ."""

from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.cmaes import CMAES
from pymoo.algorithms.soo.nonconvex.de import DE
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.problems import get_problem

from experiments.common import Bench, timed
from pymoo_sparrow import AWSSA, InvariantSSA, IOHProblem, ModularPSO, compare
from pymoo_sparrow.study.targets import GAPS

# InvariantSSA was designed on BBOB instances 101-103, and on WFG and DTLZ with 12 variables
# (DTLZ1: 7) and seeds 100-101. Nothing below uses those.
INSTANCES = (1, 2)
WFG_VARIABLES, DTLZ_VARIABLES = 16, 10


def _by_pycma(function: Any, start: np.ndarray, budget: int) -> None:
    import cma

    options = {"maxfevals": budget, "bounds": [-5, 5], "seed": 1, "verbose": -9, "verb_log": 0}
    cma.fmin2(function, start, 2.0, options, restarts=9)


def _by_modcma(function: Any, start: np.ndarray, budget: int) -> None:
    import modcma

    np.random.seed(1)
    modcma.fmin(function, start, 2.0, budget)


def _outside_pymoo(search: Any, problem: IOHProblem, budget: int) -> dict[str, float]:
    values = []

    def function(x: np.ndarray) -> float:
        values.append(problem.function(np.ravel(x)))
        return values[-1]

    start = np.random.default_rng(1).uniform(-4, 4, problem.n_var)
    seconds = timed(search, function, start, budget)[1]
    return {"gap": np.nanmin(values[:budget]) - problem.pareto_front().min(), "seconds": seconds}


def bbob(bench: Bench, n_jobs: int) -> None:
    algorithms = {
        "InvariantSSA": InvariantSSA(),
        "ModularPSO": ModularPSO(),
        "AWSSA": AWSSA(),
        "PSO": PSO(),
        "DE": DE(pop_size=30),
        "CMA-ES with restarts": CMAES(sigma=0.2, restarts=9),
    }
    columns = {}
    for n_var, instances in [(10, INSTANCES), (30, INSTANCES[:1])][: 1 if bench.quick else 2]:
        posed = [
            IOHProblem.named(f"bbob{f}", n_var, i)
            for f in range(1, 2 if bench.quick else 25)
            for i in instances
        ]
        budget = 200 if bench.quick else 10_000
        runs = compare(posed, algorithms, budget, [1], n_jobs=n_jobs).runs
        for name, search in {"pycma": _by_pycma, "modcma": _by_modcma}.items():
            own = Parallel(n_jobs)(delayed(_outside_pymoo)(search, one, budget) for one in posed)
            runs = pd.concat([runs, pd.DataFrame(own).assign(algorithm=name)])
        shares = (runs[["gap"]].to_numpy() <= GAPS).mean(axis=1)
        by_algorithm = runs.assign(share=shares).groupby("algorithm", sort=False)
        columns[f"{n_var} variables"] = by_algorithm["share"].mean()
        columns[f"seconds a run ({n_var})"] = by_algorithm["seconds"].median()
    bench.show("BBOB: share of the 51 targets reached in 10,000 evaluations", columns)


def three_objectives(bench: Bench, n_jobs: int) -> None:
    posed = {
        f"dtlz{k}": get_problem(f"dtlz{k}", n_var=DTLZ_VARIABLES, n_obj=3) for k in range(1, 5)
    }
    for k in range(1, 1 if bench.quick else 10):
        problem = posed[f"wfg{k}"] = get_problem(f"wfg{k}", n_var=WFG_VARIABLES, n_obj=3)
        # Only the scale is needed here, so the corners stand in for a sampled front.
        problem.cache = {"pareto_front": np.diag([2.0, 4.0, 6.0])}
    algorithms = {
        "InvariantSSA": InvariantSSA(pop_size=100, archive_size=100),
        "NSGA-II": NSGA2(100),
    }
    algorithms["with defaults"] = InvariantSSA()
    budget, seeds = (200, 1) if bench.quick else (20_000, 3)
    runs = compare(posed, algorithms, budget, seeds, n_jobs=n_jobs, result_size=100).runs
    volumes = runs.pivot_table("hypervolume", "problem", "algorithm", "median")[list(algorithms)]
    bench.show(f"Median hypervolume of 100 points after {budget:,} evaluations", volumes)
    seconds = runs.groupby("algorithm")["seconds"].sum()
    ahead = volumes.gt(volumes["NSGA-II"], axis=0).sum()
    summary = {
        "problems ahead of NSGA-II": ahead,
        "share of its time": seconds / seconds["NSGA-II"],
    }
    bench.show("In all", pd.DataFrame(summary).drop("NSGA-II"))


def main() -> None:
    bench = Bench("invariant", __doc__)
    for part in (bbob, three_objectives):
        part(bench, 1 if bench.quick else -1)


if __name__ == "__main__":
    main()
