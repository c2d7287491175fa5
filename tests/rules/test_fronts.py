"""exact_front, RuleSSA, ARMProblem and mine_rules against brute force, under every constraint."""

import re

import numpy as np
import pytest
from pymoo.optimize import minimize

from pymoo_sparrow import ARMProblem, RuleSSA, Transactions, exact_front, mine_rules, score_rules
from pymoo_sparrow.data.counting import row_sets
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
TALL = [plain.tall_baskets(seed) for seed in range(4)]


@pytest.fixture(params=CONSTRAINTS, ids=str)
def constraints(request):
    return request.param


def samples(n_short):
    """Seeds and baskets: short ones, which are counted a word at a time, and the tall ones."""
    return enumerate([*map(plain.random_baskets, range(n_short)), *TALL])


def test_the_tall_samples_fronts_rest_on_row_lists_and_on_vector_loops():
    kinds = set()
    for baskets in TALL:
        data = Transactions(baskets)
        assert data.sets.bits.shape[1] > row_sets._FEW_WORDS
        listed = {item for item, slot in zip(data.items, data.sets.slot, strict=True) if slot < 0}
        for x, y in plain.pareto(plain.admitted(baskets, per_consequent=True), single=True):
            kinds.add((min(len((x | y) & listed), 2), min(len((x | y) - listed), 3)))
    # As (items in row lists, items in bits): each is counted by a branch of its own.
    assert kinds >= {(0, 2), (0, 3), (2, 0), (2, 1)}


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
    for _, baskets in samples(14):
        admitted = plain.admitted(baskets, **constraints)
        expected = shortest_per_point(plain.pareto(admitted, single), single)
        table = exact_front(ARMProblem(baskets, **constraints))
        found = plain.as_counts(table, len(baskets))
        assert table.attrs["proven"]
        assert found.items() <= admitted.items()
        assert shortest_per_point(found, single) == expected
        assert len(table) == len(expected)


def test_rule_ssa_finds_the_front_and_its_vectors_decode_to_it(constraints):
    single, n_missed = is_single(constraints), 0
    for seed, baskets in samples(6):
        admitted = plain.admitted(baskets, **constraints)
        problem = ARMProblem(baskets, **constraints)
        res = minimize(problem, RuleSSA(), ("n_gen", 12), seed=seed)
        found = plain.as_counts(problem.rules(res.X), len(baskets))
        assert found.items() <= admitted.items()
        expected = shortest_per_point(plain.pareto(admitted, single), single)
        n_missed += shortest_per_point(found, single).keys() != expected.keys()
        if found:
            np.testing.assert_array_equal(problem.evaluate(res.X, return_values_of=["F"]), res.F)
    assert n_missed <= 2  # of ten: it is a search, and can overlook a rule on two rows


@pytest.mark.parametrize("repair", [True, False])
def test_any_vector_decodes_to_an_admitted_rule_or_is_infeasible(constraints, repair):
    n_valid = 0
    for seed, baskets in samples(6):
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
    for _, baskets in samples(8):
        left = plain.admitted(baskets, productive=True, **options)
        if not single:  # of a rule and its mirror image, only the more confident one counts
            left = {(x, y): n for (x, y), n in left.items() if n[1] <= left.get((y, x), n)[1]}
        expected = {}
        for _ in range(fronts):
            expected |= plain.pareto(left, single)
            left = {rule: counts for rule, counts in left.items() if rule not in expected}
        rules = mine_rules(baskets, select="front", fronts=fronts, **options)
        found = plain.as_counts(rules, len(baskets))
        assert found.items() <= expected.items()
        wanted = without_mirrors_and_twins(expected, baskets, single)
        distinct = {rule if single else frozenset(rule) for rule in found}
        assert distinct <= wanted and len(distinct) == len(found)
        dropped = re.search(r"ropped (?:all )?(\d+) rule", rules.attrs["summary"])
        assert len(found) + (int(dropped[1]) if dropped and options["alpha"] else 0) == len(wanted)


@pytest.mark.parametrize(
    "objectives",
    [["recall", "lift"], ["recall", "support"], ["conviction", "recall"], ["recall"]],
    ids=" ".join,
)
def test_asking_for_more_fronts_never_changes_the_earlier_ones(objectives):
    """Unlike the usual three, these can prefer the less confident of two mirror images."""

    def points(rules):
        return set(map(tuple, rules[objectives].to_numpy().round(9)))

    options = {"objectives": objectives, "alpha": None, "min_count": 1}
    for _, baskets in samples(10):
        one, two, three = (mine_rules(baskets, fronts=k, **options) for k in (1, 2, 3))
        assert plain.pairs(two[two["front"] == 1]) == plain.pairs(one)
        assert plain.pairs(three[three["front"] <= 2]) == plain.pairs(two)
        admitted = plain.admitted(baskets, productive=True, max_len=4)
        every = points(score_rules(list(admitted), baskets, measures=objectives))
        best = {p for p in every if not any(q != p and all(np.greater_equal(q, p)) for q in every)}
        # Where both directions of a rule are on the front, only one is reported.
        mirrors = score_rules([(y, x) for x, y in plain.pairs(one)], baskets, measures=objectives)
        assert points(one) <= best <= points(one) | points(mirrors)
