"""One run for findings, within a budget."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._progress import progress_bar
from pymoo_sparrow.data.counting.ordering import in_standard_order
from pymoo_sparrow.options.rules import Effort
from pymoo_sparrow.rules.findings.explaining import Explainer
from pymoo_sparrow.rules.findings.forms import not_near_copies
from pymoo_sparrow.rules.findings.in_baskets import BasketExplainer
from pymoo_sparrow.rules.findings.in_tables import TableExplainer
from pymoo_sparrow.rules.findings.proposing import hints
from pymoo_sparrow.rules.findings.shifts.choosing import Shifts
from pymoo_sparrow.rules.findings.telling import rules_of, tell, terms_of
from pymoo_sparrow.rules.model import sampled
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import WORK_UNIT, is_interrupt, solve, work_allowed
from pymoo_sparrow.rules.testing.screening import Screen

# Each source of hints gets at most this share of the budget. The sparrow search gets this many
# nanoseconds, and this many more for each occurrence of an item.
_HINTS_SHARE, _SEARCH_WORK, _SEARCH_WORK_A_CELL = 0.1, 3e7, 30


class Findings(NamedTuple):
    rules: RuleSet
    terms: RuleSet  # of the logistic models, with those that go untold; uncounted
    finished: bool
    interrupted: bool


def _hints(space: RuleSpace, effort: Effort, allowed: float) -> tuple[list[tuple[int, ...]], float]:
    """And the work that they took."""
    if space.limits.max_len < 3:
        return [], 0
    from_triples, spent = hints.interactions(space, allowed)
    work = min(allowed, _SEARCH_WORK + _SEARCH_WORK_A_CELL * len(space.data.sets.row_items))
    front = Front(space)
    if solve(front, replace(effort, max_work=work / WORK_UNIT, progress=False)).interrupted:
        raise KeyboardInterrupt
    return from_triples + hints.from_rules(space, front.rules), spent + work


def _steps(
    explainer: Explainer | None, shifts: list[Shifts], effort: Effort, allowed: float
) -> Iterator[tuple[float, float]]:
    """The share that is done, and the work so far."""
    for k, one in enumerate(shifts):
        for _ in one.steps():
            yield k / (len(shifts) + 1), sum(own.work for own in shifts)
    if explainer is not None:
        offered, spent = _hints(explainer.space, effort, _HINTS_SHARE * allowed)
        for done in explainer.steps(offered):
            yield done, spent + explainer.work + sum(own.work for own in shifts)
    yield 1.0, 0.0


def _explainer(space: RuleSpace | None, n_jobs: int) -> Explainer | None:
    if space is None:
        return None
    return (BasketExplainer if space.data.schema.is_mostly_baskets else TableExplainer)(
        space, n_jobs
    )


def find(space: RuleSpace, effort: Effort) -> Findings:
    """The result depends on nothing but the arguments, and not on the order of rows or columns."""
    searched, width = sampled.widest_sample(space), space.limits.max_len
    ordered = in_standard_order(searched.data)
    own = searched.over(ordered.data, searched.constraints)
    explainer = _explainer(own.without_quantities(), effort.n_jobs)
    shifts = [Shifts(own, column) for column in sorted(own.data.quantities)]
    allowed = work_allowed(effort, space.data, bounds_are_searched=False)
    done, interrupted, nothing = 0.0, False, RuleSet.blank(0, width)
    try:
        with progress_bar(effort.progress) as report:
            for done, work in _steps(explainer, shifts, effort, allowed):
                report("finding rules (Ctrl-C stops)", max(done, work / allowed))
                if work >= allowed:
                    break
    except (KeyboardInterrupt, SystemError) as error:
        if not (interrupted := is_interrupt(error)):
            raise

    def as_given(parts: list[RuleSet]) -> RuleSet:
        rules = RuleSet.join([nothing, *(part.widened(width) for part in parts)])
        return rules._replace(items=ordered.to_original(rules.items))

    told = [rules.take(not_near_copies(own, rules)) for rules in map(Shifts.rules, shifts)]
    terms = []
    if explainer is not None and (found := terms_of(explainer)):
        told.append(tell(explainer, found))
        terms.append(rules_of(explainer, found))
    rules = as_given(told).counted(space.data.store)
    if searched is not space and rules.size:
        # The sample has done the choosing. All rows must agree, as its rare ones are not random.
        level = np.log(space.constraints.alpha or 1) - np.log(rules.items.size)
        verdicts = Screen(space).judge(rules, lambda parts: np.full(len(parts), level))
        rules = rules.take(verdicts.sound & (verdicts.log_p <= level))
    return Findings(rules, as_given(terms), done == 1, interrupted)
