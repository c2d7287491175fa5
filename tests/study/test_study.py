"""compare: equal budgets, indicators, statistics, saving and resuming, and figures."""

import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pymoo.algorithms.moo.nsga2 import NSGA2
from pymoo.indicators.hv import HV
from pymoo.indicators.igd_plus import IGDPlus
from pymoo.optimize import minimize
from pymoo.problems import get_problem
from scipy import stats

import problems
from pymoo_sparrow import SSA, WOA, ARMProblem, RuleSSA, Study, compare, plots
from pymoo_sparrow.study import statistics
from tests import plain
from tests.algorithms.test_conformance import Bowls

ODD = "_a|b & $a_1^$ <b>"


def arguments():
    posed = {
        "zdt1": get_problem("zdt1", n_var=6),
        "f7": problems.get_problem("f7", n_var=5),
        ODD: Bowls(2),
    }
    return posed, {"SSA": SSA(), ODD: WOA(pop_size=20), "NSGA2": NSGA2(35)}, ("n_eval", 400), 4


@pytest.fixture(scope="module")
def study():
    return compare(*arguments())


def results(study):
    return study.runs.drop(columns="seconds")


def test_no_run_is_judged_past_the_budget(study):
    assert study.runs.groupby("algorithm")["n_eval"].max().to_dict() == {
        "SSA": 400,
        ODD: 400,
        "NSGA2": 385,
    }
    by_generations = compare(get_problem("zdt1"), [SSA(), WOA(pop_size=10)], ("n_gen", 5), 1)
    assert by_generations.runs["n_eval"].tolist() == [150, 150]


def test_indicators_are_pymoos_against_the_true_front(study):
    problem = get_problem("zdt1", n_var=6)
    F = minimize(problem, SSA(), ("n_eval", 400), seed=2).F
    row = study.runs.set_index(["problem", "algorithm", "seed"]).loc["zdt1", "SSA", 2]
    assert row["hypervolume"] == pytest.approx(HV(ref_point=np.array([1.1, 1.1]))(F))
    assert row["igd_plus"] == pytest.approx(IGDPlus(problem.pareto_front())(F))
    assert study.references["front"].tolist() == ["true", "true", "best known"]
    history = study.history.query("problem == 'zdt1' and algorithm == 'SSA' and seed == 2")
    assert history["hypervolume"].is_monotonic_increasing and len(history) > 5
    assert history["hypervolume"].iloc[-1] == row["hypervolume"]


def test_a_rule_problem_is_judged_against_its_exact_front():
    study = compare(ARMProblem(plain.random_baskets(4)), RuleSSA(), 5000, seeds=[3])
    assert study.runs["hv_share"][0] == pytest.approx(1)
    assert study.references["reference_point"].iloc[0] == [0, 0, 0]


def test_result_size_thins_every_result():
    assert compare(Bowls(2), [SSA(), NSGA2(30)], 600, 2, result_size=7).runs["n_points"].eq(7).all()


def test_statistics(study):
    ranks, tests = study.ranks(), study.pairwise()
    assert ranks["mean_rank"].sum() == pytest.approx(6) and ranks.attrs["blocks"] == "runs"
    values = study.values("zdt1")
    row = tests.query("problem == 'zdt1' and algorithm == 'SSA' and versus == 'NSGA2'").iloc[0]
    assert row["p_value"] == stats.mannwhitneyu(values["SSA"], values["NSGA2"]).pvalue
    assert row["a12"] == (values["SSA"].to_numpy()[:, None] > values["NSGA2"].to_numpy()).mean()
    np.testing.assert_allclose(
        statistics.holm(np.array([0.04, 0.01, 0.03, 0.9])), [0.09, 0.04, 0.09, 0.9]
    )
    assert statistics.critical_difference(14, 4, 0.05) == pytest.approx(
        2.569 * (20 / 84) ** 0.5, abs=1e-3
    )
    assert statistics.friedman_p(pd.DataFrame({"a": [1] * 6, "b": [2] * 6})) == 2 / 64


