"""The command, as users run it."""

import fcntl
import inspect
import json
import os
import pty
import re
import select
import signal
import struct
import subprocess
import sys
import termios

import numpy as np
import pytest
from click.testing import CliRunner

from pymoo_sparrow import __version__, load_rules, mine_rules
from pymoo_sparrow.cli import main
from tests.samples import linked_table

COMMAND = [sys.executable, "-m", "pymoo_sparrow"]
BASKETS = "tea,jam\n" * 30 + "tea\n" * 9 + "bun\n" * 50


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "baskets.csv").write_text(BASKETS)
    return lambda line, **more: CliRunner().invoke(main, line, catch_exceptions=False, **more)


def test_without_a_file_the_sample_is_mined(run):
    result = run("mine -o rules.csv")
    assert result.exit_code == 0 and "species=setosa" in result.stdout
    assert len(load_rules("rules.csv")) == len(result.stdout.splitlines()) - 1


def test_results_go_to_standard_output_and_messages_to_standard_error(run):
    result = run("mine - --format json", input=BASKETS)
    assert json.loads(result.stdout)["rules"][0]["antecedents"] == ["jam"]
    assert "89 baskets, 3 items." in result.stderr and "findings" in result.stderr


def test_the_command_gives_the_librarys_rules(run):
    linked_table(0).to_csv("table.csv", index=False)
    run("mine table.csv -t kind --alpha none --max-len 2 --numeric fuzzy --measure phi -o r.json")
    expected = mine_rules(
        "table.csv", target="kind", alpha=None, max_len=2, numeric="fuzzy", measures="phi"
    )
    assert load_rules("r.json").equals(expected)


def test_every_option_of_mine_rules_is_a_flag():
    options = set(inspect.signature(mine_rules).parameters) - {"data"}
    assert options <= {parameter.name for parameter in main.commands["mine"].params}


def test_kinds_of_rule(run, tmp_path):
    (tmp_path / "prices.csv").write_text("item,price\ntea,2\njam,3\nbun,1\n")
    assert "150" in run("mine baskets.csv --prices prices.csv").stdout
    assert "not bun" in run("mine baskets.csv --negate bun").stdout
    assert "not tea" in run("mine baskets.csv --negative").stdout


def test_mine_then_score_and_recommend(run, tmp_path):
    assert (
        run("mine baskets.csv -o r.json -o r.xlsx -o r.html -o r.png --plot graph").exit_code == 0
    )
    assert (tmp_path / "r.png").read_bytes().startswith(b"\x89PNG")
    (tmp_path / "new.csv").write_text("jam,tea\njam\nbun\n")
    assert "50.0%" in run("score r.json new.csv").stdout
    assert run("recommend r.xlsx new.csv --format csv").stdout.splitlines()[1].startswith("1,1,tea")
    assert "tea" in run("recommend r.json -b jam").stdout


def test_compare(run, tmp_path):
    result = run(
        "compare baskets.csv -a awssa -a NSGA2 --seeds 3 --evaluations 90 -o t.tex -o t.png"
    )
    assert "AWSSA" in result.stdout and "Friedman" in result.stderr
    assert (tmp_path / "t.tex").read_text().startswith(r"\begin{tabular}")


def test_compare_takes_names_of_problems_and_by_default_makes_the_papers_comparison(run, tmp_path):
    names = "zdt1 dtlz2:n_var=6,n_obj=4 bbob3:n_var=2"
    result = run(f"compare {names} -a ssa -a woa --seeds 2 --evaluations 60 -o t.md")
    assert "bbob3:n_var=2" in result.stdout and "**" in (tmp_path / "t.md").read_text("utf-8")
    lines = run("compare --seeds 2 --evaluations 60").stdout.splitlines()[1:]
    assert {line.split()[0] for line in lines} == {"AWSSA", "SSA", "ParetoPSO", "WOA", "SMA"}
    assert "neither a file nor a problem" in run("compare baskets.cvs").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("mine nothing.csv", "does not exist"),
        ("mine baskets.csv --max-len 1", "--max-len must be a whole number of at least 2"),
        ("mine baskets.csv --alfa 1", "No such option"),
        ("mine baskets.csv --front --select findings", "give only one of --select, --front"),
        ("mine baskets.csv --select findings --fronts 2", "only for a front"),
        ("mine baskets.csv -t tee", "Did you mean 'tea'"),
        ("mine baskets.csv -o ./baskets.csv", "is the input"),
        ("mine baskets.csv -o no/r.csv", "does not exist"),
        ("mine baskets.csv -o r.doc", "must end in"),
        ("mine latin.csv", "--encoding cp1252"),
        ("score baskets.csv baskets.csv", "cannot be read as a rule file"),
    ],
)
def test_errors_are_one_line(run, tmp_path, line, message):
    (tmp_path / "latin.csv").write_bytes("thé,café\n".encode("cp1252"))
    result = run(line)
    assert result.exit_code != 0 and result.stdout == ""
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert (tmp_path / "baskets.csv").read_text() == BASKETS


