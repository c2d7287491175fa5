"""Intervals, fuzzy sets, negations, weights, utilities and other objectives."""

import itertools

import moocore
import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.optimize import minimize

from experiments.common import ADULT_COLUMNS
from pymoo_sparrow import (
    AWSSA,
    ARMProblem,
    RowSampling,
    RuleSSA,
    exact_front,
    load_rules,
    mine_rules,
    save_rules,
    score_rules,
)
from tests import plain
from tests.algorithms.seeds import SEEDS, median_of
from tests.samples import linked_table

THREE = ["support", "confidence", "lift"]
TABLE = linked_table(2, 300)
TABLE.loc[::11, "x"] = np.nan
TABLE.loc[::13, "z"] = np.nan
PRICES = dict(zip("abcdef", [1, 20, 3, 0.5, 8, 2], strict=True))
KINDS = {
    "intervals": (TABLE, {"numeric": "intervals"}),
    "class intervals": (TABLE, {"numeric": "intervals", "target": "kind", "alpha": 0.05}),
    "fuzzy": (TABLE, {"numeric": "fuzzy"}),
    "negative": (TABLE, {"negate": True}),
    "weighted": (TABLE, {"weights": np.arange(300), "min_confidence": 0.5}),
    "utility": (plain.random_baskets(4), {"utility": PRICES}),
}


@pytest.mark.parametrize(
    "algorithm",
    [AWSSA(), NSGA2(20, sampling=RowSampling()), RuleSSA()],
    ids=lambda a: type(a).__name__,
)
@pytest.mark.parametrize("kind", KINDS)
def test_any_algorithm_solves_each_kind_and_its_rules_score_the_same_again(kind, algorithm):
    data, options = KINDS[kind]
    problem = ARMProblem(data, **options)
    runs = [minimize(problem, algorithm, ("n_gen", 25), seed=seed) for seed in SEEDS]
    solved = [res for res in runs if res.X is not None]
    assert len(solved) >= 3  # a short run may never meet a significant rule
    X, F = np.vstack([res.X for res in solved]), np.vstack([res.F for res in solved])
    np.testing.assert_allclose(problem.evaluate(X, return_values_of=["F"]), F)
    rules = problem.rules(X)
    assert len(rules) and rules["confidence"].min() >= options.get("min_confidence", 0) - 1e-9
    worth = {name: options[name] for name in ("weights", "utility") if name in options}
    pd.testing.assert_frame_equal(score_rules(rules, data, **worth), rules)
    if kind in ("intervals", "class intervals", "negative"):
        assert plain.as_counts(rules, len(data)) == plain.recount(rules, data)


def test_the_search_finds_the_front_of_all_intervals_on_a_small_table():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"u": rng.integers(0, 7, 60) * 2.0})
    table["v"] = (table["u"] + rng.integers(0, 6, 60)) // 3 * 2.0
    spans = {
        name: [
            table[name].between(*ends)
            for ends in itertools.combinations_with_replacement(np.unique(values), 2)
        ]
        for name, values in table.items()
    }
    counts = np.array(
        [
            [(x & y).sum(), *sorted([x.sum(), y.sum()])]
            for x, y in itertools.product(spans["u"], spans["v"])
            if (x & y).any() and not x.all() and not y.all()
        ]
    )
    c, a, b = counts.T
    best = counts[moocore.is_nondominated(np.column_stack((c, c / a, c / (a * b))), maximise=True)]
    problem = ARMProblem(table, numeric="intervals")
    runs = [minimize(problem, RuleSSA(), ("n_gen", 40), seed=seed) for seed in SEEDS]
    found = [set(plain.as_counts(problem.rules(res.X), 60).values()) for res in runs]
    assert found.count(set(map(tuple, best))) >= 3


def test_a_bound_that_does_nothing_is_not_printed():
    problem = ARMProblem(TABLE, numeric="intervals")
    X = np.random.default_rng(0).uniform(-5, 5, (300, problem.n_var))
    n_two_sided = 0
    for side in itertools.chain(*plain.pairs(problem.rules(X))):
        for label in (label for label in side if " < " in label):
            low, _, name, _, high = label.split()
            rest = np.all([plain.holds(other, TABLE) for other in side - {label}] or [True], axis=0)
            for opened in (f"{name} > {low}", f"{name} <= {high}"):
                assert (rest & plain.holds(opened, TABLE)).sum() > (
                    rest & plain.holds(label, TABLE)
                ).sum()
            n_two_sided += 1
    assert n_two_sided > 20


@pytest.mark.parametrize("select", ["findings", "front"])
@pytest.mark.parametrize("seed", range(3))
def test_a_planted_box_is_recovered(seed, select):
    table = pd.DataFrame(np.random.default_rng(seed).random((4000, 6)), columns=list("abcdef"))
    box = table["a"].between(0.2, 0.5) & table["d"].between(0.55, 0.85)
    rules = mine_rules(table.assign(y=np.where(box, "in", "out")), target="y=in", select=select)
    assert ((rules["count"] >= 0.97 * box.sum()) & (rules["confidence"] >= 0.98)).any()
    assert {one.condition.column.name for side in rules["antecedents"] for one in side} == {
        "a",
        "d",
    }


