"""How much of the exact front each method finds, and how fast, beside NiaARM, mlxtend and pyfim."""

from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from pymoo.optimize import minimize

from experiments import peers
from experiments.common import PAPER_SETS, Bench, median_seconds, timed, volume
from pymoo_sparrow import AWSSA, ARMProblem, RuleSSA, exact_front

KNOWN = [*PAPER_SETS, "mushroom", "groceries", "sonar"]
TUNED_ON = [*KNOWN, "bank"]
UNSEEN = [
    "titanic",
    "red wine",
    "heart",
    "breast cancer",
    "foodmart",
    "cultivars",
    "diabetes",
    "housing",
]
BEST_KNOWN = {"chess": 7.9017, "adult": 9.8613, "retail": 5.3476}


def reached(problem: ARMProblem, algorithm: Any, termination: Any, seed: int) -> float:
    return volume(-minimize(problem, algorithm, termination, seed=seed).F)


def survives_recount(rules: pd.DataFrame, table: pd.DataFrame) -> bool:
    """Each rule's rows, from its labels alone, in plain pandas."""

    def holds(label: str) -> pd.Series:
        name = max((name for name in table if name in label), key=len)
        if label.startswith(f"{name}="):
            return table[name].astype(str).str.removesuffix(".0") == label[len(name) + 1 :]
        return table[name].to_frame("v").eval(label.replace(name, "v"))

    def count(items: frozenset[str]) -> int:
        return pd.concat(map(holds, items), axis=1).all(axis=1).sum()

    return all(
        (count(x | y), count(x), count(y)) == (c, round(a * len(table)), round(b * len(table)))
        for x, y, a, b, c in rules.iloc[:, [0, 1, 2, 3, 7]].itertuples(index=False)
    )


def the_papers_run(bench: Bench, seeds: range) -> float:
    """Returns NiaARM's seconds for 3,000 evaluations on Wine as it comes."""
    rows = []
    for name in PAPER_SETS:
        table = bench.load(name)
        problem = ARMProblem(table)
        results = [minimize(problem, AWSSA(pop_size=30), ("n_gen", 100), seed=s) for s in seeds]
        share = np.mean([volume(-res.F) for res in results]) / bench.exact_volume(name, len(table))
        sound = all(survives_recount(problem.rules(res.X), table) for res in results)
        rows.append({"set": name, "share of the exact front": share, "survives a recount": sound})
    bench.show("AWSSA, 30 birds, 100 generations", rows)

    evaluations = 100 if bench.quick else 3000
    ours = median_seconds(minimize, problem, AWSSA(pop_size=30), ("n_gen", 100), seed=1, repeats=9)
    same = median_seconds(peers.niaarm_rules, peers.binned(table), evaluations, repeats=1)
    numeric = median_seconds(peers.niaarm_rules, table, evaluations, repeats=1)
    row = {"AWSSA, s": ours, "NiaARM on the same items, s": same, "ratio": same / ours}
    bench.show("That run on Wine", [row | {"NiaARM on the numbers, s": numeric}])
    return numeric


def search_and_proof(bench: Bench, budget: float, seeds: range) -> None:
    rows = []
    exact_front(ARMProblem(bench.load("iris")))
    for name in KNOWN[:1] if bench.quick else TUNED_ON + UNSEEN:
        problem = ARMProblem(bench.load(name))
        front, seconds = timed(exact_front, problem, max_work=200)
        shares = [reached(problem, RuleSSA(), ("time", budget), s) / volume(front) for s in seeds]
        row = {
            "set": name + " *" * (name in UNSEEN),
            "points": len(front),
            "proven": front.attrs["proven"],
            "proof, s": seconds,
        }
        if name in KNOWN:
            n = problem.transactions.n_rows
            counts = np.rint(front[["support", "antecedent support", "consequent support"]] * n)
            same = sorted(counts.to_numpy().tolist()) == sorted(bench.exact_counts(name).tolist())
            row["equals the reference"] = same
        rows.append(row | {"RuleSSA, mean": np.mean(shares), "RuleSSA, worst": min(shares)})
    bench.show(f"exact_front, and RuleSSA's share of it in {budget:.2f} s (*: not tuned on)", rows)

    rows = []
    for name, best in list(BEST_KNOWN.items())[: 1 if bench.quick else None]:
        problem = ARMProblem(bench.load(name))
        shares = [reached(problem, RuleSSA(), ("time", 20 * budget), s) / best for s in seeds[:3]]
        rows.append({"set": name, "mean": np.mean(shares), "worst": min(shares)})
    bench.show(f"RuleSSA's share of the best known value in {20 * budget:.1f} s", rows)


def against_time(bench: Bench, budget: float) -> None:
    names, limit = (["iris"], 0.2) if bench.quick else (["australian", "flag", "wine"], 4.0)
    figure, grid = plt.subplots(
        1, len(names), figsize=(11, 3.4), squeeze=False, sharey=True, layout="constrained"
    )
    rows, supports = [], np.geomspace(0.8, 0.0003, 4 if bench.quick else 36)
    for name, axes in zip(names, grid.flat, strict=True):
        table = bench.load(name)
        problem, whole, items = (
            ARMProblem(table),
            bench.exact_volume(name, len(table)),
            peers.binned(table),
        )
        baskets = peers.as_baskets(items)
        times = [0.9 * budget, *np.geomspace(0.003, limit, 7)]
        curves = {
            "RuleSSA": [timed(reached, problem, RuleSSA(), ("time", t), 1)[::-1] for t in times],
            "AWSSA": [timed(reached, problem, AWSSA(), ("time", t), 1)[::-1] for t in times],
            "NiaARM": peers.ladder(peers.niaarm_rules, items, 50 * 2 ** np.arange(9), limit),
            "mlxtend": peers.ladder(peers.mlxtend_rules, peers.one_hot(baskets), supports, limit),
            "pyfim": peers.ladder(peers.pyfim_rules, baskets, supports, limit),
        }
        for tool, curve in curves.items():
            spent = sorted(seconds for seconds, _ in curve)
            axes.step(
                spent,
                [peers.best_within(curve, t) / whole for t in spent],
                ".-",
                where="post",
                label=tool,
            )
        axes.axvline(budget, color="0.6", ls=":")
        axes.set(
            xscale="log", title=name.title(), xlabel="seconds", xlim=(0.002, 5), ylim=(-0.02, 1.03)
        )
        rows.append(
            {"set": name} | {k: peers.best_within(c, budget) / whole for k, c in curves.items()}
        )
    grid[0, 0].set_ylabel("share of the exact hypervolume")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right upper", frameon=False)
    figure.savefig(bench.out / "hypervolume-time.png", dpi=100)
    bench.show(f"Share of the exact front within {budget:.2f} s", rows)


def main() -> None:
    bench = Bench("fronts", __doc__)
    seeds = range(1 if bench.quick else 10)
    budget = the_papers_run(bench, seeds) / 10
    search_and_proof(bench, budget, seeds)
    against_time(bench, budget)


if __name__ == "__main__":
    main()
