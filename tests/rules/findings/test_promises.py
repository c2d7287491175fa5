"""Findings obey the options, repeat themselves, and stop when told to."""

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import _threads, mine_rules
from pymoo_sparrow.data.counting import partitions, sampling
from pymoo_sparrow.rules.findings import finding
from pymoo_sparrow.rules.findings.in_baskets import BasketExplainer
from pymoo_sparrow.rules.findings.in_tables import TableExplainer
from pymoo_sparrow.rules.solvers.solve import WORK_UNIT
from tests import plain
from tests.rules.findings import planted
from tests.rules.findings.planted import columns_of, itemsets
from tests.samples import linked_table

pytestmark = pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
SHOP = planted.shop(0)


def with_ties(seed, n=1500):
    """x and y say exactly as much about `kind`, so only a tie-break can choose between them."""
    half = linked_table(seed, n // 2).round(2)
    half.loc[::17, "x"] = np.nan
    return pd.concat([half, half.rename(columns={"x": "y", "y": "x"})], ignore_index=True)


def shuffled(frame, seed):
    frame = frame.sample(frac=1, random_state=seed).sample(frac=1, axis=1, random_state=seed)
    return frame.reset_index(drop=True)


@pytest.mark.parametrize(
    ("frame", "shape", "options"),
    [
        (with_ties(0), pd.DataFrame, {}),
        (with_ties(1), pd.DataFrame, {"target": "kind"}),
        (with_ties(2), pd.DataFrame, {"numeric": "bins", "negate": True}),
        (SHOP.assign(twin=SHOP["a"]), pd.DataFrame, {}),
        (SHOP.assign(twin=SHOP["a"]), planted.as_baskets, {}),
    ],
    ids=["table", "target", "negations", "one-hot", "baskets"],
)
def test_neither_order_nor_threads_change_the_rules(monkeypatch, frame, shape, options):
    monkeypatch.setattr(_threads, "_WORTH_SHARING_SECONDS", 0)
    rules = mine_rules(shape(frame), n_jobs=1, **options)
    assert len(rules) > 1
    for seed, n_jobs in enumerate([1, 2, 3]):
        again = mine_rules(shape(shuffled(frame, seed)), n_jobs=n_jobs, **options)
        pd.testing.assert_frame_equal(again, rules)


def test_order_does_not_change_a_tall_tables_rules(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(sampling, "TALL_ROWS", 5000)
    monkeypatch.setattr(partitions, "_SLICE_ROWS", 2000)
    table = with_ties(0, 6000)
    rules = mine_rules(table)
    assert len(rules) > 1 and "found in a sample" in rules.attrs["summary"]
    for seed in range(3):
        pd.testing.assert_frame_equal(mine_rules(shuffled(table, seed), n_jobs=seed + 1), rules)


CONSTRAINTS = [
    ({"target": "d"}, lambda x, y, rule: y == {"d"}),
    ({"antecedents": ["b", "c"]}, lambda x, y, rule: x <= {"b", "c"}),
    ({"consequents": ["a", "g"]}, lambda x, y, rule: y <= {"a", "g"}),
    ({"not_antecedents": ["a", "e"]}, lambda x, y, rule: not x & {"a", "e"}),
    ({"not_consequents": ["b", "g"]}, lambda x, y, rule: not y & {"b", "g"}),
    ({"max_len": 2}, lambda x, y, rule: len(x | y) == 2),
    ({"min_count": 150}, lambda x, y, rule: rule["count"] >= 150),
    ({"min_support": 0.05}, lambda x, y, rule: rule["support"] >= 0.05),
    ({"max_support": 0.1}, lambda x, y, rule: rule["support"] <= 0.1),
    ({"min_confidence": 0.7}, lambda x, y, rule: rule["confidence"] >= 0.7),
    ({"alpha": 1e-80}, lambda x, y, rule: rule["p_value"] <= 1e-80),
]


@pytest.mark.parametrize("is_table", [False, True], ids=["baskets", "table"])
@pytest.mark.parametrize(("options", "obeys"), CONSTRAINTS, ids=[str(c[0]) for c in CONSTRAINTS])
def test_every_constraint_is_obeyed(options, obeys, is_table):
    data = SHOP.map({True: "yes", False: "no"}.get) if is_table else SHOP
    shape, names = ("table", columns_of) if is_table else ("onehot", set)

    def verdicts(**given):
        rules = mine_rules(data, shape=shape, **given)
        assert rules.attrs["select"] == "findings" and (rules["lift"] > 1).all()
        return {
            obeys(names(rule["antecedents"]), names(rule["consequents"]), rule)
            for rule in rules.to_dict("records")
        }

    assert False in verdicts()
    assert verdicts(**options) == {True}


def test_negations_are_found_only_when_asked_for():
    def negations(rules):
        return {item for items in itemsets(rules) for item in items if item.startswith("not ")}

    assert negations(mine_rules(SHOP)) == set()
    rules = mine_rules(SHOP, negate="i")
    assert negations(rules) == {"not i"} and ({"h"}, {"not i"}) in plain.pairs(rules)
    assert {"a", "b"} in itemsets(mine_rules(SHOP, negate=True))


def test_a_tables_negations_are_counted_exactly():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.choice(list("pqrst"), (2000, 3)), columns=list("abc"))
    table.loc[(table["a"] == "p") & (table["b"] == "p"), "b"] = "q"
    rules = mine_rules(table, negate=True, target="not b=p")
    assert plain.pairs(rules)[0] == ({"a=p"}, {"not b=p"})
    assert plain.as_counts(rules, len(table)) == plain.recount(rules, table)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"fronts": 2}, "fronts"),
        ({"objectives": ["support", "lift"]}, "objectives"),
        ({"per_consequent": True}, "per_consequent"),
        ({"alpha": None}, "alpha=None"),
        ({"utility": dict.fromkeys(SHOP, 2)}, "utility"),
        ({"weights": np.arange(len(SHOP))}, "weighting"),
        ({"time": np.arange(len(SHOP)), "half_life": 2000}, "weighting"),
        ({"numeric": "fuzzy"}, "fuzzy"),
    ],
)
def test_an_option_for_fronts_chooses_the_front_and_the_summary_says_so(options, named):
    data = linked_table(0) if "numeric" in options else SHOP
    rules, asked = mine_rules(data, **options), mine_rules(data, select="front", **options)
    pd.testing.assert_frame_equal(rules, asked)
    reason = rules.attrs["summary"].split(" calls for")[0]
    assert rules.attrs["select"] == "front" and "Pareto front" in reason and named in reason
    with pytest.raises(ValueError, match=f"{named}.*only for a front"):
        mine_rules(data, select="findings", **options)


