"""The data keeps its form, and nothing changes in it but the deletions."""

import copy
import gzip
import json

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner
from scipy import sparse

from pymoo_sparrow import Transactions, hide_rules, save_rules, score_rules
from pymoo_sparrow.cli import main

ITEMS = ["tea", "jam", "bun", "egg", "oat milk", "fig", "ham"]
RULE = [(["tea"], ["jam"])]
OPTIONS = {"min_support": 0.1, "min_confidence": 0.3, "max_work": 0.02}
_rng = np.random.default_rng(0)
BASKETS = [_rng.choice(ITEMS, _rng.integers(1, 6), False).tolist() for _ in range(120)]
HELD = pd.DataFrame([[item in row for item in ITEMS] for row in BASKETS], columns=ITEMS)
LONG = pd.DataFrame(
    [(f"T{k:03}", x) for k, row in enumerate(BASKETS) for x in row], columns=["order", "item"]
)
IDS = {"id": "order", "item": "item"}
FORMS = {
    "lists": BASKETS,
    "tuple of sets": tuple(map(frozenset, BASKETS)),
    "dicts": [dict.fromkeys(row, 2) for row in BASKETS],
    "series": pd.Series(BASKETS, np.arange(120)[::-1], name="bought"),
    "truths": HELD,
    "quantities": HELD * _rng.choice([1, 1, 1, 2, 3], HELD.shape),
    "sparse flags": HELD.astype(pd.SparseDtype(bool, False)),
    "words": HELD.replace({True: "yes", False: "no"}).assign(id=range(120)),
    "slots": pd.DataFrame([row + [None] * (5 - len(row)) for row in BASKETS]).add_prefix("item "),
    "cells": pd.DataFrame({"id": range(120), "bought": ["; ".join(row) for row in BASKETS]}),
    "categorical cells": pd.DataFrame({"bought": pd.Categorical(map("|".join, BASKETS))}),
    "cells of lists": pd.DataFrame({"id": range(120), "bought": BASKETS}),
    "printed lists": pd.DataFrame({"id": range(120), "bought": map(str, BASKETS)}),
    "printed dicts": pd.DataFrame({"bought": [json.dumps(dict.fromkeys(x, 2)) for x in BASKETS]}),
    "long": LONG,
    "long by index": LONG.set_index("order"),
    "report": LONG.assign(order=LONG["order"].mask(LONG["order"].duplicated())),
    "polars": pl.from_pandas(LONG),
    "polars series": pl.Series("bought", BASKETS),
    "arrow": pa.table(HELD),
}


def rows_of(data, **reading):
    read = Transactions(data, recipe="analyst", **reading)
    return {(int(row), str(item)) for item in read.items for row in read.rows([item])}, read.n_rows


def check_only_deletions(before, after, result, **reading):
    (old, n_rows), (new, n_after) = rows_of(before, **reading), rows_of(after, **reading)
    gone = {(int(str(row).lstrip("T")), str(item)) for row, item in result.deletions.to_numpy()}
    assert gone and gone <= old and new == old - gone and n_after == n_rows


@pytest.mark.parametrize("form", FORMS)
def test_data_in_memory(form):
    data = FORMS[form]
    reading = {"shape": "onehot"} if form in ("words", "quantities") else {}
    untouched, result = copy.deepcopy(data), hide_rules(data, RULE, **OPTIONS, **reading)
    check_only_deletions(data, result.data, result, **reading)
    assert type(result.data) is type(data) and rows_of(data, **reading) == rows_of(
        untouched, **reading
    )
    if isinstance(data, pd.DataFrame):
        assert (
            result.data.dtypes.astype(str).equals(data.dtypes.astype(str)) and not result.data.attrs
        )
        assert isinstance(result.data.index, type(data.index))


def test_matrices():
    for data in (sparse.csr_array(HELD.to_numpy(int)), HELD.to_numpy()):
        result = hide_rules(data, [([0], [1])], **OPTIONS)
        check_only_deletions(data, result.data, result)
        assert type(result.data) is type(data) and result.data.dtype == data.dtype


def test_a_table_gets_blanks_and_keeps_its_other_cells():
    table = pd.DataFrame({"size": [1, 2, 3] * 20, "kind": list("aab") * 20, "note": range(60)})
    result = hide_rules(table, [(["size=1"], ["kind=a"])], ignore="note", **OPTIONS)
    is_blank = result.data.isna()
    assert is_blank.sum(axis=None) == len(result.deletions) > 0
    assert (result.data.astype(object).mask(is_blank, table) == table).all(axis=None)


def lines(spell, head="", end="\n"):
    return head + "".join(spell(k, row) + end for k, row in enumerate(BASKETS))


FILES = {
    "plain.csv": lines(lambda _, row: ",".join(row)),
    "spaced.csv": lines(lambda k, row: ", ".join(row) + "\n# a remark\n" * (k == 3), end="\r\n"),
    "padded.csv": lines(lambda _, row: ";".join(f'"{x}"' for x in row) + ";" * (5 - len(row))),
    "ids.csv": lines(lambda k, row: f"T{k}: " + ", ".join(row)),
    "listed.csv": lines(lambda k, row: f'{k:04},"{", ".join(row)}"', "\ufeffid,bought\n"),
    "flags.tsv": lines(
        lambda k, row: "\t".join("1.0" if x in row else "0.0" for x in ITEMS) + "\n\t\t" * (k == 5),
        "Sales of May\n\n" + "\t".join(ITEMS) + "\n",
    ),
    "long.csv": lines(
        lambda k, row: "\n".join(f'T{k:03},{x.upper() if k == 9 else x},1.10,"a\nb"' for x in row),
        "sep=,\norder,item,price,note\n",
    ),
    "numbers.dat": lines(
        lambda k, row: " ".join(str(ITEMS.index(x)) for x in row) + " ", "# made up\n"
    ),
    "numbered.basket": lines(lambda k, row: ",".join(map(str, [k, *map(ITEMS.index, row)]))),
}


