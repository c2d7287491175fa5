"""Users' rule files stay readable: those of version 1, and the stored form of version 2."""

import csv
import dataclasses
import json
import re
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from pymoo_sparrow import load_rules, recommend, save_rules, score_rules
from pymoo_sparrow.data.columns.types import ColumnType, Dates, Numbers, Text
from pymoo_sparrow.data.items import conditions
from pymoo_sparrow.data.items.conditions import Label
from pymoo_sparrow.rules.table import definitions
from tests.rules.table import version_1

FOLDER = Path(version_1.__file__).parent
SUFFIXES = [".json", ".csv", ".xlsx"]


def as_written(case):
    """The table in a JSON file, read without the package."""
    stored = json.loads((FOLDER / f"{case}.json").read_text("utf-8"))
    assert stored["version"] == 1
    table = pd.DataFrame(stored["rules"]).astype(stored["columns"])
    for side in ("antecedents", "consequents"):
        table[side] = [
            frozenset(tuple(item) if isinstance(item, list) else item for item in items)
            for items in table[side]
        ]
    table.attrs = stored["about"]
    return table


def assert_alike(found, expected):
    pd.testing.assert_frame_equal(found, expected, rtol=1e-9, atol=0)


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("case", version_1.CASES)
def test_a_version_1_file_opens_whole(case, suffix):
    loaded, expected = load_rules(FOLDER / f"{case}{suffix}"), as_written(case)
    assert_alike(loaded, expected)
    assert loaded.attrs == (expected.attrs if suffix == ".json" else {})


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("case", version_1.CASES)
def test_a_version_1_file_and_a_new_copy_score_as_before_but_for_blanks(tmp_path, case, suffix):
    path, (data, options) = FOLDER / f"{case}{suffix}", version_1.CASES[case]
    if case == "fuzzy" and suffix != ".json":  # version 1 kept the sets' corners only in JSON
        with pytest.raises(ValueError, match="is a fuzzy set, but the rules do not define it"):
            score_rules(path, data)
        return
    copies = [tmp_path / f"copy{other}" for other in SUFFIXES]
    for copy in copies:
        save_rules(load_rules(path), copy)
    expected = as_written(case).drop(columns="front", errors="ignore")
    if data is version_1.TABLE:  # version 1 counted a blank against a rule
        for k, items in enumerate(expected["antecedents"] | expected["consequents"]):
            known = data.dropna(subset=data.columns.intersection(re.findall(r"\w+", str(items))))
            again = score_rules(path, known, measures=options.get("measures", ()))
            changed = [name for name in again.columns[2:] if not re.search("support|count", name)]
            expected.loc[k, changed] = again.loc[k, changed].astype(float)
    for rules in (path, *copies):
        assert_alike(score_rules(rules, data, measures=options.get("measures", ())), expected)


def test_a_version_1_negation_is_never_recommended():
    assert any("not " in item for (item,) in as_written("basket_negations")["consequents"])
    offered = recommend(FOLDER / "basket_negations.json", [[], ["bun"], ["tea"], ["not bad"]])
    assert len(offered) and set(offered["item"]) <= set().union(*version_1.BASKETS)


# Every kind and every field of version 2. A change here needs a version 3.
STORED = {
    conditions.Equals(Text("c", ("?",), folded=True), "a"): {
        "kind": "equals",
        "column": {"kind": "text", "name": "c", "missing": ["?"], "folded": True},
        "value": "a",
    },
    conditions.Differs(Text("c", (), folded=False), "b"): {
        "kind": "differs",
        "column": {"kind": "text", "name": "c"},
        "value": "b",
    },
    conditions.Interval(Numbers("v", ("x",), ","), "1", "2.5", False, True): {
        "kind": "interval",
        "column": {"kind": "numbers", "name": "v", "missing": ["x"], "decimal": ","},
        "low": "1",
        "high": "2.5",
    },
    conditions.Interval(Dates("d", ("x",), "%d/%m/%Y"), "2020-01-01", None, True, False): {
        "kind": "interval",
        "column": {"kind": "dates", "name": "d", "missing": ["x"], "format": "%d/%m/%Y"},
        "low": "2020-01-01",
        "includes_low": True,
        "includes_high": False,
    },
    conditions.Fuzzy(
        ColumnType("v", ("x",), blanks_count=True), "low", (1.0, 3.0), (1.0, 0.0), 0.3
    ): {
        "kind": "fuzzy",
        "column": {"kind": "any", "name": "v", "missing": ["x"], "blanks_count": True},
        "term": "low",
        "corners": [1.0, 3.0],
        "heights": [1.0, 0.0],
        "threshold": 0.3,
    },
    conditions.InBasket("Red", True): {"kind": "in basket", "item": "Red", "exact": True},
    conditions.NotInBasket(("a", 1), False): {"kind": "not in basket", "item": ["a", 1]},
    conditions.MaybeNegated("not x"): {"kind": "maybe negated", "text": "not x"},
    conditions.InCategory("fruit", False, ("fig", 2)): {
        "kind": "in category",
        "item": "fruit",
        "members": ["fig", 2],
    },
}
LABELS = ["c=a", "not c=b", "1 < v <= 2.5", "d >= 2020-01-01", "v is low", "Red"]
LABELS += ["not ('a', 1)", "not x", "fruit"]
DEFINITIONS = [{label: stored} for label, stored in zip(LABELS, STORED.values(), strict=True)]
RULES = pd.DataFrame(
    {"antecedents": [{Label(one)} for one in STORED], "consequents": [{7}] * len(STORED)}
)
FILE = {
    "format": "pymoo-sparrow rules",
    "version": 2,
    "about": {},
    "columns": {"antecedents": "object", "consequents": "object"},
    "index": list(range(len(STORED))),
    "rules": [
        {"antecedents": list(own), "consequents": [7], "item definitions": own}
        for own in DEFINITIONS
    ],
}


def test_version_2_is_written_in_this_form(tmp_path):
    for suffix in SUFFIXES:
        save_rules(RULES, tmp_path / f"r{suffix}")
    assert json.loads((tmp_path / "r.json").read_text()) == FILE
    in_csv = csv.reader((tmp_path / "r.csv").read_text().splitlines())
    for head, *rows in (in_csv, openpyxl.load_workbook(tmp_path / "r.xlsx")["rules"].values):
        assert list(head) == ["antecedents", "consequents", "item definitions, version 2"]
        assert [list(map(json.loads, row)) for row in rows] == [
            list(rule.values()) for rule in FILE["rules"]
        ]


def test_version_2_is_read_from_this_form(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps(FILE))
    items = [item for (item,) in load_rules(tmp_path / "r.json")["antecedents"]]
    assert items == LABELS and [item.condition for item in items] == list(STORED)


def test_the_form_above_has_every_kind_and_field():
    parts = [*STORED.values(), *(one["column"] for one in STORED.values() if "column" in one)]
    assert {part["kind"] for part in parts} == definitions._KINDS.keys()
    for name, kind in definitions._KINDS.items():
        alike = [part for part in parts if issubclass(kind, definitions._KINDS[part["kind"]])]
        assert {one.name for one in dataclasses.fields(kind)} <= set().union(*alike), name


def test_a_later_version_asks_for_an_upgrade(tmp_path):
    (tmp_path / "r.json").write_text(json.dumps({**FILE, "version": 3}))
    (tmp_path / "r.csv").write_text('antecedents,consequents,"item definitions, version 3"\n')
    for name in ("r.json", "r.csv"):
        with pytest.raises(ValueError, match="version 3; upgrade"):
            load_rules(tmp_path / name)
