"""The categories of baskets' items, as further items."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.files.cells import spelling_key, value_text
from pymoo_sparrow.data.files.source import Source
from pymoo_sparrow.data.items.conditions import InCategory, Label
from pymoo_sparrow.data.items.schema import Schema
from pymoo_sparrow.data.names import find_columns, listed
from pymoo_sparrow.data.shapes.frames import as_pandas
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_pairs
from pymoo_sparrow.data.shapes.roles import Shape
from pymoo_sparrow.options.data import DataOptions

#: For each item's name, those of its categories, the narrowest first.
Paths = Mapping[str, tuple[str, ...]]


def _name(cell: Any) -> str:
    return "" if pd.isna(cell) is True else value_text(cell)


def _paths_in_table(table: pd.DataFrame) -> Paths:
    """From items and then their categories. An item that has several takes its commonest."""
    if table.shape[1] < 2:
        raise ValueError(f"{option('hierarchy')} needs a column of items and one of categories")
    counted = table.groupby([one for _, one in table.items()], observed=True, dropna=False).size()
    lines = [(count, *map(_name, cells)) for cells, count in counted.items()]
    return {item: tuple(filter(None, path)) for _, item, *path in sorted(lines) if any(path)}


def _paths_in_mapping(mapping: Any) -> Paths:
    """From item to category, or from category to items. A category may have one in turn."""
    parent_of: dict[str, str] = {}
    for key, value in mapping.items():
        if isinstance(value, list | set | frozenset | tuple):
            parent_of |= dict.fromkeys(map(_name, value), _name(key))
        elif _name(value):
            parent_of[_name(key)] = _name(value)
    paths = {}
    for item, parent in parent_of.items():
        path = [parent]
        while (above := parent_of.get(path[-1], path[-1])) != path[-1]:
            if above in path:
                raise ValueError(f"{option('hierarchy')}: {above!r} is in its own category")
            path.append(above)
        paths[item] = tuple(path)
    return paths


def without_hierarchy(source: Source, hierarchy: Any) -> tuple[Source, pd.DataFrame | None]:
    """And the columns of categories, if the option names any."""
    if hierarchy is None or hasattr(hierarchy, "items") or hasattr(hierarchy, "columns"):
        return source, None
    if not isinstance(frame := source.content, pd.DataFrame):
        raise ValueError(f"{setting('hierarchy')} names a column, but the data is baskets")
    names = find_columns("hierarchy", hierarchy, frame.columns)
    return source._replace(content=frame.drop(columns=names)), frame[names]


def paths_of(
    options: DataOptions, levels: Any, frame: Any, shape: Shape, baskets: ItemRows | None
) -> Paths | None:
    if (hierarchy := as_pandas(options.itemising.hierarchy)) is None:
        return None
    if options.weighting.utility is not None:
        raise ValueError(f"{setting('hierarchy')} does not work with {setting('utility')}")
    if levels is not None and shape.long is not None:
        return _paths_in_table(pd.concat([frame[shape.long.item], levels], axis=1))
    if baskets is None or levels is not None:
        raise ValueError(
            f"{setting('hierarchy')} is for the items of baskets, and names columns only in the "
            f"long shape: give {setting('id')} and {setting('item')}"
        )
    return (_paths_in_table if isinstance(hierarchy, pd.DataFrame) else _paths_in_mapping)(
        hierarchy
    )


def with_unions(rows: ItemRows, labels: Sequence[Hashable], members: Sequence[Any]) -> ItemRows:
    """With further items, each on the rows that hold any of some item numbers."""
    by_item = rows.matrix().tocsc()
    held = [np.unique(by_item[:, own].indices) for own in members]
    ids = len(rows.items) + np.arange(len(held)).repeat(np.array(list(map(len, held)), int))
    joined = from_pairs(
        np.concatenate([rows.row_numbers(), *held]),
        np.append(rows.row_items, ids),
        rows.n_rows,
        [*rows.items, *labels],
        None if rows.values is None else np.pad(rows.values, (0, len(ids))),
    )
    return joined._replace(row_names=rows.row_names, rows_of_lines=rows.rows_of_lines)


def with_categories(rows: ItemRows, paths: Paths) -> tuple[ItemRows, dict[Hashable, Hashable]]:
    """And each item's category. One that adds nothing to a narrower one is left out."""
    by_key = {spelling_key(item): path for item, path in paths.items()}
    own = [by_key.get(spelling_key(_name(item)), ()) for item in rows.items]
    if not any(own):
        raise ValueError(
            f"{option('hierarchy')} names none of the items, which are {listed(rows.items, 5)}"
        )
    numbers: dict[tuple[str, ...], list[int]] = {}  # a category is known by its path
    for k, path in enumerate(own):
        for level in range(len(path)):
            numbers.setdefault(path[level:], []).append(k)
    idle = {path[1:] for path in numbers if numbers.get(path[1:]) == numbers[path]}
    kept = sorted(path for path in numbers if len(numbers[path]) > 1 and path not in idle)
    labels = _labels(kept, paths, {spelling_key(_name(item)) for item in rows.items})
    parent_of: dict[Hashable, Hashable] = {}
    for child, above in [*zip(rows.items, own, strict=True), *((labels[p], p[1:]) for p in kept)]:
        levels = (above[level:] for level in range(len(above)))
        if parent := next((labels[path] for path in levels if path in labels), None):
            parent_of[child] = parent
    return with_unions(rows, list(labels.values()), [numbers[path] for path in kept]), parent_of


def _labels(
    kept: list[tuple[str, ...]], paths: Paths, taken: set[str]
) -> dict[tuple[str, ...], Label]:
    """Members that the data lacks are listed too, for later data may have them."""
    members: dict[tuple[str, ...], list[str]] = {}
    for item, path in sorted(paths.items()):
        for level in range(len(path)):
            members.setdefault(path[level:], []).append(item)
    n_uses, labels = Counter(path[0] for path in kept), {}
    for path in kept:
        name, *above = path
        if n_uses[name] > 1 and above:
            name = f"{name} (in {', '.join(above)})"
        elif spelling_key(name) in taken:
            name = f"{name} (any)"
        labels[path] = Label(InCategory(name, members=tuple(members[path])))
    return labels


def _lineage(schema: Schema, item: Hashable) -> list[Hashable]:
    """An item and its categories, the narrowest first."""
    line = [item]
    while line[-1] in schema.parent_of:
        line.append(schema.parent_of[line[-1]])
    return line


def kin_ranges(schema: Schema) -> np.ndarray:
    """By column, a range that holds its members' and overlaps no other. Empty if none has any."""
    ranges = np.zeros((schema.n_columns * bool(schema.parent_of), 2), np.int64)
    if schema.parent_of:
        plain = slice(schema.n_plain)
        column = dict(zip(schema.items[plain], schema.column_of[plain].tolist(), strict=True))
        lines = ([column[one] for one in _lineage(schema, item)][::-1] for item in schema.parent_of)
        for place, line in enumerate(sorted(lines), 1):
            ranges[line, 0] = np.where(ranges[line, 0], ranges[line, 0], place)
            ranges[line, 1] = place + 1
    return ranges
