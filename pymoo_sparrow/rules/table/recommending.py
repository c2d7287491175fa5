"""Recommending: each item's base rate, raised by the evidence of all the rules that fire."""

from collections.abc import Hashable, Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow.data.counting.selecting import Selection, select_items
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.data.items.conditions import InBasket, Label, OnColumn, condition_of
from pymoo_sparrow.data.shapes.item_rows import natural_order
from pymoo_sparrow.options.data import DataOptions, Reading
from pymoo_sparrow.options.declaring import takes
from pymoo_sparrow.options.rules import Applying
from pymoo_sparrow.rules.table.applying import as_rule_table, inputs_of, row_names
from pymoo_sparrow.rules.table.wording import side_text

# Rules for one item overlap in what they know, so each further one counts for this share of the
# one before. On Groceries and Online Retail, anything from a quarter to a half does about as well.
_NEXT_RULE = 1 / 3
# Without counts to temper it, no confidence is taken to be nearer than this to 0 or 1.
_SUREST = 1e-3
_SHOWN = ("confidence", "lift", "support")


class _Ground(NamedTuple):
    """A reason to offer an item: a rule, or with no antecedents its popularity."""

    item: Hashable
    antecedents: frozenset[Any]
    consequents: frozenset[Any]
    confidence: float
    lift: float
    support: float
    n_rows: float


def _log_odds(chance: Any) -> Any:
    return np.log(chance / (1 - chance))


def _tempered(ground: _Ground) -> float:
    """A confidence that allows for few rows."""
    if ground.n_rows > 0:
        return (ground.n_rows + 0.5) / (ground.n_rows / ground.confidence + 1)
    return min(max(ground.confidence, _SUREST), 1 - _SUREST)


def _rule_grounds(rules: pd.DataFrame) -> Iterator[_Ground]:
    """Each rule that has fired somewhere; then those of two items turned round."""
    figures = rules.reindex(columns=[*_SHOWN, "count", "consequent support"]).to_numpy(float)
    turned = []
    for left, right, own in zip(rules["antecedents"], rules["consequents"], figures, strict=True):
        confidence, lift, support, count, of_right = own.tolist()
        if confidence > 0:
            for item in sorted(right, key=natural_order):
                yield _Ground(item, left, right, confidence, lift, support, count)
            if len(left) == len(right) == 1 and of_right > 0 and lift > 0:
                turned.append(
                    _Ground(min(left), right, left, support / of_right, lift, support, count)
                )
    if not rules.attrs.get("directed"):
        yield from turned


def _popular(rules: pd.DataFrame) -> Iterator[_Ground]:
    for item, share in rules.attrs.get("popular", ()):
        label = Label(InBasket(item)) if isinstance(item, str) else item
        yield _Ground(label, frozenset(), frozenset([label]), share, 1.0, share, np.nan)


def _closed_to(data: Transactions, item: int) -> np.ndarray:
    """The rows that hold an item; in a table, those with any value in its column."""
    condition = condition_of(data.items[item])
    if not isinstance(condition, OnColumn):
        return data.store.rows_with([item])
    blank = data.blanks.get(data.schema.column_of[item])
    return np.arange(data.n_rows) if blank is None else np.flatnonzero(~blank)


class _Offers:
    """Each row's best so far."""

    def __init__(self, selection: Selection, grounds: list[_Ground], top: int) -> None:
        self.selection, self.data, self.grounds = selection, selection.data, grounds
        self.log_odds = np.full((self.data.n_rows, top), -np.inf)
        self.ground = np.zeros(self.log_odds.shape, np.int64)
        #: A base rate for rules that give none.
        self.unknown = min((one.confidence for one in grounds), default=1) / 2

    def base_rate(self, own: list[int]) -> float:
        rates = [
            self.grounds[k].confidence / self.grounds[k].lift
            for k in own
            if self.grounds[k].lift > 0
        ]
        return min(max(rates, default=self.unknown), 1 - _SUREST)

    def consider(self, item: int, own: list[int], is_popular: bool) -> None:
        """Offer an item on these grounds: where one fires, or if it `is_popular`, anywhere."""
        grounds, base = self.grounds, _log_odds(self.base_rate(own))
        rules = [k for k in own if grounds[k].antecedents]
        rules.sort(key=lambda k: -_tempered(grounds[k]))
        fired = [
            self.data.store.rows_with(self.selection.numbers(grounds[k].antecedents)) for k in rules
        ]
        rows = np.arange(self.data.n_rows) if is_popular else np.unique(np.concatenate(fired))
        log_odds, weight, named = (
            np.full(len(rows), base),
            np.ones(len(rows)),
            np.full(len(rows), own[-1]),
        )
        for k, own_rows in zip(rules, fired, strict=True):
            at = rows.searchsorted(own_rows)
            log_odds[at] += weight[at] * (_log_odds(_tempered(grounds[k])) - base)
            named[at[weight[at] == 1]] = k
            weight[at] *= _NEXT_RULE
        worst = self.log_odds[rows].argmin(axis=1)
        taken = (log_odds > self.log_odds[rows, worst]) & ~np.isin(
            rows, _closed_to(self.data, item)
        )
        places = rows[taken], worst[taken]
        self.log_odds[places], self.ground[places] = log_odds[taken], named[taken]


