"""Options are listed, described and checked, and named as the caller spells them."""

import inspect
import re

import click
import pandas as pd
import pytest
from click.testing import CliRunner
from pymoo.core.algorithm import Algorithm

import pymoo_sparrow
from pymoo_sparrow import (
    ARMProblem,
    Transactions,
    exact_front,
    mine_rules,
    plots,
    recommend,
    save_rules,
    score_rules,
)
from pymoo_sparrow.cli import main
from pymoo_sparrow.options.data import Itemising, Reading, Weighting
from pymoo_sparrow.options.rules import Answer, Applying, Constraints, Effort
from pymoo_sparrow.rules.findings import finding
from pymoo_sparrow.rules.solvers import solve
from tests.samples import linked_table

PUBLIC = {
    name: public
    for name in pymoo_sparrow.__all__
    if not hasattr(public := getattr(pymoo_sparrow, name), "with_traceback") and name != "Sanitised"
}
ALGORITHMS = {k: v for k, v in PUBLIC.items() if isinstance(v, type) and issubclass(v, Algorithm)}
GROUPS = Reading, Itemising, Weighting, Constraints, Answer, Effort, Applying
CHECKED = {name for group in GROUPS for name, one in group.declared() if one.values.check}
CHECKED -= {"encoding", "unit"}  # any text will do, until the data is read
BASKETS = [["tea", "jam"]] * 30 + [["tea"]] * 10 + [["bun"]] * 50
RULES = pd.DataFrame({"antecedents": [{"jam"}], "consequents": [{"tea"}], "confidence": [1.0]})
ARGUMENTS = {
    Transactions: lambda: [BASKETS],
    mine_rules: lambda: [BASKETS],
    ARMProblem: lambda: [BASKETS],
    exact_front: lambda: [ARMProblem(BASKETS)],
    score_rules: lambda: [RULES, BASKETS],
    recommend: lambda: [RULES, BASKETS],
}
COMMANDS = {"mine": mine_rules, "score": score_rules, "recommend": recommend, "compare": ARMProblem}


def keywords(public):
    parameters = inspect.signature(public).parameters.values()
    return [one.name for one in parameters if one.kind is one.KEYWORD_ONLY]


def name_of(public):
    return public.__name__


@pytest.mark.parametrize(
    "public", [*PUBLIC.values(), *(getattr(plots, name) for name in plots.__all__)], ids=name_of
)
def test_no_signature_hides_its_options(public):
    parameters = inspect.signature(public).parameters.values()
    hidden = [one.name for one in parameters if one.kind in (one.VAR_KEYWORD, one.VAR_POSITIONAL)]
    assert hidden == ["kwargs"] * (public in ALGORITHMS.values())


# Only `compare` and `Study.load` make a Study.
@pytest.mark.parametrize("name", sorted(PUBLIC.keys() - {"Study"}))
def test_the_docstring_describes_just_the_signatures_parameters(name):
    text = inspect.getdoc(PUBLIC[name])
    section = text.partition("Parameters\n----------\n")[2].partition("\n\n")[0]
    entries = re.findall(r"^(\S.*)\n    \S", section, re.MULTILINE)
    described = [word for entry in entries for word in entry.lstrip("*").split(", ")]
    parameters = inspect.signature(PUBLIC[name]).parameters.keys() - {"kwargs"}
    assert sorted(word for word in described if word != "kwargs") == sorted(parameters)
    assert "{options}" not in text


@pytest.mark.parametrize("name", ALGORITHMS)
def test_an_algorithm_passes_on_only_pymoos_keywords(name):
    assert ALGORITHMS[name](save_history=True).save_history
    with pytest.raises(TypeError, match=r"'popsize'\. Did you mean 'pop_size'"):
        ALGORITHMS[name](popsize=5)


@pytest.mark.parametrize("public", ARGUMENTS, ids=name_of)
def test_a_bad_value_or_a_misspelling_names_the_keyword(public):
    arguments = ARGUMENTS[public]()
    assert CHECKED.intersection(keywords(public))
    for name in keywords(public):
        with pytest.raises(TypeError, match=f"unknown keyword '{name}_'. Did you mean '{name}'"):
            public(*arguments, **{f"{name}_": 1})
        if name in CHECKED:
            with pytest.raises((TypeError, ValueError), match=f"^{name} must be .*, got 'bad'"):
                public(*arguments, **{name: "bad"})


def test_an_encoding_must_be_text():
    with pytest.raises(TypeError, match="encoding must be text, got 8"):
        mine_rules(BASKETS, encoding=8)


def test_a_unit_cannot_be_a_column_of_baskets():
    with pytest.raises(ValueError, match="unit= names a column, but the data is baskets"):
        mine_rules(BASKETS, unit="who")


