"""Named, overlapping sets over a numeric column."""

from typing import NamedTuple

import numpy as np

from pymoo_sparrow.data.columns import Column

NAMES = {
    2: ["low", "high"],
    3: ["low", "medium", "high"],
    4: ["very low", "low", "high", "very high"],
    5: ["very low", "low", "medium", "high", "very high"],
}


class FuzzySet(NamedTuple):
    """Membership runs in straight lines through the corners, and is flat beyond them."""

    column: str
    corners: list[float]  # for dates, seconds since 1970
    heights: list[float]
    threshold: float  # memberships at or below it count as zero

    def degrees(self, column: Column) -> np.ndarray:
        """Each row's membership; zero for a missing value."""
        by_level = np.interp(_as_numbers(column.levels), self.corners, self.heights)
        return np.append(np.where(by_level > self.threshold, by_level, 0), 0)[column.codes]


def _as_numbers(levels: np.ndarray) -> np.ndarray:
    if levels.dtype.kind == "M":
        return (levels - np.datetime64(0, "s")) / np.timedelta64(1, "s")
    return levels.astype(float)


def fuzzy_sets(column: Column, n_sets: int, threshold: float) -> dict[str, FuzzySet]:
    """Triangles that sum to 1, peaking in the middle of equal shares of the rows.

    Where ties would merge the peaks, they are spread over the distinct values instead.
    """
    levels, counts = _as_numbers(column.levels), column.counts()
    levels, counts = levels[np.isfinite(levels)], counts[np.isfinite(levels)]
    shares = (np.arange(n_sets) + 0.5) / n_sets
    peaks = np.quantile(levels, shares, weights=counts, method="inverted_cdf")
    if (np.diff(peaks) == 0).any():
        peaks = np.quantile(levels, np.linspace(0, 1, n_sets))
    return {
        f"{column.name} is {name}": FuzzySet(
            column.name, peaks.tolist(), heights.tolist(), threshold
        )
        for name, heights in zip(NAMES[n_sets], np.eye(n_sets), strict=True)
    }
