"""What pymoo expects of a plugin, checked for every algorithm that the package exports."""

import copy
import pickle
import time
from multiprocessing.pool import ThreadPool

import moocore
import numpy as np
import pytest
from pymoo.core.algorithm import Algorithm
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.core.problem import ElementwiseProblem, Problem
from pymoo.core.termination import TerminateIfAll, TerminateIfAny
from pymoo.operators.repair.rounding import RoundingRepair
from pymoo.optimize import minimize
from pymoo.parallelization.starmap import StarmapParallelization
from pymoo.problems.static import StaticProblem
from pymoo.termination import get_termination
from pymoo.termination.collection import TerminationCollection
from pymoo.util.archive import MultiObjectiveArchive, SingleObjectiveArchive

import pymoo_sparrow
from pymoo_sparrow import ARMProblem, BinaryPSO, ParetoPSO, RuleSSA
from tests import plain

EXPORTED = [getattr(pymoo_sparrow, name) for name in pymoo_sparrow.__all__]
ALGORITHMS = [cls for cls in EXPORTED if isinstance(cls, type) and issubclass(cls, Algorithm)]
GENERAL = [cls for cls in ALGORITHMS if cls is not RuleSSA]
BASKETS = plain.random_baskets(4, n_items=9)


class Bowls(Problem):
    """Each objective is the squared distance to a point of its own. Every call is logged."""

    def __init__(self, n_obj=1, spoil=None, **kwargs):
        super().__init__(**{"n_var": 4, "xl": -4.0, "xu": 6.0, **kwargs}, n_obj=n_obj)
        self.spoil, self.seen = spoil, []

    def coordinates(self, X):
        """With 16 variables, each four are the bits of a coordinate."""
        return X.reshape(-1, 4, 4) @ np.array([5, 2.5, 1.25, 1.25]) - 4 if self.n_var == 16 else X

    def _evaluate(self, X, out, *args, **kwargs):
        X = self.coordinates(X)
        out["F"] = np.column_stack([((X - 1 - k) ** 2).sum(axis=1) for k in range(self.n_obj)])
        out["total"] = X.sum(axis=1)
        if self.spoil:
            self.spoil(X, out)
        self.seen.append((X.copy(), out["F"].copy()))

    def history(self):
        return (np.concatenate(part) for part in zip(*self.seen, strict=True))


def bowls(cls, *args, **kwargs):
    return Bowls(*args, **kwargs, **({"n_var": 16, "xl": 0, "xu": 1} if cls is BinaryPSO else {}))


def rule_problem(cls):
    return ARMProblem(BASKETS, encoding="bits" if cls is BinaryPSO else "real")


@pytest.fixture(params=[cls for cls in GENERAL if cls is not BinaryPSO])
def continuous(request):
    return request.param


@pytest.fixture(params=[1, 2], ids=["one", "several"])
def n_obj(request):
    return request.param


@pytest.fixture(params=GENERAL, ids=lambda cls: cls.__name__)
def general(request):
    """An algorithm that takes any problem of its kind of variables."""
    return request.param


@pytest.fixture(
    params=[(cls, kind) for cls in GENERAL for kind in (1, 2, "rules")] + [(RuleSSA, "rules")],
    ids=lambda case: f"{case[0].__name__}-{case[1]}",
)
def case(request):
    cls, kind = request.param
    return cls, rule_problem(cls) if kind == "rules" else bowls(cls, kind)


def assert_same(first, second):
    np.testing.assert_array_equal(first.X, second.X)
    np.testing.assert_array_equal(first.F, second.F)


def test_a_seed_fixes_the_run_and_global_state_does_not_matter(case):
    cls, problem = case
    options = {} if cls is RuleSSA else {"archive_size": 5}
    runs = []
    for seed in (3, 3, 4):
        np.random.seed(len(runs))
        runs.append(minimize(problem, cls(**options), ("n_gen", 40), seed=seed))
    assert_same(runs[0], runs[1])
    assert cls is RuleSSA or len(runs[0].opt) <= 5
    traces = [(run.algorithm.evaluator.n_eval, run.pop.get("X").tobytes()) for run in runs]
    assert traces[0] != traces[2]


