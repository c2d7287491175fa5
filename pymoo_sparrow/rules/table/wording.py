"""Rules in words."""

import math
from collections.abc import Iterable
from typing import Any

from pymoo_sparrow._text import printable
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


def sentence(rule: Any) -> str:
    """One row of a rule table, in plain words."""
    left, right = (side_text(rule[side], " and ") for side in ("antecedents", "consequents"))
    if math.isnan(rule["confidence"]):
        return f"No row has {left}, so nothing is known about {right}."
    text = f"Of the rows with {left}, {percent(rule['confidence'])} also have {right}"
    # Where a table has blanks, the lift compares with the rows that have none in these columns.
    usual = rule["confidence"] / rule["lift"] if rule.get("lift") else rule["consequent support"]
    return f"{text}, against {percent(usual)} overall."
