"""The best rules found so far."""

from collections.abc import Sequence

import moocore
import numpy as np

from pymoo_sparrow.algorithms.thinning import most_telling, volume_of
from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.rules.model.ruleset import RuleSet, support_confidence_lift
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.incumbents import Incumbents

# A front of learned intervals is thinned to three quarters of this size when it passes it, and has
# changed to speak of when its volume has grown by this share.
_CROWDED, _NOTABLE_GROWTH = 800, 2e-3
# Measured nanoseconds: to judge a rule here, to weigh one of its rows, and to price one.
_RULE_COST, _WEIGHING_COST, _PRICING_COST = 3000, 12, 40


def _starts(order: np.ndarray, keys: Sequence[np.ndarray]) -> np.ndarray:
    """Where, going through the rows in `order`, a run of equal keys begins."""
    starts = np.zeros(len(order), bool)
    starts[:1] = True
    for key in keys:
        values = key[order]
        starts[1:] |= values[1:] != values[:-1]
    return starts


def _run_heads(starts: np.ndarray) -> np.ndarray:
    """For each row, the first row of its run."""
    return np.flatnonzero(starts)[starts.cumsum() - 1]


class Front:
    """The rules in the first `depth` Pareto fronts of each group, by group and rising gains.

    A group is a consequent if each has its own front; otherwise there is just one. In a bounded
    space this is the front of support, confidence and lift, which `best` narrows down.
    """

    def __init__(self, space: RuleSpace) -> None:
        self.space = space
        #: Roughly the nanoseconds spent here on weighing rules.
        self.work = 0
        self._volume = 0.0
        empty = RuleSet.blank(0, space.limits.max_len)
        self._keep(empty, self._gains(empty))

    def _gains(self, rules: RuleSet) -> np.ndarray:
        if self.space.bounded:
            return support_confidence_lift(rules.counts, self.space.data.n_rows)
        return self.space.gains(rules)

    def _each_group(self, rules: RuleSet) -> list[np.ndarray]:
        groups = self.space.groups(rules)
        order = groups.argsort(kind="stable")
        return np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)

    def layers(self, rules: RuleSet, gains: np.ndarray) -> np.ndarray:
        """Each rule's front within its group, from 0; at least `depth` if it is further back."""
        layers = np.zeros(rules.size, np.int64)
        for rows in self._each_group(rules):
            if gains.shape[1] == 1:
                layers[rows] = np.unique(-gains[rows, 0], return_inverse=True)[1]
            elif len(rows) > 1 and self.space.depth == 1:
                layers[rows] = ~moocore.is_nondominated(-gains[rows], keep_weakly=True)
            elif len(rows) > 1:
                layers[rows] = moocore.pareto_rank(-gains[rows])
        return layers

    def absorb(self, found: RuleSet) -> bool:
        """Merge in new rules, and tell whether the front has changed to speak of."""
        if found.size == 0:
            return False
        space, before = self.space, self.rules
        if space.weighed or not (space.classic or space.bounded):
            found = space.both_ways(found)
            found = found.take(space.meets_thresholds(found))
            self.work += _RULE_COST * found.size
            if space.weighed:
                self.work += _WEIGHING_COST * int(found.counts[:, :2].sum())
            if len(space.data.weighing.utilities):
                self.work += _PRICING_COST * int(found.counts[:, 0].sum())
        rules, gains = (
            RuleSet.join([before, found]),
            np.concatenate([self.gains, self._gains(found)]),
        )
        rows = np.flatnonzero(self.layers(rules, gains) < space.depth)
        rows = rows[self._settle_ties(rules.take(rows), gains[rows])]
        if not space.data.intervals:
            self._keep(rules.take(rows), gains[rows])
            return not np.array_equal(before.items, self.rules.items)
        # Learned bounds give a front without end: it is thinned, and judged by its volume.
        rows = rows[self.thinned(rules.take(rows), gains[rows], _CROWDED, _CROWDED * 3 // 4)]
        self._keep(rules.take(rows), gains[rows])
        volume = sum(volume_of(self.gains[own]) for own in self._each_group(self.rules))
        grew = abs(volume - self._volume) > _NOTABLE_GROWTH * volume
        self._volume = volume if grew else self._volume
        return grew

    def thinned(self, rules: RuleSet, gains: np.ndarray, most: int, size: int) -> np.ndarray:
        """The rows left when each group of more than `most` is cut to its `size` most telling."""
        groups = self._each_group(rules)
        kept = [
            rows[most_telling(gains[rows], size)] if len(rows) > most else rows for rows in groups
        ]
        return np.concatenate(kept)

    def best(self) -> RuleSet:
        return self.ranked()[0]

    def ranked(self) -> tuple[RuleSet, np.ndarray]:
        """The answer in the space's own objectives, with each rule's front from 0."""
        space, rules, gains = self.space, self.rules, self.gains
        if space.bounded and not space.classic:
            gains = space.gains(rules)
            rows = np.flatnonzero(self.layers(rules, gains) == 0)
            rows = rows[self._settle_ties(rules.take(rows), gains[rows])]
            return rules.take(rows), np.zeros(len(rows), np.int64)
        layers = self.layers(rules, gains) if space.depth > 1 else np.zeros(rules.size, np.int64)
        if space.classic or not space.non_redundant:  # only the others were taken both ways round
            return rules, layers
        kept = space.without_mirrors(rules, layers)
        return rules.take(kept), layers[kept]

    def _settle_ties(self, rules: RuleSet, gains: np.ndarray) -> np.ndarray:
        """The rows in order, less repeats, longer twins, and all but a point's shortest few."""
        lengths, ties = rules.lengths(), self.space.limits.ties
        items = rules.items[:, : lengths.max(initial=0)]
        point = (*gains.T[::-1], self.space.groups(rules))
        order = np.lexsort((rules.n_left, *items.T[::-1], lengths, *point))
        if ties > 1:
            on_rows = (rules.rows_hash, *point)
            twins = order[np.lexsort([key[order] for key in on_rows])]
            keep = np.empty(rules.size, bool)
            keep[twins] = lengths[twins] == lengths[twins[_run_heads(_starts(twins, on_rows))]]
            # Rules on the same rows and columns are one rule, wherever in a gap their bounds lie.
            wording = (rules.n_left, *plain_item(items).T, *on_rows)
            alike = order[np.lexsort([key[order] for key in wording])]
            keep[alike] &= _starts(alike, wording)
            order = order[keep[order]]
        return order[np.arange(len(order)) - _run_heads(_starts(order, point)) < ties]

    def _keep(self, rules: RuleSet, gains: np.ndarray) -> None:
        space = self.space
        self.rules, self.gains = rules, gains
        if not space.bounded:
            rules, gains = rules.take(slice(0)), np.empty((0, 3))
        groups = space.groups(rules)
        firsts = np.flatnonzero(_starts(np.arange(rules.size), (groups, *gains.T)))
        ends = np.append(firsts[1:], rules.size)[: len(firsts)]
        has_room = (ends - firsts < space.limits.ties) & (
            not space.data.intervals or space.limits.tested
        )
        self.incumbents = Incumbents(
            key=groups[firsts] * (space.data.n_rows + 1) + rules.counts[firsts, 0],
            confidence=gains[firsts, 1],
            lift=gains[firsts, 2],
            tie_length=np.where(has_room, space.limits.max_len, rules.lengths()[ends - 1] - 1),
            prunes=space.bounded,
        )
