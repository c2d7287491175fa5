"""mine_rules' defaults on noise, on planted rules and on new data; and their speed."""

import warnings
from collections.abc import Callable
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from experiments import peers
from experiments.common import Bench, median_seconds
from pymoo_sparrow import NoRulesWarning, mine_rules, score_rules

_FRONT_WORK = 0.1
Case = Callable[[np.random.Generator], tuple[Any, dict[str, Any]]]


def _shuffled(table: pd.DataFrame, **options: Any) -> Case:
    return lambda rng: (table.apply(lambda column: rng.permutation(column.to_numpy())), options)


def shared_blanks(rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
    """A survey whose second half some people skip, above all the young."""
    table = pd.DataFrame(rng.choice(["yes", "no", "unsure"], (2000, 6))).add_prefix("q")
    table = table.assign(age=rng.integers(18, 80, 2000), pay=rng.lognormal(size=2000))
    table.loc[
        rng.random(2000) < np.where(table["age"] < 35, 0.8, 0.2), ["q3", "q4", "q5", "pay"]
    ] = None
    return table, {}


def giant_baskets(rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
    n_items, n_giants = rng.choice([200, 1000]), rng.choice([5, 20, 100])
    sizes = [3] * 2000 + [rng.choice([50, 150, 190])] * n_giants
    return [rng.choice(n_items, size, replace=False).tolist() for size in sizes], {}


def uneven_baskets(rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
    n_items = rng.choice([30, 300])
    popularity = 1 / np.arange(3, n_items + 3)
    sizes = np.ceil(rng.lognormal(1.2, 0.9, 10_000)).clip(1, n_items).astype(int)
    order = np.argsort(rng.exponential(size=(len(sizes), n_items)) / popularity, axis=1)
    return [row[:size].tolist() for row, size in zip(order, sizes, strict=True)], {}


def repeated_units(rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
    """Customers with fixed traits, habits that they mostly keep, and uneven numbers of visits."""
    n_units = rng.choice([40, 300])
    units = np.arange(n_units).repeat(rng.geometric(0.08, n_units))
    traits = pd.DataFrame(rng.choice(list("abc"), (n_units, 6))).add_prefix("c")
    table = traits.assign(age=rng.normal(size=n_units)).iloc[units].reset_index(drop=True)
    table.iloc[:, 3:6] = table.iloc[:, 3:6].mask(rng.random((len(units), 3)) < 0.3, "a")
    return table.assign(
        customer_id=units, spent=rng.normal(size=n_units)[units] + rng.normal(size=len(units))
    ), {}


def repeated_shoppers(rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
    """The long shape: each of 150 shoppers has a few favourites."""
    chances = np.where(rng.random((150, 60)) < 0.05, 0.7, 0.02)
    shopper = np.arange(150).repeat(rng.geometric(0.06, 150))
    order, item = np.nonzero(rng.random((len(shopper), 60)) < chances[shopper])
    lines = pd.DataFrame({"order": order, "item": item, "shopper": shopper[order]})
    return lines, {"id": "order", "item": "item", "unit": "shopper"}


def _with_noise(table: pd.DataFrame, **options: Any) -> Case:
    def case(rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
        n = len(table)
        noise = {f"noise {k}": rng.choice(list("abcd")[: 2 + k % 3], n) for k in range(6)}
        noise |= {f"noise {k}": rng.normal(size=n) for k in range(6, 12)}
        return table.assign(**noise), options

    return case


def _baskets_with_noise(baskets: list[list[str]]) -> Case:
    def case(rng: np.random.Generator) -> tuple[Any, dict[str, Any]]:
        held = rng.random((len(baskets), 30)) < np.geomspace(0.003, 0.2, 30)
        added = ([f"noise {k}" for k in np.flatnonzero(row)] for row in held)
        return [own + more for own, more in zip(baskets, added, strict=True)], {}

    return case


def _share_of_runs(case: Case, repeats: int, is_false: Callable[[Any], bool], **more: Any) -> float:
    n_runs = 0
    for seed in range(repeats):
        data, options = case(np.random.default_rng([2027, seed]))
        rules = mine_rules(data, **options, **more)
        n_runs += any(map(is_false, chain(*rules["antecedents"], *rules["consequents"])))
    return n_runs / repeats


def false_rules(bench: Bench, rng: np.random.Generator) -> None:
    flags, australian = peers.one_hot(bench.load("groceries")), bench.load("australian")
    titanic = bench.load("titanic").drop(columns=["PassengerId", "Name", "Ticket", "Cabin"])
    nothing_real = {
        "shuffled iris": _shuffled(bench.load("iris")),
        "shuffled groceries": _shuffled(flags),
        "shuffled australian": _shuffled(australian),
        "shuffled australian, negations": _shuffled(australian, numeric="bins", negate=True),
        "shuffled heart, a target": _shuffled(bench.load("heart"), target="9"),
        "shared blanks": shared_blanks,
        "giant baskets": giant_baskets,
        "uneven baskets": uneven_baskets,
        "repeated units": repeated_units,
        "repeated shoppers": repeated_shoppers,
    }
    beside_real = {
        "noise beside titanic": _with_noise(titanic),
        "noise beside titanic, negations": _with_noise(titanic, negate=True, numeric="bins"),
        "noise beside australian, a target": _with_noise(australian, target="A15"),
        "noise beside bank, a target": _with_noise(bench.load("bank"), target="y"),
        "noise beside iris": _with_noise(bench.load("iris")),
        "noise beside groceries": _baskets_with_noise(bench.load("groceries")),
    }
    rows, repeats = [], 1 if bench.quick else bench.options.repeats
    for name, case in list((nothing_real | beside_real).items())[: 1 if bench.quick else None]:

        def is_false(item: Any, name: str = name) -> bool:
            return name in nothing_real or "noise" in item

        front = {"select": "front", "max_work": _FRONT_WORK}
        rows.append(
            {
                "data": name,
                "findings": _share_of_runs(case, repeats, is_false),
                "front": _share_of_runs(case, repeats, is_false, **front),
            }
        )
    bench.show(f"The share of {repeats} runs with a false rule", rows)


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
    bench, rng = (
        Bench("trust", __doc__, repeats={"type": int, "default": 100}),
        np.random.default_rng(2027),
    )
    warnings.simplefilter("ignore", NoRulesWarning)
    for part in (groceries, planted, false_rules):
        part(bench, rng)


if __name__ == "__main__":
    main()
