"""The examples in the docs and docstrings run; so do the wheel and the paper's quick mode."""

import doctest
import importlib
import os
import pkgutil
import re
import runpy
import shlex
import subprocess
import sys
import zipfile

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_iris

import pymoo_sparrow
from pymoo_sparrow.cli import main
from pymoo_sparrow.rules.model.measures import ALIASES, MEASURES
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    load_iris(as_frame=True).frame.to_csv("table.csv", index=False)
    (tmp_path / "baskets.csv").write_text("tea,jam\n" * 30 + "tea\n" * 9 + "bun\n" * 50)
    text, names = page.read_text("utf-8"), {"__name__": "example"}
    for language, code in re.findall(r"```(python|console)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            exec(code, names)
        for line in re.findall(r"^\$ pymoo-sparrow (.*)", code, re.MULTILINE):
            result = CliRunner().invoke(main, shlex.split(line, comments=True))
            assert result.exit_code == 0, result.stderr
    plt.close("all")
    assert all((page.parent / link).exists() for link in re.findall(r"\]\((?!http)([^)#]+)", text))


def test_docstring_examples():
    found = pkgutil.walk_packages(pymoo_sparrow.__path__, "pymoo_sparrow.")
    modules = [importlib.import_module(one.name) for one in found if "__main__" not in one.name]
    results = [doctest.testmod(module) for module in modules]
    assert sum(result.attempted for result in results) > 30
    assert sum(result.failed for result in results) == 0


def test_the_reference_is_up_to_date():
    script = runpy.run_path(str(ROOT / "docs" / "make_reference.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["reference"](), "run `python docs/make_reference.py`"
    assert [name for name in pymoo_sparrow.__all__ if f"\n### {name}\n" not in page] == []


def test_every_measure_is_documented():
    page = (ROOT / "docs" / "measures.md").read_text("utf-8")
    assert [name for name in [*MEASURES, *ALIASES] if f"`{name}`" not in page] == []


def test_imports_run_one_way():
    allowed = {
        "options": set(),
        "algorithms": set(),
        "data": set(),
        "rules": {"data", "algorithms"},
        "study": {"algorithms"},
    }
    allowed["plots"] = {"rules", "data", "algorithms", "study"}
    for layer, below in allowed.items():
        source = "".join(
            path.read_text("utf-8") for path in (ROOT / "pymoo_sparrow" / layer).rglob("*.py")
        )
        assert set(
            re.findall(r"^ *from pymoo_sparrow\.([a-z]\w*)", source, re.MULTILINE)
        ) <= below | {layer, "options"}
        assert layer != "data" or "from pymoo." not in source


def test_the_wheel_holds_only_the_package_and_works_outside_the_checkout(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0].split("-")[0] for name in wheel.namelist()} == {"pymoo_sparrow"}
        wheel.extractall(tmp_path / "site")
    code = (
        "import pandas, pymoo_sparrow.plots as p; assert 'site' in p.__file__\n"
        "p.save_report(pandas.DataFrame(columns=['antecedents']), 'r.html')"
    )
    subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": "site"},
        check=True,
    )
    assert "drawFront" in (tmp_path / "r.html").read_text()


def test_the_papers_reproduction_in_quick_mode(shared, tmp_path):
    line = ["-m", "experiments.paper", "--quick", "--data", shared, "--out", tmp_path]
    subprocess.run([sys.executable, *line], cwd=ROOT, check=True, capture_output=True)
    report = (tmp_path / "paper" / "report.md").read_text("utf-8")
    assert all(f"## Table {number}" in report for number in (3, 5, 6, 7)) and "Ablation" in report
    assert len(list((tmp_path / "paper").glob("figure-*.png"))) == 13
