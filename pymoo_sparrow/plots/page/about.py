"""What the report says of its rules as a whole. It says only what their `attrs` show to be so."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from pymoo_sparrow._text import printable
from pymoo_sparrow.data.names import listed
from pymoo_sparrow.rules.table.wording import rows_word

_NAMED = {
    "target": "The rules were asked to explain {}.",
    "antecedents": "A rule's conditions could use only {}.",
    "consequents": "A rule could conclude only on {}.",
    "not_antecedents": "A rule's conditions could not use {}.",
    "not_consequents": "A rule could not conclude on {}.",
}
_BOUNDED = {
    "max_len": "A rule has at most {:.0f} parts, its conclusion included.",
    "min_count": "A rule must match at least {:,.0f} ROWS.",
    "min_support": "A rule must match at least {:.4g}% of the ROWS.",
    "max_support": "A rule may match at most {:.4g}% of the ROWS.",
    "min_confidence": "A rule must be right at least {:.4g}% of the time.",
    "min_lift": "A rule's lift must be at least {:.4g}.",
    "per_consequent": "The best rules were sought for each conclusion by itself.",
}
_SHARES = "min_support", "max_support", "min_confidence"
_WEIGHED = {
    "weights": "Some ROWS weigh more than others, so every share is a share of their total weight.",
    "fuzzy": "A row can be low or high in part, so every share adds up such parts, not whole rows.",
}


class Standing(NamedTuple):
    heading: str
    size: str
    claim: str  # how far the rules can be trusted
    is_tested: bool


def title(rules: pd.DataFrame) -> str:
    source, targets = rules.attrs.get("source"), rules.attrs.get("constraints", {}).get("target")
    subject = f"What goes with {listed(targets, 3)}" if targets else "What goes with what"
    subject = f"What differs by {rules.attrs['by']}" if "by" in rules.attrs else subject
    return f"{subject} in {Path(source).name}" if source else subject


def _claim(about: dict[Any, Any]) -> str:
    alpha, select = about.get("constraints", {}).get("alpha"), about.get("select")
    if "constraints" not in about:
        how = "measured on this data, but not tested against chance here"
        return (
            f"These rules were {how}."
            if "basis" in about
            else "It is not known how these rules were tested."
        )
    if alpha is None:
        return "These rules were not tested against chance, so some may be coincidences."
    risk = f"The risk that any of them is a coincidence is at most about {100 * alpha:.3g}%."
    if select == "contrasts":
        return f"Each rule is stronger in some groups than in others, and not just commoner. {risk}"
    if select == "findings":
        return f"Each finding passed a test against chance, and adds to the others. {risk}"
    return f"These rules passed a test against chance, though many may say nearly the same. {risk}"


def standing(rules: pd.DataFrame) -> Standing:
    about, word = rules.attrs, rows_word(rules.attrs)
    is_tested = about.get("constraints", {}).get("alpha") is not None
    are_findings = is_tested and about.get("select") in ("findings", "contrasts")
    noun = "finding" if are_findings else "rule"
    size = f"{len(rules):,} {noun}{'s' * (len(rules) != 1)}"
    if about.get("n_found", 0) > len(rules):
        size += f" of {about['n_found']:,}"
    if "basis" in about:
        size += f", from {about['basis']['n_rows']:,} {word}"
    told = [about.get("why_none", "There are no rules.") if rules.empty else _claim(about)]
    if about.get("finished") is False:
        told.append("The search was cut short, so there may be more.")
    told += (
        _WEIGHED[one].replace("ROWS", word) for one in about.get("basis", {}).get("weighed_by", ())
    )
    heading = "Main findings" if are_findings else "Leading rules"
    return Standing(heading, f"{size}.", printable(" ".join(told)), is_tested)


def asked(rules: pd.DataFrame) -> list[str]:
    """The constraints, in words."""
    constraints, word = rules.attrs.get("constraints", {}), rows_word(rules.attrs)
    told = [
        text.format(listed(constraints[name]))
        for name, text in _NAMED.items()
        if name in constraints
    ]
    told += (f"No rule links any two of {listed(group)}." for group in constraints.get("apart", ()))
    told += (
        text.replace("ROWS", word).format(constraints[name] * (100 if name in _SHARES else 1))
        for name, text in _BOUNDED.items()
        if name in constraints
    )
    if rules.attrs.get("select") == "contrasts" and constraints.keys() & {*_SHARES, "min_lift"}:
        told.append("Those limits hold where a rule is the stronger, not where it is the weaker.")
    if rules.attrs.get("select") == "front":
        sure = (
            "No other rule beats them"
            if rules.attrs.get("proven")
            else "A search found none that beats them"
        )
        told.append(
            f"The rules are the best trade-offs between their measures. {sure} on all at once."
        )
    return list(map(printable, told))


def notes(rules: pd.DataFrame) -> list[str]:
    """How the data was read, without the advice to whoever runs the program."""
    return list(map(printable, rules.attrs.get("basis", {}).get("facts", ())))
