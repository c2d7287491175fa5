"""When runs reach their targets: success rates, expected running time and ECDFs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

#: COCO's 51 distances from the optimum, and shares of a front's hypervolume.
GAPS, SHARES = np.logspace(2, -8, 51), np.linspace(0.01, 0.99, 50)
#: The one target of each kind that counts as success.
SOLVED_GAP, SOLVED_SHARE = 1e-8, 0.95


def chosen(given: Any, problem: str, metric: str | None, n_obj: int, is_one: bool) -> np.ndarray:
    """One problem's targets."""
    if isinstance(given, Mapping):
        given = given.get(problem)
    if given is None:
        if metric not in (None, "gap", "hv_share"):
            raise ValueError(f"{metric} has no usual target, so give one for {problem}")
        usual = (SOLVED_GAP, SOLVED_SHARE) if is_one else (GAPS, SHARES)
        given = usual[n_obj > 1]
    levels = np.array(given, float, ndmin=1)
    if levels.ndim > 1 or not len(levels) or (is_one and len(levels) > 1):
        raise ValueError(f"target must be {'a number' if is_one else 'numbers'}, got {given!r}")
    return levels


def hitting_times(curves: pd.DataFrame, targets: np.ndarray, is_maximised: bool) -> pd.DataFrame:
    """A row for each algorithm and seed: the evaluations to each target, or infinity."""
    values = curves["value"].to_numpy()[:, None]
    is_reached = values >= targets if is_maximised else values <= targets
    times = pd.DataFrame(np.where(is_reached, curves["n_eval"].to_numpy()[:, None], np.inf))
    return times.groupby([curves["algorithm"].to_numpy(), curves["seed"].to_numpy()]).min()


def expected_running_time(times: np.ndarray, spent: np.ndarray) -> float:
    """All the evaluations until a hit or a run's end, for each hit."""
    n_hits = np.isfinite(times).sum()
    return float(np.minimum(times, spent).sum() / n_hits) if n_hits else np.inf


def ecdf(times: np.ndarray, budgets: np.ndarray) -> np.ndarray:
    """The share of `times` within each budget."""
    return np.searchsorted(np.sort(times, axis=None), budgets, side="right") / times.size
