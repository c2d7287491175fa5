"""Choosing, from a pool of rules, those that each pay their price given the others."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import allocating, inline, kernel, popcount
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.packing import bit_of, lowest_row, without_lowest
from pymoo_sparrow.data.counting.row_sets import RowSets, length_of
from pymoo_sparrow.rules.findings.logistic import (
    Design,
    Fit,
    Groups,
    covariance_of,
    empty_groups,
    fit,
    has_term,
    likely_gain,
    list_parameters,
    merged,
    number_alike,
    total_in,
)

# Estimates are rough, so a term is tried if it seems to earn this share of its price, and checked
# if it seems to earn less than this many times its price.
_WORTH_A_TRY, _WORTH_A_CHECK = 0.7, 2.0
_SHAKEN = 0.8  # a term is checked after a step that seems to leave it less than this of its worth
# Measured nanoseconds to mark a term's row, to put a row in its group, and to score a group's term.
_MARK_COST, _GROUP_COST, _SCORE_COST = 3, 20, 3


class Rows(NamedTuple):
    """What is to be explained."""

    classes: np.ndarray  # (n_rows,) or -1 where unknown
    strata: np.ndarray  # (1 or n_classes, n_rows): a row's stratum may depend on its class
    totals: np.ndarray  # (n_strata, n_classes)


class Scratch(NamedTuple):
    """One thread's."""

    marks: np.ndarray  # (n_rows,) zero between uses
    words: np.ndarray
    rows: np.ndarray
    marked: np.ndarray


def new_scratch(sets: RowSets) -> Scratch:
    rows = np.empty((2, sets.n_rows + 1), np.int32)
    return Scratch(np.zeros(sets.n_rows, np.uint64), row_sets.new_words(sets), *rows)


@kernel
def tabulate(
    sets: RowSets, rows: Rows, antecedents: np.ndarray, scratch: Scratch, work: np.ndarray
) -> tuple[Groups, np.ndarray]:
    """The rows in groups by the antecedents that they hold. Its time follows those that hold any.

    Also returns the groups of the rows in `scratch.marked`. Other rows' group is their stratum.
    """
    marks, n_marked, (n_strata, n_classes) = scratch.marks, 0, rows.totals.shape
    for term in range(len(antecedents)):
        items, bit = antecedents[term][: length_of(antecedents[term])], bit_of(term)
        n_held = row_sets.cover(sets, items, scratch.words, scratch.rows)
        work[0] += row_sets.cost(sets, items) + len(scratch.words) + _MARK_COST * n_held
        for k in range(n_held):
            row = np.uint32(scratch.rows[k])
            scratch.marked[n_marked] = row
            n_marked += (marks[row] == 0) & (rows.classes[row] >= 0)
            marks[row] |= bit * np.uint64(rows.classes[row] >= 0)
    terms, strata = np.empty(n_marked, np.uint64), np.empty(n_marked, np.int8)
    for k in range(n_marked):
        row = np.uint32(scratch.marked[k])
        terms[k], marks[row] = marks[row], 0
        strata[k] = rows.strata[min(rows.classes[row], len(rows.strata) - 1), row]
    numbers, n_groups = number_alike(terms, strata, ~np.uint64(0))
    groups = empty_groups(n_strata + n_groups, n_classes)
    for stratum in range(n_strata):
        groups.strata[stratum] = stratum
        for own in range(n_classes):
            groups.counts[stratum, own] = rows.totals[stratum, own]
    for k in range(n_marked):
        numbers[k] += n_strata
        g, own = numbers[k], rows.classes[scratch.marked[k]]
        groups.terms[g], groups.strata[g] = terms[k], strata[k]
        groups.counts[g, own] += 1
        groups.counts[strata[k], own] -= 1
    work[0] += _GROUP_COST * n_marked
    return groups, numbers


@inline
def _place(terms: np.uint64, n_classes: int, parameter: int) -> int:
    """A parameter's position among those of the model."""
    if parameter < n_classes:
        return parameter
    return n_classes + popcount(terms & (bit_of(parameter - n_classes) - np.uint64(1)))


@inline
def _wald(model: Fit, terms: np.uint64, term: int) -> float:
    n_classes = model.chances.shape[1]
    at = _place(terms, n_classes, n_classes + term)
    return max(model.weights[n_classes + term], 0.0) ** 2 / model.covariance[at, at]


