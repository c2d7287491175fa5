"""The form that every input is brought into, and its limits."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

# Rows are numbered in 32 bits, and an item's number has 25 bits; see docs/data.md.
MAX_ROWS = 2**31 - 1
MAX_COLUMNS = 1_000_000
MAX_ITEMS = 20_000_000
MAX_LINE = 2**23
# Whole weights become repeated rows if that makes no more cells than this.
_MOST_REPEATED_CELLS = 20_000_000


class AmbiguousData(ValueError):
    """The data can be read in more than one way; the message names the option that decides."""


class Places(NamedTuple):
    """Where data stands in its text file, so that the file can be edited."""

    sep: str
    n_leading: int  # rows before the data
    rows: Sequence[int] | None  # among the later ones that are not blank, if it is not all of them
    names: Sequence[str] = ()  # of a table's columns


class Source(NamedTuple):
    """Data as it came: a DataFrame, a list of baskets or a sparse matrix; and how it was read."""

    content: Any
    notes: list[str]
    path: Path | None = None
    weights: np.ndarray | None = None  # of the rows, if the file itself gives them
    nameless: bool = False  # whether the columns' names are made up
    places: Places | None = None


class Expected(NamedTuple):
    """What the rules that are to be applied say of a file."""

    text_columns: Collection[str] = ()  # in these, "1.10" is no number
    items: Collection[str] = ()  # of baskets


NOTHING_EXPECTED = Expected()


class Lines(list[list[Any]]):
    """A file's lines of cells. Unlike a user's own baskets, they may begin or end with an id."""


class Profits(dict[Any, float]):
    """A basket's items with what each earned. One that was sold at a loss was still sold."""


def check_size(n_rows: int, n_columns: int, most_columns: int = MAX_COLUMNS) -> None:
    for size, most, what in ((n_rows, MAX_ROWS, "rows"), (n_columns, most_columns, "columns")):
        if size > most:
            raise ValueError(f"the data has {size:,} {what}; the limit is {most:,}")


@contextmanager
def as_damage(what: str) -> Iterator[None]:
    """Around a library's reading of a file, in which any kind of error may come of damage."""
    try:
        yield
    except KeyboardInterrupt, MemoryError:
        raise
    except BaseException as error:  # a panic in Rust is no `Exception`
        raise ValueError(f"it is not a readable {what}: {error}") from None


def with_weights(frame: pd.DataFrame, weights: np.ndarray, notes: list[str]) -> Source:
    """A whole weight says how often a row was seen, and so the tests may count it that often."""
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise ValueError("the rows' weights must be numbers, and not negative")
    if (weights == 1).all():
        return Source(frame, notes)
    if (weights % 1).any() or weights.sum() * frame.shape[1] > _MOST_REPEATED_CELLS:
        return Source(frame, [*notes, "The rows have the file's weights."], weights=weights)
    repeated = frame.take(np.arange(len(frame)).repeat(weights.astype(np.int64)))
    told = f"Each of the file's {len(frame):,} rows counts as often as its weight says."
    return Source(repeated.reset_index(drop=True), [*notes, told])
