"""Shifts of a mean beside pysubgroup's, and how often shuffled data gives a finding."""

import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import train_test_split

from experiments import peers
from experiments.common import Bench, timed
from experiments.findings import fires, near_copies
from pymoo_sparrow import NoRulesWarning, contrast_rules, mine_rules

QUANTITIES: list[tuple[str, Any]] = [
    *(("abalone", -1), ("wine", "alcohol"), ("red wine", "alcohol"), ("titanic", "Fare")),
    *(("bank", "age"), ("adult", "hours-per-week"), ("heart", 0), ("diabetes", -1)),
]
GROUPS = [("titanic", "Pclass"), ("heart", "9"), ("mushrooms", "bruises")]
_MOST_RULES = 30


def _table(bench: Bench, name: str) -> pd.DataFrame:
    table = load_diabetes(as_frame=True).frame if name == "diabetes" else bench.load(name)
    return table.drop(columns=["PassengerId", "Name", "Ticket", "Cabin"], errors="ignore")


def _explained(table: pd.DataFrame, target: str, seed: int) -> dict[str, float]:
    """The share of the variance that a linear model of each miner's rules explains in new rows."""
    train, test = train_test_split(table, test_size=0.3, random_state=seed)

    def of_rules(held: Callable[[pd.DataFrame], np.ndarray]) -> float:
        X, X_test = (np.column_stack((np.zeros(len(own)), held(own))) for own in (train, test))
        return RidgeCV().fit(X, train[target]).score(X_test, test[target])

    X = table.drop(columns=target)
    X = X.astype(dict.fromkeys(X.select_dtypes(exclude="number"), "category"))
    boosting = HistGradientBoostingRegressor(early_stopping=True, random_state=seed)
    boosting.fit(X.loc[train.index], train[target])
    rules, seconds = timed(mine_rules, train, target=target)
    groups, their_seconds = peers.within_limits(
        peers.mean_subgroups, train, target, _MOST_RULES, limit=60
    )

    def covered(own: pd.DataFrame) -> np.ndarray:
        return np.column_stack([group.covers(own) for group in groups])

    return {
        "R²": of_rules(partial(fires, rules)),
        "rules": len(rules),
        "s": seconds,
        "pysubgroup R²": of_rules(covered),
        "with as many": of_rules(lambda own: covered(own)[:, _first(len(rules), len(groups))]),
        "its near copies": near_copies(covered(train)),
        "its s": their_seconds,
        "boosting R²": boosting.score(X.loc[test.index], test[target]),
    }


def _first(n_wanted: int, n_groups: int) -> np.ndarray:
    """In turn from the subgroups that raise the mean and those that lower it."""
    return np.argsort(np.arange(n_groups) % (n_groups // 2), kind="stable")[:n_wanted]


def means(bench: Bench) -> None:
    rows = []
    for name, column in QUANTITIES[: 1 if bench.quick else None]:
        table = _table(bench, name).reset_index(drop=True)
        target = table.columns[column] if isinstance(column, int) else column
        mine_rules(table[:200], target=target)
        splits = pd.DataFrame([_explained(table, target, seed) for seed in range(3)])
        rows.append({"set": name, "target": target, **splits.mean()})
    rows.append({"set": "mean", "target": "", **pd.DataFrame(rows).mean(numeric_only=True)})
    bench.show("Shifts of a mean; means of three splits", rows)


def shuffled(bench: Bench) -> None:
    rng, n_runs, rows = np.random.default_rng(0), 5 if bench.quick else 60, []
    asked: list[Any] = [(contrast_rules, "by", *pair) for pair in GROUPS]
    asked += [(mine_rules, "target", *pair) for pair in (("titanic", "Fare"), ("bank", "balance"))]
    for ask, option, name, column in asked:
        table = _table(bench, name)
        rules = ask(table, **{option: column})
        mixed = (table.assign(**{column: rng.permutation(table[column])}) for _ in range(n_runs))
        n_false = sum(len(ask(own, **{option: column})) > 0 for own in mixed)
        row = {"set": name, "asked": f"{option}={column}", "rules": len(rules)}
        rows.append(row | {f"shuffled runs of {n_runs} with a rule": n_false})
    bench.show("The column as it is, and shuffled", rows)


def main() -> None:
    parts = {part.__name__: part for part in (means, shuffled)}
    bench = Bench("questions", __doc__, part={"choices": list(parts), "help": "run only this"})
    warnings.simplefilter("ignore", NoRulesWarning)
    warnings.filterwarnings("ignore", module="pysubgroup")
    for name, part in parts.items():
        if bench.options.part in (None, name):
            part(bench)


if __name__ == "__main__":
    main()
