"""Each part of ModularPSO against values worked out from its equation."""

import math

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem as pymoo_problem
from scipy.interpolate import RBFInterpolator

from problems import get_problem
from pymoo_sparrow import SSA, ARMProblem, BinaryPSO, ModularPSO, RuleSSA, exact_front
from pymoo_sparrow.algorithms import pso
from pymoo_sparrow.algorithms.pso import rbf
from pymoo_sparrow.algorithms.pso.sampling import chaotic_map
from tests import plain
from tests.algorithms.seeds import SEEDS, RandomSearch, median_of
from tests.algorithms.test_conformance import Bowls

approx = pytest.approx


class Fixed:
    """Every uniform draw is 3/4, every normal one 0, every index 0."""

    def random(self, shape=None):
        return 0.75 if shape is None else np.full(shape, 0.75)

    def uniform(self, low, high, shape):
        return np.full(shape, low + 0.75 * (high - low))

    def standard_normal(self, shape):
        return np.zeros(shape)

    def integers(self, n, size=None):
        return 0 if size is None else np.zeros(size, int)


@pytest.fixture
def p():
    """Four particles on a line, a quarter of the way through the run."""
    X, P = np.array([[1.0], [2], [4], [9]]), np.array([[1.0], [3], [4], [5]])
    f, f_own, improved = (
        np.array([1.0, 3, 5, 11]),
        np.array([1.0, 2, 5, 8]),
        np.array([1, 0, 1, 0]) > 0,
    )
    bounds = np.array([-100.0]), np.array([100.0])
    state = pso.Particles(
        X, np.ones((4, 1)), P, f, f_own, P[:1], *bounds, Fixed(), improved, 25, 100, 0.5, 2, 2
    )
    pso.GlobalBest().apply(state)
    return state


@pytest.mark.parametrize(
    ("part", "w"),
    [
        (pso.Constant(0.6), 0.6),
        (pso.LinearInertia(), 0.9 - 0.5 * 0.25),
        (pso.DiversitySwitch(), 0.4 + 0.5 * 0.75**2),
        (pso.DiversitySwitch(window=2, means=[13, 3, 5]), 0.4 + 0.5 * 0.2),
        (pso.CloudInertia(), [0.2, 0.9 - 0.7 * math.exp(-18), 0.9, 0.9]),
        (pso.CosineInertia(), 0.65 + 0.25 * math.cos(math.pi * 5 / 6)),
        (pso.BinomialInertia(), 0.4 + 0.5 * 11 / 16),
        (pso.FuzzySignature(widest=6), 0.4 + 0.5 * (0.5 + 3 / 6 + 0) / 3),
        (pso.FitnessRatio(), 0.4 + 0.5 * 0.75 / 4),
        (pso.FactorSelection(m=2), 0.4 + 0.5 * math.atanh(math.tanh(1) * 0.75**2)),
        (pso.CosineConstriction(), [0.4, 0.775, 0.775, 0.775]),
        (pso.AnnealedInertia(lag=4, earlier=2), 0.5 + 0.375),  # exp(-1/4) is above the draw
        (pso.AnnealedInertia(lag=4, earlier=3), 0.2 + 0.375),  # exp(-2/4) is below it
        (pso.AnnealedInertia(lag=5), 0.5),
    ],
    ids=repr,
)
def test_inertia(p, part, w):
    part.apply(p)
    assert np.ravel(p.w) == approx(np.ravel(w))


def test_learning_factors_and_constriction(p):
    pso.FactorSelection().apply(p)
    assert (p.c1, p.c2) == (2, 1)
    pso.CosineConstriction().apply(p)
    assert p.constriction == approx((math.sqrt(0.5) + 2.5) / 4)
    assert pso.CosineConstriction.is_stable(
        0.9, 2, 2, 0.875
    ) and not pso.CosineConstriction.is_stable(0.4, 2, 2, 0.875)


PULLS = 1.5 * np.array([0, 1, 0, -4]) + 1.5 * np.array([0, -1, -3, -8])
ORDER = 0.9 - 0.25 / (1 + math.exp(-0.2))  # distance sums 12, 10, 10, 20; the best has 12


@pytest.mark.parametrize(
    ("part", "V", "stride"),
    [
        (pso.Standard(), 0.5 + PULLS, 1),
        (pso.Standard(max_speed=0.01), [0.5, 0.5, -2, -2], 1),
        (
            pso.FractionalVelocity(past=[np.full((4, 1), 2.0)]),
            ORDER + ORDER * (1 - ORDER) + PULLS,
            1,
        ),
        (pso.ThirdGuide(), 0.5 + PULLS + 0.75 * 1.49445 * np.array([0, -1, -3, -8]), 1),
        (pso.DifferentialEvolution(), 0.5 + PULLS + 0.375 * np.array([0, -1, -3, -8]), 1),
        (pso.TimeFactor(), 0.5 + PULLS, 0.5 * 2 ** math.exp(-0.25)),
    ],
    ids=lambda value: repr(value)[:12],
)
def test_moves(p, part, V, stride):
    part.apply(p)
    assert p.V.ravel() == approx(V)
    assert p.X.ravel() == approx([1, 2, 4, 9] + stride * np.array(V))


