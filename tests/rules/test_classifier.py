import numpy as np
import pandas as pd
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymoo_sparrow import RuleClassifier
from tests import plain


@parametrize_with_checks([RuleClassifier(max_work=0.01)])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def noisy_table(seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.uniform(18, 80, 600),
            "job": rng.choice(list("abcd"), 600),
            "noise": rng.random(600),
        }
    )
    y = np.select([(X["age"] > 50) & (X["job"] == "a"), X["age"] < 30], ["old a", "young"], "other")
    X.loc[::9, "noise"] = np.nan
    return X, np.where(rng.random(600) < 0.04, "other", y)


def test_it_learns_a_short_list_from_a_mixed_table_and_names_each_rule():
    model, (X, y) = RuleClassifier().fit(*noisy_table(0)), noisy_table(1)
    assert model.score(X, y) > 0.94 and len(model.rules_) <= 6
    fires = [
        np.all([plain.holds(label, X) for label in items] or [[True] * 600], axis=0)
        for items in model.rules_["antecedents"]
    ]
    np.testing.assert_array_equal(model.apply(X), np.argmax(fires, axis=0))
    assert [text.rpartition(" -> ")[2] for text in model.explain(X)] == model.predict(X).tolist()
    assert model.predict_proba(X).min() > 0
    assert len(RuleClassifier(max_rules=2).fit(X, y).rules_) == 2
