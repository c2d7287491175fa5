"""The best solutions of a whole run."""

from collections.abc import Callable

import moocore
import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import HUGE, best_row, thin

Thinning = Callable[[np.ndarray, int], np.ndarray]
# The archive may outgrow its capacity by this factor, as thinning in bulk is far cheaper.
_SLACK = 1.25


@kernel
def _unbeaten(rivals: np.ndarray, F: np.ndarray, cv: np.ndarray) -> np.ndarray:
    """Which rows of `F` are feasible and neither dominated nor equalled by a row of `rivals`."""
    new = np.empty(len(F), np.bool_)
    for i in range(len(F)):
        new[i] = cv[i] <= 0
        for k in range(len(rivals)):
            if not new[i]:
                break
            beats = False
            for j in range(F.shape[1]):
                beats |= F[i, j] < rivals[k, j]
            new[i] = beats
    return new


class ParetoArchive:
    """Distinct, feasible, non-dominated points; the least infeasible one until there are any.

    On one objective that is the single best point. Past `capacity`, `thinning` chooses.
    """

    def __init__(self, first: Points, capacity: int, thinning: Thinning = thin) -> None:
        self.capacity, self.thinning = capacity, thinning
        self.points = first.take(np.array([best_row(first.F, first.cv)]))
        self.add(first)

    def add(self, batch: Points) -> bool:
        """Take in a batch, and tell whether the archive changed."""
        kept = self.points
        if batch.F.shape[1] == 1 or kept.cv[0] > 0:
            row = best_row(batch.F, batch.cv)
            if not (batch.cv[row], batch.F[row, 0]) < (kept.cv[0], kept.F[0, 0]):
                return False
            self.points = batch.take(np.array([row]))
            if batch.F.shape[1] > 1 and batch.cv[row] <= 0:
                self.add(batch)
            return True

        new = _unbeaten(kept.F, batch.F, batch.cv).nonzero()[0]
        if len(new) == 0:
            return False
        merged, F = Points.join([kept, batch.take(new)]), batch.F[new]
        stays = _unbeaten(F, kept.F, kept.cv), moocore.is_nondominated(np.maximum(F, -HUGE))
        rows = np.concatenate(stays).nonzero()[0]
        if len(rows) > _SLACK * self.capacity:
            rows = rows[self.thinning(merged.F[rows], self.capacity)]
        self.points = merged.take(rows)
        return True

    def result(self) -> Points:
        if len(self.points.F) <= self.capacity:
            return self.points
        return self.points.take(self.thinning(self.points.F, self.capacity))
