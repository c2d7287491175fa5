"""A linear model whose terms are sets of rows, and a test of a term that suits any distribution."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

_BINS = 256
_TILTS = np.geomspace(0.01, 40, 32)  # in standard deviations
_COLLINEAR = 1e-6  # rows' worth of a term that the others leave over


class Tails:
    """How unlikely a subgroup's sum of residuals is by chance.

    This is the likelihood ratio of the exponential family that the residuals themselves span. It
    is z squared for normal ones and the G statistic for two values, and one outlier cannot fool it.
    """

    def __init__(self, residuals: np.ndarray) -> None:
        self.n_rows, self.scale = len(residuals), float(residuals.std()) or 1.0
        scaled = residuals / self.scale
        bins = ((scaled - scaled.min()) * (_BINS / (np.ptp(scaled) or 1))).astype(np.intp)
        counts = np.bincount(bins)
        values, shares = (
            np.bincount(bins, scaled)[counts > 0] / counts[counts > 0],
            counts[counts > 0],
        )
        tilts = np.r_[-_TILTS[::-1], 0, _TILTS]
        exponents = tilts[:, None] * values
        tops = exponents.max(axis=1)
        weights = np.exp(exponents - tops[:, None]) * shares / self.n_rows
        self._means = np.maximum.accumulate(weights @ values / weights.sum(axis=1))
        rates = tilts * self._means - tops - np.log(weights.sum(axis=1))
        self._roots = np.sign(tilts) * np.sqrt(2 * np.maximum(rates, 0))  # nearly linear

    def deviance(self, sums: Any, sizes: Any) -> Any:
        """For subgroups of these sizes, of residuals that add up to zero in all the rows."""
        total = 0.0
        for sign, size in ((1, sizes), (-1, self.n_rows - sizes)):
            mean = sign * sums / (self.scale * np.maximum(size, 1e-9))
            total = total + size * np.interp(mean, self._means, self._roots) ** 2
        return total


class Worth(NamedTuple):
    deviance: float
    shift: float  # the term's coefficient
    explained: float  # the sum of squares that it saves


class Regression:
    """`terms` has a row for each, the first of which is all ones."""

    def __init__(self, values: np.ndarray, terms: np.ndarray, units: np.ndarray | None) -> None:
        self.values, self.terms, self.units = values, terms, units
        self._inverse = np.linalg.pinv(terms @ terms.T, hermitian=True)
        self.residuals = self._left_over(values)

    def _left_over(self, vector: np.ndarray) -> np.ndarray:
        return vector - self._inverse @ (self.terms @ vector) @ self.terms

    @cached_property
    def tails(self) -> Tails:
        return Tails(self.residuals)

    def with_terms(self, more: Sequence[np.ndarray]) -> Regression:
        return Regression(self.values, np.vstack((self.terms, *more)), self.units)

    def worth_of(self, held: np.ndarray, beside: np.ndarray | None = None) -> Worth:
        """Of one more term; or of that one, if the model had the term `beside` too."""
        term, residuals = self._left_over(held.astype(float)), self.residuals
        if (
            beside is not None
            and (other := self._left_over(beside.astype(float))) @ other > _COLLINEAR
        ):
            term = term - other * (other @ term / (other @ other))
            residuals = residuals - other * (other @ residuals / (other @ other))
        return self._tested(term, residuals, self.tails if beside is None else Tails(residuals))

    def worths(self, first: int) -> Iterator[Worth]:
        """Of its own terms from this one on, each given all the others."""
        for row, own in zip(self._inverse[first:], np.diag(self._inverse)[first:], strict=True):
            term = row @ self.terms / own
            without = self.residuals + term * (term @ self.values * own)
            yield self._tested(term, without, Tails(without))

    def _tested(self, term: np.ndarray, residuals: np.ndarray, tails: Tails) -> Worth:
        """`term` and `residuals` are what the other terms leave over."""
        spread, total, n_rows = term @ term, term @ residuals, len(term)
        if spread < _COLLINEAR or abs(total) <= 1e-9 * np.abs(self.values).max():
            return Worth(0.0, 0.0, 0.0)
        # A near copy of another term rests on the few rows in which they differ.
        size = n_rows / 2 * (1 - np.sqrt(max(1 - 4 * spread / n_rows, 0)))
        deviance = tails.deviance(total if (term * term) @ term >= 0 else -total, size)
        # Rows that scatter more than others, or that repeat a unit, say less (White, 1980).
        errors = residuals - term * (total / spread)
        scores = term * errors if self.units is None else np.bincount(self.units, term * errors)
        inflation = scores @ scores / max(spread * errors.var(), 1e-300)
        return Worth(float(deviance / max(inflation, 1)), total / spread, total**2 / spread)
