"""Strong relations that a guard against false ones must not hide."""

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import NoRulesWarning, mine_rules, plots, recommend, score_rules
from tests.plain import pairs

N = 3000


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_a_few_flags_that_all_go_together_are_not_basket_size(rng):
    ill = rng.random(N) < 0.3
    flags = pd.DataFrame({f"s{k}": rng.random(N) < np.where(ill, 0.8, 0.1) for k in range(5)})
    rules = mine_rules(flags.assign(ill=ill), target="ill")
    assert frozenset().union(*rules["antecedents"]) == set(flags)


def test_two_columns_that_each_have_a_twin_keep_their_link(rng):
    shop = rng.integers(0, 4, N)
    good = np.where(rng.random(N) < 0.7, shop, rng.integers(0, 4, N))
    codes = pd.DataFrame({"shop": shop, "shop name": shop, "good": good, "good name": good})
    left, right = pairs(mine_rules(codes.map("v{}".format)))[0]
    assert {label[:4] for label in left | right} == {"shop", "good"}


def test_a_guessed_unit_is_named_as_the_cause_and_a_count_is_no_unit(rng):
    store = rng.integers(0, 30, N)
    late = np.where(rng.random(N) < np.where(store == 7, 0.9, 0.1), "yes", "no")
    table = pd.DataFrame({"store_id": store, "day": np.tile(["a", "b"], N // 2), "late": late})
    with pytest.warns(NoRulesWarning, match="unit=False counts rows"):
        assert "no rule uses it" in " ".join(
            mine_rules(table, target="late", alpha=1e-6).attrs["notes"]
        )
    weeks = mine_rules(table.rename(columns={"store_id": "week_number"}), target="late=yes")
    assert weeks["confidence"][0] > 0.7


def test_an_index_that_repeats_customers_is_a_unit(rng):
    table = (
        pd.DataFrame(rng.choice(list("abc"), (40, 4))).add_prefix("c").rename_axis("customer_id")
    )
    with pytest.warns(NoRulesWarning):
        rules = mine_rules(table.loc[table.index.repeat(20)], alpha=1e-4)
    assert "Rows repeat by customer_id" in rules.attrs["notes"][-1]


@pytest.mark.parametrize("dtype", [float, "boolean"])
def test_blanks_beside_yes_and_no_are_not_absence(rng, dtype):
    answers = pd.DataFrame(rng.random((2000, 3)) < 0.5, columns=list("abc")).astype(dtype)
    answers[:1000] = None
    with pytest.warns(NoRulesWarning):
        mine_rules(answers, alpha=1e-4)


def test_each_named_value_of_a_target_keeps_its_rule(rng):
    group = rng.choice(list("ab"), N)
    of_a, of_b = (rng.choice(list("uvw"), N, p=p) for p in ([0.45, 0.45, 0.1], [0.05, 0.05, 0.9]))
    table = pd.DataFrame({"g": group, "t": np.where(group == "a", of_a, of_b)})
    rules = mine_rules(table, target=["t=u", "t=v"])
    assert frozenset().union(*rules["consequents"]) == {"t=u", "t=v"}


def test_offers_keep_to_the_constraints_and_to_the_surest_rule():
    baskets = [["tea", "jam"]] * 30 + [["tea"]] * 10 + [["bun"]] * 50
    offers = recommend(mine_rules(baskets, not_consequents=["bun", "jam"]), [["tea"], ["jam"], []])
    assert set(offers["item"]) == {"tea"}
    rules = pd.DataFrame(
        [({"a"}, {"b", "c"}, 0.4, 4.0), ({"a"}, {"b"}, 0.8, 1.6)],
        columns=["antecedents", "consequents", "confidence", "lift"],
    )
    assert recommend(rules, [["a"]])[["item", "chance"]].iloc[0].tolist() == [
        "b",
        pytest.approx(0.8),
    ]


def test_a_figure_of_findings_names_the_first():
    import matplotlib.pyplot as plt

    baskets = [["a", "b"]] * 100 + [["x", "y"]] * 12 + [["c"]] * 400
    figure = plots.plot_front(mine_rules(baskets), labels=1)
    texts = " ".join(text.get_text() for text in figure.findobj(plt.Text))
    plt.close(figure)
    assert "a \N{RIGHTWARDS ARROW} b" in texts and "x \N{RIGHTWARDS ARROW} y" not in texts


def test_a_box_is_one_rule_and_not_four_bounds(rng):
    for corner in rng.uniform(0.05, 0.6, (5, 2)):
        table = pd.DataFrame(rng.random((5000, 4)), columns=list("abcd"))
        box = ((table[["a", "c"]] - corner - 0.15).abs() < 0.15).all(axis=1)
        first = mine_rules(table.assign(y=np.where(box, "in", "out"))).iloc[0]
        assert first["count"] > 0.95 * box.sum() and first["confidence"] > 0.95
        assert len(first["antecedents"]) == 2


@pytest.mark.parametrize("target", ["class", "class=1"])
def test_amounts_that_are_mostly_zero_explain_a_target_by_their_size(target):
    rng = np.random.default_rng(0)
    amounts = rng.uniform(0.01, 10, (2000, 12)).round(2) * (rng.random((2000, 12)) < 0.15)
    table = pd.DataFrame(amounts).add_prefix("x").assign(**{"class": (amounts[:, 3] > 7) * 1})
    rules = mine_rules(table, target=target)
    assert rules[rules["consequents"] == {"class=1"}]["confidence"].max() == 1
    pd.testing.assert_frame_equal(score_rules(rules, table), rules)
    assert "baskets" in mine_rules(table, target="x3").attrs["notes"][0]
