"""The swarms against their papers' equations and published behaviour."""

import numba
import numpy as np
import pytest
from pymoo.algorithms.soo.nonconvex.pso import PSO
from pymoo.indicators.igd import IGD
from pymoo.optimize import minimize
from pymoo.problems import get_problem as pymoo_problem

from problems import FUNCTIONS, get_problem
from pymoo_sparrow import AWSSA, SMA, SSA, WOA, ParetoPSO
from pymoo_sparrow._random import new_stream
from pymoo_sparrow.algorithms import awssa, ssa
from pymoo_sparrow.algorithms.swarm import selection
from pymoo_sparrow.algorithms.swarm.spreading import _drop_in_turn
from tests.algorithms.seeds import RandomSearch, median_of

INF = np.inf
# Bounds on the median of 30 runs (30 members, 500 moves, 30 variables), from independent code.
# WOA's runs on F8 fall in two groups, near -12,400 and -8,900; its median may be in either.
MEDIANS = {
    SSA: {"f1": 1e-70, "f2": 1e-35, "f3": 1e-55, "f4": 1e-35, "f5": 5e-4, "f6": 2e-6, "f7": 1e-3}
    | {"f8": (-8600, -7000), "f9": 1e-12, "f10": 1e-14},
    AWSSA: {"f1": 1e-300, "f2": 1e-230, "f3": 1e-300, "f4": 1e-230, "f5": 5e-4, "f6": 3e-5}
    | {"f7": 5e-4, "f8": (-8300, -6400), "f9": 1e-12, "f10": 1e-14},
    WOA: {"f1": (1e-90, 1e-68), "f5": (27, 28.8), "f6": (0.1, 0.7), "f8": (-12570, -8000)},
    SMA: {"f1": 1e-300, "f5": (0.2, 15), "f6": (0.003, 0.05), "f8": (-12570, -12560)},
}


def has_median_between(low, high, algorithm, name, **options):
    """Of 30 runs. It stops when most of them are known to be on the right side of each bound."""
    n_above = n_below = 0
    for seed in range(30):
        problem = get_problem(name, seed=seed, **options)
        (best,) = minimize(problem, algorithm, ("n_gen", 501), seed=seed).F
        n_above, n_below = n_above + (best > low), n_below + (best < high)
        if min(n_above, n_below) > 15:
            return True
    return False


@pytest.mark.parametrize(("cls", "name"), [(c, name) for c in MEDIANS for name in MEDIANS[c]])
def test_medians_on_the_papers_functions(cls, name):
    bounds = MEDIANS[cls][name]
    low, high = bounds if isinstance(bounds, tuple) else (-INF, bounds)
    assert has_median_between(low, high, cls(), name)


@pytest.mark.parametrize(
    ("cls", "low", "high"), [(SSA, 120, 450), (AWSSA, 400, 1200), (WOA, 1200, 5000), (SMA, 0.2, 2)]
)
def test_the_weakness_away_from_the_origin_is_reproduced_too(cls, low, high):
    assert has_median_between(low, high, cls(), "f1", shifted=True)


def test_slime_mould_owes_f8_to_its_diagonal_restart():
    assert has_median_between(-10_000, -8000, SMA(restart="uniform"), "f8")


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("shifted", [False, True, "diagonal"])
def test_each_function_has_its_optimum_where_it_says(name, shifted):
    problem = get_problem(name, shifted=shifted, seed=3, n_var=20)
    best, value = problem.pareto_set(), problem.pareto_front()[0, 0]
    assert value == pytest.approx(-418.9829 * 20 if name == "f8" else 0, abs=1e-3)
    assert problem.evaluate(best)[0, 0] == pytest.approx(value, abs=1 if name == "f7" else 1e-9)
    assert (np.abs(best) <= problem.xu).all()
    assert (np.ptp(best) > 0) == (shifted is True)
    X = np.random.default_rng(0).uniform(problem.xl, problem.xu, (200, 20))
    assert problem.evaluate(X).min() > value


def test_each_strategy_can_be_switched_off_and_without_all_it_is_ssa():
    def run(algorithm):
        return minimize(get_problem("f5", shifted=True), algorithm, ("n_gen", 60), seed=1).F[0]

    off = dict.fromkeys(("weibull", "enhanced_search", "multidirectional"), False)
    assert run(AWSSA(**off)) == run(SSA())
    assert len({run(SSA()), *(run(AWSSA(**{**off, name: True})) for name in off)}) == 4


def test_a_sparrow_generation_costs_the_flock_plus_its_scouts():
    res = minimize(get_problem("f1"), SSA(), ("n_gen", 501), seed=1)
    assert res.algorithm.evaluator.n_eval == 16_530


@pytest.mark.parametrize(
    ("termination", "options", "length"),
    [(("n_gen", 11), {}, 10), (("n_eval", 360), {}, 10), (("n_gen", 11), {"max_iter": 40}, 40)],
)
def test_the_schedule_follows_the_termination(termination, options, length):
    algorithm = minimize(get_problem("f1"), AWSSA(**options), termination, seed=1).algorithm
    assert (algorithm.t, algorithm.T) == (10, length)


