"""Choosing the few points that best stand for a front."""

import moocore
import numpy as np

# Gains that are not positive are lifted above zero by this share of their range, so that the
# least of them still adds volume.
_MARGIN = 0.1
# One row in so many goes in a round: contributions cost too much to renew after every row.
_ROWS_PER_DROP = 25


def _above_origin(gains: np.ndarray) -> np.ndarray:
    """At least two objectives, all positive."""
    if gains.shape[1] == 1:
        gains = np.column_stack((gains, np.ones(len(gains))))
    low, span = gains.min(axis=0), np.ptp(gains, axis=0)
    return gains - np.where(low > 0, 0, low - _MARGIN * span - 1e-9)


def volume_of(gains: np.ndarray) -> float:
    if len(gains) == 0:
        return 0.0
    gains = _above_origin(gains)
    return moocore.hypervolume(gains, ref=np.zeros(gains.shape[1]), maximise=True)


def most_telling(gains: np.ndarray, size: int) -> np.ndarray:
    """The rows left after dropping, again and again, what adds least hypervolume from the origin.

    So the knees of a front stay, and its near-duplicates go. `gains` are maximised.
    """
    gains, rows = _above_origin(gains), np.arange(len(gains))
    origin = np.zeros(gains.shape[1])
    while len(rows) > size:
        added = moocore.hv_contributions(gains[rows], ref=origin, maximise=True)
        # Of equal points all but the first add nothing; among the useless, the small go first.
        order = np.lexsort((-rows, gains[rows].prod(axis=1), added))
        n_dropped = min(len(rows) - size, max(1, len(rows) // _ROWS_PER_DROP))
        if n_dropped > 1:  # neighbours shield each other, so both look useless: spare one
            order = order[: 2 * n_dropped][np.argsort(gains[rows[order[: 2 * n_dropped]], 0])][::2]
        rows = np.delete(rows, order[:n_dropped])
    return rows
