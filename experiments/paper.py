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


def show(bench: Bench, title: str, study: Study, metric: str | None = None, **how: Any) -> None:
    bench.show(title, study.table(metric, **how))


def on_functions(bench: Bench, algorithms: dict[str, Any], seeds: int, shifted: bool) -> Study:
    """Like the paper, this takes F7's luckiest draw."""
    posed = {name.upper(): get_problem(name, shifted=shifted) for name in FUNCTIONS}
    budget = BIRDS + (3 if bench.quick else MOVES) * (BIRDS + 3)
    seeds, n_jobs = (2, 1) if bench.quick else (seeds, -1)
    return compare(posed, algorithms, budget, seeds, n_jobs=n_jobs, reevaluate=False)


def functions(bench: Bench) -> None:
    three = {"AWSSA": AWSSA(), "SSA": SSA(), "PSO": ParetoPSO(pop_size=BIRDS, **PSO_SETTINGS)}
    study = on_functions(bench, three, 30, shifted=False)
    show(bench, "Table 3", study, digits=3)
    bench.show("The paper's Table 3", published.table(3))
    for number, name in enumerate(study.problems, 4):
        save(bench, plots.plot_convergence(study, name), f"figure-{number:02}")

    study = on_functions(bench, three | {"WOA": WOA(spiral=0.5), "SMA": SMA()}, 10, shifted=True)
    show(bench, "Shifted functions", study, "gap", centre="median", digits=3)
    save(bench, plots.plot_convergence(study, metric="gap"), "shifted")

    variants = {"AWSSA": AWSSA(), **{f"no {name}": AWSSA(**{name: False}) for name in STRATEGIES}}  # type: ignore[arg-type]
    for shifted in (False, True):
        study = on_functions(bench, variants, 10, shifted)
        show(bench, f"Ablation, shifted={shifted}", study, "gap", centre="median", digits=3)


def rules(bench: Bench) -> None:
    posed = {
        name: ARMProblem(bench.load(name)) for name in PAPER_SETS[: 1 if bench.quick else None]
    }
    shapes = {name: (p.transactions.n_rows, p.transactions.n_items) for name, p in posed.items()}
    bench.show("Table 5", published.table(5).assign(ours=pd.Series(shapes)))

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
    effort = (300, 2) if bench.quick else (3000, 10)
    study = compare(posed, algorithms, *effort, n_jobs=1 if bench.quick else -1)
    bench.show("Table 6", study.rule_sets())
    bench.show("The paper's Table 6", published.table(6))
    show(bench, "Table 7", study, "rules", digits=3)
    bench.show("The paper's Table 7", published.table(7))
    show(bench, "Rules", study, "hv_share", centre="median", digits=2)
    plots.save_results(study, bench.out / "rules")


def main() -> None:
    bench, start = Bench("paper", __doc__), time.perf_counter()
    for part in (strategy_figures, functions, rules):
        part(bench)
    print(f"Took {time.perf_counter() - start:.0f} s; the tables and figures are in {bench.out}.")


if __name__ == "__main__":
    main()
