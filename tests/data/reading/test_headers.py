"""What stands above a table's rows, and quotation marks among them."""

import io

import pytest

from pymoo_sparrow import Transactions
from tests.data.reading.spellings import (
    Sheet,
    flags,
    ragged,
    rows_of_items,
    some_baskets,
    some_table,
)

TABLE, BASKETS = some_table(), some_baskets()
SHEET = Sheet.of(TABLE)
QUESTIONS = ["Where do you live?", "Which tier are you in?", "How many visits?", "Did you stay?"]
IN_WORDS = TABLE.assign(visits=TABLE["visits"].map(lambda n: "few" if n < 4 else "many"))
NARROW = TABLE.drop(columns="town")


def read(text):
    return rows_of_items(io.StringIO(text))


TABLES = {
    "title with commas": ("Stays by town, tier and visits, last year\n" + SHEET.text(), TABLE),
    "title and gap": ("Stays by town, tier and visits, last year\n\n" + SHEET.text(), TABLE),
    "title as wide": ("Stays by town, tier, visits, last year\n" + SHEET.text(), TABLE),
    "title on few columns": ("Stays, last year\n" + Sheet.of(NARROW).text(), NARROW),
    "comment": ("# columns: town, tier, visits, stayed\n" + SHEET.text(), TABLE),
    "fence": (f"```csv\n{SHEET.text()}```\n", TABLE),
    "questions": (Sheet.of(IN_WORDS).under(QUESTIONS).text(), IN_WORDS),
    "each line in one cell": (ragged([[line] for line in SHEET.text().splitlines()]).text(), TABLE),
    "header again": (Sheet.of(IN_WORDS[:99]).text() + Sheet.of(IN_WORDS[99:]).text(), IN_WORDS),
    "no units": (SHEET.under(["", "", "-", ""]).text(), TABLE),
    "a rule": (SHEET.under(["---"] * 4).text("|"), TABLE),
    "questions and a spare column": (SHEET.under(QUESTIONS).before("", [""] * 301).text(), TABLE),
    "survey": (
        SHEET.under(QUESTIONS, [f'{{"ImportId":"QID{k}"}}' for k in range(4)]).text(),
        TABLE,
    ),
    "Orange": (
        SHEET.under(["discrete", "discrete", "continuous", "discrete"], [""] * 3 + ["class"]).text(
            "\t"
        ),
        TABLE,
    ),
}


@pytest.mark.parametrize("name", TABLES)
def test_the_header_is_found(name):
    text, table = TABLES[name]
    assert read(text) == rows_of_items(table)


@pytest.mark.parametrize(
    "text",
    [
        "// one basket a line\n" + ragged(BASKETS).text(),
        f"```csv\n{ragged(BASKETS).text()}```\n",
        flags(BASKETS).under(["d"] * 12, [""] * 12).text("\t"),
    ],
    ids=["comment", "fence", "Orange"],
)
def test_what_stands_above_baskets_is_no_basket(text):
    assert read(text) == list(map(set, BASKETS))


def test_years_above_quantities_are_headings():
    sheet = flags(BASKETS, yes=(300, 2, 41))._replace(header=list(range(1990, 2002)))
    assert Transactions(io.StringIO(sheet.text())).items == tuple(map(str, sheet.header))


def test_repeated_headings_are_told_apart():
    text = SHEET._replace(header=["answer", "answer", "visits", "stayed"]).text()
    renamed = TABLE.rename(columns={"town": "answer", "tier": "answer (2)"})
    assert read(text) == rows_of_items(renamed)
    assert "Told repeated headings apart: answer (2)." in Transactions(io.StringIO(text)).notes


@pytest.mark.parametrize(
    ("first", "second", "place"), [('"big', 'small"', -1), ('"', '"', 0), ('"never closed', "", 1)]
)
def test_a_stray_quotation_mark_is_named_by_its_line(first, second, place):
    rows = [line.split(",") for line in SHEET.before("note", ["ok"] * 300).text().splitlines()]
    rows[41][place], rows[241][place] = first, second
    with pytest.raises(ValueError, match="a quotation mark on line 42 "):
        read("\n".join(map(",".join, rows)))


@pytest.mark.parametrize("row", [0, 299])
@pytest.mark.parametrize("cell", ["x" * 140_000, "Dear all,\nwell done.\nYours, Al", '12" pan'])
def test_a_long_or_quoted_cell_is_one_cell(cell, row):
    notes = [cell if k == row else "" for k in range(300)]
    read = Transactions(io.StringIO(SHEET.before("note", notes).text()))
    assert (read.n_rows, read.rows([f"note={cell}"]).tolist()) == (300, [row])
