"""Offers add up the evidence of the rules that fire, on top of base rates."""

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import load_rules, mine_rules, recommend, save_rules
from tests.algorithms.seeds import SEEDS
from tests.rules.findings.planted import as_baskets, shop


def test_two_rules_for_an_item_outweigh_one_that_is_a_little_surer():
    rules = pd.DataFrame(
        [({"a"}, {"z"}, 0.4, 4), ({"b"}, {"z"}, 0.45, 4.5), ({"a"}, {"y"}, 0.5, 5)],
        columns=["antecedents", "consequents", "confidence", "lift"],
    )
    offers = recommend(rules, [["a"], ["a", "b"], ["q"]], top=2)
    assert offers[["basket", "item", "reason"]].to_numpy().tolist()[:4] == [
        [0, "y", "goes with a"],
        [0, "z", "goes with a"],
        [1, "z", "goes with b"],
        [1, "y", "goes with a"],
    ]
    assert offers["chance"][[0, 1, 3, 4, 5]].tolist() == pytest.approx([0.5, 0.4, 0.5, 0.1, 0.1])
    assert 0.5 < offers["chance"][2] < 0.85  # what independent evidence would give


def test_where_no_rule_fires_the_offers_are_the_popular_items(tmp_path):
    held = shop(0)
    rules, shares = mine_rules(as_baskets(held)), held.mean().nlargest(3)
    save_rules(rules, tmp_path / "rules.json")
    for own in (rules, load_rules(tmp_path / "rules.json")):
        offers = recommend(own, [["new"]], top=3)
        assert offers["item"].tolist() == shares.index.tolist()
        assert offers["chance"].tolist() == pytest.approx(shares.tolist())
        assert set(offers["reason"]) == {"popular"} and not any(offers["antecedents"])


def test_every_basket_gets_ranked_offers_of_what_it_lacks():
    baskets = [basket for basket in as_baskets(shop(1, 200)) if len(basket) < 9]
    offers = recommend(mine_rules(as_baskets(shop(0))), baskets, top=3)
    assert offers["rank"].tolist() == [1, 2, 3] * len(baskets)
    for k, own in offers.groupby("basket"):
        assert len(set(own["item"]) - set(baskets[k])) == 3
        assert own["chance"].is_monotonic_decreasing
        assert all(side <= set(baskets[k]) for side in own["antecedents"])


def test_offers_find_a_hidden_item_more_often_than_popularity_does():
    for rng in map(np.random.default_rng, SEEDS):
        baskets = [
            [2 * k, 2 * k + 1, 40 + other] for k, other in rng.integers(0, 20, (1200, 2)).tolist()
        ]
        rules, new = mine_rules(baskets[:1000]), [rng.permutation(b) for b in baskets[1000:]]
        offers = recommend(rules, [basket[1:].tolist() for basket in new], top=3)
        hidden = np.array(new)[offers["basket"], 0]
        # Two items in three have a partner. The three most popular hit about one time in 20.
        assert (offers["item"] == hidden).sum() > 0.5 * len(new)
