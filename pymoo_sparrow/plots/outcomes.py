"""What tells a table's rules apart by colour, and which of them come first."""

import colorsys
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow._text import printable
from pymoo_sparrow.algorithms.thinning import most_telling
from pymoo_sparrow.rules.table.wording import column_of, side_text

MEASURES = ["support", "confidence", "lift"]
# After Okabe & Ito, whose colours the colour-blind can tell apart; dark enough for white text.
_PALETTE = ["#0072b2", "#c4520a", "#00805c", "#b0508a", "#8a6d00", "#5b4bb5", "#444444"]


def _colour(k: int) -> str:
    if k < len(_PALETTE):
        return _PALETTE[k]
    parts = colorsys.hls_to_rgb(0.382 * k % 1, 0.3 + 0.1 * (k % 2), 0.6)
    return "#" + "".join(f"{round(255 * part):02x}" for part in parts)


def _outcome(rule: dict[Any, Any]) -> str:
    mean, elsewhere = (float(rule.get(name, np.nan)) for name in ("mean", "mean_elsewhere"))
    if mean == mean and (name := column_of(min(rule["consequents"]))):
        return f"{'Higher' if mean > elsewhere else 'Lower'} {printable(name)}"
    return side_text(rule["consequents"])


def outcomes_of(rules: pd.DataFrame) -> pd.Series | None:
    """Each rule's group, or value of the target; None if the rules have neither."""
    if "confidence_elsewhere" in rules and "group" in rules:
        return rules["group"].map(printable).astype(object)
    if "target" in rules.attrs.get("constraints", ()) or "mean_elsewhere" in rules:
        return pd.Series(list(map(_outcome, rules.to_dict("records"))), rules.index, object)
    return None


def colours_of(outcomes: pd.Series) -> dict[str, str]:
    """In the order of their first rules."""
    return {outcome: _colour(k) for k, outcome in enumerate(outcomes.unique())}


def leading(rules: pd.DataFrame, top: int) -> np.ndarray:
    """The positions of the first findings, or of rules that span a front, by their leverage."""
    if rules.attrs.get("select") in ("findings", "contrasts"):
        return np.arange(min(top, len(rules)))
    points = np.nan_to_num(rules[MEASURES].to_numpy(float))
    chosen = np.asarray(most_telling(points, top))
    support, _, lift = points[chosen].T
    leverage = support * (1 - 1 / np.maximum(lift, 1e-9))
    return chosen[np.argsort(-leverage, kind="stable")]
