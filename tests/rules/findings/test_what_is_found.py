"""Findings on data whose true relations are known."""

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import mine_rules, score_rules
from tests import plain
from tests.algorithms.seeds import SEEDS
from tests.rules.findings import planted
from tests.rules.findings.planted import columns_of, itemsets, links

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]


@pytest.mark.parametrize("chain", [planted.chain_of_categories, planted.chain_of_quantities])
def test_a_chain_gives_its_links_and_not_their_echo(chain):
    tables = [chain(seed) for seed in SEEDS]
    assert links(mine_rules(tables[0][["a", "c"]])) == {"ac"}  # the echo is true on its face
    found = [mine_rules(table) for table in tables]
    assert all(links(rules) >= {"ab", "bc"} for rules in found)
    assert sum(links(rules) != {"ab", "bc"} or len(rules) > 4 for rules in found) <= 1


def test_a_chain_of_items_gives_no_echo():
    n_with_others = 0
    for rng in map(np.random.default_rng, SEEDS):
        held = pd.DataFrame(rng.random((4000, 10)) < 0.1, columns=list("abcdefghij"))
        held["b"] |= held["a"] & (rng.random(4000) < 0.7)
        held["c"] |= held["b"] & (rng.random(4000) < 0.7)
        found = itemsets(mine_rules(planted.as_baskets(held)))
        assert {"a", "b"} in found and {"b", "c"} in found
        n_with_others += len(found) > 2
    assert n_with_others <= 1


@pytest.mark.parametrize("target", [None, "y"])
def test_an_exclusive_or_is_found_though_its_parts_say_nothing(target):
    for rng in map(np.random.default_rng, SEEDS):
        table = pd.DataFrame(rng.choice(["p", "q"], (1000, 8)), columns=list("abcdefgh"))
        differ = (table["c"] != table["f"]) ^ (rng.random(1000) < 0.05)
        first = mine_rules(table.assign(y=np.where(differ, "odd", "even")), target=target).iloc[0]
        assert columns_of(first["antecedents"] | first["consequents"]) == {"c", "f", "y"}
        assert first["confidence"] > 0.85


def has_line(board, player):
    return any(all(board[k] == player for k in line) for line in LINES)


def final_boards():
    boards, ended = {"." * 9}, set()
    for player in "xoxoxoxox":
        boards = {b[:k] + player + b[k + 1 :] for b in boards for k in range(9) if b[k] == "."}
        ended |= {board for board in boards if has_line(board, player)}
        boards -= ended
    return sorted(ended | boards)


def test_every_line_of_tic_tac_toe_is_found():
    boards = final_boards()
    assert len(boards) == 958
    table = pd.DataFrame(map(list, boards), columns=list("abcdefghi")).replace(".", "free")
    table["result"] = ["won" if has_line(board, "x") else "other" for board in boards]
    of_x, of_o = (
        {frozenset(f"{table.columns[k]}={player}" for k in line) for line in LINES}
        for player in "xo"
    )
    for seed in range(3):
        assert set(mine_rules(table, target="result=won", seed=seed)["antecedents"]) == of_x
        # Either player's lines tell nearly all there is to know.
        found = set(mine_rules(table, target="result", seed=seed)["antecedents"])
        assert (found >= of_x or found >= of_o) and found <= of_x | of_o


def test_a_noisy_box_is_the_first_finding():
    for rng in map(np.random.default_rng, SEEDS):
        table = pd.DataFrame(rng.random((3000, 5)), columns=list("abcde"))
        box = table["a"].between(0.2, 0.5) & table["d"].between(0.55, 0.85)
        table["y"] = np.where(box ^ (rng.random(3000) < 0.05), "in", "out")
        first = mine_rules(table, target="y=in")["antecedents"][0]
        found = np.all([plain.holds(label, table) for label in first], axis=0)
        assert columns_of(first) == {"a", "d"} and (found & box).sum() > 0.85 * (found | box).sum()


def test_a_rule_that_the_front_hides_is_a_finding():
    baskets = [["a", "b"]] * 100 + [["x", "y"]] * 25 + [["x"]] * 5 + [["y"]] * 80 + [["c"]] * 400
    assert plain.pairs(mine_rules(baskets, select="front")) == [({"a"}, {"b"})]
    assert plain.pairs(mine_rules(baskets)) == [({"a"}, {"b"}), ({"x"}, {"y"})]


def test_the_most_informative_come_first_and_max_rules_keeps_those():
    for seed in SEEDS:
        held = planted.shop(seed)
        rules, few = mine_rules(held), mine_rules(held, max_rules=2)
        assert itemsets(rules)[0] == {"a", "b"}
        assert {"c", "d"} in itemsets(rules) and {"e", "f", "g"} in itemsets(rules)
        pd.testing.assert_frame_equal(few, rules[:2])
        assert f"the first of {len(rules)}" in few.attrs["summary"]


def test_a_definition_is_told_once_and_last():
    for rng in map(np.random.default_rng, SEEDS):
        city, a = rng.integers(0, 12, 3000), rng.choice(["p", "q"], 3000)
        table = pd.DataFrame({"a": a, "b": planted.copied(rng, a, 0.3, ["p", "q"])})
        table["city"], table["state"] = [f"c{k}" for k in city], [f"s{k // 3}" for k in city]
        told = [columns_of(items) for items in itemsets(mine_rules(table))]
        assert told[0] == {"a", "b"} and told[-1] == {"city", "state"}
        assert told.count({"city", "state"}) == 1


def test_a_smooth_effect_on_a_target_gives_no_near_copies():
    for rng in map(np.random.default_rng, SEEDS):
        x = rng.normal(size=10_000).round(2)
        table = pd.DataFrame({"x": x, "y": np.where(3 * x > rng.logistic(size=len(x)), "p", "q")})
        sides = mine_rules(table, target="y")["antecedents"]
        fired = np.array([plain.holds(label, table) for (label,) in sides], int)
        both, sizes = fired @ fired.T, fired.sum(axis=1)
        assert len(sides) > 1 and np.triu(both / (sizes[:, None] + sizes - both), 1).max() < 0.8


@pytest.mark.parametrize("options", [{}, {"target": "b"}, {"select": "front", "numeric": "bins"}])
def test_with_blanks_support_is_of_all_rows_and_confidence_of_the_known(options):
    table = planted.chain_of_categories(0).assign(a=planted.chain_of_quantities(0)["a"])
    table["a"] += 2 * (table["b"] == "p")
    table = table.mask(np.random.default_rng(1).random(table.shape) < 0.2)
    rules = mine_rules(table, **options)
    assert len(rules) > 1
    for (left, right), rule in zip(plain.pairs(rules), rules.to_dict("records"), strict=True):
        known = table.dropna(subset=list(columns_of(left | right)))
        x, y = (np.all([plain.holds(one, known) for one in side], axis=0) for side in (left, right))
        expected = (x & y).sum(), (x & y).sum() / len(table), y[x].mean(), y[x].mean() / y.mean()
        figures = tuple(rule[name] for name in ("count", "support", "confidence", "lift"))
        assert figures == pytest.approx(expected)
    pd.testing.assert_frame_equal(score_rules(rules, table), rules)
