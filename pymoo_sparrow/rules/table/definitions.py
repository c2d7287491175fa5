"""What a rule's items mean, as rule files store it: each condition, with its column's type."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import MISSING, fields, is_dataclass
from typing import Any

from pymoo_sparrow.data.columns import types
from pymoo_sparrow.data.items import conditions
from pymoo_sparrow.data.items.conditions import NEGATION, Condition, Label, MaybeNegated

# These names, and those of the classes' fields, are part of the format.
_KINDS: dict[str, type] = {
    "any": types.ColumnType,  # left to the data, for a version 1 file does not say
    "text": types.Text,
    "numbers": types.Numbers,
    "dates": types.Dates,
    "equals": conditions.Equals,
    "differs": conditions.Differs,
    "interval": conditions.Interval,
    "fuzzy": conditions.Fuzzy,
    "in basket": conditions.InBasket,
    "not in basket": conditions.NotInBasket,
    "in category": conditions.InCategory,
    "maybe negated": MaybeNegated,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def _stored(value: Any) -> Any:
    if not is_dataclass(value):
        return value
    own = {one: getattr(value, one.name) for one in fields(value)}
    told = {
        one.name: part for one, part in own.items() if one.default is MISSING or part != one.default
    }
    return {"kind": _NAMES[type(value)]} | {name: _stored(part) for name, part in told.items()}


def restored(value: Any) -> Any:
    """A value from JSON, which has no tuples and no classes."""
    if isinstance(value, dict):
        parts = {name: restored(part) for name, part in value.items()}
        return _KINDS[parts.pop("kind")](**parts)
    return tuple(map(restored, value)) if isinstance(value, list) else value


def definitions_of(items: Iterable[Hashable]) -> dict[str, Any]:
    labels = sorted(item for item in items if isinstance(item, Label))
    return {str(label): _stored(label.condition) for label in labels}


def may_negate(item: Hashable) -> bool:
    return isinstance(item, str) and item.startswith(NEGATION)


def _from_version_1(item: Any, fuzzy: dict[str, Any]) -> Hashable:
    if isinstance(item, str) and item in fuzzy:
        name, *shape = restored(fuzzy[item])
        term = item.removeprefix(f"{name} is ")
        return Label(conditions.Fuzzy(types.ColumnType(name), term, *shape), item)
    return Label(MaybeNegated(item)) if may_negate(item) else restored(item)


def defined(item: Any, definitions: dict[str, Any] | None, about: Mapping[Any, Any]) -> Hashable:
    """A stored item with its meaning. Version 1 files have no definitions, but only `about`."""
    if definitions is None:
        return _from_version_1(item, about.get("fuzzy", {}))
    if not isinstance(item, str) or item not in definitions:
        return restored(item)
    if not isinstance(condition := restored(definitions[item]), Condition):
        raise ValueError(f"the definition of {item!r} is not a condition")
    return Label(condition, item)
