"""InvariantSSA."""

import numpy as np
import pytest
from pymoo.core.problem import Problem
from pymoo.optimize import minimize
from pymoo.termination import get_termination

from problems import get_problem
from problems.families import Mixed, Noisy, Shifted, of_pymoo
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
    assert done.algorithm.search.producers.n_birds >= 16 and len(done.pop) <= 7


def test_the_flock_regrows_when_a_run_is_extended():
    done = minimize(Shifted("sphere", 10, 0), InvariantSSA(pop_size=64), ("n_gen", 6), seed=1)
    done.algorithm.termination = get_termination("n_gen", 1000)
    for _ in range(100):
        done.algorithm.next()
    assert 56 <= len(done.algorithm.pop) <= 60


@pytest.mark.parametrize(
    ("problem", "budget", "limit"),
    [
        (Shifted("ellipsoid", 5, 7), 150, 1e-4),
        (Shifted("ellipsoid", 10, 7, steps=10), 3000, 1e-9),
        (Mixed("sphere", 3, 7), 2000, 1e-3),
        (of_pymoo("g5"), 10_000, 5130),
        (of_pymoo("g7"), 10_000, 24.6),
    ],
    ids=["tiny budget", "integers", "mixed", "equalities", "inequalities"],
)
def test_it_solves_each_family(problem, budget, limit):
    assert median_of(np.min, problem, InvariantSSA(), ("n_eval", budget)) < limit


def test_it_finds_a_narrow_feasible_front():
    results = [minimize(of_pymoo("mw2"), InvariantSSA(), ("n_eval", 8000), seed=k) for k in SEEDS]
    assert sum(res.F is not None and len(res.F) > 5 for res in results) >= 4


def test_under_noise_it_returns_a_good_point_and_no_lucky_draw():
    """The luckiest of these draws is about -3."""
    problems = [Noisy("sphere", 5, seed, 1.0, 0.0) for seed in range(9)]
    results = [minimize(one, InvariantSSA(), ("n_eval", 3000), seed=1) for one in problems]
    truths = [one.true_values(res.X[None])[0] for one, res in zip(problems, results, strict=True)]
    assert np.median(truths) < 0.3 and np.median([res.F[0] for res in results]) > -1


class Spoiled(Noisy):
    """A noisy sphere with a circle to keep to, or with part of its box ruined."""

    def __init__(self, seed, noise=1.0, ruined=None, on_circle=False):
        super().__init__("sphere", 5, seed, noise, 0.0)
        self.ruined, self.n_eq_constr, self.n_ieq_constr = ruined, int(on_circle), int(on_circle)

    def _evaluate(self, X, out, *args, **kwargs):
        super()._evaluate(X, out)
        if self.ruined is not None:
            out["F"][self.noise.random(len(X)) < 0.2] = np.nan
            out["F"][np.abs(X - self.optimum).max(axis=1) > 6] = self.ruined
        if self.n_eq_constr:
            out["H"], out["G"] = (X**2).sum(axis=1) - 1, np.where(X[:, 0] > 2, 1, -np.inf)


@pytest.mark.parametrize("ruined", [np.nan, 1e10])
def test_noise_is_noticed_amid_failures_and_penalties(ruined):
    runs = [
        minimize(Spoiled(k, ruined=ruined), InvariantSSA(), ("n_gen", 15), seed=k) for k in SEEDS
    ]
    assert all(run.algorithm.search.noise for run in runs)


def test_noise_does_not_cost_an_equality():
    problems = [Spoiled(seed, 1e-3, on_circle=True) for seed in SEEDS]
    results = [minimize(one, InvariantSSA(), ("n_eval", 3000), seed=1) for one in problems]
    assert sum(res.F is not None for res in results) >= 4


def test_batches_stay_small_where_no_limit_on_evaluations_pays_for_more():
    done = minimize(Spoiled(0), InvariantSSA(), ("n_gen", 60), seed=0)
    assert done.algorithm.evaluator.n_eval < 60 * 100


def test_the_default_termination_waits_out_small_generations():
    values = [minimize(of_pymoo("cantilevered_beam"), InvariantSSA(), seed=k).F for k in range(3)]
    assert np.median(values) < 93.5
