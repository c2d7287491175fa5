"""Rules whose strength differs between groups, and those that only seem to."""

import re

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.optimize import minimize
from scipy.stats import binom

from pymoo_sparrow import NoRulesWarning, contrast_rules, load_rules, score_rules
from pymoo_sparrow.cli import main
from pymoo_sparrow.rules.contrasts.differences import ratio_deviance

pytestmark = pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
N = 6000


def shop(seed, where=lambda frame: frame["region"] == "north", as_table=False):
    """Tea goes with jam only `where`; ham goes with egg everywhere, and is commoner in the south.

    Figs and nuts are both commoner in the east, and have nothing to do with each other.
    """
    rng = np.random.default_rng(seed)
    region = rng.choice(["north", "south", "east"], N)
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(366, size=N), "D")
    frame = pd.DataFrame({"region": region, "day": day})

    def draw(chance):
        return rng.random(N) < chance

    flags = {"tea": draw(0.2), "ham": draw(np.where(region == "south", 0.5, 0.1))}
    flags["jam"] = draw(np.where(flags["tea"] & where(frame), 0.7, 0.15))
    flags["egg"] = draw(np.where(flags["ham"], 0.6, 0.1))
    flags |= {name: draw(np.where(region == "east", 0.5, 0.1)) for name in ("figs", "nuts")}
    flags |= {f"other {k}": draw(0.1) for k in range(6)}
    cells = pd.DataFrame(flags)
    return frame.join(cells.map({True: "p", False: "q"}.get) if as_table else cells)


def linked(rules):
    sides = rules["antecedents"].combine(rules["consequents"], frozenset.union)
    return [{re.split("=| [<>]", item)[0] for item in items} for items in sides]


@pytest.mark.parametrize("as_table", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_only_the_planted_contrast_is_found(seed, as_table):
    frame = shop(seed, as_table=as_table)
    rules = contrast_rules(frame, by="region", ignore="day")
    assert linked(rules) == [{"tea", "jam"}] and rules["group"][0] == "north"
    x, y = (
        frame[name] == (value or True)
        for side in ("antecedents", "consequents")
        for name, _, value in [min(rules[side][0]).partition("=")]
    )
    north = frame["region"] == "north"
    expected = y[x & north].mean(), y[x & ~north].mean(), (x & y & north).sum()
    assert rules.loc[0, ["confidence", "confidence_elsewhere", "count"]].tolist() == pytest.approx(
        expected
    )


def test_a_rule_that_fails_in_one_group_is_told_of_that_group():
    frame = shop(0, lambda frame: frame["region"] != "east")
    (rule,) = contrast_rules(frame, by="region", ignore="day").itertuples()
    assert rule.group == "east" and rule.confidence < rule.confidence_elsewhere


@pytest.mark.parametrize(
    ("months", "period", "group"),
    [
        ((7, 12), None, "2024-07 to 2024-12"),
        ((3, 3), None, "2024-03"),
        ((4, 6), "quarter", "2024Q2"),
    ],
)
def test_dates_fall_into_periods(months, period, group):
    frame = shop(1, lambda frame: frame["day"].dt.month.between(*months))
    rules = contrast_rules(frame, by="day", period=period, ignore="region")
    assert linked(rules) == [{"tea", "jam"}] and rules["group"][0] == group


@pytest.mark.parametrize("scale", ["odds", "ratio", "background"])
def test_a_commoner_consequent_is_no_contrast(scale):
    rng = np.random.default_rng(0)
    x, group = rng.random(40_000) < 0.3, rng.integers(2, size=40_000)
    chance = {
        "odds": 1 / (1 + np.exp(2.5 - 1.5 * x - 1.5 * group)),
        "ratio": 0.08 * (1 + 2 * x) * (1 + 2 * group),
        "background": 1 - (1 - 0.5 * x) * (0.95 - 0.4 * group),
    }[scale]
    frame = pd.DataFrame({"x": x, "y": rng.random(40_000) < chance})
    assert contrast_rules(frame, by=group, alpha=0.001).empty


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_group_may_lack_a_columns_low_values_or_all_of_them():
    frame = shop(0, as_table=True).drop(columns="day")
    noise = np.random.default_rng(99).random((2, N))
    frame["size"] = noise[0] + (frame["region"] == "east")
    frame["age"] = np.where(frame["region"] == "south", np.nan, noise[1])
    assert linked(contrast_rules(frame, by="region")) == [{"tea", "jam"}]


def test_shuffled_groups_give_nothing_in_nearly_every_run():
    frame, rng = shop(0)[:1500], np.random.default_rng(0)
    groups = frame.pop("region")
    runs = [
        contrast_rules(frame.drop(columns="day"), by=rng.permutation(groups)) for _ in range(60)
    ]
    assert sum(len(rules) > 0 for rules in runs) <= 3


def test_copied_rows_of_a_unit_are_no_evidence():
    frame = shop(0, lambda frame: False)[:400].assign(customer=range(400))
    copied = frame.loc[frame.index.repeat(30)].drop(columns="day")
    assert contrast_rules(copied, by="region", unit="customer").empty
    assert len(contrast_rules(copied, by="region", ignore="customer"))


@pytest.mark.parametrize("seed", range(10))
def test_the_ratio_test_is_the_plain_likelihood_ratio(seed):
    rng = np.random.default_rng(seed)
    a, rest = rng.integers(20, 200, (2, 4))
    c, d = rng.binomial(a, [0.8, 0.7, 0.3, 0.4]), rng.binomial(rest, rng.uniform(0.2, 0.35, 4))

    def best(rows):
        def cost(x):
            bases = np.exp(x[1:])
            inside = binom.logpmf(c[rows], a[rows], np.minimum(np.exp(x[0]) * bases, 1 - 1e-9))
            return -(inside + binom.logpmf(d[rows], rest[rows], bases)).sum()

        start = np.r_[0.3, np.full(len(rows), -1.3)]
        return minimize(
            cost, start, bounds=[(-3, 3)] + [(-5, -0.1)] * len(rows), method="Powell", tol=1e-12
        ).fun

    tables = np.column_stack((c, a, c + d, a + rest))
    expected = 2 * (best([0, 1, 2, 3]) - best([0, 1]) - best([2, 3]))
    assert ratio_deviance(tables[:2], tables[2:]) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("suffix", [".json", ".csv", ".parquet", ".xlsx"])
def test_the_command_contrasts_lines_of_baskets(tmp_path, suffix):
    frame = shop(0).drop(columns="day")
    lines = frame.reset_index(names="order").melt(["order", "region"], var_name="product")
    lines[lines.pop("value")].to_csv(tmp_path / "lines.csv", index=False)
    line = f"contrast {tmp_path}/lines.csv --id order --item product --by region"
    result = CliRunner().invoke(main, f"{line} -o {tmp_path}/r{suffix}", catch_exceptions=False)
    assert result.stdout.split()[:3] == ["group", "if", "then"] and "north" in result.stdout
    rules = load_rules(tmp_path / f"r{suffix}")
    assert linked(rules) == [{"tea", "jam"}] and rules["group"][0] == "north"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "by= must name"),
        ({"by": "regoin"}, "Did you mean 'region'"),
        ({"by": ["a"] * N}, "has one group"),
        ({"by": ["a", "b"]}, "a value for each of the 6,000 rows"),
        ({"by": "region", "period": "month"}, "needs dates"),
        ({"by": "day", "period": "day"}, "366 days; the limit is 64"),
        ({"by": "region", "alpha": None}, "needs a test"),
    ],
)
def test_bad_input_gets_an_error_that_names_the_cause(options, message):
    with pytest.raises(ValueError, match=message):
        contrast_rules(shop(0), **options)


