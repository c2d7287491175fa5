"""The promises of mine_rules."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import NoRulesWarning, mine_rules, score_rules
from pymoo_sparrow.rules.model.space import MAX_LENGTH
from pymoo_sparrow.rules.solvers.proof import Proof
from tests.plain import pairs
from tests.samples import linked_table

pytestmark = pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")


def baskets(text):
    return [basket.split() for basket in text.split("|")]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"numeric": "bins"},
        {"select": "front", "max_work": 0.05},
        {"select": "front", "numeric": "bins"},
        {"numeric": "fuzzy"},
        {"target": "kind"},
        {"numeric": "bins", "negate": True},
        {"numeric": "bins", "max_support": 0.05},
        {"numeric": "bins", "time": np.arange(400), "half_life": 100},
        {"numeric": "bins", "objectives": ["leverage", "conviction"]},
    ],
    ids=lambda options: " ".join(options),
)
def test_shuffled_columns_give_no_rules_in_any_mode(options):
    rng, table = np.random.default_rng(0), linked_table(0)
    table.loc[:11, ["kind", "z"]] = ["rare", 4]  # so that every mode has a rule to find
    assert len(mine_rules(table, **options))
    shuffled = (table.apply(lambda column: rng.permutation(column.to_numpy())) for _ in range(20))
    # At alpha 0.05 one of the 20 may have rules; without the tests, all do.
    assert sum(len(mine_rules(frame, **options)) > 0 for frame in shuffled) <= 2


@pytest.mark.parametrize("select", ["findings", "front"])
@pytest.mark.parametrize("planted", [[200, 201], [200, 201, 202]])
def test_a_rare_planted_rule_is_found_unpadded(planted, select):
    n_with_others = 0
    for rng in map(np.random.default_rng, range(3)):
        held = rng.random((30_000, 203)) < np.r_[rng.uniform(0.005, 0.08, 200), [0.01] * 3]
        held[np.ix_(range(45), planted)] = True
        itemsets = [left | right for left, right in pairs(mine_rules(held, select=select))]
        assert set(planted) in itemsets
        n_with_others += any(itemset - set(planted) for itemset in itemsets)
    assert n_with_others <= 1  # alpha allows a false discovery now and then


def test_memory_follows_the_non_zeros():
    chain = [[i, i + 1] for i in range(100_000)] + [["a", "b"]] * 50
    assert pairs(mine_rules(chain)) == [({"a"}, {"b"})]  # untraced, for it may compile
    tracemalloc.start()
    try:
        mine_rules(chain, n_jobs=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    # A bit for each row and item would be 6,250 bytes for each of the 200,000 occurrences.
    assert peak / 200_000 < 1500


def test_a_longer_twin_and_a_mirror_image_are_not_reported():
    found = pairs(mine_rules(baskets("a b z | a b z | a z | b | c"), alpha=None))
    assert ({"a"}, {"z"}) in found
    assert ({"a", "b"}, {"z"}) not in found and ({"z"}, {"a"}) not in found


@pytest.mark.parametrize("select", ["findings", "front"])
def test_different_rules_that_tie_are_both_kept(select):
    assert pairs(mine_rules([["a", "b"]] * 30 + [["c", "d"]] * 30, select=select)) == [
        ({"a"}, {"b"}),
        ({"c"}, {"d"}),
    ]


def test_a_target_item():
    rules = mine_rules(baskets("a z | a z | a b | b"), target="z", alpha=None)
    assert pairs(rules) == [({"a"}, {"z"})]
    assert rules[["confidence", "lift"]].to_numpy().tolist() == [[2 / 3, 4 / 3]]


def test_each_value_of_a_target_column_has_its_own_front():
    table = linked_table(0)
    rules = mine_rules(table, target="KIND", select="front")
    assert {side for _, (side,) in pairs(rules)} == {"kind=p", "kind=q"}
    assert all(" y " in f" {side} " for _, (side,) in pairs(mine_rules(table, target="y")))


def test_columns_can_be_allowed_and_barred():
    found = pairs(mine_rules(linked_table(0), antecedents="y", not_consequents=["x"]))
    assert found and all(
        "y" in left.pop() and right <= {"kind=p", "kind=q"} for left, right in found
    )


@pytest.mark.parametrize(
    ("data", "options", "reason"),
    [
        (baskets("a | b | c"), {}, "no row holds two items"),
        (baskets("a b | a b | a | c"), {}, "none stands out from chance.*alpha=None"),
        (baskets("a b | a b | a | c"), {"alpha": None, "min_count": 3}, "min_count=1"),
        (baskets("a b | a b | a | c"), {"min_count": 3}, "Relax several of"),
    ],
)
def test_when_nothing_passes_the_table_is_empty_and_says_why(data, options, reason):
    usual = mine_rules([["a", "b"]] * 30 + [["c"]] * 30)
    with pytest.warns(NoRulesWarning, match=reason):
        rules = mine_rules(data, **options)
    assert rules.empty and rules.dtypes.equals(usual.dtypes)


@pytest.mark.parametrize("length", [MAX_LENGTH, MAX_LENGTH + 1])
@pytest.mark.parametrize("options", [{}, {"target": 0}, {"max_len": 2, "antecedents": [0, 1]}])
def test_a_row_longer_than_any_rule_does_not_break_the_diagnosis(length, options):
    with pytest.warns(NoRulesWarning, match="No rules"):
        assert mine_rules([list(range(length)), [0], [1]], **options).empty


def test_the_output_does_not_depend_on_the_hash_seed():
    code = (
        "from pymoo_sparrow import mine_rules\n"
        "from pymoo_sparrow.rules.table.storage import to_csv\n"
        "from tests.plain import random_baskets; from tests.samples import linked_table\n"
        "print(to_csv(mine_rules(random_baskets(4, 9))), to_csv(mine_rules(linked_table(1))))"
    )
    runs = [
        subprocess.check_output(
            [sys.executable, "-c", code], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    ]
    assert runs[0] == runs[1] and runs[0].count(b"\n") > 6


def test_ctrl_c_returns_the_front_so_far(monkeypatch):
    real = Proof.round

    def interrupted(self, work):
        real(self, work)
        if self.front.rules.size:
            raise KeyboardInterrupt

    monkeypatch.setattr(Proof, "round", interrupted)
    with pytest.warns(UserWarning, match="before Ctrl-C"):
        rules = mine_rules(linked_table(0), numeric="bins", select="front")
    assert len(rules) and not rules.attrs["proven"]


def test_a_front_too_costly_to_prove_is_searched_and_says_so():
    rng = np.random.default_rng(0)
    held = rng.random((2000, 80)) < 0.4
    held[:, 1] = held[:, 0]
    rules = mine_rules(held, select="front", max_work=0.05)
    assert pairs(rules) == [({0}, {1})]
    assert not rules.attrs["proven"] and "Every rule of up to 2 items" in rules.attrs["summary"]


def test_max_rules_thins_the_front():
    rarer_and_rarer = [[f"a{size}", f"b{size}"] for size in range(20, 90, 10) for _ in range(size)]
    whole, few = (mine_rules(rarer_and_rarer, select="front", max_rules=k) for k in (None, 3))
    assert (len(few), len(whole)) == (3, 7) and all(rule in pairs(whole) for rule in pairs(few))


def test_the_callers_data_is_never_changed():
    table = linked_table(0).assign(id=range(400), when=pd.date_range("2020", periods=400))
    before = table.copy(deep=True)
    score_rules(mine_rules(table, time="when", half_life=90), table)
    pd.testing.assert_frame_equal(table, before)


def test_rules_from_half_of_groceries_hold_on_the_other_half(shared):
    lines = (shared / "data/real/groceries.csv").read_text().splitlines()
    both = [line.split(",") for line in lines]
    rules = mine_rules(both[::2])
    assert score_rules(rules, both[1::2])["confidence"].mean() >= 0.8 * rules["confidence"].mean()
