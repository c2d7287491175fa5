"""Numbers, dates and categories as people spell them. These work on a column's distinct values."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
from numpy.lib import NumpyVersion
from pandas.tseries.api import guess_datetime_format

from pymoo_sparrow._spelling import setting
from pymoo_sparrow.data.files.source import AmbiguousData

# Missing among numbers or dates. Among categories only "" and "?" are: "None" and "NA" are values.
GAPS = {"", "?", "-", "--", ".", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "<na>"}
GAPS |= {"\N{EN DASH}", "\N{EM DASH}", "#div/0!", "#value!", "missing", "unknown"}

#: With no more numbers than this in a column, a word among them is a value like the others.
FEW_NUMBERS = 10
#: A float holds every whole number up to this.
EXACT_IN_FLOAT = 2**53
#: Keywords for `read_csv`. Before pandas 3.1, its default parser could miss a float's last digit.
EXACT_FLOATS: dict[str, Any] = (
    {"float_precision": "round_trip"} if NumpyVersion(pd.__version__) < "3.1.0" else {}
)

_DECORATION = re.compile(r"[\s$€£¥%'\N{RIGHT SINGLE QUOTATION MARK}]")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(inf|(([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+)(\{mark}\d*)?|\{mark}\d+)(e[-+]?\d+)?)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # East Asian full-width forms
_DIGITS = re.compile(r"[-+]?\d+")
_DATE = re.compile(r"\d{1,4}[-./ ]\w{1,9}\.?[-./ ]\d{1,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}")
_SPARE_FORMATS = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y")


def value_text(value: Any) -> str:
    """A cell as it reads in a label. A gap makes pandas turn 1 into 1.0; this turns it back."""
    if (
        isinstance(value, float | np.floating)
        and abs(float(value)) < EXACT_IN_FLOAT
        and value % 1 == 0
    ):
        return str(int(value))
    if isinstance(value, np.datetime64 | datetime):
        return str(pd.Timestamp(value)).removesuffix(" 00:00:00")
    return str(value).strip()


def is_gap(text: str) -> bool:
    return text.strip().lower() in GAPS


def is_whole(text: str) -> bool:
    return _DIGITS.fullmatch(text) is not None


def is_code(text: str) -> bool:
    """Digits with a leading zero, or more than a float holds, name something like a postcode."""
    text = text.strip()
    if not is_whole(text):
        return False
    return (text[0] == "0" and len(text) > 1) or abs(Decimal(text)) > EXACT_IN_FLOAT


def number(text: str, decimal: str) -> float | None:
    """The number that a cell spells, with or without thousands marks, a currency or a percent."""
    bare = _DECORATION.sub("", text.translate(_NARROW)).replace("\N{MINUS SIGN}", "-")
    if bare.startswith("(") and bare.endswith(")"):  # an accountant's negative
        bare = "-" + bare[1:-1]
    if not _NUMBER[decimal].fullmatch(bare) or re.search(r"\d\s+(?!\d{3}\b)\d", text):
        return None
    return float(bare.replace("," if decimal == "." else ".", "").replace(",", "."))


def decimal_mark(cells: Sequence[str], sep: str) -> str:
    """The mark that the cells' numbers use. "1,234" alone could be either, as could "1.234;"."""
    votes: Counter[str] = Counter()
    doubtful = ""
    for cell in cells:
        point, comma = number(cell, "."), number(cell, ",")
        if (point is None) != (comma is None):
            votes["." if comma is None else ","] += 1
        elif point != comma and ("," in cell or sep == ";"):
            doubtful = cell
    if doubtful and not votes and sep != ",":
        raise AmbiguousData(
            f"{doubtful!r} could have a decimal mark or a thousands mark: "
            f"name the decimal one, with {setting('decimal', ',')} or {setting('decimal', '.')}"
        )
    return "," if votes[","] > votes["."] else "."


def as_numbers(texts: Sequence[str], decimal: str) -> np.ndarray | None:
    """The texts as numbers (NaN for gaps), or None unless that is what they all are."""
    values = np.full(len(texts), np.nan)
    for k, text in enumerate(texts):
        if not is_gap(text):
            value = number(text, decimal)
            if value is None or is_code(text):
                return None
            values[k] = value
    words = {text.strip().lower() for text in texts} & {"none", "unknown"}
    n_numbers = np.count_nonzero(~np.isnan(values))
    return values if n_numbers > (FEW_NUMBERS if words else 0) else None


def _date_formats(text: str) -> list[str]:
    """The formats that a date could be in."""
    if re.match(r"\d{4}-\d\d-\d\d", text):
        return ["ISO8601"]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        guesses = [guess_datetime_format(text, dayfirst=first) for first in (False, True)]
    formats = [form for form in guesses if form and not re.match(r"%Y.%d", form)]
    return list(dict.fromkeys(formats)) or list(_SPARE_FORMATS)


def looks_like_date(text: str) -> bool:
    return _DATE.match(text) is not None


def as_dates(texts: Sequence[str], form: str) -> np.ndarray:
    """NaT for a text that is not in this format."""
    cells = pd.Series([None if is_gap(text) else text for text in texts], dtype=object)
    dates = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
    return dates.dt.tz_localize(None).to_numpy()


def date_formats(texts: Sequence[str], known: str | None = None) -> dict[str, np.ndarray]:
    """The formats that read the most of these texts, each with its dates. `known` comes first."""
    readings = {known: as_dates(texts, known)} if known else {}
    for form in _date_formats(next(filter(looks_like_date, texts), "")):
        if form not in readings:
            readings[form] = as_dates(texts, form)
    unread = {form: np.isnat(dates).sum() for form, dates in readings.items()}
    return {form: readings[form] for form in readings if unread[form] == min(unread.values())}


def settle_date_format(
    name: str, readings: dict[str, np.ndarray], dayfirst: bool | None, known: str | None = None
) -> str:
    """One of several formats that fit equally well. Where they disagree, it is never a guess."""
    by_order = {form.startswith("%d"): form for form in reversed(readings)}
    if dayfirst in by_order:
        return by_order[dayfirst]
    if known in readings:
        return known
    first, last = (readings[by_order[order]] for order in (min(by_order), max(by_order)))
    if len(doubtful := np.flatnonzero(first.view(np.int64) != last.view(np.int64))):
        example = pd.Timestamp(first[doubtful[0]]).strftime(by_order[False])
        raise AmbiguousData(
            f"in column {name!r}, dates like {example!r} could be day-first or month-first: "
            f"say which with {setting('dayfirst', True)} or {setting('dayfirst', False)}"
        )
    return next(iter(readings))


def spelling_key(text: str) -> str:
    """Equal for texts that differ in case, form or a full stop. Codes ("Aa", "AA") stay apart."""
    plain = text if text.isascii() else normalize("NFC", text).translate(_NARROW)
    folded = " ".join(plain.split()).casefold()
    folded = folded[:-1] if folded[-1:] == "." and folded[-4:-1].isalpha() else folded
    return folded if len(text) > 2 or folded == "no" else text


def common_spellings(texts: Sequence[str], counts: Sequence[int]) -> list[str]:
    """Each text in the spelling that is commonest for it."""
    usual = {spelling_key(text): text for _, text in sorted(zip(counts, texts, strict=True))}
    return [usual[spelling_key(text)] for text in texts]
