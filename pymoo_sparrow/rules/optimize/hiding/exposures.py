"""The ways in which a sensitive rule can show, and the rules that should stay as they are."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from pymoo_sparrow.data.counting.row_sets import count_each, rows_with
from pymoo_sparrow.rules.optimize.hiding.items import Items
from pymoo_sparrow.rules.optimize.hiding.ledger import BY_THRESHOLDS

Side = list[int]
# Below this z-score, neither the chi-squared test nor Fisher's rejects at 0.05, even on one side.
SIGNIFICANT = 1.6
_BLANKS_LEAN = 1.25  # the same for the new blanks, with room for any that were there before
# A finding is kept if it passes Bonferroni's level for pairs, or has this share of its z-score.
_ALPHA, _KEPT_SHARE = 0.05, 0.8


class Exposure(NamedTuple):
    """A table of counts that must not pass its level."""

    itemsets: Sequence[Side]
    level: float
    slots: list[int]  # in which to delete
    holding: Side | None = None  # on rows that hold this, if those are not the rows of both sides,
    lacking: Sequence[Side] = ()  # and none of these; failing that, on any row


def on_known_rows(items: Items, left: Side, right: Side) -> list[Side]:
    """As `score_rules` counts: without the rows that are blank in one of the rule's columns."""
    of_left, of_right = items.known(left), items.known(right)
    return [left + right, left + of_right, right + of_left, of_left + of_right]


def _slots(items: Items, left: Side, right: Side) -> list[int]:
    """The consequent's come first."""
    return list(dict.fromkeys(items.slots[right + left].tolist()))


def by_thresholds(items: Items, rules: Sequence[tuple[Side, Side]]) -> list[Exposure]:
    """On the known rows, support and confidence are never below the plain ones."""
    return [
        Exposure(on_known_rows(items, *sides), BY_THRESHOLDS, _slots(items, *sides))
        for sides in rules
    ]


def z_scores(counts: np.ndarray) -> np.ndarray:
    both, left, right, n = counts.T
    with np.errstate(all="ignore"):
        expected = left * (right / n)
        return np.nan_to_num(
            (both - expected) / np.sqrt(expected * (1 - left / n) * (1 - right / n))
        )


def padded(itemsets: Sequence[Side]) -> np.ndarray:
    array = np.full((len(itemsets), max(map(len, itemsets), default=0) or 1), -1)
    for row, own in zip(array, itemsets, strict=True):
        row[: len(own)] = own
    return array


def _column_to_blank(items: Items, left: Side, right: Side) -> int:
    """Of a side with one item, if there is one: that which takes the fewer blanks."""
    sets = items.rows()[1]
    n_left, n_right = (len(rows_with(sets, side)) for side in (left, right))
    # The share that is blanked is the rule's leverage over the other side's variance.
    spreads = n_left * (sets.n_rows - n_left), n_right * (sets.n_rows - n_right)
    ranked = (len(right) == 1, spreads[0], right[0]), (len(left) == 1, spreads[1], left[0])
    return int(items.slots[max(ranked)[-1]])


def by_significance(items: Items, rules: Sequence[tuple[Side, Side]]) -> list[Exposure]:
    """Blanks only where a rule holds would spell it out. So rows that hold neither side get them
    too, until they are as common with each item of the other side as without.
    """
    chosen = []
    for left, right in rules:
        unseen = [slot for slot in _slots(items, left, right) if not items.leaves_blank(slot)]
        chosen.append(unseen or [_column_to_blank(items, left, right)])
    blanked = {slot for slots in chosen for slot in slots if items.leaves_blank(slot)}
    exposures, leanings = [], []
    for (left, right), slots in zip(rules, chosen, strict=True):
        exposures.append(Exposure([left + right, left, right, []], SIGNIFICANT, slots))
        if items.known(left + right):
            exposures.append(Exposure(on_known_rows(items, left, right), SIGNIFICANT, slots))
        for own, other in ((left, right), (right, left)):
            for slot in sorted(blanked.intersection(items.slots[own].tolist())):
                kept = [items.untouched(slot)]
                for part in [other, *([item] for item in other if len(other) > 1)]:
                    table = [kept + part, kept, part, []]
                    leanings.append(Exposure(table, -_BLANKS_LEAN, [slot], [], [part, own]))
                    leanings.append(Exposure(table, _BLANKS_LEAN, [slot], own + part))
    return exposures + leanings


def to_preserve(
    items: Items, findings: Sequence[tuple[Side, Side]], pairs: Sequence[tuple[Side, Side]]
) -> tuple[list[tuple[Side, Side]], np.ndarray, np.ndarray]:
    """Without thresholds: the findings, and the unrelated pairs that may come to look related.

    Returns them with their itemsets and their levels.
    """
    rules = [*findings, *pairs]
    itemsets = padded([one for sides in rules for one in on_known_rows(items, *sides)])
    scores = z_scores(count_each(items.rows()[1], itemsets).reshape(-1, 4))
    strict = -ndtri(_ALPHA / max(items.data.n_items, 2) ** 2)
    is_finding = np.arange(len(rules)) < len(findings)
    kept = np.flatnonzero(np.where(is_finding, scores > 0, scores < SIGNIFICANT))
    levels = np.where(is_finding, np.minimum(strict, _KEPT_SHARE * scores), strict)
    itemsets = itemsets.reshape(len(rules), 4, itemsets.shape[1])
    return [rules[k] for k in kept], itemsets[kept], levels[kept]