def test_names_stay_text_in_tables(study):
    assert r"\_a\|b \& \$a\_1^\$ \<b\>" in study.to_markdown()
    latex = study.to_latex(study.ranks())
    assert r"\_a\textbar{}b \& \$a\_1\textasciicircum{}\$ \textless{}b\textgreater{}" in latex


def test_results_do_not_depend_on_n_jobs(study):
    pd.testing.assert_frame_equal(results(compare(*arguments(), n_jobs=2)), results(study))


KILLED = """
import os, sys
from pymoo_sparrow import compare
from pymoo_sparrow.study import comparing
from tests.study.test_study import arguments
save, left = comparing.save_run, iter(range(9, -1, -1))
comparing.save_run = lambda *args: save(*args) if next(left) else os._exit(9)
compare(*arguments(), folder=sys.argv[1])
"""


def test_a_killed_study_resumes_and_other_settings_are_not_mixed_in(study, tmp_path):
    def files():
        return {path: path.stat().st_mtime_ns for path in (tmp_path / "runs").iterdir()}

    assert subprocess.run([sys.executable, "-c", KILLED, tmp_path]).returncode == 9
    assert (Study.load(tmp_path).runs["failure"] == "").sum() == 9
    damaged, *sound = early = files()
    damaged.write_bytes(b"cut short")
    pd.testing.assert_frame_equal(results(compare(*arguments(), folder=tmp_path)), results(study))
    pd.testing.assert_frame_equal(results(Study.load(tmp_path)), results(study))
    assert len(files()) == 36 and all(files()[path] == early[path] for path in sound)

    posed, algorithms, termination, seeds = arguments()
    compare(posed, algorithms | {"SSA": SSA(scout_share=0.2)}, termination, seeds, folder=tmp_path)
    assert len(files()) == 36 + 12


def test_a_folder_from_the_first_release_opens_whole():
    folder = Path(__file__).with_name("version_1")
    study = Study.load(folder)
    for name in ("runs", "history"):
        stored = pd.read_csv(folder / f"{name}.csv").drop(columns="failure", errors="ignore")
        pd.testing.assert_frame_equal(
            getattr(study, name)[stored.columns], stored, check_dtype=False
        )
    assert study.result("ZDT1", "SSA", 1)[0].shape[1] == 3 and len(study.table()) == 4
    with pytest.raises(ValueError, match="without their times"):
        study.within()


def test_a_failing_run_does_not_lose_the_rest(tmp_path):
    with pytest.warns(UserWarning, match="2 of 4 runs failed.*solves an ARMProblem"):
        study = compare(Bowls(2), [RuleSSA(), SSA()], 100, 2, folder=tmp_path)
    assert study.runs["hypervolume"].isna().tolist() == [True, True, False, False]
    assert study.ranks()["algorithm"].tolist() == ["SSA", "RuleSSA"]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ((Bowls(), [SSA(), SSA()], 100), "different names"),
        ((Bowls(), [SSA], 100), "instances of pymoo's Algorithm"),
        ((Bowls(), SSA(), "long"), "termination must be like"),
        ((Bowls(), SSA(), 100, [1, 1]), "different numbers"),
    ],
)
def test_wrong_arguments(given, message):
    with pytest.raises((TypeError, ValueError), match=message):
        compare(*given)


def test_figures(study):
    fonts = plt.rcParams["font.family"]
    figures = [
        draw(study)
        for draw in (plots.plot_convergence, plots.plot_boxes, plots.plot_critical_difference)
    ]
    figures += [plots.plot_fronts(study, ODD, kind) for kind in ("scatter", "pcp")]
    for figure in figures:
        figure.canvas.draw()
        assert any("NSGA2" in text.get_text() for text in figure.findobj(plt.Text))
        plt.close(figure)
    assert plt.rcParams["font.family"] == fonts


def test_a_damaged_plan_is_named_and_written_again(tmp_path):
    def run():
        return compare(get_problem("sphere"), SSA(), 100, seeds=1, folder=tmp_path)

    first = run()
    (plan := next(tmp_path.glob("*.json"))).write_text("")
    with pytest.raises(ValueError, match=f"{plan.name} is damaged"):
        Study.load(tmp_path)
    assert run().runs.equals(first.runs) and Study.load(tmp_path).runs.equals(first.runs)
