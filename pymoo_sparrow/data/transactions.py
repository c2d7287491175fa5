"""The immutable data behind every rule problem."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.data import counting, items
from pymoo_sparrow.data.columns import RECIPES, Recipe, as_categories, itemise, read_column
from pymoo_sparrow.data.load import as_item_rows, open_source
from pymoo_sparrow.data.reading import READING_OPTIONS, Reading, find_columns
from pymoo_sparrow.data.tidy import tidy_columns

_BINNINGS = ("width", "quantile")
DATA_OPTIONS = READING_OPTIONS | {"recipe", "binning", "bins", "max_levels"}


class Transactions:
    """Rows of items, indexed for counting. Immutable: copies share one set of arrays.

    Parameters
    ----------
    data
        A DataFrame (a mixed table, or one-hot), a list of baskets, a SciPy sparse matrix or a
        file's path. It is never changed.
    recipe
        How a table becomes items. "paper": an item per value of a text column, or of a numeric
        one with at most 20 values; 10 equal-width bins otherwise. "analyst": at most 10 values,
        5 quantile bins; identifiers and the like are left out.
    binning, bins, max_levels
        Override the recipe: "width" or "quantile", the number of bins, and the most values that
        a numeric column can have without being binned.
    **options
        How to read the data (`shape`, `id`, `item`, `sep`, `encoding`, ...): see docs/data.md.

    Attributes
    ----------
    items
        The items, in the order that `ARMProblem`'s variables follow.
    notes
        Sentences on how the data was read.

    Examples
    --------
    >>> Transactions([["tea", "jam"], ["tea"]]).count(["tea"])
    2
    """

    items: tuple[Hashable, ...]
    notes: tuple[str, ...]
    path: Path | None
    column_names: tuple[str, ...]
    column_of: np.ndarray
    sets: counting.RowSets

    def __init__(
        self,
        data: Any,
        *,
        recipe: str = "paper",
        binning: str | None = None,
        bins: int | None = None,
        max_levels: int | None = None,
        _wanted: Collection[Any] = (),
        **options: Any,
    ) -> None:
        _checks.keywords("Transactions", options, DATA_OPTIONS)
        reading = Reading(**options)
        chosen = RECIPES[_checks.choice("recipe", recipe, RECIPES)]
        if binning is not None:
            chosen = chosen._replace(binning=_checks.choice("binning", binning, _BINNINGS))
        if bins is not None:
            chosen = chosen._replace(bins=_checks.whole("bins", bins, 2))
        if max_levels is not None:
            chosen = chosen._replace(max_levels=_checks.whole("max_levels", max_levels, 0))
        source = open_source(data, reading)
        rows, notes = as_item_rows(source, reading), source.notes
        if rows is None:
            rows = _table_rows(source.content, chosen, reading, _wanted, notes)
        if len(rows.row_start) == 1:
            raise ValueError("the data is empty: it has no rows")
        if len(rows.row_items) == 0:
            raise ValueError("the data is empty: no row holds an item")
        if len(set(rows.items)) < len(rows.items):
            twice = Counter(rows.items).most_common(1)[0][0]
            raise ValueError(f"two items are both called {twice!r}; rename one of their columns")
        sets = counting.row_sets(rows.row_start, rows.row_items, len(rows.items))
        kind = f"rows of {len(rows.column_names):,} columns" if rows.column_names else "baskets"
        notes.append(f"{sets.n_rows:,} {kind}, {len(rows.items):,} items.")
        self.__dict__.update(
            items=tuple(rows.items),
            notes=tuple(notes),
            path=Path(data).expanduser().resolve() if isinstance(data, str | PathLike) else None,
            column_names=tuple(rows.column_names),
            column_of=rows.column_of,
            sets=sets,
        )

    @property
    def n_rows(self) -> int:
        return self.sets.n_rows

    @property
    def n_items(self) -> int:
        return len(self.items)

    @cached_property
    def number_of(self) -> Mapping[Hashable, int]:
        return {item: k for k, item in enumerate(self.items)}

    def rows(self, itemset: Iterable[Hashable]) -> np.ndarray:
        """The positions of the rows that hold every item. An unknown item is on no row."""
        if isinstance(itemset, str):
            raise TypeError(f"expected a collection of items, such as [{itemset!r}]")
        return counting.rows_with(self.sets, [self.number_of.get(item, -1) for item in itemset])

    def count(self, itemset: Iterable[Hashable]) -> int:
        return len(self.rows(itemset))

    def __len__(self) -> int:
        return self.n_rows

    def __repr__(self) -> str:
        return f"<Transactions: {self.n_rows:,} rows, {self.n_items:,} items>"

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Transactions is immutable")

    def __deepcopy__(self, memo: Any) -> "Transactions":
        return self


def as_transactions(
    data: Any, recipe: str, options: Mapping[str, Any], wanted: Collection[Any] = ()
) -> Transactions:
    if not isinstance(data, Transactions):
        return Transactions(data, **{"recipe": recipe, **options}, _wanted=wanted)
    if options:
        raise ValueError(f"{next(iter(options))}= cannot apply: the data is already Transactions")
    return data


def _table_rows(
    frame: pd.DataFrame, recipe: Recipe, reading: Reading, wanted: Collection[Any], notes: list[str]
) -> items.ItemRows:
    if recipe.tidy:
        columns = tidy_columns(frame, reading, wanted, notes)
    else:
        named = find_columns("categorical", reading.categorical, frame.columns)
        columns = [read_column(str(name), values) for name, values in frame.items()]
        columns = [as_categories(c) if c.name in map(str, named) else c for c in columns]
    return items.from_layers({c.name: [itemise(c, recipe)] for c in columns}, len(frame))
