"""Random data in a random mix of spellings is read right or asked about, and never misread."""

import csv
import gzip
import json
import random
from functools import partial
from itertools import count

import pytest

from pymoo_sparrow import AmbiguousData
from tests.data.reading import spellings
from tests.data.reading.spellings import Sheet, rows_of_items, suggested

VOCABULARIES = [
    spellings.GOODS,
    ["Äpfel", "Brot", "Eier", "Käse", "Milch", "Möhren", "Nudeln", "Öl", "Reis", "Senf", "Tee"],
    list("米茶魚肉卵塩酒麺豆梨桃柿"),
    [f"{size} {kind}" for size in ("small", "big", "red") for kind in ("mug", "pen", "hat", "bag")],
    [f"SKU-{k * 37 % 1000:03}" for k in range(1, 40)],
]
TICKS = [([1], [0]), (["yes", "Yes"], ["no"]), ("Y", "N"), (["TRUE"], ["FALSE"]), ("x", [""])]
TICKS += [(["ja"], ["nein"]), ([1], [""]), ([1, 2, 5], [0]), ("✓", [""]), (["1.0"], ["0.0"])]
IN_A_CELL = [",".join, ", ".join, ";".join, "; ".join, "|".join, " | ".join, repr, json.dumps]
IN_A_CELL += [lambda basket: "{" + ",".join(basket) + "}"]
TITLES = ["", "", "", "Sales\n\n", "# exported on Monday, by hand\n", "Sales, all shops, May\n\n"]


def labels(rng, n):
    """A heading and cells that only name the rows."""
    name = rng.choice(["id", "Bon", "Ticket", "Nº", "注文"])
    return rng.choice(
        [
            ("", count()),
            (name, count(rng.choice([1, 1001, 536_365]))),
            (name, [f"R{k}" for k in rng.sample(range(1000, 9999), n)]),
        ]
    )


def wide(rng, baskets):
    layout = rng.choice([spellings.ragged, spellings.padded, spellings.flags, spellings.in_a_cell])
    if layout is spellings.padded:
        padding = rng.choice(["", "", "NA", "nan", "NULL", "-", "None"])
        sheet = layout(baskets, padding, rng.choice(["Item {}", "V{}", "Artikel{}", "{}"]))
    elif layout is spellings.in_a_cell:
        sheet = layout(baskets, rng.choice(IN_A_CELL), rng.choice(["items", "Waren", "購入品"]))
    else:
        sheet = layout(baskets, *rng.choice(TICKS) * (layout is spellings.flags))
    if layout is not spellings.flags and rng.random() < 0.3:
        sheet = sheet.headless()
    if rng.random() < 0.2:
        sheet = sheet.after("Anzahl", map(len, baskets))
    if rng.random() < 0.2:
        sheet = sheet.after("Datum", [f"2025-03-{1 + k // 20:02}" for k in range(len(baskets))])
    if rng.random() < 0.6:
        sheet = rng.choice([sheet.after, sheet.after, sheet.before])(*labels(rng, len(baskets)))
    return sheet


def long(rng, baskets):
    ids = [cell for cell, _ in zip(labels(rng, len(baskets))[1], baskets, strict=False)]
    names = rng.choice([("Bon", "Ware"), ("order", "product"), ("чек", "товар")])
    others = {
        "n": lambda k, j, x: 1 + (k * 5 + j) % 4,
        "pos": lambda k, j, x: j + 1,
        "Tag": lambda k, j, x: f"2025-03-{1 + k // 20:02}",
        "Preis": lambda k, j, x: f"{len(x) + ord(x[-1]) % 7}.99",
    }
    columns = [(names[0], lambda k, j, x: ids[k]), (names[1], lambda k, j, x: x)]
    columns += rng.sample(list(others.items()), rng.randrange(4))
    rng.shuffle(columns)
    sheet = spellings.lines(baskets, **dict(columns))
    return sheet.headless() if rng.random() < 0.2 else sheet


def saved(rng, sheet, folder):
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    is_one_column = max(map(len, sheet.rows)) == 1
    text = sheet.text("," if is_one_column else rng.choice(",,;\t|"), quoting=quoting)
    text = rng.choice(TITLES) + text + rng.choice(["", "\n\n"])
    raw = text.replace("\n", rng.choice(["\n", "\r\n"])).encode(rng.choice(["utf-8", "utf-8-sig"]))
    (path := folder / "data.csv").write_bytes(gzip.compress(raw) if rng.random() < 0.1 else raw)
    return path


def check_baskets(seed, folder):
    rng = random.Random(seed)
    baskets = spellings.some_baskets(seed, rng.choice([60, 150, 500]), rng.choice(VOCABULARIES))
    layout = rng.choice([wide, wide, wide, long])
    read = partial(rows_of_items, saved(rng, layout(rng, baskets), folder))
    try:
        found = read()
    except AmbiguousData as asked:
        assert layout is long
        found = read(**suggested(asked))
    assert found == list(map(set, baskets))


def check_table(seed, folder):
    rng = random.Random(seed)
    table = spellings.some_table(seed, rng.choice([40, 150, 500]))
    table = table[rng.sample(list(table.columns), rng.choice([3, 4]))]
    sheet = Sheet.of(table)
    if rng.random() < 0.3:
        sheet = sheet.under([f"What is your {name}?" for name in table])
    elif rng.random() < 0.5:
        sheet = sheet.after(*labels(rng, len(table)))
    assert rows_of_items(saved(rng, sheet, folder)) == rows_of_items(table)


@pytest.mark.parametrize("check", [check_baskets, check_table])
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_random_spellings(check, first, tmp_path):
    for seed in range(first, first + 50):
        check(seed, tmp_path)