def test_probes(p):
    members, X = pso.PerturbedBest().probe(p)
    assert (members[0], X[0, 0]) == (0, approx(1 + math.exp(-2.5)))
    speed = (0.5**3 + 1) / 2 * math.exp(-1)
    p.X[3] = 2
    members, X = pso.ElasticCollision().probe(p)
    assert members.tolist() == [3, 0] and X.ravel() == approx(
        [2 + 10 / 12 * speed, 1 + 22 / 12 * speed]
    )
    wolves = np.array([1, 3, 4])
    assert pso.GreyWolf().probe(p)[1][2, 0] == approx(
        np.mean(wolves - 0.75 * abs(1.5 * wolves - 4))
    )
    factor = 0.5 * 2 ** math.exp(1 - 100 / 76)
    assert pso.DifferentialEvolution().probe(p)[1][0, 0] == approx(3 + factor * (4 - 5))


def test_guides(p):
    p.front = np.array([[0.0], [7.0]])
    pso.ArchiveGuide().apply(p)
    assert p.own_guide.ravel().tolist() == [0, 0, 7, 7]
    pso.Gravitation(patience=0).apply(p)
    gravity, masses = 0.1 * math.exp(-5) * 200, 1 - 0.9 * np.array([1, 3]) / 11
    assert p.push[[0, 3], 0] == approx(0.75 * gravity * np.array([masses[1], -masses.sum()]))
    assert p.own_guide.ravel() == approx([1, 3 + 0.375, 4, 5 + 0.375])


def test_the_surrogate_finds_a_bowls_bottom(p):
    p.f, p.f_own, p.rng = (
        (p.X.ravel() - 2.6) ** 2,
        (p.P.ravel() - 2.6) ** 2,
        np.random.default_rng(0),
    )
    assert pso.Surrogate().probe(p)[1][0, 0] == approx(2.6, abs=0.1)


def test_bits_and_categories(p):
    p.X, p.own_guide, p.guide = (
        np.zeros((4, 1)),
        np.array([[0], [1], [0], [1]]),
        np.array([[0], [0], [1], [1]]),
    )
    pso.Sigmoid(max_speed=3).apply(p)
    assert p.V.ravel().tolist() == [0.5, 2, 2, 3] and p.X.ravel().tolist() == [0, 1, 1, 1]

    p.X, p.own_guide = np.zeros((1, 9)), np.array([[0, 1, 1, 1, 1, 0, 0, 0, 0]])
    p.guide = np.array([[0, 1, 1, 1, 0, 1, 1, 1, 1]])
    pso.BitDifference().apply(p)  # three of four bits toward each guide, and one more
    assert p.X.ravel().tolist() == [1, 1, 1, 1, 0, 1, 1, 1, 0]

    p.X, p.own_guide, p.guide = np.zeros((1, 1)), np.array([[2]]), np.array([[1]])
    p.lower, p.upper, part = np.array([0.0]), np.array([2.0]), pso.Categorical()
    p.c2 = 1
    part.apply(p)
    reward = 2 - 1.5 * 0.75**5
    assert part.speeds.ravel() == approx(0.75 * reward * np.array([-3, -1, 1])) and p.X[0, 0] == 2


