"""The analyst's one call."""

import warnings
from dataclasses import replace
from typing import Any

import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow._threads import check_n_jobs
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.roles import Constraints
from pymoo_sparrow.rules.model.space import RuleSpace, pose
from pymoo_sparrow.rules.shortlist import shortlist
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.building import rule_table

# The default budgets: a proof is worth waiting for, but learned bounds can never have one.
PROOF_WORK, SEARCH_WORK = 20.0, 6.0
# Outside this range of occurrences of items, the default budget follows the data.
_FEW_CELLS, _MANY_CELLS = 100_000, 100_000_000
_DIAGNOSIS_WORK = 0.1
_NOT_WORTH_RELAXING = ("per_consequent",)


class NoRulesWarning(UserWarning):
    """`mine_rules` found nothing; the message says why and what to relax."""


def mine_rules(
    data: Any,
    *,
    target: Any = None,
    alpha: float | None = 0.05,
    max_len: int | None = 4,
    min_count: int = 2,
    fronts: int = 1,
    max_rules: int | None = None,
    measures: Any = (),
    max_work: float | None = None,
    seed: int = 0,
    progress: bool | None = None,
    n_jobs: int = -1,
    **options: Any,
) -> pd.DataFrame:
    """The best trade-offs of support, confidence and lift: short, significant and unpadded.

    Parameters
    ----------
    data
        A DataFrame, a list of baskets, a sparse matrix, a `Transactions`, a file's path or a
        Dask DataFrame.
    target
        A column, an item, or several: rules conclude on one of them, and each has its own front.
    alpha
        The chance of any false discovery, over all rules that could have been reported. None
        drops the statistical tests.
    max_len
        The most items in a rule, both sides together.
    min_count
        The fewest rows that a rule must match.
    fronts
        How many Pareto fronts to return. Above 1, a `front` column numbers them.
    max_rules
        Keep only this many of each front, those that add most hypervolume. By default all are
        kept; but of learned intervals, which differ by shades, at most 40 distinct findings.
    measures
        More columns: names, "mlxtend", "all", or functions (docs/measures.md).
    max_work
        The budget, in units of about a second of one core. It is counted, not timed, so the same
        input gives the same rules. By default 20, or up to 6 with learned intervals.
    seed
        For the search, which runs only if the front cannot be proven within the budget.
    progress
        Whether to show progress; by default, if standard error is a terminal.
    n_jobs
        Threads, -1 for all cores. The rules do not depend on it.
    **options
        `objectives`, more constraints (docs/mining.md), and the options of `Transactions`. Here
        `numeric` is "intervals" unless `per_consequent` or an option for bins is given.

    Returns
    -------
    DataFrame
        A row per rule. `.attrs` has `proven`, a `summary` in words, and `notes` on how the data
        was read. Ctrl-C returns the rules found so far.

    Examples
    --------
    >>> baskets = [["tea", "jam"]] * 20 + [["tea"]] * 5 + [["bun"]] * 40
    >>> mine_rules(baskets)[["antecedents", "consequents", "lift"]]
            antecedents       consequents  lift
    0  frozenset({jam})  frozenset({tea})   2.6
    """
    _checks.whole("fronts", fronts, 1)
    _checks.whole("seed", seed, 0)
    if max_work is not None:
        _checks.number("max_work", max_work, 0, above=True)
    if max_rules is not None:
        _checks.whole("max_rules", max_rules, 1)
    more = resolve("measures", measures)
    wants_bins = options.get("per_consequent") or options.get("recipe") == "paper"
    wants_bins = wants_bins or options.get("bins") or options.get("binning")
    defaults = {"recipe": "analyst", "numeric": "bins" if wants_bins else "intervals"}
    options.update(target=target, alpha=alpha, max_len=max_len, min_count=min_count)
    space = pose(
        "mine_rules",
        data,
        defaults,
        options,
        check_n_jobs(n_jobs),
        non_redundant=True,
        depth=fronts,
    )
    front = Front(space)
    max_work = max_work or _usual_work(space)
    outcome = solve(front, max_work=max_work, seed=seed, progress=progress, n_jobs=n_jobs)

    rules, summary = front.best(), outcome.summary
    layers = front.layers(rules, space.gains(rules))
    rows = shortlist(front, rules, layers, max_rules)
    if len(rows) < rules.size:
        summary += f" These are the most telling of {rules.size:,}; max_rules= sets how many."
    rules, layers = rules.take(rows), layers[rows]
    table = rule_table(space, rules, more, **({"front": layers + 1} if fronts > 1 else {}))
    if table.empty and not outcome.interrupted:
        summary = _why_none(space, outcome.proven)
        warnings.warn(summary, NoRulesWarning, stacklevel=2)
    elif outcome.interrupted:
        warnings.warn(summary, stacklevel=2)
    table.attrs.update(proven=outcome.proven, summary=summary)
    return table


def _usual_work(space: RuleSpace) -> float:
    n_cells = len(space.data.sets.row_items)
    work = PROOF_WORK
    if space.data.scales:
        work = SEARCH_WORK * min(1, max(0.3, (n_cells / _FEW_CELLS) ** 0.5))
    return work * max(1, n_cells / _MANY_CELLS)


def _why_none(space: RuleSpace, proven: bool) -> str:
    """Name the constraints that, each dropped alone, would let a rule through."""
    data, constraints = space.data, space.constraints
    opening = "No rules: " if proven else "No rules found within max_work: "
    if RuleSpace(data, Constraints()).row_lengths.max() < 2:
        return opening + "no row holds two items, so nothing can go with anything."
    in_force = [name for name in constraints.in_force() if name not in _NOT_WORTH_RELAXING]
    advice, loosest = [], Constraints()
    for name in in_force:
        relaxed = replace(constraints, **{name: getattr(loosest, name)})
        front = Front(RuleSpace(data, relaxed, space.objectives, non_redundant=True))
        solve(front, max_work=_DIAGNOSIS_WORK, progress=False)
        if front.rules.size:
            advice.append(name)
    if "alpha" in advice:
        reason = (
            f"in {data.n_rows:,} rows, none stands out from chance at alpha={constraints.alpha}."
        )
    else:
        reason = "none meets all the constraints."
    if not advice:
        return f"{opening}{reason} Relax several of {', '.join(in_force)}."
    ways = " or ".join(f"{name}={getattr(loosest, name)}" for name in advice)
    caution = " (untested rules may be noise)" if "alpha" in advice else ""
    return f"{opening}{reason} You would get some with {ways}{caution}."
