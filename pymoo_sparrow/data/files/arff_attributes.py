"""What an ARFF file declares: its attributes, and how each one's values are read."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._text import quoted
from pymoo_sparrow.data.files.cells import as_dates

#: Text in either kind of quotation marks, in which a backslash escapes.
QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE | re.DOTALL)
_BETWEEN_COMMAS = re.compile(rf"{QUOTED}|[^,\s](?:[^,]*[^,\s])?")
_BETWEEN_SPACES = re.compile(rf"{QUOTED}|[^,\s]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_CODE = re.compile(r"-?(0|[1-9]\d{0,14})", re.ASCII)
# The fields of Java's SimpleDateFormat. Where a run of letters is not here, its first letter is.
_JAVA_FIELDS = {"yy": "%y", "y": "%Y", "MMMM": "%B", "MMM": "%b", "M": "%m", "d": "%d", "D": "%j"}
_JAVA_FIELDS |= {"EEEE": "%A", "E": "%a", "H": "%H", "h": "%I", "a": "%p", "m": "%M", "s": "%S"}
_JAVA_FIELDS |= {"S": "%f", "Z": "%z", "X": "%z", "z": "%Z"}


def unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def tokens_of(text: str, spaces_separate: bool) -> list[str]:
    """Weka ends a value at a space too, but KEEL and other writers leave spaces unquoted."""
    return (_BETWEEN_SPACES if spaces_separate else _BETWEEN_COMMAS).findall(text)


class Attribute(NamedTuple):
    name: str
    kind: str  # numeric, nominal, string or date
    values: tuple[str, ...] = ()  # a nominal's
    date_format: str = "ISO8601"

    @property
    def omitted(self) -> str:
        """What a sparse row leaves out: 0, which is the first of a nominal's several values."""
        if self.kind == "nominal" and len(self.values) > 1:
            return repr(self.values[0])
        return "0" if self.kind == "numeric" else "?"

    def read(self, tokens: Sequence[str]) -> tuple[Any, np.ndarray]:
        """The values of some distinct tokens, and which of those are not as declared."""
        texts = [None if token in ("?", "<null>") else unquoted(token) for token in tokens]
        values: Any = np.array(texts, object)
        if self.kind == "numeric":
            values = np.array([_number(text) for text in texts])
            texts = [None if text and text.lower() == "nan" else text for text in texts]
        elif self.kind == "date":
            values = as_dates([text or "" for text in texts], self.date_format)
        elif self.kind == "nominal":
            codes = pd.Index(self.values, object).get_indexer(values)
            are_codes = all(map(_CODE.fullmatch, self.values)) and "-0" not in self.values
            values = pd.Categorical.from_codes(
                codes, list(map(int, self.values) if are_codes else self.values)
            )
        return values, pd.isna(values) & np.array([text is not None for text in texts], bool)


def _number(text: str | None) -> float:
    try:
        return float(text or "nan")
    except ValueError:
        return np.nan


def _date_format(java: str) -> str:
    def field(run: re.Match[str]) -> str:
        if run[1] is None:
            return (run[0][1:-1] or "'" if run[0][0] == "'" else run[0]).replace("%", "%%")
        if (own := _JAVA_FIELDS.get(run[0], _JAVA_FIELDS.get(run[1]))) is None or own in seen:
            raise ValueError(
                f"the date format {quoted(java)} has a field {quoted(run[0])} that is not read"
            )
        seen.add(own)
        return own

    seen: set[str] = set()
    return re.sub(r"([A-Za-z])\1*|'[^']*'|%", field, java)


def attribute_of(line: str) -> Attribute:
    if (match := _ATTRIBUTE.fullmatch(line)) is None:
        raise ValueError("an attribute needs a name and a type")
    name, declared = unquoted(match[1]), match[2]
    if declared.startswith("{") and declared.endswith("}"):
        values = map(unquoted, tokens_of(declared[1:-1], "," not in declared))
        return Attribute(name, "nominal", tuple(dict.fromkeys(values)))
    kind, rest = re.split(r"(?![A-Za-z])", declared, maxsplit=1)
    if (kind := kind.lower()) in ("numeric", "real", "integer"):  # KEEL adds a range
        return Attribute(name, "numeric")
    if kind == "date" and rest.strip():
        return Attribute(name, kind, date_format=_date_format(unquoted(rest.strip())))
    if kind == "relational":
        raise ValueError(f"{name!r} is relational: a cell that holds a table is not read")
    if kind not in ("date", "string"):
        raise ValueError(f"{name!r} has the unknown type {quoted(declared)}")
    return Attribute(name, kind)
