"""Scoring rules on new data."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data.columns.types import Numbers
from pymoo_sparrow.data.counting.selecting import Selection, select_items
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import OnColumn, condition_of
from pymoo_sparrow.data.shapes.frames import as_pandas
from pymoo_sparrow.options.data import DataOptions, Reading, Weighting
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.rules import Answer, Applying
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.table.building import MEANS, add_notes, basis_of, measure_columns
from pymoo_sparrow.rules.table.storage import INPUTS, SIDES, load_rules

# What a rule table says of its items, which holds for any data.
_ABOUT_ITEMS = ("fuzzy", "long_form", "lists", "popular", "directed")


def as_rule_table(rules: Any) -> pd.DataFrame:
    """From a rule table, a rule file's path, or (antecedent, consequent) pairs."""
    if isinstance(rules, str | os.PathLike):
        return load_rules(rules)
    rules = as_pandas(rules)
    if isinstance(rules, pd.Series):
        rules = rules.to_frame().T.infer_objects()
    elif isinstance(rules, Iterable) and not isinstance(rules, pd.DataFrame):
        rules = pd.DataFrame(list(rules), columns=SIDES)
    if not isinstance(rules, pd.DataFrame) or not set(SIDES) <= set(rules.columns):
        raise TypeError("rules must be a table with antecedents and consequents, or a rule file")
    for side in SIDES:
        for cell in rules[side]:
            if isinstance(cell, str) or not isinstance(cell, Iterable):
                raise TypeError(
                    f"{side} must be sets of items, got {cell!r:.40}; load_rules reads saved rules"
                )
    return rules.assign(**{side: rules[side].map(frozenset).astype(object) for side in SIDES})


def _counted(rules: pd.DataFrame, selection: Selection) -> RuleSet:
    sides = [
        (selection.numbers(left), selection.numbers(right))
        for left, right in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]
    numbered = RuleSet.blank(len(rules), max([1, *(len(x) + len(y) for x, y in sides)]))
    for k, (left, right) in enumerate(sides):
        numbered.items[k, : len(left) + len(right)], numbered.n_left[k] = left + right, len(left)
    return numbered.counted(selection.data.store)


def _measured(rules: pd.DataFrame) -> set[str]:
    """The quantities whose means the rules tell."""
    has_mean = rules.reindex(columns=MEANS).notna().any(axis=1)
    sides = rules["consequents"][has_mean.to_numpy()]
    conditions = (condition_of(item) for side in sides for item in side)
    return {
        one.column.name
        for one in conditions
        if isinstance(one, OnColumn) and isinstance(one.column, Numbers)
    }


def inputs_of(rules: pd.DataFrame, data: Transactions) -> dict[str, str]:
    """The `attrs` that keep a result from being saved over the files that it came from."""
    mined = rules.attrs.get("mined_from", rules.attrs.get("source"))
    paths = zip(INPUTS, (data.origin.path, mined), strict=True)
    return {name: str(path) for name, path in paths if path is not None}


def row_names(data: Transactions, rows: np.ndarray) -> Any:
    return (rows if data.row_names is None else data.row_names[rows]).tolist()


@takes(Applying, Answer, Reading, Weighting)
def score_rules(
    rules: Any,
    data: Any,
    *,
    rows: bool = Applying.rows,
    measures: Any = Answer.measures,
    shape: str | None = Reading.shape,
    id: Any = Reading.id,
    item: Any = Reading.item,
    split: Any = Reading.split,
    ignore: Any = Reading.ignore,
    keep: Any = Reading.keep,
    categorical: Any = Reading.categorical,
    sep: str | None = Reading.sep,
    decimal: str | None = Reading.decimal,
    header: bool | None = Reading.header,
    dayfirst: bool | None = Reading.dayfirst,
    encoding: str = Reading.encoding,
    sheet: str | None = Reading.sheet,
    weights: Any = Weighting.weights,
    time: Any = Weighting.time,
    half_life: float | None = Weighting.half_life,
    decay: float | None = Weighting.decay,
    now: Any = Weighting.now,
    utility: Any = Weighting.utility,
) -> pd.DataFrame:
    """Measure rules on other data. Their order and index stay.

    A rule that never fires has confidence and lift NaN. An item that the baskets lack is on no row.

    Parameters
    ----------
    rules
        A rule table, a rule file's path, or (antecedent, consequent) pairs of item sets.
    data
        Anything that `Transactions` takes, or a `Transactions`.
    {options}

    Examples
    --------
    >>> score_rules([({"a"}, {"z"})], [["a", "z"], ["a"], ["z"]], rows=True)[["confidence", "rows"]]
       confidence rows
    0         0.5  [0]
    """
    given = dict(locals())
    applying, options = Applying.among(given), DataOptions.among(given)
    rules, more = as_rule_table(rules), resolve("measures", measures)
    labels = (item for side in SIDES for items in rules[side] for item in items)
    selection = select_items(labels, data, options, rules.attrs, measured=_measured(rules))
    scored, numbered = selection.data, _counted(rules, selection)
    table = rules[list(SIDES)].assign(**measure_columns(scored, numbered, more, skips_blanks=True))
    if applying.rows:
        matched, exceptions = [], []
        for itemsets in numbered.itemsets():
            both, fired = (scored.store.rows_with(items[items >= 0]) for items in itemsets[:2])
            matched.append(row_names(scored, both))
            exceptions.append(row_names(scored, np.setdiff1d(fired, both, assume_unique=True)))
        table["rows"] = pd.Series(matched, index=table.index, dtype=object)
        table["exceptions"] = pd.Series(exceptions, index=table.index, dtype=object)
    table.attrs = {
        "notes": list(map(str, scored.notes)),
        "summary": f"Scored on {scored.n_rows:,} rows.",
    }
    table.attrs |= {name: rules.attrs[name] for name in _ABOUT_ITEMS if name in rules.attrs}
    table.attrs["basis"] = basis_of(scored)
    if "confidence_elsewhere" in rules:
        add_notes(table, ["These contrasts were scored on all the rows, not group by group."])
    table.attrs |= inputs_of(rules, scored)
    return table
