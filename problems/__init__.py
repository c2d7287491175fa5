"""The benchmark catalogue. It lives in the checkout and is not installed."""

from pathlib import Path
from typing import Any

from pymoo.core.problem import Problem

from problems.datasets import UCI_IDS, load_table
from problems.functions import FUNCTIONS, BenchmarkFunction
from pymoo_sparrow import ARMProblem, _checks

__all__ = ["FUNCTIONS", "UCI_IDS", "get_problem", "load_table"]


def get_problem(name: str, *, data_dir: str | Path | None = None, **options: Any) -> Problem:
    """A test function ("f1" to "f10") or a rule problem ("iris", "wine", ...).

    `options` go to `BenchmarkFunction` (`n_var`, `shifted`, `seed`) or to `ARMProblem`.
    """
    key = _checks.choice("name", str(name).lower(), [*FUNCTIONS, *UCI_IDS])
    if key in FUNCTIONS:
        return BenchmarkFunction(key, **options)
    return ARMProblem(load_table(key, data_dir), **options)