def test_one_column_is_found_among_120():
    table = pd.DataFrame(np.random.default_rng(0).random((200, 120))).add_prefix("c")
    rules = mine_rules(table.assign(y=np.where(table["c0"] > 0.5, "hi", "lo")))
    assert plain.pairs(rules[rules["consequents"] == {"y=hi"}]) == [({"c0 > 0.5"}, {"y=hi"})]
    assert (rules["confidence"] == 1).all()


def test_adults_capital_gain_rule_is_on_the_front(shared):
    table = pd.read_csv(shared / "data/real/adult.data", names=ADULT_COLUMNS, skipinitialspace=True)
    rules = mine_rules(table, target="income", select="front")
    rich = rules[rules["consequents"] == {"income=>50K"}]
    assert ((rich["count"] >= 1379) & (rich["confidence"] >= 1379 / 1399)).any()


def test_fuzzy_significance_and_certainty_follow_the_surveys_equations(tmp_path):
    rules = mine_rules(TABLE, numeric="fuzzy", membership_threshold=0.2, alpha=None, max_len=3)

    def degree(label):
        if " is " not in label:
            return plain.holds(label, TABLE).to_numpy(float)
        name, corners, heights, _ = rules.attrs["fuzzy"][label]
        values = np.nan_to_num(np.interp(TABLE[name], corners, heights))
        return np.where(values > 0.2, values, 0)

    for (left, right), rule in zip(plain.pairs(rules), rules.to_dict("records"), strict=True):
        names = list({label.replace("=", " ").split()[0] for label in left | right})
        known = TABLE[names].notna().all(axis=1).to_numpy()
        both, fired = (
            np.prod([known, *map(degree, s)], axis=0).mean() for s in (left | right, left)
        )
        assert (rule["support"], rule["confidence"]) == pytest.approx((both, both / fired))
        assert len(names) == len(left | right)
    assert ((degree("x is low") > 0) & (degree("x is medium") > 0)).any()
    for name in ("rules.json", "rules.csv"):
        save_rules(rules, tmp_path / name)
        pd.testing.assert_frame_equal(score_rules(load_rules(tmp_path / name), TABLE), rules)


def assert_is_the_front(found, every):
    """Each point of the front once, and no other."""
    found, every = np.array(found, float), np.unique(np.array(every, float), axis=0)
    # Sums in another order differ in the last digit, and rounding could fall between them.
    same = np.isclose(every[:, None], every, rtol=1e-9, atol=1e-12)
    as_good = (same | (every[:, None] > every)).all(axis=2)
    dominated = (as_good & ~same.all(axis=2)).any(axis=0)
    front = every[~dominated & ~np.triu(same.all(axis=2), 1).any(axis=0)]
    matches = np.isclose(found[:, None], front, rtol=1e-9, atol=1e-12).all(axis=2)
    assert len(found) == len(front) and matches.any(axis=0).all()


@pytest.mark.parametrize("seed", range(5))
def test_weighted_and_utility_fronts_equal_brute_force(seed):
    baskets = plain.random_baskets(seed)
    ages = np.random.default_rng(seed).uniform(0, 10, len(baskets))
    weights = np.exp(-0.3 * ages)

    def mass(items):
        return (
            sum(w for w, basket in zip(weights, baskets, strict=True) if items <= basket)
            / weights.sum()
        )

    rules, n = plain.admitted(baskets), len(baskets)
    timely = [
        (mass(x | y), mass(x | y) / mass(x), mass(x | y) / mass(x) / mass(y)) for x, y in rules
    ]
    found = exact_front(ARMProblem(baskets, time=-ages, decay=0.3))
    assert_is_the_front(found[THREE], timely)
    worth = [
        (c * sum(PRICES[i] for i in x | y), c / a, c * n / a / b)
        for (x, y), (c, a, b) in rules.items()
    ]
    found = exact_front(ARMProblem(baskets, utility=PRICES))
    assert_is_the_front(found[["utility", "confidence", "lift"]], worth)


def surprise(counts):
    return counts.only_consequent / counts.n - counts.n_antecedent


@pytest.mark.parametrize(
    "objectives",
    [
        ["confidence_plus_support"],
        ["support", "lift"],
        ["leverage"],
        ["recall", "concision", "netconf"],
        ["support", surprise],
    ],
)
def test_fronts_of_other_objectives_equal_brute_force(objectives):
    for seed in range(5):
        baskets = plain.random_baskets(seed)
        names = [getattr(one, "__name__", one) for one in objectives]
        every = score_rules(list(plain.admitted(baskets)), baskets, measures=objectives)
        found = exact_front(ARMProblem(baskets, objectives=objectives))
        assert_is_the_front(found[names], every[names])


