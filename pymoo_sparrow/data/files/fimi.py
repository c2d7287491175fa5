"""Baskets of whole numbers: FIMI, and SPMF with its item names and utilities."""

import re
from functools import cache
from typing import IO, Any

from pymoo_sparrow.data.files.source import Source

_LINE = re.compile(r"\d+( +\d+)*( *:[\d. -]+:[\d. -]+)?", re.ASCII)
_COMMENT = ("#", "%", "@")


def is_fimi(head: list[str]) -> bool:
    """Whole numbers, mostly without repeats in a line; a table of codes has many repeats."""
    lines = [s for line in head if (s := line.strip()) and not s.startswith(_COMMENT)]
    if not lines or not all(map(_LINE.fullmatch, lines)):
        return False
    baskets = [line.partition(":")[0].split() for line in lines]
    ragged = len(set(map(len, baskets))) > 1
    return ragged or all(len(set(basket)) == len(basket) for basket in baskets)


def read_fimi(file: IO[str]) -> Source:
    """A basket with utilities becomes a dict from item to utility."""
    baskets: list[Any] = []
    names: dict[int, str] = {}
    shared_int = cache(int)  # one object for each item, not for each occurrence
    for number, line in enumerate(file, 1):
        line = line.strip()
        try:
            if line.startswith("@ITEM="):
                _, item, name = line.split("=", 2)
                names[int(item)] = name
            elif line and not line.startswith(_COMMENT):
                listed, _, utilities = line.partition(":")
                items: list[Any] = list(map(shared_int, listed.split()))
                if names:
                    items = [names.get(item, item) for item in items]
                if utilities:
                    basket = dict.fromkeys(items, 0.0)
                    for one, value in zip(items, utilities.partition(":")[2].split(), strict=True):
                        basket[one] += float(value)
                baskets.append(basket if utilities else items)
        except ValueError:
            raise ValueError(
                f"line {number} is not a FIMI or SPMF basket like those above it: {line!r:.60}"
            ) from None
    return Source(baskets, ["Read as FIMI/SPMF: a basket of item numbers on each line."])
