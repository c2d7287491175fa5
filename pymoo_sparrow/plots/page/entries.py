"""The rules as the page lists them."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from pymoo_sparrow._text import printable
from pymoo_sparrow.data.shapes.item_rows import natural_order
from pymoo_sparrow.plots.outcomes import MEASURES, colours_of, leading, outcomes_of
from pymoo_sparrow.plots.page.figures import shown_figures
from pymoo_sparrow.rules.table import wording
from pymoo_sparrow.rules.table.storage import flat_cells

_MAIN_FINDINGS, _EACH_OUTCOME, _MOST_OUTCOMES = 8, 5, 8
_PLAIN_COLOUR = "#0072b2"


class Bar(NamedTuple):
    label: str
    text: str
    length: float  # in percent of the room
    start: float = 0


class Entry(NamedTuple):
    number: int
    left: list[str]
    right: list[str]
    subjects: tuple[list[str], list[str]]  # each side's columns, or its items of baskets
    words: list[str]  # a sentence, whose every second part is a condition
    outcome: str
    colour: str
    texts: list[str]  # of the figures that are shown
    rule: dict[Any, Any]


class Section(NamedTuple):
    """Of the main findings."""

    heading: str
    colour: str
    entries: list[Entry]
    n_more: int


class Listing:
    def __init__(self, rules: pd.DataFrame) -> None:
        self.about, self.cells = rules.attrs, flat_cells(rules)
        outcomes = outcomes_of(rules)
        self.colours = {} if outcomes is None else colours_of(outcomes)
        lacking = {name: np.nan for name in MEASURES if name not in rules}
        self.rules = rules.assign(**lacking).reset_index(drop=True)
        records = self.rules.to_dict("records")
        for rule in records:
            rule["base rate"] = wording.base_rate(rule)
        self.figures = shown_figures(rules.assign(**{"base rate": 0.0}))
        of_rule = [""] * len(rules) if outcomes is None else outcomes.tolist()
        self.entries = list(map(self._entry, range(len(rules)), records, of_rule, strict=True))

    def _entry(self, number: int, rule: dict[Any, Any], outcome: str) -> Entry:
        sides = [sorted(rule[side], key=natural_order) for side in ("antecedents", "consequents")]
        left, right = (list(map(printable, side)) for side in sides)
        first, second = ([printable(wording.column_of(x) or x) for x in side] for side in sides)
        texts = [one.spell(rule[one.name]) for one in self.figures]
        colour, words = self.colours.get(outcome, _PLAIN_COLOUR), wording.phrases(rule, self.about)
        return Entry(number, left, right, (first, second), words, outcome, colour, texts, rule)

    def sections(self) -> Iterator[Section]:
        outcomes = np.array([one.outcome for one in self.entries], object)
        most = _EACH_OUTCOME if len(self.colours) > 1 else _MAIN_FINDINGS
        for outcome in list(self.colours)[:_MOST_OUTCOMES] or [""]:
            rows = np.flatnonzero(outcomes == outcome)
            own = [self.entries[k] for k in rows[leading(self.rules.iloc[rows], most)]]
            yield Section(self._heading(own[0]), own[0].colour, own, len(rows) - len(own))

    @property
    def n_outcomes_left_out(self) -> int:
        return max(len(self.colours) - _MOST_OUTCOMES, 0)

    def _heading(self, entry: Entry) -> str:
        if "confidence_elsewhere" in entry.rule:
            return wording.group_words(entry.rule, self.about)
        is_value = entry.outcome and not wording.has_mean(entry.rule)
        return wording.side_words(entry.rule["consequents"]) if is_value else entry.outcome

    def bars(self, entry: Entry) -> list[Bar]:
        """A rule's figure beside the one that it is to be compared with."""
        rule = entry.rule
        if wording.has_mean(rule):
            means = {"there": rule["mean"], "elsewhere": rule["mean_elsewhere"]}
            texts = wording.told_apart(*means.values())
            every = self.rules[["mean", "mean_elsewhere"]].to_numpy(float)
            ends = np.append(every[np.isfinite(every)], 0)
            low, unit = ends.min(), 100 / (np.ptp(ends) or 1)
            return [
                Bar(label, text, abs(x) * unit, (min(x, 0) - low) * unit)
                for (label, x), text in zip(means.items(), texts, strict=True)
            ]
        shares = {"there": rule["confidence"], "overall": rule["base rate"]}
        if "confidence_elsewhere" in rule:
            shares = {"there": rule["confidence"], "elsewhere": rule["confidence_elsewhere"]}
        return [Bar(k, wording.rough_percent(x), 100 * x) for k, x in shares.items() if x == x]

    def evidence(self, entry: Entry) -> str:
        return wording.evidence(entry.rule, self.about)

    def choices(self) -> list[str]:
        """What a reader can filter by."""
        keys = {key for one in self.entries for key in _keys(one)}
        return sorted(keys, key=lambda key: (key.casefold(), key))

    def data(self) -> dict[str, Any]:
        """For the page's script."""
        figures = [[one.name, one.heading, one.is_share] for one in self.figures]
        rules = [
            {
                "keys": _keys(one),
                "subjects": one.subjects,
                "colour": one.colour,
                "values": [_finite(one.rule[shown.name]) for shown in self.figures],
                "cells": cells,
            }
            for one, cells in zip(self.entries, self.cells[1:], strict=True)
        ]
        return {
            "figures": figures,
            "rules": rules,
            "header": self.cells[0],
            "coloured": bool(self.colours),
        }


def _keys(entry: Entry) -> list[str]:
    keys = [*entry.left, *entry.right, *entry.subjects[0], *entry.subjects[1], entry.outcome]
    return list(dict.fromkeys(filter(None, keys)))


def _finite(value: float) -> float | None:
    return None if math.isnan(value) else max(min(float(value), 1e308), -1e308)
