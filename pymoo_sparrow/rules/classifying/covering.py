"""From a table's features to a short list of rules."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pymoo_sparrow.data.columns.types import Column
from pymoo_sparrow.data.files.cells import value_text
from pymoo_sparrow.data.items.bins import equal_frequency_cuts
from pymoo_sparrow.data.items.conditions import Equals, Interval, Label
from pymoo_sparrow.data.items.steps import Steps
from pymoo_sparrow.rules.classifying.growing import Task, surest_rule

# A quantity's steps: over all rows, and over one class's.
_MOST_STEPS, _MOST_STEPS_A_CLASS = 256, 16
# A rule is sought on at most this many of the uncovered rows.
_MOST_ROWS = 10_000
# The m of the m-estimate, in square roots of the rows, on two classes: for the first condition,
# and for each other.
_SHRINKAGE, _SHRINKAGE_PER_ITEM = 1.5, 0.3
# The errors that a rule must save, in fourth roots of the rows: for itself, and for each condition.
_COST, _COST_PER_ITEM = 0.5, 0.2


class RuleList(NamedTuple):
    antecedents: list[frozenset[Label]]  # the last is empty
    counts: np.ndarray  # (n_rules, n_classes): the rows that each decides
    is_cut_short: bool


def _steps_for(column: Column, classes: np.ndarray) -> Steps:
    """Steps of equal size, cut again where each class lies: a rare one could hide within a step."""
    starts = [equal_frequency_cuts(column.counts(), _MOST_STEPS)]
    if len(starts[0]) < len(column.levels) - 1:
        known, n_levels = column.codes >= 0, len(column.levels)
        ranked = np.sort(classes[known].astype(np.int64) * n_levels + column.codes[known])
        ends = np.unique(np.r_[0, np.bincount(classes[known]).cumsum()])  # of each class's run
        n_steps = min(max(_MOST_STEPS // len(ends), 1), _MOST_STEPS_A_CLASS)
        quantiles = np.linspace(ends[:-1], ends[1:] - 1, n_steps + 1).round().astype(int)
        levels = ranked[quantiles] % n_levels
        # A rule for a class starts at one of its values, and ends just past one.
        starts += [levels[: n_steps // 2 + 1].ravel(), levels[n_steps // 2 :].ravel() + 1]
    return Steps.at(column, np.concatenate(starts))


class Covering:
    """`width` is that of the beams."""

    def __init__(
        self, features: Sequence[Column], classes: np.ndarray, max_conditions: int, width: int
    ) -> None:
        self.features, self.classes, self.width = features, classes.astype(np.int32), width
        self.steps = {
            k: _steps_for(one, classes)
            for k, one in enumerate(features)
            if one.ordered and len(one.levels) > 2
        }
        codes = [
            self.steps[k].codes(x) if k in self.steps else x.codes for k, x in enumerate(features)
        ]
        self.codes = np.array(codes, np.int32).reshape(len(features), len(classes))
        self.n_classes = int(classes.max()) + 1
        per_length = _SHRINKAGE + _SHRINKAGE_PER_ITEM * (np.arange(max_conditions + 1) - 1)
        self.shrinkage = per_length * min(len(classes), _MOST_ROWS) ** 0.5 * 2 / self.n_classes

    def _holds(self, box: np.ndarray, codes: np.ndarray) -> np.ndarray:
        own = codes[box[:, 0]]
        return ((own >= box[:, 1:2]) & (own < box[:, 2:])).all(axis=0)

    def _needed(self, box: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Without the conditions that later ones have made idle."""
        for k in reversed(range(len(box))):
            if (
                self._holds(rest := np.delete(box, k, axis=0), codes).sum()
                == self._holds(box, codes).sum()
            ):
                box = rest
        return box

    def _with_margins(self, box: np.ndarray, codes: np.ndarray) -> np.ndarray:
        """Move each bound from the last row that it holds to halfway toward the first it bars."""
        for k, (feature, *ends) in enumerate(box.tolist()):
            if feature not in self.steps:
                continue
            values, steps = self.steps[feature].least, codes[feature]
            steps = steps[self._holds(np.delete(box, k, axis=0), codes) & (steps >= 0)]
            for side, bound in enumerate(ends):
                below, above = steps[steps < bound], steps[steps >= bound]
                if len(below) and len(above):
                    last, first = below.max(), above.min()
                    middle = values[last] + (values[first] - values[last]) / 2
                    bound = min(max(values.searchsorted(middle, "right"), last + 1), first)
                else:
                    bound = side * len(values)
                box[k, 1 + side] = bound
        return box

    def _cover(
        self, most: int, default: int | None, rng: np.random.RandomState
    ) -> list[np.ndarray]:
        """Boxes in order. The `default` class gets none."""
        n_codes = self.codes.max(axis=1, initial=0).astype(np.int64) + 1
        is_ordered = np.isin(np.arange(len(n_codes)), list(self.steps))
        left, boxes = np.arange(len(self.classes)), list[np.ndarray]()
        while self.features and len(left) and np.ptp(self.classes[left]) and len(boxes) < most:
            seen = left if len(left) <= _MOST_ROWS else np.sort(rng.choice(left, _MOST_ROWS, False))
            codes, classes = self.codes.take(seen, axis=1), self.classes[seen]
            totals = np.bincount(classes, minlength=self.n_classes)
            if default is not None:
                totals[default] = 0
            task = Task(codes, n_codes, is_ordered, classes, totals, self.shrinkage)
            if (box := surest_rule(task, self.width)) is None:
                break
            boxes.append(box := self._with_margins(self._needed(box, codes), codes))
            left = left[~self._holds(box, self.codes)[left]]
        return boxes

    def _label(self, feature: int, low: int, high: int) -> Label:
        if (steps := self.steps.get(feature)) is not None:
            if high - low == len(steps):  # it bars only blanks
                return Label(Interval(steps.column, value_text(steps.least[0]), includes_low=True))
            return Label(steps.condition(low, high))
        column = self.features[feature]
        return Label(Equals(column.type, column.texts(low + 1)[low]))

    def rule_list(
        self, max_rules: int, default: int | None, rng: np.random.RandomState
    ) -> RuleList:
        # More are grown than are kept, since the first may all be of one class.
        boxes = [*self._cover(max(2 * max_rules, 100), default, rng), np.empty((0, 3), int)]
        fires = np.array([self._holds(box, self.codes) for box in boxes]).T
        costs = len(fires) ** 0.25 * (_COST + _COST_PER_ITEM * np.array(list(map(len, boxes))))
        kept, counts, is_cut_short = pruned(fires, self.classes, costs, max_rules)
        antecedents = [frozenset(self._label(*one) for one in boxes[k].tolist()) for k in kept]
        return RuleList(antecedents, counts, is_cut_short)