def test_one_objective_suits_pymoos_single_objective_algorithms():
    problem = ARMProblem(plain.random_baskets(4), objectives="confidence_plus_support")
    best = exact_front(problem)["confidence_plus_support"][0]
    assert -median_of(np.min, problem, PSO(), ("n_gen", 30)) == pytest.approx(best)


def test_objectives_without_bounds_are_searched_and_say_so():
    held = np.random.default_rng(0).random((300, 40)) < 0.5
    rules = mine_rules(held, objectives=["leverage", "jaccard"], alpha=None, max_work=0.05)
    assert "no bounds to prune by" in rules.attrs["summary"]


def test_a_negative_rule():
    baskets = [["tea", "jam"], ["tea"], ["coffee"], ["coffee", "jam"], ["jam"], ["water"]] * 30
    options = {"negate": ["coffee"], "target": "not coffee"}
    tea, water = ({"tea"}, {"not coffee"}), ({"water"}, {"not coffee"})
    assert plain.pairs(mine_rules(baskets, select="front", **options)) == [tea]
    assert plain.pairs(mine_rules(baskets, **options)) == [tea, water]


@pytest.mark.parametrize("negate", [True, "b"])
@pytest.mark.parametrize(
    "worth",
    [{"weights": "t"}, {"time": "t", "half_life": 20}, {"utility": "t", "weights": "w"}],
    ids=" ".join,
)
def test_the_long_shape_with_negations_is_weighed_as_its_baskets_are(negate, worth):
    baskets = [basket for basket in plain.random_baskets(4) if basket]
    lines = pd.DataFrame(
        [(f"n{k}", item, k + 1, k + 1) for k, basket in enumerate(baskets) for item in basket],
        columns=["id", "item", "t", "w"],
    )
    by_basket = np.arange(len(baskets)) + 1
    columns = {"weights": by_basket, "time": by_basket, "utility": True}
    options = {"negate": negate, "per_consequent": True, "alpha": None}
    rules = mine_rules(lines, id="id", item="item", **worth, **options)
    amounts = [dict.fromkeys(basket, k) for basket, k in zip(baskets, by_basket, strict=True)]
    usual = mine_rules(amounts, **{k: columns.get(k, v) for k, v in worth.items()}, **options)
    assert {"not b"} in rules["consequents"].tolist()
    pd.testing.assert_frame_equal(rules, usual)
    assert score_rules(rules, lines, rows=True)["rows"][0][0].startswith("n")


def test_a_negation_that_would_print_like_an_item_is_refused():
    with pytest.raises(ValueError, match="two items are both called 'not bad'"):
        mine_rules([["bad"], ["not bad", "tea"]], negate="bad")


def test_on_the_front_a_rare_rule_is_hidden_by_common_ones_until_asked_for():
    baskets = [["a", "b"]] * 100 + [["x", "y"]] * 25 + [["x"]] * 5 + [["y"]] * 80 + [["c"]] * 400
    assert plain.pairs(mine_rules(baskets, select="front")) == [({"a"}, {"b"})]
    assert plain.pairs(mine_rules(baskets, select="front", max_support=0.05)) == [({"x"}, {"y"})]


def test_time_weights_prefer_the_recent_rule():
    old, new = [["a", "b"], ["d"], ["d"]] * 80, [["a", "c"], ["d"], ["d"]] * 40
    days = pd.date_range("2020", periods=360)
    assert plain.pairs(mine_rules(old + new, antecedents="a"))[0] == ({"a"}, {"b"})
    recent = mine_rules(old + new, antecedents="a", time=days, half_life=20)
    assert plain.pairs(recent) == [({"a"}, {"c"})]


def test_utility_is_quantity_times_price_and_returns_are_left_out(tmp_path):
    lines = pd.DataFrame(
        [(1, "a", 2, 3.0), (1, "b", 1, 5.0), (1, "a", 1, 3.0), (2, "a", 1, 3.0), (2, "b", -1, 5.0)],
        columns=["order", "item", "quantity", "price"],
    )
    scored = score_rules(
        [({"a"}, {"b"})], lines, id="order", item="item", utility=["quantity", "price"]
    )
    assert scored[["utility", "confidence"]].to_numpy().tolist() == [[14, 0.5]]
    (tmp_path / "spmf.txt").write_text("1 2:14:9 5\n1:3:3\n")
    rules = mine_rules(tmp_path / "spmf.txt", utility=True, alpha=None, min_count=1)
    assert rules["utility"].tolist() == [14]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 2]}, "each of the 300 rows"),
        ({"weights": "y"}, "must not be negative"),
        ({"weights": "kind"}, "must be a number"),
        ({"time": "y"}, "half_life= or decay="),
        ({"half_life": 3}, "needs time="),
        ({"utility": True}, "no amounts of its own"),
        ({"objectives": "utility"}, "need utility="),
        ({"negate": "nothing"}, "negate: the data has no"),
        ({"objectives": lambda counts: 1}, "one number for each rule"),
    ],
)
def test_wrong_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        mine_rules(TABLE, **options)
