import numpy as np
import pandas as pd
import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymoo_sparrow import RuleClassifier
from pymoo_sparrow.rules.classifying.covering import pruned
from pymoo_sparrow.rules.classifying.growing import Task, surest_rule
from tests import awkward, plain

DAY_FIRST = ["01/02/2021", "02/03/2021", "25/03/2021"]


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
    models = [RuleClassifier(random_state=seed).fit(*noisy_table(seed)) for seed in range(5)]
    model, (X, y) = models[0], noisy_table(5)
    # Without the rule on two columns, the score would be about 0.87.
    assert np.median([one.score(X, y) for one in models]) > 0.94
    assert np.median([len(one.rules_) for one in models]) <= 6
    fires = [
        np.all([plain.holds(label, X) for label in items] or [[True] * 600], axis=0)
        for items in model.rules_["antecedents"]
    ]
    np.testing.assert_array_equal(model.apply(X), np.argmax(fires, axis=0))
    assert [text.rpartition(" -> ")[2] for text in model.explain(X)] == model.predict(X).tolist()
    assert model.predict_proba(X).min() > 0
    assert len(RuleClassifier(max_rules=2).fit(X, y).rules_) == 2


@pytest.mark.parametrize("name", [None, "size", "id", "row_number", "Unnamed: 0", "zip"])
@pytest.mark.parametrize("values", [np.arange(100), np.arange(1, 101), np.arange(100.0)[::-1]])
def test_a_feature_that_looks_like_row_numbers_is_used(name, values):
    X, y = values[:, None] if name is None else pd.DataFrame({name: values}), values >= 50
    assert RuleClassifier().fit(X, y).score(X, y) == 1


@pytest.mark.parametrize("kind", awkward.QUANTITIES)
def test_it_separates_the_values_of_any_dtype(kind):
    ranks = np.random.default_rng(0).permutation(100)
    X, y = pd.DataFrame({"v": awkward.QUANTITIES[kind](ranks)}), (ranks > 30) & (ranks < 70)
    assert RuleClassifier(max_work=0.02).fit(X, y).score(X, y) == 1


@pytest.mark.parametrize(
    ("seen", "classes", "batch", "expected"),
    [
        (["1.10", "1.1", "beta"], "noo", ["1.1", *(f"1.{k}" for k in range(10, 40))], "on"),
        (["01", "1", "x"], "noo", ["1", "01", *map(str, range(2, 40))], "on"),
        (["01/02/2021", "02/03/2021", "25/03/2021"], "noo", ["02/03/2021", "01/02/2021"], "on"),
        (["Red", "blue", "green"], "noo", ["blue", "RED", "RED", "red"], "onnn"),
        ([1.5, 2.5, 9.5], "noo", ["9.5", "1.5", "n/a", None], "on"),
        ([1, 2, 9], "noo", [9, 1, 0.5, None], "on"),
        ([1.5, 2.5, 9.5], "noo", [9.5, 1.5, "pending"], "on"),
        (DAY_FIRST, "noo", ["02/03/2021", "01/02/2021", "soon", None], "on"),
        (DAY_FIRST, "noo", ["02/03/2021", "2021-02-01", "03/25/2021", "01/13/2021"], "onon"),
        (list(pd.to_datetime(DAY_FIRST, dayfirst=True)), "noo", ["2021-03-02", "soon"], "o"),
    ],
)
def test_a_prediction_does_not_depend_on_the_rest_of_the_batch(seen, classes, batch, expected):
    model = RuleClassifier().fit(pd.DataFrame({"v": seen * 30}), list(classes) * 30)
    together = model.predict(pd.DataFrame({"v": batch})).tolist()
    assert together[: len(expected)] == list(expected)
    assert [model.predict(pd.DataFrame({"v": [cell]}))[0] for cell in batch] == together


@pytest.mark.parametrize("seed", range(10))
def test_nor_does_it_in_an_awkward_table(seed):
    rng = np.random.default_rng(seed)
    hidden = rng.random(120)
    X = pd.DataFrame({name: awkward.column(rng, hidden) for name in awkward.LIKE_LABELS[:5]})
    model = RuleClassifier(max_work=0.02).fit(X, (hidden * 3).astype(int))
    deciding = model.apply(X)
    assert np.bincount(deciding).tolist() == model.rules_["count"].tolist() != [120]
    assert [model.apply(X[k : k + 1])[0] for k in range(30)] == deciding[:30].tolist()


