"""The BBOB functions of the `ioh` package as pymoo problems."""

from functools import cache
from typing import Any

import numpy as np
from pymoo.core.problem import Problem

TARGETS = np.logspace(2, -8, 51)


@cache
def _function(number: int, instance: int, n_var: int) -> Any:
    import ioh

    return ioh.get_problem(number, instance, n_var, ioh.ProblemClass.BBOB)


class BBOB(Problem):
    """Function 1 to 24. It holds only numbers, because ioh's objects cannot be pickled."""

    def __init__(self, number: int, instance: int = 1, n_var: int = 10) -> None:
        super().__init__(n_var=n_var, xl=-5.0, xu=5.0)
        self.key = number, instance, n_var

    @property
    def function(self) -> Any:
        return _function(*self.key)

    def name(self) -> str:
        return "bbob{}-{}".format(*self.key)

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = np.array(self.function(X.tolist()))

    def _calc_pareto_front(self) -> np.ndarray:
        return np.array([[self.function.optimum.y]])


def share_of_targets(gaps: Any) -> np.ndarray:
    """For each distance from the optimum, the share of the 51 targets that it reaches."""
    return (np.asarray(gaps)[..., None] <= TARGETS).mean(axis=-1)
