"""Files as people save them."""

import bz2
import gzip
import io
import lzma
import re
import zipfile

import numpy as np
import pandas as pd
import pytest

from pymoo_sparrow import AmbiguousData, Transactions, mine_rules, score_rules
from pymoo_sparrow.data.files import read_file
from pymoo_sparrow.data.files.delimited import tables
from pymoo_sparrow.options.data import Reading
from tests.plain import pairs

RNG = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "size": RNG.uniform(100, 4000, 60).round(2),
        "colour": RNG.choice(["red", "None", "NA", "dark blue"], 60),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(RNG.integers(0, 300, 60), "D"),
        "paid": RNG.random(60) < 0.5,
        "postcode": RNG.choice(["01234", "02139", "90210"], 60),
    }
)
TABLE.loc[7, "size"] = np.nan
CSV = TABLE.to_csv(index=False)


def contents(data, **options):
    read = Transactions(data, recipe="analyst", **options)
    return read.n_rows, {item: read.rows([item]).tolist() for item in read.items}


def saved(tmp_path, content, name="data.csv"):
    path = tmp_path / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(content):
    with zipfile.ZipFile(raw := io.BytesIO(), "w") as archive:
        archive.writestr("data.csv", content)
    return raw.getvalue()


VARIANTS = {
    "plain.csv": CSV,
    "tabs.tsv": TABLE.to_csv(index=False, sep="\t"),
    "decimal commas.csv": TABLE.to_csv(index=False, sep=";", decimal=","),
    "hint.csv": "sep=|\n" + TABLE.to_csv(index=False, sep="|"),
    "mark.csv": "\ufeff" + CSV.replace("\n", "\r\n"),
    "title.csv": "Sales report\nExported 2024\n\n" + CSV,
    "padded title.csv": "Sales report,,,,\n,,,,\n" + CSV,
    "empty rows.csv": "\n" + CSV.replace("\n", "\n\n,,,,\n", 3) + "\n\n",
    "spaces.csv": CSV.replace(",", " , "),
    "index.csv": TABLE.to_csv(),
    "question mark.csv": TABLE.to_csv(index=False, na_rep="?"),
    "not available.csv": TABLE.to_csv(index=False, na_rep="N/A"),
    "day first.csv": TABLE.to_csv(index=False, date_format="%d/%m/%Y"),
    "month first.csv": TABLE.to_csv(index=False, date_format="%m/%d/%Y"),
    "month name.csv": TABLE.to_csv(index=False, date_format="%d %b %Y"),
    "money.csv": TABLE.to_csv(index=False, float_format="${:,.2f}".format),
    "case.csv": CSV.replace("red", "RED", 2).replace("True", "TRUE"),
    "full stop.csv": CSV.replace("red", "red.", 1),
    "units.csv": CSV.replace("\n", "\nkg,,date,,\n", 1),
    "stray word.csv": TABLE.to_csv(index=False, na_rep="about 5"),
    "total.csv": CSV + "Total,,,,\n",
    "header twice.csv": CSV + CSV.splitlines()[0] + "\n",
    "trailing separator.csv": CSV.replace("\n", ",\n"),
    "data.csv.gz": gzip.compress(CSV.encode()),
    "data.csv.bz2": bz2.compress(CSV.encode()),
    "data.csv.xz": lzma.compress(CSV.encode()),
    "data.zip": zipped(CSV),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_variant_gives_the_clean_tables_items(tmp_path, name):
    assert contents(saved(tmp_path, VARIANTS[name], name)) == contents(TABLE)


def test_none_and_na_are_values_and_a_postcode_is_no_quantity():
    assert {"colour=None", "colour=NA", "postcode=01234"} <= set(contents(io.StringIO(CSV))[1])
    codes = pd.DataFrame({"zip": 10_000 + np.arange(300) % 30, "n": np.arange(300) % 7})
    assert "zip=10029" in contents(codes)[1]


def test_one_word_does_not_turn_a_few_numbers_into_text():
    text = "n,m\nabout 3,x\n" + "".join(f"{k % 15},{'xy'[k % 2]}\n" for k in range(90))
    assert "n <= 2" in contents(io.StringIO(text))[1]


def test_other_formats_and_dtypes(tmp_path):
    TABLE.to_parquet(tmp_path / "data.parquet")
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        pd.DataFrame({"read me": ["x"]}).to_excel(book, sheet_name="notes")
        TABLE.to_excel(book, sheet_name="sales", index=False, startrow=2, startcol=1)
    forms = [tmp_path / "data.parquet", tmp_path / "data.xlsx", io.BytesIO(CSV.encode())]
    forms += [
        TABLE.convert_dtypes(),
        TABLE.convert_dtypes(dtype_backend="pyarrow"),
        TABLE.astype(object),
    ]
    for form in forms:
        assert contents(form) == contents(TABLE)


def test_a_file_without_a_header(tmp_path):
    named = TABLE.set_axis([f"c{k}" for k in range(1, 6)], axis=1)
    assert contents(saved(tmp_path, TABLE.to_csv(index=False, header=False))) == contents(named)


ARFF = "% c\n@RELATION r\n@attribute 'a b' {x, 'y z'} % c\n@attribute n numeric\n@data\n"
KEEL = "@relation r\n@attribute 'a b' {x, 'y z'}\n@attribute n integer [0, 9]\n@inputs n\n@data\n"


@pytest.mark.parametrize(
    "text",
    [ARFF + "x,1\n'y z',?\n", KEEL + "x, 1\n'y z', <null>\n", ARFF + "{1 1}\n{0 'y z', 1 ?}\n"],
)
def test_arff_and_keel(tmp_path, text):
    assert contents(saved(tmp_path, text, "d.dat")) == (
        2,
        {"a b=x": [0], "a b=y z": [1], "n=1": [0]},
    )


BASKETS = (4, {"bun": [0, 3], "jam": [0, 1], "tea": [0, 1, 2]})
SHAPES = {
    "ragged": "tea,jam,bun\ntea,jam\n\ntea\nbun\n",
    "padded": "tea,jam,bun\ntea,jam,\ntea,,\nbun,,\n",
    "semicolons": "tea; jam; bun\ntea; jam\nTea\nbun\n",
    "numbered header": "Item 1,Item 2,Item 3\ntea,jam,bun\ntea,jam,\ntea,,\nbun,,\n",
    "one-hot": "tea,jam,bun\n1,1,1\n1,1,0\n1,0,0\n0,0,1\n",
    "quantities": "order,tea,jam,bun\n1,2,1,1\n2,1,1,0\n3,1,0,0\n4,0,0,1\n",
    "long": "order,item\n1,tea\n1,jam\n1,bun\n2,tea\n2,jam\n3,tea\n4,bun\n",
    "lists": 'id,items\n1,"tea,jam,bun"\n2,"tea, jam"\n3,tea\n4,bun\n',
    "spmf": "@CONVERTED_FROM_TEXT\n@ITEM=1=tea\n@ITEM=2=jam\n@ITEM=3=bun\n1 2 3\n1 2\n1\n3\n",
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_of_baskets(tmp_path, shape):
    assert contents(saved(tmp_path, SHAPES[shape])) == BASKETS


def test_long_form_with_several_id_columns_is_asked_about(tmp_path):
    lines = "".join(f"{k // 4},{k // 2 % 2},i{k % 3}\n" for k in range(120))
    path = saved(tmp_path, "Member,Day,Product\n" + lines)
    with pytest.raises(AmbiguousData, match="id='Member', item='Product'; or say shape='table'"):
        contents(path)
    assert contents(path, id=["member", "day"], item="product")[0] == 60
    assert contents(path, shape="table")[0] == 120


@pytest.mark.parametrize(
    ("content", "message", "option"),
    [
        ("a,b\ncafé,1\nthé,2\n".encode("cp1252"), "encoding=", {"encoding": "cp1252"}),
        ("a,b\ncafé,1\nthé,2\n".encode("utf-16"), "encoding=", {"encoding": "utf-16"}),
        ("d,n\n01/02/2024,1\n03/04/2024,2\n", "dayfirst=", {"dayfirst": True}),
        ("a;n\nx;1,234\ny;987\n", "decimal=", {"decimal": "."}),
        ("a;n\nx;1.234\ny;987\n", "decimal=", {"decimal": ","}),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(tmp_path, content, message, option):
    with pytest.raises(ValueError, match=message):
        contents(saved(tmp_path, content))
    assert contents(saved(tmp_path, content), **option)[0] == 2


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "d.csv", "empty"),
        (CSV + "1,red,2024-01-01,True,01234,extra\n", "d.csv", "row 61 has more than"),
        (CSV + '1,"red\n', "d.csv", "quotation mark on line 62"),
        (gzip.compress(CSV.encode())[:-30], "d.csv.gz", "damaged or cut short"),
        ("not a workbook", "d.xlsx", "not a readable spreadsheet"),
        ("[]", "d.json", "not read as data"),
        ("x" * 2**23, "d.csv", "line 1 is longer than"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_bad_files_get_a_clear_error(tmp_path, content, name, message):
    with pytest.raises(ValueError, match=message):
        contents(saved(tmp_path, content, name))


def test_useless_columns_are_left_out_and_listed():
    extra = {"user_id": range(500, 560), "note": [f"text {k}" for k in range(60)], "same": "x"}
    extra |= {"colour_number": pd.factorize(TABLE["colour"])[0], "weight": TABLE["size"] * 2.2}
    data = Transactions(TABLE.assign(**extra), recipe="analyst")
    assert data.column_names == tuple(TABLE.columns)
    assert all(name in " ".join(data.notes) for name in extra)
    assert (
        "weight"
        in Transactions(TABLE.assign(**extra), recipe="analyst", keep="weight").column_names
    )


# Small inputs that break other tools: the file, a rule, and its support, confidence and lift.
CASES = [
    ("tea,jam,bun\ntea,jam,\ntea,,\n", "tea", "jam", (2 / 3, 2 / 3, 1)),
    ("tea,tea,jam\ntea\njam\n", "tea", "jam", (1 / 3, 1 / 2, 3 / 4)),
    ("tea,jam\n2,1\n1,0\n0,1\n", "tea", "jam", (1 / 3, 1 / 2, 3 / 4)),
    (
        "baker's rye,jam\n\"salt, coarse\",jam\nbaker's rye,jam\n",
        "salt, coarse",
        "jam",
        (1 / 3, 1, 1),
    ),
    ("order,item\n1,café\n1,crème\n2,café\n", "crème", "café", (1 / 2, 1, 1)),
    ("701 905\n701 905\n905\n", 701, 905, (2 / 3, 1, 1)),
    ("v,c\n1,a\n2,a\n,a\n9,b\n", "v <= 2", "c=a", (1 / 2, 1, 3 / 2)),
]


@pytest.mark.parametrize(("text", "left", "right", "expected"), CASES)
def test_small_inputs_have_their_right_answers(tmp_path, text, left, right, expected):
    path = saved(tmp_path, text)
    rule = score_rules([({left}, {right})], path).iloc[0]
    assert (rule["support"], rule["confidence"], rule["lift"]) == pytest.approx(expected)
    assert left == "v <= 2" or {left, right} <= set(Transactions(path).items)


def test_a_missing_number_matches_no_learned_interval(tmp_path):
    rules = mine_rules(saved(tmp_path, "v,c\n1,a\n2,a\n,a\n9,b\n"), alpha=None, min_count=1)
    assert pairs(rules) == [({"v <= 2"}, {"c=a"}), ({"v > 2"}, {"c=b"})]
    assert rules["support"].tolist() == [1 / 2, 1 / 4]


def test_integer_ids_stay_integers_in_a_sparse_frame():
    frame = pd.DataFrame({701: [1, 1, 0], 905: [1, 1, 1]}).astype(pd.SparseDtype(int, 0))
    rules = mine_rules(frame, alpha=None)
    assert pairs(rules) == [({701}, {905})] and type(next(iter(rules["antecedents"][0]))) is int


REAL = {
    "Groceries_dataset.csv": (14_963, {"id": ["Member_number", "Date"], "item": "itemDescription"}),
    "online-retail.csv.gz": (20_728, {"id": "InvoiceNo", "item": "Description"}),
    "online-retail-2010-12-01.csv": (136, {"id": "InvoiceNo", "item": "Description"}),
    **{
        name: (n_rows, {})
        for name, n_rows in {
            "T10I4D100K.dat": 100_000, "adult.data": 32_561, "bank.csv": 4521, "chess.dat": 3196,
            "foodmart_utility.txt": 4141, "groceries.csv": 9835, "keel-saheart.dat": 462,
            "mushroom.dat": 8124, "mushrooms.csv": 8124, "retail.dat": 88_162, "sonar.csv": 208,
            "supermarket.arff": 4627, "titanic.csv": 891, "weather.numeric.arff": 14,
            "winequality-red.csv": 1599, "wisc_bc_data.csv": 569,
        }.items()
    },
}  # fmt: skip


@pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
@pytest.mark.parametrize("name", REAL)
def test_every_real_file_is_mined_and_scores_the_same_again(shared, name):
    (n_rows, options), path = REAL[name], shared / "data" / "real" / name
    rules = mine_rules(path, max_work=0.3, **options)
    assert re.match(f"{n_rows:,} ", rules.attrs["notes"][0])
    assert rules.empty == name.startswith(("Groceries_", "foodmart", "weather"))
    pd.testing.assert_frame_equal(score_rules(rules, path, **options), rules)


def test_a_file_reads_alike_in_chunks_of_any_size(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"n": rng.integers(9, size=900), "word": rng.integers(300, size=900)})
    table = table.assign(word="w" + table["word"].astype(str), late=["1.10"] * 899 + ["beta"])
    table.mask(rng.random(table.shape) < 0.02).to_csv(path := tmp_path / "t.csv", index=False)
    whole = read_file(path, Reading()).content
    monkeypatch.setattr(tables, "_CHUNK_CELLS", 1)
    monkeypatch.setattr(tables, "_FEWEST_CHUNK_ROWS", 70)
    pd.testing.assert_frame_equal(read_file(path, Reading()).content, whole)
    assert whole["word"].nunique() > 200
