"""With a hierarchy, a finding is told at the highest level at which it holds."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from pymoo_sparrow.data.counting.packing import is_interval
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.rules.model.fisher import log_p_values

Rule = tuple[int, ...]  # the antecedent, and then the one item of the consequent
# A category has a rule if those of its members that clearly have less than this share of the log
# odds ratio are on less than this share of its rows.
_LEAST_STRENGTH, _MOST_DISSENT = 0.5, 1 / 3
_CLEARLY = 2.0  # standard errors


def _log_odds_ratio(table: np.ndarray) -> tuple[float, float]:
    """And its standard error, for (both, one, other, all)."""
    c, a, b, n = table
    cells = np.array([c, a - c, b - c, n - a - b + c]) + 0.5
    return float(np.log(cells) @ [1, -1, -1, 1]), math.sqrt((1 / cells).sum())


class Levels:
    def __init__(self, data: Transactions, log_level: float) -> None:
        """A member has a rule of its own if it beats the rest of its category at `log_level`."""
        self.data, self.log_level, number = data, log_level, data.number_of
        self.parent = {number[item]: number[own] for item, own in data.schema.parent_of.items()}
        self.children: dict[int, list[int]] = {}
        for child, parent in sorted(self.parent.items()):
            self.children.setdefault(parent, []).append(child)

    def _lineage(self, item: int) -> list[int]:
        is_top = is_interval(item) or item not in self.parent
        return [item] if is_top else [item, *self._lineage(self.parent[item])]

    def _sides(self, rule: Rule, place: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows among which one of a rule's items is judged, and those of the other side."""
        if place == len(rule) - 1:
            return np.ones(self.data.n_rows, bool), self.data.holds(rule[:-1])
        return self.data.holds(rule[:place] + rule[place + 1 : -1]), self.data.holds(rule[-1:])

    def _holds_at(self, rule: Rule, place: int) -> bool:
        """Whether a category has the rule without its strongest member, and few members lack it."""
        among, other = self._sides(rule, place)
        # Each member is compared with the rows outside the category.
        outside = among & ~self.data.holds([rule[place]])
        n_outside, hits_outside = np.count_nonzero(outside), np.count_nonzero(outside & other)

        def table(rows: np.ndarray) -> np.ndarray:
            hits, size = np.count_nonzero(other[rows]), len(rows)
            return np.array([hits, size, hits + hits_outside, size + n_outside])

        members = [self.data.store.rows_with([child]) for child in self.children[rule[place]]]
        members = [rows[among[rows]] for rows in members]
        least = _LEAST_STRENGTH * _log_odds_ratio(table(np.flatnonzero(among & ~outside)))[0]
        tables = np.array([table(rows) for rows in members])
        strongest = members[int(log_p_values(tables).argmin())]
        rest = np.setdiff1d(np.flatnonzero(among & ~outside), strongest, assume_unique=True)
        strength, error = _log_odds_ratio(table(rest))
        # A member may have the rule only for being bought with the strongest.
        apart = (
            np.setdiff1d(rows, strongest) if rows is not strongest else rows for rows in members
        )
        dissent = sum(
            len(rows)
            for rows in apart
            if np.dot(_log_odds_ratio(table(rows)), [1, _CLEARLY]) < least
        )
        is_shared = strength >= max(least, _CLEARLY * error)
        return is_shared and dissent < _MOST_DISSENT * tables[:, 1].sum()

    def where_it_holds(self, rule: Rule) -> Iterator[Rule]:
        """The rule itself; or, if one of its categories is too wide, the same for its members."""
        for place, item in enumerate(rule):
            if item in self.children and not self._holds_at(rule, place):
                # A consequent's members have models of their own.
                for child in self.children[item] if place < len(rule) - 1 else ():
                    yield from self.where_it_holds((*rule[:place], child, *rule[place + 1 :]))
                return
        yield rule

    def _stands_out(self, rule: Rule, wider: Rule) -> bool:
        for place, (item, category) in enumerate(zip(rule, wider, strict=True)):
            if item != category:
                among, other = self._sides(rule, place)
                rows = among & self.data.holds([category])
                own, other = self.data.holds([item])[rows], other[rows]
                table = [(own & other).sum(), own.sum(), other.sum(), len(own)]
                if log_p_values(np.array([table]))[0] <= self.log_level:
                    return True
        return False

    def are_highest(self, rules: Sequence[Rule]) -> list[bool]:
        """Whether each says more than the others do of its items' categories."""
        told = set(map(frozenset, rules))
        return [
            all(
                self._stands_out(rule, wider)
                for wider in product(*map(self._lineage, rule))
                if wider != rule and frozenset(wider) in told
            )
            for rule in rules
        ]
