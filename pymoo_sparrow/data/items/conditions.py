"""What an item says: a small typed value that prints itself and selects rows.

A new kind of item is a subclass of `OnColumn` with `label` and `places`.
"""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pymoo_sparrow.data.columns.types import Column, ColumnType
from pymoo_sparrow.data.items.bounds import n_below, share_of_range

NEGATION = "not "
_NOWHERE = np.empty(0, np.int64)


@dataclass(frozen=True)
class Condition:
    def label(self) -> str:
        raise NotImplementedError

    @property
    def negated(self) -> bool:
        return False


class Label(str):
    """An item as users see and compare it, which still knows what it means."""

    __slots__ = ("condition",)
    condition: Condition

    def __new__(cls, condition: Condition, text: str | None = None) -> Self:
        label = super().__new__(cls, condition.label() if text is None else text)
        label.condition = condition
        return label

    def __reduce__(self) -> tuple[Any, ...]:
        return Label, (self.condition, str(self))


@dataclass(frozen=True)
class InBasket(Condition):
    """A basket holds the item. Unless `exact`, another spelling will do if the data lacks this."""

    item: Hashable
    exact: bool = False

    def label(self) -> str:
        return str(self.item)


@dataclass(frozen=True)
class NotInBasket(InBasket):
    def label(self) -> str:
        return f"{NEGATION}{self.item}"

    @property
    def negated(self) -> bool:
        return True


@dataclass(frozen=True)
class InCategory(InBasket):
    """A basket holds any of the `members`. The `item` is the category's name."""

    members: tuple[Hashable, ...] = ()


@dataclass(frozen=True)
class MaybeNegated(Condition):
    """A label like "not X" from a version 1 file, which does not say what it meant."""

    text: str

    def label(self) -> str:
        return self.text

    @property
    def negated(self) -> bool:
        return True


@dataclass(frozen=True)
class OnColumn(Condition):
    """A condition on one column of a table. A missing value meets none."""

    column: ColumnType

    def places(self, column: Column) -> np.ndarray:
        """The positions of the column's levels that meet it."""
        raise NotImplementedError

    def degrees(self, column: Column) -> np.ndarray | None:
        """Each level's membership, if the condition holds by degrees."""
        return None

    def width(self, column: Column, places: np.ndarray) -> float:
        """The share of the column's range that it spans."""
        return 0.0


@dataclass(frozen=True)
class Equals(OnColumn):
    value: str

    def label(self) -> str:
        return f"{self.column.name}={self.value}"

    def places(self, column: Column) -> np.ndarray:
        places = column.places_of(self.value)
        if places or column.holds_text:
            return np.array(places, np.int64)
        try:
            return np.arange(*(n_below(column.levels, self.value, on) for on in (False, True)))
        except ValueError:  # a word is none of a column's numbers
            return _NOWHERE


@dataclass(frozen=True)
class Differs(Equals):
    def label(self) -> str:
        return NEGATION + super().label()

    def places(self, column: Column) -> np.ndarray:
        return np.delete(np.arange(len(column.levels)), super().places(column))

    @property
    def negated(self) -> bool:
        return True


@dataclass(frozen=True)
class Interval(OnColumn):
    """Bounds are text, so that they mean just what they print. None leaves a side open."""

    low: str | None = None
    high: str | None = None
    includes_low: bool = False
    includes_high: bool = True

    def label(self) -> str:
        name, low, high = self.column.name, "=" * self.includes_low, "=" * self.includes_high
        if self.high is None:
            return f"{name} >{low} {self.low}"
        upper = f"{name} <{high} {self.high}"
        return upper if self.low is None else f"{self.low} <{low} {upper}"

    def places(self, column: Column) -> np.ndarray:
        levels = column.levels
        try:
            first = 0 if self.low is None else n_below(levels, self.low, not self.includes_low)
            end = (
                len(levels) if self.high is None else n_below(levels, self.high, self.includes_high)
            )
        except ValueError as error:
            raise ValueError(f"in {self.label()!r}, {error}") from None
        return np.arange(first, end)

    def width(self, column: Column, places: np.ndarray) -> float:
        return share_of_range(*column.levels[[*places[[0, -1]], 0, -1]]) if len(places) else 0.0


@dataclass(frozen=True)
class Fuzzy(OnColumn):
    """Membership runs in straight lines through the corners, and is flat beyond them."""

    term: str  # such as "low"
    corners: tuple[float, ...]  # for dates, seconds since 1970
    heights: tuple[float, ...]
    threshold: float  # memberships at or below it count as zero

    def label(self) -> str:
        return f"{self.column.name} is {self.term}"

    def degrees(self, column: Column) -> np.ndarray:
        degrees = np.interp(as_floats(column.levels), self.corners, self.heights)
        return np.where(degrees > self.threshold, degrees, 0)

    def places(self, column: Column) -> np.ndarray:
        return np.flatnonzero(self.degrees(column))


def as_floats(levels: np.ndarray) -> np.ndarray:
    """Dates become seconds since 1970."""
    if levels.dtype.kind == "M":
        return (levels - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return levels.astype(float)


def condition_of(item: Hashable) -> Condition:
    """The meaning of one of a schema's items: those of baskets mostly go without a `Label`."""
    return item.condition if isinstance(item, Label) else InBasket(item)
