"""Baskets with ordinary columns beside them are mined and scored like either."""

import io

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import load_rules, mine_rules, recommend, save_rules, score_rules
from tests.data.reading.spellings import flags, in_a_cell, some_baskets
from tests.plain import pairs

BASKETS = some_baskets(n=2000)


@pytest.fixture(scope="module", params=[flags, in_a_cell])
def frame(request):
    rng, sheet = np.random.default_rng(0), request.param(BASKETS)
    towns = rng.choice(["Leeds", "York", "Hull"], len(BASKETS))
    towns[["mint" in basket for basket in BASKETS] & (rng.random(len(BASKETS)) < 0.7)] = "Leeds"
    ages = np.where(rng.random(len(BASKETS)) < 0.1, np.nan, rng.integers(18, 80, len(BASKETS)))
    return pd.DataFrame(sheet.rows, columns=sheet.header).assign(town=towns, age=ages)


@pytest.mark.parametrize("suffix", [".json", ".csv"])
def test_rules_link_items_to_columns_and_score_as_mined(frame, tmp_path, suffix):
    rules = mine_rules(frame)
    assert ({"mint"}, {"town=Leeds"}) in pairs(rules) and ({"cocoa"}, {"yeast"}) in pairs(rules)
    save_rules(rules, tmp_path / f"rules{suffix}")
    loaded = load_rules(tmp_path / f"rules{suffix}")
    pd.testing.assert_frame_equal(score_rules(loaded, frame), rules)
    assert len(score_rules(rules, frame.head(2))) == len(rules)
    assert recommend(rules, [["cocoa"]])["item"][0] == "yeast"


def test_a_column_or_an_item_is_the_target(frame):
    assert pairs(mine_rules(frame, target="town=Leeds"))[0] == ({"mint"}, {"town=Leeds"})
    assert pairs(mine_rules(frame, target="yeast"))[0] == ({"cocoa"}, {"yeast"})


def test_new_data_may_part_its_items_in_another_way():
    mined, new = (pd.DataFrame(in_a_cell(BASKETS, sep.join).rows) for sep in ("; ", ", "))
    pd.testing.assert_frame_equal(score_rules(mine_rules(mined), new), mine_rules(mined))


@pytest.mark.parametrize("text", ["cocoa,mint\n", "cocoa,mint\nbasil,leeks\n"])
def test_the_rules_tell_that_a_short_file_holds_baskets(text):
    offers = recommend(mine_rules(BASKETS), io.StringIO(text), top=1)
    assert offers["item"].tolist() == ["yeast", "plums"][: text.count("\n")]
