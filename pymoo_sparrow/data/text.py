"""Numbers, dates and categories as people spell them. These work on a column's distinct values."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import pandas as pd
from pandas.tseries.api import guess_datetime_format

from pymoo_sparrow.data.reading import AmbiguousData

# Missing among numbers or dates. Among categories only "" and "?" are: "None" and "NA" are values.
GAPS = {"", "?", "-", "--", ".", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n", "<na>"}
GAPS |= {"\N{EN DASH}", "\N{EM DASH}", "#div/0!", "#value!", "missing", "unknown"}

_DECORATION = re.compile(r"[\s$€£¥%'\N{RIGHT SINGLE QUOTATION MARK}]")
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(inf|(([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+)(\{mark}\d*)?|\{mark}\d+)(e[-+]?\d+)?)",
        re.IGNORECASE | re.ASCII,
    )
    for mark, group in (".,", ",.")
}
_NARROW = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # East Asian full-width forms
_LEADING_ZERO = re.compile(r"0\d+")
_DATE = re.compile(r"\d{1,4}[-./ ]\w{1,9}\.?[-./ ]\d{1,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}")
_SPARE_FORMATS = ("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%y")


def is_gap(text: str) -> bool:
    return text.strip().lower() in GAPS


def is_code(text: str) -> bool:
    """Digits with a leading zero, such as a postcode, name something; they are no quantity."""
    return _LEADING_ZERO.fullmatch(text.strip()) is not None


def number(text: str, decimal: str) -> float | None:
    """The number that a cell spells, with or without thousands marks, a currency or a percent."""
    bare = _DECORATION.sub("", text.translate(_NARROW)).replace("\N{MINUS SIGN}", "-")
    if bare.startswith("(") and bare.endswith(")"):  # an accountant's negative
        bare = "-" + bare[1:-1]
    if not _NUMBER[decimal].fullmatch(bare) or re.search(r"\d\s+(?!\d{3}\b)\d", text):
        return None
    return float(bare.replace("," if decimal == "." else ".", "").replace(",", "."))


def decimal_mark(cells: Sequence[str], comma_separated: bool) -> str:
    """The mark that the cells' numbers use. "1,234" alone could be either."""
    votes: Counter[str] = Counter()
    doubtful = ""
    for cell in cells:
        point, comma = number(cell, "."), number(cell, ",")
        if (point is None) != (comma is None):
            votes["." if comma is None else ","] += 1
        elif point != comma and "," in cell:
            doubtful = cell
    if doubtful and not votes and not comma_separated:
        raise AmbiguousData(
            f"{doubtful!r} could have a decimal comma or a thousands comma: "
            "say which with decimal=',' or decimal='.'"
        )
    return "," if votes[","] > votes["."] else "."


def as_numbers(texts: Sequence[str], decimal: str) -> np.ndarray | None:
    """The texts as numbers (NaN for gaps), or None unless that is what they all are."""
    values = np.full(len(texts), np.nan)
    for k, text in enumerate(texts):
        if not is_gap(text):
            value = number(text, decimal)
            # Past 2**53, distinct identifiers would become one number.
            if value is None or is_code(text) or (text.strip().isdigit() and value > 2**53):
                return None
            values[k] = value
    words = {text.strip().lower() for text in texts} & {"none", "unknown"}
    n_numbers = np.count_nonzero(~np.isnan(values))
    # Among a few numbers, as in "none, 1, 2", a word is a level like the others.
    return values if n_numbers > (10 if words else 0) else None


def as_dates(name: str, texts: Sequence[str], dayfirst: bool | None) -> np.ndarray | None:
    """The texts as dates (NaT for gaps), or None unless that is what they all are."""
    first = next((text for text in texts if not is_gap(text)), "")
    if not _DATE.match(first):
        return None
    cells = pd.Series([None if is_gap(text) else text for text in texts], dtype=object)
    if re.match(r"\d{4}-\d\d-\d\d", first):
        formats = ["ISO8601"]
    else:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            guesses = [guess_datetime_format(first, dayfirst=d) for d in (False, True)]
        formats = [form for form in guesses if form and not re.match(r"%Y.%d", form)]
        formats = list(dict.fromkeys(formats)) or list(_SPARE_FORMATS)
    readings = {}
    for form in formats:
        dates = pd.to_datetime(cells, format=form, errors="coerce", utc=True)
        if dates.count() == cells.count():
            readings[form.startswith("%d")] = dates.dt.tz_localize(None).to_numpy()
    if len(readings) == 2 and not np.array_equal(readings[True], readings[False], equal_nan=True):
        if dayfirst is None:
            raise AmbiguousData(
                f"in column {name!r}, dates like {first!r} could be day-first or month-first: "
                "say which with dayfirst=True or dayfirst=False"
            )
        return readings[dayfirst]
    return next(iter(readings.values()), None)


def spelling_key(text: str) -> str:
    """Equal for texts that differ only in case or form. Short codes ("Aa", "AA") stay apart."""
    folded = " ".join(normalize("NFC", text).translate(_NARROW).split()).casefold()
    return folded if len(text) > 2 or folded == "no" else text


def common_spellings(texts: Sequence[str], counts: Sequence[int]) -> list[str]:
    """Each text in the spelling that is commonest for it."""
    usual = {spelling_key(text): text for _, text in sorted(zip(counts, texts, strict=True))}
    return [usual[spelling_key(text)] for text in texts]
