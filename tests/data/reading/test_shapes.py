"""The same baskets, laid out in every way that people have them."""

import io
import json
from itertools import count, cycle, repeat

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import AmbiguousData, Transactions, mine_rules
from tests.data.reading.spellings import (
    GOODS,
    Sheet,
    flags,
    in_a_cell,
    lines,
    padded,
    ragged,
    rows_of_items,
    some_baskets,
    suggested,
)
from tests.plain import pairs

BASKETS = some_baskets()
EXPECTED = list(map(set, BASKETS))
IDS = range(5001, 9000)
CODES = [f"T{k}" for k in IDS]
DATES = [f"2025-06-{1 + k // 6:02}" for k in range(len(BASKETS))]
TOWNS = np.random.default_rng(1).choice(["Leeds", "York", "Hull"], len(BASKETS))


def read(sheet, **options):
    return rows_of_items(io.StringIO(sheet.text()), **options)


SHEETS = {
    "ragged": ragged(BASKETS),
    "index, no header": padded(BASKETS).headless().after("", count()),
    "index, numbered header": padded(BASKETS, heading="{}").after("0", count()),
    "index twice": padded(BASKETS, "", "{}", 0).after("Unnamed: 0", count()).after("", count()),
    "count of items": padded(BASKETS).after("Item(s)", map(len, BASKETS)),
    "unusual id": padded(BASKETS).after("Ticket", IDS),
    "id last": padded(BASKETS).before("TransactionID", IDS),
    "ragged with id": ragged(BASKETS).after("", IDS),
    "ragged with id and header": Sheet(["Items"], BASKETS).after("TID", CODES),
    "padded with NA": padded(BASKETS, "NA"),
    "padded with nan": padded(BASKETS, "nan").headless(),
    "quantities": flags(BASKETS, yes=(2, 1, 6, 3, 4)),
    "yes and no": flags(BASKETS, ["yes"], ["no"]),
    "Y and N": flags(BASKETS, "Y", "N"),
    "truth and digits": flags(BASKETS, [1, "TRUE"], [0, "FALSE"]),
    "ticks": flags(BASKETS, "x", [""]),
    "flags, unusual id": flags(BASKETS).after("Ticket", IDS),
    "flags, id last": flags(BASKETS).before("order_id", IDS),
    "flags, total": flags(BASKETS).before("Summe", map(len, BASKETS)),
    "commas": in_a_cell(BASKETS).headless(),
    "commas, header": in_a_cell(BASKETS),
    "commas, id, no header": in_a_cell(BASKETS).headless().after("", CODES),
    "commas, id last": in_a_cell(BASKETS, ", ".join).before("order_id", IDS),
    "commas, id, date": in_a_cell(BASKETS, ", ".join).after("day", DATES).after("order_id", IDS),
    "semicolons": in_a_cell(BASKETS, ";".join).after("order_id", IDS),
    "bars": in_a_cell(BASKETS, "|".join).after("order_id", IDS),
    "Python's lists": in_a_cell(BASKETS, repr),
    "Python's lists, index, id": in_a_cell(BASKETS, repr).after("order_id", IDS).after("", count()),
    "JSON": in_a_cell(BASKETS, json.dumps).after("order_id", IDS),
    "one heading over the slots": padded(BASKETS)._replace(
        header=["Items"] + [""] * (max(map(len, BASKETS)) - 1)
    ),
    "a list on each line": ragged([repr(basket).split(",") for basket in BASKETS]),
    "ids with colons": ragged([[f"T{k}: {one[0]}", *one[1:]] for k, one in enumerate(BASKETS)]),
    "dashes": in_a_cell(BASKETS, " - ".join).after("order_id", IDS),
    "SharePoint": in_a_cell(BASKETS, ";#".join).after("order_id", IDS),
    "counted": in_a_cell(BASKETS, lambda one: ", ".join(f"2x {x}" for x in one)).after("id", IDS),
    "amounts": in_a_cell(BASKETS, lambda one: json.dumps(dict.fromkeys(one, 2))).after("id", IDS),
    "coded answers": flags(BASKETS, ["1: Yes"], ["0: No"]),
    "mentions": flags(BASKETS, ["Mentioned"], ["Not mentioned"]),
    "a negative no": flags(BASKETS, [1], [-99]),
    "item first": lines(BASKETS, Artikel=lambda k, j, x: x, Beleg=lambda k, j, x: IDS[k]),
}


@pytest.mark.parametrize("name", SHEETS)
def test_a_layout_gives_the_baskets(name):
    assert read(SHEETS[name]) == EXPECTED


