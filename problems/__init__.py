"""The benchmark catalogue. It lives in the checkout and is not installed."""

from pathlib import Path
from typing import Any

from pymoo.core.problem import Problem

from problems.datasets import UCI_IDS, load_table
from problems.functions import FUNCTIONS, BenchmarkFunction
from pymoo_sparrow import ARMProblem, _checks
from pymoo_sparrow.study.iohprofiler.problems import SUITE_NAME, IOHProblem

__all__ = ["FUNCTIONS", "UCI_IDS", "get_problem", "load_table"]


def get_problem(name: str, *, data_dir: str | Path | None = None, **options: Any) -> Problem:
    """The paper's function ("f1" to "f10") or rule problem ("iris", ...), or one from ioh.

    Those are "bbob1" to "bbob24" and "cec2022-1" to "cec2022-12". `options` go to
    `BenchmarkFunction` (`n_var`, `shifted`, `seed`), `ARMProblem` or `IOHProblem.named`.
    """
    if SUITE_NAME.fullmatch(str(name)):
        return IOHProblem.named(name, **options)
    key = _checks.choice("name", str(name).lower(), [*FUNCTIONS, *UCI_IDS])
    if key in FUNCTIONS:
        return BenchmarkFunction(key, **options)
    return ARMProblem(load_table(key, data_dir), **options)
