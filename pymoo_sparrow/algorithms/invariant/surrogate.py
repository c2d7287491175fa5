"""A quadratic model of the points so far, for tiny budgets, after lq-CMA-ES (Hansen, 2019)."""

import numpy as np

from pymoo_sparrow.algorithms.invariant.relaxing import constraints_of
from pymoo_sparrow.algorithms.swarm import Swarm
from pymoo_sparrow.algorithms.swarm.points import Points
from pymoo_sparrow.algorithms.swarm.selection import best_first

TINY_BUDGET = 1000
#: Candidates that are drawn for each trial.
CANDIDATES = 5
_POINTS_A_TERM, _MOST_TERMS = 1.5, 250
_RIDGE, _FLATTEST = 1e-9, 1e-6
_TRUSTED = 3.0  # the longest step to a model's optimum, in the spreads of its points


class Quadratic:
    """With products of variables only if there are points enough. The first point weighs most."""

    def __init__(self, X: np.ndarray, Y: np.ndarray) -> None:
        self.centre, spread, n = X[0], X.std(axis=0), X.shape[1]
        self.spread = np.where(spread > 0, spread, 1)
        is_full = _n_terms(n) <= min(len(X) / 1.1, _MOST_TERMS)
        self._pairs = np.triu_indices(n) if is_full else (np.arange(n),) * 2
        weights = np.sqrt(np.linspace(20, 1, len(X)))[:, None]
        terms = self._terms(X) * weights
        ridge = _RIDGE * len(X) * np.eye(terms.shape[1])
        self.level = Y[0]
        self.weights = np.linalg.solve(terms.T @ terms + ridge, terms.T @ ((Y - Y[0]) * weights))

    def _terms(self, X: np.ndarray) -> np.ndarray:
        Z = (X - self.centre) / self.spread
        return np.hstack((np.ones((len(Z), 1)), Z, Z[:, self._pairs[0]] * Z[:, self._pairs[1]]))

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.level + self._terms(X) @ self.weights

    def optimum(self) -> np.ndarray:
        """Of the first output, by a Newton step that goes downhill along every axis."""
        n, weights = len(self.centre), self.weights[:, 0]
        half = np.zeros((n, n))
        half[self._pairs] = weights[1 + n :]
        curvatures, axes = np.linalg.eigh(half + half.T)
        least = _FLATTEST * np.abs(weights[1:]).max() + 1e-300
        step = -(weights[1 : 1 + n] @ axes) / np.maximum(np.abs(curvatures), least)
        return self.centre + self.spread * (axes @ step.clip(-_TRUSTED, _TRUSTED))


def _n_terms(n_var: int) -> int:
    return (n_var + 1) * (n_var + 2) // 2


class Surrogate:
    def __init__(self, swarm: Swarm) -> None:
        self.points, self.n_constraints = swarm.flock, swarm.problem.n_ieq_constr

    def add(self, trials: Points) -> None:
        self.points = Points.join([self.points, trials])

    def fitted(self, is_local: bool) -> Quadratic | None:
        """To the best points, or to all. None if too few have finite values."""
        points, n_var = self.points, self.points.X.shape[1]
        is_finite = np.isfinite(points.cv) & (np.abs(points.F) < 1e100).all(axis=1)
        rows = (order := best_first(points.F, points.cv))[is_finite[order]]
        n_terms = _n_terms(n_var) if _n_terms(n_var) <= _MOST_TERMS else 2 * n_var + 1
        own = points.take(rows[: int(_POINTS_A_TERM * n_terms) if is_local else None])
        if len(own.X) < n_var + 2:
            return None
        return Quadratic(
            own.X, np.hstack((own.F, constraints_of(own, "G")[:, : self.n_constraints]))
        )

    def likeliest(self, model: Quadratic, X: np.ndarray, n: int, rivals: np.ndarray) -> np.ndarray:
        """The rows of `X` that promise most, beside the points `rivals`."""
        F, G = np.split(model.predict(np.vstack((X, rivals))), [self.points.F.shape[1]], axis=1)
        order = best_first(np.ascontiguousarray(F), np.maximum(G, 0).sum(axis=1))
        return order[order < len(X)][:n]