def test_samplings():
    x = np.array([0.2])
    assert chaotic_map(21, 1.5, x) == approx(2.25 * 0.36 / (0.64 + 2.25 * 0.36))
    assert chaotic_map(22, 2, x) == approx(4 * 4 * 0.16 / (1 + 4 * 3 * 0.16))
    assert chaotic_map(23, 1, x) == approx(0.2 * 2.2**2 / (0.2 * 2.2**2 + 0.8 * 0.04))
    assert pso.LogisticBitSampling([0, 1, 2], 2, 0.8).chances == approx(
        0.8 / (1 + np.exp([2, 0, -2]))
    )
    rng, problem = np.random.default_rng(0), Bowls(n_var=2)
    along = pso.PCASampling([[0, 0], [1, 2], [2, 4]], 1)(problem, 4000, random_state=rng).get("X")
    inside = along[abs(along[:, 0] - 1) < 1.9]
    assert inside[:, 1] == approx(2 * inside[:, 0]) and along[:, 0].var() == approx(2 / 3, rel=0.1)
    even = pso.LowDiscrepancySampling()(problem, 8, random_state=rng).get("X")
    assert sorted((even[:, 0] + 4) // 1.25) == list(range(8))
    bits = pso.RouletteBitSampling([0, 1, 3])(problem, 4000, random_state=rng).get("X")
    assert bits.mean(axis=0) == approx([0, 0.625, 0.875], abs=0.03)


@pytest.mark.parametrize(
    "sampling",
    [pso.ChaoticSampling(21, 0.1), pso.ChaoticSampling(23), pso.LowDiscrepancySampling("halton")],
)
def test_initialisers_serve_other_algorithms(sampling):
    for algorithm in (
        SSA(sampling=sampling),
        NSGA2(30, sampling=sampling, eliminate_duplicates=False),
    ):
        first, second = (
            minimize(Bowls(2), algorithm, ("n_gen", 1), seed=1).pop.get("X") for _ in "12"
        )
        assert (first == second).all() and len(np.unique(first, axis=0)) == 30 and first.min() >= -4


STAGES = {"control": "control", "leaders": "leader", "updates": "update"}
PARTS = [
    (STAGES[module], cls)
    for cls in map(pso.__dict__.get, pso.__all__)
    if (module := cls.__module__.rpartition(".")[2]) in STAGES
    and cls not in (pso.Sigmoid, pso.BitDifference, pso.Categorical)
]


DEPTH = 50
# Between the worst part (ThirdGuide: about 9, 0.03 and 0.2) and random search (270, 1.2 and 1.6).
LIMITS = np.array([50, 0.2, 0.55])


def errors(algorithm):
    """On a wide bowl, on one of negative values, and off the line between two bowls' bottoms."""

    def sink(X, out):
        out["F"] -= DEPTH

    def detour(F):
        return np.median(np.sqrt(F + DEPTH).sum(axis=1)) - 2  # the bottoms are 2 apart

    return [
        median_of(np.min, get_problem("f1", n_var=4, shifted=True), algorithm, ("n_gen", 80)),
        median_of(np.min, Bowls(1, sink), algorithm, ("n_gen", 30)) + DEPTH,
        median_of(detour, Bowls(2, sink), algorithm, ("n_gen", 15)),
    ]


def test_random_search_misses_the_limits_that_the_parts_meet():
    np.testing.assert_array_less(LIMITS, errors(RandomSearch()))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(("stage", "cls"), PARTS)
def test_every_part_optimises_one_or_several_objectives(stage, cls):
    algorithm = ModularPSO(**{"update": pso.Standard(), "leader": pso.GlobalBest(), stage: cls()})
    np.testing.assert_array_less(errors(algorithm), LIMITS)
    assert len(minimize(pymoo_problem("bnh"), algorithm, ("n_gen", 15), seed=1).F) > 20


class Match(Problem):
    def __init__(self, wanted):
        super().__init__(n_var=len(wanted), xl=0, xu=int(max(wanted)))
        self.wanted = wanted

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = (self.wanted != X).sum(axis=1)


@pytest.mark.parametrize(
    ("algorithm", "values"),
    [
        (BinaryPSO(), 2),
        (BinaryPSO(update=pso.BitDifference()), 2),
        (ModularPSO(update=pso.Categorical()), 4),
    ],
)
def test_discrete_problems_are_solved(algorithm, values):
    assert median_of(np.min, Match(np.arange(16) * 7 % values), algorithm, ("n_gen", 120)) == 0


def test_the_surveys_bits_and_its_pipeline():
    problem = ARMProblem([["a", "b", "c"], ["a"]], encoding="bits", repair=False)
    assert plain.pairs(problem.rules([1, 0, 0, 1, 1, 1])) == [({"a"}, {"c"})]
    problem = ARMProblem(
        plain.random_baskets(4, 9), encoding="bits", objectives="confidence_plus_support"
    )
    best = exact_front(problem)["confidence_plus_support"][0]
    for algorithm in (BinaryPSO(), RuleSSA()):
        runs = [minimize(problem, algorithm, ("n_gen", 40), seed=seed) for seed in SEEDS]
        found = [problem.rules(res.X)["confidence_plus_support"][0] for res in runs]
        assert found == [-res.F[0] for res in runs]
        assert max(found) == best  # BinaryPSO misses it in about one run of fifteen
    with pytest.raises(ValueError, match="encoding='bits'"):
        minimize(ARMProblem([["a", "b"]]), BinaryPSO(), ("n_gen", 2))


@pytest.mark.parametrize("seed", range(5))
def test_the_surrogates_low_point_is_that_of_scipys_interpolator(seed):
    rng = np.random.default_rng(seed)
    points, values, steps = rng.normal(size=(25, 4)), rng.random(25), rng.normal(size=(3, 9, 4))
    shape = {"kernel": "multiquadric", "epsilon": rbf.SHAPE, "smoothing": rbf.SMOOTHING}
    model, low = RBFInterpolator(points, values, **shape), np.zeros(4)
    for offered in steps:
        candidates = low + np.vstack((offered, -offered))
        low = candidates[model(candidates).argmin()]
    np.testing.assert_allclose(rbf.low_point(points.T.copy(), values, steps), low)
