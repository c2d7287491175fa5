"""Argument checks whose errors name the parameter, its range and the value."""

import math
from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from pymoo_sparrow._spelling import option


def whole(name: str, value: Any, least: int) -> int:
    message = f"{option(name)} must be a whole number of at least {least}, got {value!r}"
    if isinstance(value, bool) or not isinstance(value, Integral):
        raise TypeError(message)
    if int(value) < least:
        raise ValueError(message)
    return int(value)


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, above: bool = False
) -> float:
    """A finite number in [low, high], or in (low, high] if `above`."""
    opening = "(" if above or low == -math.inf else "["
    closing = ")" if high == math.inf else "]"
    span = f"{opening}{low:g}, {high:g}{closing}"
    message = f"{option(name)} must be a number in {span}, got {value!r}"
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(message)
    result = float(value)
    if not (math.isfinite(result) and low <= result <= high) or (above and result == low):
        raise ValueError(message)
    return result


def flag(name: str, value: Any) -> bool:
    if value not in (True, False):
        raise TypeError(f"{option(name)} must be True or False, got {value!r}")
    return bool(value)


def choice(name: str, value: Any, options: Collection[Any]) -> Any:
    if value not in list(options):
        known = ", ".join(map(repr, options))
        raise ValueError(f"{option(name)} must be one of {known}, got {value!r}")
    return value


def jobs(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value == 0:
        raise ValueError(
            f"{option(name)} must be a number of cores, or -1 for all of them, got {value!r}"
        )
    return int(value)


def suggestion(word: Any, known: Collection[Any]) -> str:
    """' Did you mean ...?' if one of `known` is close to `word`, else ''."""
    names = {str(name).lower(): name for name in known}
    close = get_close_matches(str(word).lower(), names, n=1)
    return f" Did you mean {names[close[0]]!r}?" if close else ""


def keywords(owner: str, given: Collection[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise TypeError(f"{owner} got an unknown keyword {name!r}.{suggestion(name, known)}")
