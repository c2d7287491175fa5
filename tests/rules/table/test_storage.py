"""Rule files."""

import csv

import pandas as pd
import pytest

from pymoo_sparrow import load_rules, mine_rules, recommend, save_rules, score_rules
from tests.samples import ODD, linked_table


@pytest.fixture(scope="module")
def odd_rules():
    return mine_rules(ODD * 30, measures="conviction", per_consequent=True)


@pytest.mark.parametrize("suffix", [".json", ".parquet", ".csv", ".xlsx"])
def test_a_rule_file_loads_back_equal(tmp_path, odd_rules, suffix):
    for rules in (odd_rules, odd_rules[:0], mine_rules(linked_table(0), fronts=2, max_work=0.1)):
        save_rules(rules, tmp_path / f"rules{suffix}")
        loaded = load_rules(tmp_path / f"rules{suffix}")
        pd.testing.assert_frame_equal(loaded, rules, check_exact=suffix != ".xlsx")
        assert suffix in (".csv", ".xlsx") or loaded.attrs == rules.attrs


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


def test_text_like_an_array_formula_stays_text(tmp_path):
    import openpyxl

    rules = pd.DataFrame({"antecedents": [{"a"}], "consequents": [{"{=1+1}"}], "confidence": [1.0]})
    save_rules(recommend(rules, [["a"]]), tmp_path / "offers.xlsx")
    cells = openpyxl.load_workbook(tmp_path / "offers.xlsx").active[2]
    assert [cell.data_type for cell in cells if cell.value == "{=1+1}"] == ["s"]


def test_parquet_sides_are_lists_that_other_programs_read(tmp_path):
    rules = mine_rules(linked_table(0))
    save_rules(rules, tmp_path / "rules.parquet")
    theirs = pd.read_parquet(tmp_path / "rules.parquet")
    assert list(map(set, theirs["antecedents"])) == rules["antecedents"].tolist()
    theirs.to_parquet(tmp_path / "theirs.parquet")
    assert load_rules(tmp_path / "theirs.parquet").equals(rules)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("names", [["it's tea", "jam, red", "bun"], None])
def test_a_csv_that_mlxtend_wrote_loads_and_scores(tmp_path, names, index):
    from mlxtend.frequent_patterns import apriori, association_rules

    flags = pd.DataFrame([[1, 1, 0]] * 30 + [[1, 0, 1]] * 10 + [[0, 0, 1]] * 20, columns=names) > 0
    theirs = association_rules(apriori(flags, 0.1, use_colnames=bool(names)), min_threshold=0.2)
    theirs.to_csv(tmp_path / "theirs.csv", index=index)
    loaded = load_rules(tmp_path / "theirs.csv")
    pd.testing.assert_frame_equal(loaded, theirs)
    measures = ["support", "confidence", "lift"]
    pd.testing.assert_frame_equal(score_rules(loaded, flags)[measures], theirs[measures])
