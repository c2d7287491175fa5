"""Learning a schema: a table's numbers become bins, intervals or fuzzy sets."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pymoo_sparrow.data.columns.guessing import as_categories, as_stored
from pymoo_sparrow.data.columns.tidy import tidy_columns
from pymoo_sparrow.data.columns.types import Column, Dates, Numbers
from pymoo_sparrow.data.items import bins
from pymoo_sparrow.data.items.conditions import Equals, Label, OnColumn
from pymoo_sparrow.data.items.fuzzy import fuzzy_sets
from pymoo_sparrow.data.items.hierarchy import Paths, with_categories
from pymoo_sparrow.data.items.negation import to_negate, with_negations
from pymoo_sparrow.data.items.schema import MANY_ITEMS, Itemised, Schema, joined
from pymoo_sparrow.data.items.steps import Steps, steps_allowed
from pymoo_sparrow.data.items.targets import NO_TARGETS, Targets
from pymoo_sparrow.data.names import Names, as_names, find_columns
from pymoo_sparrow.data.shapes.item_rows import ItemRows, pick_items
from pymoo_sparrow.options.data import Itemising, Reading

_USUAL_FUZZY_SETS = 3


class Recipe(NamedTuple):
    """`Itemising`, with nothing left open."""

    binning: str
    bins: int
    max_levels: int
    tidy: bool  # whether to read cells as people mean them, and leave out identifiers and the like
    numeric: str = "bins"
    membership_threshold: float = Itemising.membership_threshold
    negate: Any = Itemising.negate

    @classmethod
    def of(cls, itemising: Itemising) -> Self:
        usual = _RECIPES[itemising.recipe or "paper"]._asdict()
        if itemising.numeric == "fuzzy":
            usual["bins"] = _USUAL_FUZZY_SETS
        given = {name: getattr(itemising, name) for name in itemising.given() if name in usual}
        return cls(**usual | given)


_RECIPES = {
    "paper": Recipe(binning="width", bins=10, max_levels=20, tidy=False),
    "analyst": Recipe(binning="quantile", bins=5, max_levels=10, tidy=True),
}


def learn_columns(
    frame: pd.DataFrame, recipe: Recipe, reading: Reading, wanted: Collection[str], notes: list[str]
) -> list[Column]:
    """The `wanted` columns are never left out."""
    if not recipe.tidy:
        named = set(map(str, find_columns("categorical", reading.categorical, frame.columns)))
        columns = [as_stored(str(name), series) for name, series in frame.items()]
        columns = [replace(one, type=replace(one.type, blanks_count=True)) for one in columns]
        return [as_categories(column) if column.name in named else column for column in columns]
    return tidy_columns(frame, reading, wanted, notes)


def _is_binned(column: Column, recipe: Recipe) -> bool:
    return column.ordered and len(column.levels) > max(recipe.max_levels, 3)


def _is_quantity(column: Column, recipe: Recipe) -> bool:
    """A few consecutive whole numbers are as often codes as quantities, so they stay values."""
    if not column.ordered or len(column.levels) < 3:
        return False
    if _is_binned(column, recipe) or recipe.max_levels < 3:
        return True
    return not isinstance(column.type, Dates) and not (np.diff(column.levels) == 1).all()


def learn_table(
    columns: Sequence[Column], recipe: Recipe, targets: Targets = NO_TARGETS
) -> Itemised:
    """A target that is not measured gets fixed items, whatever the recipe says of numbers."""
    n_rows, quantities = len(columns[0].codes), {c.name for c in columns if _is_quantity(c, recipe)}
    measured = {c.name for c in columns if isinstance(c.type, Numbers)}
    measured &= quantities & set(targets.averaged)
    quantities = (quantities - set(targets.columns)) | measured
    steps, by_column, by_value = {}, list[Sequence[OnColumn]](), []
    for k, column in enumerate(columns):
        if asked := targets.around_conditions(column, _is_binned(column, recipe)):
            by_column.append(asked)
        elif column.name in (quantities if recipe.numeric == "intervals" else measured):
            steps[k] = Steps.learn(column, steps_allowed(n_rows, len(quantities)), recipe.bins)
            by_column.append(steps[k].coarse_bins())
        elif recipe.numeric == "fuzzy" and column.name in quantities:
            by_column.append(fuzzy_sets(column, recipe.bins, recipe.membership_threshold))
        elif _is_binned(column, recipe):
            cut = bins.equal_width if recipe.binning == "width" else bins.equal_frequency
            by_column.append(cut(column, recipe.bins))
        else:
            by_column.append([Equals(column.type, text) for text in column.texts()])
            by_value.append(k)
    items = tuple(Label(condition) for conditions in by_column for condition in conditions)
    column_of = np.arange(len(columns)).repeat(list(map(len, by_column)))
    schema = Schema(
        items, column_of, len(items), tuple(c.type for c in columns), steps, measured=measured
    )
    if recipe.negate is not False:
        eligible, sizes = np.isin(column_of, by_value), np.zeros(len(items))
        sizes[eligible] = np.concatenate([sizes[:0], *(columns[k].counts() for k in by_value)])
        schema = with_negations(schema, to_negate(schema, recipe.negate, sizes / n_rows, eligible))
    return schema.apply(columns, n_rows)


def learn_baskets(rows: ItemRows, recipe: Recipe, paths: Paths | None) -> Itemised:
    rows, parent_of = (rows, {}) if paths is None else with_categories(rows, paths)
    plain = np.arange(len(rows.items))
    schema = Schema(tuple(rows.items), plain, len(plain), parent_of=parent_of)
    if recipe.negate is False or len(rows.row_items) == 0:
        return Itemised(schema, rows)
    shares = np.bincount(rows.row_items, minlength=len(plain)) / rows.n_rows
    negated = to_negate(schema, recipe.negate, shares, ~schema.is_category)
    schema = with_negations(schema, negated)
    return Itemised(schema, pick_items(rows, list(schema.items), plain, negated))


def learn_items(
    columns: Sequence[Column],
    baskets: ItemRows | None,
    recipe: Recipe,
    targets: Targets,
    paths: Paths | None,
) -> Itemised:
    """Of a table's columns, of baskets, or of both side by side."""
    if baskets is None:
        return learn_table(columns, recipe, targets)
    if not columns:
        return learn_baskets(baskets, recipe, paths)
    of_table = of_baskets = recipe
    if not isinstance(recipe.negate, bool):
        items, names = Names(baskets.items), as_names(recipe.negate)
        of_table = recipe._replace(negate=[one for one in names if not items.matching(one)])
        of_baskets = recipe._replace(negate=[one for one in names if items.matching(one)])
    if len(baskets.items) > MANY_ITEMS and recipe.numeric == "intervals":
        of_table = of_table._replace(numeric="bins")
    return joined(
        learn_table(columns, of_table, targets), learn_baskets(baskets, of_baskets, paths)
    )
