"""A problem's variables as coordinates: integers and bits are rounded, and choices numbered."""

from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.core.variable import Binary, Choice, Integer, Real


def _kind_of(vtype: Any) -> Any:
    kind = np.dtype(vtype).kind if isinstance(vtype, type | np.dtype) else "f"
    return {"b": bool, "i": int, "u": int}.get(kind, float)


def _ends(name: Any, variable: Any) -> tuple[Any, Any]:
    if isinstance(variable, Binary):
        return 0, 1
    if isinstance(variable, Choice) and variable.options is not None and len(variable.options):
        return 0, len(variable.options) - 1
    if isinstance(variable, Real | Integer):
        low, high = variable.bounds
        return -np.inf if low is None else low, np.inf if high is None else high
    raise ValueError(f"variable {name!r} must be a Real, Integer, Binary or Choice with options")


def _place_of(value: Any, options: list[Any]) -> int:
    """`==` alone would take 1.0 for 1, and cannot compare arrays."""
    for is_same in (
        lambda option: option is value,
        lambda option: type(option) is type(value) and np.array_equal(option, value),
    ):
        for place, option in enumerate(options):
            if is_same(option):
                return place
    return options.index(value)


class Variables:
    """`dtype` is that in which the problem gets them, if it is not the problem's own `vtype`."""

    def __init__(self, problem: Problem, dtype: Any = None) -> None:
        if problem.n_var < 1:
            raise ValueError("the problem must have a fixed number of variables (n_var >= 1)")
        declared = getattr(problem, "vars", None)
        self.names, self.dtype = list(declared or ()), dtype or _kind_of(problem.vtype)
        #: By place: the options of a choice.
        self.options: dict[int, list[Any]] = {}
        if declared:
            ends = np.array([_ends(*one) for one in declared.items()], float).T
            self._kinds = [one.vtype for one in declared.values()]
            choices = ((k, one) for k, one in enumerate(declared.values()) if one.vtype is object)
            self.options = {k: list(one.options) for k, one in choices}
        else:
            open_ends = (0, 1) if self.dtype is bool else (-np.inf, np.inf)
            given = zip((problem.xl, problem.xu), open_ends, strict=True)
            ends = np.array(
                [np.full(problem.n_var, x if end is None else end, float) for end, x in given]
            )
            self._kinds = [self.dtype] * problem.n_var
        self.is_whole = np.array([kind is not float for kind in self._kinds])
        self.any_whole = bool(self.is_whole.any())
        #: Whether the problem gets anything but plain real coordinates.
        self.is_coded = self.any_whole or bool(self.names)
        self.lower = np.where(self.is_whole, np.ceil(ends[0]), ends[0])
        self.upper = np.where(self.is_whole, np.floor(ends[1]), ends[1])
        if not (self.lower <= self.upper).all():
            raise ValueError("the problem's bounds must have xl <= xu for every variable")

    def snapped(self, X: np.ndarray) -> np.ndarray:
        return np.where(self.is_whole, np.rint(X) + 0.0, X) if self.any_whole else X

    def sample(self, n: int, random_state: np.random.Generator) -> np.ndarray:
        low, high = self.lower - self.is_whole / 2, self.upper + self.is_whole / 2
        return self.snapped(random_state.uniform(low, high, (n, len(low)))).clip(
            self.lower, self.upper
        )

    def decoded(self, X: np.ndarray) -> np.ndarray:
        """As the problem takes them. It is a copy, which the problem may change as it likes."""
        if not self.names:
            return X.astype(self.dtype)
        columns = [
            [self.options[k][int(x)] for x in column] if k in self.options else map(kind, column)
            for k, (kind, column) in enumerate(zip(self._kinds, X.T.tolist(), strict=True))
        ]
        rows = zip(*columns, strict=True)
        return np.array([dict(zip(self.names, row, strict=True)) for row in rows], object)

    def encoded(self, points: Any) -> np.ndarray:
        if not self.names:
            return np.array(points, dtype=float)
        try:
            rows = [[point[name] for name in self.names] for point in points]
            for k, options in self.options.items():
                for row in rows:
                    row[k] = _place_of(row[k], options)
        except KeyError, IndexError, TypeError, ValueError:
            raise ValueError(f"a point must be a dict of values for {self.names}") from None
        return np.array(rows, float)
