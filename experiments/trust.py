"""mine_rules' defaults on noise, on planted rules and on new data; and their speed."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from experiments import peers
from experiments.common import Bench, median_seconds
from pymoo_sparrow import NoRulesWarning, mine_rules, score_rules


def noise(bench: Bench, rng: np.random.Generator) -> None:
    flags = peers.one_hot(bench.load("groceries"))
    prices = dict(zip(flags, rng.uniform(1, 9, flags.shape[1]), strict=True))
    ages = {"time": np.arange(len(flags)), "half_life": 2000}
    cases: list[tuple[str, pd.DataFrame, dict[str, Any]]] = [
        ("groceries", flags, {}),
        ("groceries, utility", flags, {"utility": prices}),
        ("groceries, time-weighted", flags, ages),
        ("groceries, rare", flags, {"max_support": 0.002}),
        ("australian", bench.load("australian"), {}),
        ("australian, bins", bench.load("australian"), {"numeric": "bins"}),
        ("australian, fuzzy", bench.load("australian"), {"numeric": "fuzzy"}),
        ("australian, negative", bench.load("australian"), {"numeric": "bins", "negate": True}),
        ("heart, class rules", bench.load("heart"), {"target": "9"}),
        ("iris", bench.load("iris"), {}),
    ]
    rows, repeats = [], 1 if bench.quick else 40
    for name, table, options in cases[-1:] if bench.quick else cases:
        shuffled = (
            table.apply(lambda column: rng.permutation(column.to_numpy())) for _ in range(repeats)
        )
        alarms = sum(len(mine_rules(one, **options)) > 0 for one in shuffled)
        rows.append({"data": name, "shuffles": repeats, "with any rule": alarms})
    bench.show("Column-shuffled data", rows)


def planted(bench: Bench, rng: np.random.Generator) -> None:
    rows = []
    for size in (2, 3):
        found = padded = 0
        for _ in range(repeats := 1 if bench.quick else 10):
            held = (
                rng.random((30_000, 200))
                < np.r_[[0.01] * size, rng.uniform(0.002, 0.08, 200 - size)]
            )
            held[:45, :size] = True
            rules = mine_rules(held)
            itemsets = (
                rules["antecedents"].combine(rules["consequents"], frozenset.union)
            ).tolist()
            found += set(range(size)) in itemsets
            padded += any(max(itemset) >= size for itemset in itemsets)
        rows.append({"items": size, "tries": repeats, "found": found, "with a stray item": padded})
    bench.show("A rule planted on 45 of 30,000 baskets", rows)


def groceries(bench: Bench, rng: np.random.Generator) -> None:
    baskets = bench.load("groceries")
    rows = []
    for _ in range(1 if bench.quick else 5):
        shuffled = [baskets[k] for k in rng.permutation(len(baskets))]
        first, second = shuffled[::2], shuffled[1::2]
        top = peers.mlxtend_rules(peers.one_hot(first), 0.001).nlargest(100, ["confidence", "lift"])
        for tool, rules in (("mine_rules", mine_rules(first)), ("mlxtend's top 100", top)):
            later = score_rules(rules, second)["confidence"].mean()
            rows.append({"tool": tool, "mined": rules["confidence"].mean(), "other half": later})
    means = pd.DataFrame(rows).groupby("tool").mean()
    bench.show(
        "Mean confidence on halves of Groceries",
        means.assign(kept=means["other half"] / means["mined"]),
    )
    seconds = {
        "mine_rules": median_seconds(mine_rules, baskets),
        "mlxtend at support 0.001": median_seconds(
            peers.mlxtend_rules, peers.one_hot(baskets), 0.001
        ),
        "pyfim at support 0.001": median_seconds(peers.pyfim_rules, baskets, 0.001),
    }
    bench.show("Seconds on Groceries", [seconds])


def main() -> None:
    bench, rng = Bench("trust", __doc__), np.random.default_rng(2027)
    warnings.simplefilter("ignore", NoRulesWarning)
    for part in (groceries, planted, noise):
        part(bench, rng)


if __name__ == "__main__":
    main()
