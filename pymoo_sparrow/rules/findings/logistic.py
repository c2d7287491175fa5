"""A multinomial logistic model whose terms are rules.

A term adds its weight to the log odds of the classes that it favours, on the rows where its
antecedent holds. So the model sees rows only in groups that match the same terms.

Its parameters come in this order: the slope on the strata's offsets, an intercept for each class
but the first, and the terms.
"""

import math
from typing import NamedTuple

import numpy as np

from pymoo_sparrow._jit import allocating, inline, inner, int64
from pymoo_sparrow._random import scramble
from pymoo_sparrow.data.counting.packing import bit_of, lowest_row, without_lowest

#: Terms are bits of a word.
MOST_TERMS = 64
# Keeps the weight of a rule without exceptions finite, at a cost of about 1 in deviance.
_RIDGE = 0.01
# Newton's method ends within this deviance of the optimum, and never leaps further than this.
_TOLERANCE, _LONGEST_STEP, _MOST_ITERATIONS = 0.02, 5.0, 40
# Measured nanoseconds for a group's class, and for a pair of its parameters.
_CLASS_COST, _PAIR_COST = 15, 2


class Groups(NamedTuple):
    """Rows that look alike to a model."""

    terms: np.ndarray  # (n,) a bit for each term that holds
    strata: np.ndarray  # (n,)
    counts: np.ndarray  # (n, n_classes)


class Design(NamedTuple):
    favours: np.ndarray  # by parameter: a bit for each class whose log odds it raises
    offsets: np.ndarray  # by stratum: what is known of class 1's log odds beforehand
    work: np.ndarray  # (1,) nanoseconds spent so far


class Fit(NamedTuple):
    deviance: float
    weights: np.ndarray  # by parameter; zero for terms that are not in the model
    covariance: np.ndarray  # of the model's parameters, in their order
    chances: np.ndarray  # (n_groups, n_classes)


@allocating
def number_alike(terms: np.ndarray, strata: np.ndarray, mask: np.uint64) -> tuple[np.ndarray, int]:
    """A number for each entry, equal where the strata and the terms in `mask` are; and how many."""
    size = 16
    while size < 2 * len(terms):
        size *= 2
    firsts, numbers, n_found = np.zeros(size, np.int32), np.empty(len(terms), np.int32), 0
    for k in range(len(terms)):
        own, stratum = terms[k] & mask, int64(strata[k])
        if k and own == terms[k - 1] & mask and stratum == strata[k - 1]:
            numbers[k] = numbers[k - 1]
            continue
        place = (int64(scramble(own) >> np.uint64(1)) + 7 * stratum) & (size - 1)
        other = firsts[place] - 1
        while other >= 0 and (terms[other] & mask != own or strata[other] != stratum):
            place = (place + 1) & (size - 1)
            other = firsts[place] - 1
        if other < 0:
            firsts[place], numbers[k] = k + 1, n_found
            n_found += 1
        else:
            numbers[k] = numbers[other]
    return numbers, n_found


@allocating
def empty_groups(n_groups: int, n_classes: int) -> Groups:
    terms, strata = np.zeros(n_groups, np.uint64), np.zeros(n_groups, np.int8)
    return Groups(terms, strata, np.zeros((n_groups, n_classes)))


@allocating
def merged(groups: Groups, mask: np.uint64) -> tuple[Groups, np.ndarray]:
    """The groups as a model of only the terms in `mask` sees them, and where each one went."""
    numbers, n_merged = number_alike(groups.terms, groups.strata, mask)
    coarse = empty_groups(n_merged, groups.counts.shape[1])
    for k, g in enumerate(numbers):
        coarse.terms[g], coarse.strata[g] = groups.terms[k] & mask, groups.strata[k]
        for own in range(groups.counts.shape[1]):
            coarse.counts[g, own] += groups.counts[k, own]
    return coarse, numbers


@inline
def total_in(values: np.ndarray, classes: int) -> float:
    total, left = 0.0, np.uint64(classes)
    while left:
        total += values[lowest_row(0, left)]
        left = without_lowest(left)
    return total


@inline
def list_parameters(terms: np.uint64, n_classes: int, out: np.ndarray) -> int:
    """Write out the parameters that act where these terms hold, and count them."""
    for size in range(n_classes):
        out[size] = size
    size = n_classes
    while terms:
        out[size] = n_classes + lowest_row(0, terms)
        terms = without_lowest(terms)
        size += 1
    return size


@inline
def covariance_of(chances: np.ndarray, one: int, other: int, p_one: float, p_other: float) -> float:
    """Of a row's being in one set of classes and in another, given the chance of each."""
    both = one & other
    p_both = p_one if both == one else p_other if both == other else total_in(chances, both)
    return p_both - p_one * p_other


