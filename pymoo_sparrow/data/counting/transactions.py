"""The immutable data behind every rule problem, and the one place to ask for counts."""

import copy
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import advised, setting
from pymoo_sparrow.data.columns.units import unit_codes, with_blanks_apart, without_unit
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.describing import described, why_no_columns
from pymoo_sparrow.data.counting.intervals import Intervals, n_prefixes
from pymoo_sparrow.data.counting.known import Known, count_each_known, means_of, sums_either_way
from pymoo_sparrow.data.counting.packing import is_interval, pack_rows
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.data.counting.weighing import Weighing, per_row, weighing_of
from pymoo_sparrow.data.files.source import MAX_ITEMS
from pymoo_sparrow.data.items.conditions import Label
from pymoo_sparrow.data.items.hierarchy import paths_of, without_hierarchy
from pymoo_sparrow.data.items.labels import columns_meant, columns_valued
from pymoo_sparrow.data.items.learning import Recipe, learn_columns, learn_items
from pymoo_sparrow.data.items.schema import Itemised, Schema
from pymoo_sparrow.data.items.targets import Targets
from pymoo_sparrow.data.names import as_names, find_columns
from pymoo_sparrow.data.shapes.arranging import arrange
from pymoo_sparrow.data.shapes.frames import open_source, set_aside
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.data.shapes.roles import Clues, Shape
from pymoo_sparrow.options.data import DataOptions, Itemising, Reading, Weighting
from pymoo_sparrow.options.declaring import takes


class RowStore(Protocol):
    """Where the rows are. Itemsets are rows of item numbers, padded with -1."""

    def count_each(self, itemsets: np.ndarray) -> np.ndarray: ...

    def count_known(self, itemsets: np.ndarray, among: np.ndarray) -> np.ndarray:
        """The same, of the rows that have a value in the columns of each one's row of `among`."""

    def mean_known(self, itemsets: np.ndarray, among: np.ndarray, column: int) -> np.ndarray:
        """Shape (n, 2): a measured column's mean on each one's known rows, and on the others."""

    def rows_with(self, items: Sequence[int]) -> np.ndarray: ...


class RowsInMemory(NamedTuple):
    sets: RowSets
    known: Known
    quantities: Mapping[int, np.ndarray]
    weights: np.ndarray  # empty if all rows weigh alike

    def count_each(self, itemsets: np.ndarray) -> np.ndarray:
        return row_sets.count_each(self.sets, np.ascontiguousarray(itemsets, np.int64))

    def count_known(self, itemsets: np.ndarray, among: np.ndarray) -> np.ndarray:
        if len(self.known.bits) == 1:
            return self.count_each(itemsets)
        return count_each_known(
            self.sets, self.known, *map(np.ascontiguousarray, (itemsets, among))
        )

    def mean_known(self, itemsets: np.ndarray, among: np.ndarray, column: int) -> np.ndarray:
        sums = np.zeros((len(itemsets), 2, 2))
        weights = self.weights if len(self.weights) else 1.0
        for k, (items, whole) in enumerate(zip(itemsets, among, strict=True)):
            held = np.zeros(self.sets.n_rows, bool)
            held[self.rows_with(items[items >= 0])] = True
            known = self.known.rows_of(whole[whole >= 0], self.sets.n_rows)
            sums[k] = sums_either_way(self.quantities[column], held, known, weights)
        return means_of(sums)

    def rows_with(self, items: Sequence[int]) -> np.ndarray:
        return row_sets.rows_with(self.sets, items)


class Origin(NamedTuple):
    """Where data came from, and how it was read."""

    notes: Sequence[str] = ()
    path: Path | None = None
    n_columns: int = 0  # of the table before any were left out; for baskets, the items
    shape: Shape = Shape()
    rows_of_lines: np.ndarray | None = None  # in the long shape, each line's basket or -1


