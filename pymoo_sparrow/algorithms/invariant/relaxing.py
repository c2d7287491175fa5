"""Narrow feasible regions: a violation that is let pass for a while, and Newton's repair."""

import numpy as np

from pymoo_sparrow.algorithms.swarm.points import Points

_POWER = 4  # of the level's fall
_POINTS_A_VARIABLE = 3  # to which the constraints' slopes are fitted


def constraints_of(points: Points, kind: str) -> np.ndarray:
    """Shape (n, n_constraints), of "G" or "H"."""
    return np.array([(one or {}).get(kind, ()) for one in points.extras], float)


def level(first: float, progress: float) -> float:
    """The epsilon of Takahama & Sakai (2006), which falls to 0 as `progress` rises to 1."""
    return first * max(1 - progress, 0) ** _POWER


def repaired(near: Points, rows: np.ndarray, extent: np.ndarray) -> np.ndarray:
    """These points, each after a Newton step onto the constraints that it breaks.

    The slopes come from the points `near`, so they cost no evaluations.
    """
    G, H = constraints_of(near, "G"), constraints_of(near, "H")
    values, Z = np.hstack((G, H)), near.X / extent
    trials = near.X[rows]
    for trial, row in zip(trials, rows, strict=True):
        distances = ((Z - Z[row]) ** 2).sum(axis=1)
        own = distances.argsort(kind="stable")[1 : _POINTS_A_VARIABLE * Z.shape[1] + 1]
        weights = 1 / np.maximum(distances[own, None], 1e-300) ** 0.5
        broken = np.append(G[row] > 0, np.ones(H.shape[1], bool))
        changes = (values[own] - values[row])[:, broken] * weights
        slopes = np.linalg.lstsq((Z[own] - Z[row]) * weights, changes)[0]
        norms = np.maximum(np.sqrt((slopes**2).sum(axis=0)), 1e-300)
        # A little beyond an inequality's border, which is as likely to curve outward as inward.
        wanted = (values[row] * np.append(np.full(G.shape[1], 1.02), np.ones(H.shape[1])))[broken]
        trial -= extent * np.linalg.lstsq((slopes / norms).T, wanted / norms)[0]
    return trials
