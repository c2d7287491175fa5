"""Threads, tall tables, and a real Dask cluster."""

import os
import signal
import subprocess
import sys

import dask.dataframe as dd
import joblib
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from pymoo.optimize import minimize

from pymoo_sparrow import (
    AWSSA,
    SSA,
    ARMProblem,
    RuleSSA,
    _threads,
    compare,
    exact_front,
    load_rules,
    mine_rules,
    score_rules,
)
from pymoo_sparrow.data.counting import sampling
from tests import plain
from tests.samples import linked_table

pytestmark = [pytest.mark.xdist_group("scale"), pytest.mark.filterwarnings("ignore:Sending large")]
RARE = frozenset({"site=far", "state=odd"})


def tall_table(n):
    table = linked_table(0, n).round(3)
    rng = np.random.default_rng(1)
    table["site"], table["state"] = rng.choice(["north", "south"], n), rng.choice(["on", "off"], n)
    table["when"] = pd.Timestamp("2020") + pd.to_timedelta(((table["y"] + 9) * 50).round(), "D")
    table.loc[rng.choice(n, 12, replace=False), ["site", "state"]] = ["far", "odd"]
    table.loc[::50, "x"] = np.nan
    return table


TABLE = tall_table(240_000)


def assert_counts_are_exact(rules, table):
    assert len(rules)
    pd.testing.assert_frame_equal(score_rules(rules, table), rules)


def test_threads_give_the_same_rules(monkeypatch):
    monkeypatch.setattr(_threads, "_WORTH_SHARING_SECONDS", 0)
    table, held = linked_table(0, 3000), np.random.default_rng(0).random((300, 40)) < 0.4
    results = []
    for n_jobs in (1, 3):
        problem = ARMProblem(table, n_jobs=n_jobs)
        runs = [
            minimize(problem, algorithm, ("n_gen", 15), seed=1)
            for algorithm in (AWSSA(), RuleSSA())
        ]
        tables = [problem.rules(res.X) for res in runs] + [exact_front(problem)]
        tables += [
            mine_rules(table, n_jobs=n_jobs),
            mine_rules(held, alpha=None, max_work=0.05, n_jobs=n_jobs),
        ]
        results.append(pd.concat(tables))
    pd.testing.assert_frame_equal(*results)


def test_a_tall_table_is_searched_in_a_sample_but_keeps_rare_rules_and_exact_counts(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_ROWS", 4000)
    monkeypatch.setattr(sampling, "TALL_ROWS", 10_000)
    for numeric in ("intervals", "bins"):
        rules = mine_rules(TABLE, numeric=numeric, max_work=1)
        assert "in a sample" in rules.attrs["summary"]
        assert [x | y for x, y in plain.pairs(rules)].count(RARE) == 1
        assert_counts_are_exact(rules, TABLE)
    shuffled = TABLE.apply(
        lambda column: np.random.default_rng(len(column.name) + ord(column.name[-1])).permutation(
            column
        )
    )
    with pytest.warns(UserWarning, match="No rules"):
        mine_rules(shuffled, max_work=0.5)


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with LocalCluster(**options) as cluster, Client(cluster) as connected:
        yield connected


def test_counts_on_a_cluster_equal_the_local_ones(client):
    rules = mine_rules(dd.from_pandas(TABLE, npartitions=5), max_work=1)
    assert "240,000 rows in 5 part(s)" in rules.attrs["notes"][-1]
    assert RARE in [x | y for x, y in plain.pairs(rules)]
    assert_counts_are_exact(rules, TABLE)
    small = dd.from_pandas(TABLE[:500], npartitions=3)
    pd.testing.assert_frame_equal(mine_rules(small), mine_rules(TABLE[:500]))
    with pytest.raises(ValueError, match="weights does not work on a Dask DataFrame"):
        mine_rules(dd.from_pandas(TABLE, npartitions=2), weights="z")


def test_one_hot_data_on_a_cluster(client):
    held = pd.DataFrame(np.random.default_rng(0).random((150_000, 8)) < 0.2).add_prefix("i")
    held["i1"] |= held["i0"]
    assert_counts_are_exact(mine_rules(dd.from_pandas(held, npartitions=3)), held)


@pytest.mark.parametrize("algorithm", [AWSSA(), RuleSSA()], ids=["AWSSA", "RuleSSA"])
def test_killing_a_worker_mid_run_loses_nothing(client, algorithm):
    def kill(running):
        if running.n_gen == 3:
            os.kill(next(iter(client.run(os.getpid).values())), signal.SIGKILL)

    client.wait_for_workers(2)
    problem = ARMProblem(dd.from_pandas(TABLE, npartitions=4))
    calm = minimize(problem, algorithm, ("n_gen", 6), seed=1)
    shaken = minimize(problem, algorithm, ("n_gen", 6), seed=1, callback=kill)
    np.testing.assert_array_equal(shaken.F, calm.F)
    assert_counts_are_exact(problem.rules(shaken.X), TABLE)


def test_compare_runs_on_a_cluster(client):
    given = ARMProblem(plain.random_baskets(4)), [SSA(), RuleSSA()], 300, 2
    with joblib.parallel_config("dask"):
        remote = compare(*given, n_jobs=-1)
    pd.testing.assert_frame_equal(
        *(study.runs.drop(columns="seconds") for study in (remote, compare(*given)))
    )


def test_the_command_takes_a_schedulers_address(client, tmp_path):
    TABLE.to_csv(tmp_path / "tall.csv", index=False)
    line = f"mine tall.csv --scheduler {client.scheduler.address} --max-work 0.5 -o rules.json"
    done = subprocess.run(
        [sys.executable, "-m", "pymoo_sparrow", *line.split()],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert "240,000 rows in 1 part(s)" in done.stderr
    assert_counts_are_exact(load_rules(tmp_path / "rules.json"), TABLE)


def test_a_large_csv_of_truth_values_is_one_hot_on_a_cluster(client, tmp_path):
    flags = pd.DataFrame(np.random.default_rng(0).random((600_000, 3)) < 0.3, columns=list("abc"))
    flags.assign(d=flags["a"] & flags["b"]).to_csv(tmp_path / "big.csv", index=False)
    line = f"mine big.csv --scheduler {client.scheduler.address} -o rules.json"
    subprocess.run([sys.executable, "-m", "pymoo_sparrow", *line.split()], cwd=tmp_path, check=True)
    assert plain.pairs(load_rules(tmp_path / "rules.json")) == plain.pairs(
        mine_rules(tmp_path / "big.csv")
    )
