"""Using rules on new data: scoring them, and recommending from them."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.data.items import natural_order
from pymoo_sparrow.data.matching import Matcher
from pymoo_sparrow.data.negation import PREFIX
from pymoo_sparrow.rules.model.measures import resolve
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.table.building import measure_columns
from pymoo_sparrow.rules.table.storage import SIDES, load_rules


def as_rule_table(rules: Any) -> pd.DataFrame:
    """From a rule table, a rule file's path, or (antecedent, consequent) pairs."""
    if isinstance(rules, str | os.PathLike):
        return load_rules(rules)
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


def _matcher(rules: pd.DataFrame, data: Any, options: dict[str, Any]) -> Matcher:
    labels = frozenset().union(*rules["antecedents"], *rules["consequents"])
    return Matcher(data, sorted(labels, key=natural_order), rules.attrs.get("fuzzy", {}), options)


def score_rules(
    rules: Any, data: Any, *, rows: bool = False, measures: Any = (), **options: Any
) -> pd.DataFrame:
    """Measure rules on other data. Their order and index stay.

    A rule that never fires has confidence and lift NaN. An item that the baskets lack is on no row.

    Parameters
    ----------
    rules
        A rule table, a rule file's path, or (antecedent, consequent) pairs of item sets.
    rows
        Add `rows`, the positions that match the whole rule, and `exceptions`, those that match
        only its antecedent. In the long shape they are the baskets' ids.
    measures
        More columns: see docs/measures.md.
    **options
        How to read the data (docs/data.md), and its weights, times and utilities (docs/kinds.md).

    Examples
    --------
    >>> score_rules([({"a"}, {"z"})], [["a", "z"], ["a"], ["z"]], rows=True)[["confidence", "rows"]]
       confidence rows
    0         0.5  [0]
    """
    rules, more = as_rule_table(rules), resolve("measures", measures)
    matcher = _matcher(rules, data, options)
    longest = max(
        (rules["antecedents"].map(len) + rules["consequents"].map(len)).tolist(), default=1
    )
    numbered = RuleSet.blank(len(rules), longest)
    matched, exceptions = [], []
    for k, (left, right) in enumerate(zip(rules["antecedents"], rules["consequents"], strict=True)):
        both, fired = matcher.rows(left | right), matcher.rows(left)
        numbered.counts[k] = len(both), len(fired), len(matcher.rows(right))
        numbered.n_left[k] = len(left)
        numbered.items[k, : len(left) + len(right)] = [
            matcher.number_of[i] for i in (*left, *right)
        ]
        if rows:
            names = np.arange(matcher.n_rows) if matcher.row_names is None else matcher.row_names
            matched.append(names[both].tolist())
            exceptions.append(names[np.setdiff1d(fired, both, assume_unique=True)].tolist())
    table = rules[list(SIDES)].assign(**measure_columns(matcher, numbered, more))
    if rows:
        table["rows"] = pd.Series(matched, index=table.index, dtype=object)
        table["exceptions"] = pd.Series(exceptions, index=table.index, dtype=object)
    table.attrs = {"notes": matcher.notes, "summary": f"Scored on {matcher.n_rows:,} rows."}
    if "fuzzy" in rules.attrs:
        table.attrs["fuzzy"] = rules.attrs["fuzzy"]
    return table


def recommend(rules: Any, baskets: Any, *, top: int = 5, **options: Any) -> pd.DataFrame:
    """For each basket, the `top` items that it lacks, each with its most confident rule.

    For a table's row, these are values for its empty cells.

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
    _checks.whole("top", top, 1)
    rules = as_rule_table(rules)
    if "confidence" not in rules:
        raise ValueError("the rules have no confidence to rank by: score_rules adds it")
    ranking = [name for name in ("confidence", "lift", "support") if name in rules]
    rules = rules.sort_values(ranking, ascending=False, kind="stable")
    matcher = _matcher(rules, baskets, options)
    n_given = np.zeros(matcher.n_rows, np.int64)
    closed: dict[Any, np.ndarray] = {}  # by item: the baskets that have it or were given it
    offers = []
    for k, (left, right) in enumerate(zip(rules["antecedents"], rules["consequents"], strict=True)):
        fired = matcher.rows(left)
        for item in sorted(right, key=natural_order):
            if isinstance(item, str) and item.startswith(PREFIX):
                continue
            if item not in closed:
                answered = matcher.answered.get(item)
                closed[item] = matcher.rows([item]) if answered is None else answered.nonzero()[0]
            chosen = fired[(n_given[fired] < top) & ~np.isin(fired, closed[item], kind="table")]
            closed[item] = np.concatenate((closed[item], chosen))
            n_given[chosen] += 1
            offers.append((chosen, n_given[chosen], k, item))
    sizes = [len(offer[0]) for offer in offers]
    basket, rank = (np.concatenate([n_given[:0], *(o[field] for o in offers)]) for field in (0, 1))
    order = np.lexsort((rank, basket))
    which = np.arange(len(offers)).repeat(sizes)[order]
    table = rules.iloc[np.array([o[2] for o in offers], np.int64)[which]][[*ranking, *SIDES]]
    table = table.reset_index(drop=True)
    names = (
        basket[order] if matcher.row_names is None else matcher.row_names[basket[order]].tolist()
    )
    table.insert(0, "basket", names)
    table.insert(1, "rank", rank[order])
    table.insert(2, "item", np.fromiter((o[3] for o in offers), object, len(offers))[which])
    table.attrs = {"notes": matcher.notes}
    return table
