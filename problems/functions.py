"""F1-F10 of Hu & Wang (2024), Table 1, plain and shifted."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.problem import Problem

from pymoo_sparrow import _checks


def _rosenbrock(X: np.ndarray) -> np.ndarray:
    return (100 * (X[:, 1:] - X[:, :-1] ** 2) ** 2 + (X[:, :-1] - 1) ** 2).sum(axis=1)


def _ackley(X: np.ndarray) -> np.ndarray:
    radius, ripple = np.sqrt((X**2).mean(axis=1)), np.cos(2 * np.pi * X).mean(axis=1)
    return -20 * np.exp(-0.2 * radius) - np.exp(ripple) + 20 + np.e


class Definition(NamedTuple):
    title: str
    bound: float
    value: Callable[[np.ndarray], np.ndarray]
    optimum: float = 0.0  # every coordinate of the best point


FUNCTIONS = {
    "f1": Definition("Sphere", 100, lambda X: (X**2).sum(axis=1)),
    "f2": Definition("Schwefel 2.22", 10, lambda X: abs(X).sum(axis=1) + abs(X).prod(axis=1)),
    "f3": Definition("Schwefel 1.2", 100, lambda X: (X.cumsum(axis=1) ** 2).sum(axis=1)),
    "f4": Definition("Schwefel 2.21", 10, lambda X: abs(X).max(axis=1)),
    "f5": Definition("Rosenbrock", 30, _rosenbrock, 1.0),
    "f6": Definition("Step", 100, lambda X: ((X + 0.5) ** 2).sum(axis=1), -0.5),
    "f7": Definition(
        "Quartic", 1.28, lambda X: ((X**2) ** 2 * np.arange(1, X.shape[1] + 1)).sum(1)
    ),
    "f8": Definition(
        "Schwefel 2.26", 500, lambda X: -(X * np.sin(np.sqrt(abs(X)))).sum(axis=1), 420.96874636
    ),
    "f9": Definition("Rastrigin", 5.12, lambda X: (X**2 - 10 * np.cos(2 * np.pi * X) + 10).sum(1)),
    "f10": Definition("Ackley", 32, _ackley),
}


class BenchmarkFunction(Problem):
    """One of F1-F10.

    `shifted=True` moves the optimum to a point drawn with `seed` from the inner 80% of the box;
    `"diagonal"` moves it to (c, ..., c). F8 goes lower outside its box, so it cannot be moved:
    `True` mirrors random axes and `"diagonal"` leaves it. F7's noise comes from the running
    algorithm's generator, so a seeded run repeats.
    """

    def __init__(
        self, name: str, *, n_var: int = 30, shifted: bool | str = False, seed: int = 0
    ) -> None:
        self.key = _checks.choice("name", name, FUNCTIONS)
        self.shifted = _checks.choice("shifted", shifted, (False, True, "random", "diagonal"))
        _, bound, _, optimum = FUNCTIONS[name]
        n_var = _checks.whole("n_var", n_var, 2)
        super().__init__(n_var=n_var, xl=-bound, xu=bound, requires_kwargs=name == "f7")
        self.seed = seed
        rng = np.random.default_rng(seed)
        self.mirror, self.offset = np.ones(n_var), np.zeros(n_var)
        if shifted and name != "f8":
            size = 1 if shifted == "diagonal" else n_var
            self.offset += rng.uniform(-0.8 * bound, 0.8 * bound, size) - optimum
        elif shifted and shifted != "diagonal":
            self.mirror = rng.choice(np.array([-1.0, 1.0]), n_var)

    def name(self) -> str:
        return self.key.upper() + (" shifted" if self.shifted else "")

    def _evaluate(self, X: np.ndarray, out: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        f = FUNCTIONS[self.key].value((X - self.offset) * self.mirror if self.shifted else X)
        if self.key == "f7":
            algorithm = kwargs.get("algorithm")
            f = f + np.random.default_rng(algorithm and algorithm.random_state).random(len(X))
        out["F"] = f

    def _calc_pareto_set(self) -> np.ndarray:
        return FUNCTIONS[self.key].optimum * self.mirror + self.offset

    def _calc_pareto_front(self) -> np.ndarray:
        definition = FUNCTIONS[self.key]
        return definition.value(np.full((1, self.n_var), definition.optimum))
