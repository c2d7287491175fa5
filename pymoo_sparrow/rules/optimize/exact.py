"""The proven front of an `ARMProblem`."""

import warnings

import pandas as pd

from pymoo_sparrow.options.declaring import CALLER, takes
from pymoo_sparrow.options.rules import Effort
from pymoo_sparrow.rules.optimize.problem import ARMProblem
from pymoo_sparrow.rules.solvers.front import Front
from pymoo_sparrow.rules.solvers.solve import solve
from pymoo_sparrow.rules.table.building import front_table


class UnprovenFrontWarning(UserWarning):
    """`exact_front` stopped before its proof was complete."""


@takes(Effort)
def exact_front(
    problem: ARMProblem,
    *,
    max_work: float | str | None = 120.0,
    time_limit: float | None = Effort.time_limit,
    progress: bool | None = Effort.progress,
    n_jobs: int | None = None,
) -> pd.DataFrame:
    """The Pareto front under the problem's constraints, with the shortest rule for each point.

    If a limit or Ctrl-C ends the proof, the best rules found are returned with an
    `UnprovenFrontWarning`. Either way `.attrs["proven"]` tells which.

    Parameters
    ----------
    problem
        The `ARMProblem`.
    {options}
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
    problem.check_plain("exact_front")
    n_jobs = problem.n_jobs if n_jobs is None else n_jobs
    effort, front = Effort.among(locals()), Front(problem.space)
    outcome = solve(front, effort)
    if not outcome.proven:
        warnings.warn(outcome.summary, UnprovenFrontWarning, stacklevel=CALLER)
    table = front_table(problem.space, front.best())
    table.attrs.update(proven=outcome.proven, summary=outcome.summary)
    return table
