"""The contrasts: findings of all the rows or of one class, whose strength differs by group."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._progress import progress_bar
from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.options.rules import Effort
from pymoo_sparrow.rules.contrasts import differences
from pymoo_sparrow.rules.contrasts.differences import Contrast
from pymoo_sparrow.rules.contrasts.groups import Groups
from pymoo_sparrow.rules.contrasts.mixtures import is_mixture
from pymoo_sparrow.rules.findings.finding import find
from pymoo_sparrow.rules.findings.forms import says_absence
from pymoo_sparrow.rules.findings.prices import item_prices, prices_of
from pymoo_sparrow.rules.model.limits import lift_shortfall, shortfall
from pymoo_sparrow.rules.model.measures import Measure
from pymoo_sparrow.rules.model.roles import CONSEQUENT
from pymoo_sparrow.rules.model.ruleset import RuleSet, confidence_of, lift_of
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.table.building import measure_columns, rule_table

_FEWEST_ROWS = 10  # of a class that is searched by itself


class _Found(NamedTuple):
    contrast: Contrast
    rule: int
    elsewhere: np.ndarray  # the rule's table there


def _items_of(rules: RuleSet, k: int) -> list[int]:
    return [item for item in rules.items[k].tolist() if item >= 0]


class Contrasts:
    def __init__(self, space: RuleSpace, groups: Groups) -> None:
        self.space, self.data, self.groups = space, space.data, groups
        self.members, self.finished = groups.members(), True
        self.blind: list[list[int]] = []  # the rules of all the rows

    def _candidates(self, rows: np.ndarray, effort: Effort) -> RuleSet:
        """The rules of these rows' models, and those of two items turned round."""
        loose = replace(
            self.space.constraints, min_support=0, max_support=1, min_confidence=0, min_lift=0
        )
        found = find(self.space.on_rows(rows, loose), replace(effort, progress=False))
        if found.interrupted:
            raise KeyboardInterrupt
        self.finished &= found.finished
        rules = RuleSet.join([found.rules, found.terms]).widened(self.space.limits.max_len)
        return RuleSet.join([rules, self.space.both_ways(rules.take(rules.lengths() == 2))])

    def _priced(self, effort: Effort) -> tuple[RuleSet, np.ndarray]:
        """The candidates, each with the log of the p-value that it must reach.

        Half of `alpha` goes to the rules of all the rows together, which were found blind to the
        groups. A class's own rules were not, and so pay for every rule that could have been one.
        """
        parts = [np.flatnonzero(self.groups.classes >= 0)]
        parts += (rows for rows in self.groups.searched() if len(rows) >= _FEWEST_ROWS)
        found = []
        with progress_bar(effort.progress) as report:
            for k, rows in enumerate(parts):
                report("finding each group's rules (Ctrl-C stops)", k / len(parts))
                found.append(self._candidates(rows, effort))
        rules, limits = RuleSet.join(found), self.space.limits
        firsts = np.flatnonzero(~pd.Series(rules.spellings(), dtype=object).duplicated())
        self.blind = [_items_of(found[0], k) for k in range(found[0].size)]
        rules, is_blind = rules.take(firsts), firsts < found[0].size
        n_outcomes = len(np.unique(limits.column_of[limits.role & CONSEQUENT > 0]))
        prices = prices_of(self.space, n_outcomes)
        of_items = item_prices(limits, prices, rules.items.ravel()).reshape(rules.items.shape)
        of_any = (
            prices.by_length[rules.n_left] + of_items.sum(axis=1) + math.log(max(n_outcomes, 1))
        )
        of_blind = math.log(max(int(is_blind.sum()), 1) / (self.space.constraints.alpha or 1))
        return rules, -np.where(is_blind, of_blind, of_any) - math.log(2 * len(self.members))

    def _meets_thresholds(self, table: np.ndarray, n_rows: int) -> bool:
        """On the side where the rule is the stronger."""
        wanted, (c, a, b, n) = self.space.constraints, table
        thresholds = self.space.limits.thresholds._replace(min_count=wanted.min_count, max_count=n)
        gaps = shortfall(thresholds, c, a, n), lift_shortfall(thresholds, c, a, b, n)
        is_common = wanted.min_support <= c / n_rows <= wanted.max_support
        return max(gaps) <= 0 and is_common and c * n > a * b

    def _tested(self, rules: RuleSet, log_levels: np.ndarray) -> Iterator[_Found]:
        classes, known = self.groups.classes, self.groups.classes >= 0
        sizes = np.bincount(classes[known], minlength=self.members.shape[1])
        for k, (rule, level) in enumerate(zip(rules.itemsets(), log_levels, strict=True)):
            tables, passed = differences.tables_by_class(self.data, rule, classes, len(sizes)), []
            for one in differences.likeliest_contrasts(tables, self.groups, self.members, level):
                if self._meets_thresholds(tables[one.strong].sum(axis=0), sizes[one.strong].sum()):
                    effect = differences.design_effect(self.data, rule, one.group[classes], known)
                    one = differences.confirmed(one, tables, effect)
                    if one.log_p + one.price <= level:
                        passed.append(one)
            if passed:
                best, items = max(passed, key=lambda one: one.merit), _items_of(rules, k)
                if not is_mixture(self.data, items, self.blind, best.group[classes], known):
                    yield _Found(best, k, tables[~best.group].sum(axis=0))

    def _told_once(self, rules: RuleSet, found: list[_Found]) -> list[_Found]:
        """A link between two columns or items is told once for the classes in which it differs."""

        def merit(one: _Found) -> tuple[float, ...]:
            items = _items_of(rules, one.rule)
            return (
                len(items),
                sum(says_absence(self.data, item) for item in items),
                one.contrast.log_p,
            )

        kept, told = [], dict[frozenset[int], np.ndarray]()
        for one in sorted(found, key=merit):
            items = np.array(_items_of(rules, one.rule))
            *left, right = self.space.limits.column_of[plain_item(items)].tolist()
            links, own = [frozenset((x, right)) for x in left], one.contrast.group
            own = own | (len(own) == 2)  # of two groups, each tells of the other too
            if not any((told[link] & own).any() for link in links if link in told):
                kept.append(one)
                told |= {link: told.get(link, own) | own for link in links}
        return sorted(kept, key=lambda one: (one.contrast.log_p, one.rule))

    def table(self, effort: Effort, more: Mapping[str, Measure]) -> pd.DataFrame:
        """Each rule's figures are those in its group."""
        rules, log_levels = self._priced(effort)
        found = self._told_once(rules, list(self._tested(rules, log_levels)))
        rules = rules.take(np.array([one.rule for one in found], int)).counted(self.data.store)
        table = rule_table(self.space, rules, more)
        of_rule = np.array([one.contrast.group for one in found], bool)
        for group in np.unique(of_rule, axis=0) if found else ():
            own = self.data.take(np.flatnonzero(np.append(group, False)[self.groups.classes]))
            places = np.flatnonzero((of_rule == group).all(axis=1))
            counted = rules.take(places).counted(own.store)
            for name, values in measure_columns(own, counted, more, skips_blanks=True).items():
                table.loc[places, name] = values
        c, a, b, n = np.array([one.elsewhere for one in found], float).reshape(-1, 4).T
        table["p_value"] = np.exp([one.contrast.log_p for one in found])
        table["group"] = pd.Series(
            list(map(self.groups.label, of_rule)), dtype=object
        ).infer_objects()
        with np.errstate(invalid="ignore"):
            return table.assign(
                confidence_elsewhere=confidence_of(c, a), lift_elsewhere=lift_of(c, a, b, n)
            )
