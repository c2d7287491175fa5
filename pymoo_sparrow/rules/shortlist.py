"""From a front to the rules that are worth a reader's time."""

import numpy as np

from pymoo_sparrow.data.counting.packing import is_interval
from pymoo_sparrow.rules.model import measures
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.front import Front

LEARNED_RULES = 40
_MERITS = {name: measures.MEASURES[name] for name in ("mutual_information", "confidence_low")}


def _distinct_findings(space: RuleSpace, rules: RuleSet) -> np.ndarray:
    """Of rules that differ only in where bounds lie: the most informative, and the surest."""

    def gist(item: int) -> tuple[int, bool, bool]:
        if not is_interval(item):
            return item, False, False
        column = space.data.intervals.of(item)
        low, high = column.range_of(item)
        return column.base, low > 0, high < len(column.steps)

    kinds: dict[object, list[int]] = {}
    for k, (items, n_left) in enumerate(zip(rules.items.tolist(), rules.n_left, strict=True)):
        sides = frozenset(
            frozenset(map(gist, side))
            for side in (items[:n_left], [i for i in items[n_left:] if i >= 0])
        )
        kinds.setdefault(sides, []).append(k)
    merits = measures.evaluate(_MERITS, measures.Counts(space.data, rules)).values()
    return np.unique(
        [rows[merit[rows].argmax()] for rows in kinds.values() for merit in merits]
    ).astype(int)


def shortlist(front: Front, rules: RuleSet, layers: np.ndarray, most: int | None) -> np.ndarray:
    """The rows to report: at most `most` of each group and layer."""
    space, rows = front.space, np.arange(rules.size)
    if most is None and space.data.intervals and space.limits.tested:
        rows, most = _distinct_findings(space, rules), LEARNED_RULES
    if most is None or len(rows) == 0:
        return rows
    gains, each = space.gains(rules), [rows[layers[rows] == k] for k in np.unique(layers[rows])]
    return np.concatenate(
        [own[front.thinned(rules.take(own), gains[own], most, most)] for own in each]
    )
