"""ARFF, SPMF, workbooks and Parquet, as their specifications have them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from pymoo_sparrow import Transactions, score_rules
from tests.data.reading.spellings import (
    GOODS,
    Sheet,
    flags,
    rows_of_items,
    some_baskets,
    some_table,
)

TABLE, BASKETS = some_table(), some_baskets()
ROWS, SETS = rows_of_items(TABLE), list(map(set, BASKETS))
DECLARED = {
    "town": "{Leeds,York,Hull,Bath}",
    "tier": "{gold, silver, bronze}",
    "visits": "integer",
    "stayed": "{yes,no}",
}


def arff(declared, data):
    attributes = "".join(f"@attribute '{name}' {kind}\n" for name, kind in declared.items())
    return io.StringIO(f"@relation sample\n\n{attributes}\n@data\n{data}")


def body(frame, sep=","):
    return Sheet.of(frame).headless().text(sep)


@pytest.mark.parametrize(
    "data",
    [body(TABLE, "\t"), body(TABLE, " "), body(TABLE).replace("\n", " % seen, it's fine\n")],
    ids=["tabs", "spaces", "comments"],
)
def test_arff_rows(data):
    assert rows_of_items(arff(DECLARED, data)) == ROWS


def test_arff_flags_dense_and_sparse():
    declared = dict.fromkeys(GOODS, "{0,1}")
    cells = (", ".join(f"{k} 1" for k in sorted(map(GOODS.index, one))) for one in BASKETS)
    assert rows_of_items(arff(declared, "".join(f"{{{row}}}\n" for row in cells))) == SETS
    assert rows_of_items(arff(declared, flags(BASKETS).headless().text())) == SETS


def test_declared_nominal_numbers_are_not_cut_into_ranges():
    branch = np.random.default_rng(0).permutation(300) % 24 + 101
    declared = DECLARED | {"branch": "{" + ",".join(map(str, range(101, 125))) + "}"}
    read = rows_of_items(arff(declared, body(TABLE.assign(branch=branch))))
    assert read == [row | {f"branch={k}"} for row, k in zip(ROWS, branch, strict=True)]


@pytest.mark.parametrize("scale", [1, 0.5])
def test_arff_weights_give_the_supports_of_repeated_rows(scale):
    weighed = TABLE.value_counts().reset_index()
    weighed["count"] = [f"{{{n * scale:g}}}" for n in weighed["count"]]
    rule, measures = [({"tier=gold"}, {"stayed=yes"})], ["support", "confidence", "lift"]
    scored = score_rules(rule, arff(DECLARED, body(weighed)))[measures]
    pd.testing.assert_frame_equal(scored, score_rules(rule, TABLE)[measures])


def test_arff_dates_are_read_in_their_declared_format():
    rng = np.random.default_rng(0)
    days = pd.to_datetime({"year": 2024, "month": 1 + rng.integers(12, size=300), "day": 3})
    text = body(TABLE.assign(joined=days.dt.strftime("%d/%m/%Y")))
    read = rows_of_items(arff(DECLARED | {"joined": 'date "dd/MM/yyyy"'}, text))
    assert read == rows_of_items(TABLE.assign(joined=days))


@pytest.mark.parametrize(
    ("declared", "data", "message"),
    [
        ({"a": "{x,y}"}, "x\nz\n", "line 7 is not valid ARFF: 'z' is not as 'a' was declared"),
        ({"a": "real", "b": "real"}, "1\n", "line 7 .* 1 values for 2 attributes"),
        ({"a": "relational"}, "", "'a' is relational"),
    ],
)
def test_invalid_arff_is_named_by_its_line(declared, data, message):
    with pytest.raises(ValueError, match=message):
        Transactions(arff(declared, data))


def test_what_was_sold_at_a_loss_is_still_in_its_basket():
    text = "".join(f"@ITEM={k + 1}={item}\n" for k, item in enumerate(GOODS))
    for basket in BASKETS:
        profits = [-2 if item == "yeast" else 5 for item in basket]
        numbers = " ".join(str(GOODS.index(item) + 1) for item in basket)
        text += f"{numbers}:{sum(profits)}:{' '.join(map(str, profits))}\n"
    assert rows_of_items(io.StringIO(text)) == SETS
    scored = score_rules([({"cocoa"}, {"yeast"})], io.StringIO(text), utility=True)
    assert scored["utility"][0] == 3 * sum({"cocoa", "yeast"} <= basket for basket in SETS)


@pytest.mark.parametrize(
    ("text", "kind"),
    [("5 8 -1 1 -1 -2\n5 -1 -2\n", "sequences"), ("1(0.9) 5(0.8)\n5(0.7)\n", "probabilities")],
)
def test_spmf_files_of_other_things_are_refused_by_name(text, kind):
    with pytest.raises(ValueError, match=kind):
        Transactions(io.StringIO(text * 20))


def test_merged_cells_give_each_line_its_order(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["order", "product"])
    for k, basket in enumerate(BASKETS):
        for item in basket:
            book.active.append([7000 + k, item])
        last = book.active.max_row
        book.active.merge_cells(f"A{last - len(basket) + 1}:A{last}")
    book.save(tmp_path / "data.xlsx")
    assert rows_of_items(tmp_path / "data.xlsx") == SETS


@pytest.mark.parametrize("name", ["data.xlsx", "data.csv"])
def test_a_hidden_sheet_is_read_only_by_name(tmp_path, name):
    with pd.ExcelWriter(raw := io.BytesIO(), engine="openpyxl") as book:
        TABLE.to_excel(book, sheet_name="shown", index=False)
        some_table(1, 900).to_excel(book, sheet_name="old", index=False)
        book.sheets["old"].sheet_state = "hidden"
    (path := tmp_path / name).write_bytes(raw.getvalue())
    assert rows_of_items(path) == ROWS
    assert "Read the hidden sheet 'old'." in Transactions(path, sheet="old").notes


def test_large_ids_beside_a_null_stay_apart(tmp_path):
    ids = [2**60 + k for k, basket in enumerate(BASKETS) for _ in basket]
    items = [item for basket in BASKETS for item in basket]
    table = pa.table({"order": [*ids, None], "product": [*items, "figs"]})
    pq.write_table(table, tmp_path / "data.parquet")
    assert rows_of_items(tmp_path / "data.parquet") == SETS


def test_a_folder_of_parquet_files(tmp_path):
    TABLE.to_parquet(tmp_path / "data.parquet", partition_cols=["town"], index=False)
    (tmp_path / "data.parquet" / "_SUCCESS").touch()
    read = rows_of_items(tmp_path / "data.parquet")
    assert sorted(map(sorted, read)) == sorted(map(sorted, ROWS))
