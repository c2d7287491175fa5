"""The form that every input is brought into, and its limits."""

from pathlib import Path
from typing import Any, NamedTuple

# Rows are numbered in 32 bits, and an item's number has 25 bits; see docs/data.md.
MAX_ROWS = 2**31 - 1
MAX_COLUMNS = 1_000_000
MAX_ITEMS = 20_000_000


class AmbiguousData(ValueError):
    """The data can be read in more than one way; the message names the option that decides."""


class Source(NamedTuple):
    """Data as it came: a DataFrame, a list of baskets or a sparse matrix; and how it was read."""

    content: Any
    notes: list[str]
    path: Path | None = None
