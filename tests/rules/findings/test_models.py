"""The models' fast paths against plain versions."""

from collections import Counter

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from pymoo_sparrow import Transactions
from pymoo_sparrow._jit import njit
from pymoo_sparrow.rules.findings import logistic, stepwise
from tests import plain


@njit
def fit(groups, design, terms, start):
    return logistic.fit(groups, design, terms, start)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("seed", range(6))
def test_fit_reaches_the_optimum_of_the_plain_likelihood(seed, n_classes):
    rng, n_groups, n_terms = np.random.default_rng(seed), 30, 5
    holds = rng.random((n_groups, n_terms)) < 0.4
    holds[:, 2] = False  # a term that is not in the model
    strata, offsets = rng.integers(0, 3, n_groups), rng.normal(size=3) * (seed % 2)
    favours = np.r_[2, 2 ** np.arange(1, n_classes), rng.integers(1, 2**n_classes - 1, n_terms)]
    counts = rng.integers(0, 40, (n_groups, n_classes)).astype(float)
    favoured = favours[:, None] >> np.arange(n_classes) & 1
    if seed >= 4:  # a rule without exceptions
        counts[holds[:, 0]] *= favoured[n_classes]
    inputs = np.column_stack((offsets[strata], np.ones((n_groups, n_classes - 1)), holds))

    def log_chances(weights):
        return log_softmax((inputs * weights) @ favoured, axis=1)

    def deviance(weights):
        return -2 * (counts * log_chances(weights)).sum() + logistic._RIDGE * weights @ weights

    best = minimize(deviance, np.zeros(len(favours)))
    terms = (holds @ 2 ** np.arange(n_terms)).astype(np.uint64)
    groups = logistic.Groups(terms, strata.astype(np.int8), counts)
    design = logistic.Design(favours, offsets, np.zeros(1, np.int64))
    for start in (np.zeros(len(favours)), rng.normal(size=len(favours))):
        model = fit(groups, design, np.uint64(0b11011), start)
        assert model.deviance == pytest.approx(best.fun, abs=0.1)
        assert model.deviance == pytest.approx(deviance(model.weights))
        np.testing.assert_allclose(model.chances, np.exp(log_chances(best.x)), atol=0.02)
        assert model.weights[n_classes + 2] == 0


@pytest.mark.parametrize("strata_by_class", [False, True])
@pytest.mark.parametrize("make", [plain.random_baskets, plain.tall_baskets])
def test_tabulate_equals_counting_row_by_row(make, strata_by_class):
    for seed in range(5):
        rng, baskets = np.random.default_rng(seed), make(seed)
        data, n = Transactions(baskets), len(baskets)
        classes = rng.integers(-1, 3, n).astype(np.int8)
        strata = rng.integers(0, 2, (3 if strata_by_class else 1, n)).astype(np.int8)
        antecedents = np.full((logistic.MOST_TERMS if seed else 3, 3), -1)
        for items in antecedents:
            length = rng.integers(1, 4)
            items[:length] = rng.choice(data.n_items, length, replace=False)
        sides = [{data.items[k] for k in items if k >= 0} for items in antecedents]
        expected, totals = Counter(), np.zeros((2, 3))
        for row in np.flatnonzero(classes >= 0):
            terms = sum(2**k for k, side in enumerate(sides) if side <= baskets[row])
            stratum = strata[classes[row] * strata_by_class, row]
            expected[terms, stratum, classes[row]] += 1
            totals[stratum, classes[row]] += 1
        rows, scratch = stepwise.Rows(classes, strata, totals), stepwise.new_scratch(data.sets)
        groups, _ = stepwise.tabulate(data.sets, rows, antecedents, scratch, np.zeros(1, np.int64))
        assert expected == {
            (int(groups.terms[g]), groups.strata[g], own): groups.counts[g, own]
            for g, own in np.argwhere(groups.counts)
        }
        assert not scratch.marks.any()
