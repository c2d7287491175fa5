"""The rule table that users get."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import Fuzzy, Label
from pymoo_sparrow.rules.model.fisher import p_values
from pymoo_sparrow.rules.model.measures import MEASURES, STANDARD, Counts, Measure, evaluate
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.model.space import RuleSpace


def measure_columns(
    data: Transactions, rules: RuleSet, more: Mapping[str, Measure]
) -> dict[str, np.ndarray]:
    """`count` and `p_value` are of plain rows, whatever the weights."""
    counts = Counts(data, rules)
    c, a, b = np.ascontiguousarray(rules.counts.T)
    columns = evaluate({name: MEASURES[name] for name in STANDARD}, counts)
    columns |= {"count": c, "p_value": p_values(c, a, b, data.n_rows)}
    if len(data.weighing.utilities):
        more = {"utility": MEASURES["utility"], **more}
    return columns | evaluate(more, counts)


def rule_table(
    space: RuleSpace, rules: RuleSet, more: Mapping[str, Measure] | None = None, **extra: np.ndarray
) -> pd.DataFrame:
    """A row per distinct rule, by target and then by the objectives."""
    data, distinct = space.data, {}
    labels = {item: data.label(item) for item in np.unique(rules.items).tolist() if item >= 0}
    losses = -space.gains(rules).T[::-1]
    for k in np.lexsort(
        (*rules.items.T[::-1], *losses, *extra.values(), space.groups(rules))
    ).tolist():
        own, n_left = (
            [labels[item] for item in rules.items[k].tolist() if item >= 0],
            rules.n_left[k],
        )
        distinct[frozenset(own[:n_left]), frozenset(own[n_left:])] = k
    rows = np.fromiter(distinct.values(), np.int64)
    table = pd.DataFrame(
        {
            "antecedents": pd.Series([sides[0] for sides in distinct], dtype=object),
            "consequents": pd.Series([sides[1] for sides in distinct], dtype=object),
            **measure_columns(data, rules.take(rows), {**space.objectives, **(more or {})}),
            **{name: values[rows] for name, values in extra.items()},
        }
    )
    table.attrs["notes"] = list(data.notes)
    if len(data.weighing.degrees):
        table.attrs["fuzzy"] = {
            str(item): [one.column.name, list(one.corners), list(one.heights), one.threshold]
            for item in data.items
            if isinstance(item, Label) and isinstance(one := item.condition, Fuzzy)
        }
    if data.long_form is not None:
        table.attrs["long_form"] = data.long_form
    if data.origin.path is not None:
        table.attrs["source"] = str(data.origin.path)
    return table
