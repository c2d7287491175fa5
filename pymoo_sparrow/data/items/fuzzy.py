"""Named, overlapping sets over a numeric column."""

import numpy as np

from pymoo_sparrow.data.columns.types import Column
from pymoo_sparrow.data.items.conditions import Fuzzy, as_floats

_TERMS = {
    2: ["low", "high"],
    3: ["low", "medium", "high"],
    4: ["very low", "low", "high", "very high"],
    5: ["very low", "low", "medium", "high", "very high"],
}


def fuzzy_sets(column: Column, n_sets: int, threshold: float) -> list[Fuzzy]:
    """Triangles that sum to 1, peaking in the middle of equal shares of the rows.

    Where ties would merge the peaks, they are spread over the distinct values instead.
    """
    levels, counts = as_floats(column.levels), column.counts()
    levels, counts = levels[np.isfinite(levels)], counts[np.isfinite(levels)]
    shares = (np.arange(n_sets) + 0.5) / n_sets
    peaks = np.quantile(levels, shares, weights=counts, method="inverted_cdf")
    if (np.diff(peaks) == 0).any():
        peaks = np.quantile(levels, np.linspace(0, 1, n_sets))
    return [
        Fuzzy(column.type, term, tuple(peaks.tolist()), tuple(heights.tolist()), float(threshold))
        for term, heights in zip(_TERMS[n_sets], np.eye(n_sets), strict=True)
    ]
