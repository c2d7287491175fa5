"""Blanks, basket size and repeated units make no rules, and hide no real ones."""

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import mine_rules
from tests.algorithms.seeds import SEEDS
from tests.plain import pairs
from tests.rules.findings.planted import copied, itemsets, links

pytestmark = pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")


@pytest.fixture(params=["findings", "front"])
def select(request):
    return request.param


def n_fooled(make, **options):
    """Of ten runs. At alpha 0.05, more than two happen once in a hundred times."""
    return sum(len(mine_rules(make(np.random.default_rng(k)), **options)) > 0 for k in range(10))


def test_rows_without_a_target_are_left_out_with_a_note(select):
    table = pd.DataFrame(
        {"a": ["x"] * 100 + ["y"] * 100, "t": ["yes"] * 50 + [None] * 50 + ["no"] * 100}
    )
    rules = mine_rules(table, target="t=yes", select=select)
    assert pairs(rules) == [({"a=x"}, {"t=yes"})]
    assert rules[["count", "support", "confidence", "lift"]].iloc[0].tolist() == [50, 0.25, 1, 3]
    assert any("Left out 50 row(s)" in note for note in rules.attrs["notes"])
    paper = mine_rules(table, target="t=yes", select=select, recipe="paper")
    assert paper["confidence"].tolist() == [0.5]


def blank_together(rng):
    table = pd.DataFrame(rng.choice(["yes", "no"], (2000, 2)), columns=["p", "q"])
    table[:1000] = None
    return table


def test_shared_blanks_make_no_rule(select):
    assert n_fooled(blank_together, select=select) <= 2


def test_a_real_rule_survives_shared_blanks(select):
    for rng in map(np.random.default_rng, SEEDS):
        table = blank_together(rng)
        table.loc[1000:, "q"] = copied(rng, table["p"][1000:], 0.4, ["yes", "no"])
        found = itemsets(mine_rules(table, select=select))
        assert found and all(one in ({"p=yes", "q=yes"}, {"p=no", "q=no"}) for one in found)


def a_few_giants(rng):
    return [rng.choice(60, k, replace=False).tolist() for k in [3] * 600 + [45] * 15]


def uneven_sizes(rng):
    return rng.random((1500, 40)) < rng.lognormal(-2.5, 0.9, (1500, 1))


@pytest.mark.parametrize("make", [a_few_giants, uneven_sizes])
def test_basket_size_makes_no_rule(make, select):
    assert n_fooled(make, select=select, max_work=0.1) <= 2


def test_a_front_says_how_many_rules_it_dropped():
    baskets = a_few_giants(np.random.default_rng(0))
    summary = mine_rules(baskets, select="front", max_len=2).attrs["summary"]
    assert "dropped" in summary.lower() and "rule(s) of the front" in summary


def test_a_real_pair_survives_giant_baskets():
    for rng in map(np.random.default_rng, SEEDS):
        baskets = a_few_giants(rng) + [[0, 1, k] for k in range(2, 60)]
        assert itemsets(mine_rules(baskets))[0] == {0, 1}


@pytest.mark.parametrize("size", [2, 3, 6])
def test_a_bundle_that_is_the_only_reason_for_big_baskets_stays(select, size):
    bundle = set(range(100, 100 + size))
    for rng in map(np.random.default_rng, SEEDS):
        baskets = [set(rng.choice(30, 2, replace=False).tolist()) for _ in range(1000)]
        baskets[:60] = [basket | bundle for basket in baskets[:60]]
        found = itemsets(mine_rules(baskets, select=select))
        assert set().union(*(items for items in found if items <= bundle)) == bundle


def repeated(table, name, times=20):
    return table.rename_axis(name).loc[table.index.repeat(times)].reset_index()


def customers(rng, n=40):
    return pd.DataFrame(rng.choice(list("abc"), (n, 4)), columns=list("wxyz"))


@pytest.mark.parametrize(("name", "options"), [("customer_id", {}), ("who", {"unit": "who"})])
def test_repeated_rows_make_no_rule(select, name, options):
    def make(rng):
        return repeated(customers(rng), name)

    assert n_fooled(make, select=select, **options) <= 2
    notes = mine_rules(make(np.random.default_rng(0)), select=select, **options).attrs["notes"]
    assert any(f"Rows repeat by {name}" in note and "40 values" in note for note in notes)


def test_unit_false_counts_rows():
    def make(rng):
        return repeated(customers(rng), "customer_id")

    assert n_fooled(make, unit=False, ignore="customer_id") >= 8


def invoices(rng):
    """Each of 40 customers buys the same goods 15 times."""
    goods = [rng.choice(list("abcdefghijklmnop"), 4, replace=False) for _ in range(40)]
    lines = [(k, k % 40, item) for k in range(600) for item in goods[k % 40]]
    return pd.DataFrame(lines, columns=["invoice", "who", "item"])


def test_repeated_baskets_make_no_rule_in_the_long_shape(select):
    options = {"id": "invoice", "item": "item", "select": select}
    assert n_fooled(invoices, **options) >= 8
    assert n_fooled(invoices, unit="who", **options) <= 2


def test_a_real_rule_survives_units(select):
    for rng in map(np.random.default_rng, SEEDS):
        table = customers(rng, 200)
        table["x"] = copied(rng, table["w"], 0.8, list("abc"))
        assert "wx" in links(mine_rules(repeated(table, "customer_id", 8), select=select))


def test_units_cost_no_power_where_their_rows_are_independent():
    for rng in map(np.random.default_rng, SEEDS):
        table = customers(rng, 2000).assign(customer_id=np.arange(2000) % 40)
        table["x"] = copied(rng, table["w"], 0.3, list("abc"))
        assert "wx" in links(mine_rules(table))


def test_noise_beside_real_structure_pads_no_rule(select):
    n_padded = 0
    for rng in map(np.random.default_rng, range(20)):
        table = customers(rng, 600)
        table["x"] = copied(rng, table["w"], 0.6, list("abc"))
        found = links(mine_rules(table, select=select))
        assert "wx" in found
        n_padded += len(found) > 1
    assert n_padded <= 3
