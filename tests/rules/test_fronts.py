"""exact_front, RuleSSA, ARMProblem and mine_rules against brute force, under every constraint."""

import numpy as np
import pytest
from pymoo.optimize import minimize

from pymoo_sparrow import ARMProblem, RuleSSA, exact_front, mine_rules
from tests import plain

CONSTRAINTS = [
    {},
    {"target": ["b"]},
    {"target": ["a", "c"]},
    {"target": ["a", "c"], "not_antecedents": ["c"]},
    {"per_consequent": True},
    {"antecedents": ["a", "b", "c", "d"], "consequents": ["c", "d", "e"]},
    {"not_antecedents": ["b"], "not_consequents": ["e", "f"]},
    {"max_len": 2},
    {"max_len": 3},
    {"min_count": 3},
    {"min_support": 0.2},
    {"max_support": 0.2},
    {"min_confidence": 0.75},
    {"alpha": 0.05},
    {"alpha": 0.5, "max_len": 3, "max_support": 0.32},
    {"alpha": 0.2, "target": ["b", "c"], "min_confidence": 0.5},
    {"alpha": 0.2, "not_antecedents": ["a"], "not_consequents": ["b", "c"]},
    {"max_len": 3, "min_count": 2, "max_support": 0.4, "not_consequents": ["c"]},
]
SEEDS = range(14)
pytestmark = pytest.mark.parametrize("constraints", CONSTRAINTS, ids=str)


def is_single(constraints):
    return "target" in constraints or "per_consequent" in constraints


def shortest_per_point(rules, single):
    lengths = {}
    for (x, y), counts in rules.items():
        point = (y if single else None, *counts)
        lengths[point] = min(lengths.get(point, 99), len(x | y))
    return lengths


def test_exact_front_has_the_shortest_rule_for_each_point(constraints):
    single = is_single(constraints)
    for seed in SEEDS:
        baskets = plain.random_baskets(seed)
        admitted = plain.admitted(baskets, **constraints)
        expected = shortest_per_point(plain.pareto(admitted, single), single)
        table = exact_front(ARMProblem(baskets, **constraints))
        found = plain.as_counts(table, len(baskets))
        assert table.attrs["proven"]
        assert found.items() <= admitted.items()
        assert shortest_per_point(found, single) == expected
        assert len(table) == len(expected)


def test_rule_ssa_finds_the_front_and_its_vectors_decode_to_it(constraints):
    single = is_single(constraints)
    for seed in SEEDS[:6]:
        baskets = plain.random_baskets(seed)
        admitted = plain.admitted(baskets, **constraints)
        problem = ARMProblem(baskets, **constraints)
        res = minimize(problem, RuleSSA(), ("n_gen", 12), seed=seed)
        found = plain.as_counts(problem.rules(res.X), len(baskets))
        assert found.items() <= admitted.items()
        expected = shortest_per_point(plain.pareto(admitted, single), single)
        assert shortest_per_point(found, single).keys() == expected.keys()
        if found:
            np.testing.assert_array_equal(problem.evaluate(res.X, return_values_of=["F"]), res.F)


@pytest.mark.parametrize("repair", [True, False])
def test_any_vector_decodes_to_an_admitted_rule_or_is_infeasible(constraints, repair):
    n_valid = 0
    for seed in SEEDS[:6]:
        baskets = plain.random_baskets(seed)
        problem = ARMProblem(baskets, repair=repair, **constraints)
        X = np.random.default_rng(seed).uniform(-5, 5, (300, problem.n_var))
        found = plain.as_counts(problem.rules(X), len(baskets))
        assert found.items() <= plain.admitted(baskets, **constraints).items()
        n_valid += len(found)
    assert n_valid


def without_mirrors_and_twins(rules, baskets, single):
    def rows(x, y):
        return frozenset(k for k, basket in enumerate(baskets) if x | y <= basket)

    shortest = {}
    for (x, y), counts in rules.items():
        key = rows(x, y), counts, y if single else None
        shortest[key] = min(shortest.get(key, 99), len(x | y))
    return {
        (x, y) if single else frozenset((x, y))
        for (x, y), counts in rules.items()
        if len(x | y) == shortest[rows(x, y), counts, y if single else None]
    }


@pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
@pytest.mark.parametrize("fronts", [1, 3])
def test_mine_rules_keeps_ties_but_no_mirrors_twins_or_padding(constraints, fronts):
    single = is_single(constraints)
    options = {"alpha": None, "max_len": 4, "min_count": 1, **constraints}
    for seed in SEEDS[:8]:
        baskets = plain.random_baskets(seed)
        left = plain.admitted(baskets, productive=True, **options)
        if not single:  # of a rule and its mirror image, only the more confident one counts
            left = {(x, y): n for (x, y), n in left.items() if n[1] <= left.get((y, x), n)[1]}
        expected = {}
        for _ in range(fronts):
            expected |= plain.pareto(left, single)
            left = {rule: counts for rule, counts in left.items() if rule not in expected}
        found = plain.as_counts(mine_rules(baskets, fronts=fronts, **options), len(baskets))
        assert found.items() <= expected.items()
        wanted = without_mirrors_and_twins(expected, baskets, single)
        assert {rule if single else frozenset(rule) for rule in found} == wanted
        assert len(found) == len(wanted)
