"""The columns of figures that the report shows, each with its meaning in plain words."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from pymoo_sparrow._text import printable
from pymoo_sparrow.rules.table.wording import figure, percent, quantity, rows_word


class Shown(NamedTuple):
    name: str
    heading: str
    meaning: str
    spell: Callable[[float], str] = figure

    @property
    def is_share(self) -> bool:
        return self.spell is percent


def _p_value(p: float) -> str:
    return "-" if p != p else "< 0.0001" if p < 1e-4 else f"{p:.2g}"


_MAIN = [
    Shown("count", "Matches", "ROWS with both the conditions and the conclusion", quantity),
    Shown("support", "Support", "those, as a share of SHARE", percent),
    Shown("mean", "Average", "of the ROWS that meet the conditions", quantity),
    Shown("mean_elsewhere", "Average elsewhere", "of the other ROWS", quantity),
    Shown("confidence", "Confidence", "how often the conclusion follows the conditions", percent),
    Shown("confidence_elsewhere", "Elsewhere", "the same in the other groups", percent),
    Shown("base rate", "Base rate", "how often the conclusion holds anyway", percent),
    Shown("lift", "Lift", "confidence, as a multiple of the base rate"),
]
_ZERO = "; 0 if they are unrelated"
_OF_SIDES = "how closely conditions and conclusion go together"
_OTHERS = {
    "lift_elsewhere": "the lift in the other groups",
    "front": "1 for the best trade-offs, 2 for the next best, and so on",
    "recall": "the share of the conclusion's cases that meet the conditions",
    "leverage": "support, less what chance would give",
    "added_value": "confidence, less the base rate",
    "netconf": "confidence, less the conclusion's share without the conditions",
    "relative_risk": "confidence, as a multiple of the conclusion's share without the conditions",
    "odds_ratio": "the conclusion's odds with the conditions, as a multiple of those without",
    "conviction": "how many times more often the rule would fail by chance",
    "utility": "the total worth of the rule's items where it matches",
    "mean_utility": "that worth for each match and item",
    "confidence_low": "the lower end of the confidence's 95% interval",
    "confidence_high": "the upper end of the confidence's 95% interval",
    "lift_low": "the lower end of the lift's 95% interval",
    "lift_high": "the upper end of the lift's 95% interval",
    "laplace": "confidence, drawn toward a half where there are few matches",
    "max_confidence": "the higher confidence of the rule and its reverse",
    "kulczynski": "the mean confidence of the rule and its reverse",
    "imbalance": "how much the conditions and the conclusion differ in size",
    "rule_power_factor": "support times confidence",
    "confidence_plus_support": "the sum of those two",
    "interestingness": "high where the rule and its reverse are sure, but not common",
    "comprehensibility": "higher with fewer conditions",
    "concision": "higher for a shorter rule",
    "amplitude": "higher for narrower ranges",
    "inclusion": "the share of the columns or items that the rule uses",
    "representativity": "always 1 here",
    **dict.fromkeys(("jaccard", "cosine"), f"{_OF_SIDES}, from 0 to 1"),
    **dict.fromkeys(("certainty", "zhangs_metric", "yules_q", "yules_y"), _OF_SIDES + _ZERO),
    **dict.fromkeys(("phi", "chi_squared", "kappa", "effect"), _OF_SIDES + _ZERO),
    **dict.fromkeys(("j_measure", "mutual_information"), _OF_SIDES + _ZERO),
}
_UNSHOWN = {"antecedent support", "consequent support", "group", "p_value"}


def shown_figures(rules: pd.DataFrame) -> list[Shown]:
    """`rules` has a column of base rates."""
    word, is_weighed = rows_word(rules.attrs), rules.attrs.get("basis", {}).get("weighed_by")
    whole = f"the group's {word}" if "confidence_elsewhere" in rules else f"all {word}"
    shown = [
        one._replace(meaning=one.meaning.replace("ROWS", word).replace("SHARE", whole))
        for one in _MAIN
        if one.name in rules
    ]
    if is_weighed:
        meaning = "their share of the total weight"
        shown = [one._replace(meaning=meaning) if one.name == "support" else one for one in shown]
    known = _UNSHOWN | {one.name for one in _MAIN}
    name: Any
    for name in rules.select_dtypes("number"):
        if name not in known:
            heading = printable(name).replace("_", " ").capitalize()
            spell = quantity if name == "front" else figure
            shown.append(Shown(name, heading, _OTHERS.get(name, "a measure of your own"), spell))
    # Where the rules were chosen by a test, this figure would only repeat it in weaker form.
    if "p_value" in rules and rules.attrs.get("constraints", {}).get("alpha") is None:
        meaning = "how often chance gives as much, for a rule that was picked in advance"
        shown.append(Shown("p_value", "Chance", meaning, _p_value))
    return shown
