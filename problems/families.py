"""Families of problems on which a general optimiser is judged."""

from collections.abc import Callable
from typing import Any

import numpy as np
from pymoo.core.problem import Problem
from pymoo.core.variable import Binary, Choice, Integer, Real
from pymoo.problems import get_problem

Function = Callable[[np.ndarray], np.ndarray]


def _ellipsoid(Z: np.ndarray) -> np.ndarray:
    return Z**2 @ np.geomspace(1, 1e4, Z.shape[1])


def _rosenbrock(Z: np.ndarray) -> np.ndarray:
    X = Z + 1
    return (100 * (X[:, 1:] - X[:, :-1] ** 2) ** 2 + Z[:, :-1] ** 2).sum(axis=1)


def _ackley(Z: np.ndarray) -> np.ndarray:
    funnel = 20 - 20 * np.exp(-0.2 * np.sqrt((Z**2).mean(axis=1)))
    return funnel + np.e - np.exp(np.cos(2 * np.pi * Z).mean(axis=1))


#: Each is 0 at the origin, and above it elsewhere.
FUNCTIONS: dict[str, Function] = {
    "sphere": lambda Z: (Z**2).sum(axis=1),
    "ellipsoid": _ellipsoid,
    "ridge": lambda Z: (Z.cumsum(axis=1) ** 2).sum(axis=1),
    "rosenbrock": _rosenbrock,
    "rastrigin": lambda Z: (Z**2 + 10 - 10 * np.cos(2 * np.pi * Z)).sum(axis=1),
    "ackley": _ackley,
    "peak": lambda Z: np.abs(Z).max(axis=1),
    "griewank": lambda Z: (
        1
        + (Z**2).sum(axis=1) / 40
        - np.cos(10 * Z / np.sqrt(1 + np.arange(Z.shape[1]))).prod(axis=1)
    ),
}


class Shifted(Problem):
    """A function on [-5, 5], whose optimum `seed` places. With `steps`, on a grid of integers."""

    def __init__(self, function: str, n_var: int, seed: int, steps: int | None = None) -> None:
        reach = 5 * (steps or 1)
        super().__init__(n_var=n_var, xl=-reach, xu=reach, vtype=int if steps else float)
        self.function, self.unit = function, 1 / (steps or 1)
        self.optimum = np.random.default_rng(seed).uniform(-4, 4, n_var) / self.unit
        self.optimum = self.optimum.round() if steps else self.optimum

    def true_values(self, X: np.ndarray) -> np.ndarray:
        X = np.round(X) if self.vtype is int else X
        return FUNCTIONS[self.function]((X - self.optimum) * self.unit)

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        out["F"] = self.true_values(X)

    def _calc_pareto_front(self) -> np.ndarray:
        return np.zeros((1, 1))


class Noisy(Shifted):
    """With normal noise of a fixed size, and of a share of the value."""

    def __init__(self, function: str, n_var: int, seed: int, fixed: float, share: float) -> None:
        super().__init__(function, n_var, seed)
        self.fixed, self.share, self.noise = fixed, share, np.random.default_rng(seed)

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        values = self.true_values(X)
        out["F"] = values + (self.fixed + self.share * values) * self.noise.standard_normal(len(X))


class Mixed(Problem):
    """So many each of reals, integers, bits and choices. A wrong choice moves a real's optimum."""

    def __init__(self, function: str, n_each: int, seed: int) -> None:
        kinds = {
            "real": lambda: Real(bounds=(-5, 5)),
            "whole": lambda: Integer(bounds=(-10, 10)),
            "bit": Binary,
            "choice": lambda: Choice(options=list("abcde")),
        }
        super().__init__(
            vars={f"{k} {j}": make() for k, make in kinds.items() for j in range(n_each)}
        )
        rng, self.function = np.random.default_rng(seed), function
        self.optimum = np.r_[rng.uniform(-4, 4, n_each), rng.integers(-8, 9, n_each)]
        self.bits = rng.random(n_each) < 0.5
        self.costs = [
            dict(zip("abcde", rng.permutation(5) / 4, strict=True)) for _ in range(n_each)
        ]

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        cells = np.array([[x[name] for name in self.vars] for x in X], object)
        reals, wholes, bits, choices = np.split(cells, 4, axis=1)
        costs = np.array(
            [list(map(dict.__getitem__, self.costs, row, strict=True)) for row in choices]
        )
        Z = np.hstack((reals + costs, wholes)).astype(float) - self.optimum
        out["F"] = FUNCTIONS[self.function](Z) + (costs + (bits != self.bits)).sum(axis=1)

    def _calc_pareto_front(self) -> np.ndarray:
        return np.zeros((1, 1))


def of_pymoo(name: str, *args: Any, front: Any = None, **options: Any) -> Problem:
    """With this front or none, for pymoo would download or sample some of its own."""
    problem = get_problem(name, *args, **options)
    problem.cache = {"pareto_front": front}
    return problem


def many_objectives(name: str, n_obj: int) -> Problem:
    """Only a front's scale is needed for hypervolume, so its corners stand in for it."""
    if name.startswith("wfg"):
        front = np.diag(2.0 * np.arange(1, n_obj + 1))
        return of_pymoo(name, n_var=2 * n_obj + 8, n_obj=n_obj, k=2 * n_obj - 2, front=front)
    front = np.eye(n_obj) / (2 if name == "dtlz1" else 1)
    return of_pymoo(name, n_var=n_obj + (4 if name == "dtlz1" else 9), n_obj=n_obj, front=front)
