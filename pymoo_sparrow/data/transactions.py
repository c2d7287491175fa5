"""The immutable data behind every rule problem."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from pymoo_sparrow import _checks
from pymoo_sparrow.data import counting, weighing
from pymoo_sparrow.data.columns import RECIPES, Recipe
from pymoo_sparrow.data.fuzzy import NAMES, FuzzySet
from pymoo_sparrow.data.intervals import Scales
from pymoo_sparrow.data.items import ItemRows
from pymoo_sparrow.data.load import as_item_rows, open_source, set_aside
from pymoo_sparrow.data.negation import with_negations
from pymoo_sparrow.data.reading import MAX_ITEMS, READING_OPTIONS, Reading
from pymoo_sparrow.data.tables import Itemised, itemise_table
from pymoo_sparrow.data.weighing import WORTH_OPTIONS, Weighing, Worth

_RECIPE_OPTIONS = {"numeric", "binning", "bins", "max_levels", "membership_threshold"}
DATA_OPTIONS = READING_OPTIONS | WORTH_OPTIONS | _RECIPE_OPTIONS | {"recipe", "negate"}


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
    negate
        Add "not X" items: True for the common items, or name items and columns.
    **options
        How to read the data (`shape`, `id`, `sep`, ...) and cut its numbers (`numeric`, `bins`,
        ...): see docs/data.md. Weights, times and utilities: see docs/kinds.md.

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
    n_plain: int  # items before the negated ones
    sets: counting.RowSets
    scales: Scales
    fuzzy_sets: Mapping[str, FuzzySet]
    weighing: Weighing

    def __init__(
        self,
        data: Any,
        *,
        recipe: str = "paper",
        negate: Any = False,
        _wanted: Collection[Any] = (),
        _fixed: Collection[Any] = (),
        **options: Any,
    ) -> None:
        _checks.keywords("Transactions", options, DATA_OPTIONS)
        reading = Reading(**_checks.among(options, READING_OPTIONS))
        worth = Worth(**_checks.among(options, WORTH_OPTIONS))
        chosen = _recipe(recipe, **_checks.among(options, _RECIPE_OPTIONS))
        source, aside = set_aside(open_source(data, reading), worth, reading)
        notes, path, found = source.notes, source.path, as_item_rows(source, reading, worth)
        if found is None:
            rows, stepped, fuzzy, categorical = itemise_table(
                source.content, chosen, reading, _wanted, _fixed, notes
            )
        else:
            rows, stepped, fuzzy, categorical = Itemised(found, {}, {}, [])
        del source, found
        _check_items(rows)
        n_plain = len(rows.items)
        bases = {
            name: int(rows.column_of.searchsorted(rows.column_names.index(name)))
            for name in stepped
        }
        if negate is not False:
            rows = with_negations(rows, negate, categorical)
            _check_items(rows)

        n_items, n_prefixes = (
            len(rows.items),
            sum(one.ends.shape[1] + 1 for one in stepped.values()),
        )
        sets = counting.row_sets(rows.row_start, rows.row_items, n_items, n_prefixes)
        weighed = Weighing(
            weights=weighing.row_weights(worth, aside, rows, reading),
            utilities=weighing.utilities(worth, rows, np.arange(n_items) < n_plain),
        ).with_degrees(rows.items, {label: degrees for label, (_, degrees) in fuzzy.items()})
        kind = f"rows of {len(rows.column_names):,} columns" if rows.column_names else "baskets"
        learned = (
            f", with the bounds on {len(stepped):,} numeric columns learned" if stepped else ""
        )
        notes.append(f"{sets.n_rows:,} {kind}, {n_items:,} items{learned}.")
        self.__dict__.update(
            items=tuple(rows.items),
            notes=tuple(notes),
            path=path,
            column_names=tuple(rows.column_names),
            column_of=rows.column_of,
            n_plain=n_plain,
            sets=sets,
            scales=Scales(sets, [(name, bases[name], one) for name, one in stepped.items()]),
            fuzzy_sets={label: one for label, (one, _) in fuzzy.items()},
            weighing=weighed,
        )

    @property
    def n_rows(self) -> int:
        return self.sets.n_rows

    @property
    def n_items(self) -> int:
        return len(self.items)

    @property
    def n_columns(self) -> int:
        return len(self.column_names) or self.n_plain

    @cached_property
    def number_of(self) -> Mapping[Hashable, int]:
        return {item: k for k, item in enumerate(self.items)}

    def label(self, number: int) -> Hashable:
        """The item with this number, which may be an interval's."""
        return (
            self.items[number]
            if number <= counting.BASE_MASK
            else self.scales.of(number).label(number)
        )

    def width(self, number: int) -> float:
        """The share of its column's range that an interval spans; 0 for other items."""
        return 0.0 if number <= counting.BASE_MASK else self.scales.of(number).width(number)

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


def _recipe(name: str, **overrides: Any) -> Recipe:
    given = {option: value for option, value in overrides.items() if value is not None}
    if given.get("numeric") == "fuzzy":
        _checks.choice("bins, the number of fuzzy sets,", given.setdefault("bins", 3), NAMES)
    recipe = RECIPES[_checks.choice("recipe", name, RECIPES)]._replace(**given)
    _checks.choice("numeric", recipe.numeric, ("bins", "intervals", "fuzzy"))
    _checks.choice("binning", recipe.binning, ("width", "quantile"))
    _checks.whole("bins", recipe.bins, 2)
    _checks.whole("max_levels", recipe.max_levels, 0)
    _checks.number("membership_threshold", recipe.membership_threshold, 0, 0.999)
    return recipe


def _check_items(rows: ItemRows) -> None:
    if len(rows.row_start) == 1:
        raise ValueError("the data is empty: it has no rows")
    if len(rows.row_items) == 0:
        raise ValueError("the data is empty: no row holds an item")
    if len(rows.items) > MAX_ITEMS:
        raise ValueError(f"the data has {len(rows.items):,} items; the limit is {MAX_ITEMS:,}")
    if len(set(rows.items)) < len(rows.items):
        twice = Counter(rows.items).most_common(1)[0][0]
        raise ValueError(f"two items are both called {twice!r}; rename one of them, or its column")
