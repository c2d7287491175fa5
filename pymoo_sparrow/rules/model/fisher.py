"""Fisher's exact test, and the level that keeps a whole search's false discoveries below alpha."""

import math

import numpy as np

from pymoo_sparrow._jit import inner, kernel

# A larger table would not stay in the cache, and computing a value is then as quick.
_TABLE_LIMIT = 2**18


def log_factorials(n_rows: int) -> np.ndarray:
    from scipy.special import gammaln

    return gammaln(np.arange(min(n_rows + 1, _TABLE_LIMIT)) + 1.0)


@inner
def _log_factorial(table: np.ndarray, k: int) -> float:
    return table[k] if k < len(table) else math.lgamma(k + 1.0)


@inner
def log_chance(table: np.ndarray, both: int, a: int, b: int, n: int) -> float:
    """log P(sets of a and b rows out of n share exactly `both`): a lower bound on `log_p`."""
    total = -_log_factorial(table, n)
    for margin in (a, b, n - a, n - b):
        total += _log_factorial(table, margin)
    for cell in (both, a - both, b - both, n - a - b + both):
        total -= _log_factorial(table, cell)
    return total


@inner
def log_p(table: np.ndarray, both: int, a: int, b: int, n: int) -> float:
    """log P(they share at least `both`): the one-sided test for positive association."""
    if both <= max(0, a + b - n):
        return 0.0
    # Sum the tail that points away from the mean, where the terms fall.
    upper = both * n > a * b
    k = both if upper else both - 1
    first = log_chance(table, k, a, b, n)
    term = total = 1.0
    while term > 1e-16 * total:
        if upper:
            term *= (a - k) * (b - k) / ((k + 1) * (n - a - b + k + 1))
            k += 1
        else:
            term *= k * (n - a - b + k) / ((a - k + 1) * (b - k + 1))
            k -= 1
        total += term
    tail = first + math.log(total)
    return min(tail, 0.0) if upper else math.log1p(-math.exp(tail))


@kernel
def log_p_values(tables: np.ndarray) -> np.ndarray:
    """For rows of (both, a, b, n)."""
    no_table, logs = np.empty(0), np.empty(len(tables))
    for k in range(len(logs)):
        logs[k] = log_p(no_table, tables[k, 0], tables[k, 1], tables[k, 2], tables[k, 3])
    return logs


def _ways(options: np.ndarray, longest: int, special: np.ndarray | None = None) -> np.ndarray:
    """ways[k]: picks of one of `options` from each of k columns.

    With `special`, exactly one of the picks is one of those instead.
    """
    plain, marked = np.ones(len(options) + 1), np.zeros(len(options) + 1)
    ways = [1.0 if special is None else 0.0]
    for _ in range(longest):
        if special is not None:
            marked = np.append(0, (options * marked[:-1] + special * plain[:-1]).cumsum())
        plain = np.append(0, (options * plain[:-1]).cumsum())
        ways.append(plain[-1] if special is None else marked[-1])
    return np.array(ways)


def possible_rules(
    left: np.ndarray, right: np.ndarray, either: np.ndarray, longest: int, single: bool
) -> np.ndarray:
    """How many tests there are at each rule length, given each column's items for each side.

    A rule and its mirror image are one test, unless each `single` consequent has its own front.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        if single:
            tests = _ways(left, longest, right)
        else:
            mirrored = (2.0 ** np.arange(longest + 1) - 2) * _ways(either, longest)
            tests = _ways(left + right, longest) - _ways(left, longest) - _ways(right, longest)
            tests -= mirrored / 2
    return np.where(np.isnan(tests), np.inf, tests)


def log_critical_values(alpha: float, tests: np.ndarray) -> np.ndarray:
    """Webb's layered values: alpha is split over the lengths, then over each length's rules."""
    n_layers = max(1, int(np.count_nonzero(tests[2:] > 0)))
    return math.log(alpha / n_layers) - np.log(np.maximum(tests, 1))