def test_no_contrast_is_an_empty_table_that_says_so():
    with pytest.warns(NoRulesWarning, match="none differs by region"):
        rules = contrast_rules(shop(0, lambda frame: False), by="region", ignore="day", alpha=0.001)
    assert rules.empty and {"group", "confidence_elsewhere"} <= set(rules)


@pytest.mark.parametrize("seed", range(3))
def test_another_mix_of_rows_is_no_contrast(seed):
    rng = np.random.default_rng(seed)
    site = rng.integers(2, size=4000)
    age = rng.normal(45, 8 + 10 * site).round()
    ill = np.where(rng.random(4000) < 1 / (1 + np.exp((50 - age) / 8)), "p", "q")
    a, b = rng.random(4000) < 0.4, rng.random(4000) < 0.1 + 0.7 * site
    c = rng.random(4000) < np.where(a & b, 0.85, 0.05)
    assert contrast_rules(pd.DataFrame({"age": age, "ill": ill}), by=site).empty
    assert contrast_rules(pd.DataFrame({"a": a, "b": b, "c": c}), by=site, target="c").empty
    ill = np.where(rng.random(4000) < np.where((age > 50) & (site == 1), 0.8, 0.2), "p", "q")
    assert linked(contrast_rules(pd.DataFrame({"age": age, "ill": ill}), by=site)) == [
        {"age", "ill"}
    ]


def test_a_rule_that_holds_in_half_of_the_groups_names_them_all():
    site = np.random.default_rng(9).choice(list("ABCDEF"), N)
    frame = shop(0, lambda frame: np.isin(site, list("ACF"))).drop(columns=["day", "region"])
    rules = contrast_rules(frame, by=site)
    assert linked(rules) == [{"tea", "jam"}] and rules["group"][0] == "A, C, F"


def test_other_options_may_name_the_column_of_groups():
    frame = shop(0, lambda frame: frame.index % 20 == 7).drop(columns=["day", "region"])
    frame["store"] = 3 * (frame.index % 20)
    assert contrast_rules(frame, ["store"], categorical="store", keep="store")["group"][0] == 21


def test_a_series_in_another_order_is_refused():
    frame = shop(0).drop(columns="day")
    shuffled = frame.drop(columns="region").sample(frac=1, random_state=0)
    with pytest.raises(ValueError, match="index in another order"):
        contrast_rules(shuffled, by=frame["region"])
    with pytest.raises(ValueError, match="index in another order"):
        score_rules([({"tea"}, {"jam"})], shuffled, weights=frame["ham"] + 1)


def test_scoring_says_that_it_pools_the_groups():
    frame = shop(0).drop(columns="day")
    assert "not group by" in score_rules(contrast_rules(frame, "region"), frame).attrs["notes"][-1]
