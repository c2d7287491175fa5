"""One run for findings, within a budget."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._progress import progress_bar
from pymoo_sparrow.data.counting.ordering import in_standard_order
from pymoo_sparrow.options.rules import Effort
from pymoo_sparrow.rules.findings.explaining import Explainer
from pymoo_sparrow.rules.findings.in_baskets import BasketExplainer
from pymoo_sparrow.rules.findings.in_tables import TableExplainer
from pymoo_sparrow.rules.findings.proposing import hints
from pymoo_sparrow.rules.findings.telling import tell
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


def find(space: RuleSpace, effort: Effort) -> Findings:
    """The result depends on nothing but the arguments, and not on the order of rows or columns."""
    searched = sampled.widest_sample(space)
    ordered = in_standard_order(searched.data)
    own = searched.over(ordered.data, searched.constraints)
    explainer: Explainer = (
        BasketExplainer if own.data.schema.is_mostly_baskets else TableExplainer
    )(own, effort.n_jobs)
    allowed, done, interrupted = (
        work_allowed(effort, space.data, bounds_are_searched=False),
        0.0,
        False,
    )
    try:
        with progress_bar(effort.progress) as report:
            offered, spent = _hints(own, effort, _HINTS_SHARE * allowed)
            for done in explainer.steps(offered):
                used = (spent + explainer.work) / allowed
                report("finding rules (Ctrl-C stops)", max(done, used))
                if used >= 1:
                    break
    except (KeyboardInterrupt, SystemError) as error:
        if not (interrupted := is_interrupt(error)):
            raise
        if not any(len(model.gains) for model in explainer.models):
            return Findings(RuleSet.blank(0, space.limits.max_len), False, True)
    told = tell(explainer)
    rules = RuleSet.blank(told.size, space.limits.max_len)._replace(n_left=told.n_left)
    rules.items[:, : told.items.shape[1]] = ordered.to_original(told.items)
    rules = rules.counted(space.data.store)
    if searched is not space:
        # The sample has done the choosing. All rows must agree, as its rare ones are not random.
        level = np.log(space.constraints.alpha or 1) - np.log(max(rules.items.size, 1))
        verdicts = Screen(space).judge(rules, lambda parts: np.full(len(parts), level))
        rules = rules.take(verdicts.sound & (verdicts.log_p <= level))
    return Findings(rules, done == 1 or not explainer.outcomes, interrupted)