def test_the_default_is_findings_and_the_summary_says_so():
    rules = mine_rules(SHOP)
    assert rules.attrs["summary"].startswith("These are findings")
    pd.testing.assert_frame_equal(rules, mine_rules(SHOP, select="findings"))
    with pytest.raises(ValueError, match="select must be one of"):
        mine_rules(SHOP, select="best")


@pytest.mark.parametrize(
    ("explainer", "data"), [(TableExplainer, linked_table(0)), (BasketExplainer, SHOP)]
)
def test_ctrl_c_returns_the_findings_so_far(monkeypatch, explainer, data):
    real = explainer.steps

    def interrupted(self, hints):
        yield next(real(self, hints)) / 2
        raise KeyboardInterrupt

    monkeypatch.setattr(explainer, "steps", interrupted)
    with pytest.warns(UserWarning, match="before Ctrl-C"):
        rules = mine_rules(data)
    assert len(rules) and (rules["lift"] > 1).all()


@pytest.mark.parametrize("data", [linked_table(0), SHOP], ids=["table", "baskets"])
def test_ctrl_c_before_the_first_finding_is_passed_on(monkeypatch, data):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(finding, "solve", interrupted)
    with pytest.raises(KeyboardInterrupt):
        mine_rules(data)


def test_giant_identical_baskets_keep_to_the_budget(monkeypatch):
    real, work = finding.tell, []

    def counted(explainer, *rest):
        work.append(explainer.work / WORK_UNIT)
        return real(explainer, *rest)

    monkeypatch.setattr(finding, "tell", counted)
    rules = mine_rules([list(range(5000))] * 20 + [["a"]] * 20, max_work=1, n_jobs=1)
    assert "max_work" in rules.attrs["summary"]
    assert 0 < work[0] < 1.5
