"""The rule table that users get."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._spelling import fact_of
from pymoo_sparrow.data.counting.packing import plain_item
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import Fuzzy, Label, OnColumn
from pymoo_sparrow.data.names import as_names
from pymoo_sparrow.options.rules import Constraints, as_groups
from pymoo_sparrow.rules.model.fisher import log_p_values
from pymoo_sparrow.rules.model.measures import (
    MEASURES,
    STANDARD,
    Counts,
    Measure,
    evaluate,
    known_counts,
)
from pymoo_sparrow.rules.model.roles import ANTECEDENT, CONSEQUENT, EITHER, roles
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace

MEANS = "mean", "mean_elsewhere"
_POPULAR = 100  # items whose shares a table keeps


def measure_columns(
    data: Transactions, rules: RuleSet, more: Mapping[str, Measure], skips_blanks: bool
) -> dict[str, np.ndarray]:
    """`count` and `p_value` are of plain rows, whatever the weights."""
    counts, plain = (
        Counts(data, rules, skips_blanks),
        np.column_stack((rules.counts, np.full(rules.size, data.n_rows))),
    )
    if skips_blanks:
        plain = (
            known_counts(data, rules)
            if data.weighing.changes_counts
            else counts.table.astype(np.int64)
        )
    columns = evaluate({name: MEASURES[name] for name in STANDARD}, counts)
    columns |= {"count": rules.counts[:, 0], "p_value": np.exp(log_p_values(plain))}
    if len(data.weighing.utilities):
        more = {"utility": MEASURES["utility"], **more}
    return columns | _means(data, rules) | evaluate(more, counts)


def _means(data: Transactions, rules: RuleSet) -> dict[str, np.ndarray]:
    """Of a consequent's column, if it is measured: on the antecedent's rows, and on the others."""
    means, (whole, left, right) = np.full((rules.size, 2), np.nan), rules.itemsets().swapaxes(0, 1)
    for column in data.quantities:
        own = data.schema.column_of[plain_item(np.maximum(right[:, 0], 0))] == column
        if (own := own & (rules.lengths() == rules.n_left + 1)).any():
            means[own] = data.store.mean_known(left[own], whole[own], column)
    return dict(zip(MEANS, means.T, strict=True)) if data.quantities else {}


def basis_of(data: Transactions) -> dict[str, Any]:
    """What a table's figures are of."""
    weighed = {"weights": data.weighing.weights, "fuzzy": data.weighing.degrees}
    return {
        "n_rows": data.n_rows,
        "baskets": not data.schema.columns,
        "facts": list(map(fact_of, data.notes)),
        "weighed_by": [name for name, values in weighed.items() if len(values)],
    }


def add_notes(table: pd.DataFrame, facts: Iterable[str]) -> None:
    for fact in facts:
        table.attrs["notes"].append(fact)
        table.attrs["basis"]["facts"].append(fact)


def _as_asked(constraints: Constraints) -> dict[str, Any]:
    """Those that bar anything, in a form that JSON holds."""

    def plain(name: str, value: Any) -> Any:
        if name == "apart":
            return [list(map(str, group)) for group in as_groups(value)]
        is_number = name.startswith(("min_", "max_", "alpha", "per_"))
        return float(value) if is_number else sorted(map(str, as_names(value)))

    return {name: plain(name, getattr(constraints, name)) for name in constraints.given()}


def _counting_blanks(label: Hashable) -> Hashable:
    """So that scoring counts as the problem did."""
    if isinstance(label, Label) and isinstance(one := label.condition, OnColumn):
        return Label(replace(one, column=replace(one.column, blanks_count=True)))
    return label


def _popular(data: Transactions, concluded: np.ndarray) -> list[list[Any]]:
    """The commonest items with their shares, in a form that JSON holds, for recommending."""
    sizes = (data.sets.sizes * concluded)[: data.schema.n_plain]
    commonest = np.argsort(-sizes, kind="stable")[: min(_POPULAR, np.count_nonzero(sizes))].tolist()
    pairs = [[data.items[k], int(sizes[k]) / data.n_rows] for k in commonest]
    return [pair for pair in pairs if type(pair[0]) in (str, int, float)]


def front_table(
    space: RuleSpace, rules: RuleSet, more: Mapping[str, Measure] | None = None, **extra: np.ndarray
) -> pd.DataFrame:
    """By target, and then by the objectives."""
    losses = -space.gains(rules).T[::-1]
    order = np.lexsort((*rules.items.T[::-1], *losses, *extra.values(), space.groups(rules)))
    columns = {name: values[order] for name, values in extra.items()}
    return rule_table(space, rules.take(order), {**space.objectives, **(more or {})}, **columns)


def rule_table(
    space: RuleSpace, rules: RuleSet, more: Mapping[str, Measure], **extra: np.ndarray
) -> pd.DataFrame:
    """A row for each distinct rule, in their order. The analyst's leave out rows with blanks."""
    data, distinct, skips_blanks = space.data, {}, space.non_redundant
    labels = {item: data.label(item) for item in np.unique(rules.items).tolist() if item >= 0}
    if not skips_blanks:
        labels = {item: _counting_blanks(label) for item, label in labels.items()}
    for k, (items, n_left) in enumerate(zip(rules.items.tolist(), rules.n_left, strict=True)):
        own = [labels[item] for item in items if item >= 0]
        distinct[frozenset(own[:n_left]), frozenset(own[n_left:])] = k
    rows = np.fromiter(distinct.values(), np.int64)
    table = pd.DataFrame(
        {
            "antecedents": pd.Series([sides[0] for sides in distinct], dtype=object),
            "consequents": pd.Series([sides[1] for sides in distinct], dtype=object),
            **measure_columns(data, rules.take(rows), more, skips_blanks),
            **{name: values[rows] for name, values in extra.items()},
        }
    )
    table.attrs["notes"] = list(map(str, data.notes))
    table.attrs["basis"], table.attrs["constraints"] = basis_of(data), _as_asked(space.constraints)
    if len(data.weighing.degrees):
        table.attrs["fuzzy"] = {
            str(item): [one.column.name, list(one.corners), list(one.heights), one.threshold]
            for item in data.items
            if isinstance(item, Label) and isinstance(one := item.condition, Fuzzy)
        }
    role = roles(data, space.constraints)
    if (of_baskets := data.schema.column_of >= len(data.schema.columns)).any():
        table.attrs["popular"] = _popular(data, of_baskets & (role & CONSEQUENT > 0))
    if (role & EITHER == ANTECEDENT).any():
        table.attrs["directed"] = True  # so that recommending turns no rule round
    if (long := data.origin.shape.long) is not None:
        table.attrs["long_form"] = {"id": list(map(str, long.ids)), "item": str(long.item)}
    if lists := data.origin.shape.lists:
        table.attrs["lists"] = {str(name): sep for name, sep in lists.items()}
    if data.origin.path is not None:
        table.attrs["source"] = str(data.origin.path)
    return table
