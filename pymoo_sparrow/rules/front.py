"""The best rules found so far, and the bar that a new rule has to clear."""

from typing import NamedTuple

import moocore
import numpy as np

from pymoo_sparrow._jit import inline, inner
from pymoo_sparrow.rules.ruleset import RuleSet, support_confidence_lift
from pymoo_sparrow.rules.space import RuleSpace

# Verdicts of `wanted_length`, apart from a length.
DOMINATED, NEW = 0, 2**31


class Bar(NamedTuple):
    """The front's distinct points as the searches read them; fixed during a round."""

    key: np.ndarray  # group * (n_rows + 1) + count, ascending
    confidence: np.ndarray
    lift: np.ndarray
    tie_length: np.ndarray  # the longest rule that is worth having on this very point
    prunes: bool  # False if dominated rules are wanted too


@inner
def first_at_least(keys: np.ndarray, key: int) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@inline
def rivals(bar: Bar, n_rows: int, group: int, c: int) -> tuple[int, int]:
    """The range of points in this group with a count of at least c."""
    base = group * (n_rows + 1)
    return first_at_least(bar.key, base + c), first_at_least(bar.key, base + n_rows + 1)


@inline
def wanted_length(bar: Bar, span: tuple[int, int], n_rows: int, c: int, a: int, b: int) -> int:
    """How long a rule with these counts may be and still be worth having."""
    confidence, lift = c / a, c * n_rows / (a * b)
    for k in range(span[0], span[1]):
        if (bar.confidence[k] >= confidence) & (bar.lift[k] >= lift):
            ties = bar.confidence[k] == confidence and bar.lift[k] == lift
            return bar.tie_length[k] if ties and bar.key[k] % (n_rows + 1) == c else DOMINATED
    return NEW


def _starts(*columns: np.ndarray) -> np.ndarray:
    """Where a run of equal rows begins, in sorted columns."""
    table = np.column_stack(columns)
    return np.append(True, (table[1:] != table[:-1]).any(axis=1))[: len(table)]


def _run_heads(starts: np.ndarray) -> np.ndarray:
    """For each row, the first row of its run."""
    return np.flatnonzero(starts)[starts.cumsum() - 1]


class Front:
    """The rules in the first `depth` Pareto fronts of each group, by group and rising count.

    A group is a consequent if each has its own front; otherwise there is just one.
    """

    def __init__(self, space: RuleSpace) -> None:
        self.space, self.depth = space, space.depth
        self._keep(RuleSet.blank(0, space.limits.max_len))

    def groups(self, rules: RuleSet) -> np.ndarray:
        if self.space.limits.single:
            return rules.items[np.arange(rules.size), rules.n_left]
        return np.zeros(rules.size, np.int64)

    def layers(self, rules: RuleSet) -> np.ndarray:
        """Each rule's front within its group, from 0; `depth` for any that is further back."""
        F = -support_confidence_lift(rules.counts, self.space.data.n_rows)
        groups = self.groups(rules)
        order = groups.argsort(kind="stable")
        layers = np.zeros(rules.size, np.int64)
        for rows in np.split(order, np.flatnonzero(np.diff(groups[order])) + 1):
            if len(rows) > 1 and self.depth == 1:
                layers[rows] = ~moocore.is_nondominated(F[rows], keep_weakly=True)
            elif len(rows) > 1:
                layers[rows] = moocore.pareto_rank(F[rows])
        return layers

    def absorb(self, found: RuleSet) -> bool:
        """Merge in new rules, and tell whether the front changed."""
        if found.size == 0:
            return False
        before = self.rules
        rules = RuleSet.join([before, found])
        self._keep(self._settle_ties(rules.take(self.layers(rules) < self.depth)))
        return not np.array_equal(before.items, self.rules.items)

    def _settle_ties(self, rules: RuleSet) -> RuleSet:
        """Of the rules on one point, drop repeats and longer twins, and keep the shortest few."""
        lengths = rules.lengths()
        spelling = (rules.n_left, *rules.items[:, : lengths.max()].T[::-1])
        point = (*rules.counts.T[::-1], self.groups(rules))
        order = np.lexsort((*spelling, lengths, *point))
        if self.space.limits.ties > 1:
            twins = order[np.lexsort([key[order] for key in (rules.rows_hash, *point)])]
            heads = _run_heads(_starts(*(key[twins] for key in (rules.rows_hash, *point))))
            keep = np.empty(rules.size, bool)
            keep[twins] = lengths[twins] == lengths[twins[heads]]
            order = order[keep[order] & _starts(*(key[order] for key in (*spelling, *point)))]
        place = np.arange(len(order)) - _run_heads(_starts(*(key[order] for key in point)))
        return rules.take(order[place < self.space.limits.ties])

    def _keep(self, rules: RuleSet) -> None:
        self.rules = rules
        limits, n_rows = self.space.limits, self.space.data.n_rows
        if self.depth > 1:
            rules = rules.take(slice(0))
        groups = self.groups(rules)
        firsts = np.flatnonzero(_starts(groups, rules.counts))
        ends = np.append(firsts[1:], rules.size)[: len(firsts)]
        _, confidence, lift = support_confidence_lift(rules.counts[firsts], n_rows).T.copy()
        self.bar = Bar(
            key=groups[firsts] * (n_rows + 1) + rules.counts[firsts, 0],
            confidence=confidence,
            lift=lift,
            tie_length=np.where(
                ends - firsts < limits.ties, limits.max_len, rules.lengths()[ends - 1] - 1
            ),
            prunes=self.depth == 1,
        )
