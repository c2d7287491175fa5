"""New data under the items of existing rules."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from pymoo_sparrow.data.columns.types import Text
from pymoo_sparrow.data.counting.transactions import Origin, Transactions
from pymoo_sparrow.data.counting.weighing import Weighing, weighing_of
from pymoo_sparrow.data.files.source import Source
from pymoo_sparrow.data.items.conditions import Condition, Equals, Label, OnColumn, condition_of
from pymoo_sparrow.data.items.interpreting import Baskets, Table, is_on_table, item_named
from pymoo_sparrow.data.items.labels import parse
from pymoo_sparrow.data.items.schema import LIKE_A_LABEL, Schema
from pymoo_sparrow.data.names import Names, listed
from pymoo_sparrow.data.shapes.baskets import as_item_rows
from pymoo_sparrow.data.shapes.detection import row_labels
from pymoo_sparrow.data.shapes.frames import open_source, set_aside
from pymoo_sparrow.data.shapes.item_rows import ItemRows, from_one_hot
from pymoo_sparrow.options.data import DataOptions, Reading


def _identity(label: Hashable) -> Hashable:
    """Two labels may read alike and differ in meaning."""
    return label.condition if isinstance(label, Label) else label


class Selection(NamedTuple):
    """Data that holds only the items that were asked for."""

    data: Transactions
    number_by_identity: Mapping[Hashable, int]

    def numbers(self, labels: Iterable[Hashable]) -> list[int]:
        return [self.number_by_identity[_identity(label)] for label in labels]


def select_items(
    labels: Iterable[Hashable],
    data: Any,
    options: DataOptions,
    about: Mapping[str, Any],
    may_lack: Iterable[Hashable] = (),
) -> Selection:
    """`about` is the rule table's `attrs`, which may say how its data was read.

    A table need not have the columns of the labels in `may_lack`: they are then blank.
    """
    distinct = list({_identity(label): label for label in labels}.values())
    if isinstance(data, Transactions):
        options.refuse_for_transactions()
        conditions, selected = _from_transactions(distinct, data)
    else:
        conditions, selected = _from_source(distinct, data, options, about, may_lack)
    number = {condition_of(item): k for k, item in enumerate(selected.items)}
    pairs = zip(distinct, conditions, strict=True)
    return Selection(selected, {_identity(label): number[meaning] for label, meaning in pairs})


def _from_source(
    labels: list[Hashable],
    data: Any,
    options: DataOptions,
    about: Mapping[str, Any],
    may_lack: Iterable[Hashable],
) -> tuple[Sequence[Condition], Transactions]:
    reading, _, weighting = options
    types = {one.column for one in map(condition_of, labels) if isinstance(one, OnColumn)}
    source = open_source(data, reading, {one.name for one in types if isinstance(one, Text)})
    options = options._replace(reading=_as_before(reading, source.content, about))
    source, by_row = set_aside(source, weighting, options.reading)
    rows, n_columns = _as_baskets(labels, source, options)
    reader: Table | Baskets
    if rows is None:
        reader = Table(
            _with_blank_columns(source.content, may_lack), reading, about.get("fuzzy", {})
        )
    else:
        reader = Baskets(rows)
        if types and not any(LIKE_A_LABEL.search(str(item)) for item in rows.items) and rows.items:
            names = listed(sorted(one.name for one in types))
            raise ValueError(f"the rules are about a table's columns ({names}), not about baskets")
    conditions = reader.meanings(labels)
    itemised = reader.under(Schema.of(conditions), source.notes)
    if itemised.rows.n_rows == 0:
        raise ValueError("the data is empty: it has no rows")
    origin = Origin(source.notes, source.path, n_columns)
    return conditions, Transactions.of(itemised, weighing_of(itemised, by_row, options), origin)


def _with_blank_columns(frame: pd.DataFrame, labels: Iterable[Hashable]) -> pd.DataFrame:
    columns, meanings = Names(frame.columns), map(condition_of, labels)
    names = {one.column.name for one in meanings if isinstance(one, OnColumn)}
    lacking = [name for name in sorted(names) if not columns.matching(name)]
    return frame.reindex(columns=[*frame.columns, *lacking]) if lacking else frame


def _says_shape(reading: Reading) -> bool:
    return not (reading.shape is None and reading.id is None and reading.item is None)


def _as_before(reading: Reading, content: Any, about: Mapping[str, Any]) -> Reading:
    """A frame with the columns of the mined long shape is read like it."""
    before = about.get("long_form")
    if before is None or _says_shape(reading) or not isinstance(content, pd.DataFrame):
        return reading
    columns = Names(content.columns)
    fits = all(map(columns.matching, [*before["id"], before["item"]]))
    return replace(reading, id=before["id"], item=before["item"]) if fits else reading


def _as_baskets(
    labels: list[Hashable], source: Source, options: DataOptions
) -> tuple[ItemRows | None, int]:
    """The rows of items, or None for a table; and the number of items or columns."""
    frame = source.content
    # A few new rows could pass for another shape; the rules know better.
    if labels and isinstance(frame, pd.DataFrame) and not _says_shape(options.reading):
        columns = Names(frame.columns)
        flags = list(dict.fromkeys(item_named(label, columns.position) for label in labels))
        if all(flag in columns.position for flag in flags):
            rows = from_one_hot(frame[flags], options.weighting.utility is not None)
            return rows, frame.shape[1] - len(row_labels(frame))
        if any(is_on_table(label, columns) for label in labels):
            return None, frame.shape[1]
    found = as_item_rows(source, options.reading, options.weighting)
    return found, frame.shape[1] if found is None else len(found.items)


def _from_transactions(
    labels: list[Hashable], data: Transactions
) -> tuple[Sequence[Condition], Transactions]:
    """Its cells are gone, so the labels are looked up among its items."""
    if data.samples:
        raise TypeError("rules cannot be applied to partitioned data")
    columns = Names(data.column_names)
    stepped = {steps.column.name for steps in data.schema.steps.values()}
    for label in labels:
        if label not in data.number_of and (parsed := parse(label, columns)):
            name, condition = parsed
            if type(condition) is not Equals or name in stepped:
                raise ValueError(f"{label!r} is not one of these items: pass the table itself")
    own, sets = data.weighing, data.sets
    amounts = own.utilities if len(own.utilities) else None
    rows = ItemRows(list(data.items), sets.row_start, sets.row_items, amounts, data.row_names)
    reader = Baskets(rows)
    conditions = reader.meanings(labels)
    itemised = reader.under(Schema.of(conditions), [])
    sources = dict(enumerate(reader.sources(itemised.schema)[: itemised.schema.n_plain].tolist()))
    held = {k: source for k, source in sources.items() if source >= 0}
    rows_of = {k: own.degree_row[source] for k, source in held.items() if len(own.degrees)}
    itemised = itemised._replace(
        degrees={k: own.degrees[row] for k, row in rows_of.items() if row >= 0},
        widths={k: data.width(data.intervals.searched_as[source]) for k, source in held.items()},
    )
    utilities = own.utilities if itemised.rows.values is None else itemised.rows.values
    weighing = Weighing(own.weights, utilities=utilities).with_degrees(itemised)
    return conditions, Transactions.of(itemised, weighing, data.origin)
