"""Nothing that a user has is lost: not the data, and not an earlier result."""

import gzip
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from pymoo_sparrow import load_rules, mine_rules, plots, recommend, save_rules, score_rules
from pymoo_sparrow.cli import main
from pymoo_sparrow.rules.solvers.proof import Proof

BASKETS = "tea,jam\n" * 30 + "tea\n" * 9 + "bun\n" * 50


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("old.csv", "new.csv"):
        (tmp_path / name).write_text(BASKETS)
    return tmp_path


def assert_guarded(table, path):
    before = path.read_bytes()
    for save in (save_rules, plots.save_report):
        with pytest.raises(ValueError, match="is the input"):
            save(table, path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("mode", ["r", "rb"])
def test_rules_are_not_saved_over_the_open_file_that_they_came_from(data, mode):
    with open("old.csv", mode) as file:
        assert_guarded(mine_rules(file), data / "old.csv")
    (data / "packed.csv").write_bytes(gzip.compress(BASKETS.encode()))
    with gzip.open("packed.csv", mode) as file:
        assert_guarded(mine_rules(file), data / "packed.csv")


@pytest.mark.parametrize("apply", [score_rules, recommend])
def test_a_result_is_saved_over_neither_its_data_nor_its_rules_data(data, apply):
    table = apply(mine_rules("old.csv"), "new.csv")
    for name in ("old.csv", "new.csv"):
        assert_guarded(table, data / name)
    save_rules(table, "result.json")
    assert str(data) not in (data / "result.json").read_text()


def test_a_closed_pipe_for_both_streams_costs_no_file(data):
    read, write = os.pipe()
    os.close(read)
    line = [sys.executable, "-m", "pymoo_sparrow", "mine", "old.csv", "-o", "a.json", "-o", "b.csv"]
    subprocess.run(line, stdout=write, stderr=write)
    os.close(write)
    assert len(load_rules("a.json")) == len(load_rules("b.csv")) == 1


@pytest.mark.parametrize("flags", [[], ["--front"]])
def test_ctrl_c_before_any_rule_is_found_writes_nothing(data, monkeypatch, flags):
    def interrupted(self, work):
        raise KeyboardInterrupt

    monkeypatch.setattr(Proof, "round", interrupted)
    (data / "old.csv").write_text("tea,jam,egg\n" + BASKETS)
    (data / "rules.json").write_text("earlier")
    result = CliRunner().invoke(main, ["mine", "old.csv", "-o", "rules.json", *flags])
    assert result.exit_code == 130 and "Stopped." in result.stderr
    assert (data / "rules.json").read_text() == "earlier"
