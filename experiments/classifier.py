"""RuleClassifier beside a decision tree with min_samples_leaf=5, in five-fold cross-validation."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.model_selection import KFold, cross_validate
from sklearn.tree import DecisionTreeClassifier

from experiments.common import Bench
from pymoo_sparrow import RuleClassifier

# The classifier's constants were chosen on these; the others played no part in that.
TUNED_ON = {
    "australian": "A15",
    "cultivars": "target",
    "heart": "9",
    "red wine": "quality",
    "titanic": "Survived",
}
HELD_OUT = {
    "iris": "class",
    "breast cancer": "diagnosis",
    "sonar": "60",
    "bank": "y",
    "mushrooms": "type",
    "abalone": "Sex",
    "flag": "religion",
    "wine": "quality",
    "digits": "target",
    "adult": "income",
}
_BUILT_IN = {"cultivars": datasets.load_wine, "digits": datasets.load_digits}
_NAMES = ["PassengerId", "Name", "Ticket", "Cabin", "name"]


def contest(bench: Bench, name: str, target: str) -> dict[str, Any]:
    table = _BUILT_IN[name](as_frame=True).frame if name in _BUILT_IN else bench.load(name)
    X, y = table.drop(columns=[target, *_NAMES], errors="ignore"), table[target].to_numpy()
    options = {"cv": KFold(5, shuffle=True, random_state=0), "return_estimator": True, "n_jobs": 2}
    ours = cross_validate(RuleClassifier(), X, y, error_score="raise", **options)
    tree = DecisionTreeClassifier(min_samples_leaf=5, random_state=0)
    theirs = cross_validate(tree, pd.get_dummies(X), y, **options)
    return {
        "set": name,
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
        chosen = list(sets.items())[: 1 if bench.quick else None]
        table = pd.DataFrame([contest(bench, *pair) for pair in chosen]).set_index("set")
        table.loc["mean"] = table.mean()
        bench.show(title, table)


if __name__ == "__main__":
    main()
