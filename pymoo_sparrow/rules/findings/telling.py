"""From the models' terms to findings: each link told once, in its most readable form."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import Equals, condition_of
from pymoo_sparrow.rules.findings.columns import Columns
from pymoo_sparrow.rules.findings.explaining import Explainer
from pymoo_sparrow.rules.findings.forms import columns_of, complement, not_near_copies, says_absence
from pymoo_sparrow.rules.findings.in_tables import TableExplainer
from pymoo_sparrow.rules.findings.levels import Levels
from pymoo_sparrow.rules.findings.models import Model, as_rules
from pymoo_sparrow.rules.findings.proposing.hints import as_array
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT
from pymoo_sparrow.rules.model.ruleset import RuleSet, confidence_of, lift_of

# A rule with so few exceptions on so many rows is likely true by definition. It gives way if
# there are enough others to fill the top of the list.
_CERTAIN, _MANY_ROWS, _TOP = 0.995, 100, 10
_STRIKING = 20  # times the lift of the rules so far on its link


class Finding(NamedTuple):
    antecedent: tuple[int, ...]
    consequent: int
    gain: float  # the deviance that it saves, given its outcome's stronger rules
    is_definition: bool
    lift: float


def _terms_of(model: Model) -> Iterator[Finding]:
    terms, gains = model.terms, model.gains  # together: after Ctrl-C, a thread may still be at work
    # The models' tests are approximate, so one rule at least must pass an exact one.
    for k, items in enumerate(terms.antecedents.tolist() if terms.stands_alone.any() else ()):
        antecedent = tuple(item for item in items if item >= 0)
        consequent = int(model.outcome.conclusions[terms.conclusions[k]])
        # The rule that completes a model saves much, but ranks by no more than it says alone.
        gain = min(gains[k], 2 * terms.evidence[k])
        yield Finding(antecedent, consequent, gain, model.is_definition, terms.lifts[k])


def terms_of(explainer: Explainer) -> list[Finding]:
    found = [one for model in list(explainer.models) for one in _terms_of(model)]
    return _at_their_levels(explainer, found) if explainer.data.schema.parent_of else found


def rules_of(explainer: Explainer, found: Sequence[Finding]) -> RuleSet:
    antecedents = as_array([one.antecedent for one in found], explainer.width)
    return as_rules(antecedents, np.array([one.consequent for one in found], np.int64))


def _at_their_levels(explainer: Explainer, found: list[Finding]) -> list[Finding]:
    levels, held = Levels(explainer.data, -explainer.prices.of_part), []
    for one in found:
        for *left, right in levels.where_it_holds((*one.antecedent, one.consequent)):
            held.append(one._replace(antecedent=tuple(sorted(left)), consequent=right))
    # A member that stands in for its category has yet to pass a test of its own.
    evidence = -explainer.judge(rules_of(explainer, held)).log_p
    known = {one[:2] for one in found}
    held = [
        one if one[:2] in known else one._replace(gain=min(one.gain, 2 * own))
        for one, own in zip(held, evidence, strict=True)
        if one[:2] in known or own >= explainer.prices.of_part
    ]
    return list(
        compress(held, levels.are_highest([(*one.antecedent, one.consequent) for one in held]))
    )


def tell(explainer: Explainer, found: list[Finding]) -> RuleSet:
    """The findings, the most informative first."""
    # A long rule goes before its items' own rules only if it says more for each of them. Gains are
    # rounded, so that the last digits of a fit break no tie.
    found = sorted(
        found,
        key=lambda one: (one.is_definition, -round(one.gain / len(one.antecedent), 1), *one[:2]),
    )
    data, has_target = explainer.data, explainer.space.constraints.target is not None
    echoes = (
        _Echoes(explainer.columns, found, has_target)
        if isinstance(explainer, TableExplainer)
        else None
    )
    kept, links = [], _Links(data)
    for one in found:
        if (has_target or links.is_new(one)) and not (echoes and echoes.is_echo(one)):
            kept.append(one if has_target else one._replace(gain=one.gain * links.new_share(one)))
            links.add(one)
    kept.sort(key=lambda one: -round(one.gain, 1))
    rules, certain = _most_readable(explainer, kept)
    late = np.array([one.is_definition for one in kept], bool)
    if echoes and not has_target and np.count_nonzero(~late & ~certain) >= _TOP:
        late |= certain
    if has_target:
        return rules.take(not_near_copies(explainer.space, rules))
    if echoes:  # in a table a near copy still has a link to tell
        late |= ~not_near_copies(explainer.space, rules)
    return rules.take(np.argsort(late, kind="stable"))


class _Links:
    """The pairs of columns, or of a basket's items, that face each other in the rules so far."""

    def __init__(self, data: Transactions) -> None:
        self.data = data
        self.n_rules: Counter[frozenset[int]] = Counter()
        self.items: dict[frozenset[int], set[int]] = {}
        self.lifts: dict[frozenset[int], float] = {}
        self.column_sets: set[frozenset[int]] = set()
        self.n_values = np.bincount(data.schema.column_of[: data.schema.n_plain])

    def _of(self, finding: Finding) -> list[frozenset[int]]:
        own, *others = columns_of(self.data, (finding.consequent, *finding.antecedent))
        return [frozenset((own, other)) for other in others]

    def is_new(self, finding: Finding) -> bool:
        """It has a new link; or it is on other values of two categories, and second or striking."""
        links, items = self._of(finding), (finding.consequent, *finding.antecedent)
        if len(links) > 1 or links[0] not in self.items:
            has_new = not all(self.n_rules[link] for link in links)
            return has_new and frozenset().union(*links) not in self.column_sets
        is_striking = finding.lift > _STRIKING * self.lifts[links[0]]
        if finding.is_definition or not (self.n_rules[links[0]] == 1 or is_striking):
            return False
        are_values = all(
            isinstance(condition_of(self.data.label(item)), Equals)
            and item < self.data.schema.n_plain
            for item in items
        )
        return (
            are_values
            and min(self.n_values[list(links[0])]) > 2
            and self.items[links[0]].isdisjoint(items)
        )

    def new_share(self, finding: Finding) -> float:
        links = self._of(finding)
        return max(sum(not self.n_rules[link] for link in links), 0.5) / len(links)

    def add(self, finding: Finding) -> None:
        links = self._of(finding)
        self.n_rules.update(links)
        self.column_sets.add(frozenset().union(*links))
        for link in links:
            self.lifts[link] = max(self.lifts.get(link, 0), finding.lift)
            self.items.setdefault(link, set()).update((finding.consequent, *finding.antecedent))


