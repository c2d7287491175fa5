"""Rule files, scoring, recommending and figures."""

import csv
import json

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import load_rules, mine_rules, plots, recommend, save_rules, score_rules
from tests.samples import ODD, linked_table


@pytest.fixture(scope="module")
def odd_rules():
    return mine_rules(ODD * 30, measures="conviction", per_consequent=True)


@pytest.mark.parametrize("suffix", [".json", ".csv", ".xlsx"])
def test_a_rule_file_loads_back_equal(tmp_path, odd_rules, suffix):
    for rules in (odd_rules, odd_rules[:0], mine_rules(linked_table(0), fronts=2)):
        save_rules(rules, tmp_path / f"rules{suffix}")
        loaded = load_rules(tmp_path / f"rules{suffix}")
        pd.testing.assert_frame_equal(loaded, rules, check_exact=suffix != ".xlsx")
        assert suffix != ".json" or loaded.attrs == rules.attrs


def test_a_version_1_rule_file_opens(tmp_path):
    stored = {
        "format": "pymoo-sparrow rules",
        "version": 1,
        "about": {"fuzzy": {"v is low": ["v", [1.0, 3.0], [1.0, 0.0], 0.3]}},
        "columns": {"antecedents": "object", "consequents": "object", "conviction": "float64"},
        "index": [0],
        "rules": [
            {"antecedents": ["v is low"], "consequents": ["1 < w <= 5"], "conviction": "inf"}
        ],
    }
    (path := tmp_path / "rules.json").write_text(json.dumps(stored))
    assert load_rules(path)["conviction"][0] == np.inf
    assert score_rules(path, pd.DataFrame({"v": [1, 2], "w": [9, 5]}))["confidence"][0] == 1 / 3
    path.write_text(json.dumps({**stored, "version": 3}))
    with pytest.raises(ValueError, match="version 3; upgrade"):
        load_rules(path)


def test_no_cell_is_a_formula(tmp_path, odd_rules):
    import openpyxl

    for table in (odd_rules, recommend(odd_rules, [["<b>x</b>"], [("a", 1)]])):
        save_rules(table, tmp_path / "t.csv")
        save_rules(table, tmp_path / "t.xlsx")
        cells = [
            cell
            for row in csv.reader((tmp_path / "t.csv").read_text().splitlines())
            for cell in row
        ]
        assert any("=1+2" in cell for cell in cells)
        assert not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
        sheet = openpyxl.load_workbook(tmp_path / "t.xlsx").active
        assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_a_failed_write_leaves_the_old_file_and_the_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "data.csv").write_text(text := "a,b\n" * 30 + "c\n" * 30)
    rules = mine_rules(path)
    (tmp_path / "link.csv").symlink_to(path)
    for target in (path, tmp_path / "link.csv"):
        with pytest.raises(ValueError, match="is the input"):
            save_rules(rules, target)
    with pytest.raises(TypeError, match="cannot save"):
        save_rules(pd.DataFrame({"antecedents": [{object()}]}), path)
    assert path.read_text() == text and len(list(tmp_path.iterdir())) == 2


def test_scoring_gives_the_rows_and_an_unseen_item_is_no_error():
    scored = score_rules(
        [({"a"}, {"z"}), ({"q"}, {"z"})], [["a", "z"], ["a"], ["a", "k"], ["z"]], rows=True
    )
    assert scored["rows"].tolist() == [[0], []] and scored["exceptions"].tolist() == [[1, 2], []]
    assert scored["confidence"][0] == 1 / 3 and np.isnan(scored["confidence"][1])


def test_scoring_a_table_that_lacks_a_column_is_an_error():
    with pytest.raises(ValueError, match="no such column"):
        score_rules([({"v <= 2"}, {"c=a"})], pd.DataFrame({"c": ["a", "b"], "w": [1.5, 2]}))


def rule_table(*rules):
    return pd.DataFrame(rules, columns=["antecedents", "consequents", "confidence"])


def test_recommend_gives_only_what_is_not_in_the_basket():
    rules = rule_table(({"a"}, {"z"}, 0.9), ({"a"}, {"b"}, 0.8), ({"c"}, {"d"}, 0.7))
    table = recommend(rules, [["a", "b"], [], ["c", "a"]], top=2)
    assert table[["basket", "rank", "item"]].to_numpy().tolist() == [
        [0, 1, "z"],
        [2, 1, "z"],
        [2, 2, "b"],
    ]
    assert table["antecedents"].tolist() == [{"a"}] * 3
    assert recommend(rules, [["q"]]).empty


def test_for_a_table_recommend_fills_only_empty_cells():
    rules = rule_table(({"v <= 2"}, {"c=a"}, 0.9))
    assert recommend(rules, pd.DataFrame({"v": [1, 1, 5], "c": ["b", None, None]}))[
        "basket"
    ].tolist() == [1]


@pytest.mark.parametrize(
    "draw", [plots.plot_front, plots.plot_parallel, plots.plot_matrix, plots.plot_graph]
)
def test_figures_draw_users_text_as_text(odd_rules, draw):
    for rules in (odd_rules[odd_rules["antecedents"] == {"$a_1^$"}][:1], odd_rules):
        figure = draw(rules)
        figure.canvas.draw()  # raises if "$a_1^$" is taken for mathematics
        assert (
            any(r"\$a_1^\$" in text.get_text() for text in figure.findobj(plt.Text))
            or len(rules) > 1
        )
        plt.close(figure)
    with pytest.raises(ValueError, match="no rules to draw"):
        draw(odd_rules[:0])
