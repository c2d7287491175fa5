"""Narrow feasible regions: a violation that is let pass for a while, and Newton's repair."""

import numpy as np

from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.points import Points, outputs_of
from pymoo_sparrow.algorithms.swarm.selection import best_first, relaxed

_POWER = 4  # of the level's fall
_POINTS_A_VARIABLE = 3  # to which the constraints' slopes are fitted
_BATCHES_KEPT = 3
# The level falls to 0 over so many generations, for each variable and besides; or sooner, by this
# share of the run.
_RELAXED_A_VARIABLE, _RELAXED_BESIDES, _RELAXED_UNTIL = 10, 60, 0.7
# A step goes a little beyond an inequality's border, which may curve outward as well as inward.
_BEYOND = 1.02
_RIDGE = 1e-12  # keeps the slopes and the step finite where the points do not settle them


def constraints_of(points: Points, kind: str) -> np.ndarray:
    """Shape (n, n_constraints), of "G" or "H". A bound that cannot be broken may be -inf."""
    return np.maximum([outputs_of(one).get(kind, ()) for one in points.extras], -1e100)


def level(first: float, progress: float) -> float:
    """The epsilon of Takahama & Sakai (2006), which falls to 0 as `progress` rises to 1."""
    return first * max(1 - progress, 0) ** _POWER


def _least_squares(A: np.ndarray, B: np.ndarray) -> np.ndarray:
    """For a stack of systems at once."""
    normal = A.mT @ A
    ridge = _RIDGE * np.trace(normal, axis1=1, axis2=2) + 1e-300
    return np.linalg.solve(normal + ridge[:, None, None] * np.eye(A.shape[2]), A.mT @ B)


class Equalities:
    """The latest batches, from which come the constraints' slopes at no cost in evaluations."""

    def __init__(self, swarm: Swarm) -> None:
        violations = swarm.flock.cv[np.isfinite(swarm.flock.cv)]
        self.level = self._first_level = float(np.median(violations)) if len(violations) else 0.0
        self._generations = _RELAXED_BESIDES + _RELAXED_A_VARIABLE * swarm.problem.n_var
        self._extent = np.maximum(np.ptp(swarm.finite_box, axis=0), 1e-300)
        self._is_equality = np.repeat(
            [False, True], [swarm.problem.n_ieq_constr, swarm.problem.n_eq_constr]
        )
        self._recent: list[tuple[np.ndarray, np.ndarray]] = []
        self.add(swarm.flock, 0, 0)

    def add(self, batch: Points, n_updates: int, share_of_run: float) -> None:
        progress = max(n_updates / self._generations, share_of_run / _RELAXED_UNTIL)
        self.level = level(self._first_level, progress)
        self._latest = batch = batch.take(np.flatnonzero(np.isfinite(batch.cv)))
        if len(batch.X):
            values = np.hstack((constraints_of(batch, "G"), constraints_of(batch, "H")))
            self._recent = [*self._recent[1 - _BATCHES_KEPT :], (batch.X / self._extent, values)]

    def repaired(self, n: int) -> np.ndarray:
        """The latest batch's best infeasible points, after a Newton step onto what they break."""
        latest = self._latest
        order = best_first(latest.F, relaxed(latest.cv, self.level))
        chosen = order[latest.cv[order] > 0][:n]
        if not len(chosen) or sum(len(Z) for Z, _ in self._recent) < 3:
            return latest.X[:0]
        Z, values = map(np.concatenate, zip(*self._recent, strict=True))
        rows = chosen + len(Z) - len(latest.X)
        distances = ((Z - Z[rows, None]) ** 2).sum(axis=2)
        near = distances.argsort(axis=1, kind="stable")[:, 1 : _POINTS_A_VARIABLE * Z.shape[1] + 1]
        weights = np.maximum(np.take_along_axis(distances, near, 1), 1e-100)[..., None] ** -0.5
        broken = (self._is_equality | (values[rows] > 0))[:, None]
        changes = (values[near] - values[rows, None]) * broken * weights
        slopes = _least_squares((Z[near] - Z[rows, None]) * weights, changes)
        norms = np.maximum(np.sqrt((slopes**2).sum(axis=1, keepdims=True)), 1e-100)
        wanted = values[rows, None] * np.where(self._is_equality, 1, _BEYOND) * broken / norms
        steps = _least_squares((slopes / norms).mT, wanted.mT)[..., 0]
        return latest.X[chosen] - self._extent * steps