@pytest.mark.parametrize("name", FILES)
def test_a_text_file_changes_only_where_it_must(name, tmp_path):
    (path := tmp_path / name).write_bytes(FILES[name].encode())
    reading = IDS if name == "long.csv" else {}
    result = hide_rules(path, [([0], [1])] if "number" in name else RULE, **OPTIONS, **reading)
    result.save(out := tmp_path / f"shared-{name}")
    check_only_deletions(path, out, result, **reading)
    old, new = (one.read_bytes().splitlines(keepends=True) for one in (path, out))
    if name == "long.csv":
        assert set(new) <= set(old) and len(old) - len(new) == 2 * len(result.deletions)
    else:
        changed = [(x, y) for x, y in zip(old, new, strict=True) if x != y]
        assert len(changed) == result.deletions["row"].nunique()
        assert all(set(y) <= set(x + b"0") and x[-1] == y[-1] for x, y in changed)


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet"])
def test_other_files_are_written_anew(ending, tmp_path):
    (path := tmp_path / "in.csv.gz").write_bytes(gzip.compress(FILES["plain.csv"].encode()))
    for data in (path, LONG):
        result = hide_rules(data, RULE, **OPTIONS)
        result.save(out := tmp_path / f"out{ending}")
        check_only_deletions(data, out, result)


def test_the_command_never_writes_over_an_input_nor_after_an_error(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.csv").write_text(FILES["plain.csv"])
    save_rules(score_rules(RULE, BASKETS), "rules.csv")

    def run(words):
        return CliRunner().invoke(main, f"hide in.csv --min-support 0.1 --max-work 0.02 {words}")

    for words in (
        "-r 'tea -> jam' -o in.csv",
        "--rules rules.csv -o rules.csv",
        "-r 'tea -> x' -o a.csv",
    ):
        assert run(words).exit_code == 1
    assert sorted(one.name for one in tmp_path.iterdir()) == ["in.csv", "rules.csv"]
    assert (tmp_path / "in.csv").read_text() == FILES["plain.csv"]
    assert "trade-off" in run("--rules rules.csv -o a.csv").stdout
    assert score_rules(RULE, "a.csv")["support"][0] < 0.1
    with pytest.raises(ValueError, match="is the input"):
        hide_rules("in.csv", RULE, **OPTIONS).save("in.csv")


def test_lines_leave_no_gap_and_returns_do_not_bring_the_rule_back(tmp_path):
    orders = [(["tea", "jam"], 1)] * 20 + [(["tea", "bun"], 1)] * 20 + [(["tea", "jam"], -1)] * 2
    lines = [(k, item, n) for k, (items, n) in enumerate(orders) for item in items]
    frame = pd.DataFrame(lines, columns=["order", "item", "quantity"]).sort_values("item")
    result = hide_rules(frame, RULE, **IDS, min_support=0.1, min_confidence=0.4, max_work=0.02)
    baskets = [one for one in result.data.groupby("order")["item"].agg(set) if "tea" in one]
    assert np.mean(["jam" in one for one in baskets]) < 0.4
    assert result.data.index.equals(pd.RangeIndex(len(result.data)))
    assert "still in the shared data" in " ".join(result.notes)


def test_a_new_blank_is_spelled_like_the_old_ones(tmp_path):
    (path := tmp_path / "in.csv").write_text("age,ill\n" + "10,a\n11,a\n50,b\nNA,b\n60,?\n" * 30)
    hide_rules(path, [(["age <= 11"], ["ill=a"])], **OPTIONS).save(out := tmp_path / "out.csv")
    assert out.read_text() != path.read_text()
    assert all(all(line.split(",")) for line in out.read_text().splitlines())


def test_a_files_data_is_its_baskets_and_the_ending_sets_the_separator(tmp_path):
    for text in (FILES["ids.csv"], lines(lambda _, row: str(row))):
        (path := tmp_path / "in.csv").write_text(text)
        result = hide_rules(path, RULE, **OPTIONS)
        check_only_deletions(BASKETS, result.data, result)
    result.save(out := tmp_path / "out.tsv")
    assert "," not in out.read_text()


def test_utilities_are_kept_or_the_file_is_refused(tmp_path):
    (path := tmp_path / "in.txt").write_text("1 2 3:60:10 20 30\n" * 2 + "1 3:5:2 3\n")
    result = hide_rules(path, [([1], [2])], min_support=0.5, max_work=0.02)
    result.save(out := tmp_path / "out.txt")
    assert {"1 2 3:60:10 20 30", "1 3:5:2 3"} < set(out.read_text().splitlines())
    with pytest.raises(ValueError, match="amounts would be lost"):
        result.save(tmp_path / "out.csv")
