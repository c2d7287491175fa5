"""The problems of IOHexperimenter (the `ioh` package) as pymoo problems."""

import re
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

# BBOB and the CEC competitions both count a smaller error as none.
_PRECISION = 1e-8
# By the stem of a name: ioh's class of problems, and the number before its first.
_SUITES = {"bbob": ("BBOB", 0), "cec2022-": ("CEC2022", 1000)}
SUITE_NAME = re.compile(f"({'|'.join(_SUITES)})([0-9]+)", re.IGNORECASE)


def is_of_ioh(value: Any) -> bool:
    return any(cls.__module__.startswith("ioh.") for cls in type(value).__mro__) and callable(value)


def _outline(function: Any) -> tuple[Any, ...]:
    meta = function.meta_data
    return type(function), repr(meta), meta.optimization_type, function.constraints.n()


class IOHProblem(Problem):
    """A problem from the `ioh` package, for `minimize`. `compare` wraps such problems itself.

    If it is to be maximised, F is its value negated.

    Parameters
    ----------
    function
        What `ioh.get_problem` or `ioh.wrap_problem` returns.
    """

    def __init__(self, function: Any) -> None:
        if not is_of_ioh(function):
            raise TypeError(f"IOHProblem takes a problem from ioh, got {type(function).__name__}")
        self.function, meta = function, function.meta_data
        self.sign = -1 if meta.optimization_type.name == "MAX" else 1
        low, high = np.array(function.bounds.lb), np.array(function.bounds.ub)
        are_bits = (low == 0).all() and (high == 1).all()
        vtype = float if low.dtype.kind == "f" else bool if are_bits else int
        super().__init__(n_var=meta.n_variables, xl=low, xu=high, vtype=vtype)

    @classmethod
    def named(cls, name: str, n_var: int = 10, instance: int = 1) -> IOHProblem:
        """One of "bbob1" to "bbob24", or of "cec2022-1" to "cec2022-12"."""
        try:
            import ioh
        except ImportError:
            raise ImportError(f"{name} needs the ioh package: pip install ioh") from None
        if match := SUITE_NAME.fullmatch(name):
            title, offset = _SUITES[match[1].lower()]
            suite, number = getattr(ioh.ProblemClass, title), offset + int(match[2])
            if number in suite.problems:
                return cls(ioh.get_problem(number, instance, n_var, suite))
        raise ValueError(f"name must be bbob1 to bbob24 or cec2022-1 to cec2022-12, got {name!r}")

    def name(self) -> str:
        meta = self.function.meta_data
        return f"{meta.name} ({meta.n_variables}D, instance {meta.instance})"

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        points = X if self.vtype is float else np.rint(X.astype(float)).astype(int)
        out["F"] = self.sign * np.array(self.function(points.tolist()), float)

    def _calc_pareto_front(self) -> np.ndarray | None:
        optimum = self.function.optimum.y
        return np.array([[self.sign * optimum]]) if np.isfinite(optimum) else None

    def study_frame(self) -> dict[str, Any]:
        meta = self.function.meta_data
        about = {"id": meta.problem_id, "name": meta.name, "instance": meta.instance}
        front = self.pareto_front()
        return {"front": front, "negated": self.sign < 0, "precision": _PRECISION, "ioh": about}

    def __deepcopy__(self, _: Any) -> IOHProblem:
        """ioh's objects cannot be copied, so copies share one, with any logger on it."""
        duplicate = object.__new__(type(self))
        duplicate.__dict__.update(vars(self))
        return duplicate

    def __getstate__(self) -> dict[str, Any]:
        """Nor can they be pickled, so another process makes its own from the same numbers."""
        kind, meta = type(self.function), self.function.meta_data
        numbers = meta.problem_id, meta.instance, meta.n_variables
        is_built_in = kind.__module__.startswith("ioh.") and "Wrapped" not in kind.__name__
        if not is_built_in or _outline(kind.create(*numbers)) != _outline(self.function):
            raise TypeError(f"{meta.name} is not one of ioh's own, so it cannot leave this process")
        return vars(self) | {"function": (kind, numbers)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        kind, numbers = state["function"]
        self.__dict__.update(state, function=kind.create(*numbers))
