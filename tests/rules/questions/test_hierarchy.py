"""A finding is told at the highest level at which it holds."""

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from pymoo_sparrow import Transactions, load_rules, mine_rules, recommend, save_rules, score_rules
from pymoo_sparrow.cli import main
from tests.plain import pairs

pytestmark = pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
AISLES = ["wine", "cheese", "tea", "fruit", "soap", "bread", "fish", "rice"]
CATEGORY = {f"{aisle} {k}": aisle for aisle in AISLES for k in range(5)}


def baskets(seed, n=8000, planted=True, size_spread=0.0):
    """Any wine brings some cheese. Of the teas only one brings one of the fruits."""
    rng, names = np.random.default_rng(seed), list(CATEGORY)
    held = rng.random((n, 40)) < 0.04 * rng.lognormal(0, size_spread, (n, 1))
    rows = np.flatnonzero(held[:, :5].any(axis=1) & (rng.random(n) < 0.5 * planted))
    held[rows, rng.integers(5, 10, len(rows))] = True
    held[:, names.index("fruit 0")] |= held[:, names.index("tea 0")] & (
        rng.random(n) < 0.6 * planted
    )
    return [[names[k] for k in np.flatnonzero(row)] for row in held]


def itemsets(rules):
    return {frozenset(left | right) for left, right in pairs(rules)}


PLANTED = {frozenset({"wine", "cheese"}), frozenset({"tea 0", "fruit 0"})}


@pytest.mark.parametrize("seed", range(4))
def test_each_finding_is_at_its_own_level(seed):
    rules = mine_rules(baskets(seed), hierarchy=CATEGORY, alpha=0.001)
    assert itemsets(rules) == PLANTED and len(rules) == 2


def test_categories_may_have_categories():
    departments = {"wine": "drinks", "tea": "drinks", "cheese": "fresh", "fruit": "fresh"}
    rules = mine_rules(baskets(0), hierarchy=CATEGORY | departments, alpha=0.001)
    assert itemsets(rules) == PLANTED


@pytest.mark.parametrize("size_spread", [0.0, 0.6])
def test_categories_alone_make_no_findings(size_spread):
    runs = [baskets(seed, 3000, False, size_spread) for seed in range(20)]
    assert sum(len(mine_rules(one, hierarchy=CATEGORY)) > 0 for one in runs) <= 2


@pytest.mark.parametrize(
    "options", [{"select": "front"}, {"alpha": None, "fronts": 3}, {"negate": True}]
)
def test_no_rule_has_an_item_beside_its_own_category(options):
    rules = mine_rules(baskets(0, 2000), hierarchy=CATEGORY, max_work=0.5, **options)
    assert len(rules)
    for items in itemsets(rules):
        assert {CATEGORY.get(item.removeprefix("not ")) for item in items}.isdisjoint(items)


@pytest.mark.parametrize("suffix", [".json", ".csv", ".parquet"])
def test_saved_rules_know_their_categories(tmp_path, suffix):
    rules = mine_rules(baskets(0), hierarchy=CATEGORY | {"wine 9": "wine"})
    save_rules(rules, tmp_path / f"rules{suffix}")
    loaded = load_rules(tmp_path / f"rules{suffix}")
    pd.testing.assert_frame_equal(score_rules(loaded, baskets(0)), rules)
    assert recommend(loaded, [["wine 9"]])["item"][0] == "cheese"


def test_every_way_to_give_the_categories(tmp_path):
    own = [basket for basket in baskets(0) if basket]
    expected = pairs(mine_rules(own, hierarchy=CATEGORY))
    lines = pd.DataFrame([(k, x, CATEGORY[x]) for k, one in enumerate(own) for x in one])
    lines.columns = ["order", "product", "aisle"]
    by_aisle = {aisle: [x for x in CATEGORY if x.startswith(aisle)] for aisle in AISLES}
    assert pairs(mine_rules(lines, hierarchy="aisle")) == expected
    for hierarchy in (pd.Series(CATEGORY), by_aisle, lines[["product", "aisle"]]):
        assert pairs(mine_rules(own, hierarchy=hierarchy)) == expected
    lines.to_csv(tmp_path / "lines.csv", index=False)
    lines[["product", "aisle"]].drop_duplicates().to_csv(tmp_path / "aisles.csv", index=False)
    for flags in ("--hierarchy aisle", f"--ignore aisle --categories {tmp_path}/aisles.csv"):
        CliRunner().invoke(main, f"mine {tmp_path}/lines.csv {flags} -o {tmp_path}/r.json")
        assert pairs(load_rules(tmp_path / "r.json")) == expected


def test_a_category_that_is_named_like_an_item_is_told_apart():
    data = Transactions([["beer"], ["ale"], ["gin"]], hierarchy={"beer": "beer", "ale": "beer"})
    assert data.items == ("ale", "beer", "gin", "beer (any)") and data.count(["beer (any)"]) == 2


@pytest.mark.parametrize(
    ("data", "hierarchy", "message"),
    [
        ([["a", "b"]], {"x": "y"}, "names none of the items"),
        ([["a", "b"]], {"a": "x", "x": "y", "y": "x"}, "in its own category"),
        ([["a", "b"]], "aisle", "names a column"),
        (pd.DataFrame({"a": ["p", "q"], "b": ["r", "s"]}), {"p": "x"}, "for the items of baskets"),
    ],
)
def test_a_bad_hierarchy_gets_an_error_that_names_the_cause(data, hierarchy, message):
    with pytest.raises(ValueError, match=message):
        mine_rules(data, hierarchy=hierarchy)
