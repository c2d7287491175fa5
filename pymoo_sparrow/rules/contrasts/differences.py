"""Testing whether a rule is stronger in some classes of rows than in the others.

Its confidence must be higher there, by Fisher's exact test. That alone could come of a commoner
consequent, so the ratio of its confidence to the consequent's share without the antecedent must be
higher too. The data do not say which side drives the other, so the same goes for the rule turned
round, said of the rows that have its sides and of those that lack them.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import betaln

from pymoo_sparrow._jit import inline, kernel
from pymoo_sparrow.data.counting.transactions import Transactions
from pymoo_sparrow.rules.contrasts.groups import Groups
from pymoo_sparrow.rules.model.fisher import log_p_values
from pymoo_sparrow.rules.testing.screening import deviance_of, log_p_of

_WIDEST_LOG_RATIO, _HALVINGS = 16.0, 30
#: Where two groups tell about the same, the one in which the rule is the stronger is named.
PREFERRING_STRONG = 0.9
_TRIED = 4  # of a rule's groups, those in which its confidence differs most


class Contrast(NamedTuple):
    log_p: float
    group: np.ndarray  # which classes are in it
    is_stronger: bool  # in the group, or else elsewhere

    price: float = 0.0  # for having been picked from all the sets of so many classes

    @property
    def strong(self) -> np.ndarray:
        return self.group == self.is_stronger

    @property
    def merit(self) -> float:
        return -(self.log_p + self.price) * (1 if self.is_stronger else PREFERRING_STRONG)


def tables_by_class(
    data: Transactions, rule: np.ndarray, classes: np.ndarray, n_classes: int
) -> np.ndarray:
    """Shape (n_classes, 4): rows with both sides, either and any, where the columns are known.

    `rule` has the itemsets of the whole rule and of its sides.
    """
    itemsets = [items[items >= 0] for items in rule]
    if len(data.known.bits) > 1:
        classes = np.where(data.known.rows_of(itemsets[0], data.n_rows), classes, -1)
    own = [*(classes[data.store.rows_with(items)] for items in itemsets), classes]
    return np.column_stack([np.bincount(one + 1, minlength=n_classes + 1)[1:] for one in own])


@inline
def _log_likelihood(hits: float, n: float, chance: float) -> float:
    of_hits = hits * math.log(chance) if hits > 0 else 0.0
    return of_hits + ((n - hits) * math.log1p(-chance) if n > hits else 0.0)


@kernel
def _fit_of_ratio(tables: np.ndarray) -> tuple[float, float]:
    """The likeliest common log ratio of some classes, and its log likelihood.

    Each class has a base rate of its own (Miettinen & Nurminen, 1985).
    """
    low, high, middle, likelihood = -_WIDEST_LOG_RATIO, _WIDEST_LOG_RATIO, 0.0, 0.0
    for halving in range(_HALVINGS):
        middle, slope = (low + high) / 2, 0.0
        ratio = math.exp(middle)
        for k in range(len(tables)):
            c, a, b, n = tables[k, 0], tables[k, 1], tables[k, 2], tables[k, 3]
            if n == 0:
                continue
            half = (ratio * (a + b - c) + c + n - a) / 2
            base = min(b / (half + math.sqrt(max(half**2 - ratio * n * b, 0.0))), 1.0)
            inside = min(ratio * base, 1.0)
            # The likelihood's slope, from whichever side is not at a chance of 1.
            if inside < base:
                slope += (c - a * inside) / max(1 - inside, 1e-12)
            else:
                slope += ((n - a) * base - (b - c)) / max(1 - base, 1e-12)
            if halving == _HALVINGS - 1:
                likelihood += _log_likelihood(c, a, inside) + _log_likelihood(b - c, n - a, base)
        low, high = (middle, high) if slope > 0 else (low, middle)
    return middle, likelihood


def ratio_deviance(strong: np.ndarray, weak: np.ndarray) -> float:
    """Zero unless the rule's ratio is above 1 in the `strong` classes, and above the others'."""
    strong, weak = np.ascontiguousarray(strong, float), np.ascontiguousarray(weak, float)
    (high, of_strong), (low, of_weak) = _fit_of_ratio(strong), _fit_of_ratio(weak)
    if high <= max(low, 0):
        return 0.0
    return 2 * (of_strong + of_weak - _fit_of_ratio(np.vstack((strong, weak)))[1])


def design_effect(
    data: Transactions, rule: np.ndarray, inside: np.ndarray, known: np.ndarray
) -> float:
    """How many rows are worth one independent row, for the difference of the confidences."""
    if data.units is None:
        return 1.0
    whole, left, right = (items[items >= 0] for items in rule)
    rows = np.flatnonzero(data.holds(left) & known & data.known.rows_of(whole, data.n_rows))
    hits, is_inside = data.holds(right)[rows], inside[rows]
    scores = (hits - hits.mean()) * (is_inside - is_inside.mean())
    by_unit = np.bincount(data.units[rows], scores)
    return max(float(by_unit @ by_unit / (scores @ scores)), 1.0)


def _excesses(inside: np.ndarray, tables: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For groups with these hits and antecedents: the hits beyond chance, and their z squared."""
    c, a = tables[:, :2].sum(axis=0).astype(float)
    excess, share = inside[:, 0] - inside[:, 1] * c / max(a, 1), c / max(a, 1)
    variance = inside[:, 1] * (1 - inside[:, 1] / max(a, 1)) * share * (1 - share)
    return excess, excess**2 / np.maximum(variance, 1e-9)


