"""The tests' fast paths against plain versions."""

import numpy as np
import pandas as pd
import pytest
from numba import njit
from sklearn.isotonic import IsotonicRegression

from pymoo_sparrow import ARMProblem, Transactions
from pymoo_sparrow.rules.model.ruleset import RuleSet
from pymoo_sparrow.rules.testing import sizes
from pymoo_sparrow.rules.testing.comparisons import WHOLE, comparisons_of
from pymoo_sparrow.rules.testing.units import design_effects
from tests import plain
from tests.samples import linked_table


def rule_set(*rules):
    items = [[*left, *right, -1, -1, -1][:5] for left, right in rules]
    blank = RuleSet.blank(len(rules), 5)
    blank.items[:], blank.n_left[:] = items, [len(left) for left, _ in rules]
    return blank


def listed(comparisons):
    return [
        (rule, part, [set(items) - {-1} for items in itemsets])
        for rule, part, itemsets in zip(*(field.tolist() for field in comparisons), strict=True)
    ]


def comparison(side, rest, other):
    return [side | other, side, rest | other, rest, other]


def test_each_item_of_a_longer_side_is_compared_with_the_rest_of_it():
    limits = ARMProblem(plain.random_baskets(4)).space.limits
    rules = [([0], [1]), ([2, 0], [5]), ([3], [1, 4]), ([0, 1, 2], [3, 4])]
    expected = []
    for k, (left, right) in enumerate(rules):
        expected.append((k, WHOLE, comparison({*left}, set(), {*right})))
        for side, other in ((left, right), (right, left)):
            on_trial = side if len(side) > 1 else []
            expected += [(k, i, comparison({*side}, {*side} - {i}, {*other})) for i in on_trial]
    assert listed(comparisons_of(limits, rule_set(*rules))) == expected


def test_each_bound_of_an_interval_is_compared_with_the_interval_without_it():
    space = ARMProblem(linked_table(0), numeric="intervals").space
    column, kind = space.data.intervals.of(0), space.data.number_of["kind=p"]
    both, below, above = column.item(3, 9), column.item(0, 9), column.item(3, len(column.steps))
    found = listed(comparisons_of(space.limits, rule_set(([both], [kind]), ([below], [kind]))))
    expected = [
        (0, WHOLE, comparison({both}, set(), {kind})),
        (0, below, comparison({both}, {below}, {kind})),
        (0, above, comparison({both}, {above}, {kind})),
        (1, WHOLE, comparison({below}, set(), {kind})),
    ]
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize("share_blank", [0, 0.1])
@pytest.mark.parametrize("seed", range(4))
def test_design_effects_equal_the_plain_ratio_of_variances(seed, share_blank):
    rng = np.random.default_rng(seed)
    units = rng.integers(0, 30, 700)
    held = rng.random((700, 3)) < rng.beta(0.5, 0.5, (30, 3))[units]
    table = pd.DataFrame(np.where(held, "p", "q"), columns=list("abc"))
    table = table.mask(rng.random(table.shape) < share_blank)
    data = Transactions(table.assign(who=units), unit="who", recipe="analyst")
    a, b, c = (data.number_of[f"{name}=p"] for name in "abc")
    itemsets = comparisons_of(ARMProblem(data).space.limits, rule_set(([a, b], [c]))).itemsets
    known, expected = table.notna().all(axis=1).to_numpy(), []
    A, B, C = held.T
    for side, rest in ((A & B, known), (A, known & B), (B, known & A)):
        scores = (side[rest] - side[rest].mean()) * (C[rest] - C[rest].mean())
        expected.append(max((np.bincount(units[rest], scores) ** 2).sum() / (scores**2).sum(), 1))
    assert max(expected) > 2
    assert design_effects(data.sets, data.known, data.units, itemsets) == pytest.approx(expected)


@njit
def rising_rates(hits, totals):
    rates = np.zeros(len(hits))
    sizes.rising_rates(hits, totals, rates)
    return rates


def test_rising_rates_equal_scikit_learns_isotonic_regression():
    for rng in map(np.random.default_rng, range(100)):
        totals = rng.integers(0, 12, rng.integers(1, 15))
        totals[rng.integers(len(totals))] += 1
        hits, seen = rng.binomial(totals, np.linspace(0.2, 0.7, len(totals))), totals > 0
        expected = IsotonicRegression().fit_transform(
            np.flatnonzero(seen), hits[seen] / totals[seen], sample_weight=totals[seen]
        )
        rates = rising_rates(hits.astype(float), totals.astype(float))
        np.testing.assert_allclose(rates[seen], expected)
        assert (np.diff(rates) >= 0).all() and rates[0] >= 0 and rates[-1] <= 1
