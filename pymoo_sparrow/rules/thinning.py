"""Choosing the few points that best stand for a front."""

import moocore
import numpy as np


def most_telling(gains: np.ndarray, size: int) -> np.ndarray:
    """The rows left after dropping, again and again, what adds least hypervolume from the origin.

    So the knees of a front stay, and its near-duplicates go. `gains` are positive and maximised.
    """
    rows = np.arange(len(gains))
    origin = np.zeros(gains.shape[1])
    while len(rows) > size:
        added = moocore.hv_contributions(gains[rows], ref=origin, maximise=True)
        # Of equal points all but the first add nothing; among the useless, the small go first.
        order = np.lexsort((-rows, gains[rows].prod(axis=1), added))
        n_dropped = min(len(rows) - size, max(1, len(rows) // 25))
        if n_dropped > 1:  # neighbours shield each other, so both look useless: spare one
            order = order[: 2 * n_dropped][np.argsort(gains[rows[order[: 2 * n_dropped]], 0])][::2]
        rows = np.delete(rows, order[:n_dropped])
    return rows
