"""The proven front of an `ARMProblem`."""

import warnings

import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.rules.optimize.problem import ARMProblem
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.building import rule_table


class UnprovenFrontWarning(UserWarning):
    """`exact_front` stopped before its proof was complete."""


def exact_front(
    problem: ARMProblem,
    *,
    max_work: float | None = 120.0,
    time_limit: float | None = None,
    progress: bool | None = None,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The Pareto front under the problem's constraints, with the shortest rule for each point.

    If a limit or Ctrl-C ends the proof, the best rules found are returned with an
    `UnprovenFrontWarning`. Either way `.attrs["proven"]` tells which.

    Parameters
    ----------
    max_work
        A limit on counted work, in units of about a second of one core. Unlike a time limit, it
        gives the same rules on every machine. None lifts it.
    time_limit
        Seconds.
    progress
        Whether to show progress; by default, if standard error is a terminal.
    n_jobs
        Threads; by default the problem's. The rules do not depend on it.

    Examples
    --------
    >>> front = exact_front(ARMProblem([["tea", "jam"], ["tea", "jam"], ["tea"]]))
    >>> len(front), front.attrs["proven"]
    (1, True)
    """
    if not isinstance(problem, ARMProblem):
        raise TypeError(f"exact_front takes an ARMProblem, got {type(problem).__name__}")
    for name, limit in (("max_work", max_work), ("time_limit", time_limit)):
        if limit is not None:
            _checks.number(name, limit, 0, above=True)
    front = Front(problem.space)
    outcome = solve(
        front,
        max_work=max_work,
        time_limit=time_limit,
        progress=progress,
        n_jobs=problem.n_jobs if n_jobs is None else n_jobs,
    )
    if not outcome.proven:
        warnings.warn(outcome.summary, UnprovenFrontWarning, stacklevel=2)
    table = rule_table(problem.space, front.best())
    table.attrs.update(proven=outcome.proven, summary=outcome.summary)
    return table
