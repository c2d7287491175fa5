"""The docs are true: their examples run, and the code is laid out as docs/design.md says."""

import ast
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
from collections import Counter

import matplotlib.pyplot as plt
import pytest
from click.testing import CliRunner
from sklearn.datasets import load_iris

import pymoo_sparrow
from pymoo_sparrow.cli import main
from pymoo_sparrow.rules.model.measures import ALIASES, MEASURES
from tests.conftest import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PACKAGE = ROOT / "pymoo_sparrow"
# A folder imports only from those before it. `data` and `rules` stand for their own modules.
FOLDERS = [
    *("options", "algorithms", "data"),
    *("data/files", "data/shapes", "data/columns", "data/items", "data/counting", "data/editing"),
    *("rules/model", "rules/testing", "rules/solvers", "rules/findings"),
    *("rules/table", "rules/contrasts", "rules/classifying", "rules/optimize"),
    *("rules", "study", "plots", "cli"),
]
STRANGERS = {"data": {"algorithms"}, "study": {"data", "rules"}}


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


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
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / (file or page.name)
        assert target.exists()
        assert not anchor or anchor in anchors_of(target), f"{target.name} has no #{anchor}"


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


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path.name} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def folder_of(parts):
    return next((name for name in ("/".join(parts[:2]), parts[0]) if name in FOLDERS), None)


def test_imports_run_one_way():
    wrong = []
    for path in PACKAGE.glob("*/**/*.py"):
        parts = path.relative_to(PACKAGE).parts
        own, strangers = folder_of(parts), STRANGERS.get(parts[0], ())
        for name in imports_of(path):
            package, *inside = name.split(".")
            if package == "pymoo_sparrow" and inside and not inside[0].startswith("_"):
                used = folder_of(inside)
                if used not in FOLDERS[: FOLDERS.index(own) + 1] or inside[0] in strangers:
                    wrong.append((parts, name))
            elif package == "pymoo" and parts[0] == "data":
                wrong.append((parts, name))
    assert wrong == []


def test_the_design_page_lists_the_folders_in_that_order_and_names_real_files():
    page = (ROOT / "docs" / "design.md").read_text("utf-8")
    listed = re.findall(r"^\| `([a-z/]+)` \|.*\| `(\S+\.py)` \|$", page, re.MULTILINE)
    assert [folder for folder, _ in listed] == [name for name in FOLDERS if name != "data"]
    assert all((PACKAGE / folder / start).exists() for folder, start in listed)
    for parent in ("", "data/", "rules/"):
        found = {parent + path.parent.name for path in PACKAGE.glob(f"{parent}*/__init__.py")}
        assert found <= set(FOLDERS)
    named = re.findall(r"`([\w/]+\.py)`", page)
    assert [
        name for name in named if not (any(PACKAGE.rglob(name)) or (ROOT / name).exists())
    ] == []


def test_no_folder_has_more_than_about_twelve_modules():
    modules = [*PACKAGE.rglob("*.py"), *(ROOT / "tests").rglob("*.py")]
    sizes = Counter(path.parent for path in modules if not path.name.startswith("__"))
    assert {folder: size for folder, size in sizes.items() if size > 13} == {}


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
        "p.save_report(pandas.DataFrame(columns=['antecedents', 'consequents']), 'r.html')"
    )
    subprocess.run(
        [sys.executable, "-c", code],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": "site"},
        check=True,
    )
    assert "There are no rules." in (tmp_path / "r.html").read_text()
    first_run = subprocess.run(
        [sys.executable, "-m", "pymoo_sparrow", "mine"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": "site"},
        capture_output=True,
        text=True,
    )
    assert "setosa" in first_run.stdout and "Compiling" not in first_run.stderr


def test_the_papers_reproduction_in_quick_mode(shared, tmp_path):
    line = ["-m", "experiments.paper", "--quick", "--data", shared, "--out", tmp_path]
    subprocess.run([sys.executable, *line], cwd=ROOT, check=True, capture_output=True)
    report = (tmp_path / "paper" / "report.md").read_text("utf-8")
    assert all(f"## Table {number}" in report for number in (3, 5, 6, 7)) and "Ablation" in report
    assert len(list((tmp_path / "paper").glob("figure-*.png"))) == 13
