"""ModularPSO's parts ranked, a stage at a time, on the shifted functions and on rule mining."""

from typing import Any

import pandas as pd

from experiments.common import Bench
from problems import FUNCTIONS, get_problem
from pymoo_sparrow import ARMProblem, ModularPSO, compare
from pymoo_sparrow.algorithms import pso

# Each stage is ranked with the winners of the stages before it. Control comes first, under the
# standard update, because FractionalVelocity has no inertia for it to set.
STAGES: dict[str, list[Any]] = {
    "control": [
        *(
            pso.LinearInertia,
            pso.Constant,
            pso.DiversitySwitch,
            pso.CloudInertia,
            pso.CosineInertia,
        ),
        *(pso.BinomialInertia, pso.FuzzySignature, pso.FitnessRatio, pso.FactorSelection),
        *(pso.CosineConstriction, pso.AnnealedInertia),
    ],
    "update": [
        pso.Standard,
        pso.FractionalVelocity,
        pso.ThirdGuide,
        pso.GreyWolf,
        pso.DifferentialEvolution,
        pso.TimeFactor,
    ],
    "leader": [
        pso.GlobalBest,
        pso.PerturbedBest,
        pso.Gravitation,
        pso.ArchiveGuide,
        pso.ElasticCollision,
        pso.Surrogate,
    ],
    "sampling": [type(None), pso.ChaoticSampling, pso.LowDiscrepancySampling],
}


def main() -> None:
    bench = Bench("pso_parts", __doc__)
    functions = {name: get_problem(name, shifted=True, n_var=10) for name in FUNCTIONS}
    names = ["iris"] if bench.quick else ["iris", "australian", "abalone"]
    tables = {name: ARMProblem(bench.load(name)) for name in names}
    seeds, budget, n_jobs = (1, 90, 1) if bench.quick else (4, 5000, -1)
    mix: dict[str, Any] = {"update": pso.Standard(), "leader": pso.GlobalBest()}
    for stage, parts in STAGES.items():
        named = {cls.__name__.replace("NoneType", "the problem's own"): cls() for cls in parts}
        algorithms = {name: ModularPSO(**{**mix, stage: part}) for name, part in named.items()}
        ranks = pd.DataFrame(
            {
                title: compare(posed, algorithms, budget, seeds, n_jobs=n_jobs)
                .ranks(blocks="runs")
                .set_index("algorithm")["mean_rank"]
                for title, posed in {"functions": functions, "rules": tables}.items()
            }
        )
        ranks["all problems"] = (
            ranks @ [len(functions), len(tables)] / (len(functions) + len(tables))
        )
        ranks = ranks.sort_values("all problems", kind="stable").rename_axis(stage)
        mix[stage] = named[ranks.index[0]]
        bench.show(f"Mean ranks for the stage '{stage}'", ranks)


if __name__ == "__main__":
    main()
