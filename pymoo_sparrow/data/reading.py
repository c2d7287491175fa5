"""The options for reading data, and the form that every source is brought into."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

from pymoo_sparrow import _checks

SHAPES = ("table", "onehot", "baskets", "long")
MAX_ROWS = 2**31 - 1
MAX_COLUMNS = 1_000_000
MAX_ITEMS = 20_000_000


class AmbiguousData(ValueError):
    """The data can be read in more than one way; the message names the option that decides."""


@dataclass(frozen=True, kw_only=True)
class Reading:
    """How to read a source. None means: work it out. docs/data.md describes each field."""

    shape: str | None = None
    id: Any = None
    item: Any = None
    keep: Any = ()
    ignore: Any = ()
    categorical: Any = ()
    dayfirst: bool | None = None
    sep: str | None = None
    decimal: str | None = None
    header: bool | None = None
    encoding: str = "utf-8-sig"
    sheet: str | None = None

    def __post_init__(self) -> None:
        _checks.choice("shape", self.shape, (None, *SHAPES))
        _checks.choice("decimal", self.decimal, (None, ".", ","))
        _checks.choice("header", self.header, (None, True, False))
        _checks.choice("dayfirst", self.dayfirst, (None, True, False))
        if self.sep is not None and (not isinstance(self.sep, str) or len(self.sep) != 1):
            raise ValueError(f"sep must be one character, got {self.sep!r}")
        if self.shape not in (None, "long") and not (self.id is None and self.item is None):
            raise ValueError(f"id= and item= describe the long shape, not shape={self.shape!r}")


READING_OPTIONS = {field.name for field in fields(Reading)}


class Source(NamedTuple):
    """Data as it came: a DataFrame, a list of baskets or a sparse matrix; and how it was read."""

    content: Any
    notes: list[str]
    path: Path | None = None


def as_names(names: Any) -> list[Any]:
    """None, one name or several, as a list."""
    if names is None:
        return []
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)


def _loose(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


def matching(name: Any, known: Collection[Any]) -> list[Any]:
    """The known names that `name` spells: exactly, as text, or else ignoring case and spaces."""
    if name in known:
        return [name]
    return [one for one in known if str(one) == str(name)] or [
        one for one in known if _loose(one) == _loose(name)
    ]


def is_meant(column: str, names: Collection[Any]) -> bool:
    """Whether one of `names` is this column, or the label of one of its items."""
    spelled = rf"(not )?(\S.* <=? )?{re.escape(_loose(column))}(=.*| [<>]=? .*| is .*)?"
    return any(re.fullmatch(spelled, _loose(name)) for name in names)


def find_columns(option: str, names: Any, columns: Collection[Any]) -> list[Any]:
    found = []
    for name in [names] if isinstance(names, tuple) and names in list(columns) else as_names(names):
        matches = matching(name, list(columns))
        if not matches:
            hint = _checks.suggestion(name, columns) or f" It has: {listed(columns)}."
            raise ValueError(f"{option}: the data has no column {name!r}.{hint}")
        found += matches
    return found


def listed(names: Iterable[Any], most: int = 12) -> str:
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more
