"""Columns in which a cell lists several items."""

import json
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files.cells import is_gap, number
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_baskets, from_pairs, respelled
from pymoo_sparrow.data.shapes.profiles import Profile, distinct_cells

#: Stands for the separator of cells that are lists themselves, or spell them in brackets.
BRACKETS = "[]"
_SEPARATORS: tuple[str, ...] = (
    "|",
    ";#",
    ";",
    "::",
    "\n",
    "\t",
    "\N{IDEOGRAPHIC COMMA}",
    "\N{FULLWIDTH COMMA}",
)
_SEPARATORS += ("\N{FULLWIDTH SEMICOLON}", "\N{ARABIC COMMA}", ",")
_IN_NAMES_TOO = (" - ", " / ", "/", "+", "&", " ")  # and so these need more proof
_COUNTED = re.compile(r"^\d+ ?[x\N{MULTIPLICATION SIGN}] | [x\N{MULTIPLICATION SIGN}] ?\d+$")
_BRACKETED = re.compile(
    r"(?:c|frozenset|set|list|array)?\(?(\[.*\]|\{.*\}|(?<=\().*(?=\)))\)?", re.DOTALL
)
_ELEMENT = re.compile(r"""'((?:[^'\\]|\\.)*+)'|"((?:[^"\\]|\\.)*+)"|([^,;\s](?:[^,;]*[^,;\s])?)""")
_DTYPE = re.compile(r",\s*dtype=[^,()]+\)$")  # in NumPy's spelling
_AMOUNT = re.compile(r"""("[^"]*+"|'[^']*+'): ?(\d+(?:\.\d+)?)(?=[,}]|$)""")  # in {"tea": 2}
_ELEMENT_AND_AMOUNT = re.compile(rf"(?:{_ELEMENT.pattern})(?:: ?[\d.]+)?")
_NUMBER = re.compile(r"\d+")
_GLANCE = 1000  # distinct cells
# The share of the parts that must move about, as items do and the parts of an address do not.
_MOBILE, _SURELY_MOBILE = 0.55, 0.9


@cache
def _outside_brackets(sep: str) -> re.Pattern[str]:
    return re.compile(rf"{re.escape(sep)}(?![^()\[\]]{{0,200}}+[)\]])")


def _unescaped(text: str) -> str:
    if "\\" in text:
        with suppress(ValueError):
            return json.loads('"' + text.replace("\\'", "'") + '"')
    return text


def parts_of(text: str, sep: str) -> list[str]:
    """A cell's items. "tea (black, loose)" is one."""
    if sep == BRACKETS:
        text = _DTYPE.sub(")", text)
        inside = match[1].strip("[]{}") if (match := _BRACKETED.fullmatch(text)) else text
        inside = _AMOUNT.sub(lambda pair: pair[1] if float(pair[2]) > 0 else "", inside)
        parts = [_unescaped(one[1] or one[2] or one[3] or "") for one in _ELEMENT.finditer(inside)]
        if len(parts) == 1 and re.fullmatch(r"[\d\s]+", inside):  # as NumPy prints them
            parts = inside.split()
    elif "(" in text or "[" in text:
        parts = _outside_brackets(sep).split(text)
    else:
        parts = text.split(sep)
    parts = list(filter(None, map(_bare, parts)))
    is_blank = parts == [text] and is_gap(text) and text.lower() != "none"
    return [] if is_blank else parts


