"""Rules in words."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from pymoo_sparrow._text import printable
from pymoo_sparrow.data.columns.types import Dates
from pymoo_sparrow.data.items.conditions import (
    Equals,
    Interval,
    NotInBasket,
    OnColumn,
    condition_of,
)
from pymoo_sparrow.data.shapes.item_rows import natural_order


def side_text(items: Iterable[Any], joint: str = " & ") -> str:
    return joint.join(printable(item) for item in sorted(items, key=natural_order))


def percent(share: float) -> str:
    """Two or three digits, and never 100% for a share that falls short of it."""
    if math.isnan(share):
        return "-"
    if 0.9995 <= share < 1:
        return ">99.9%"
    digits = 1 if share >= 0.01 or share <= 0 else 1 - math.floor(math.log10(100 * share))
    return "100%" if share == 1 else f"{100 * share:.{digits}f}%"


def figure(value: float) -> str:
    if math.isnan(value):
        return "-"
    return (
        f"{value:,.0f}"
        if abs(value) >= 100
        else f"{value:.2f}"
        if abs(value) >= 0.1
        else f"{value:.2g}"
    )


def quantity(value: float) -> str:
    """Four digits, for two means may differ in few."""
    if math.isnan(value):
        return "-"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def told_apart(one: float, other: float) -> tuple[str, str]:
    """Two quantities, with as many digits as it takes."""
    if quantity(one) != quantity(other) or one == other:
        return quantity(one), quantity(other)
    digits = next(k for k in range(5, 18) if f"{one:.{k}g}" != f"{other:.{k}g}")
    return f"{one:,.{digits}g}", f"{other:,.{digits}g}"


def rough_percent(share: float) -> str:
    """Whole, where that hides nothing."""
    return f"{share:.0%}" if 0.095 <= share < 0.995 else percent(share)


def rows_word(about: Mapping[Any, Any]) -> str:
    """`about` is a rule table's `attrs`."""
    return "baskets" if about.get("basis", {}).get("baskets") else "rows"


def column_of(item: Any) -> str | None:
    condition = condition_of(item)
    return condition.column.name if isinstance(condition, OnColumn) else None


def _range_words(interval: Interval) -> str:
    are_dates = isinstance(interval.column, Dates)
    lows = ("after", "from") if are_dates else ("above", "at least")
    highs = ("before", "up to") if are_dates else ("below", "at most")
    ends = (
        (lows[interval.includes_low], interval.low),
        (highs[interval.includes_high], interval.high),
    )
    return " but ".join(f"{word} {bound}" for word, bound in ends if bound is not None)


def _item_words(item: Any, as_clause: bool) -> str:
    condition = condition_of(item)
    if isinstance(condition, Interval):
        return f"{condition.column.name} is {_range_words(condition)}"
    if isinstance(condition, Equals):
        return f"{condition.column.name} is {'not ' * condition.negated}{condition.value}"
    if isinstance(condition, OnColumn):
        return str(item)
    thing = f"no {condition.item}" if isinstance(condition, NotInBasket) else str(item)
    return f"there is {thing}" if as_clause else thing


def side_words(items: Iterable[Any], as_clause: bool = False) -> str:
    words = (_item_words(item, as_clause) for item in sorted(items, key=natural_order))
    return printable(" and ".join(words))


def base_rate(rule: Mapping[Any, Any]) -> float:
    """Where a table has blanks, the lift compares with the rows that have none in these columns."""
    if rule.get("lift", 0) > 0:
        return rule["confidence"] / rule["lift"]
    return rule.get("consequent support", math.nan)


def has_mean(rule: Mapping[Any, Any]) -> bool:
    return not math.isnan(rule.get("mean_elsewhere", math.nan) + rule.get("mean", math.nan))


def group_words(rule: Mapping[Any, Any], about: Mapping[Any, Any]) -> str:
    """A range of numbers names its column already."""
    name, group = about.get("by", "group"), str(rule.get("group"))
    return printable(group if f"{name} <" in group or f"{name} >" in group else f"{name} {group}")


def _compared(rule: Mapping[Any, Any], word: str) -> tuple[str, str]:
    """Its confidence, and the words that set it against another share."""
    other, where = base_rate(rule), f"of all {word}"
    if "confidence_elsewhere" in rule:
        other, where = rule["confidence_elsewhere"], "elsewhere"
    elif not math.isclose(other, rule.get("consequent support", other), rel_tol=1e-6):
        where = f"of the {word} where these are known"
    spell = percent if rough_percent(other) == rough_percent(rule["confidence"]) else rough_percent
    return spell(rule["confidence"]), "." if math.isnan(
        other
    ) else f", against {spell(other)} {where}."


def phrases(rule: Mapping[Any, Any], about: Mapping[Any, Any]) -> list[str]:
    """A row of a rule table as a sentence, whose every second part is what the rule speaks of."""
    sides, word = (rule["antecedents"], rule["consequents"]), rows_word(about)
    as_clauses = any(column_of(item) is not None for side in sides for item in side)
    left, right = (side_words(side, as_clauses) for side in sides)
    if math.isnan(rule["confidence"]):
        return ["Nothing is known of ", right, " where " if as_clauses else " with ", left, "."]
    if has_mean(rule):
        name = printable(column_of(next(iter(sides[1]))))
        there, elsewhere = told_apart(rule["mean"], rule["mean_elsewhere"])
        return ["", name, f" averages {there} where ", left, f", against {elsewhere} elsewhere."]
    word += " (by weight)" * bool(about.get("basis", {}).get("weighed_by"))
    share, against = _compared(rule, word)
    place = f"For {group_words(rule, about)}, " if "confidence_elsewhere" in rule else ""
    if as_clauses:
        right = right if place else re.sub("^there is ", "There is ", right)
        return [place, right, f" in {share} of {word} where ", left, against]
    return [f"{place}{share} of {word} with ", left, " also have ", right, against]


def sentence(rule: Mapping[Any, Any], about: Mapping[Any, Any]) -> str:
    return "".join(phrases(rule, about))


def evidence(rule: Mapping[Any, Any], about: Mapping[Any, Any]) -> str:
    """How many rows a rule's sentence rests on."""
    count, word = rule.get("count", math.nan), rows_word(about)
    if not (count > 0 and rule["confidence"] > 0):
        return ""
    if about.get("basis", {}).get("weighed_by"):
        return f"The rule matches {count:,.0f} {word}."
    n_met = round(count / rule["confidence"])
    if has_mean(rule):
        ending = side_words(rule["consequents"])
        return f"That is the average of {n_met:,} {word}. In {count:,.0f} of them, {ending}."
    times = f", or {rule['lift']:,.{1 + (rule['lift'] < 1.1)}f} times the usual rate"
    is_plain = "confidence_elsewhere" not in rule and rule["lift"] > 0
    return f"That is {count:,.0f} of {n_met:,} {word}{times * is_plain}."
