"""New data under the items of existing rules."""

from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from pymoo_sparrow.data.columns.types import Text
from pymoo_sparrow.data.counting.transactions import Origin, Transactions
from pymoo_sparrow.data.counting.weighing import Weighing, weighing_of
from pymoo_sparrow.data.files.source import Expected, Source
from pymoo_sparrow.data.items.conditions import (
    Condition,
    Equals,
    InBasket,
    Label,
    OnColumn,
    condition_of,
)
from pymoo_sparrow.data.items.interpreting import Baskets, Table, is_on_table, item_named
from pymoo_sparrow.data.items.labels import columns_meant, columns_valued, parse
from pymoo_sparrow.data.items.schema import LIKE_A_LABEL, Schema, joined
from pymoo_sparrow.data.names import Names, listed
from pymoo_sparrow.data.shapes.arranging import Arranged, arrange
from pymoo_sparrow.data.shapes.flags import from_flags
from pymoo_sparrow.data.shapes.frames import open_source, set_aside
from pymoo_sparrow.data.shapes.item_rows import ItemRows
from pymoo_sparrow.data.shapes.roles import Clues, Role, Shape, find_shape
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
    measured: Collection[str] = (),
) -> Selection:
    """`about` is the rule table's `attrs`, which may say how its data was read.

    A table need not have the columns of the labels in `may_lack`: they are then blank.
    The values of the `measured` columns are kept.
    """
    distinct = list({_identity(label): label for label in labels}.values())
    if isinstance(data, Transactions):
        options.refuse_for_transactions()
        conditions, selected = _from_transactions(distinct, data)
    else:
        conditions, selected = _from_source(distinct, data, options, about, may_lack, measured)
    number = {condition_of(item): k for k, item in enumerate(selected.items)}
    pairs = zip(distinct, conditions, strict=True)
    return Selection(selected, {_identity(label): number[meaning] for label, meaning in pairs})


def _from_source(
    labels: list[Hashable],
    data: Any,
    options: DataOptions,
    about: Mapping[str, Any],
    may_lack: Iterable[Hashable],
    measured: Collection[str],
) -> tuple[Sequence[Condition], Transactions]:
    reading, _, weighting = options
    types = {one.column for one in map(condition_of, labels) if isinstance(one, OnColumn)}
    items = {str(one.item) for one in map(condition_of, labels) if isinstance(one, InBasket)}
    expected = Expected(
        {one.name for one in types if isinstance(one, Text)}, () if types else items
    )
    source = open_source(data, reading, expected)
    options = options._replace(reading=_as_before(reading, source.content, about))
    source, by_row = set_aside(source, weighting, options.reading)
    of_table, arranged = _arranged(labels, source, options, about, may_lack)
    readers: list[tuple[Table | Baskets, list[Hashable]]] = []
    if arranged.table is not None:
        frame = _with_blank_columns(arranged.table, may_lack)
        readers.append((Table(frame, reading, about.get("fuzzy", {})), of_table))
    if (rows := arranged.baskets) is not None:
        on_table = set(map(_identity, of_table))
        of_baskets = [label for label in labels if _identity(label) not in on_table]
        _refuse_conditions(of_baskets, rows)
        readers.append((Baskets(rows), of_baskets))
    parts, meaning = {}, dict[Hashable, Condition]()
    for reader, own in readers:
        conditions = reader.meanings(own)
        meaning |= dict(zip(map(_identity, own), conditions, strict=True))
        parts[type(reader)] = reader.under(
            replace(Schema.of(conditions), measured=measured), source.notes
        )
    itemised = joined(parts.get(Table), parts.get(Baskets))
    if itemised.rows.n_rows == 0:
        raise ValueError("the data is empty: it has no rows")
    origin = Origin(source.notes, source.path, arranged.n_columns, arranged.shape)
    selected = Transactions.of(itemised, weighing_of(itemised, by_row, options), origin)
    return [meaning[_identity(label)] for label in labels], selected


def _refuse_conditions(labels: list[Hashable], rows: ItemRows) -> None:
    """Unless some rules are about items, or the baskets' items are spelled like a table's."""
    names = {one.column.name for one in map(condition_of, labels) if isinstance(one, OnColumn)}
    has_items = not all(isinstance(condition_of(label), OnColumn) for label in labels)
    if has_items or any(LIKE_A_LABEL.search(str(item)) for item in rows.items):
        return
    if names and rows.items:
        raise ValueError(
            f"the rules are about a table's columns ({listed(sorted(names))}), not about baskets"
        )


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


def _arranged(
    labels: list[Hashable],
    source: Source,
    options: DataOptions,
    about: Mapping[str, Any],
    may_lack: Iterable[Hashable],
) -> tuple[list[Hashable], Arranged]:
    """The labels that are conditions on the data's table, and the data."""
    frame, (reading, _, weighting) = source.content, options
    clues = Clues(lists=about.get("lists", {}))
    if not isinstance(frame, pd.DataFrame):
        return [], arrange(source, reading, weighting, clues)
    # A few new rows could pass for another shape; the rules know better.
    columns, lists, lacking = Names(frame.columns), Names(clues.lists), set(may_lack)
    flags, of_table, others = {}, [], []
    for label in labels if not _says_shape(reading) else ():
        is_condition = isinstance(condition_of(label), OnColumn)
        fits_table = is_on_table(label, columns) and not is_on_table(label, lists)
        named = columns.matching(item_named(label, columns.position))
        if named and not (is_condition and fits_table):
            flags[named[0]] = named[0]
        elif fits_table or (is_condition and label in lacking):
            of_table.append(label)
        else:
            others.append(label)
    if flags and all(label in lacking for label in others) and not clues.lists:
        rows = from_flags(frame, flags, weighting.utility is not None, source.notes)
        shape = Shape(flags=flags)
        return of_table, Arranged(rows, frame if of_table else None, shape, _width(frame, reading))
    if of_table and not flags and not others:
        return labels, Arranged(None, frame, Shape(), frame.shape[1])
    valued = {one.column.name for one in map(condition_of, of_table) if isinstance(one, OnColumn)}
    valued = columns_meant(valued, frame.columns) | columns_valued(of_table, frame.columns)
    arranged = arrange(source, reading, weighting, clues._replace(valued=valued))
    if arranged.baskets is None:
        return labels, arranged
    columns = Names(() if arranged.table is None else arranged.table.columns)
    of_table += [
        one for one in (labels if _says_shape(reading) else ()) if is_on_table(one, columns)
    ]
    return of_table, arranged._replace(table=frame if of_table else None)


def _width(frame: pd.DataFrame, reading: Reading) -> int:
    """The number of columns that mining would have counted."""
    roles = find_shape(frame, replace(reading, shape="onehot"), Clues()).roles
    return sum(role in (Role.FLAG, Role.ORDINARY) for role in roles.values())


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
