"""One yardstick for all the runs on a problem."""

import math
from collections.abc import Sequence
from typing import Any

import moocore
import numpy as np
from pymoo.core.problem import Problem
from pymoo.util.ref_dirs import get_reference_directions

MARGIN = 1.1
# Exact hypervolume takes time that is exponential in the objectives. Past these, it is estimated
# along a fixed set of directions.
_MOST_EXACT, _DIRECTIONS = 6, 2**15
#: The metrics of which less is better.
MINIMISED = {"igd_plus", "best", "gap", "seconds", "length"}
TITLES = {
    "best": "the best value",
    "gap": "the gap to the optimum",
    "hv_share": "the share of the front's hypervolume",
    "igd_plus": "IGD+",
    "rules": "the number of rules",
    "covered": "the share of rows covered",
}


def describe(problem: Problem) -> dict[str, Any]:
    """What is known of a problem beforehand, as JSON. It may say so itself, in `study_frame()`."""
    frame = {"labels": [f"f{k + 1}" for k in range(problem.n_obj)], "negated": False, "exact": True}
    frame["n_var"] = int(problem.n_var)
    if hasattr(problem, "study_frame"):
        frame |= problem.study_frame()
    else:
        frame["front"] = _true_front(problem)
    return {k: v.tolist() if isinstance(v, np.ndarray) else v for k, v in frame.items()}


def _true_front(problem: Problem) -> np.ndarray | None:
    try:
        return problem.pareto_front()
    except Exception:  # pymoo downloads some fronts, and needs directions for others
        try:
            directions = get_reference_directions("das-dennis", problem.n_obj, n_partitions=4)
            return problem.pareto_front(directions) if problem.n_obj > 3 else None
        except Exception:
            return None


class Yardstick:
    """Objectives are scaled so that the reference front spans 0 to 1, with the point at 1.1.

    That front is the true one if known, else the best of all results. A problem that gives its own
    `reference_point` has its hypervolume measured from there, unscaled.
    """

    def __init__(self, frame: dict[str, Any], results: Sequence[np.ndarray]) -> None:
        self.frame, self.labels, self.negated = frame, frame["labels"], frame["negated"]
        self.n_obj = len(self.labels)
        self.metrics = (
            ["best", "gap"] if self.n_obj == 1 else ["hypervolume", "hv_share", "igd_plus"]
        )
        if "precision" in frame and frame["front"]:  # such a suite offsets its values at random
            self.metrics.reverse()
        self.is_estimated = self.n_obj > _MOST_EXACT
        known = np.array(frame["front"] or [], float).reshape(-1, self.n_obj)
        self.exact = frame["exact"] and len(known) > 0
        front = known if self.exact else np.concatenate([known, *results])
        if len(front) and self.n_obj > 1:
            front = front[moocore.is_nondominated(front)]
        self.front = front if len(front) else np.full((1, self.n_obj), np.nan)
        self.ideal, self.nadir = self.front.min(axis=0), self.front.max(axis=0)
        self.span = np.where(self.nadir > self.ideal, self.nadir - self.ideal, 1.0)
        self.scaled = "reference_point" not in frame
        self.point = np.array(frame.get("reference_point", self.ideal + MARGIN * self.span))
        self.whole = self._hypervolume(self.front) if len(front) and self.n_obj > 1 else math.nan

    def _scale(self, F: np.ndarray) -> np.ndarray:
        return (F - self.ideal) / self.span

    def _hypervolume(self, F: np.ndarray) -> float:
        F, point = (self._scale(F), np.full(self.n_obj, MARGIN)) if self.scaled else (F, self.point)
        if self.is_estimated:
            return float(moocore.hv_approx(F, ref=point, nsamples=_DIRECTIONS))
        return float(moocore.hypervolume(F, ref=point))

    def measure(self, F: np.ndarray, metric: str) -> float:
        """With nothing feasible, each indicator has its worst value."""
        if self.n_obj == 1:
            best = float(F.min(initial=math.inf))
            if self.exact and abs(best - self.ideal[0]) < self.frame.get("precision", 0):
                best = float(self.ideal[0])
            return best if metric == "best" else best - self.ideal[0] if self.exact else math.nan
        if len(F) == 0:
            return math.inf if metric == "igd_plus" else 0.0
        if metric == "igd_plus":
            return float(moocore.igd_plus(self._scale(F), ref=self._scale(self.front)))
        return self._hypervolume(F) / (self.whole if metric == "hv_share" else 1)

    def natural(self, F: np.ndarray) -> np.ndarray:
        return 0.0 - F if self.negated else F

    def stated(self) -> dict[str, Any]:
        return {
            "front": "true" if self.exact else "best known",
            "points": len(self.front),
            "ideal": self.ideal.tolist(),
            "nadir": self.nadir.tolist(),
            "reference_point": self.point.tolist() if self.n_obj > 1 else None,
            "scaled": self.scaled and self.n_obj > 1,
            "estimated": self.is_estimated,
        }
