"""RuleClassifier beside a tree, a forest, RIPPER and FIGS, in five-fold cross-validation."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

from experiments.common import Bench
from pymoo_sparrow import RuleClassifier
from pymoo_sparrow.data.files import read_file
from pymoo_sparrow.options.data import Reading

# (table, class column). The classifier was shaped by its results on these...
TUNED_ON = [
    *(("iris", "class"), ("australian", "A15"), ("cultivars", "target"), ("heart", "9")),
    *(("red wine", "quality"), ("titanic", "Survived"), ("breast cancer", "diagnosis")),
    *(("sonar", "60"), ("bank", "y"), ("mushrooms", "type"), ("abalone", "Sex")),
    *(("flag", "religion"), ("wine", "quality"), ("digits", "target"), ("adult", "income")),
]
# ...and these tasks played no part in that. The last three put new questions to tables above.
HELD_OUT = [
    *(("diabetes", "class"), ("cars", "class"), ("housing", "class"), ("chess", "class")),
    *(
        ("supermarket", "total"),
        ("mushrooms", "habitat"),
        ("bank", "housing"),
        ("titanic", "Pclass"),
    ),
]
_NAMES = ["PassengerId", "Name", "Ticket", "Cabin", "name"]


def load(bench: Bench, name: str) -> pd.DataFrame:
    if name == "chess":
        return (
            pd.DataFrame(bench.load(name))
            .astype(str)
            .add_prefix("x")
            .rename(columns={"x36": "class"})
        )
    if name == "supermarket":
        return (
            read_file(bench.data / "data/real/supermarket.arff", Reading())
            .content.astype(object)
            .fillna("no")
        )
    return bench.load(name)


class _Ripper(BaseEstimator):
    """wittgenstein's own class lacks the tags that scikit-learn asks for."""

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        from wittgenstein import RIPPER

        self.model_ = RIPPER(random_state=0)
        self.model_.fit(X, y, pos_class=int(np.bincount(y).argmin()))
        return self

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        positive = self.model_.pos_class
        return np.where(self.model_.predict(X), positive, 1 - positive)


def _peers(y: np.ndarray) -> dict[str, tuple[Any, Any]]:
    """Each with the number of its rules or leaves. RIPPER takes only two classes."""
    from imodels import FIGSClassifier

    peers = {"FIGS": (FIGSClassifier(), lambda model: model.complexity_ + len(model.trees_))}
    if y.max() == 1:
        peers["RIPPER"] = _Ripper(), lambda model: len(model.model_.ruleset_) + 1
    return peers


def contest(bench: Bench, name: str, target: str, with_peers: bool) -> list[dict[str, Any]]:
    table = load(bench, name)
    X, y = (
        table.drop(columns=[target, *_NAMES], errors="ignore"),
        pd.factorize(table[target], True)[0],
    )
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0)
    models = {
        "RuleClassifier": (RuleClassifier(), lambda model: len(model.rules_)),
        "tree": (tree, lambda model: model.get_n_leaves()),
        "forest": (RandomForestClassifier(random_state=0), lambda _: np.nan),
        **(_peers(y) if with_peers else {}),
    }
    options = {"cv": KFold(5, shuffle=True, random_state=0), "return_estimator": True, "n_jobs": 2}
    rows, dummies = [], pd.get_dummies(X, dtype=float)
    for title, (model, size) in models.items():
        own = {"RuleClassifier": X, "RIPPER": X, "FIGS": dummies.fillna(dummies.median())}
        folds = cross_validate(model, own.get(title, dummies), y, scoring=_accuracy, **options)
        rows.append(
            {
                "set": f"{name} ({target})",
                "model": title,
                "accuracy": folds["test_score"].mean(),
                "rules": np.mean(list(map(size, folds["estimator"]))),
                "fit, s": np.median(folds["fit_time"]),
            }
        )
    return rows


def _accuracy(model: Any, X: pd.DataFrame, y: np.ndarray) -> float:
    return float(np.mean(np.ravel(model.predict(X)) == y))


def main() -> None:
    bench = Bench("classifier", __doc__)
    warnings.simplefilter("ignore")
    for title, sets in {"Held out": HELD_OUT, "Tuned on": TUNED_ON}.items():
        chosen = sets[: 1 if bench.quick else None]
        rows = pd.DataFrame(
            [row for pair in chosen for row in contest(bench, *pair, sets is HELD_OUT)]
        )
        times = rows.pivot(index="set", columns="model", values="fit, s")
        bench.show(f"{title}: accuracy", rows.pivot_table("accuracy", "set", "model", sort=False))
        bench.show(f"{title}: means", rows.drop(columns="set").groupby("model", sort=False).mean())
        shares = (times["RuleClassifier"] / times["forest"]).agg(["min", "median", "max"])
        bench.show(f"{title}: share of the forest's time", [shares])
        if "RIPPER" in times:
            of_two = rows[rows["set"].isin(times["RIPPER"].dropna().index)].drop(columns="set")
            bench.show(f"{title}: means on two classes", of_two.groupby("model", sort=False).mean())


if __name__ == "__main__":
    main()