def test_the_result_is_what_the_problem_says_of_it(case):
    cls, problem = case
    res = minimize(problem, cls(), ("n_gen", 10), seed=1)
    np.testing.assert_array_equal(problem.evaluate(res.X), res.F)
    assert (problem.xl <= res.X).all() and (problem.xu >= res.X).all()


def test_the_result_is_the_best_of_the_whole_run(general, n_obj):
    problem = bowls(general, n_obj)
    res = minimize(problem, general(), ("n_gen", 15), seed=1)
    X, F = problem.history()
    best = F[moocore.is_nondominated(F)] if n_obj > 1 else F.min(keepdims=True)
    assert set(map(tuple, np.atleast_2d(res.F))) == set(map(tuple, best))
    assert res.algorithm.evaluator.n_eval == len(X)
    assert X.min() >= -4 and X.max() <= 6
    np.testing.assert_allclose(
        res.opt.get("total"), problem.coordinates(res.opt.get("X")).sum(axis=1)
    )


def test_ask_and_tell_in_any_order_equals_minimize(case):
    cls, problem = case
    algorithm = cls().setup(problem, termination=("n_gen", 8), seed=2)
    while algorithm.has_next():
        pop = algorithm.ask()
        algorithm.evaluator.eval(problem, pop)
        algorithm.tell(infills=pop[::-1] if algorithm.is_initialized else pop)
    expected = minimize(problem, cls(), ("n_gen", 8), seed=2)
    assert_same(algorithm.result(), expected)
    assert algorithm.evaluator.n_eval == expected.algorithm.evaluator.n_eval


def test_tell_takes_outside_evaluations_and_refuses_strangers(general):
    problem = bowls(general)
    algorithm = general().setup(problem, termination=("n_gen", 6), seed=2)
    while algorithm.has_next():
        X = algorithm.ask().get("X")
        if algorithm.is_initialized:
            with pytest.raises(ValueError, match="did not give"):
                algorithm.tell(Population.new(X=X + 0.01, F=problem.evaluate(X)))
            with pytest.raises(ValueError, match="not been evaluated"):
                algorithm.tell(Population.new(X=X))
        told = Population.new(X=X)
        Evaluator().eval(StaticProblem(problem, F=problem.evaluate(X)), told)
        algorithm.tell(told)
    assert_same(algorithm.result(), minimize(problem, general(), ("n_gen", 6), seed=2))


def test_generation_and_evaluation_limits(case):
    cls, problem = case
    generations = []
    minimize(problem, cls(), ("n_gen", 7), seed=1, callback=lambda a: generations.append(a.n_gen))
    assert generations == [1, 2, 3, 4, 5, 6, 7]
    spent = minimize(problem, cls(), ("n_eval", 1001), seed=1).algorithm.evaluator.n_eval
    assert 1001 <= spent <= 1001 + (25 if cls is ParetoPSO else 0)


@pytest.mark.parametrize(
    ("combine", "last"), [(TerminateIfAny, 4), (TerminationCollection, 4), (TerminateIfAll, 9)]
)
def test_combined_terminations(case, combine, last):
    cls, problem = case
    termination = combine(get_termination("n_gen", 4), get_termination("n_gen", 9))
    res = minimize(problem, cls(), termination, seed=1)
    assert_same(res, minimize(problem, cls(), ("n_gen", last), seed=1))


def test_time_forced_and_default_terminations(case):
    cls, problem = case
    start = time.time()
    assert minimize(problem, cls(), ("time", 0.05), seed=1).X is not None
    assert time.time() - start >= 0.05

    def stop(algorithm):
        if algorithm.n_gen == 3:
            algorithm.termination.terminate()

    assert minimize(problem, cls(), ("n_gen", 99), seed=1, callback=stop).algorithm.n_gen == 5
    options = {} if cls is RuleSSA else {"archive_size": 3, "pop_size": 6}
    assert minimize(problem, cls(**options), seed=1).X is not None