@allocating
def _promise(
    fine: Groups,
    design: Design,
    terms: np.uint64,
    model: Fit,
    open_terms: np.uint64,
    prices: np.ndarray,
    worth: np.ndarray,
) -> np.ndarray:
    """For each open term, about what it would earn: its gain, and the price of a term it frees.

    `worth` is what each term of the model saves.
    """
    groups, group_of = merged(fine, terms)
    n_groups, n_classes = groups.counts.shape
    held, hits = np.zeros((n_groups, len(prices))), np.zeros(len(prices))
    for k, g in enumerate(group_of):
        left, n_rows = fine.terms[k] & open_terms, total_in(fine.counts[k], 2**n_classes - 1)
        design.work[0] += _GROUP_COST + _SCORE_COST * popcount(left)
        while left:
            term, left = lowest_row(0, left), without_lowest(left)
            held[g, term] += n_rows
            hits[term] += total_in(fine.counts[k], design.favours[n_classes + term])
    size = len(model.covariance)
    sums, shared = np.zeros((len(prices), 3)), np.zeros((len(prices), size))
    acting, places, shares = np.empty(size, np.int64), np.empty(size, np.int64), np.zeros(size)
    for g in range(n_groups):
        own, n_acting = model.chances[g], list_parameters(groups.terms[g], n_classes, acting)
        for a in range(n_acting):
            places[a] = _place(terms, n_classes, acting[a])
            shares[a] = total_in(own, design.favours[acting[a]])
        for term in range(len(prices)):
            n_rows = held[g, term]
            if n_rows:
                favours = design.favours[n_classes + term]
                p = total_in(own, favours)
                sums[term, 0] += n_rows * p
                sums[term, 1] += n_rows * p * (1 - p)
                sums[term, 2] += n_rows * (1 - p)
                for a in range(n_acting):
                    joint = covariance_of(own, favours, design.favours[acting[a]], p, shares[a])
                    scale = 1.0 if a else design.offsets[groups.strata[g]]
                    shared[term, places[a]] += n_rows * joint * scale
                design.work[0] += _SCORE_COST * n_acting
    promise, shift = np.zeros(len(prices)), np.zeros(size)
    for term in range(len(prices)):
        excess, variance, room = hits[term] - sums[term, 0], sums[term, 1], sums[term, 2]
        if not has_term(open_terms, term) or excess <= 0:
            continue
        own_variance = variance + 0.01  # the part that the model's terms cannot take up
        for a in range(size):
            shift[a] = 0.0
            for b in range(size):
                shift[a] += model.covariance[a, b] * shared[term, b]
            own_variance -= shift[a] * shared[term, a]
        own_variance, freed = max(own_variance, 0.01), 0.0
        for other in range(len(prices)):
            if has_term(terms, other):
                at = _place(terms, n_classes, n_classes + other)
                weight = max(
                    model.weights[n_classes + other] - shift[at] * excess / own_variance, 0
                )
                wald = weight**2 / (model.covariance[at, at] + shift[at] ** 2 / own_variance)
                left_worth = worth[other] * wald / max(_wald(model, terms, other), 1e-9)
                freed = max(freed, prices[other] - left_worth)
        gain = likely_gain(excess, variance, room) * max(variance / own_variance, 1.0)
        promise[term] = gain + freed
    return promise


@allocating
def _refit(groups: Groups, design: Design, terms: np.uint64, start: np.ndarray) -> Fit:
    design.work[0] += _GROUP_COST * len(groups.terms)
    return fit(merged(groups, terms)[0], design, terms, start)