def _offers(rules: pd.DataFrame, baskets: Any, options: DataOptions, top: int) -> _Offers:
    grounds = [*_rule_grounds(rules), *_popular(rules)]
    labels = [item for one in grounds for item in (*one.antecedents, one.item)]
    concluded = frozenset().union(*rules["consequents"])
    selection = select_items(labels, baskets, options, rules.attrs, may_lack=concluded)
    by_item: dict[int, dict[frozenset[Any], int]] = {}
    for k, one in enumerate(grounds):
        (item,) = selection.numbers([one.item])
        if item < selection.data.schema.n_plain:  # a negation is nothing to offer
            own = by_item.setdefault(item, {})
            if one.confidence > grounds[own.setdefault(one.antecedents, k)].confidence:
                own[one.antecedents] = k
    offers = _Offers(selection, grounds, min(top, max(len(by_item), 1)))
    for item, own in by_item.items():
        knows_rate = any(
            grounds[k].lift > 0 and len(grounds[k].consequents) == 1 for k in own.values()
        )
        # A file that keeps no popular items still tells how common its rules' items are.
        stands_in = (
            knows_rate and "popular" not in rules.attrs and not selection.data.schema.columns
        )
        if stands_in and frozenset() not in own:
            label, rate = (
                grounds[next(iter(own.values()))].item,
                offers.base_rate(list(own.values())),
            )
            own[frozenset()] = len(grounds)
            grounds.append(_Ground(label, frozenset(), frozenset([label]), rate, 1.0, rate, np.nan))
        offers.consider(item, list(own.values()), frozenset() in own)
    return offers


@takes(Applying, Reading)
def recommend(
    rules: Any,
    baskets: Any,
    *,
    top: int = Applying.top,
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
) -> pd.DataFrame:
    """For each basket, the `top` items that it lacks and is likeliest to have.

    An item starts from its base rate, and every rule that fires adds its evidence. For a table's
    row, the offers are values for its empty cells.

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
        `basket` (its position, or its id in the long shape), `rank`, `item`, its estimated
        `chance`, and a `reason` in words. Then the strongest rule's `confidence`, `lift`,
        `support`, `antecedents` and `consequents`. A popular item has no antecedents.

    Examples
    --------
    >>> rules = pd.DataFrame({"antecedents": [{"a"}], "consequents": [{"z"}], "confidence": [0.9]})
    >>> recommend(rules, [["a", "b"], ["a", "z"]])[["basket", "item", "reason"]]
       basket item       reason
    0       0    z  goes with a
    """
    given = dict(locals())
    top, options = Applying.among(given).top, DataOptions.among(given)
    rules = as_rule_table(rules)
    if "confidence" not in rules:
        raise ValueError("the rules have no confidence to rank by: score_rules adds it")
    offers = _offers(rules, baskets, options, top)
    order = np.lexsort((offers.ground, -offers.log_odds))
    log_odds, ground = (
        np.take_along_axis(own, order, 1) for own in (offers.log_odds, offers.ground)
    )
    rows, places = np.nonzero(log_odds > -np.inf)
    told = pd.DataFrame(offers.grounds, columns=_Ground._fields, dtype=object)
    told["reason"] = [
        f"goes with {side_text(left)}" if left else "popular" for left in told["antecedents"]
    ]
    shown = [name for name in _SHOWN if name in rules]
    table = (
        told.iloc[ground[rows, places]].reset_index(drop=True).astype(dict.fromkeys(shown, float))
    )
    table = table[["item", "reason", *shown, "antecedents", "consequents"]]
    table.insert(
        0, "basket", rows if offers.data.row_names is None else row_names(offers.data, rows)
    )
    table.insert(1, "rank", places + 1)
    table.insert(3, "chance", 1 / (1 + np.exp(-log_odds[rows, places])))
    table.attrs = {"notes": list(offers.data.notes), **inputs_of(rules, offers.data)}
    return table
