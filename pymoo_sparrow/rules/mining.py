"""The analyst's one call."""

import warnings
from typing import Any

import pandas as pd

from pymoo_sparrow._spelling import fact_of, setting
from pymoo_sparrow.data.counting.sampling import Tall
from pymoo_sparrow.options.data import DataOptions, Itemising, Reading, Weighting
from pymoo_sparrow.options.declaring import CALLER, takes
from pymoo_sparrow.options.rules import ANALYST, Answer, Constraints, Effort
from pymoo_sparrow.rules import answers
from pymoo_sparrow.rules.diagnosis import why_none
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.space import RuleSpace, transactions_for
from pymoo_sparrow.rules.table.building import add_notes


class NoRulesWarning(UserWarning):
    """`mine_rules` found nothing; the message says why and what to relax."""


@takes(Constraints, Answer, Effort, Reading, Itemising, Weighting)
def mine_rules(
    data: Any,
    *,
    target: Any = ANALYST.target,
    per_consequent: bool = ANALYST.per_consequent,
    antecedents: Any = ANALYST.antecedents,
    consequents: Any = ANALYST.consequents,
    not_antecedents: Any = ANALYST.not_antecedents,
    not_consequents: Any = ANALYST.not_consequents,
    apart: Any = ANALYST.apart,
    alpha: float | None = ANALYST.alpha,
    max_len: int | None = ANALYST.max_len,
    min_count: int = ANALYST.min_count,
    min_support: float = ANALYST.min_support,
    max_support: float = ANALYST.max_support,
    min_confidence: float = ANALYST.min_confidence,
    min_lift: float = ANALYST.min_lift,
    select: str | None = Answer.select,
    objectives: Any = Answer.objectives,
    fronts: int = Answer.fronts,
    max_rules: int | None = Answer.max_rules,
    measures: Any = Answer.measures,
    max_work: float | str | None = Effort.max_work,
    seed: int = Effort.seed,
    progress: bool | None = Effort.progress,
    n_jobs: int = Effort.n_jobs,
    shape: str | None = Reading.shape,
    id: Any = Reading.id,
    item: Any = Reading.item,
    split: Any = Reading.split,
    ignore: Any = Reading.ignore,
    keep: Any = Reading.keep,
    categorical: Any = Reading.categorical,
    unit: Any = Reading.unit,
    sep: str | None = Reading.sep,
    decimal: str | None = Reading.decimal,
    header: bool | None = Reading.header,
    dayfirst: bool | None = Reading.dayfirst,
    encoding: str = Reading.encoding,
    sheet: str | None = Reading.sheet,
    recipe: str | None = Itemising.recipe,
    numeric: str | None = Itemising.numeric,
    binning: str | None = Itemising.binning,
    bins: int | None = Itemising.bins,
    max_levels: int | None = Itemising.max_levels,
    membership_threshold: float = Itemising.membership_threshold,
    negate: Any = Itemising.negate,
    hierarchy: Any = Itemising.hierarchy,
    weights: Any = Weighting.weights,
    time: Any = Weighting.time,
    half_life: float | None = Weighting.half_life,
    decay: float | None = Weighting.decay,
    now: Any = Weighting.now,
    utility: Any = Weighting.utility,
) -> pd.DataFrame:
    """The findings of a table or baskets: the few rules that each tell something new.

    Each is true on its face, and significant given the others. The most informative come first.
    `select="front"` gives the best trade-offs of support, confidence and lift instead.

    Parameters
    ----------
    data
        Anything that `Transactions` takes, a `Transactions` or a Dask DataFrame.
    {options}

    Returns
    -------
    DataFrame
        A row per rule. `.attrs` has a `summary` in words, `notes` on how the data was read,
        `select`, and whether a front is `proven`. A quantity as the target adds the columns `mean`
        and `mean_elsewhere`.
        Ctrl-C returns the rules found so far, if there are any.

    Examples
    --------
    >>> baskets = [["tea", "jam"]] * 20 + [["tea"]] * 5 + [["bun"]] * 40
    >>> mine_rules(baskets)[["antecedents", "consequents", "lift"]].values.tolist()
    [[frozenset({'jam'}), frozenset({'tea'}), 2.6]]
    """
    given = dict(locals())
    constraints, answer, effort = Constraints.among(given), Answer.among(given), Effort.among(given)
    options, more = DataOptions.among(given), resolve("measures", measures)
    usual, reasons = (
        answers.usual_items(options, constraints),
        answers.front_only(constraints, answer),
    )
    is_front = bool(reasons) or select == "front"
    tall = Tall.QUANTITIES_SAMPLED if is_front else Tall.SAMPLED
    learns_bounds = (numeric or usual.numeric) == "intervals"
    wants_means = learns_bounds and not is_front and not options.weighting.given()
    transactions = transactions_for(data, options, constraints, effort, usual, tall, wants_means)
    space = RuleSpace(transactions, constraints, objectives, non_redundant=True, depth=fronts)
    reasons += answers.weighed_by(transactions)
    if reasons and select == "findings":
        raise ValueError(
            f"{reasons[0]} makes sense only for a front, not {setting('select', select)}"
        )
    if reasons or select == "front":
        reply = answers.front(space, answer, effort, more, reasons if select is None else [])
    else:
        reply = answers.findings(space, answer, effort, more)
    table = reply.table
    add_notes(table, answers.notes_on_targets(space))
    if table.empty and reply.interrupted:  # an empty table would pass for an answer
        raise KeyboardInterrupt
    if table.empty:
        why = reply.why_empty or why_none(
            space, reply.finished, table.attrs["select"] == "findings"
        )
        table.attrs.update(summary=str(why), why_none=fact_of(why))
        warnings.warn(table.attrs["summary"], NoRulesWarning, stacklevel=CALLER)
    elif reply.interrupted:
        warnings.warn(table.attrs["summary"], stacklevel=CALLER)
    return table
