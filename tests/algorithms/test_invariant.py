"""InvariantSSA."""

import numpy as np
import pytest
from pymoo.core.problem import Problem
from pymoo.optimize import minimize

from problems import get_problem
from pymoo_sparrow import InvariantSSA
from tests.algorithms.seeds import SEEDS, median_of


class Moved(Problem):
    """A rugged problem, seen through x = scale * z + shift and F = gain * f + offset."""

    def __init__(self, n_obj, scale=1.0, shift=0.0, gain=1.0, offset=0.0):
        ones = np.ones(5)
        super().__init__(
            n_var=5, n_obj=n_obj, xl=shift - 5 * scale * ones, xu=shift + 5 * scale * ones
        )
        self.scale, self.shift, self.gain, self.offset, self.visited = (
            scale,
            shift,
            gain,
            offset,
            [],
        )

    def _evaluate(self, X, out, *args, **kwargs):
        Z = (X - self.shift) / self.scale
        self.visited.append(Z)
        f = [((Z.cumsum(axis=1) - k) ** 2 + np.cos(3 * Z)).sum(axis=1) for k in range(self.n_obj)]
        out["F"] = self.gain * np.column_stack(f) + self.offset


@pytest.mark.parametrize("n_obj", [1, 2])
@pytest.mark.parametrize(
    "change",
    [
        {"shift": np.array([300.0, -70, 5, 0, 1000])},
        {"scale": np.array([1e-3, 1, 7, 1e4, 0.3])},
        {"gain": 1e5, "offset": -40.0},
    ],
    ids=["shift", "scale", "objective"],
)
def test_shifting_or_rescaling_changes_nothing(n_obj, change):
    def gap(seed):
        plain, moved = Moved(n_obj), Moved(n_obj, **change)
        for problem in (plain, moved):
            minimize(problem, InvariantSSA(), ("n_gen", 40), seed=seed)
        first, second = np.vstack(plain.visited), np.vstack(moved.visited)
        return np.abs(first - second).max() if first.shape == second.shape else np.inf

    # In about one run of a hundred, rounding breaks a tie the other way and the two part.
    assert np.median([gap(seed) for seed in SEEDS]) < 1e-6


@pytest.mark.parametrize(
    ("name", "n_var", "budget"), [("f3", 10, 5000), ("f10", 10, 6000), ("f1", 200, 30_000)]
)
def test_it_solves_shifted_functions(name, n_var, budget):
    problem = get_problem(name, shifted=True, n_var=n_var)
    assert median_of(np.min, problem, InvariantSSA(), ("n_eval", budget)) < 1e-6


def test_producers_restart_in_greater_numbers_and_the_flock_shrinks():
    done = minimize(
        get_problem("f9", shifted=True, n_var=4), InvariantSSA(), ("n_eval", 6000), seed=1
    )
    assert done.algorithm.gaussian.n_samples >= 16 and len(done.pop) <= 7