def test_a_target_value_ends_the_run(general):
    assert minimize(bowls(general), general(), ("fmin", 0.5), seed=1).F[0] <= 0.5


def test_feasibility_comes_first(general, n_obj):
    def constrain(X, out):
        out["G"], out["H"] = 3.5 - X[:, 0], np.floor(X[:, 1] / 2) - 1

    problem = bowls(general, n_obj, constrain, n_ieq_constr=1, n_eq_constr=1)
    res = minimize(problem, general(), ("n_gen", 60), seed=1)
    X = problem.coordinates(np.atleast_2d(res.X))
    assert (X[:, 0] >= 3.5).all() and (np.floor(X[:, 1] / 2) == 1).all()
    assert (res.G <= 0).all() and (res.CV == 0).all()


def test_nothing_feasible_gives_none_or_the_least_infeasible(general, n_obj):
    problem = bowls(general, n_obj, lambda X, out: out.update(G=1 + X[:, 0] ** 2), n_ieq_constr=1)
    assert minimize(problem, general(), ("n_gen", 5), seed=1).X is None
    problem.seen.clear()
    res = minimize(problem, general(), ("n_gen", 5), seed=1, return_least_infeasible=True)
    assert res.CV.min() == (1 + next(problem.history())[:, 0] ** 2).min()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_failed_evaluations_never_win_or_spread(general, n_obj, bad):
    def fail(X, out):
        out["F"][X[:, 0] < 1.5, -1] = bad

    problem = bowls(general, n_obj, fail)
    res = minimize(problem, general(), ("n_gen", 25), seed=1)
    assert np.isfinite(res.F).all() and np.isfinite(next(problem.history())).all()
    hopeless = bowls(general, n_obj, lambda X, out: out["F"].fill(bad))
    assert minimize(hopeless, general(), ("n_gen", 4), seed=1).X is None


@pytest.mark.parametrize("wrap", [np.array, lambda X: Population.new(X=X)], ids=["array", "pop"])
def test_a_warm_start_is_used_clipped_and_left_unchanged(continuous, wrap):
    rows = np.array([[1, 1, 1, 1], [9, 0, 0, 0], [2, 3, 0, 5], [0, 4, 4, 0]])
    start, problem = wrap(rows), Bowls()
    res = minimize(problem, continuous(sampling=start), ("n_gen", 5), seed=1, copy_algorithm=False)
    X, _ = problem.history()
    assert res.F[0] == 0 and X.max() <= 6 and (np.round(X) != X).any()
    assert len(problem.seen[0][0]) == 4
    np.testing.assert_array_equal(start.get("X") if wrap is not np.array else start, rows)
    with pytest.raises(ValueError, match="shape"):
        minimize(problem, continuous(sampling=wrap(rows[:, :3])), ("n_gen", 2))


def test_a_run_goes_on_from_an_earlier_result(case):
    cls, problem = case
    first = minimize(problem, cls(), ("n_gen", 12), seed=1)
    second = minimize(problem, cls(sampling=first.opt), ("n_gen", 1), seed=2)
    assert (second.opt.get("F").min(axis=0) <= first.opt.get("F").min(axis=0)).all()


def test_an_unbounded_problem_needs_starting_points(continuous):
    problem = Bowls(xl=None, xu=None)
    with pytest.raises(ValueError, match="bounds"):
        minimize(problem, continuous(), ("n_gen", 3))
    if continuous is not ParetoPSO:
        start = np.random.default_rng(0).normal(0, 5, (20, 4))
        res = minimize(problem, continuous(sampling=start), ("n_gen", 80), seed=1)
        assert res.F[0] < problem.evaluate(start).min()


