"""Using rules on new data: scoring them, and recommending from them."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow.data.counting.selecting import Selection, select_items
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import Flag, OnColumn, condition_of
from pymoo_sparrow.data.shapes.frames import as_pandas
from pymoo_sparrow.data.shapes.item_rows import natural_order
from pymoo_sparrow.options.data import DataOptions, Reading, Weighting
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.rules import Answer, Applying
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.ruleset import RuleSet, distinct_itemsets
from pymoo_sparrow.rules.table.building import measure_columns
from pymoo_sparrow.rules.table.storage import SIDES, load_rules

# What a rule table says of its items, which holds for any data.
_ABOUT_ITEMS = ("fuzzy", "long_form")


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


def _select(rules: pd.DataFrame, data: Any, options: DataOptions) -> Selection:
    labels = (item for side in SIDES for items in rules[side] for item in items)
    return select_items(labels, data, options, rules.attrs)


def _counted(rules: pd.DataFrame, selection: Selection) -> RuleSet:
    sides = [
        (selection.numbers(left), selection.numbers(right))
        for left, right in zip(rules["antecedents"], rules["consequents"], strict=True)
    ]
    numbered = RuleSet.blank(len(rules), max([1, *(len(x) + len(y) for x, y in sides)]))
    for k, (left, right) in enumerate(sides):
        numbered.items[k, : len(left) + len(right)], numbered.n_left[k] = left + right, len(left)
    itemsets, places = distinct_itemsets(numbered.itemsets())
    return numbered._replace(counts=selection.data.store.count_each(itemsets)[places])


def _named(data: Transactions, rows: np.ndarray) -> Any:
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
    selection = _select(rules, data, options)
    scored, numbered = selection.data, _counted(rules, selection)
    table = rules[list(SIDES)].assign(**measure_columns(scored, numbered, more))
    if applying.rows:
        matched, exceptions = [], []
        for itemsets in numbered.itemsets():
            both, fired = (scored.store.rows_with(items[items >= 0]) for items in itemsets[:2])
            matched.append(_named(scored, both))
            exceptions.append(_named(scored, np.setdiff1d(fired, both, assume_unique=True)))
        table["rows"] = pd.Series(matched, index=table.index, dtype=object)
        table["exceptions"] = pd.Series(exceptions, index=table.index, dtype=object)
    table.attrs = {"notes": list(scored.notes), "summary": f"Scored on {scored.n_rows:,} rows."}
    table.attrs |= {name: rules.attrs[name] for name in _ABOUT_ITEMS if name in rules.attrs}
    return table


def _not_open_to(data: Transactions, item: int) -> np.ndarray:
    """The rows that hold an item; in a table, those with any value in its column."""
    condition = condition_of(data.items[item])
    if not isinstance(condition, OnColumn) or isinstance(condition, Flag):
        return data.store.rows_with([item])
    blank = data.blanks.get(data.schema.column_of[item])
    return np.arange(data.n_rows) if blank is None else np.flatnonzero(~blank)


@takes(Applying, Reading)
def recommend(
    rules: Any,
    baskets: Any,
    *,
    top: int = Applying.top,
    shape: str | None = Reading.shape,
    id: Any = Reading.id,
    item: Any = Reading.item,
    ignore: Any = Reading.ignore,
    keep: Any = Reading.keep,
    categorical: Any = Reading.categorical,
    sep: str | None = Reading.sep,
    decimal: str | None = Reading.decimal,
    header: bool | None = Reading.header,
    dayfirst: bool | None = Reading.dayfirst,
    encoding: str = Reading.encoding,
    sheet: str | None = Reading.sheet,
) -> pd.DataFrame:
    """For each basket, the `top` items that it lacks, each with its most confident rule.

    For a table's row, these are values for its empty cells.

    Parameters
    ----------
    rules
        A rule table with a `confidence` column, or a rule file's path.
    baskets
        Anything that `Transactions` takes, or a `Transactions`.
    {options}

    Returns
    -------
    DataFrame
        `basket` (its position, or its id in the long shape), `rank`, `item`, and the rule's
        `confidence`, `lift`, `support`, `antecedents` and `consequents`.

    Examples
    --------
    >>> rules = pd.DataFrame({"antecedents": [{"a"}], "consequents": [{"z"}], "confidence": [0.9]})
    >>> recommend(rules, [["a", "b"], ["a", "z"]])[["basket", "item"]]
       basket item
    0       0    z
    """
    given = dict(locals())
    top, options = Applying.among(given).top, DataOptions.among(given)
    rules = as_rule_table(rules)
    if "confidence" not in rules:
        raise ValueError("the rules have no confidence to rank by: score_rules adds it")
    ranking = [name for name in ("confidence", "lift", "support") if name in rules]
    rules = rules.sort_values(ranking, ascending=False, kind="stable")
    selection = _select(rules, baskets, options)
    data = selection.data
    n_given = np.zeros(data.n_rows, np.int64)
    closed: dict[int, np.ndarray] = {}  # by item: the baskets that have it or were given it
    offers = []
    for k, (left, right) in enumerate(zip(rules["antecedents"], rules["consequents"], strict=True)):
        fired = data.store.rows_with(selection.numbers(left))
        for item in sorted(right, key=natural_order):
            (number,) = selection.numbers([item])
            if number >= data.schema.n_plain:  # a negation is nothing to offer
                continue
            if number not in closed:
                closed[number] = _not_open_to(data, number)
            chosen = fired[(n_given[fired] < top) & ~np.isin(fired, closed[number], kind="table")]
            closed[number] = np.concatenate((closed[number], chosen))
            n_given[chosen] += 1
            offers.append((chosen, n_given[chosen], k, item))
    sizes = [len(offer[0]) for offer in offers]
    basket, rank = (np.concatenate([n_given[:0], *(o[field] for o in offers)]) for field in (0, 1))
    order = np.lexsort((rank, basket))
    which = np.arange(len(offers)).repeat(sizes)[order]
    table = rules.iloc[np.array([o[2] for o in offers], np.int64)[which]][[*ranking, *SIDES]]
    table = table.reset_index(drop=True)
    names = basket[order] if data.row_names is None else _named(data, basket[order])
    table.insert(0, "basket", names)
    table.insert(1, "rank", rank[order])
    table.insert(2, "item", np.fromiter((o[3] for o in offers), object, len(offers))[which])
    table.attrs = {"notes": list(data.notes)}
    return table
