"""Hu & Wang (2024) reproduced: Tables 3, 5, 6 and 7, Figures 1-13, and what the paper lacks."""

import time
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.random_search import RandomSearch
from scipy import stats

from experiments import published
from experiments.common import PAPER_SETS, Bench
from problems import FUNCTIONS, get_problem
from pymoo_sparrow import (
    AWSSA,
    SMA,
    SSA,
    WOA,
    ARMProblem,
    ParetoPSO,
    RowSampling,
    RuleSSA,
    Study,
    compare,
    plots,
)
from pymoo_sparrow._random import new_stream
from pymoo_sparrow.algorithms import awssa, ssa

# Table 2. On one objective ParetoPSO is pymoo's PSO, draw for draw.
PSO_SETTINGS: dict[str, Any] = {
    "w": 0.9,
    "c1": 1.49445,
    "c2": 1.49445,
    "adaptive": False,
    "pertube_best": False,
}
STRATEGIES = ("weibull", "enhanced_search", "multidirectional")
MOVES, BIRDS = 500, 30


def save(bench: Bench, figure: Figure, name: str) -> None:
    figure.savefig(bench.out / f"{name}.png", dpi=90)
    plt.close(figure)


def strategy_figures(bench: Bench) -> None:
    figure, axes = plt.subplots(layout="constrained")
    x = np.linspace(0, 5, 300)
    for t in (0, 50, 200, MOVES):
        shape = awssa.weibull_shape(t, MOVES)
        axes.plot(x, stats.weibull_min.pdf(x, shape, scale=2), label=f"t = {t}, k = {shape:g}")
    axes.set(xlabel="step", ylabel="density", title="Weibull steps")
    axes.legend()
    save(bench, figure, "figure-01")
    stream = new_stream(np.random.default_rng(0))
    for name, multipliers in (("figure-02", ssa.contraction), ("figure-03", awssa.oscillation)):
        figure, axes = plt.subplots(layout="constrained")
        axes.plot(np.arange(1, MOVES + 1), multipliers(stream, MOVES, float(MOVES)), ".")
        axes.axvspan(1, 0.2 * BIRDS, color="C1", alpha=0.5, label="the producers' ranks")
        axes.set(xlabel="i", ylabel="multiplier", title=f"The producers' {multipliers.__name__}")
        axes.legend(loc="lower left")
        save(bench, figure, name)


def on_functions(bench: Bench, algorithms: dict[str, Any], seeds: int, shifted: bool) -> Study:
    posed = {name.upper(): get_problem(name, shifted=shifted) for name in FUNCTIONS}
    budget = BIRDS + (3 if bench.quick else MOVES) * (BIRDS + 3)
    return compare(
        posed, algorithms, budget, 2 if bench.quick else seeds, n_jobs=1 if bench.quick else -1
    )


def medians(study: Study, metric: str) -> pd.DataFrame:
    return pd.DataFrame(
        {p: study.values(p, metric).median() for p in study.problems}
    ).T.rename_axis("problem")


def verdicts(study: Study, metric: str | None = None) -> pd.DataFrame:
    """On how many problems AWSSA is significantly better or worse than each other algorithm."""
    tests = study.pairwise(metric).query("algorithm == 'AWSSA'")
    differs = tests["p_holm"] < 0.05
    counts = tests.assign(
        better=differs & (tests["a12"] > 0.5), worse=differs & (tests["a12"] < 0.5)
    )
    return counts.groupby("versus", sort=False)[["better", "worse"]].sum()