@inner
def set_chances(
    design: Design, weights: np.ndarray, acting: np.ndarray, stratum: int, chances: np.ndarray
) -> None:
    for own in range(len(chances)):
        chances[own] = 0.0
    for parameter in acting:
        weight = weights[parameter] * (1.0 if parameter else design.offsets[stratum])
        left = np.uint64(design.favours[parameter])
        while left:
            chances[lowest_row(0, left)] += weight
            left = without_lowest(left)
    highest, total = chances[0], 0.0
    for log_odds in chances:
        highest = max(highest, log_odds)
    for own in range(len(chances)):
        chances[own] = math.exp(chances[own] - highest) + 1e-300
        total += chances[own]
    for own in range(len(chances)):
        chances[own] /= total


@inner
def _invert(matrix: np.ndarray) -> None:
    """In place, by Gauss-Jordan, which needs no pivoting for a positive definite matrix."""
    for k in range(len(matrix)):
        pivot, matrix[k, k] = max(matrix[k, k], _RIDGE / 2), 1.0
        for j in range(len(matrix)):
            matrix[k, j] /= pivot
        for i in range(len(matrix)):
            if i != k:
                factor, matrix[i, k] = matrix[i, k], 0.0
                for j in range(len(matrix)):
                    matrix[i, j] -= factor * matrix[k, j]


@allocating
def fit(groups: Groups, design: Design, terms: np.uint64, start: np.ndarray) -> Fit:
    """The model of these `terms`, by Newton's method from the weights `start`."""
    n_groups, n_classes = groups.counts.shape
    used, acting = np.empty(len(start), np.int64), np.empty(len(start), np.int64)
    size, place = list_parameters(terms, n_classes, used), np.zeros(len(start), np.int64)
    weights, shares, step = np.zeros(len(start)), np.zeros(len(start)), np.zeros(size)
    for k in range(size):
        place[used[k]], weights[used[k]] = k, start[used[k]]
    chances, slope, curvature = (
        np.zeros((n_groups, n_classes)),
        np.zeros(size),
        np.zeros((size, size)),
    )
    least = deviance = np.inf
    for _ in range(_MOST_ITERATIONS):
        deviance = 0.0
        for k in range(size):
            deviance += _RIDGE * weights[used[k]] ** 2
            slope[k] = -_RIDGE * weights[used[k]]
            for j in range(size):
                curvature[k, j] = _RIDGE * (j == k)
        for g in range(n_groups):
            n_acting, own, counts = (
                list_parameters(groups.terms[g], n_classes, acting),
                chances[g],
                groups.counts[g],
            )
            set_chances(design, weights, acting[:n_acting], int64(groups.strata[g]), own)
            n_rows, offset = 0.0, design.offsets[groups.strata[g]]
            for k in range(n_classes):
                n_rows += counts[k]
                deviance -= 2 * counts[k] * math.log(own[k]) if counts[k] else 0.0
            for a in range(0 if offset else 1, n_acting):
                favours, row, scale = (
                    design.favours[acting[a]],
                    place[acting[a]],
                    1.0 if a else offset,
                )
                shares[a] = total_in(own, favours)
                slope[row] += scale * (total_in(counts, favours) - n_rows * shares[a])
                for b in range(0 if offset else 1, a + 1):
                    joint = covariance_of(
                        own, favours, design.favours[acting[b]], shares[a], shares[b]
                    )
                    curvature[row, place[acting[b]]] += (
                        n_rows * joint * scale * (1.0 if b else offset)
                    )
            design.work[0] += _CLASS_COST * n_classes + _PAIR_COST * n_acting**2
        if deviance > least + _TOLERANCE:  # the last step overshot
            for k in range(size):
                step[k] /= 2
                weights[used[k]] -= step[k]
            continue
        least = deviance
        for k in range(size):
            for j in range(k):
                curvature[j, k] = curvature[k, j]
        _invert(curvature)
        design.work[0] += size**3 // 4
        remaining = longest = 0.0
        for k in range(size):
            step[k] = 0.0
            for j in range(size):
                step[k] += curvature[k, j] * slope[j]
            remaining, longest = remaining + step[k] * slope[k], max(longest, abs(step[k]))
        if remaining < _TOLERANCE:
            break
        for k in range(size):
            step[k] *= min(1.0, _LONGEST_STEP / longest)
            weights[used[k]] += step[k]
    return Fit(deviance, weights, curvature, chances)


@inline
def has_term(terms: np.uint64, term: int) -> bool:
    return terms & bit_of(term) != 0


@inline
def likely_gain(excess: float, variance: float, room: float) -> float:
    """About the deviance that a new term would save, without a fit.

    Its rows have `excess` more of its classes than expected, and could have `room` more. They are
    taken for a binomial of that room and `variance`: the score test would flatter rare events.
    """
    if excess <= 0 or room <= 1e-9:
        return 0.0
    expected = max(variance, 1e-6) / max(1 - variance / room, 1e-3)
    left = max(room - excess, 1e-12)
    return 2 * ((expected + excess) * math.log1p(excess / expected) + left * math.log(left / room))
