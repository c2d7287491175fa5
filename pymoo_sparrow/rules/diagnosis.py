"""Why there are no rules."""

from dataclasses import replace

import numpy as np

from pymoo_sparrow._spelling import option, setting, with_fact
from pymoo_sparrow.options.rules import ANALYST, Constraints, Effort
from pymoo_sparrow.rules.findings.finding import find
from pymoo_sparrow.rules.model.roles import CONSEQUENT
from pymoo_sparrow.rules.model.space import MAX_LENGTH, RuleSpace
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve

_GLANCE = Effort(max_work=0.1, progress=False, n_jobs=1)
_NOT_WORTH_RELAXING = ("per_consequent",)


def _has_rules(space: RuleSpace, of_findings: bool) -> bool:
    if of_findings and space.limits.tested:
        return find(space, _GLANCE).rules.size > 0
    front = Front(space)
    solve(front, _GLANCE)
    return front.rules.size > 0


def why_none(space: RuleSpace, finished: bool, of_findings: bool) -> str:
    opening = "No rules: " if finished else f"No rules found within {option('max_work')}: "
    if (cause := _plain_cause(space)) is not None:
        return with_fact(opening + cause, f"No rules: {cause}")
    text, is_chance = _what_to_relax(space, of_findings)
    cause = "none stands out from chance." if is_chance else "none meets all the constraints."
    return with_fact(opening + text, f"No rules: {cause}")


def _plain_cause(space: RuleSpace) -> str | None:
    data, constraints = space.data, space.constraints
    if np.diff(data.sets.row_start).max() < 2:
        return "no row holds two items, so nothing can go with anything."
    concluded = data.sets.sizes[space.limits.role & CONSEQUENT > 0]
    if constraints.target is not None and (concluded == data.n_rows).all():
        return "the target is on every row or on too few, so there is nothing to explain."
    if data.quantities:
        names = " or ".join(data.column_names[k] for k in data.quantities)
        how = " within the constraints" * bool(
            set(constraints.given()) - {"target", *ANALYST.given()}
        )
        return f"nothing shifts the mean of {names} beyond chance{how}."
    return None


def _what_to_relax(space: RuleSpace, of_findings: bool) -> tuple[str, bool]:
    """The constraints that, each dropped alone, would let a rule through; and if `alpha` is."""
    data, constraints = space.data, space.constraints
    longest = np.diff(data.sets.row_start).max()
    loosest = Constraints(max_len=MAX_LENGTH if longest > MAX_LENGTH else None)
    in_force = [name for name in constraints.given() if name not in _NOT_WORTH_RELAXING]
    advice = []
    for name in in_force:
        if of_findings and name != "alpha" and getattr(constraints, name) == getattr(ANALYST, name):
            continue  # the defaults hardly bind, and a search for findings is not cheap
        relaxed = replace(constraints, **{name: getattr(loosest, name)})
        if longest > MAX_LENGTH:  # an item that is no longer barred lengthens the rows too
            relaxed = replace(relaxed, max_len=min(relaxed.max_len or MAX_LENGTH, MAX_LENGTH))
        if _has_rules(RuleSpace(data, relaxed, space.objectives, non_redundant=True), of_findings):
            advice.append(name)
    reason = "none meets all the constraints."
    if "alpha" in advice:
        level = setting("alpha", constraints.alpha)
        reason = f"in {data.n_rows:,} rows, none stands out from chance at {level}."
    if not advice:
        return f"{reason} Relax several of {', '.join(map(option, in_force))}.", False
    ways = " or ".join(setting(name, getattr(loosest, name)) for name in advice)
    caution = " (untested rules may be noise)" if "alpha" in advice else ""
    return f"{reason} You would get some with {ways}{caution}.{_allowed_for(space)}", bool(caution)


def _allowed_for(space: RuleSpace) -> str:
    """What the tests took into account, which the user may know not to apply."""
    if not space.limits.tested:
        return ""
    if space.data.units is not None:
        return f" The tests counted units; {setting('unit', False)} counts rows."
    table = f"; {setting('shape', 'table')} does not" if space.data.origin.shape.flags else ""
    return f" The tests allow for basket size{table}." if space.data.schema.in_basket.any() else ""