def test_help_and_version_load_nothing_heavy(run):
    assert __version__ in run("--version").stdout
    assert all("Examples:" in run(f"{name} --help").stdout for name in ["", *main.commands])
    code = "import sys, pymoo_sparrow.cli; print({'numpy', 'pandas', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b"set()"


def on_a_terminal(arguments, interrupt_at=None):
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 60, 0, 0))
    environment = {k: v for k, v in os.environ.items() if k not in ("COLUMNS", "LINES")} | {
        "TERM": "xterm"
    }
    process = subprocess.Popen(
        [*COMMAND, *arguments],
        stdin=theirs,
        stdout=theirs,
        stderr=theirs,
        env=environment,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    shown = b""
    while process.poll() is None or select.select([ours], [], [], 0)[0]:
        if select.select([ours], [], [], 0.05)[0]:
            shown += os.read(ours, 65536)
        if interrupt_at and re.search(interrupt_at, shown):
            process.send_signal(signal.SIGINT)
            interrupt_at = None
    os.close(ours), os.close(theirs)
    return shown.decode()


def test_the_table_fits_the_window_and_obeys_no_markup(tmp_path):
    (tmp_path / "b.csv").write_text(f"[red]a[/red],\x1b[2J{'long ' * 20}\n" * 30 + "c\n" * 30)
    shown = on_a_terminal(["mine", str(tmp_path / "b.csv")])
    assert "\x1b[2J" not in shown and "[red]a" in shown
    lines = re.sub(r"\x1b\[\d*m", "", shown).splitlines()
    assert max(len(line) for line in lines if "long" in line and "common" not in line) <= 60


def test_long_work_shows_progress_and_ctrl_c_prints_what_was_found(tmp_path):
    held = np.random.default_rng(0).random((3000, 300)) < 0.4
    held[:, 1] = held[:, 0]
    (tmp_path / "b.dat").write_text("\n".join(" ".join(map(str, np.flatnonzero(r))) for r in held))
    shown = on_a_terminal(["mine", str(tmp_path / "b.dat"), "--front"], rb"proving: 1 found")
    assert "before Ctrl-C" in shown and "100%" in shown


def test_findings_are_the_default_and_front_asks_for_the_front(run):
    linked_table(0).to_csv("table.csv", index=False)
    assert "These are findings" in run("mine table.csv --bins 3 -o findings.json").stderr
    assert "findings" not in run("mine table.csv --bins 3 --front -o front.json").stderr
    for name in ("findings", "front"):
        assert load_rules(f"{name}.json").equals(mine_rules("table.csv", bins=3, select=name))
    assert "which --fronts calls for" in run("mine baskets.csv --fronts 2").stderr


def test_unit_names_the_column_that_rows_repeat(run, tmp_path):
    rows = [f"{k},{'pq'[k % 2]},{'rs'[k % 2 ^ (k < 6)]}\n" for k in range(20)] * 30
    (tmp_path / "named.csv").write_text("who,a,b\n" + "".join(rows))
    (tmp_path / "guessed.csv").write_text("customer_id,a,b\n" + "".join(rows))
    for line in ("mine named.csv --unit who", "mine guessed.csv"):
        result = run(line)
        assert "Rows repeat by" in result.stderr and "No rules" in result.stderr
    assert "--unit none" in result.stderr
    assert "a=" in run("mine guessed.csv --unit none --ignore customer_id").stdout


def test_a_terminal_shows_the_top_rules_and_a_pipe_gets_them_all(run, tmp_path):
    (tmp_path / "b.csv").write_text("".join(f"left{k},right{k}\n" * 20 for k in range(25)))
    line = ["mine", "b.csv", "--shape", "baskets"]
    top = on_a_terminal([*line, "-o", "r.json"])
    assert (
        len(re.findall(r"left\d+.*right", top)) == 20
        and "And 5 more" in top
        and len(load_rules("r.json")) == 25
    )
    for whole in (on_a_terminal([*line, "--all"]), run(line).stdout):
        assert len(re.findall(r"left\d+.*right", whole)) == 25 and "5 more" not in whole


@pytest.mark.parametrize("form", ["csv", "json", "table"])
def test_no_format_passes_a_control_character_to_the_terminal(run, tmp_path, form):
    (tmp_path / "b.csv").write_text(BASKETS.replace("jam", "j\x7f\x9b\u202em"), "utf-8")
    result = run(f"mine b.csv --format {form}")
    assert "u202em" in result.stdout and set("\x7f\x9b\u202e").isdisjoint(result.output)
