"""No stale run, no lucky draw, and no evaluation that was bypassed."""

import importlib
import sys
from pathlib import Path

import numpy as np
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from pymoo.problems.functional import FunctionalProblem

from problems.families import Mixed, Noisy
from pymoo_sparrow import AWSSA, SSA, ARMProblem, RuleSSA, Study, compare, exact_front, plots
from pymoo_sparrow.study.fingerprint import fingerprint
from tests import plain

BOX = {"n_var": 2, "xl": -1, "xu": 1}


def test_the_fingerprint_sees_code_and_data_but_not_caches():
    def posed(shift):
        return FunctionalProblem(2, lambda x: sum(x) + shift, xl=0, xu=1)

    other_code = FunctionalProblem(2, lambda x: sum(x) * 2, xl=0, xu=1)
    assert fingerprint(posed(1)) == fingerprint(posed(1))
    assert len({fingerprint(posed(1)), fingerprint(posed(2)), fingerprint(other_code)}) == 3
    problem = ARMProblem(plain.random_baskets(4))
    before = fingerprint(problem)
    minimize(problem, SSA(), ("n_gen", 2), verbose=True)
    assert before == fingerprint(problem) != fingerprint(ARMProblem(plain.random_baskets(5)))


@pytest.fixture
def model(tmp_path, monkeypatch):
    """Write the user's module `model`, and load it afresh."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(shift):
        (tmp_path / "model.py").write_text(f"_SHIFT = {shift}\ndef f(X): return X[:, 0] + _SHIFT")
        importlib.invalidate_caches()
        return importlib.reload(importlib.import_module("model"))

    yield write
    sys.modules.pop("model", None)


def test_the_fingerprint_sees_the_users_modules_and_private_members(model):
    module = model(0)

    class Through(Problem):
        def _evaluate(self, X, out):
            out["F"] = module.f(X)

    class Importing(Problem):
        _shift = 0

        def _evaluate(self, X, out):
            import model

            out["F"] = model.f(X) + self._shift

    def prints():
        return {fingerprint(Through(**BOX)), fingerprint(Importing(**BOX))}

    first = prints()
    model(0)
    assert prints() == first
    model(100)
    assert not prints() & first
    second, Importing._shift = prints(), 1
    assert len(prints() & second) == 1


class FromFile(Problem):
    """No hash can see what this reads."""

    def __init__(self, path, noise):
        super().__init__(**BOX)
        self.file, self.noise = str(path), noise

    def _evaluate(self, X, out, *args, **kwargs):
        shift = float(Path(self.file).read_text())
        out["F"] = (X**2).sum(axis=1) + shift + self.noise * np.random.normal(size=len(X))


@pytest.mark.parametrize("noise", [0, 0.1])
def test_a_change_that_no_hash_sees_is_noticed_and_loses_no_run(tmp_path, noise):
    def run(shift):
        (tmp_path / "shift").write_text(str(shift))
        return compare(FromFile(tmp_path / "shift", noise), SSA(), 200, 2, folder=tmp_path).runs

    first, changed = run(0), run(100)
    assert changed["best"].tolist() == pytest.approx([100, 100], abs=0.5)
    assert run(0).equals(first) and run(100).equals(changed)  # seconds too, so nothing ran again


def test_mixed_variables_are_checked_and_resumed(tmp_path):
    first, again = (compare(Mixed("sphere", 2, 0), SSA(), 90, 1, folder=tmp_path) for _ in range(2))
    assert first.runs.equals(again.runs)
    assert "witness_X" in np.load(next((tmp_path / "runs").iterdir()))


def test_noise_is_judged_by_fresh_evaluations(tmp_path):
    problem = Noisy("sphere", 2, 0, 1.0, 0.0)
    study = compare(problem, SSA(), 3000, 3, folder=tmp_path)
    truths = problem.true_values(np.vstack([study.result("Noisy", "SSA", k)[0] for k in range(3)]))
    np.testing.assert_allclose(study.runs["best"], truths, atol=0.6)
    assert study.history["best"].min() > -1
    assert "fresh evaluations" in repr(Study.load(tmp_path))
    assert compare(problem, SSA(), 3000, 3, reevaluate=False).runs["best"].max() < -1


def test_a_point_that_was_feasible_by_luck_does_not_count():
    class Infeasible(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"], out["G"] = X, 2 + np.random.normal(size=len(X))

    problem = Infeasible(**BOX, n_obj=2, n_ieq_constr=1)
    assert compare(problem, NSGA2(20), 2000, 2, reevaluate=False).runs["n_points"].min() > 0
    assert compare(problem, NSGA2(20), 2000, 2).summary()["feasible"].tolist() == [0]


def test_many_objectives_are_estimated_and_it_says_so():
    study = compare(get_problem("dtlz2", n_var=14, n_obj=10), SSA(), 60, seeds=1)
    assert study.references["estimated"].all() and "estimate" in study.table().attrs["caption"]


class Halved(ARMProblem):
    def _evaluate(self, X, out, *args, **kwargs):
        super()._evaluate(X, out)
        out["F"] = out["F"] / 2


def test_a_subclasss_evaluation_is_never_bypassed():
    baskets = [["tea", "jam"]] * 30 + [["tea"]] * 9 + [["bun"]] * 50
    with pytest.warns(UserWarning, match="bypass the evaluation of Halved"):
        study = compare(Halved(baskets), [RuleSSA(), AWSSA()], 300, seeds=1)
    assert study.runs["hv_share"].tolist() == pytest.approx([np.nan, 1], nan_ok=True)
    with pytest.raises(TypeError, match="bypass"):
        exact_front(Halved(baskets))


def test_a_study_with_rule_ssa_shows_results_by_time():
    problem = ARMProblem(plain.random_baskets(4))
    study = compare(problem, [RuleSSA(), NSGA2(20)], 2000, seeds=2)
    assert "At equal time" in repr(study) and "far less" in study.notes[0]
    assert [axes.get_xlabel() for axes in plots.plot_convergence(study).axes] == [
        "evaluations",
        "seconds",
    ]
    limit = study.history.query("algorithm == 'NSGA2'")["seconds"].median()
    expected = study.history.query("seconds <= @limit").groupby(["algorithm", "seed"]).last()
    cut = study.within(limit).runs.set_index(["algorithm", "seed"]).loc[expected.index]
    assert cut[["n_eval", "hypervolume"]].equals(expected[["n_eval", "hypervolume"]])


def test_rare_luck_is_noticed_and_no_target_is_reached_by_luck():
    class Lucky(Problem):
        def _evaluate(self, X, out, *args, **kwargs):
            out["F"] = (X**2).sum(axis=1) - 5 * (np.random.random(len(X)) < 0.02)

    assert compare(Lucky(**BOX), SSA(), 1000, 6).runs["best"].min() > -1
    study = compare(Noisy("sphere", 2, 0, 1.0, 0.0), SSA(), 1500, 6)
    assert study.success()["success"].tolist() == [0]


def test_a_setting_that_a_method_goes_on_to_change_is_hashed():
    class Shrinking:
        step = 0.01

        def shrink(self):
            self.step *= 0.99

    before, Shrinking.step = fingerprint(Shrinking()), 0.5
    assert fingerprint(Shrinking()) != before
