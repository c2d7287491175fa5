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
def _nearest(gains: np.ndarray, gone: np.ndarray) -> tuple[int, float]:
    """`gone` is infinite for a dropped point, and else 0, so that the loop needs no branch."""
    nearest, least = 0, np.float32(np.inf)
    for k in range(len(gains)):
        if gains[k] + gone[k] < least:
            nearest, least = k, gains[k]
    return nearest, float(least)


@kernel
def _drop_in_turn(by_objective: np.ndarray, n_kept: int) -> np.ndarray:
    """Each point's place: how many were left when it was dropped, or 0 if it is kept."""
    n = by_objective.shape[1]
    gains = np.zeros((n, n), np.float32)  # of one point over another, squared
    gone, least = np.zeros(n, np.float32), np.empty(n, np.float32)
    nearest, places = np.empty(n, np.int64), np.zeros(n, np.int64)
    for i in range(n):
        row = gains[i]
        for j in range(len(by_objective)):
            values, own = by_objective[j], by_objective[j, i]
            for k in range(n):
                gain = max(values[k] - own, np.float32(0))
                row[k] += gain * gain
        row[i] = np.inf
        nearest[i], least[i] = _nearest(row, gone)
    for place in range(n - 1, max(n_kept, 1) - 1, -1):
        dropped, lowest = 0, np.float32(np.inf)
        for i in range(n):
            if least[i] <= lowest:
                dropped, lowest = i, least[i]
        places[dropped], gone[dropped], least[dropped], nearest[dropped] = place, np.inf, np.inf, -1
        for i in range(n):
            if nearest[i] == dropped:
                nearest[i], least[i] = _nearest(gains[i], gone)
    return places


def by_spread(F: np.ndarray, scale_from: np.ndarray, n_kept: int = 0) -> np.ndarray:
    """Rows in the reverse of the order in which they would be dropped, down to `n_kept`."""
    low = scale_from.min(axis=0)
    span = np.sort(scale_from, axis=0)[int(_SCALE_QUANTILE * (len(scale_from) - 0.5))] - low
    span = np.where(span > 0, span, np.maximum(np.ptp(F, axis=0), 1e-300))
    with np.errstate(over="ignore"):
        scaled = np.minimum((F - low) / span, 1e9)
    return _drop_in_turn(np.ascontiguousarray(scaled.T, np.float32), n_kept).argsort(kind="stable")
