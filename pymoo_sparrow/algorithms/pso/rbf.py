"""A multiquadric through some points, and a search for its low point.

The points are its columns, so that the loops over them are vectorised.
"""

import math

import numpy as np

from pymoo_sparrow._jit import allocating, inner, kernel

# Both ours: the shape, and the smoothing that lets near points be fitted.
SHAPE, SMOOTHING = 0.3, 1e-8


@inner
def _squared_distances(points: np.ndarray, x: np.ndarray, out: np.ndarray) -> None:
    for k in range(len(out)):
        out[k] = 0.0
    for j in range(len(x)):
        own, at = points[j], x[j]
        for k in range(len(out)):
            out[k] += (own[k] - at) * (own[k] - at)


@allocating
def _weights(points: np.ndarray, values: np.ndarray) -> np.ndarray:
    """They sum to 0, as with a constant term. Taking the first point as the origin of the others
    meets that, and leaves a positive definite system, which needs no pivoting.
    """
    n = len(values)
    system, x = np.empty((n, n)), np.empty(len(points))
    for i in range(n):
        for j in range(len(x)):
            x[j] = points[j, i]
        _squared_distances(points, x, system[i])
        for k in range(n):
            system[i, k] = -math.sqrt(1 + SHAPE**2 * system[i, k])
        system[i, i] += SMOOTHING
    weights = np.zeros(n)
    for i in range(1, n):
        row, first, offset = system[i], system[0], system[0, 0] - system[0, i]
        for k in range(n):
            row[k] += offset - first[k]
        weights[i] = values[i] - values[0]
    for i in range(1, n):
        for below in range(i + 1, n):
            share, row, pivot = (
                system[i, below] / system[i, i],
                system[below, below:],
                system[i, below:],
            )
            for k in range(len(row)):
                row[k] -= share * pivot[k]
            weights[below] -= share * weights[i]
    for i in range(n - 1, 0, -1):
        for k in range(i + 1, n):
            weights[i] -= system[i, k] * weights[k]
        weights[i] /= system[i, i]
        weights[0] -= weights[i]
    return weights


@kernel
def low_point(points: np.ndarray, values: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """From the origin, take in each round the best of its `steps`, forward or backward."""
    weights, low = _weights(points, values), np.zeros(len(points))
    distances, slopes, terms = np.empty(len(values)), np.empty(len(values)), np.empty(len(values))
    for offered in steps:
        _squared_distances(points, low, distances)
        least, best, way = np.inf, 0, 0.0
        for number, step in enumerate(offered):
            length = 0.0
            for k in range(len(slopes)):
                slopes[k] = 0.0
            for j in range(len(step)):
                own, at, along = points[j], low[j], 2 * step[j]
                length += step[j] * step[j]
                for k in range(len(slopes)):
                    slopes[k] += along * (at - own[k])
            for sign in (1.0, -1.0):
                for k in range(len(terms)):
                    squared = distances[k] + length + sign * slopes[k]
                    terms[k] = weights[k] * math.sqrt(1 + SHAPE**2 * squared)
                value = 0.0
                for term in terms:
                    value -= term
                if value < least:
                    least, best, way = value, number, sign
        for j in range(len(low)):
            low[j] += way * offered[best, j]
    return low
