"""How a table's columns bear on each other: which define another, and which explain a link away."""

from functools import cached_property
from itertools import combinations

import numpy as np

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.data.counting import row_sets
from pymoo_sparrow.data.counting.row_sets import RowSets
from pymoo_sparrow.data.counting.transactions import Transactions

# A category defines another only if its values recur this often: a name defines everything.
_LEAST_REPEATS = 3
# A quantity is held fixed in this many strata by itself, and in this many beside another column.
_STRATA_ALONE, _STRATA_IN_PAIRS = 48, 12
# The links of a rule's columns that are tried as its explanation.
_MOST_NEIGHBOURS = 8
# A link is gone if its z squared is below the first of these. One that was the best of many, and
# has a rival between its ends, is gone below the second. It would have shown if it should have
# passed the third, judged by its log odds ratio up to the fourth.
_GONE, _GONE_BESIDE_RIVAL, _WOULD_SHOW, _STRONG = 4.0, 9.0, 50.0, 2.0


@kernel
def _value_codes(
    sets: RowSets, column_of: np.ndarray, firsts: np.ndarray, codes: np.ndarray
) -> None:
    for row in range(sets.n_rows):
        for item in row_sets.items_of(sets, row):
            if item < len(column_of):
                codes[column_of[item], row] = item - firsts[column_of[item]]


@kernel
def _defined_by(codes: np.ndarray, n_codes: np.ndarray, stepped: np.ndarray, x: int) -> np.ndarray:
    """Which categorical columns follow from column x. A quantity's values must do so in ranges."""
    defined, seen = np.zeros(len(codes), np.bool_), np.empty(n_codes[x], np.int64)
    for y in range(len(codes)):
        if y == x or stepped[y] or not 1 < n_codes[y] <= n_codes[x]:
            continue
        seen[:] = -1
        # A step may straddle the border of two ranges.
        n_shared, straddling = 0, (n_codes[y] - 1) * (stepped[x] and n_codes[x] > 10 * n_codes[y])
        for row in range(codes.shape[1]):
            own, other = codes[x, row], codes[y, row]
            if own >= 0 and other >= 0:
                n_shared += 1
                if seen[own] == -1:
                    seen[own] = other
                elif seen[own] >= 0 and seen[own] != other:
                    seen[own], straddling = -2, straddling - 1
                    if straddling < 0:
                        break
        n_ranges, last = 0, -1
        for value in seen:
            n_ranges, last = n_ranges + (0 <= value != last), value if value >= 0 else last
        is_plain = n_ranges <= n_codes[y] if stepped[x] else n_shared >= _LEAST_REPEATS * n_codes[x]
        defined[y] = straddling >= 0 and n_ranges > 1 and is_plain
    return defined


@kernel
def _within_strata(
    cells: np.ndarray, first: np.ndarray, second: np.ndarray, sizes: tuple[int, int]
) -> tuple[float, float]:
    """Mantel and Haenszel's excess and its variance, with rows in the strata of two columns.

    A row's cell is 2x + y, or -1 to leave it out.
    """
    tables = np.zeros((sizes[0] * sizes[1], 4))
    for row, cell in enumerate(cells):
        if cell >= 0:
            tables[first[row] * sizes[1] + second[row], cell] += 1
    excess = variance = 0.0
    for table in tables:
        n, a, b = (
            table[0] + table[1] + table[2] + table[3],
            table[2] + table[3],
            table[1] + table[3],
        )
        if n > 1:
            excess += table[3] - a * b / n
            variance += a * b * (n - a) * (n - b) / (n * n * (n - 1))
    return excess, variance


class Columns:
    def __init__(self, data: Transactions) -> None:
        self.data, schema = data, data.schema
        column_of = schema.column_of[: schema.n_plain]
        self.n_codes = np.bincount(column_of, minlength=schema.n_columns)
        self.stepped = np.isin(np.arange(schema.n_columns), list(schema.steps))
        self.n_codes[self.stepped] = [len(steps) for steps in schema.steps.values()]
        #: Each cell's value or step, or -1.
        self.codes = np.full((schema.n_columns, data.n_rows), -1, np.int32)
        _value_codes(
            data.sets, column_of, column_of.searchsorted(np.arange(len(self.codes))), self.codes
        )
        self.codes[self.stepped] = data.intervals.codes
        self._strata: dict[tuple[int, int], tuple[np.ndarray, int]] = {}

    @cached_property
    def defines(self) -> np.ndarray:
        """Whether the first column's value fixes the second's, as a city does its state."""
        arrays = self.codes, self.n_codes, self.stepped
        return np.array([_defined_by(*arrays, x) for x in range(len(self.codes))])

    def _strata_of(self, column: int, most: int) -> tuple[np.ndarray, int]:
        """With a stratum for blanks. A category's rarest values share one."""
        if (column, most) not in self._strata:
            sizes = np.bincount(self.codes[column] + 1, minlength=self.n_codes[column] + 1)[1:]
            if self.stepped[column] and len(sizes) > most:
                of_code = np.unique(
                    (sizes.cumsum() - sizes // 2) * most // (sizes.sum() + 1), return_inverse=True
                )[1]
            else:
                of_code = np.minimum(np.argsort(-sizes, kind="stable").argsort(), 100)
            strata = np.append(of_code + 1, 0).astype(np.int8)[self.codes[column]]
            self._strata[column, most] = strata, int(of_code.max()) + 2
        return self._strata[column, most]

    def explain_away(self, cells: np.ndarray, near: list[int], between: set[int]) -> bool:
        """Whether holding one or two of the `near` columns fixed ends the association in `cells`.

        It must vanish where it would have shown; but for columns that are `between`, vanishing
        will do.
        """
        nothing = np.zeros(len(cells), np.int8), 1
        excess, variance = _within_strata(cells, nothing[0], nothing[0], (1, 1))
        effect = excess / max(variance, 1e-9)
        near = near[:_MOST_NEIGHBOURS]
        for held in [*combinations(near, 1), *combinations(near, 2)]:
            most = _STRATA_ALONE if len(held) == 1 else _STRATA_IN_PAIRS
            (first, n_first), (second, n_second) = [
                *(self._strata_of(k, most) for k in held),
                nothing,
            ][:2]
            excess, variance = _within_strata(cells, first, second, (n_first, n_second))
            rivals = between.intersection(held)
            if min(effect, _STRONG) ** 2 * variance > _WOULD_SHOW:
                least = _GONE_BESIDE_RIVAL if rivals else _GONE
            else:
                least = _GONE if len(rivals) == len(held) else 0
            if least and max(excess, 0) ** 2 <= least * variance:
                return True
        return False