def functions(bench: Bench) -> None:
    three = {"AWSSA": AWSSA(), "SSA": SSA(), "PSO": ParetoPSO(pop_size=BIRDS, **PSO_SETTINGS)}
    study = on_functions(bench, three, 30, shifted=False)
    table = study.summary()[["problem", "algorithm", "mean", "std", "median"]]
    theirs = [
        published.TABLE_3[a][int(p[1:]) - 1]
        for p, a in zip(table["problem"], table["algorithm"], strict=True)
    ]
    table[["paper's mean", "paper's std"]] = theirs
    bench.show("Table 3", table)
    bench.show("AWSSA's significant results at the origin", verdicts(study))
    for number, name in enumerate(study.problems, 4):
        save(bench, plots.plot_convergence(study, name), f"figure-{number:02}")

    study = on_functions(bench, three | {"WOA": WOA(spiral=0.5), "SMA": SMA()}, 10, shifted=True)
    bench.show("Shifted functions: median error", medians(study, "gap"))
    bench.show("AWSSA's significant results off the origin", verdicts(study))
    save(bench, plots.plot_convergence(study, metric="gap"), "shifted")

    variants = {"AWSSA": AWSSA(), **{f"no {name}": AWSSA(**{name: False}) for name in STRATEGIES}}  # type: ignore[arg-type]
    for shifted in (False, True):
        study = on_functions(bench, variants, 10, shifted)
        bench.show(f"Ablation, shifted={shifted}: median error", medians(study, "gap"))
        bench.show(f"Ablation, shifted={shifted}: AWSSA's significant results", verdicts(study))


def rules(bench: Bench) -> None:
    posed = {
        name: ARMProblem(bench.load(name)) for name in PAPER_SETS[: 1 if bench.quick else None]
    }
    shapes = [(name, p.transactions.n_rows, p.transactions.n_items) for name, p in posed.items()]
    table = pd.DataFrame(shapes, columns=["set", "rows", "items"])
    table[["paper's rows", "paper's items"]] = published.TABLE_5[: len(posed)]
    bench.show("Table 5", table)

    algorithms = {
        "AWSSA": AWSSA(),
        "SSA": SSA(),
        "WOA": WOA(spiral=0.5),
        "SMA": SMA(),
        "PSO": ParetoPSO(pop_size=BIRDS, **PSO_SETTINGS),
        "NSGA-II": NSGA2(BIRDS, sampling=RowSampling()),
        "random rows": RandomSearch(300, sampling=RowSampling()),
        "RuleSSA": RuleSSA(pop_size=BIRDS),
    }
    seeds = range(2 if bench.quick else 10)
    study = compare(
        posed, algorithms, 300 if bench.quick else 3000, seeds, n_jobs=1 if bench.quick else -1
    )
    sixth, seventh = [], []
    for k, name in enumerate(posed):
        for algorithm in published.TABLE_6:
            fronts = [-study.result(name, algorithm, seed)[1] for seed in seeds]
            ours, sizes = np.mean([F.mean(axis=0) for F in fronts], axis=0), list(map(len, fronts))
            sixth.append((name, algorithm, *ours, *published.TABLE_6[algorithm][k]))
            seventh.append(
                (
                    name,
                    algorithm,
                    np.mean(sizes),
                    np.std(sizes, ddof=1),
                    *published.TABLE_7[algorithm][k],
                )
            )
    for title, rows, own in (
        ("Table 6", sixth, ["support", "confidence", "lift"]),
        ("Table 7", seventh, ["mean", "std"]),
    ):
        bench.show(
            title,
            pd.DataFrame(rows, columns=["set", "algorithm", *own, *(f"paper's {c}" for c in own)]),
        )
    bench.show(
        "Median share of the exact hypervolume, 3,000 evaluations", medians(study, "hv_share")
    )
    bench.show("AWSSA's significant results on rules", verdicts(study))
    save(bench, plots.plot_boxes(study, metric="hv_share"), "rules")
    save(bench, plots.plot_critical_difference(study, blocks="runs"), "rules-ranks")


def main() -> None:
    bench, start = Bench("paper", __doc__), time.perf_counter()
    for part in (strategy_figures, functions, rules):
        part(bench)
    print(f"Took {time.perf_counter() - start:.0f} s; the tables and figures are in {bench.out}.")


if __name__ == "__main__":
    main()
