"""Labels that come as plain text, such as "age > 30". This is the only place that parses one."""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from pymoo_sparrow.data.columns.types import ColumnType
from pymoo_sparrow.data.items.conditions import (
    NEGATION,
    Differs,
    Equals,
    Fuzzy,
    Interval,
    OnColumn,
)
from pymoo_sparrow.data.names import Names

_BOUND = r"-?(?:inf|\.?\d[\d.:e+ -]*?)"
_LAST_BOUND = re.compile(rf"(.*?) ?([<>])(=?) ?({_BOUND})", re.DOTALL)
_EQUAL_NUMBER = re.compile(rf"(.*?) ?== ?({_BOUND})", re.DOTALL)
_FIRST_BOUND = re.compile(rf"({_BOUND}) ?<(=?) ?(.*)", re.DOTALL)


def _readings(text: str) -> Iterator[OnColumn]:
    """All that the text could say, whatever the columns are called. Their types are left open."""
    if equal := _EQUAL_NUMBER.fullmatch(text):
        yield Equals(ColumnType(equal[1]), equal[2])
    for sign in re.finditer("=| is ", text):
        name, value = text[: sign.start()], text[sign.end() :].strip()
        if sign[0] != "=":
            yield Fuzzy(ColumnType(name), value, (), (), 0.0)
            continue
        yield Equals(ColumnType(name), value)
        if name.startswith(NEGATION):
            yield Differs(ColumnType(name.removeprefix(NEGATION)), value)
    yield from _intervals(text)
    yield from _intervals(plain := text.replace("≥", ">=").replace("≤", "<="))
    if first := _FIRST_BOUND.fullmatch(plain):
        yield Interval(ColumnType(first[3]), low=first[1], includes_low=bool(first[2]))


def _intervals(text: str) -> Iterator[Interval]:
    if last := _LAST_BOUND.fullmatch(text):
        name, side, equal, bound = last.groups()
        if side == ">":
            yield Interval(ColumnType(name), low=bound, includes_low=bool(equal))
            return
        yield Interval(ColumnType(name), high=bound, includes_high=bool(equal))
        if first := _FIRST_BOUND.fullmatch(name):
            yield Interval(ColumnType(first[3]), first[1], bound, bool(first[2]), bool(equal))


def parse(label: Hashable, columns: Names) -> tuple[Any, OnColumn] | None:
    """The column that a label speaks of, and what it says of it, if it is about one of these.

    A name that is spelled exactly wins, and then the longest.
    """
    found = [
        (str(name) == condition.column.name, len(str(name)), name, condition)
        for condition in (_readings(label) if isinstance(label, str) else ())
        for name in columns.matching(condition.column.name)
    ]
    return max(found, key=lambda reading: reading[:2])[2:] if found else None


def tidied(label: Hashable, columns: Names) -> Hashable:
    """As a rule would spell it, if it is a condition on one of these columns."""
    if (parsed := parse(label, columns)) is None:
        return label
    return replace(parsed[1], column=ColumnType(str(parsed[0]))).label()


def columns_meant(names: Iterable[Any], columns: Iterable[Any]) -> set[str]:
    """The columns that `names` mention: by themselves, or in a label."""
    known, meant = Names(columns), set()
    for name in names:
        parsed = parse(name, known)
        meant |= {*known.matching(name), *(parsed[:1] if parsed else ())}
    return set(map(str, meant))


def columns_valued(names: Iterable[Any], columns: Iterable[Any]) -> set[str]:
    """Those that they mention in a label, such as "churn=no"."""
    known = Names(columns)
    return columns_meant([name for name in names if not known.matching(name)], known.position)
