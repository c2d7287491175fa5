"""Rule files that a spreadsheet has saved again."""

import pandas as pd
import pytest

from pymoo_sparrow import load_rules, mine_rules, save_rules, score_rules

TABLE = pd.DataFrame({"size": [1.5, 2.5, 7.25] * 40, "drink": ["thé", "thé; 1,5", "café"] * 40})
HEADER, RULE = "antecedents;consequents;confidence;count\n", '"[""a""]";"[""b""]"'


@pytest.fixture(scope="module")
def rules():
    return mine_rules(TABLE, measures="conviction").assign(checked=True, note="007", own=0.25)


def assert_loads_as(path, rules):
    loaded = load_rules(path)
    pd.testing.assert_frame_equal(loaded, rules)
    assert score_rules(loaded, TABLE)["count"].tolist() == rules["count"].tolist() != []


@pytest.mark.parametrize("sep", [",", ";", "\t"])
@pytest.mark.parametrize("decimal", [".", ","])
@pytest.mark.parametrize("above", ["", "sep={0}\r\n", "Our rules{0}{0}\r\n\r\n"])
def test_a_csv_file_of_any_locale_loads_equal(tmp_path, rules, sep, decimal, above):
    save_rules(rules, path := tmp_path / "r.csv")
    table = pd.read_csv(path, dtype={"note": str}).rename(columns={"antecedents": " Antecedents "})
    table = table.reindex([0, -1, *table.index[1:], -2]).assign(**{"": ""})
    text = table.to_csv(sep=sep, decimal=decimal, index=False, lineterminator="\r\n")
    path.write_bytes((above.format(sep) + text + "\r\n").encode("utf-8-sig"))
    assert_loads_as(path, rules)


def test_a_workbook_with_a_cover_a_title_and_numbers_as_text_loads_equal(tmp_path, rules):
    import openpyxl

    save_rules(rules, path := tmp_path / "r.xlsx")
    book = openpyxl.load_workbook(path)
    sheet = book.active
    sheet["F2"] = f"{sheet['F2'].value}".replace(".", ",")
    for heading in sheet[1]:
        if heading.value not in ("checked", "note", "own"):
            heading.value = heading.value.upper()
    sheet.insert_rows(3)
    sheet.insert_rows(1, 2)
    sheet.insert_cols(1)
    sheet["A1"] = book.create_sheet("cover", 0)["A1"] = "Our rules"
    book.save(path)
    assert_loads_as(path, rules)


def test_figures_are_read_as_shown_and_a_rule_added_by_hand_has_none(tmp_path):
    (path := tmp_path / "r.csv").write_text(f"{HEADER}{RULE};67,9 %;1.234\n{RULE};;\n")
    figures = load_rules(path)[["confidence", "count"]]
    assert figures.iloc[0].tolist() == [0.679, 1234] and figures.iloc[1].isna().all()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("r.csv", f"{HEADER}\n{RULE};about 0.5;3", "row 3, confidence must be a number"),
        ("r.csv", f"{HEADER}{RULE};0.5;1.234", "row 2, count must be a whole number"),
        ("r.csv", f"{HEADER}{RULE};1;1,234", "decimals or thousands"),
        ("r.csv", f"Title\n{HEADER}tea;jam;1;3", "row 3, antecedents must be a list .* 'tea'"),
        ("r.csv", f"{HEADER}thé", "CSV UTF-8"),
        ("r.csv", "antecedents,consequents,lift,Lift", "both called 'lift'"),
        ("r.csv", "", "no row names"),
        ("r.csv", f"antecedents;consequents;item definitions, version 2\n{RULE};x", "of rule 1"),
        ("r.xlsx", "", "not a readable spreadsheet"),
        ("r.json", '{"format": "pymoo-sparrow rules"}', "'version' is missing"),
    ],
)
def test_a_refusal_names_its_cause(tmp_path, name, text, message):
    (tmp_path / name).write_text(text, "cp1252")
    with pytest.raises(ValueError, match=f"{name} cannot be read as a rule file: .*{message}"):
        load_rules(tmp_path / name)
