"""Each measure against values worked out by hand, and against mlxtend and SciPy."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.stats import entropy

from pymoo_sparrow import mine_rules, score_rules
from pymoo_sparrow.rules.model.measures import GROUPS
from tests import plain


def measured(both, only_x, only_y, neither):
    baskets = [["x", "y"]] * both + [["x"]] * only_x + [["y"]] * only_y + [["z"]] * neither
    return score_rules([({"x"}, {"y"})], baskets, measures="all").iloc[0]


def test_every_measure_on_one_table():
    table = [[3, 1], [2, 4]]
    wilson = stats.binomtest(3, 4).proportion_ci(method="wilson")
    spread = 1.959964 * math.sqrt(1 / 3 - 1 / 4 - 1 / 5 + 2 / 10)
    expected = {
        "antecedent support": 0.4, "consequent support": 0.5, "support": 0.3, "confidence": 0.75,
        "lift": 1.5, "representativity": 1, "leverage": 0.1, "conviction": 2, "jaccard": 0.5,
        "zhangs_metric": 5 / 9, "certainty": 0.5, "kulczynski": 0.675, "interestingness": 0.315,
        "comprehensibility": math.log(2) / math.log(3), "amplitude": 1, "inclusion": 2 / 3,
        "netconf": 0.75 - 2 / 6, "yules_q": 10 / 14, "effect": 1 / 3, "concision": 1,
        "confidence_plus_support": 1.05, "added_value": 0.25, "cosine": 3 / math.sqrt(20),
        "chi_squared": stats.chi2_contingency(table, correction=False).statistic,
        "imbalance": 1 / 6, "j_measure": 0.3 * math.log(1.5) + 0.1 * math.log(0.5), "kappa": 0.4,
        "laplace": 4 / 6, "max_confidence": 0.75, "odds_ratio": 6, "phi": 10 / math.sqrt(600),
        "mutual_information": entropy([4, 6]) + entropy([5, 5]) - entropy([3, 1, 2, 4]),
        "recall": 0.6, "relative_risk": 2.25, "rule_power_factor": 0.225,
        "yules_y": (math.sqrt(6) - 1) / (math.sqrt(6) + 1),
        "confidence_low": wilson.low, "confidence_high": wilson.high,
        "lift_low": 1.5 / math.exp(spread), "lift_high": 1.5 * math.exp(spread),
    }  # fmt: skip
    assert set(expected) == set(GROUPS["all"])
    assert measured(3, 1, 2, 4)[list(expected)].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ((3, 0, 2, 5), {"conviction": math.inf, "yules_q": 1, "odds_ratio": math.inf}),
        ((4, 0, 6, 0), {"conviction": math.inf, "certainty": 0, "yules_q": 0, "zhangs_metric": 0}),
        ((1, 3, 5, 1), {"certainty": -0.875}),
        ((0, 4, 5, 1), {"consequent support": 0.5, "conviction": 0.5, "yules_q": -1, "effect": -1}),
        ((0, 0, 5, 5), {"confidence": math.nan, "lift": math.nan, "effect": 0, "j_measure": 0}),
    ],
)
def test_edge_cases(cells, expected):
    assert measured(*cells)[list(expected)].to_dict() == pytest.approx(expected, nan_ok=True)


def test_the_lift_interval_covers_the_truth_95_times_in_100():
    draws = np.random.default_rng(0).multinomial(400, [0.15, 0.15, 0.2, 0.5], 600)
    bounds = np.array([measured(*cells)[["lift_low", "lift_high"]] for cells in draws])
    truth = 0.15 / (0.3 * 0.35)
    assert 0.92 <= ((bounds[:, 0] <= truth) & (truth <= bounds[:, 1])).mean() <= 0.98


def test_mlxtends_columns_equal_mlxtends():
    from mlxtend.frequent_patterns import apriori, association_rules

    baskets = plain.random_baskets(4)
    one_hot = pd.DataFrame([{item: item in basket for item in "abcdef"} for basket in baskets])
    theirs = association_rules(apriori(one_hot, 0.05, use_colnames=True), min_threshold=0)
    ours = score_rules(theirs, one_hot, measures="mlxtend")
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs)


def test_amplitude_is_the_same_when_mined_and_when_scored():
    table = pd.DataFrame({"v": np.arange(101.0) / 2, "c": ["a"] * 26 + ["b"] * 75})
    rules = mine_rules(table, target="c=a", measures="amplitude")
    assert rules["amplitude"].tolist() == [1 - 0.25 / 2]
    assert score_rules(rules, table, measures="amplitude")["amplitude"].tolist() == [1 - 0.25 / 2]
