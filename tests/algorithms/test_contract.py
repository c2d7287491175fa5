"""More of the conformance suite: kinds of variables, and pymoo's wrappers around an algorithm."""

import moocore
import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.hyperparameters import HyperparameterProblem, SingleObjectiveSingleRun
from pymoo.constraints.adaptive import AdaptiveConstraintHandling
from pymoo.constraints.as_obj import ConstraintsAsObjective
from pymoo.constraints.as_penalty import ConstraintsAsPenalty
from pymoo.constraints.eps import AdaptiveEpsilonConstraintHandling
from pymoo.core.evaluator import Evaluator
from pymoo.core.population import Population
from pymoo.core.problem import Problem
from pymoo.core.repair import Repair
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.optimize import minimize
from pymoo.problems import get_problem

from pymoo_sparrow import SMA, SSA, ARMProblem, BinaryPSO, RuleSSA
from tests.algorithms.seeds import SEEDS
from tests.algorithms.test_conformance import GENERAL, Bowls, bowls

every_general = pytest.mark.parametrize("cls", GENERAL)
every_continuous = pytest.mark.parametrize("cls", [cls for cls in GENERAL if cls is not BinaryPSO])
one_and_several = pytest.mark.parametrize("n_obj", [1, 2])


@every_continuous
@one_and_several
def test_a_problem_that_edits_its_input_cannot_corrupt_the_flock(cls, n_obj):
    problem = Bowls(n_obj, spoil=lambda X, out: X.fill(3))
    res = minimize(problem, cls(), ("n_gen", 8), seed=1)
    np.testing.assert_array_equal(problem.evaluate(res.X.copy()), res.F)


@every_continuous
@one_and_several
def test_an_integer_problem_sees_only_integers(cls, n_obj):
    problem = Bowls(n_obj, vtype=int)
    res = minimize(problem, cls(), ("n_gen", 8), seed=1)
    assert next(problem.history()).dtype.kind == res.X.dtype.kind == "i"
    np.testing.assert_array_equal(problem.evaluate(res.X), res.F)


class Menu(Problem):
    def __init__(self, n_obj):
        kinds = {"n": Integer(bounds=(0, 5)), "r": Real(bounds=(0, 1)), "on": Binary()}
        super().__init__(vars=kinds | {"c": Choice(options=["a", None, (1, 2)])}, n_obj=n_obj)

    def _evaluate(self, X, out, *args, **kwargs):
        assert all(0 <= x["n"] <= 5 and x["n"] % 1 == 0 and 0 <= x["r"] <= 1 for x in X)
        wrong = np.array([abs(x["n"] - 2) + (x["c"] is not None) + (not x["on"]) for x in X])
        r = np.array([x["r"] for x in X])
        out["F"] = np.column_stack((wrong + r / 2, wrong + (1 - r) / 2))[:, : self.n_obj]


@every_continuous
@one_and_several
def test_mixed_variables_are_solved(cls, n_obj):
    results = [minimize(Menu(n_obj), cls(), ("n_eval", 400), seed=seed) for seed in SEEDS]
    points = [np.ravel(res.X)[0] for res in results]
    assert sum((x["n"], x["on"], x["c"]) == (2, True, None) for x in points) >= 3


def below_two(X, out):
    out["G"] = 2 - X[:, :1]


@every_general
def test_constraints_may_become_a_penalty_or_an_objective(cls):
    problem = bowls(cls, spoil=below_two, n_ieq_constr=1)
    for wrapped in (ConstraintsAsPenalty(problem, penalty=100.0), ConstraintsAsObjective(problem)):
        res = minimize(wrapped, cls(), ("n_gen", 5), seed=1)
        again = Evaluator().eval(wrapped, Population.new(X=np.atleast_2d(res.X)))
        np.testing.assert_allclose(again.get("F"), np.atleast_2d(res.F))


@every_general
@pytest.mark.parametrize("wrapper", [AdaptiveConstraintHandling, AdaptiveEpsilonConstraintHandling])
def test_the_adaptive_constraint_wrappers_work(cls, wrapper):
    problem = bowls(cls, spoil=below_two, n_ieq_constr=1)
    res = minimize(problem, wrapper(cls()), ("n_gen", 12), seed=1)
    assert problem.evaluate(res.X, return_values_of=["G"]).max() <= 0


@every_general
def test_hyperparameters_are_found_and_take_effect(cls):
    run = SingleObjectiveSingleRun(bowls(cls), termination=("n_gen", 3), seed=1)
    problem = HyperparameterProblem(cls(), run)
    middle = {name: one.vtype(np.mean(one.bounds)) for name, one in problem.vars.items()}
    (size,) = (name for name in problem.vars if name.endswith("pop_size"))
    values = [problem.evaluate(np.array([middle | {size: n}]))[0, 0] for n in (10, 10, 40, 90)]
    assert values[0] == values[1] and len(set(values)) > 1


