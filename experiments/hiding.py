"""Hiding five random rules, beside the textbook heuristic, as counted by another miner (pyfim)."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from experiments.common import Bench, timed
from pymoo_sparrow import hide_rules

Rule = tuple[frozenset[Any], frozenset[Any]]
# Support and confidence. The search was tuned on the first three, with other sensitive rules.
SETS = {
    "groceries": (0.005, 0.3),
    "mushroom": (0.2, 0.8),
    "retail": (0.002, 0.3),
    "t10": (0.005, 0.5),
    "online retail": (0.01, 0.5),
    "chess": (0.8, 0.9),
}
N_RULES, DRAWS = 5, range(5)


def mined(baskets: list[Any], support: float, confidence: float) -> set[Rule]:
    import fim

    least = next(k for k in range(len(baskets) + 1) if k / len(baskets) >= support)
    counts = {
        frozenset(one): n for one, n in fim.fpgrowth(baskets, supp=-least, zmax=4, report="a")
    }
    # pyfim leaves out an itemset whose items are all on every row.
    return {
        (itemset - {item}, frozenset([item]))
        for itemset, n in counts.items()
        for item in itemset
        if len(itemset) > 1 and n / counts.get(itemset - {item}, len(baskets)) >= confidence
    }


def by_textbook(
    baskets: list[Any], sensitive: list[Rule], support: float, confidence: float
) -> list[Any]:
    """Delete each rule's consequent from the shortest rows that hold it, until all are hidden."""
    rows, before = list(map(set, baskets)), None
    while before != (before := sum(map(len, rows))):
        for left, right in sensitive:
            n_left = sum(left <= row for row in rows)
            holding = sorted((row for row in rows if left <= row and right <= row), key=len)[::-1]
            while len(holding) / len(rows) >= support and len(holding) / n_left >= confidence:
                holding.pop().difference_update(right)
    return rows


def drawn(rules: set[Rule], seed: int) -> list[Rule]:
    listed = sorted(rules, key=lambda rule: [sorted(side) for side in rule])
    return [listed[k] for k in np.random.default_rng(seed).choice(len(listed), N_RULES, False)]


def main() -> None:
    bench, rows = Bench("hiding", __doc__), []
    hide_rules([["a", "b"]] * 2, [(["a"], ["b"])], min_support=0.6)  # compile
    for name, thresholds in list(SETS.items())[: 1 if bench.quick else None]:
        baskets, totals = bench.load(name), Counter[str]()
        rules, options = (
            mined(baskets, *thresholds),
            dict(zip(("min_support", "min_confidence"), thresholds, strict=True)),
        )
        ratios, times = [], []
        for seed in DRAWS[: 1 if bench.quick else None]:
            sensitive = drawn(rules, seed)
            result, seconds = timed(hide_rules, baskets, sensitive, **options)
            ours = mined(result.data, *thresholds)
            theirs = mined(by_textbook(baskets, sensitive, *thresholds), *thresholds)
            harms = [len((rules - set(sensitive)) ^ after) for after in (ours, theirs)]
            assert harms[0] == len(result.lost) + len(result.ghosts)
            totals.update(
                {"still there": len(ours & set(sensitive)), "ours": harms[0], "heuristic": harms[1]}
            )
            ratios.append(harms[0] / max(harms[1], 1))
            times.append(seconds)
        rows.append(
            {
                "set": name,
                "support": thresholds[0],
                "confidence": thresholds[1],
                "rules": len(rules),
            }
            | {key: total / len(times) for key, total in totals.items()}
            | {
                "ratio": totals["ours"] / totals["heuristic"],
                "worst ratio": max(ratios),
                "seconds": np.median(times),
            }
        )
    bench.show("Lost and ghost rules together: the mean of five draws", rows)

    baskets = bench.load("groceries")
    sensitive, by_size = drawn(mined(baskets, 0.005, 0.3), 0), {}
    for copies in (1, 2) if bench.quick else (1, 10, 100):
        options = {"min_support": 0.005, "min_confidence": 0.3}
        by_size[copies * len(baskets)] = timed(hide_rules, baskets * copies, sensitive, **options)[
            1
        ]
    bench.show("Groceries, repeated", pd.Series(by_size, name="seconds").rename_axis("rows"))


if __name__ == "__main__":
    main()
