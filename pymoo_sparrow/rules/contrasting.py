"""Where rules differ."""

import warnings
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import option, setting
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.names import Names, as_names, find_columns, listed
from pymoo_sparrow.data.shapes.frames import in_step, open_source
from pymoo_sparrow.options.data import DataOptions, Itemising, Reading
from pymoo_sparrow.options.declaring import CALLER, takes
from pymoo_sparrow.options.rules import ANALYST, Answer, Constraints, Effort, Grouping
from pymoo_sparrow.rules import answers
from pymoo_sparrow.rules.contrasts.finding import Contrasts
from pymoo_sparrow.rules.contrasts.groups import Groups
from pymoo_sparrow.rules.mining import NoRulesWarning
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.space import RuleSpace, transactions_for
from pymoo_sparrow.rules.table.building import add_notes

_MIXED = 0.05  # the share of lines that may be of another group than their basket


def _is_among(by: Any, names: Any) -> bool:
    return isinstance(by, str | int) and bool(Names(as_names(names)).matching(by))


def _not_naming(by: Any, reading: Reading) -> Reading:
    others: dict[str, Any] = {
        name: [one for one in as_names(getattr(reading, name)) if not _is_among(by, [one])]
        for name in ("ignore", "keep", "categorical")
    }
    return replace(reading, **others)


def _without_groups(data: Any, by: Any, options: DataOptions) -> tuple[Any, DataOptions, pd.Series]:
    """The data less the column `by`, the options that are left to apply, and that column."""
    if by is None:
        raise ValueError(f"{setting('by')} must name the column of groups or dates")
    if not isinstance(by, Hashable) or isinstance(by, tuple | range):
        return data, options, pd.Series(in_step("by", by, data))
    options = options._replace(reading=_not_naming(by, options.reading))
    source: Any = data if isinstance(data, Transactions) else open_source(data, options.reading)
    if not isinstance(frame := getattr(source, "content", None), pd.DataFrame):
        raise ValueError(f"{setting('by')} names a column, but the data is baskets or Transactions")
    name = find_columns("by", by, frame.columns)[0]
    is_id = name in find_columns("id", options.reading.id, frame.columns)
    rest = source._replace(content=frame if is_id else frame.drop(columns=name))
    return rest, options._replace(reading=replace(options.reading, ignore=())), frame[name]


def _of_rows(groups: Groups, data: Transactions) -> Groups:
    """In the long shape, a basket is of its first line's class."""
    classes, lines = groups.classes.astype(np.int64), data.origin.rows_of_lines
    if lines is not None and len(classes) == len(lines):
        of_baskets = np.full(data.n_rows + 1, -1)
        of_baskets[lines[::-1]] = classes[::-1]
        if not groups.in_order and ((of_baskets[lines] != classes) & (lines >= 0)).mean() > _MIXED:
            raise ValueError(f"{option('by')}: a basket's lines differ in {groups.name}")
        classes = of_baskets[:-1]
    if len(classes) != data.n_rows:
        raise ValueError(f"{option('by')} must have a value for each of the {data.n_rows:,} rows")
    if len(np.unique(classes[classes >= 0])) < 2:
        raise ValueError(f"{option('by')}: {groups.name} has one group, and a contrast needs two")
    return groups._replace(classes=classes)


@takes(Grouping, Constraints, Answer, Effort, Reading, Itemising)
def contrast_rules(
    data: Any,
    by: Any = Grouping.by,
    *,
    period: str | None = Grouping.period,
    target: Any = ANALYST.target,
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
    negate: Any = Itemising.negate,
    hierarchy: Any = Itemising.hierarchy,
) -> pd.DataFrame:
    """The rules whose strength really differs between groups, or between periods of a date.

    A rule that holds alike everywhere is not reported, nor one that differs only because its items
    are commoner in a group. The clearest contrast comes first.

    Parameters
    ----------
    data
        Anything that `Transactions` takes, or a `Transactions`.
    {options}

    Returns
    -------
    DataFrame
        A rule table whose figures are those in each rule's `group`, with `confidence_elsewhere` and
        `lift_elsewhere`. The `p_value` is that of the difference.

    Examples
    --------
    >>> north, south = [["tea", "jam"], ["bun"]] * 40, [["tea", "jam"], ["tea"], ["jam"], []] * 20
    >>> rules = contrast_rules(north + south, by=["north"] * 80 + ["south"] * 80)
    >>> rules[["group", "confidence", "confidence_elsewhere"]].values.tolist()
    [['north', 1.0, 0.5]]
    """
    given = dict(locals())
    grouping, constraints, effort = (
        Grouping.among(given),
        Constraints.among(given),
        Effort.among(given),
    )
    most, more = Answer.among(given).max_rules, resolve("measures", measures)
    if alpha is None:
        raise ValueError(f"a contrast needs a test, so {setting('alpha', None)} will not do")
    by = by[0] if isinstance(by, list) and len(by) == 1 else grouping.by
    data, options, values = _without_groups(data, by, DataOptions.among(given))
    groups = Groups.of(values, grouping.period, options.reading, _is_among(by, categorical))
    usual = answers.usual_items(options, constraints)
    read = transactions_for(data, options, constraints, effort, usual)
    if reasons := answers.weighed_by(read):
        raise ValueError(f"contrasts are tested on plain rows, so {reasons[0]} does not apply")
    groups = _of_rows(groups, read)
    contrasts = Contrasts(RuleSpace(read, constraints, non_redundant=True), groups)
    table = contrasts.table(effort, more)
    _describe(table, contrasts, most)
    if table.empty:
        warnings.warn(table.attrs["summary"], NoRulesWarning, stacklevel=CALLER)
    return table[:most]


def _describe(table: pd.DataFrame, contrasts: Contrasts, most: int | None) -> None:
    groups, level = contrasts.groups, setting("alpha", contrasts.space.constraints.alpha)
    names = [groups.label(own) for own in np.eye(len(groups.labels), dtype=bool)]
    add_notes(table, [f"Contrasted {len(names):,} groups of {groups.name}: {listed(names, 16)}."])
    if n_blank := np.count_nonzero(groups.classes < 0):
        add_notes(table, [f"Left out {n_blank:,} row(s) with no {groups.name}."])
    summary = f"These are contrasts: each differs by {groups.name} beyond chance, at {level}."
    if table.empty:
        summary = f"No rules: none differs by {groups.name} beyond chance, at {level}."
        table.attrs["why_none"] = f"No rule differs by {groups.name} beyond chance."
    if not contrasts.finished:
        summary += (
            f" The budget ran out, so there may be more; raise {option('max_work')} to go on."
        )
    if most is not None and len(table) > most:
        summary += f" They are the first of {len(table):,}; {setting('max_rules')} sets how many."
    table.attrs.update(
        select="contrasts",
        n_found=len(table),
        by=groups.name,
        proven=False,
        finished=contrasts.finished,
        summary=summary,
    )