def _likeliest_set(tables: np.ndarray) -> tuple[np.ndarray, float]:
    """The smaller side of the best split by confidence, with several classes on each; its price."""
    n_classes, (c, a) = len(tables), tables[:, :2].sum(axis=0)
    order = np.argsort(-(tables[:, 0] + c / max(a, 1)) / (tables[:, 1] + 1), kind="stable")
    sizes = np.arange(2, n_classes - 1)
    prices = -betaln(sizes + 1, n_classes - sizes + 1) - np.log(n_classes + 1)
    z_squared = _excesses(tables[order].cumsum(axis=0)[sizes - 1], tables)[1]
    best = int((z_squared / 2 - prices).argmax())
    is_strong = np.isin(np.arange(n_classes), order[: sizes[best]])
    return is_strong == (2 * sizes[best] <= n_classes), float(prices[best])


def likeliest_contrasts(
    tables: np.ndarray, groups: Groups, members: np.ndarray, log_level: float
) -> list[Contrast]:
    """The groups in which the confidence alone differs at this level."""
    excess, z_squared = _excesses(members @ tables[:, :2], tables)
    # A group whose complement is one too is told from its stronger side.
    has_complement = members[:, 0] | members[:, -1] if groups.in_order else len(members) == 2
    z_squared[(excess < 0) & has_complement] = 0
    z_squared[excess < 0] *= PREFERRING_STRONG
    best = np.argsort(-z_squared, kind="stable")[:_TRIED]
    tried = [(members[k], 0.0) for k in best if z_squared[k] > 0]
    if not groups.in_order and len(tables) > 3:
        tried.append(_likeliest_set(tables))
    found, (c, a) = [], tables[:, :2].sum(axis=0)
    for group, price in tried:
        is_stronger = bool(_excesses(tables[group].sum(axis=0)[None], tables)[0][0] > 0)
        strong = tables[group == is_stronger, :2].sum(axis=0)
        log_p = float(log_p_values(np.array([[*strong, c, a]]))[0])
        if log_p + price <= log_level:
            found.append(Contrast(log_p, group, is_stronger, price))
    return found


def confirmed(contrast: Contrast, tables: np.ndarray, effect: float) -> Contrast:
    """With the least favourable of its tests, allowing for a design effect."""
    c, a, b, n = tables.T
    forms = tables, tables[:, [0, 2, 1, 3]], np.column_stack((n - a - b + c, n - b, n - a, n))
    deviances = [ratio_deviance(own[contrast.strong], own[~contrast.strong]) for own in forms]
    least = np.min([*deviances, deviance_of(np.array(contrast.log_p))])
    return contrast._replace(log_p=float(log_p_of(least / effect)))
