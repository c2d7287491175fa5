"""What a target asks of a table's columns: fixed items, a condition of its own, or means."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple, Self

from pymoo_sparrow._spelling import option
from pymoo_sparrow.data.columns.types import Column
from pymoo_sparrow.data.items.conditions import Equals, Interval, OnColumn
from pymoo_sparrow.data.items.labels import columns_meant, parse
from pymoo_sparrow.data.names import Names


class Targets(NamedTuple):
    columns: Collection[str] = ()
    conditions: Mapping[str, list[OnColumn]] = {}  # by column, with its type left open
    averaged: Collection[str] = ()  # those that are measured if they are quantities

    @classmethod
    def of(cls, names: Collection[Any], columns: Iterable[Any], wants_means: bool) -> Self:
        known, conditions = Names(columns), dict[str, list[OnColumn]]()
        for name in names:
            if not known.matching(name) and (parsed := parse(name, known)):
                conditions.setdefault(str(parsed[0]), []).append(parsed[1])
        meant = columns_meant(names, known.position)
        return cls(meant, conditions, meant - set(conditions) if wants_means else ())

    def around_conditions(self, column: Column, is_binned: bool) -> list[OnColumn]:
        """The column's conditions and the ranges between them; nothing if its values will do."""
        asked = [
            replace(one, column=column.type)
            for one in dict.fromkeys(self.conditions.get(column.name, ()))
            if type(one) in (Interval, Equals)
        ]
        if not (is_binned or any(isinstance(one, Interval) for one in asked)) or not asked:
            return []
        for one in asked:
            if not column.ordered:
                raise _refusal(f"{one.label()!r} needs numbers or dates, but the column holds text")
            if len(one.places(column)) in (0, len(column.levels)):
                which = "every" if len(one.places(column)) else "no"
                raise _refusal(f"{one.label()!r} is true of {which} row")
        asked.sort(key=lambda one: one.places(column)[0])
        for one, other in pairwise(asked):
            if one.places(column)[-1] >= other.places(column)[0]:
                raise _refusal(f"{one.label()!r} and {other.label()!r} overlap; mine one at a time")
        gaps = [_between(column, *ends) for ends in pairwise([None, *map(_as_range, asked), None])]
        found = [*asked, *(gap for gap in gaps if gap and len(gap.places(column)))]
        return sorted(found, key=lambda one: one.places(column)[0])


NO_TARGETS = Targets()


def _refusal(cause: str) -> ValueError:
    return ValueError(f"{option('target')}: {cause}")


def _as_range(condition: Any) -> Interval:
    if isinstance(condition, Interval):
        return condition
    return Interval(condition.column, condition.value, condition.value, includes_low=True)


def _between(column: Column, below: Interval | None, above: Interval | None) -> Interval | None:
    if (below and below.high is None) or (above and above.low is None):
        return None
    return Interval(
        column.type,
        below.high if below else None,
        above.low if above else None,
        includes_low=bool(below and not below.includes_high),
        includes_high=not (above and above.includes_low),
    )
