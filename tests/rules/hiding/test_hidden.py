"""Hidden means hidden, by a plain recount; and at little cost."""

from collections import Counter
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from scipy import stats

from experiments.hiding import by_textbook, drawn
from pymoo_sparrow import (
    AWSSA,
    BinaryPSO,
    HidingProblem,
    compare,
    hide_rules,
    mine_rules,
    score_rules,
)
from pymoo_sparrow.rules.optimize.hiding.exposures import SIGNIFICANT, z_scores


def mined(baskets, min_support, min_confidence, max_len=4):
    counts = Counter(
        frozenset(own)
        for row in baskets
        for n in range(1, max_len + 1)
        for own in combinations(set(row), n)
    )
    return {
        (itemset - {item}, frozenset([item]))
        for itemset, n in counts.items()
        for item in itemset
        if len(itemset) > 1
        and n / len(baskets) >= min_support
        and n / counts[itemset - {item}] >= min_confidence
    }


def pairs(table):
    return set(zip(table["antecedents"], table["consequents"], strict=True))


def random_case(seed, n_rows, n_items, n_rules):
    rng = np.random.default_rng(seed)
    while True:
        baskets = [np.flatnonzero(row).tolist() for row in rng.random((n_rows, n_items)) < 0.55]
        thresholds = {
            "min_support": rng.choice([0.15, 0.25]),
            "min_confidence": rng.choice([0.5, 0.7]),
        }
        rules = sorted(mined(baskets, **thresholds), key=lambda one: [sorted(side) for side in one])
        if len(rules) > n_rules:
            return baskets, [rules[k] for k in rng.choice(len(rules), n_rules, False)], thresholds


@pytest.mark.parametrize("seed", range(8))
def test_any_vector_hides_and_its_objectives_agree_with_mining_again(seed):
    baskets, sensitive, thresholds = random_case(seed, 70, 8, 3)
    problem, before = HidingProblem(baskets, sensitive, **thresholds), mined(baskets, **thresholds)
    X = np.random.default_rng(seed).random((4, problem.n_var))
    X[:2] = X[:2] > 0.5
    for x, f, g in zip(X, *problem.evaluate(X), strict=True):
        after = mined(data := problem.apply(x), **thresholds)
        n_deleted = sum(map(len, baskets)) - sum(map(len, data))
        assert (
            g <= 0
            and not after & set(sensitive)
            and list(map(bool, data)) == list(map(bool, baskets))
        )
        assert f.tolist() == [len(before - after - set(sensitive)), len(after - before), n_deleted]


@pytest.mark.parametrize("seed", range(12))
def test_the_optimum_of_brute_force_is_matched(seed):
    cells, attempt = range(99), 0
    while len(cells) > 10:
        baskets, sensitive, thresholds = random_case(
            (seed, attempt := attempt + 1), 9, 5, 1 + seed % 2
        )
        wholes = [left | right for left, right in sensitive]
        cells = {
            (k, x)
            for k, row in enumerate(baskets)
            for own in wholes
            if own <= set(row)
            for x in own
        }
    others, harms = mined(baskets, **thresholds) - set(sensitive), []
    for gone in (set(own) for n in range(len(cells) + 1) for own in combinations(cells, n)):
        data = [[x for x in row if (k, x) not in gone] for k, row in enumerate(baskets)]
        after = mined(data, **thresholds)
        if not after & set(sensitive) and sum(map(bool, data)) == sum(map(bool, baskets)):
            harms.append((len(after ^ others), len(gone)))
    result = hide_rules(baskets, sensitive, **thresholds)
    assert (len(result.lost) + len(result.ghosts), len(result.deletions)) == min(harms)


def test_groceries_costs_far_less_than_the_textbook_and_every_trade_off_is_true(shared):
    baskets = [
        line.split(",") for line in (shared / "data/real/groceries.csv").read_text().splitlines()
    ]
    before = mined(baskets, 0.01, 0.25, 3)
    sensitive = drawn(before, 7)
    best = hide_rules(
        baskets, sensitive, min_support=0.01, min_confidence=0.25, max_len=3, max_work=0.5
    )
    others = before - set(sensitive)
    for k in {0, len(best.trade_offs) - 1}:
        result = best.choose(k)
        after = mined(result.data, 0.01, 0.25, 3)
        assert pairs(result.lost) == others - after and pairs(result.ghosts) == after - others
        assert best.trade_offs.iloc[k].tolist() == [
            *map(len, (result.lost, result.ghosts, result.deletions))
        ]
    textbook = mined(by_textbook(baskets, sensitive, 0.01, 0.25), 0.01, 0.25, 3)
    assert len(best.lost) + len(best.ghosts) < 0.7 * len(textbook ^ others)


def test_the_swarms_and_nsga2_run_on_it_and_are_ranked():
    baskets, sensitive, thresholds = random_case(0, 60, 7, 2)
    study = compare(
        HidingProblem(baskets, sensitive, **thresholds), [AWSSA(), BinaryPSO(), NSGA2(20)], 120, 2
    )
    assert study.summary()["feasible"].eq(1).all() and len(study.ranks()) == 3


