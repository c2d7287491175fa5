"""RuleClassifier beside a decision tree with min_samples_leaf=5, in five-fold cross-validation."""

from typing import Any

import numpy as np
import pandas as pd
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
        return read_file(bench.data / "data/real/supermarket.arff", Reading()).content.fillna("no")
    return bench.load(name)


def contest(bench: Bench, name: str, target: str) -> dict[str, Any]:
    table = load(bench, name)
    X, y = table.drop(columns=[target, *_NAMES], errors="ignore"), table[target].to_numpy()
    options = {"cv": KFold(5, shuffle=True, random_state=0), "return_estimator": True, "n_jobs": 2}
    ours = cross_validate(RuleClassifier(), X, y, error_score="raise", **options)
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0)
    theirs = cross_validate(tree, pd.get_dummies(X), y, **options)
    return {
        "set": f"{name} ({target})",
        "accuracy": ours["test_score"].mean(),
        "tree's accuracy": theirs["test_score"].mean(),
        "rules": np.mean([len(model.rules_) for model in ours["estimator"]]),
        "tree's leaves": np.mean([model.get_n_leaves() for model in theirs["estimator"]]),
        "fit, s": np.median(ours["fit_time"]),
        "tree's fit, s": np.median(theirs["fit_time"]),
    }


def main() -> None:
    bench = Bench("classifier", __doc__)
    for title, sets in {"Held out": HELD_OUT, "Tuned on": TUNED_ON}.items():
        chosen = sets[: 1 if bench.quick else None]
        table = pd.DataFrame([contest(bench, *pair) for pair in chosen]).set_index("set")
        table.loc["mean"] = table.mean()
        bench.show(title, table)


if __name__ == "__main__":
    main()
