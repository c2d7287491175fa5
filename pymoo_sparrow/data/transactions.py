"""The immutable data behind every rule problem."""

import os
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.data import counting, items
from pymoo_sparrow.data.columns import RECIPES, Recipe, itemise, read_column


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
        5 quantile bins.
    binning, bins, max_levels
        Override the recipe: "width" or "quantile", the number of bins, and the most values that
        a numeric column can have without being binned.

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
    ) -> None:
        chosen = RECIPES[_checks.choice("recipe", recipe, RECIPES)]
        if binning is not None:
            chosen = chosen._replace(binning=_checks.choice("binning", binning, _BINNINGS))
        if bins is not None:
            chosen = chosen._replace(bins=_checks.whole("bins", bins, 2))
        if max_levels is not None:
            chosen = chosen._replace(max_levels=_checks.whole("max_levels", max_levels, 0))
        rows = _item_rows(data, chosen)
        if len(rows.row_start) == 1:
            raise ValueError("the data is empty: it has no rows")
        if len(rows.row_items) == 0:
            raise ValueError("the data is empty: no row holds an item")
        if len(set(rows.items)) < len(rows.items):
            twice = Counter(rows.items).most_common(1)[0][0]
            raise ValueError(f"two items are both called {twice!r}; rename one of their columns")
        sets = counting.row_sets(rows.row_start, rows.row_items, len(rows.items))
        self.__dict__.update(
            items=tuple(rows.items),
            notes=(),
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
        numbers = np.array([self.number_of.get(item, -1) for item in itemset], np.int64)
        if len(numbers) == 0:
            return np.arange(self.n_rows)
        return numbers[:0] if numbers.min() < 0 else counting.rows_holding(self.sets, numbers)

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


_BINNINGS = ("width", "quantile")
READING_OPTIONS = set(Transactions.__init__.__kwdefaults__ or ())


def as_transactions(data: Any, recipe: str, options: Mapping[str, Any]) -> Transactions:
    if not isinstance(data, Transactions):
        return Transactions(data, **{"recipe": recipe, **options})
    if options:
        raise ValueError(f"{next(iter(options))}= cannot apply: the data is already Transactions")
    return data


def _item_rows(data: Any, recipe: Recipe) -> items.ItemRows:
    if isinstance(data, str | os.PathLike):
        data = pd.read_csv(data)
    if hasattr(data, "tocoo"):
        return items.from_sparse(data)
    if isinstance(data, np.ndarray) and data.ndim == 2:
        data = pd.DataFrame(data)
    if not isinstance(data, pd.DataFrame):
        if isinstance(data, Mapping) or not isinstance(data, Iterable):
            raise TypeError(
                "data must be a DataFrame, a list of baskets, a sparse matrix or a file's path, "
                f"got {type(data).__name__}"
            )
        return items.from_baskets(data)
    if data.empty:
        raise ValueError("the data is empty: the table has no rows or no columns")
    if all(pd.api.types.is_numeric_dtype(dtype) for dtype in data.dtypes) and all(
        np.isin(np.nan_to_num(items.stored_cells(values)[1]), (0, 1)).all()
        for _, values in data.items()
    ):
        return items.from_one_hot(data)
    layers = {str(name): [itemise(read_column(str(name), v), recipe)] for name, v in data.items()}
    return items.from_layers(layers, len(data))
