"""Scoring and recommending."""

import cProfile
import pickle
import pstats

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import load_rules, mine_rules, recommend, save_rules, score_rules
from tests import awkward


def test_scoring_gives_the_rows_and_an_unseen_item_is_no_error():
    scored = score_rules(
        [({"a"}, {"z"}), ({"q"}, {"z"})], [["a", "z"], ["a"], ["a", "k"], ["z"]], rows=True
    )
    assert scored["rows"].tolist() == [[0], []] and scored["exceptions"].tolist() == [[1, 2], []]
    assert scored["confidence"][0] == 1 / 3 and np.isnan(scored["confidence"][1])


def test_scoring_a_table_that_lacks_a_column_is_an_error():
    with pytest.raises(ValueError, match="no such column"):
        score_rules([({"v <= 2"}, {"c=a"})], pd.DataFrame({"c": ["a", "b"], "w": [1.5, 2]}))


@pytest.mark.parametrize("apply", [score_rules, recommend])
def test_basket_rules_on_a_few_lines_of_baskets_ask_for_id_and_item(apply):
    lines = pd.DataFrame({"who": [1, 1, 2], "what": ["tea", "jam", "tea"]})
    rules = rule_table(({"tea"}, {"jam"}, 0.5))
    with pytest.raises(ValueError, match="give id= and item="):
        apply(rules, lines)
    assert apply(rules, lines, id="who", item="what")["confidence"].tolist() == [0.5]


def test_rules_may_come_in_a_polars_frame():
    pl = pytest.importorskip("polars")
    rules = pl.DataFrame({"antecedents": [["a", "b"]], "consequents": [["z"]]})
    assert score_rules(rules, [["a", "b", "z"], ["a", "b"], ["a"]])["confidence"].tolist() == [0.5]


def rule_table(*rules):
    return pd.DataFrame(rules, columns=["antecedents", "consequents", "confidence"])


def test_recommend_gives_only_what_is_not_in_the_basket():
    rules = rule_table(({"a"}, {"z"}, 0.9), ({"a"}, {"b"}, 0.8), ({"c"}, {"d"}, 0.7))
    table = recommend(rules, [["a", "b"], [], ["c", "a"]], top=2)
    assert table[["basket", "rank", "item"]].to_numpy().tolist() == [
        [0, 1, "z"],
        [2, 1, "z"],
        [2, 2, "b"],
    ]
    assert table["antecedents"].tolist() == [{"a"}] * 3
    assert recommend(rules, [["q"]]).empty


def test_for_a_table_recommend_fills_only_empty_cells():
    rules = rule_table(({"v <= 2"}, {"c=a"}, 0.9))
    assert recommend(rules, pd.DataFrame({"v": [1, 1, 5], "c": ["b", None, None]}))[
        "basket"
    ].tolist() == [1]


@pytest.fixture(params=["as mined", "pickled", ".json", ".csv", ".xlsx"])
def kept(request, tmp_path):
    """The ways in which rules reach new data."""

    def keep(rules):
        if request.param.startswith("."):
            save_rules(rules, tmp_path / f"rules{request.param}")
            return load_rules(tmp_path / f"rules{request.param}")
        return pickle.loads(pickle.dumps(rules)) if request.param == "pickled" else rules

    return keep


@pytest.mark.parametrize("item", ["not bad", "not tea", "not not bad", "a=b", "a > 3", "a is low"])
def test_an_item_that_looks_like_a_condition_stays_an_item(kept, item):
    rules = kept(mine_rules([[item, "tea"]] * 30 + [["bun"]] * 50, target="tea"))
    assert rules["antecedents"].tolist() == [{item}]
    lacking = [["tea"], ["bun"], ["bad", "tea"]]
    scored = score_rules(rules, lacking)
    assert scored["count"][0] == 0 and np.isnan(scored["confidence"][0])
    offers = recommend(rules, [*lacking, [item]])
    assert offers[offers["antecedents"] == {item}]["basket"].tolist() == [3]


def test_a_negation_stays_one_whatever_the_new_data_holds(kept):
    baskets = [["tea"]] * 30 + [["bad"]] * 50
    rules = kept(mine_rules(baskets, negate="bad", target="tea"))
    assert rules["antecedents"].tolist() == [{"not bad"}]
    for new, rows in ([["tea"], ["bun"]], [0]), ([["not bad", "bad", "tea"], ["tea"]], [1]):
        assert score_rules(rules, new, rows=True)["rows"][0] == rows


def test_a_column_named_like_a_negation_is_not_another_columns(kept):
    table = pd.DataFrame({"not a": ["x", "y"] * 50, "b": ["p", "q"] * 50})
    rules = kept(mine_rules(table, target="b", select="front"))
    assert score_rules(rules, table.assign(a="x"))["confidence"].tolist() == [1, 1]
    with pytest.raises(ValueError, match="no such column"):
        score_rules(rules, table.rename(columns={"not a": "a"}))


TWINS = {
    **{name: make(np.array([10, 11])) for name, make in awkward.QUANTITIES.items()},
    "case": pd.Series(["Red", "red"]),
    "accents": pd.Series(["caf\xe9", "cafe\u0301"]),
    "spaces": pd.Series(["a b", "a  b"]),
    "versions": pd.Series(["1.1", "1.10"]),
    "a question mark": pd.Series(["?", "NA"]),
}


@pytest.mark.parametrize("kind", TWINS)
def test_values_that_mining_keeps_apart_stay_apart(kind):
    table = pd.DataFrame({"a": TWINS[kind].iloc[[0, 1] * 50].array, "b": ["p", "q"] * 50})
    rules = mine_rules(table, target="b", recipe="paper", select="front")
    assert score_rules(rules, table)[["confidence", "lift"]].to_numpy().tolist() == [[1, 2]] * 2
    assert score_rules(rules, table[1::2])["antecedent support"].tolist() == [0, 1]


def test_spellings_that_mining_merges_stay_merged(kept):
    table = pd.DataFrame({"a": ["Red", "blue"] * 50, "b": ["p", "q"] * 50})
    rules = kept(mine_rules(table, target="b=p"))
    new = pd.DataFrame({"a": ["RED", "red ", "blue"], "b": "p"})
    assert score_rules(rules, new, rows=True)["rows"].tolist() == [[0, 1]]


def many_columns(n):
    table = pd.DataFrame({f"c{k}": ["x", "y"] * 5 for k in range(n)})
    return [({f"c{k}=x"}, {"c0=x"}) for k in range(1, n)], table


def many_values(n):
    table = pd.DataFrame({"a": [f"v{k}" for k in range(n)], "b": "x"})
    return [({f"a={value}"}, {"b=x"}) for value in table["a"]], table


def many_bounds(n):
    table = pd.DataFrame({"a": np.arange(n) / 2, "b": "x"})
    return [({f"a <= {value}"}, {"b=x"}) for value in table["a"]], table


def many_items(n):
    return [({f"v{k}"}, {"not x"}) for k in range(n)], [[f"V{k}", f"v{k}"] for k in range(n)]


@pytest.mark.parametrize("use", [score_rules, recommend])
@pytest.mark.parametrize("make", [many_columns, many_values, many_bounds, many_items])
def test_the_calls_grow_in_step_with_the_rules_and_the_data(use, make):
    def n_calls(n):
        sides, data = make(n)
        with cProfile.Profile() as profile:
            use(rule_table(*((*rule, 1.0) for rule in sides)), data)
        return pstats.Stats(profile).total_calls

    n_calls(10)  # imports and compiling
    assert n_calls(800) < 4.5 * n_calls(200)
