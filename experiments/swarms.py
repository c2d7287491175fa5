"""The cost of an evaluation through minimize, beside pymoo's PSO, NSGA-II and mealpy."""

import json
import subprocess
from pathlib import Path
from typing import Any

from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.optimize import minimize
from pymoo.problems import get_problem

import problems
from experiments.common import Bench, median_seconds
from pymoo_sparrow import AWSSA, SMA, SSA, WOA, ModularPSO

OURS = [SSA, AWSSA, WOA, SMA]


def main() -> None:
    bench = Bench("swarms", __doc__, mealpy={"help": "the Python of an environment with mealpy"})
    evaluations = 300 if bench.quick else 15_000

    def cost(problem: Any, algorithm: Any) -> float:
        seconds = median_seconds(minimize, problem, algorithm, ("n_eval", evaluations), seed=1)
        return 1e6 * seconds / evaluations

    mealpy = {}
    if bench.options.mealpy:
        script = Path(__file__).with_name("mealpy_times.py")
        mealpy = json.loads(subprocess.check_output([bench.options.mealpy, "-I", script]))
        mealpy["AWSSA"] = mealpy["SSA"]  # it has no AWSSA
    rows = []
    for n_var in (30, 1000):
        sphere = problems.get_problem("f1", n_var=n_var)
        pso = cost(
            sphere, PSO(30, w=0.7298, c1=1.496, c2=1.496, adaptive=False, pertube_best=False)
        )
        for cls in [*OURS, ModularPSO]:
            ours = cost(sphere, cls(pop_size=30))
            row = {"variables": n_var, "algorithm": cls.__name__, "ours": ours, "pymoo's PSO": pso}
            row["times faster than PSO"] = pso / ours
            if cls.__name__ in mealpy and n_var == 30:
                row |= {
                    "mealpy's": mealpy[cls.__name__],
                    "times faster": mealpy[cls.__name__] / ours,
                }
            rows.append(row)
    bench.show("Microseconds per evaluation on the sphere, population 30", rows)

    rows = []
    for name in ("zdt1", "dtlz2"):
        for size in (30, 100):
            theirs = cost(get_problem(name), NSGA2(size))
            ratios = {
                cls.__name__: theirs / cost(get_problem(name), cls(pop_size=size)) for cls in OURS
            }
            rows.append(
                {"problem": name, "population": size, "NSGA-II, microseconds": theirs, **ratios}
            )
    bench.show("Times faster than NSGA-II for the same evaluations", rows)


if __name__ == "__main__":
    main()