def test_a_z_score_below_the_limit_passes_fishers_test():
    tables = np.array(
        [
            (k, a, b, 40)
            for k, a, b in product(range(41), repeat=3)
            if max(a + b - 40, 0) <= k <= min(a, b)
        ]
    )
    both, a, b, n = tables[z_scores(tables) < SIGNIFICANT].T
    assert stats.hypergeom.sf(both - 1, n, a, b).min() > 0.05


def p_value(one, other, alternative="two-sided"):
    table = [[(x & y).sum() for y in (other, ~other)] for x in (one, ~one)]
    return stats.fisher_exact(table, alternative).pvalue


def test_without_thresholds_baskets_lose_the_association_and_keep_the_other_findings():
    rng = np.random.default_rng(0)
    held = rng.random((3000, 8)) < 0.15
    for one, other in ((0, 1), (2, 3), (1, 4)):
        held[:, other] |= held[:, one] & (rng.random(3000) < 0.5)
    flags = pd.DataFrame(held, columns=list("abcdefgh"))
    result = hide_rules(flags, [(["a"], ["b"])], max_work=0.2)
    assert p_value(result.data["a"], result.data["b"], "greater") > 0.05
    found = {left | right for left, right in pairs(mine_rules(result.data))}
    assert {frozenset("cd"), frozenset("be")} <= found and frozenset("ab") not in found


def patients(seed, n=900):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame({"age": rng.integers(18, 90, n), "ward": rng.choice(list("NESW"), n)})
    table["smokes"] = rng.choice(["yes", "no"], n)
    risk = 0.15 + 0.4 * (table["smokes"] == "yes") + 0.3 * (table["age"] > 60)
    table["ill"] = np.where(rng.random(n) < risk, "ill", "well")
    return table.assign(ward=table["ward"].mask(rng.random(n) < 0.1))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("lefts", [[["smokes=yes"]], [["age > 60"], ["smokes=yes", "ward=N"]]])
def test_without_thresholds_a_tables_blanks_do_not_give_the_rule_away(seed, lefts):
    table, sensitive = patients(seed), [(left, ["ill=ill"]) for left in lefts]
    data = hide_rules(table, sensitive, max_work=0.1).data
    assert (score_rules(sensitive, data)["p_value"] > 0.05).all()
    holds = {"smokes=yes": data["smokes"].eq("yes"), "ward=N": data["ward"].eq("N")}
    holds |= {
        "age > 60": data["age"].fillna(0).gt(60).astype(bool),
        "ill=ill": data["ill"].eq("ill"),
    }
    for left in lefts:
        fires = np.logical_and.reduce([holds[item] for item in left])
        assert p_value(fires, holds["ill=ill"], "greater") > 0.05
        for shown in (fires, *(holds[item] for item in left)):
            assert p_value(shown, data["ill"].isna()) > 0.05
        for column in {item.split("=")[0].split()[0] for item in left}:
            assert p_value(holds["ill=ill"], data[column].isna() & table[column].notna()) > 0.05


def test_with_thresholds_a_tables_rule_fails_however_blanks_are_counted():
    sensitive = [(["smokes=yes"], ["ill=ill"])]
    data = hide_rules(
        patients(0), sensitive, min_support=0.05, min_confidence=0.55, max_work=0.1
    ).data
    assert score_rules(sensitive, data)["confidence"][0] < 0.55
    assert data["ill"][data["smokes"] == "yes"].eq("ill").mean() < 0.55


@pytest.mark.parametrize(
    ("sensitive", "options", "message"),
    [
        ([(["tea"], ["jamm"])], {}, "no row of the data holds 'jamm'. Did you mean 'jam'"),
        ([([], ["jam"])], {}, "cannot be hidden"),
        ([(["jam"], ["jam"])], {}, "cannot be hidden"),
        ([], {}, "no sensitive rules"),
        ([(["tea"], ["jam"])], {"min_support": 0}, "min_support must be"),
        ([(["tea"], ["jam"])], {"min_support": None, "min_confidence": 0.5}, "needs min_support"),
    ],
)
def test_what_cannot_be_done_is_an_error(sensitive, options, message):
    with pytest.raises(ValueError, match=message):
        hide_rules([["tea", "jam"]] * 5, sensitive, **{"min_support": 0.5} | options)


def test_a_rule_that_does_not_hold_costs_nothing():
    baskets = [["tea", "bun"], ["jam", "bun"]] * 5
    assert hide_rules(baskets, [(["tea"], ["jam"])], min_support=0.1).data == baskets


def test_a_tables_rule_fails_by_support_also_without_the_blank_rows():
    result = hide_rules(patients(0), [(["smokes=Yes"], ["ill=ill"])], min_support=0.2, max_work=0.1)
    known = result.data[["smokes", "ill"]].dropna()
    assert (known["smokes"].eq("yes") & known["ill"].eq("ill")).mean() < 0.2
    assert not pairs(result.sensitive) & pairs(result.lost) and (
        {"smokes=yes"},
        {"ill=ill"},
    ) in list(pairs(result.sensitive))
    assert result.sensitive["support"][0] > 0.2 > result.sensitive["support_after"][0]


def test_a_typed_rule_on_ticks_counts_blanks_as_no():
    ticks = pd.DataFrame({"a": ["t"] * 8 + [None] * 2, "b": ["t", None] * 5})
    assert score_rules([(["a=t"], ["b=t"])], ticks)["confidence"][0] == 0.5