@every_general
def test_batches_are_as_wide_as_the_flock(cls):
    spent = []

    def note(algorithm):
        spent.append(algorithm.evaluator.n_eval)

    minimize(bowls(cls), cls(pop_size=64), ("n_gen", 6), seed=1, callback=note)
    assert np.diff(spent).min() >= 60


@every_continuous
def test_many_objectives_converge(cls):
    """With crowding distance, the flocks drift away, and their hypervolume is near 0."""
    problem = get_problem("dtlz2", n_var=15, n_obj=6)
    fronts = [
        minimize(problem, cls(archive_size=100), ("n_eval", 3000), seed=k).F for k in range(3)
    ]
    assert np.median([moocore.hv_approx(F, ref=[1.1] * 6, nsamples=2000) for F in fronts]) > 0.12


@pytest.mark.parametrize("limit", [100, 350])
def test_rule_ssa_keeps_to_an_evaluation_limit_with_learned_intervals(limit):
    frame = pd.DataFrame(np.random.default_rng(0).random((2000, 4)))
    problem = ARMProblem(frame, numeric="intervals")
    spent = minimize(problem, RuleSSA(), ("n_eval", limit), seed=1).algorithm.evaluator.n_eval
    assert spent == limit


class Lookalikes(Problem):
    OPTIONS = (1, True, 1.0, np.ones(2))

    def __init__(self):
        super().__init__(vars={"c": Choice(options=self.OPTIONS), "r": Real(bounds=(0, 1))})

    def _evaluate(self, X, out, *args, **kwargs):
        out["F"] = np.array([x["r"] + (type(x["c"]) is not float) for x in X])


@every_continuous
def test_options_that_compare_equal_stay_apart(cls):
    evaluator = Evaluator(callback=lambda _: None)
    res = minimize(Lookalikes(), cls(), ("n_gen", 5), seed=1, evaluator=evaluator)
    assert Lookalikes().evaluate(np.array([res.X])) == res.F


class Evens(Repair):
    def _do(self, problem, X, **kwargs):
        return np.array([x | {"n": x["n"] // 2 * 2} for x in X]) if X.dtype == object else X * 0.9


@every_continuous
def test_repairs_and_warm_starts_speak_the_problems_variables(cls):
    res = minimize(Menu(1), cls(repair=Evens()), ("n_gen", 5), seed=1)
    assert all(x["n"] % 2 == 0 for x in res.pop.get("X"))
    for start in (res.pop, res.X):
        assert minimize(Menu(1), cls(sampling=start), ("n_gen", 2), seed=1).F <= res.F
    problem = Bowls(vtype=int)
    minimize(problem, cls(repair=Evens()), ("n_gen", 5), seed=1)
    assert next(problem.history()).dtype.kind == "i"


def test_a_bound_of_zero_lets_no_negative_zero_through():
    """Dividing by it would give a stress of minus infinity, which beats everything."""
    fronts = [minimize(get_problem("truss2d"), SMA(), ("n_eval", 1500), seed=k).F for k in SEEDS]
    assert np.isfinite(np.vstack(fronts)).all()


@one_and_several
def test_a_variant_may_swap_roles_and_edit_what_it_is_given(n_obj):
    class Unruly(SSA):
        def produce(self, birds):
            self.flock.X[birds] += 9
            return super().follow(birds, self.flock.X[0])

        def follow(self, birds, leaders):
            leaders += 0.1
            return super().scout(birds, leaders)

    first, again = (minimize(Bowls(n_obj), Unruly(), ("n_gen", 9), seed=1) for _ in range(2))
    np.testing.assert_array_equal(first.X, again.X)
    np.testing.assert_array_equal(Bowls(n_obj).evaluate(first.X), first.F)


@pytest.mark.parametrize("width", [2, 1000])
def test_a_result_has_its_own_outputs_and_keeps_no_wide_batch_alive(width):
    class Traced(Problem):
        def _evaluate(self, X, out):
            out["F"], out["trace"] = X.sum(axis=1), np.repeat(X[:, :1], width, axis=1)

    (best,) = minimize(Traced(n_var=2, xl=0, xu=1), SSA(pop_size=30), ("n_gen", 5), seed=1).opt
    trace = best.get("trace")
    assert trace.tolist() == [best.X[0]] * width and (width == 2 or trace.base is None)