def test_its_budget_takes_the_same_words_as_minings():
    X, y = noisy_table(0)
    auto, usual = (RuleClassifier(max_work=work).fit(X, y).rules_ for work in ("auto", 0.1))
    pd.testing.assert_frame_equal(auto, usual)
    assert RuleClassifier(max_work=None).fit(X, y).score(X, y) > 0.9
    with pytest.raises(TypeError, match="max_work must be"):
        RuleClassifier(max_work="fast").fit(X, y)


@pytest.mark.parametrize("seed", range(5))
def test_pruning_drops_what_the_plain_loop_drops(seed):
    rng = np.random.default_rng(seed)
    fires, classes = (
        np.c_[rng.random((200, 12)) < 0.2, np.ones(200, bool)],
        rng.integers(3, size=200),
    )
    costs, kept = rng.random(13), list(range(13))

    def hits(rules):
        return pd.crosstab(fires[:, rules].argmax(axis=1), classes).max(axis=1).sum()

    while len(kept) > 1:
        worth = [hits(kept) - hits([j for j in kept if j != k]) - costs[k] for k in kept[:-1]]
        if min(worth) > 0 and len(kept) <= 5:
            break
        del kept[np.argmin(worth)]
    assert pruned(fires, classes, costs, 5)[0].tolist() == kept


@pytest.mark.parametrize("seed", range(5))
def test_a_rule_of_one_condition_is_about_the_surest_by_brute_force(seed):
    rng = np.random.default_rng(seed)
    codes, classes = (
        rng.integers(-1, 5, (3, 90), np.int32),
        rng.integers(3, size=90, dtype=np.int32),
    )
    is_ordered, totals = np.array([True, True, False]), np.bincount(classes)

    def sureness(conclusion, feature, low, high):
        own = classes[(codes[feature] >= low) & (codes[feature] < high)] == conclusion
        is_rule = own.sum() >= 3 and own.mean() > totals[conclusion] / 90
        return (own.sum() + 4 / 3) / (len(own) + 4) * is_rule

    boxes = [(f, low, high) for f in range(3) for low in range(5) for high in range(low + 1, 6)]
    boxes = [box for box in boxes if is_ordered[box[0]] or box[2] == box[1] + 1]
    task = Task(codes, np.full(3, 5), is_ordered, classes, totals, np.array([4.0, 4.0]))
    (box,) = surest_rule(task, 50)
    best = max(sureness(own, *one) for own in range(3) for one in boxes)
    assert 0.9 * best <= max(sureness(own, *box) for own in range(3)) <= best + 1e-12


@pytest.mark.parametrize(("n_rows", "n_rare"), [(5000, 10), (20_000, 12), (50_000, 50)])
@pytest.mark.parametrize("place", [0, 0.3, 1])
def test_a_class_that_is_rarer_than_a_step_is_found(n_rows, n_rare, place):
    X = np.random.default_rng(0).random((n_rows, 3))
    first = int(place * (n_rows - n_rare))
    y = np.isin(X[:, 0].argsort().argsort(), range(first, first + n_rare))
    predicted = RuleClassifier().fit(X, y).predict(X)
    assert predicted[y].mean() >= 0.8 and predicted[~y].sum() <= n_rare / 5


def test_many_classes_side_by_side_are_told_apart():
    rng = np.random.default_rng(0)
    y = rng.integers(60, size=6000)
    X = (y + rng.random(6000) / 2)[:, None]
    assert RuleClassifier(max_rules=100).fit(X, y).score(X, y) > 0.99


@pytest.mark.parametrize(
    ("values", "rule"),
    [
        (np.arange(200) / 4 - 0.25, "x >= -0.25 -> False"),
        (pd.date_range("2020", periods=200), "x >= 2020-01-01 -> False"),
    ],
)
def test_a_rule_that_only_asks_for_a_value_has_a_real_bound(values, rule):
    is_blank = np.arange(200) % 3 == 1
    X = pd.DataFrame({"x": pd.Series(values).mask(is_blank)})
    model = RuleClassifier().fit(X, is_blank)
    assert set(model.explain(X)) == {rule, "otherwise -> True"}