def without_parts(text: str, sep: str, is_deleted: Callable[[str], bool]) -> str:
    """A cell without some of its items, and otherwise as it is written."""
    if sep == BRACKETS:
        inside = _BRACKETED.fullmatch(_DTYPE.sub(")", text))
        start, end = inside.span(1) if inside else (0, len(text))
        while start < end and text[start] in "[{" and text[end - 1] in "]}":
            start, end = start + 1, end - 1
        is_spaced = re.fullmatch(r"[\d\s]+", text[start:end])
        pattern = _NUMBER if is_spaced else _ELEMENT_AND_AMOUNT
        spans = [one.span() for one in pattern.finditer(text, start, end)]
    else:
        gaps = [one.span() for one in _outside_brackets(sep).finditer(text)]
        ends = [0, *chain.from_iterable(gaps), len(text)]
        pieces = [(a, text[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True)]
        spans = [
            (a + len(x) - len(x.lstrip()), a + len(x.rstrip())) for a, x in pieces if x.strip()
        ]
    wrapper = "{{{}}}" if sep == BRACKETS else "{}"
    kept = [
        text[a:b]
        for a, b in spans
        if not any(map(is_deleted, parts_of(wrapper.format(text[a:b]), sep)))
    ]
    between = text[spans[0][1] : spans[1][0]] if len(spans) > 1 else ""
    return text[: spans[0][0]] + between.join(kept) + text[spans[-1][1] :]


@lru_cache(maxsize=2**16)
def _bare(part: str) -> str:
    """Without quotation marks, or a count as in "2x tea"."""
    part = _COUNTED.sub("", part.strip())
    return part[1:-1].strip() if len(part) > 1 and part[0] == part[-1] in "'\"" else part


def _mobility(lists: list[list[str]]) -> float:
    """The share of the parts of longer lists that also stand alone, or at an end and elsewhere."""
    longer = [parts for parts in lists if len(parts) > 1]
    mobile = {parts[0] for parts in lists if len(parts) == 1}
    mobile |= {parts[0] for parts in longer} & {one for parts in longer for one in parts[1:]}
    mobile |= {parts[-1] for parts in longer} & {one for parts in longer for one in parts[:-1]}
    every = list(chain.from_iterable(longer))
    return sum(one in mobile for one in every) / len(every) if every else 0.0


def _splits_names(lists: list[list[str]]) -> bool:
    """Whether some part is always followed by one other, as "black" by "tea"."""
    parts, pairs = Counter(chain.from_iterable(lists)), Counter(chain(*map(pairwise, lists)))
    return any(count >= 5 and count == parts[first] for (first, _), count in pairs.items())


def _are_items(lists: list[list[str]], sep: str, is_alone: bool) -> bool:
    mobility, sizes = _mobility(lists), set(map(len, lists))
    n_longer = sum(len(parts) > 1 for parts in lists)
    if sep in _SEPARATORS:
        if is_alone:
            return mobility > _MOBILE or 3 * n_longer > len(lists)
        repeats = sum(len(set(parts)) < len(parts) for parts in lists)
        return (
            mobility > _MOBILE and n_longer >= max(3, 0.1 * len(lists)) and 3 * repeats < n_longer
        )
    parts = set(chain.from_iterable(lists))
    if is_alone and len(sizes) > 3 and all(map(str.isdecimal, parts)):
        return True
    if (
        mobility < (_MOBILE if is_alone else _SURELY_MOBILE)
        or max(sizes) < 3
        or _splits_names(lists)
    ):
        return False
    if is_alone:
        parts_recur = 4 * len(parts) < sum(map(len, lists))
        return (2 * n_longer > len(lists) and parts_recur) or len(lists) > 2 * len(parts)
    alone = {own[0] for own in lists if len(own) == 1}
    are_sets = all(len(set(own)) == len(own) for own in lists)
    return are_sets and len(lists) > 3 * len(parts) and 2 * len(alone) > len(parts)


def _are_bracketed(texts: list[str]) -> bool:
    """Not so ranges or points, which are always two numbers."""
    if sum(_BRACKETED.fullmatch(text) is not None for text in texts) < 0.9 * len(texts):
        return False
    lists = [parts_of(text, BRACKETS) for text in texts]
    if len(set(map(len, lists))) == 1 and not any(mark in "".join(texts) for mark in "'\""):
        return len(lists[0]) > 1 and all(number(one, ".") is None for one in lists[0])
    has_keys = any(re.search(r"""['"]\s*:""", _AMOUNT.sub("", text)) for text in texts)
    are_records = all(map(_AMOUNT.search, texts)) and len(set(map(tuple, lists))) == 1
    return not (has_keys or are_records)


def separator_of_items(column: Profile, is_alone: bool, insist: bool = False) -> str | None:
    """What stands between a column's items, if it lists any. `is_alone`: it has nothing beside."""
    if column.holds_lists:
        return BRACKETS
    if not (column.is_text or insist):
        return None
    texts = [text for text in column.texts[:_GLANCE] if not is_gap(text)]
    if texts and texts[0][-1] in ")]}" and _are_bracketed(texts):
        return BRACKETS
    everything = "".join(texts)
    present = [sep for sep in _SEPARATORS + _IN_NAMES_TOO if sep in everything]
    if not insist and present:
        numbers = (
            number(text, ".") is not None or number(text, ",") is not None for text in texts[:50]
        )
        present = [] if all(numbers) else present
    found: dict[str, int] = {}  # the right separator leaves the fewest distinct parts
    for sep in present:
        is_open = insist or ((is_alone or len(texts) > 20) and set(found).isdisjoint(_SEPARATORS))
        if (sep in _IN_NAMES_TOO and not is_open) or (sep == " " and found):
            break
        lists = [parts_of(text, sep) for text in texts]
        if insist or _are_items(lists, sep, is_alone):
            found[sep] = len(set(chain.from_iterable(lists)))
    return min(found, key=found.__getitem__, default="," if insist else None)


def from_lists(series: pd.Series, sep: str, prefix: str = "") -> ItemRows:
    """Each distinct text is split once."""
    try:
        codes, found = distinct_cells(series)
    except TypeError, NotImplementedError:
        codes, found = np.arange(len(series)), series.tolist()

    def items_in(cell: Any) -> Any:
        if isinstance(cell, str):
            return parts_of(cell.strip(), sep)
        if isinstance(cell, float) and cell.is_integer():
            return [str(int(cell))]
        return cell if types.is_list_like(cell) else [cell]

    try:
        rows = from_baskets([*map(items_in, found), []])
    except TypeError:
        raise ValueError(
            f"column {series.name!r} lists records, not items; name it in {setting('ignore')}"
        ) from None
    rows = _taken(rows, np.where(codes < 0, len(found), codes))
    if not any(map(types.is_list_like, found)):
        rows = respelled(rows, as_numbers=True)
    return rows._replace(items=[f"{prefix}{item}" for item in rows.items]) if prefix else rows


def _taken(rows: ItemRows, chosen: np.ndarray) -> ItemRows:
    entries = rows.matrix()[chosen].tocoo()
    return from_pairs(entries.row, entries.col, len(chosen), rows.items)
