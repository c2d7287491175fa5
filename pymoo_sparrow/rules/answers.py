"""The two answers that mining gives: findings, and the front."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.options.data import DataOptions, Itemising
from pymoo_sparrow.options.rules import Answer, Constraints, Effort
from pymoo_sparrow.rules.findings.finding import find
from pymoo_sparrow.rules.findings.prices import item_prices, prices_of
from pymoo_sparrow.rules.model import sampled
from pymoo_sparrow.rules.model.admission import log_levels
from pymoo_sparrow.rules.model.measures import Measure
from pymoo_sparrow.rules.model.roles import CONSEQUENT
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.building import front_table, rule_table
from pymoo_sparrow.rules.testing.screening import Screen


class Reply(NamedTuple):
    table: pd.DataFrame
    finished: bool
    interrupted: bool
    why_empty: str = ""  # if the answer itself knows


def usual_items(options: DataOptions, constraints: Constraints) -> Itemising:
    """The analyst's recipe, with learned intervals unless an option asks for bins."""
    given = options.itemising
    wants_bins = (
        constraints.per_consequent or given.recipe == "paper" or given.bins or given.binning
    )
    return Itemising(recipe="analyst", numeric="bins" if wants_bins else "intervals")


def front_only(constraints: Constraints, answer: Answer) -> list[str]:
    """The given options that make sense only for a front."""
    reasons = {
        option("fronts"): answer.fronts > 1,
        option("objectives"): answer.objectives is not None,
        option("per_consequent"): constraints.per_consequent,
        setting("alpha", None): constraints.alpha is None,
    }
    return [reason for reason, is_given in reasons.items() if is_given]


def weighed_by(data: Transactions) -> list[str]:
    """The same for the data's options: findings are tested on plain rows."""
    reasons = {
        option("utility"): data.weighing.utilities,
        "weighting the rows": data.weighing.weights,
        setting("numeric", "fuzzy"): data.weighing.degrees,
    }
    return [reason for reason, values in reasons.items() if len(values)]


def notes_on_targets(space: RuleSpace) -> list[str]:
    data, notes = space.data, []
    if space.constraints.target is not None and data.schema.columns:
        plain = data.schema.column_of[: data.schema.n_plain]
        targets = np.unique(data.schema.column_of[space.limits.role & CONSEQUENT > 0])
        for k in targets[targets < len(data.schema.columns)].tolist():
            column = data.schema.columns[k]
            n_blank = data.n_rows - data.sets.sizes[: len(plain)][plain == k].sum()
            if n_blank > 0 and not column.blanks_count:
                notes.append(
                    f"Left out {n_blank:,} row(s) with no value for the target {column.name}."
                )
    return notes


def findings(
    space: RuleSpace, answer: Answer, effort: Effort, more: Mapping[str, Measure]
) -> Reply:
    found = find(space, effort)
    table = rule_table(space, found.rules.take(slice(answer.max_rules)), more)
    level = setting("alpha", space.constraints.alpha)
    summary = f"These are findings: each is significant given the others, at {level}."
    if space.data.samples:
        summary += " They were found in a sample, and counted on all rows."
    if found.interrupted:
        summary += " They are those found before Ctrl-C."
    elif not found.finished:
        summary += (
            f" The budget ran out, so there may be more; raise {option('max_work')} to go on."
        )
    if len(table) < found.rules.size:
        summary += (
            f" They are the first of {found.rules.size:,}; {setting('max_rules')} sets how many."
        )
    table.attrs.update(select="findings", proven=False, finished=found.finished, summary=summary)
    table.attrs["n_found"] = found.rules.size if answer.max_rules else len(table)
    return Reply(table, found.finished, found.interrupted)


def _sound(space: RuleSpace, rules: RuleSet) -> np.ndarray:
    """Which rules of a front pass the tests of findings, at the front's own levels."""
    # A front has many rules that differ by little, and an unrelated item may pad any of them.
    prices = prices_of(space, n_consequents=rules.size)
    verdicts = Screen(space).judge(
        rules, lambda parts: -prices.of_part - item_prices(space.limits, prices, parts)
    )
    sound = verdicts.sound & (verdicts.log_p <= log_levels(space.limits, rules.items))
    # Units and sizes are known only for a sample's rows.
    if space.data.samples and (space.data.units is not None or space.data.schema.in_basket.any()):
        sound &= _sound(sampled.widest_sample(space), rules)
    return sound


def front(
    space: RuleSpace,
    answer: Answer,
    effort: Effort,
    more: Mapping[str, Measure],
    reasons: list[str],
) -> Reply:
    """`reasons` are the options that chose a front, if it was not asked for by name."""
    best = Front(space)
    outcome = solve(best, effort)
    (rules, layers), summary, why_empty = best.ranked(), outcome.summary, ""
    if reasons:
        summary = f"This is the Pareto front, which {reasons[0]} calls for. {summary}"
    rows = np.flatnonzero(space.meets_thresholds(rules, skips_blanks=True))
    if space.limits.tested and len(rows):
        rows = rows[_sound(space, rules.take(rows))]
    if n_dropped := rules.size - len(rows):
        dropped = f"{n_dropped:,} rule(s) of the front that may come of blanks, basket size, "
        dropped += "repeated units or an unrelated item"
        summary, why_empty = f"{summary} Dropped {dropped}.", f"No rules: dropped all {dropped}."
    if (most := answer.max_rules) is not None and len(rows):
        gains, n_rules = space.gains(rules), len(rows)
        each = [rows[layers[rows] == k] for k in np.unique(layers[rows])]
        rows = np.concatenate(
            [own[best.thinned(rules.take(own), gains[own], most, most)] for own in each]
        )
        if len(rows) < n_rules:
            summary += (
                f" These are the most telling of {n_rules:,}; {setting('max_rules')} sets how many."
            )
    numbered = {"front": layers[rows] + 1} if answer.fronts > 1 else {}
    table = front_table(space, rules.take(rows), more, **numbered)
    table.attrs.update(select="front", proven=outcome.proven, summary=summary)
    return Reply(table, outcome.proven, outcome.interrupted, why_empty)