@allocating
def _prune(
    groups: Groups,
    design: Design,
    terms: np.uint64,
    model: Fit,
    prices: np.ndarray,
    worth: np.ndarray,
    unchecked: np.uint64,
) -> tuple[np.uint64, Fit]:
    """Drop terms that do not pay, weakest first. `worth` holds estimates until checked."""
    while True:
        weakest, least = -1, _WORTH_A_CHECK
        for term in range(len(prices)):
            if has_term(terms, term):
                if _wald(model, terms, term) == 0:
                    worth[term], unchecked = 0.0, unchecked | bit_of(term)
                if has_term(unchecked, term) and worth[term] < least * prices[term]:
                    weakest, least = term, worth[term] / prices[term]
        if weakest < 0:
            return terms, model
        fewer, unchecked = terms & ~bit_of(weakest), unchecked & ~bit_of(weakest)
        without = _refit(groups, design, fewer, model.weights)
        worth[weakest] = without.deviance - model.deviance
        if worth[weakest] < prices[weakest] or _wald(model, terms, weakest) == 0:
            _rescale(worth, fewer, without, terms, model)
            terms, model, unchecked = fewer, without, fewer


@inline
def _rescale(
    worth: np.ndarray, terms: np.uint64, model: Fit, old_terms: np.uint64, old: Fit
) -> None:
    """Wald's statistic is far off for a rule without exceptions, but its changes are telling."""
    for term in range(len(worth)):
        if has_term(terms & old_terms, term):
            worth[term] *= _wald(model, terms, term) / max(_wald(old, old_terms, term), 1e-9)


@inline
def _cost(model: Fit, terms: np.uint64, prices: np.ndarray) -> float:
    cost = model.deviance
    for term in range(len(prices)):
        cost += prices[term] * has_term(terms, term)
    return cost


@kernel
def choose(
    fine: Groups, design: Design, n_held: int, weights: np.ndarray, prices: np.ndarray, most: int
) -> tuple[np.uint64, np.ndarray]:
    """Add, swap and drop terms while deviance plus prices falls. Returns terms and weights.

    It starts from the first `n_held` terms, tries each other once, and keeps at most `most`.
    """
    terms = untried = np.uint64(0)
    for term in range(len(prices)):
        terms |= bit_of(term) * np.uint64(term < n_held)
        untried |= bit_of(term) * np.uint64(term >= n_held)
    model, worth = _refit(fine, design, terms, weights), np.zeros(len(prices))
    for term in range(n_held):
        worth[term] = max(_wald(model, terms, term), prices[term])
    changed = False
    while untried:
        promise, accepted = _promise(fine, design, terms, model, untried, prices, worth), False
        while not accepted:
            best, most_profit = -1, -np.inf
            for term in range(len(prices)):
                is_open = has_term(untried, term) and promise[term] > _WORTH_A_TRY * prices[term]
                if is_open and promise[term] - prices[term] > most_profit:
                    best, most_profit = term, promise[term] - prices[term]
            if best < 0:
                untried = np.uint64(0)
                break
            more, untried = terms | bit_of(best), untried & ~bit_of(best)
            groups = merged(fine, more)[0]
            trial, new_worth = fit(groups, design, more, model.weights), worth.copy()
            _rescale(new_worth, more, trial, terms, model)
            new_worth[best], shaken = model.deviance - trial.deviance, np.uint64(0)
            for term in range(len(prices)):
                is_shaken = has_term(terms, term) and new_worth[term] < _SHAKEN * worth[term]
                shaken |= bit_of(term) * np.uint64(is_shaken)
            more, trial = _prune(groups, design, more, trial, prices, new_worth, shaken)
            cheaper = _cost(trial, more, prices) < _cost(model, terms, prices) - 1e-4
            accepted = cheaper and popcount(more) <= most and more != terms
            if accepted:
                terms, worth, changed = more, new_worth, True
                model = _refit(fine, design, terms, trial.weights)
    if changed:
        for term in range(len(prices)):
            worth[term] = _wald(model, terms, term) if has_term(terms, term) else 0.0
        terms, model = _prune(merged(fine, terms)[0], design, terms, model, prices, worth, terms)
    return terms, model.weights


@kernel
def gains_in_turn(
    groups: Groups, design: Design, order: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """The deviance that each of these terms saves, given those before it."""
    gains, terms = np.zeros(len(order)), np.uint64(0)
    for term in order:
        terms |= bit_of(term)
    groups = merged(groups, terms)[0]
    model = fit(groups, design, terms, weights)
    for k in range(len(order) - 1, -1, -1):
        terms &= ~bit_of(order[k])
        groups = merged(groups, terms)[0]
        without = fit(groups, design, terms, model.weights)
        gains[k], model = without.deviance - model.deviance, without
    return gains
