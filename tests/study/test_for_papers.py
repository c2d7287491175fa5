"""The tables, statistics, indicators and figures of a paper, and IOHprofiler."""

import os
import runpy
import shutil
import subprocess

import ioh
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from pymoo.indicators.gd import GD
from pymoo.indicators.hv import HV
from pymoo.indicators.spacing import SpacingIndicator
from pymoo.problems import get_problem
from scipy import stats

import problems
from pymoo_sparrow import SSA, WOA, ARMProblem, BinaryPSO, InvariantSSA, Study, compare, plots
from pymoo_sparrow.study.runs import Run
from tests import plain
from tests.conftest import ROOT

MINUS = "\N{MINUS SIGN}"
ODD = "[_a|b & $50%^ (\N{GREEK SMALL LETTER MU}+\N{GREEK SMALL LETTER LAMDA}) #~\\"


def made_up(values, n_obj=1):
    """From each run's values at 10, 20, ... evaluations, by problem and algorithm."""
    frame = {
        "labels": ["f1", "f2"][:n_obj],
        "negated": False,
        "exact": True,
        "front": [[0] * n_obj],
    }
    runs = {}
    for (problem, algorithm), seeds in values.items():
        for seed, steps in enumerate(seeds):
            fronts = [np.reshape([] if v is None else v, (-1, n_obj)) * 1.0 for v in steps]
            spent = [10 * (k + 1) for k in range(len(steps))]
            runs[problem, algorithm, seed] = Run(spent, fronts, np.empty(0), 1.0)
    return Study({problem: frame for problem, _ in values}, runs)


def finals(**by_algorithm):
    return made_up({("p", name): [[v] for v in own] for name, own in by_algorithm.items()})


def test_the_usual_table():
    study = finals(
        a=[3, 4, 5, 6, 7], b=[0.5, 1, 1.5, 2, 2.5], c=[1, 4, 6, 8, 9], d=[8, 9, None, None, None]
    )
    table = study.table()
    assert table.loc["p"].tolist() == [
        "5.000 (1.6)",
        "1.500 (0.79) +",
        "5.600 (3.2) =",
        f"8.500 (0.71) [2/5] {MINUS}",
    ]
    assert table.iloc[1:].to_numpy().tolist() == [
        ["", "1/0/0", "0/1/0", "0/0/1"],
        ["2.00", "1.00", "3.00", "4.00"],
    ]
    assert "**1.500 (0.79) +**" in study.to_markdown(table)
    assert r"\textbf{1.500 (0.79) +} & 5.600 (3.2) = & 8.500 (0.71) {[}2/5] $-$" in study.to_latex(
        table
    )
    medians = study.table(centre="median", against="b", digits=2).loc["p"].tolist()
    assert medians == [f"5.0 (2.0) {MINUS}", "1.5 (1.0)", "6.0 (4.0) =", f"n/a [2/5] {MINUS}"]
    assert study.summary()["feasible"].tolist() == [1, 1, 1, 0.4]


def test_tiny_values_keep_their_spread():
    assert finals(a=[1e-200, 3e-200]).table().loc["p", "a"] == "2.000e-200 (1.4e-200)"


@pytest.mark.parametrize("seed", range(5))
def test_marks_and_signed_ranks_agree_with_scipy(seed):
    draws = np.random.default_rng(seed).integers(9, size=(12, 2, 9)) + np.array([[0], [2]])
    study = made_up({(f"p{p}", "ab"[a]): draws[p, a, :, None] for p in range(12) for a in (0, 1)})
    for cell, (a, b) in zip(study.table()["b"], draws, strict=False):
        test = stats.mannwhitneyu(a, b)
        assert cell[-1] == (
            "=" if test.pvalue >= 0.05 else "+" if test.statistic > 81 / 2 else MINUS
        )
    leads, (row,) = np.diff(np.median(draws, axis=2))[:, 0], study.signed_ranks().itertuples()
    assert row.p_value == pytest.approx(stats.wilcoxon(leads, zero_method="zsplit").pvalue)
    assert (
        row.r_plus == stats.wilcoxon(leads, zero_method="zsplit", alternative="greater").statistic
    )
    assert row.r_plus + row.r_minus == 12 * 13 / 2


def test_success_expected_running_time_and_the_ecdf():
    study = made_up({("p", "a"): [[5, 1, 0], [0, 0, 0], [None, 4, 2]], ("p", "b"): [[9, 9, 9]] * 3})
    rows = study.success().iloc[:, 3:].to_numpy().tolist()
    assert rows == [[2 / 3, (30 + 10 + 30) / 2], [0, np.inf]]
    assert study.success({"p": 4}, "best")["ert"][0] == (20 + 10 + 20) / 3
    assert study.ecdf(target=[4, 0])["a"].to_dict() == {10: 2 / 6, 20: 4 / 6, 30: 5 / 6}
    with pytest.raises(ValueError, match="no usual target"):
        study.success(metric="best")


@pytest.fixture(scope="module")
def fronts():
    return compare({ODD: get_problem("zdt1", n_var=4)}, {ODD: SSA(), "WOA": WOA()}, 300, 3)