@pytest.mark.parametrize("has_id", [False, True])
def test_spaces_part_a_cells_items(tmp_path, has_id):
    baskets = [[item.replace(" ", "_") for item in basket] for basket in BASKETS]
    sheet = in_a_cell(baskets, " ".join)
    (path := tmp_path / "data.csv").write_text(
        (sheet.after("order_id", IDS) if has_id else sheet.headless()).text()
    )
    assert rows_of_items(path) == list(map(set, baskets))


def test_names_with_spaces_are_not_split(tmp_path):
    cells = [[name] for name in np.random.default_rng(0).choice(GOODS, 200).tolist()]
    (tmp_path / "data.csv").write_text(ragged(cells).text())
    assert rows_of_items(tmp_path / "data.csv") == list(map(set, cells))


@pytest.mark.parametrize("layout", [flags, padded, lambda b: in_a_cell(b, ";".join)])
def test_ordinary_columns_stand_beside_the_baskets(layout):
    expected = [{*basket, f"town={town}"} for basket, town in zip(BASKETS, TOWNS, strict=True)]
    assert read(layout(BASKETS).after("town", TOWNS)) == expected


def test_a_parquet_column_of_lists_stands_beside_others(tmp_path):
    pd.DataFrame({"town": TOWNS, "goods": BASKETS}).to_parquet(tmp_path / "data.parquet")
    assert rows_of_items(tmp_path / "data.parquet") == read(flags(BASKETS).after("town", TOWNS))


def test_one_negative_number_among_flags_is_named():
    sheet = flags(BASKETS)
    next(row for row in sheet.rows if row[0] == 0)[0] = -1
    assert read(sheet) == EXPECTED
    assert "'-1' in basil" in " ".join(Transactions(io.StringIO(sheet.text())).notes)


def test_balanced_answers_keep_both_values():
    answers = np.random.default_rng(0).choice(["yes", "no"], (200, 12))
    items = Transactions(pd.DataFrame(answers, columns=GOODS)).items
    assert set(items) == {f"{name}={answer}" for name in GOODS for answer in ("yes", "no")}


def test_the_order_of_the_columns_does_not_pick_a_rules_direction():
    frame = pd.DataFrame({"tea": [1] * 40 + [0] * 110, "jam": [0] * 5 + [1] * 40 + [0] * 105})
    expected = pairs(mine_rules([list(frame.columns[row > 0]) for row in frame.to_numpy()]))
    assert len(expected) == 1
    assert pairs(mine_rules(frame)) == pairs(mine_rules(frame.iloc[:, ::-1])) == expected


def basket(k, j, item):
    return IDS[k]


def goods(k, j, item):
    return item


def quantity(k, j, item):
    return 1 + (k * 7 + j) % 3


LONG = {
    ("Beleg", "Artikel"): lines(BASKETS, Beleg=basket, Artikel=goods, Menge=quantity),
    ("factura", "artículo"): lines(
        BASKETS, factura=basket, fecha=lambda k, j, x: DATES[k], artículo=goods, cantidad=quantity
    ),
    ("伝票番号", "商品名"): lines(BASKETS, 伝票番号=basket, 商品名=goods, 数量=quantity),
    ("ticket", "goods"): lines(BASKETS, ticket=basket, goods=goods, qty=quantity),
    ("c1", "c2"): lines(BASKETS, a=basket, b=goods, c=quantity).headless(),
    ("order_id", "product"): lines(
        BASKETS, order_id=basket, order_item_id=lambda k, j, x: j + 1, product=goods
    ),
    ("order", "product"): lines(
        BASKETS, customer=lambda k, j, x: f"C{k % 40:02}", order=basket, product=goods
    ),
}


@pytest.mark.parametrize("names", LONG, ids=str)
def test_the_long_shape_is_asked_about_with_options_that_work(names):
    with pytest.raises(AmbiguousData) as asked:
        read(LONG[names])
    assert tuple(suggested(asked.value).values()) == names
    assert read(LONG[names], **suggested(asked.value)) == EXPECTED
    assert len(read(LONG[names], shape="table")) == len(LONG[names].rows)


@pytest.mark.parametrize(
    "more",
    [
        {"tags": lambda k, j, x: ", ".join(["web", "gift", "rush"][k % 3 : 1 + k % 5])},
        {f"size {n}": lambda k, j, x, n=n: int((k + j) % 9 == n) for n in range(9)},
    ],
    ids=["a list", "flags"],
)
def test_lines_are_asked_about_whatever_stands_beside_them(more):
    with pytest.raises(AmbiguousData, match="id='Beleg', item='Artikel'"):
        read(lines(BASKETS, Beleg=basket, Artikel=goods, **more))


