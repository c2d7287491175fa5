"""Invented baskets and tables, and the ways in which people lay them out and save them."""

import csv
import io
import re
from ast import literal_eval
from typing import NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow import Transactions

GOODS = ["basil", "black beans", "cocoa", "figs", "flour", "green tea", "leeks", "lemons"]
GOODS += ["mint", "plums", "sea salt", "yeast"]


def some_baskets(seed=0, n=160, goods=GOODS):
    """The first three goods each bring another along. No basket is empty, nor in order."""
    rng = np.random.default_rng(seed)
    held = rng.random((n, len(goods))) < rng.uniform(1, 3, len(goods)) / max(len(goods), 12)
    held[:, -3:] |= held[:, :3] & (rng.random((n, 3)) < 0.85)
    held[np.arange(n), np.arange(n) % len(goods)] |= ~held.any(axis=1) | (np.arange(n) < len(goods))
    return [
        [goods[k] for k in rng.permutation(np.flatnonzero(row))] for row in rng.permutation(held)
    ]


def some_table(seed=0, n=300):
    rng = np.random.default_rng(seed)
    tier = rng.choice(["gold", "silver", "bronze"], n)
    return pd.DataFrame(
        {
            "town": rng.choice(["Leeds", "York", "Hull", "Bath"], n),
            "tier": tier,
            "visits": rng.integers(1, 9, n),
            "stayed": np.where(rng.random(n) < np.where(tier == "gold", 0.9, 0.4), "yes", "no"),
        }
    )


class Sheet(NamedTuple):
    header: list | None
    rows: list

    @classmethod
    def of(cls, frame):
        return cls(list(frame.columns), frame.to_numpy().tolist())

    def headless(self):
        return Sheet(None, self.rows)

    def after(self, name, cells):
        rows = [[cell, *row] for cell, row in zip(cells, self.rows, strict=False)]
        return Sheet(self.header and [name, *self.header], rows)

    def before(self, name, cells):
        rows = [[*row, cell] for cell, row in zip(cells, self.rows, strict=False)]
        return Sheet(self.header and [*self.header, name], rows)

    def under(self, *rows):
        """With further rows of the header."""
        return Sheet(self.header, [*rows, *self.rows])

    def text(self, sep=",", **dialect):
        writer = csv.writer(file := io.StringIO(), delimiter=sep, lineterminator="\n", **dialect)
        writer.writerows([self.header] * bool(self.header) + self.rows)
        return file.getvalue()


def ragged(baskets):
    return Sheet(None, baskets)


def padded(baskets, padding="", heading="Item {}", start=1):
    width = max(map(len, baskets))
    header = [heading.format(k + start) for k in range(width)]
    return Sheet(header, [basket + [padding] * (width - len(basket)) for basket in baskets])


def flags(baskets, yes=(1,), no=(0,)):
    """Each cell takes the next of its spellings."""
    items = sorted({item for basket in baskets for item in basket})
    rows = [
        [(own := yes if item in basket else no)[(k + j) % len(own)] for j, item in enumerate(items)]
        for k, basket in enumerate(baskets)
    ]
    return Sheet(items, rows)


def in_a_cell(baskets, spell=",".join, heading="goods"):
    return Sheet([heading], [[spell(basket)] for basket in baskets])


def lines(baskets, **columns):
    """The long shape. A column is a function of the basket's number, the line's, and the item."""
    cells = [(k, j, item) for k, basket in enumerate(baskets) for j, item in enumerate(basket)]
    return Sheet(list(columns), [[spell(*line) for spell in columns.values()] for line in cells])


def rows_of_items(data, **options):
    """Each row's items as text."""
    read = Transactions(data, recipe="analyst", **options)
    rows = [set() for _ in range(read.n_rows)]
    for item in read.items:
        for row in read.rows([item]):
            rows[row].add(str(item))
    return rows


def suggested(error):
    """The options that a question offers first, as one would paste them."""
    found = re.search(r"as in id=(.+?), item=('[^']*')", str(error))
    return {"id": literal_eval(found[1]), "item": literal_eval(found[2])}