def test_indicators_of_pymoo_and_of_ones_own():
    problem = get_problem("zdt1", n_var=4)
    study = compare(problem, [SSA(), WOA()], 300, 2)
    (X, F), true = study.result("ZDT1", "SSA", 0), problem.pareto_front()
    expected = {
        "gd": (GD, GD(true)(F)),
        "hv": (HV, HV(ref_point=np.array([1.1, 1.1]))(F)),
        "spacing": (SpacingIndicator(), SpacingIndicator()(F)),
        "own": (lambda F, front, X: len(front) + X.sum() + F.min(), len(true) + X.sum() + F.min()),
    }
    for name, (indicator, value) in expected.items():
        study.add_indicator(name, indicator)
        assert study.values("ZDT1", name).loc[0, "SSA"] == pytest.approx(value)
    assert study.ranks("hv").equals(study.ranks()) and study.history["gd"].notna().all()
    with pytest.raises(TypeError, match="one number"):
        study.add_indicator("bad", lambda F: F)
    assert "bad" not in study.history


def test_rule_sets_agree_with_a_plain_count(tmp_path):
    baskets = plain.random_baskets(4)
    study = compare(problem := ARMProblem(baskets), SSA(), 300, 1, folder=tmp_path)
    rules = problem.rules(study.result("ARMProblem", "SSA", 0)[0])
    itemsets = [left | right for left, right in rules[["antecedents", "consequents"]].to_numpy()]
    assert Study.load(tmp_path).rule_sets().iloc[0, 2:].to_dict() == pytest.approx(
        {
            "rules": len(rules),
            **rules[["support", "confidence", "lift"]].mean(),
            "length": np.mean(list(map(len, itemsets))),
            "covered": np.mean([any(one <= set(row) for one in itemsets) for row in baskets]),
        }
    )


def test_attainment_figures_show_who_attains_what():
    values = {("p", "a"): [[[1, 3]], [[2, 2]], [[3, 3]]], ("p", "b"): [[[3, 1]], [[3, 1]], [None]]}
    study = made_up(values, n_obj=2)
    median = plots.plot_attainment(study).axes[0].lines[0].get_xydata()
    assert [2, 3] in median.tolist() and median.min(axis=0).tolist() == [2, 3]
    left, right, _ = plots.plot_attainment_difference(study, "a", "b").axes

    def shade(axes, point):
        boxes = zip(axes.collections[0].get_paths(), axes.collections[0].get_array(), strict=True)
        return sum(lead for box, lead in boxes if box.contains_point(point))

    assert shade(left, (2.5, 2.5)) == pytest.approx(1 / 3) and shade(right, (2.5, 2.5)) == 0
    assert shade(right, (3.05, 1.5)) == pytest.approx(2 / 3)
    plt.close("all")


def compile_latex(folder):
    if not shutil.which("pdflatex") and not os.environ.get("CI"):
        pytest.skip("needs pdflatex")
    line = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "preview"]
    done = subprocess.run(line, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout[-2000:]


def test_a_section_compiles_whatever_the_names(fronts, tmp_path):
    plots.save_results({ODD: fronts}, tmp_path)
    assert len(list(tmp_path.glob("*.png"))) >= 4
    compile_latex(tmp_path)


def test_the_documented_script_writes_a_section(tmp_path, monkeypatch):
    """It runs as it stands, but on less."""
    text = (ROOT / "docs" / "results_section.py").read_text()
    assert len(text.splitlines()) <= 30
    for full, less in {
        "3000, 11": "90, 2",
        "range(1, 11)": "(1, 7)",
        "n_jobs=-1": "n_jobs=1",
    }.items():
        text = text.replace(full, less)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "script.py").write_text(text)
    runpy.run_path("script.py")
    written = (tmp_path / "paper" / "results.md").read_text("utf-8")
    assert all(word in written for word in ("mean rank", "signed-rank", "covered", "attainment"))
    compile_latex(tmp_path / "paper")


def test_ioh_problems_go_straight_in_and_the_export_is_read_by_iohinspector(fronts, tmp_path):
    import iohinspector

    posed = [ioh.get_problem(1, instance, 3) for instance in (1, 2)]
    posed.append(problems.get_problem("cec2022-2"))
    study = compare(posed, [InvariantSSA(), SSA()], 300, 2, n_jobs=2)
    assert study.runs["gap"].ge(0).all() and study.runs["gap"][:2].tolist() == [0, 0]
    X, F = study.result(study.problems[1], "SSA", 0)
    assert posed[1](X[0]) == F[0, 0]
    for own, metric, name in ((study, "gap", "one"), (fronts, "hypervolume", "several")):
        own.to_ioh(tmp_path / name)
        manager = iohinspector.DataManager()
        manager.add_folder(str(tmp_path / name))
        read = pd.DataFrame(manager.load(False, True).to_dicts()).groupby("data_id").last()
        for column in ("raw_y", "best_y"):
            found = sorted(zip(read["algorithm_name"], read[column], strict=True))
            assert found == sorted(zip(own.runs["algorithm"], own.runs[metric], strict=True))
        assert (read["evaluations"] == 300).all()
    with pytest.raises(FileExistsError):
        study.to_ioh(tmp_path / "one")


def test_an_ioh_problem_on_bits_is_maximised():
    study = compare(ioh.get_problem(1, 1, 8, ioh.ProblemClass.PBO), BinaryPSO(), 1500, 3)
    assert study.runs["best"].median() == -8 and study.runs["gap"].median() == 0


def test_a_table_owns_up_to_infeasible_runs_and_to_too_few():
    table = made_up({("p", "a"): [[[0, 0]], [None]], ("p", "b"): [[[0, 0]]] * 2}, n_obj=2).table()
    assert table.loc["p", "a"].endswith("[1/2]") and "few runs" in table.attrs["caption"]


def test_the_convergence_line_is_the_median():
    (line,) = plots.plot_convergence(finals(a=[1, 2, 4, None])).axes[0].lines
    assert line.get_ydata().tolist() == [3]
