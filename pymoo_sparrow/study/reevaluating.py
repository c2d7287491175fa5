"""Evaluating a run's points again: to notice noise, to judge without luck, and to see a change."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.individual import calc_cv
from pymoo.core.problem import Problem

from pymoo_sparrow.algorithms.swarm.variables import Variables

# Draws at each point of a witness: to see whether there is noise, and then to measure it.
_FIRST_DRAWS, _NOISY_DRAWS = 3, 20
# Values within this share of their size differ only by rounding, as between processors.
_ROUNDING = 1e-9
# Noisy means agree if they are within so many standard errors.
_STANDARD_ERRORS = 6
# The shares of a run's evaluations that are spent again on its best point, on its front, and on
# its earlier points. A front needs most, since hypervolume keeps whichever means are lucky.
_FOR_BEST, _FOR_FRONT, _FOR_HISTORY = 0.1, 2.0, 0.25
_LEAST_DRAWS, _MOST_DRAWS = 10, 100


def _draws(problem: Problem, X: np.ndarray, n: int, **kwargs: Any) -> np.ndarray:
    """Shape (len(X), n, outputs): the objectives, and then any inequalities and equalities."""
    out = problem.evaluate(
        X.repeat(n, axis=0), return_values_of=["F", "G", "H"], return_as_dictionary=True, **kwargs
    )
    return np.concatenate([np.reshape(out[key], (len(X), n, -1)) for key in "FGH"], axis=2)


def _moments(draws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The mean and deviation of the draws that did not fail. The mean is NaN if all did."""
    counts = np.isfinite(draws).sum(axis=1)
    with np.errstate(all="ignore"):
        mean = np.where(np.isfinite(draws), draws, 0).sum(axis=1) / counts
        squares = np.where(np.isfinite(draws), draws - mean[:, None], 0) ** 2
        return mean, np.sqrt(squares.sum(axis=1) / np.maximum(counts - 1, 1))


def _rounding(mean: np.ndarray) -> np.ndarray:
    return _ROUNDING * np.abs(np.nan_to_num(mean)).max(axis=0)


class Witness(NamedTuple):
    """A few of a run's points, with what the problem gives there."""

    X: np.ndarray  # mixed variables are stored as their coordinates
    mean: np.ndarray
    deviation: np.ndarray  # 0 without noise

    @classmethod
    def of(cls, problem: Problem, X: np.ndarray) -> Witness:
        mean, deviation = _moments(_draws(problem, X, _FIRST_DRAWS))
        if (deviation > _rounding(mean)).any():
            mean, deviation = _moments(_draws(problem, X, _NOISY_DRAWS))
        else:
            deviation = np.zeros_like(mean)
        if getattr(problem, "vars", None):
            X = Variables(problem).encoded(X)
        return cls(X, mean, deviation)

    @property
    def is_noisy(self) -> bool:
        return bool(self.deviation.any())

    def belies(self, F: np.ndarray) -> bool:
        """Whether the last point gave other objectives in the run, as by a rare stroke of luck."""
        now = self.mean[-1, : len(F)]
        return not (np.abs(now - F) <= _rounding(self.mean)[: len(F)]).all()

    def holds_for(self, problem: Problem) -> bool:
        try:
            X = Variables(problem).decoded(self.X) if getattr(problem, "vars", None) else self.X
            mean, deviation = _moments(_draws(problem, X, _NOISY_DRAWS if self.is_noisy else 1))
            error = np.hypot(deviation, self.deviation) / np.sqrt(_NOISY_DRAWS)
            allowed = _STANDARD_ERRORS * error + _rounding(self.mean)
            have_failed = np.isnan(mean) & np.isnan(self.mean)
            return bool(((np.abs(mean - self.mean) <= allowed) | have_failed).all())
        except Exception:  # the problem no longer takes these points
            return False


def fresh_values(
    problem: Problem, algorithm: Any, checkpoints: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Mean objectives of new draws at each checkpoint's points; NaN where those are infeasible."""

    def means(X: np.ndarray, share: float, least: int) -> np.ndarray:
        n = int(np.clip(share * algorithm.evaluator.n_eval / len(X), least, _MOST_DRAWS))
        mean, _ = _moments(_draws(problem, X, n, algorithm=algorithm))
        F, G, H = np.split(mean, np.cumsum([problem.n_obj, problem.n_ieq_constr]), axis=1)
        is_feasible = [calc_cv(g, h) <= 0 for g, h in zip(G, H, strict=True)]
        return np.where(np.reshape(is_feasible, (-1, 1)), F, np.nan)

    def key(x: Any) -> Any:
        return x.tobytes() if isinstance(x, np.ndarray) and x.dtype != object else repr(x)

    values: dict[Any, np.ndarray] = {}
    for group, *effort in (
        (checkpoints[-1:], _FOR_BEST if problem.n_obj == 1 else _FOR_FRONT, _LEAST_DRAWS),
        (checkpoints[:-1], _FOR_HISTORY, 1),
    ):
        if new := {key(x): x for X in group for x in X if key(x) not in values}:
            values.update(zip(new, means(np.array(list(new.values())), *effort), strict=True))  # type: ignore[arg-type]
    return [np.reshape([values[key(x)] for x in X], (len(X), problem.n_obj)) for X in checkpoints]
