"""Finding the columns and items that a user names."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from pymoo_sparrow import _checks, _spelling


def as_names(names: Any) -> list[Any]:
    """None, one name or several, as a list."""
    if names is None:
        return []
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)


def _loose(name: Any) -> str:
    return " ".join(str(name).split()).casefold()


class Names:
    """Known names, indexed by the ways in which a user may spell them."""

    def __init__(self, known: Iterable[Any]) -> None:
        self.position = {name: k for k, name in enumerate(known)}

    @cached_property
    def _alike(self) -> dict[str, list[Any]]:
        alike: dict[str, list[Any]] = {}
        for name in self.position:
            alike.setdefault(_loose(name), []).append(name)
        return alike

    def matching(self, name: Any) -> list[Any]:
        """The names that `name` spells: exactly, as text, or else ignoring case and spaces."""
        if name in self.position:
            return [name]
        alike = self._alike.get(_loose(name), [])
        return [one for one in alike if str(one) == str(name)] or alike

    def positions(self, name: Any) -> list[int]:
        return [self.position[one] for one in self.matching(name)]


def find_columns(option: str, names: Any, columns: Iterable[Any]) -> list[Any]:
    """The columns that an option names; an unknown one is an error."""
    if not (wanted := as_names(names)):
        return []
    known, found = Names(columns), []
    for name in [names] if isinstance(names, tuple) and names in known.position else wanted:
        if not (matches := known.matching(name)):
            hint = _checks.suggestion(name, known.position) or f" It has: {listed(known.position)}."
            raise ValueError(f"{_spelling.option(option)}: the data has no column {name!r}.{hint}")
        found += matches
    return found


def listed(names: Iterable[Any], most: int = 12) -> str:
    texts = [str(name) for name in names]
    more = f" and {len(texts) - most:,} more" if len(texts) > most else ""
    return ", ".join(texts[:most]) + more


def told_apart(names: list[Any], notes: list[str]) -> list[Any]:
    """The names of columns, with a second "answer" as "answer (2)"."""
    taken, seen, distinct, new = set(map(str, names)), Counter[str](), [], []
    for name in names:
        seen[text := str(name)] += 1
        if seen[text] > 1:
            while (name := f"{text} ({seen[text]})") in taken:
                seen[text] += 1
            taken.add(name)
            new.append(name)
        distinct.append(name)
    if new:
        notes.append(f"Told repeated headings apart: {listed(new)}.")
    return distinct
