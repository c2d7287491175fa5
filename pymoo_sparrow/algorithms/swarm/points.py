"""Evaluated solutions as arrays, and their conversion to and from pymoo's Population."""

from collections.abc import Iterable, Sequence
from copy import copy
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from pymoo.core.individual import Individual, calc_cv, default_config
from pymoo.core.population import Population

from pymoo_sparrow._jit import kernel
from pymoo_sparrow.algorithms.swarm.variables import Variables

_EQUALITY_TOLERANCE = default_config()["cv_eq"]["eps"]
_EVALUATED = ("F", "G", "H")
_MOST_SHARED_VALUES = 2**13


@kernel
def _mark_failures(F: np.ndarray, cv: np.ndarray) -> None:
    for i in range(len(F)):
        failed = np.isnan(cv[i])
        for value in F[i]:
            failed |= not value < np.inf
        if failed:
            cv[i] = np.inf


def _violation(one: Individual) -> float:
    """The true one, though pymoo's adaptive wrappers relax an individual's own for a while."""
    return one.CV[0] if one.config["cache"] else calc_cv(one.G, one.H)


def outputs_of(extras: tuple[dict[str, Any], int] | None) -> dict[str, Any]:
    """What the problem returned for one point, besides F."""
    return {name: values[extras[1]] for name, values in extras[0].items()} if extras else {}


def _by_point(outputs: dict[str, Any], n_points: int) -> Iterable[tuple[dict[str, Any], int]]:
    """Points share their batch's outputs, unless one survivor would then keep too much alive."""
    if sum(map(np.size, outputs.values())) <= _MOST_SHARED_VALUES:
        return zip(repeat(outputs), range(n_points))
    return (
        ({name: [copy(values[k])] for name, values in outputs.items()}, 0) for k in range(n_points)
    )


class Points(NamedTuple):
    """A row per solution. A failed evaluation (NaN or +inf) has infinite violation."""

    X: np.ndarray  # (n, n_var)
    F: np.ndarray  # (n, n_obj)
    cv: np.ndarray  # (n,)
    extras: np.ndarray  # (n,) of None, or a batch's other outputs, such as G, and the row in those

    @classmethod
    def from_output(cls, X: np.ndarray, out: dict[str, np.ndarray]) -> Points:
        """From the dictionary that `Problem.evaluate` returns."""
        F = np.ascontiguousarray(out["F"]).reshape(len(X), -1)
        out = {name: values for name, values in out.items() if np.size(values)}
        cv, extras = np.zeros(len(X)), np.empty(len(X), dtype=object)
        if len(out) > 1:
            if "G" in out:
                cv += np.maximum(out["G"], 0).sum(axis=1)
            if "H" in out:
                cv += np.maximum(np.abs(out["H"]) - _EQUALITY_TOLERANCE, 0).sum(axis=1)
            others = {name: values for name, values in out.items() if name != "F"}
            extras = np.fromiter(_by_point(others, len(X)), object, len(X))
        _mark_failures(F, cv)
        return cls(X, F, cv, extras)

    @classmethod
    def from_population(cls, pop: Population, variables: Variables) -> Points:
        if any(one.F is None or np.size(one.F) == 0 for one in pop):
            raise ValueError("the population has not been evaluated: some individuals have no F")
        X = variables.encoded([one.X for one in pop])
        F = np.array([one.F for one in pop], dtype=float).reshape(len(pop), -1)
        cv = np.array([_violation(one) for one in pop], dtype=float)
        outputs = ({**one.data, "G": one.G, "H": one.H} for one in pop)
        batches = (({name: [value] for name, value in own.items()}, 0) for own in outputs)
        extras = np.fromiter(batches, object, len(pop))
        _mark_failures(F, cv)
        return cls(X, F, cv, extras)

    @classmethod
    def join(cls, parts: Sequence[Points]) -> Points:
        X, F, cv, extras = zip(*parts, strict=True)
        return cls(np.concatenate(X), np.concatenate(F), np.concatenate(cv), np.concatenate(extras))

    def take(self, rows: np.ndarray) -> Points:
        return Points(self.X.take(rows, 0), self.F.take(rows, 0), self.cv[rows], self.extras[rows])

    def population(self, variables: Variables) -> Population:
        individuals = []
        for x, f, cv, extras in zip(variables.decoded(self.X), *self[1:], strict=True):
            one = Individual(X=x, F=f.copy(), CV=np.array([cv]), **outputs_of(extras))
            one.evaluated = set(_EVALUATED)
            individuals.append(one)
        return Population(individuals)
