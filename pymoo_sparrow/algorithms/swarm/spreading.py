"""Selection past three objectives, where nearly every point is non-dominated and crowding fails.

A point is crowded if some other is hardly worse in any objective. That is shift-based density (Li,
Yang & Liu, 2014): it drops both near copies and points that lag, and needs no reference directions.
"""

import numpy as np

from pymoo_sparrow._jit import inner, kernel

#: The most objectives for which crowding distance is used.
FEW_OBJECTIVES = 3
# An objective's scale reaches this quantile, so that a few stragglers do not squeeze the rest.
_SCALE_QUANTILE = 0.95


@inner
def _nearest(gains: np.ndarray, alive: np.ndarray) -> int:
    nearest, least = 0, np.inf
    for k in range(len(gains)):
        if alive[k] and gains[k] < least:
            nearest, least = k, gains[k]
    return nearest


@kernel
def _drop_in_turn(by_objective: np.ndarray, n_kept: int) -> np.ndarray:
    n = by_objective.shape[1]
    gains = np.zeros((n, n), np.float32)  # of one point over another, squared
    for i in range(n):
        for values in by_objective:
            for k in range(n):
                gains[i, k] += max(values[k] - values[i], np.float32(0)) ** 2
        gains[i, i] = np.inf
    alive, nearest, order = np.ones(n, np.bool_), np.empty(n, np.int64), np.empty(n, np.int64)
    for i in range(n):
        nearest[i] = _nearest(gains[i], alive)
    for place in range(n - 1, -1, -1):
        dropped = -1
        for i in range(n):
            if alive[i] and (
                dropped < 0 or gains[i, nearest[i]] <= gains[dropped, nearest[dropped]]
            ):
                dropped = i
        order[place], alive[dropped] = dropped, False
        for i in range(n if place > n_kept else 0):
            if alive[i] and nearest[i] == dropped:
                nearest[i] = _nearest(gains[i], alive)
    return order


def by_spread(F: np.ndarray, scale_from: np.ndarray, n_kept: int = 0) -> np.ndarray:
    """Rows in the reverse of the order in which they would be dropped, down to `n_kept`."""
    low = scale_from.min(axis=0)
    span = np.sort(scale_from, axis=0)[int(_SCALE_QUANTILE * (len(scale_from) - 0.5))] - low
    span = np.where(span > 0, span, np.maximum(np.ptp(F, axis=0), 1e-300))
    with np.errstate(over="ignore"):
        scaled = np.minimum((F - low) / span, 1e9)
    return _drop_in_turn(np.ascontiguousarray(scaled.T, np.float32), n_kept)
