"""Baskets of whole numbers: FIMI, and SPMF with its item names and utilities."""

import math
import re
from functools import cache
from typing import IO, Any

from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.source import Lines, Places, Profits, Source

_LINE = re.compile(r"\d++( ++\d++)*+( *+:[\d. -]++:[\d. -]++)?", re.ASCII)
_COMMENT = ("#", "%", "@")
# SPMF's files of other things than baskets, by their lines.
_OTHER_KINDS = {
    r"((<\d+> +)?(\d++(\[-?\d+\]|\([\d.]+\))? ++)++-1 ++)++-2( +SUtility:-?\d+)?": (
        "sequences (itemsets that end in -1, on lines that end in -2), whose order rules do not use"
    ),
    r"(\d++ *+\([\d.]++\) *+)++": "items with probabilities, like 1(0.5), which have no counts",
}


def _data_lines(head: list[str]) -> list[str]:
    return [s for line in head if (s := line.strip()) and not s.startswith(_COMMENT)]


def is_fimi(head: list[str]) -> bool:
    """Whole numbers, mostly without repeats in a line; a table of codes has many repeats."""
    if not (lines := _data_lines(head)):
        return head[0].startswith(("@CONVERTED_FROM", "@ITEM="))  # only the names so far
    if not all(map(_LINE.fullmatch, lines)):
        return any(all(re.fullmatch(kind, line) for line in lines) for kind in _OTHER_KINDS)
    if all(":" in line and " " not in line for line in lines):  # times of day
        return False
    baskets = [line.partition(":")[0].split() for line in lines]
    ragged = len(set(map(len, baskets))) > 1
    return ragged or all(len(set(basket)) == len(basket) for basket in baskets)


def _profits(items: list[Any], utilities: str) -> Profits:
    basket = Profits.fromkeys(items, 0.0)
    for item, text in zip(items, utilities.partition(":")[2].split(), strict=True):
        if not math.isfinite(value := float(text)):
            raise ValueError
        basket[item] += value
    return basket  # type: ignore[return-value]


def read_fimi(file: IO[str]) -> Source:
    baskets: list[Any] = Lines()
    names: dict[int, str] = {}
    shared_int = cache(int)  # one object for each item, not for each occurrence
    has_utilities, n_filled, rows = False, 0, []
    for number, line in enumerate(file, 1):
        line = line.strip()
        n_filled += bool(line)
        try:
            if line.startswith("@ITEM="):
                _, item, name = line.split("=", 2)
                names[int(item)] = name
            elif line and not line.startswith(_COMMENT):
                listed, _, utilities = line.partition(":")
                if "-" in listed:
                    raise ValueError
                items: list[Any] = list(map(shared_int, listed.split()))
                if names:
                    items = [names.get(item, item) for item in items]
                rows.append(n_filled - 1)
                has_utilities = has_utilities or bool(utilities)
                baskets.append(_profits(items, utilities) if utilities else items)
        except ValueError:
            raise ValueError(_why_no_basket(number, line)) from None
    told = "Read as FIMI/SPMF: a basket of item numbers on each line."
    if names or has_utilities:
        return Source(list(baskets), [told])
    return Source(baskets, [told], places=Places(" ", 0, rows if len(rows) < n_filled else None))


def _why_no_basket(number: int, line: str) -> str:
    for kind, what in _OTHER_KINDS.items():
        if re.fullmatch(kind, line):
            return f"it holds no baskets, but SPMF's {what}"
    return f"line {number:,} is not a FIMI or SPMF basket like those above it: {quoted(line)}"
