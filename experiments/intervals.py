"""Learned intervals beside NiaARM and desbordante."""

import numpy as np
import pandas as pd
from pymoo.optimize import minimize

from experiments import peers
from experiments.common import Bench, median_seconds, timed, volume
from pymoo_sparrow import AWSSA, ARMProblem, RuleSSA, mine_rules
from pymoo_sparrow.rules.table.wording import side_text


def speed_and_volume(bench: Bench) -> None:
    rates, volumes, n = [], [], 150 if bench.quick else 3000
    for name in ["iris"] if bench.quick else ["abalone", "wine"]:
        table = bench.load(name)
        problem = ARMProblem(table, numeric="intervals")
        X = np.random.default_rng(0).uniform(problem.xl, problem.xu, (n, problem.n_var))
        theirs = {"desbordante": peers.desbordante_rules, "NiaARM": peers.niaarm_rules}
        seconds = {
            "ARMProblem.evaluate": median_seconds(problem.evaluate, X),
            "AWSSA": median_seconds(minimize, problem, AWSSA(), ("n_eval", n), seed=1),
            **{tool: median_seconds(miner, table, n, repeats=1) for tool, miner in theirs.items()},
        }
        minimize(problem, RuleSSA(), ("n_gen", 2), seed=1)
        searched, spent = timed(minimize, problem, RuleSSA(), ("time", 0.5), seed=1)
        rate = {"RuleSSA": searched.algorithm.evaluator.n_eval / spent}
        rates.append({"set": name, **rate, **{tool: n / s for tool, s in seconds.items()}})
        for tool, miner in theirs.items():
            ours = -minimize(problem, RuleSSA(), ("time", 0.9 * seconds[tool]), seed=1).F
            reached = volume(peers.measures_of(miner(table, n), table))
            row = {"set": name, "peer": tool, "seconds": seconds[tool], "peer's": reached}
            volumes.append(row | {"RuleSSA's": volume(ours)})
    bench.show("Interval rules scored in a second", rates)
    bench.show(f"Hypervolume in the time that the peer takes for {n:,} evaluations", volumes)


def planted(bench: Bench) -> None:
    rng, rows = np.random.default_rng(2027), []
    for _ in range(1 if bench.quick else 10):
        table = pd.DataFrame(rng.random((5000, 8))).add_prefix("c")
        corner = rng.uniform(0.05, 0.6, 2)
        box = table["c2"].between(corner[0], corner[0] + 0.3) & table["c5"].between(
            corner[1], corner[1] + 0.3
        )
        table["y"] = np.where(box, "in", "out")
        shares = {}
        for title, target in (("box, with the target", "y"), ("box, without", None)):
            rules = mine_rules(table, target=target)
            # Without a target the box may be reported from y's side; this is its confidence for y.
            flipped = rules["antecedents"] == {"y=in"}
            confidence = rules["confidence"].where(
                ~flipped, rules["support"] / rules["consequent support"]
            )
            sure = rules[(flipped | (rules["consequents"] == {"y=in"})) & (confidence >= 0.98)]
            shares[title] = np.max(sure["count"].to_numpy(), initial=0) / box.sum()
        wide = pd.DataFrame(rng.random((200, 120))).add_prefix("c")
        found = mine_rules(wide.assign(y=np.where(wide["c0"] > 0.5, "hi", "lo")))
        hit = found[found["confidence"] == 1]
        rows.append(shares | {"among 120 columns": ", ".join(hit["antecedents"].map(side_text))})
    bench.show("Planted rules: the share of a box's rows found at confidence 0.98", rows)


def adult(bench: Bench) -> None:
    rules, seconds = timed(mine_rules, bench.load("adult"), target="income")
    good = rules[rules["consequents"] == {"income=>50K"}][:5]
    rows = good.assign(antecedents=good["antecedents"].map(side_text))
    bench.show(
        f"Adult's first findings for >50K ({seconds:.1f} s)",
        rows[["antecedents", "count", "confidence"]],
    )


def main() -> None:
    bench = Bench("intervals", __doc__)
    speed_and_volume(bench)
    planted(bench)
    if not bench.quick:
        adult(bench)


if __name__ == "__main__":
    main()