def test_lines_sorted_by_item_or_indexed_by_basket_or_named_by_their_time():
    frame = pd.DataFrame(lines(BASKETS, a=basket, b=goods).rows, columns=["Bon", "Ware"])
    times = pd.Timestamp("2025-01-01") + pd.to_timedelta(frame["Bon"] * 7, "min")
    for form in (frame.sort_values("Ware"), frame.set_index("Bon"), frame.assign(Bon=times)):
        assert sorted(map(sorted, rows_of_items(form))) == sorted(map(sorted, BASKETS))


def test_letters_beside_flags_are_values():
    assert {"side=N", "side=S"} <= set().union(*read(flags(BASKETS).before("side", cycle("NS"))))


def test_a_panel_is_a_table():
    rng = np.random.default_rng(0)
    index = pd.MultiIndex.from_product([GOODS, range(1990, 2020)], names=["crop", "year"])
    frame = pd.DataFrame({"harvest": rng.random(len(index))}, index).reset_index()
    assert Transactions(frame).column_names == ("crop", "year", "harvest")


SALES = [(k, item, 1) for k in range(100) for item in (["tea", "jam"] if k < 50 else ["bun"])]


@pytest.mark.parametrize(
    ("column", "undone", "options"),
    [
        ("Quantity", -1, {}),
        ("Quantity", -1, {"utility": "Quantity"}),
        ("Menge", -2, {}),
        ("Menge", "1-", {}),
        ("status", "Cancelled by customer", {}),
    ],
)
def test_returns_are_no_purchases_and_leave_no_empty_basket(column, undone, options):
    sold = [(k, item, "paid" if column == "status" else n) for k, item, n in SALES]
    returned = zip(range(100, 200), repeat("tea"), repeat(undone))
    frame = pd.DataFrame([*sold, *returned], columns=["invoice", "item", column])
    rules = mine_rules(frame, id="invoice", item="item", **options)
    notes = " ".join(rules.attrs["notes"])
    assert set(rules["lift"]) == {2} and notes.startswith("100 baskets")
    assert "Left out 100 line(s)" in notes and "Left out 100 basket(s)" in notes
    assert len(Transactions(frame, id="invoice", item="item", ignore=column)) == 200


@pytest.mark.parametrize(
    ("column", "usual", "odd", "n_left"),
    [
        ("storniert", "nein", "ja", 90),
        ("customer_type", "New", "Return", 100),
        ("amount", 5, -5, 90),
        ("amount", -5, 5, 100),
    ],
)
def test_what_counts_as_undone(column, usual, odd, n_left):
    frame = pd.DataFrame([(k, item, odd if k < 10 else usual) for k, item, _ in SALES])
    frame.columns = ["n", "item", column]
    assert len(Transactions(frame, id="n", item="item")) == n_left


def test_a_status_on_an_orders_first_line_is_the_whole_orders():
    frame = pd.DataFrame(SALES, columns=["n", "item", "qty"])
    frame["status"] = pd.Series(np.where(frame["n"] < 10, "refunded", "paid"))[
        ~frame["n"].duplicated()
    ]
    assert len(Transactions(frame, id="n", item="item")) == 90


def test_what_a_basket_gave_back_is_not_in_it():
    frame = pd.DataFrame([*SALES, (0, "tea", -1), (1, "tea", 2), (1, "tea", -1)])
    rows = rows_of_items(frame.set_axis(["n", "item", "qty"], axis=1), id="n", item="item")
    assert rows[:2] == [{"jam"}, {"jam", "tea"}]


def test_split_names_a_column_of_lists():
    cells = cycle(["red/blue", "blue", "green/red"])
    sheet = Sheet(["town"], [[town] for town in TOWNS]).before("colours", cells)
    assert read(sheet, split="colours")[0] == {f"town={TOWNS[0]}", "red", "blue"}


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("ragged", "Baskets: each line is a basket"),
        ("yes and no", "One-hot: each of basil, black beans, cocoa and 9 more is an item"),
        ("bars", "Baskets: each cell of goods lists items"),
        ("item first", "Long form: a basket for each Beleg, of Artikel."),
    ],
)
def test_the_first_notes_say_what_was_understood(name, shape):
    notes = Transactions(io.StringIO(SHEETS[name].text())).notes
    counts = pd.Series([item for basket in BASKETS for item in basket]).value_counts()
    commonest = f"{min(counts.index[counts == counts.max()])} ({counts.max() / 160:.0%})"
    assert notes[0].startswith(f"160 baskets, 12 items. The commonest: {commonest}")
    assert notes[1].startswith(shape)