class _Echoes:
    """A few rules cannot say all that a column does, so another may stand in for the rest."""

    def __init__(self, columns: Columns, found: list[Finding], has_target: bool) -> None:
        self.columns, self.data, self.has_target = columns, columns.data, has_target
        #: For each column, those in its model, with the gain of the first rule that has them.
        self.used: dict[int, dict[int, float]] = {}
        for one in found:
            own, *others = columns_of(self.data, (one.consequent, *one.antecedent))
            for other in others if not one.is_definition else ():
                self.used.setdefault(own, {}).setdefault(other, one.gain)

    def _are_linked(self, one: int, other: int) -> bool:
        defines = self.columns.defines[one, other] or self.columns.defines[other, one]
        return defines or other in self.used.get(one, ()) or one in self.used.get(other, ())

    def _between(self, x: int, y: int, near: list[int]) -> set[int]:
        """The columns to which x gives way in y's model, where the rows cannot tell them apart."""
        if self.has_target:
            return set()
        if (defining := self.columns.defines[:, x]).any() and x not in self.used:
            return {z for z in self.used[y] if defining[z]}
        if y in self.used.get(x, ()):  # both ends' models saw the link
            return set()
        return {z for z in near if self._are_linked(z, x) and self._are_linked(z, y)}

    def is_echo(self, finding: Finding) -> bool:
        y, *xs = columns_of(self.data, (finding.consequent, *finding.antecedent))
        known = np.ones(self.data.n_rows, bool)
        for unknown in map(self.data.unknown_rows, (y, *xs)):
            known = known if unknown is None else known & ~unknown
        for k, x in enumerate(xs if not finding.is_definition else ()):
            in_turn = self.used.get(x, {})
            is_unused = not self.has_target and y not in in_turn
            if is_unused and self.columns.defines[y, list(in_turn)].any():
                return True  # x could have had the city, and the state was enough
            gains = Counter(in_turn) + Counter(self.used[y])
            near = [z for z, _ in gains.most_common() if z != y and z not in xs]
            between = self._between(x, y, near)
            rest = known & self.data.holds(finding.antecedent[:k] + finding.antecedent[k + 1 :])
            cells = 2 * self.data.holds([finding.antecedent[k]]).view(np.int8) + self.data.holds(
                [finding.consequent]
            )
            if near and self.columns.explain_away(
                np.where(rest, cells, np.int8(-1)), near, between
            ):
                return True
        return False


def _forms(explainer: Explainer, finding: Finding) -> Iterator[tuple[tuple[int, ...], int]]:
    """A rule of two items may also be turned round, or be said of the other rows."""
    yield finding.antecedent, finding.consequent
    if len(finding.antecedent) > 1:
        return
    pair, role = (finding.antecedent[0], finding.consequent), explainer.space.limits.role
    others = [complement(explainer.data, item) for item in pair]
    for x, y in (pair[::-1], others, others[::-1]):
        if (
            x is not None
            and y is not None
            and role[plain_item(x)] & ANTECEDENT
            and role[plain_item(y)] & CONSEQUENT
        ):
            yield (x,), y


def _most_readable(explainer: Explainer, found: list[Finding]) -> tuple[RuleSet, np.ndarray]:
    """Presence before absence, then the higher lift, then confidence. Also, which are certain."""
    data, forms = explainer.data, [list(_forms(explainer, one)) for one in found]
    flat = [form for own in forms for form in own]
    rules = as_rules(
        as_array([left for left, _ in flat], explainer.width),
        np.array([y for _, y in flat], np.int64),
    )
    verdicts = explainer.judge(rules)
    c, a, b, n = verdicts.counts.T
    absences = [
        sum(says_absence(data, item) for item in (*left, y)) if data.schema.columns else 0
        for left, y in flat
    ]
    of_finding = np.arange(len(found)).repeat(np.array(list(map(len, forms)), np.int64))
    with np.errstate(all="ignore"):
        merits = -confidence_of(c, a), -lift_of(c, a, b, n), np.array(absences), ~verdicts.sound
    order = np.lexsort([*merits, of_finding])
    best = order[np.unique(of_finding[order], return_index=True)[1]]
    certain = (c >= _CERTAIN * np.minimum(a, b)) & (c >= _MANY_ROWS)
    return rules.take(best), certain[best]