def test_integers_by_repair(continuous, n_obj):
    problem = Bowls(n_obj)
    res = minimize(problem, continuous(repair=RoundingRepair()), ("n_gen", 10), seed=1)
    assert all(X.dtype.kind == "i" for X, _ in problem.seen) and res.X.dtype.kind == "i"


def test_watching_a_run_does_not_change_it(case, capsys):
    cls, problem = case
    sizes, batches = [], []

    def watch(algorithm):
        sizes.append([len(algorithm.pop), len(algorithm.opt), len(algorithm.off)])

    unwatched = minimize(problem, cls(), ("n_gen", 6), seed=1)
    res = minimize(
        problem, cls(), ("n_gen", 6), seed=1, callback=watch, save_history=True, verbose=True
    )
    assert_same(res, unwatched)
    assert np.min(sizes) > 0 and len(sizes) == 6
    assert [past.n_gen for past in res.history] == [1, 2, 3, 4, 5, 6]
    assert [len(past.opt) for past in res.history] == [size[1] for size in sizes]
    printed = capsys.readouterr().out
    assert ("f_min" if problem.n_obj == 1 else "n_nds") in printed and printed.count("\n") == 9

    archive = SingleObjectiveArchive() if problem.n_obj == 1 else MultiObjectiveArchive()
    evaluator = Evaluator(callback=lambda pop: batches.append(len(pop)))
    res = minimize(problem, cls(evaluator=evaluator, archive=archive), ("n_gen", 6), seed=1)
    assert_same(res, unwatched)
    assert len(batches) >= 6 and len(res.algorithm.archive) > 0


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda a: pickle.loads(pickle.dumps(a))])
def test_a_checkpoint_resumes_exactly(case, duplicate):
    cls, problem = case
    algorithm = cls().setup(problem, termination=("n_gen", 12), seed=5)
    for _ in range(5):
        algorithm.next()
    resumed = minimize(problem, duplicate(algorithm))
    expected = minimize(problem, cls(), ("n_gen", 12), seed=5)
    assert_same(resumed, expected)
    assert resumed.algorithm.evaluator.n_eval == expected.algorithm.evaluator.n_eval
    resumed.algorithm.termination = get_termination("n_gen", 15)
    assert minimize(problem, resumed.algorithm).algorithm.n_gen == 16


class OneAtATime(ElementwiseProblem):
    def _evaluate(self, x, out, *args, **kwargs):
        out["F"] = ((Bowls.coordinates(self, x) - 1) ** 2).sum()


def test_elementwise_problems_with_a_parallel_runner(general):
    whole = bowls(general)
    with ThreadPool(2) as pool:
        runner = StarmapParallelization(pool.starmap)
        problem = OneAtATime(n_var=whole.n_var, xl=whole.xl, xu=whole.xu, elementwise_runner=runner)
        res = minimize(problem, general(), ("n_gen", 6), seed=1)
    assert_same(res, minimize(whole, general(), ("n_gen", 6), seed=1))


@pytest.mark.parametrize("size", [2, 3, 5])
def test_tiny_populations(case, size):
    cls, problem = case
    assert np.isfinite(minimize(problem, cls(pop_size=size), ("n_gen", 20), seed=1).F).all()


@pytest.mark.parametrize("cls", ALGORITHMS)
def test_wrong_arguments_are_refused(cls):
    with pytest.raises(TypeError, match=r"unknown keyword 'popsize'. Did you mean 'pop_size'"):
        cls(popsize=3)
    with pytest.raises(ValueError, match=r"pop_size must be .* got 0"):
        cls(pop_size=0)
    with pytest.raises(TypeError, match=r"pop_size must be .* got 2.5"):
        cls(pop_size=2.5)
    problem = rule_problem(cls)
    used = minimize(problem, cls(), ("n_gen", 2)).algorithm
    with pytest.raises(RuntimeError, match="already run"):
        used.setup(problem)