class Mentioned(NamedTuple):
    """Columns or items that a caller asks about."""

    kept: Collection[Any] = ()  # never left out
    targets: Collection[Any] = ()
    wants_means: bool = False  # of targets that are quantities; otherwise those get fixed bins


@takes(Reading, Itemising, Weighting)
class Transactions:
    """Rows of items, indexed for counting: data that is read once for several calls.

    It is immutable, so copies share one set of arrays.

    Parameters
    ----------
    data
        A DataFrame of pandas, Polars or Arrow, a list of baskets, a SciPy sparse matrix, an open
        file or a path. It is never changed.
    {options}

    Attributes
    ----------
    items
        The items, in the order that `ARMProblem`'s variables follow.
    n_rows, n_items
        The numbers of rows (or baskets) and of items.
    column_names
        The columns of a table that the items are about. Baskets have none.
    notes
        Sentences on how the data was read. The first two give its size, its commonest items and
        its shape.

    Examples
    --------
    >>> Transactions([["tea", "jam"], ["tea"]]).count(["tea"])
    2
    """

    schema: Schema
    origin: Origin
    store: RowStore
    sets: RowSets  # for compiled code; if there are `samples`, only its sizes are of all rows
    intervals: Intervals
    weighing: Weighing
    widths: Mapping[int, float]
    blanks: Mapping[int, np.ndarray]
    quantities: Mapping[int, np.ndarray]  # by measured column; if there are `samples`, of one
    known: Known
    units: np.ndarray | None  # a number for each row, if rows repeat a unit such as a customer
    row_names: Any  # in the long shape, the baskets' ids
    #: For data too large to index whole: random rows, and those followed by rows of rare values.
    samples: tuple[Transactions, ...]

    def __init__(
        self,
        data: Any,
        *,
        shape: str | None = Reading.shape,
        id: Any = Reading.id,
        item: Any = Reading.item,
        split: Any = Reading.split,
        ignore: Any = Reading.ignore,
        keep: Any = Reading.keep,
        categorical: Any = Reading.categorical,
        unit: Any = Reading.unit,
        sep: str | None = Reading.sep,
        decimal: str | None = Reading.decimal,
        header: bool | None = Reading.header,
        dayfirst: bool | None = Reading.dayfirst,
        encoding: str = Reading.encoding,
        sheet: str | None = Reading.sheet,
        recipe: str | None = Itemising.recipe,
        numeric: str | None = Itemising.numeric,
        binning: str | None = Itemising.binning,
        bins: int | None = Itemising.bins,
        max_levels: int | None = Itemising.max_levels,
        membership_threshold: float = Itemising.membership_threshold,
        negate: Any = Itemising.negate,
        hierarchy: Any = Itemising.hierarchy,
        weights: Any = Weighting.weights,
        time: Any = Weighting.time,
        half_life: float | None = Weighting.half_life,
        decay: float | None = Weighting.decay,
        now: Any = Weighting.now,
        utility: Any = Weighting.utility,
    ) -> None:
        vars(self).update(vars(self.read(data, DataOptions.among(locals()), Mentioned())))

    @classmethod
    def read(cls, data: Any, options: DataOptions, mentioned: Mentioned) -> Self:
        """Read the data, and learn its schema."""
        reading, recipe, weighting = (
            options.reading,
            Recipe.of(options.itemising),
            options.weighting,
        )
        source, by_row = set_aside(open_source(data, reading), weighting, reading)
        source, levels = without_hierarchy(source, options.itemising.hierarchy)
        notes = source.notes
        names = source.content.columns if isinstance(source.content, pd.DataFrame) else ()
        kept = columns_meant(mentioned.kept, names)
        wants_means = mentioned.wants_means and source.weights is None
        targets = Targets.of(mentioned.targets, names, wants_means)
        # As utilities, a sheet's amounts are not lost, whatever the target.
        explained = () if weighting.utility is True else columns_meant(mentioned.targets, names)
        clues = Clues(kept=kept, valued=columns_valued(mentioned.kept, names), targets=explained)
        baskets, frame, shape, n_columns = arrange(source, reading, weighting, clues)
        lines = None if baskets is None else baskets.rows_of_lines
        origin, columns = Origin((), source.path, n_columns, shape, lines), []
        paths = paths_of(options, levels, source.content, shape, baskets)
        if frame is not None:
            reading = _for_columns(reading, frame.columns, names)
            if recipe.tidy and reading.unit is None and n_columns > 2:
                named = [*as_names(reading.keep), *as_names(reading.categorical)]
                frame, unit = without_unit(frame, kept | columns_meant(named, frame.columns))
                by_row |= {} if unit is None else {"unit": unit}
            columns = learn_columns(frame, recipe, reading, kept, notes)
        if not columns and baskets is None:
            raise ValueError(why_no_columns(notes))
        itemised = learn_items(columns, baskets, recipe, targets, paths)
        if paths is not None:
            notes.append(f"Added {itemised.schema.is_category.sum():,} categories of the items.")
        del source, frame, columns, baskets  # a file's cells need not outlive their items
        _check_items(itemised.rows)
        if "unit" in by_row:
            itemised = _with_units(itemised, by_row["unit"], reading.unit is None, notes)
        if isinstance(weighting.weights, str):
            notes.append(f"Weighed each row by its {weighting.weights}.")
        data = cls.of(itemised, weighing_of(itemised, by_row, options), origin)
        return data.replaced(origin=origin._replace(notes=described(data.schema, data.sets, notes)))

    @classmethod
    def of(cls, itemised: Itemised, weighing: Weighing, origin: Origin) -> Self:
        schema, rows, data = itemised.schema, itemised.rows, cls.__new__(cls)
        sets = row_sets.row_sets(
            rows.row_start, rows.row_items, len(schema.items), n_prefixes(schema)
        )
        known = _known(itemised)
        vars(data).update(
            known=known,
            units=itemised.units,
            schema=schema,
            origin=origin,
            store=RowsInMemory(sets, known, itemised.quantities, weighing.weights),
            quantities=itemised.quantities,
            sets=sets,
            intervals=Intervals(sets, schema, itemised.step_codes),
            weighing=weighing,
            widths=itemised.widths,
            blanks=itemised.blanks,
            row_names=rows.row_names,
            samples=(),
        )
        return data

    def take(self, rows: np.ndarray) -> Transactions:
        """These rows, under the same schema. The data must have no weights."""
        matrix = ItemRows(list(self.items), self.sets.row_start, self.sets.row_items).matrix()[rows]
        units = None if self.units is None else np.unique(self.units[rows], return_inverse=True)[1]
        itemised = Itemised(
            self.schema,
            ItemRows(
                list(self.items), matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32)
            ),
            widths=self.widths,
            step_codes=dict(zip(self.schema.steps, self.intervals.codes[:, rows], strict=True)),
            blanks={k: blank[rows] for k, blank in self.blanks.items()},
            quantities={k: values[rows] for k, values in self.quantities.items()},
            units=None if units is None else units.astype(np.int32),
        )
        return self.of(itemised, self.weighing, self.origin)

    def replaced(self, **fields: Any) -> Self:
        changed = copy.copy(self)
        vars(changed).update(fields)
        return changed

    @property
    def items(self) -> tuple[Hashable, ...]:
        return self.schema.items

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(self.origin.notes)

    @property
    def column_names(self) -> tuple[str, ...]:
        return tuple(column.name for column in self.schema.columns)

    @property
    def n_rows(self) -> int:
        return self.sets.n_rows

    @property
    def n_items(self) -> int:
        return len(self.items)

    def holds(self, numbers: Sequence[int]) -> np.ndarray:
        """Whether each row holds all the items with these numbers."""
        held = np.zeros(self.n_rows, bool)
        held[self.store.rows_with(numbers)] = True
        return held

    def unknown_rows(self, column: int) -> np.ndarray | None:
        """Whether each row is left out for a blank in this column; None if no row is."""
        is_left_out = column in self.blanks and not self.schema.columns[column].blanks_count
        return self.blanks[column] if is_left_out else None

    @cached_property
    def number_of(self) -> Mapping[Hashable, int]:
        return {item: k for k, item in enumerate(self.items)}

    def label(self, number: int) -> Hashable:
        """The item with this number, which may be an interval's."""
        if not is_interval(number):
            return self.schema.label(number)
        column = self.intervals.of(number)
        return Label(column.steps.condition(*column.range_of(number)))

    def width(self, number: int) -> float:
        """The share of its column's range that an item spans; 0 for a single value."""
        if not is_interval(number):
            return self.widths.get(number, 0.0)
        column = self.intervals.of(number)
        return column.steps.width(*column.range_of(number))

    def _numbers(self, itemset: Iterable[Hashable]) -> np.ndarray | None:
        if isinstance(itemset, str):
            raise TypeError(f"expected a collection of items, such as [{itemset!r}]")
        numbers = [self.number_of.get(item, -1) for item in itemset]
        return None if -1 in numbers else self.intervals.searched_as[numbers]

    def rows(self, itemset: Iterable[Hashable]) -> np.ndarray:
        """The positions of the rows that hold every item. An unknown item is on no row."""
        numbers = self._numbers(itemset)
        return np.empty(0, np.int32) if numbers is None else self.store.rows_with(numbers.tolist())

    def count(self, itemset: Iterable[Hashable]) -> int:
        """How many rows hold every item."""
        numbers = self._numbers(itemset)
        return 0 if numbers is None else int(self.store.count_each(numbers[None])[0])

    def __len__(self) -> int:
        return self.n_rows

    def __repr__(self) -> str:
        return f"<Transactions: {self.n_rows:,} rows, {self.n_items:,} items>"

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError("Transactions is immutable")

    def __deepcopy__(self, memo: Any) -> Self:
        return self


