"""From a mixed table to items, with its numbers as bins, intervals or fuzzy sets."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow.data import intervals, items
from pymoo_sparrow.data.columns import (
    Column,
    Layer,
    Recipe,
    as_categories,
    is_binned,
    itemise,
    read_column,
)
from pymoo_sparrow.data.fuzzy import FuzzySet, fuzzy_sets
from pymoo_sparrow.data.reading import Reading, find_columns, is_meant
from pymoo_sparrow.data.tidy import tidy_columns


class Itemised(NamedTuple):
    rows: items.ItemRows
    stepped: dict[str, intervals.Stepped]  # by column
    fuzzy: dict[str, tuple[FuzzySet, np.ndarray]]  # by label, with each row's membership
    categorical: list[str]  # the columns that give an item per value


def _is_quantity(column: Column, recipe: Recipe) -> bool:
    """A few consecutive whole numbers are as often codes as quantities, so they stay values."""
    if not column.ordered or len(column.levels) < 3:
        return False
    if is_binned(column, recipe) or recipe.max_levels < 3:
        return True
    return column.levels.dtype.kind != "M" and not (np.diff(column.levels) == 1).all()


def itemise_table(
    frame: pd.DataFrame,
    recipe: Recipe,
    reading: Reading,
    wanted: Collection[Any],
    fixed: Collection[Any],
    notes: list[str],
) -> Itemised:
    """`wanted` names columns or items never to leave out; `fixed`, those that need fixed items."""
    if recipe.tidy:
        columns = tidy_columns(frame, reading, wanted, notes)
        if not columns:
            reasons = " ".join(note for note in notes if note.startswith("Left out"))
            raise ValueError(f"no column can give a rule. {reasons} keep= overrides that.")
    else:
        named = set(map(str, find_columns("categorical", reading.categorical, frame.columns)))
        columns = [read_column(str(name), values) for name, values in frame.items()]
        columns = [as_categories(c) if c.name in named else c for c in columns]
    quantities = {
        c.name for c in columns if _is_quantity(c, recipe) and not is_meant(c.name, fixed)
    }
    layers: dict[str, list[Layer]] = {}
    fuzzy: dict[str, tuple[FuzzySet, np.ndarray]] = {}
    stepped, categorical = {}, list[str]()
    while columns:
        column = columns.pop(0)  # a tall table's columns are let go one by one
        if recipe.numeric == "intervals" and column.name in quantities:
            n_steps = intervals.steps_allowed(len(frame), len(quantities))
            stepped[column.name], layer = intervals.in_steps(column, n_steps, recipe.bins)
            layers[column.name] = [layer]
        elif recipe.numeric == "fuzzy" and column.name in quantities:
            own = fuzzy_sets(column, recipe.bins, recipe.membership_threshold)
            fuzzy |= {label: (one, one.degrees(column)) for label, one in own.items()}
            layers[column.name] = [Layer([k], (fuzzy[k][1] > 0).astype(np.int8) - 1) for k in own]
        else:
            layers[column.name] = [itemise(column, recipe)]
            categorical += [] if is_binned(column, recipe) else [column.name]
    return Itemised(items.from_layers(layers, len(frame)), stepped, fuzzy, categorical)