def flags(command):
    return {one.name: one for one in main.commands[command].params if isinstance(one, click.Option)}


@pytest.mark.parametrize("command", COMMANDS)
def test_each_keyword_is_a_flag_of_the_same_name_and_help(command):
    described = " ".join(inspect.getdoc(COMMANDS[command]).split())
    own = {"repair", "encoding", "n_jobs"} if command == "compare" else set()
    for name in set(keywords(COMMANDS[command])) - own:
        flag = flags(command)[name]
        spelled = name.removesuffix("s") if name in ("objectives", "measures") else name
        assert f"--{spelled.replace('_', '-')}" in flag.opts
        assert f"{name} {re.sub(r' (Repeatable.|.default: .*)$', '', flag.help)}" in described


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "b.csv").write_text("\n".join(map(",".join, BASKETS)))
    save_rules(RULES, "r.json")
    return lambda *words: CliRunner().invoke(main, words, catch_exceptions=False)


@pytest.mark.parametrize("command", COMMANDS)
def test_a_bad_value_names_the_flag(run, command):
    files = ["r.json", "b.csv"] if command in ("score", "recommend") else ["b.csv"]
    checked = [one for name, one in flags(command).items() if name in CHECKED and not one.is_flag]
    assert checked
    for flag in (max(one.opts, key=len) for one in checked):
        result = run(command, *files, flag, "0" if flag == "--n-jobs" else "-7")
        assert result.exit_code and re.search(f"Error: ({flag} must|.* '{flag}')", result.stderr)


@pytest.mark.filterwarnings("ignore::pymoo_sparrow.NoRulesWarning")
@pytest.mark.parametrize(
    ("options", "in_python", "on_the_command_line"),
    [
        ({"half_life": 3}, "half_life= needs time=", "--half-life needs --time"),
        ({"shape": "table", "id": "x"}, "not shape='table'", "not --shape table"),
        ({"not_antecedents": "w"}, "not_antecedents: the data", "--not-antecedents: the data"),
        ({"measures": "utility"}, "need utility=", "need --utility"),
        ({"min_count": 999}, "with min_count=1", "with --min-count 1"),
        ({"alpha": 1e-200}, "with alpha=None", "with --alpha none"),
        ({"max_rules": 1}, "max_rules= sets", "--max-rules sets"),
    ],
)
def test_errors_and_notes_use_the_callers_spelling(run, options, in_python, on_the_command_line):
    linked_table(0).to_csv("t.csv", index=False)
    options = {**options, "max_work": 0.02}
    words = [word for k, v in options.items() for word in (flags("mine")[k].opts[0], str(v))]
    told = run("mine", "t.csv", *words).stderr
    assert on_the_command_line in told and in_python not in told
    try:
        told = mine_rules("t.csv", **options).attrs["summary"]
    except ValueError as error:
        told = str(error)
    assert in_python in told and "--" not in told


@pytest.mark.parametrize("text", ["max_len=None", "max_len", "alpha=0.05", "shape='table'", "id="])
def test_users_text_that_looks_like_an_option_is_never_rewritten(run, text):
    table = pd.DataFrame({text: 1, "a": [text, "y"] * 30, "b": ["p", "q"] * 30})
    table.to_csv("t.csv", index=False)
    result = run("mine", "t.csv")
    assert f"Left out as constant: {text}." in result.stderr and f"a={text}" in result.stdout
    assert f"no column or item {text!r}" in run("mine", "b.csv", "--target", text).stderr


@pytest.fixture
def budgets(monkeypatch):
    """The work that each search was allowed."""
    real, allowed = solve.work_allowed, []

    def noted(*arguments, **keywords):
        allowed.append(real(*arguments, **keywords))
        return allowed[-1]

    for module in (solve, finding):
        monkeypatch.setattr(module, "work_allowed", noted)
    return allowed


def test_a_budget_of_none_is_no_limit_everywhere(run, budgets):
    X = linked_table(0, 40)
    for search in (
        lambda: len(mine_rules(BASKETS, max_work=None)),
        lambda: mine_rules(BASKETS, select="front", max_work=None).attrs["proven"],
        lambda: len(mine_rules(X, max_work=None, max_len=2, alpha=None)),
        lambda: exact_front(ARMProblem(BASKETS), max_work=None).attrs["proven"],
        lambda: "proven:" in run("mine", "b.csv", "--front", "--max-work", "none").stderr,
    ):
        budgets.clear()
        assert search() and set(budgets) == {float("inf")}


def test_the_usual_budget_is_auto_and_finite(run, budgets):
    mine_rules(BASKETS)
    mine_rules(BASKETS, max_work="auto")
    run("mine", "b.csv")
    run("mine", "b.csv", "--max-work", "auto")
    mine_rules(BASKETS, select="front")
    assert budgets == [20 * solve.WORK_UNIT] * 5
