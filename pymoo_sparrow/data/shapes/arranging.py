"""From data in any shape to rows of items, a table of ordinary columns, or both."""

from typing import Any, NamedTuple

import pandas as pd

from pymoo_sparrow._spelling import advised, setting
from pymoo_sparrow.data.files.source import Lines, Source
from pymoo_sparrow.data.names import find_columns, listed
from pymoo_sparrow.data.shapes import item_rows
from pymoo_sparrow.data.shapes.flags import from_flags
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.data.shapes.lines import from_lines
from pymoo_sparrow.data.shapes.lists import from_lists
from pymoo_sparrow.data.shapes.purchases import from_long
from pymoo_sparrow.data.shapes.roles import Clues, Role, Shape, find_shape
from pymoo_sparrow.data.shapes.slots import from_slots
from pymoo_sparrow.options.data import Reading, Weighting


class Arranged(NamedTuple):
    baskets: ItemRows | None
    table: pd.DataFrame | None
    shape: Shape
    n_columns: int  # with each item of the baskets as one


def _of(baskets: ItemRows, shape: Shape | None = None, table: Any = None) -> Arranged:
    n_columns = len(baskets.items) + (0 if table is None else table.shape[1])
    return Arranged(baskets, table, shape or Shape(), n_columns)


def arrange(source: Source, reading: Reading, weighting: Weighting, clues: Clues) -> Arranged:
    """Adds to the source's notes, and puts the shape of any baskets first among them."""
    data, notes, amounts = source.content, source.notes, weighting.utility is not None
    if isinstance(data, Lines):
        return _of(from_lines(data, amounts, notes))
    if hasattr(data, "tocoo") and not isinstance(data, pd.DataFrame):
        notes.insert(0, "One-hot: each column's number is an item, held where above 0.")
        return _of(item_rows.from_sparse(data, amounts))
    if not isinstance(data, pd.DataFrame):
        notes.insert(0, "Baskets: each lists its items.")
        return _of(item_rows.from_baskets(data, amounts))
    shape = find_shape(data, reading, clues._replace(nameless=source.nameless))
    factors = find_columns("utility", weighting.utility_columns, data.columns)
    if (long := shape.long) is not None:
        notes.insert(
            0, f"Long form: a basket for each {' and '.join(map(str, long.ids))}, of {long.item}."
        )
        return _of(from_long(data, long, shape.lists.get(long.item), factors, notes), shape)
    if factors:
        raise ValueError(
            f"{setting('utility')} can name columns only in the long shape: "
            f"give {setting('id')} and {setting('item')}"
        )
    if shape.name == "table":
        return Arranged(None, data, shape, data.shape[1])
    ordinary, has_several = (
        shape.columns(Role.ORDINARY),
        max(len(shape.lists), len(clues.lists)) > 1,
    )
    parts = [from_lists(data[n], sep, f"{n}=" * has_several) for n, sep in shape.lists.items()]
    if slots := shape.columns(Role.SLOT):
        parts.append(from_slots(data[slots], shape.padding))
    if shape.flags:
        parts.append(from_flags(data, shape.flags, amounts, notes))
    notes.insert(0, _in_words(shape))
    for role in (Role.IDENTIFIER, Role.COUNT, Role.DATE):
        if left_out := shape.columns(role):
            notes.append(f"Left out as {role.value}: {listed(left_out)}.")
    return _of(item_rows.side_by_side(parts), shape, data[ordinary] if ordinary else None)


def _in_words(shape: Shape) -> str:
    told = [f"each cell of {listed(shape.lists)} lists items"] if shape.lists else []
    if slots := shape.columns(Role.SLOT):
        told.append(f"each cell of {listed(slots, 3)} is an item")
    if shape.flags:
        told.append(f"each of {listed(shape.flags, 3)} is an item, held where ticked or above 0")
    kind = "One-hot" if shape.name == "onehot" else "Baskets"
    return advised(f"{kind}: {', and '.join(told)}", f"{setting('shape', 'table')} says otherwise")