def test_the_default_termination_gives_its_generation_limit_not_its_convergence_score():
    assert minimize(get_problem("f1"), AWSSA(), seed=1).algorithm.T == 999


def test_learning_weights():
    f = np.array([1.0, 2.0, 4.0])
    np.testing.assert_allclose(awssa.learning_weights(f), (f.sum() / f) / (f.sum() / f).sum())
    np.testing.assert_allclose(awssa.learning_weights(np.array([0.0, 2, 4])), [1, 0, 0])
    np.testing.assert_allclose(awssa.learning_weights(np.array([-3.0, -1, -3])), [0.4, 0.2, 0.4])


def test_random_steps_have_their_distributions():
    from scipy import stats

    stream = new_stream(np.random.default_rng(0))
    n, gap = 50_000, 0.012  # by chance, one stream in a million strays further
    steps = awssa.weibull_steps(stream, n, 3.5, 2.0)
    assert stats.kstest(np.abs(steps), stats.weibull_min(3.5, scale=2).cdf).statistic < gap
    assert (steps > 0).mean() == pytest.approx(0.5, abs=gap)
    assert stats.kstest(ssa.normal_steps(stream, n), stats.norm.cdf).statistic < gap


def test_order_is_by_violation_then_front_then_crowding():
    from pymoo.operators.survival.rank_and_crowding.metrics import calc_crowding_distance
    from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

    rng = np.random.default_rng(0)
    for _ in range(20):
        F, cv = rng.random((40, 3)), np.maximum(rng.normal(-1, 1, 40), 0)
        merit = {row: (cv[row], 0, 0) for row in np.flatnonzero(cv > 0)}
        feasible = np.flatnonzero(cv == 0)
        for rank, front in enumerate(NonDominatedSorting().do(F[feasible])):
            rows = feasible[front]
            room = calc_crowding_distance(F[rows]) if len(rows) > 2 else [INF] * 2
            merit |= {row: (0, rank, -room[k]) for k, row in enumerate(rows)}
        ordered = [merit[row] for row in selection.best_first(F, cv)]
        assert ordered == sorted(ordered)


def test_pareto_pso_is_pymoos_pso_on_one_objective():
    runs = [minimize(get_problem("f9"), cls(), ("n_gen", 30), seed=1) for cls in (PSO, ParetoPSO)]
    np.testing.assert_array_equal(runs[0].X, runs[1].X)


def distance_to_front(algorithm, budget):
    problem = pymoo_problem("zdt1", n_var=8)
    return median_of(IGD(problem.pareto_front()), problem, algorithm, ("n_eval", budget))


# The swarms reach about 0.001, since ZDT1's front lies at the origin in all variables but one.
# ParetoPSO has no such pull, and is slow: it reaches about 0.11 in a third of the budget.
@pytest.mark.parametrize(
    ("cls", "budget", "limit"),
    [*((cls, 6000, 0.01) for cls in (SSA, AWSSA, WOA, SMA)), (ParetoPSO, 2000, 0.3)],
)
def test_several_objectives_approach_the_true_front(cls, budget, limit):
    assert distance_to_front(cls(), budget) < limit < distance_to_front(RandomSearch(), budget)


def test_a_callback_can_put_a_member_into_the_flock():
    problem = get_problem("f1", shifted=True)

    def inject(algorithm):
        if algorithm.n_gen == 2:
            algorithm.pop[-1].set_by_dict(X=problem.pareto_set()[0], F=np.zeros(1))

    assert minimize(problem, WOA(), ("n_gen", 4), seed=1, callback=inject).F[0] == 0


def test_compiling_does_not_use_up_a_time_limit():
    def compile_something(algorithm):
        if algorithm.n_gen == 1:
            started = algorithm.start_time
            numba.njit(lambda x: x + 1)(1)
            refunds.append(algorithm.start_time - started)

    refunds = []
    minimize(get_problem("f1"), WOA(), ("time", 0.01), seed=1, callback=compile_something)
    assert refunds[0] > 0


@pytest.mark.parametrize("seed", range(5))
def test_shift_based_density_drops_what_the_plain_loop_drops(seed):
    F = np.random.default_rng(seed).integers(0, 1000, (30, 5)).astype(np.float32)
    left, dropped = list(range(len(F))), []
    while len(left) > 1:
        gains = {
            i: min((np.maximum(F[k] - F[i], 0) ** 2).sum() for k in left if k != i) for i in left
        }
        dropped.append(min(left[::-1], key=gains.get))
        left.remove(dropped[-1])
    assert _drop_in_turn(np.ascontiguousarray(F.T), 0).argsort().tolist() == left + dropped[::-1]


@pytest.mark.parametrize("move", ["produce", "follow", "scout"])
def test_a_variant_overrides_one_move(move):
    def run(step):
        variant = type("Variant", (SSA,), {move: step})
        return minimize(get_problem("f1"), variant(), ("n_gen", 3), seed=1).F[0]

    assert run(lambda self, birds, *leaders: 0 * self.flock.X[birds]) == 0
    with pytest.raises(ValueError, match="must return shape"):
        run(lambda self, birds, *leaders: self.flock.X[0])