def pruned(
    fires: np.ndarray, classes: np.ndarray, costs: np.ndarray, most: int
) -> tuple[np.ndarray, np.ndarray, bool]:
    """Drop the least useful rule until each saves more errors than it costs, and few stay.

    `fires` has a column for each rule, of which the last matches every row. Returns the rules that
    stay, the classes of the rows that each decides, and whether a useful rule had to go.
    """
    n_rules, n_classes = fires.shape[1], int(classes.max()) + 1
    is_kept, is_cut_short = np.ones(n_rules, bool), False
    first, second = np.zeros((2, len(classes)), np.int64)
    stale = np.arange(len(classes))
    while True:
        firing = fires[stale] & is_kept
        first[stale] = firing.argmax(axis=1)
        firing[np.arange(len(stale)), first[stale]] = False
        second[stale] = firing.argmax(axis=1)
        # For each rule, and each that would take over from it: how many rows of each class.
        kept, rank = np.flatnonzero(is_kept), is_kept.cumsum() - 1
        cells = (rank[first] * len(kept) + np.maximum(rank[second], 0)) * n_classes + classes
        shape = len(kept), len(kept), n_classes
        moved = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        counts = moved.sum(axis=1)
        hits = counts.max(axis=1)
        gained = (counts + moved).max(axis=2).sum(axis=1) - hits.sum()
        worth = (hits - gained - costs[kept])[:-1]
        if len(kept) == 1 or (worth.min() > 0 and len(kept) <= most):
            return kept, counts, is_cut_short
        is_cut_short |= bool(worth.min() > 0)
        is_kept[weakest := kept[worth.argmin()]] = False
        stale = np.flatnonzero((first == weakest) | (second == weakest))
