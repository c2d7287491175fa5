"""The map of which columns or items are linked: a list of names, with arcs between them."""

from collections import Counter
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from pymoo_sparrow.plots.page.entries import Entry

MOST_NAMES = 24
_ROW, _WIDTH = 32, 110  # in pixels; page.css has the same row height


class Name(NamedTuple):
    text: str
    n_rules: int
    first_rule: int


class Arc(NamedTuple):
    ends: tuple[str, str]
    path: str
    width: float
    n_rules: int


class LinkMap(NamedTuple):
    names: list[Name]
    arcs: list[Arc]
    n_left_out: int
    width: int = _WIDTH

    @property
    def height(self) -> int:
        return _ROW * len(self.names)


def _in_order(neighbours: dict[str, list[str]]) -> list[str]:
    """Depth first, so that linked names stand together and their arcs are short."""
    ordered: dict[str, None] = {}
    for start in neighbours:
        waiting = [start]
        while waiting:
            if (name := waiting.pop()) not in ordered:
                ordered[name] = None
                waiting += sorted(neighbours[name], key=lambda one: -len(neighbours[one]))
    return list(ordered)


def link_map(entries: Sequence[Entry]) -> LinkMap:
    """Of the names that come first."""
    links, n_rules, first = Counter[tuple[str, str]](), Counter[str](), dict[str, int]()
    for entry in entries:
        own = dict.fromkeys(name for side in entry.subjects for name in side)
        links.update({(min(pair), max(pair)): 1 for pair in product(*entry.subjects)})
        n_rules.update(list(own))
        if len(first.keys() | own.keys()) <= MOST_NAMES:
            first |= {name: entry.number for name in own if name not in first}
    drawn = [(x, y) for x, y in links if x != y and x in first and y in first]
    neighbours: dict[str, list[str]] = {name: [] for name in first}
    for x, y in drawn:
        neighbours[x].append(y)
        neighbours[y].append(x)
    place = {name: k for k, name in enumerate(_in_order(neighbours))}
    longest = max((abs(place[x] - place[y]) for x, y in drawn), default=1)
    arcs = []
    for x, y in drawn:
        top, bottom = sorted(_ROW * (place[end] + 0.5) for end in (x, y))
        bulge = (_WIDTH - 8) * ((bottom - top) / _ROW / max(longest, 4)) ** 0.7
        path = f"M{_WIDTH} {top:g}A{bulge:.1f} {(bottom - top) / 2:g} 0 0 0 {_WIDTH} {bottom:g}"
        arcs.append(Arc((x, y), path, min(1.2 + links[x, y] ** 0.5, 6), links[x, y]))
    names = [Name(name, n_rules[name], first[name]) for name in place]
    return LinkMap(names, arcs, len(n_rules) - len(names))
