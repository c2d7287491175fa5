"""A condition or a quantity as the target."""

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import load_rules, mine_rules, save_rules, score_rules
from pymoo_sparrow.data.counting import sampling
from pymoo_sparrow.rules.findings.shifts.regression import Regression, Tails
from tests.plain import pairs

pytestmark = pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")


def houses(seed, n=4000, noise=lambda rng, n: rng.normal(0, 20, n)):
    """A view adds 30. Old houses in the east lose 60. Nothing else matters."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "view": rng.choice(["sea", "street", "yard"], n),
            "side": rng.choice(["east", "west", "north"], n),
            "age": rng.integers(0, 100, n),
            "paint": rng.choice(list("abcd"), n),
            "luck": rng.random(n),
        }
    )
    is_old = (frame["side"] == "east") & (frame["age"] > 70)
    return frame.assign(price=200 + 30 * (frame["view"] == "sea") - 60 * is_old + noise(rng, n))


def antecedents(rules):
    return set(rules["antecedents"])


PLANTED = {frozenset({"view=sea"}), frozenset({"side=east", "age > 70"})}


@pytest.mark.parametrize("seed", range(4))
def test_planted_shifts_are_found_with_their_means(seed):
    frame = houses(seed)
    rules = mine_rules(frame, target="price", alpha=0.001)
    assert antecedents(rules) == PLANTED
    for rule in rules.itertuples():
        is_sea = rule.antecedents == {"view=sea"}
        held = frame.eval("view == 'sea'" if is_sea else "side == 'east' and age > 70")
        means = frame["price"][held].mean(), frame["price"][~held].mean()
        assert (rule.mean, rule.mean_elsewhere) == pytest.approx(means)
        (label,) = rule.consequents
        assert label.startswith("price > " if is_sea else "price <= ")
        assert rule.confidence == pytest.approx(frame.eval(label)[held].mean()) and rule.lift > 1


def test_an_outlier_neither_hides_a_shift_nor_makes_one():
    frame = houses(0)
    frame.loc[5, "price"] = 1e9
    assert antecedents(mine_rules(frame, target="price", alpha=0.001)) == PLANTED


@pytest.mark.parametrize(
    "noise",
    [
        lambda rng, n: rng.lognormal(0, 2.5, n),
        lambda rng, n: rng.exponential(500, n) * (rng.random(n) < 0.03),
    ],
    ids=["skewed", "mostly zero"],
)
def test_a_shuffled_quantity_gives_nothing_in_nearly_every_run(noise):
    frame, rng = houses(0, 600), np.random.default_rng(0)
    runs = [mine_rules(frame.assign(price=noise(rng, 600)), target="price") for _ in range(60)]
    assert sum(len(rules) > 0 for rules in runs) <= 3


def test_blanks_and_copied_rows_are_no_evidence():
    frame = houses(0, 2000).drop(columns=["view", "side"])
    frame["luck"] = frame["luck"].mask(frame["price"] > 210)
    assert mine_rules(frame.drop(columns="age"), target="price", alpha=0.001).empty
    copied = frame[:150].assign(customer=range(150)).loc[np.arange(150).repeat(20)]
    assert mine_rules(copied, target="price", ignore=["luck", "age"], alpha=0.001).empty


@pytest.mark.parametrize("suffix", [".json", ".csv", ".parquet"])
def test_saved_shifts_score_as_mined(tmp_path, suffix):
    frame = houses(0)
    frame.loc[::9, "age"], frame.loc[::14, "price"] = np.nan, np.nan
    rules = mine_rules(frame, target=["price", "view"])
    assert rules["mean"].isna().any() and rules["mean"].notna().any()
    save_rules(rules, tmp_path / f"rules{suffix}")
    pd.testing.assert_frame_equal(
        score_rules(load_rules(tmp_path / f"rules{suffix}"), frame), rules
    )


@pytest.mark.parametrize("target", ["price", "price >= 230"])
def test_a_tall_tables_figures_are_of_all_rows(monkeypatch, target):
    monkeypatch.setattr(sampling, "TALL_ROWS", 10_000)
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 5000)
    frame = houses(0, 20_000).round({"price": 0})
    frame.loc[::9, "age"] = np.nan
    rules = mine_rules(frame, target=target)
    assert len(rules) and "in a sample" in rules.attrs["summary"]
    pd.testing.assert_frame_equal(score_rules(rules, frame), rules)


def test_a_front_of_a_quantity_has_fixed_bins():
    rules = mine_rules(houses(0), target="price", select="front", max_work=0.2)
    assert "mean" not in rules and 1 < len(set(rules["consequents"])) <= 5


def test_the_test_is_z_squared_for_normal_values_and_g_for_two():
    rng = np.random.default_rng(0)
    normal, coin = rng.normal(size=100_000), (np.arange(1000) < 100) - 0.1
    z_squared = 60**2 / (normal.var() * 400 * 0.996)
    assert Tails(normal - normal.mean()).deviance(60, 400) == pytest.approx(z_squared, rel=0.01)
    seen, expected = np.array([20, 30, 80, 870]), np.array([5, 45, 95, 855])
    g = 2 * seen @ np.log(seen / expected)
    assert Tails(coin).deviance(15, 50) == pytest.approx(g, rel=0.02)


def test_a_terms_worth_is_that_of_a_plain_refit():
    rng = np.random.default_rng(0)
    terms = np.vstack((np.ones(500), rng.random((3, 500)) < 0.3))
    values = terms.T @ [1, 2, 0, -1] + rng.normal(size=500)

    def squares(rows):
        return np.linalg.lstsq(terms[rows].T, values)[1][0]

    saved = squares([0, 1, 2]) - squares([0, 1, 2, 3])
    for worth in (
        Regression(values, terms[:3], None).worth_of(terms[3]),
        Regression(values, terms[:2], None).worth_of(terms[3], beside=terms[2]),
        next(Regression(values, terms, None).worths(3)),
    ):
        assert worth.explained == pytest.approx(saved) and worth.shift < 0


@pytest.mark.parametrize(
    ("typed", "label"),
    [("price >= 230", None), ("PRICE>=230", "price >= 230"), ("220 < price < 260", None)],
)
def test_a_condition_is_the_target(typed, label):
    frame = houses(0).round({"price": 0})
    rules = mine_rules(frame, target=typed)
    assert set(rules["consequents"]) == {frozenset({label or typed})} and "mean" not in rules
    assert pairs(rules)[0][0] == {"view=sea"}
    assert rules["count"][0] == frame.eval(f"view == 'sea' and {label or typed}").sum()
    pd.testing.assert_frame_equal(score_rules(rules, frame), rules)


def test_conditions_on_few_values_and_on_dates():
    frame = houses(0)
    frame["stars"] = (frame.pop("price") // 30).astype(int)
    found = mine_rules(frame, target=["stars >= 8", "stars <= 4"])
    assert set(found["consequents"]) == {frozenset({"stars >= 8"}), frozenset({"stars <= 4"})}
    frame["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(frame.pop("stars") * 40, "D")
    assert pairs(mine_rules(frame, target="sold >= 2020-11-01"))[0] == (
        {"view=sea"},
        {"sold >= 2020-11-01"},
    )


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("price > 9999", "true of no row"),
        ("price > -5", "true of every row"),
        ("view > 3", "needs numbers or dates"),
        (["price > 200", "price > 220"], "overlap"),
        ("prize > 200", "no column or item"),
    ],
)
def test_a_bad_condition_gets_an_error_that_names_the_cause(target, message):
    with pytest.raises(ValueError, match=message):
        mine_rules(houses(0), target=target)


def test_a_constant_target_is_named():
    assert (
        "on every row" in mine_rules(houses(0).assign(sold="yes"), target="sold").attrs["summary"]
    )


def rents(seed=0, n_rows=4000):
    rng = np.random.default_rng(seed)
    a, b = rng.random((2, n_rows)) < 0.4
    rent = rng.normal(900 + 100 * a + 100 * b, 60).round()
    return pd.DataFrame({"a": np.where(a, "p", "q"), "b": np.where(b, "p", "q"), "rent": rent})


@pytest.mark.parametrize(
    ("typed", "meant"),
    [("rent ≥ 990", "rent >= 990"), ("990 <= rent", "rent >= 990"), ("rent == 990", "rent=990")],
)
def test_a_condition_may_be_spelled_in_other_ways(typed, meant):
    assert mine_rules(rents(), target=typed, alpha=None)["consequents"][0] == {meant}


def test_weighted_scores_have_weighted_means():
    frame = rents()
    weights = np.where(frame["rent"] > 1000, 10, 1)
    rule = score_rules(mine_rules(frame, target="rent"), frame, weights=weights).iloc[0]
    name, value = min(rule["antecedents"]).split("=")
    means = [
        np.average(frame["rent"][rows], weights=weights[rows])
        for rows in (frame[name] == value, frame[name] != value)
    ]
    assert [rule["mean"], rule["mean_elsewhere"]] == pytest.approx(means)


def test_shifts_are_sought_within_the_thresholds():
    rules = mine_rules(rents(), target="rent", min_confidence=0.9, max_support=0.2)
    assert {"a=p", "b=p"} in list(rules["antecedents"])


@pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
def test_a_consequent_never_contradicts_its_mean():
    rng = np.random.default_rng(0)
    plan = rng.random(20_000) < 0.5
    y = rng.normal(100 - 5 * plan, 10) + 5000 * (plan & (rng.random(20_000) < 0.006))
    assert mine_rules(pd.DataFrame({"plan": plan, "y": y}), target="y", alpha=0.001).empty