def _for_columns(reading: Reading, ordinary: Any, names: Any) -> Reading:
    """`keep` may also name columns that have become items."""
    kept = find_columns("keep", reading.keep, names)
    return replace(reading, keep=[name for name in kept if name in ordinary])


def _with_units(itemised: Itemised, values: Any, guessed: bool, notes: list[str]) -> Itemised:
    name = getattr(values, "name", None) or "unit"
    codes = per_row("unit", unit_codes(str(name), values), itemised.rows)
    units = with_blanks_apart(codes.astype(np.int64))
    fact = f"Rows repeat by {name}, so the tests count its {units.max() + 1:,} values"
    advice = f"{setting('unit', False)} says otherwise"
    notes.append(advised(f"{fact}, and no rule uses it", advice) if guessed else f"{fact}.")
    return itemised._replace(units=units)


def _known(itemised: Itemised) -> Known:
    schema = itemised.schema
    blanks = {k: own for k, own in itemised.blanks.items() if not schema.columns[k].blanks_count}
    slots = np.full(schema.n_columns, -1)
    slots[list(blanks)] = 1 + np.arange(len(blanks))
    rows = [np.ones(itemised.rows.n_rows, bool), *(~blank for blank in blanks.values())]
    return Known(slots[schema.column_of], np.array([pack_rows(own) for own in rows]))


def _check_items(rows: ItemRows) -> None:
    if rows.n_rows == 0:
        raise ValueError("the data is empty: it has no rows")
    if len(rows.row_items) == 0:
        raise ValueError("the data is empty: no row holds an item")
    if len(rows.items) > MAX_ITEMS:
        raise ValueError(f"the data has {len(rows.items):,} items; the limit is {MAX_ITEMS:,}")
    if len(set(rows.items)) < len(rows.items):
        twice = Counter(rows.items).most_common(1)[0][0]
        raise ValueError(f"two items are both called {twice!r}; rename one of them, or its column")
