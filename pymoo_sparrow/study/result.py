"""A study's result: tidy tables and statistics."""

import os
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.study import statistics, tables
from pymoo_sparrow.study.indicators import HIGHER_IS_BETTER, Yardstick
from pymoo_sparrow.study.runs import Run, failed, load_plan, load_run

Key = tuple[str, str, int]  # problem, algorithm, seed
_KEY = ["problem", "algorithm", "seed"]
# With fewer problems than this, a test over problems has no power.
_ENOUGH_PROBLEMS = 5


class Study:
    """The runs that `compare` made, as tables and statistics.

    A `metric` is "hypervolume" (the default), "hv_share" or "igd_plus" on several objectives, and
    "best" (the default) or "gap" on one; or "seconds". In ranks and tests a failed run comes last.

    Attributes
    ----------
    runs
        A row per run: `n_eval`, `seconds`, `n_points`, the indicators, and `failure`.
    history
        A row per run and checkpoint: `n_eval` and the indicators.
    references
        A row per problem: the front, scale and reference point that its indicators use.
    """

    def __init__(self, frames: dict[str, dict[str, Any]], runs: dict[Key, Run]) -> None:
        self._runs = runs
        self.problems = list(frames)
        self.algorithms = list(dict.fromkeys(algorithm for _, algorithm, _ in runs))
        self.yardsticks = {
            name: Yardstick(
                frame, [F for k, run in runs.items() if k[0] == name for F in run.fronts[-1:]]
            )
            for name, frame in frames.items()
        }

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Study":
        """Open a `study-*.json`, or the one in a folder that was run last."""
        path = Path(path)
        if path.is_dir():
            plans = sorted(path.glob("study-*.json"), key=lambda plan: plan.stat().st_mtime_ns)
            if not plans:
                raise FileNotFoundError(f"{str(path)!r} holds no study")
            path = plans[-1]
        plan = load_plan(path)
        runs = {
            (problem, algorithm, seed): load_run(path.parent / "runs" / name) or failed("not run")
            for problem, algorithm, seed, name in plan["runs"]
        }
        return cls(plan["problems"], runs)

    @cached_property
    def runs(self) -> pd.DataFrame:
        rows = []
        for key, run in self._runs.items():
            row: dict[str, Any] = dict(zip(_KEY, key, strict=True))
            row |= {"n_eval": max(run.evaluations, default=0), "seconds": run.seconds}
            yardstick = self.yardsticks[key[0]]
            F = run.fronts[-1] if run.fronts else np.empty((0, yardstick.n_obj))
            values = yardstick.measure(F)
            row |= {"n_points": len(F)} | (dict.fromkeys(values, np.nan) if run.failure else values)
            rows.append(row)
        return pd.DataFrame(rows).assign(failure=[run.failure for run in self._runs.values()])

    @cached_property
    def history(self) -> pd.DataFrame:
        rows = [
            dict(zip(_KEY, key, strict=True), n_eval=spent, **self.yardsticks[key[0]].measure(F))
            for key, run in self._runs.items()
            for spent, F in zip(run.evaluations, run.fronts, strict=True)
        ]
        return pd.DataFrame(rows, columns=None if rows else [*_KEY, "n_eval"])

    @property
    def references(self) -> pd.DataFrame:
        stated = [yardstick.stated() for yardstick in self.yardsticks.values()]
        return pd.DataFrame(stated, index=pd.Index(self.problems, name="problem"))

    def result(self, problem: str, algorithm: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return one run's X and F. A run that failed raises a ValueError."""
        run = self._runs[problem, algorithm, seed]
        if run.failure:
            raise ValueError(f"that run failed: {run.failure}")
        return run.X, run.fronts[-1]

    def metric_of(self, problem: str, metric: str | None = None) -> str:
        """Return the name of the metric for a problem: the given one, or its default."""
        n_obj = self.yardsticks[_checks.choice("problem", problem, self.problems)].n_obj
        own = ["best", "gap"] if n_obj == 1 else ["hypervolume", "hv_share", "igd_plus"]
        return _checks.choice(f"metric for {problem}", metric or own[0], [*own, "seconds"])

    def values(self, problem: str, metric: str | None = None) -> pd.DataFrame:
        """Return a problem's final values, with a row per seed and a column per algorithm."""
        own = self.runs[self.runs["problem"] == problem]
        table = own.pivot(index="seed", columns="algorithm", values=self.metric_of(problem, metric))
        return table[self.algorithms]

    def _losses(self, problem: str, metric: str | None) -> pd.DataFrame:
        values = self.values(problem, metric)
        return (-values if HIGHER_IS_BETTER[self.metric_of(problem, metric)] else values).fillna(
            np.inf
        )

    def summary(self, metric: str | None = None) -> pd.DataFrame:
        """Return each algorithm's median, mean and spread over the seeds, for each problem."""
        parts = []
        for problem in self.problems:
            with np.errstate(invalid="ignore"):
                part = self.values(problem, metric).agg(["median", "mean", "std", "count"]).T
            part.insert(0, "metric", self.metric_of(problem, metric))
            parts.append(part.astype({"count": int}).rename(columns={"count": "runs"}))
        return pd.concat(parts, keys=self.problems, names=_KEY[:2]).reset_index()

    def ranks(
        self, metric: str | None = None, *, blocks: str | None = None, alpha: float = 0.05
    ) -> pd.DataFrame:
        """Return Friedman's mean ranks, best first.

        `.attrs` has his `p_value` and Nemenyi's `critical_difference`.

        Parameters
        ----------
        metric
            What to rank by.
        blocks
            "problems" ranks each problem's medians, and speaks of problems like these. "runs" ranks
            each problem and seed, and speaks of these problems only. The default is "problems" if
            there are at least five.
        alpha
            The level of the critical difference.
        """
        blocks = blocks or ("problems" if len(self.problems) >= _ENOUGH_PROBLEMS else "runs")
        losses = [self._losses(problem, metric) for problem in self.problems]
        if _checks.choice("blocks", blocks, ("problems", "runs")) == "problems":
            losses = [one.median().to_frame().T for one in losses]
        table = pd.concat(losses)
        ranks = table.rank(axis=1).mean().sort_values(kind="stable").reset_index(name="mean_rank")
        ranks.attrs = {
            "blocks": blocks,
            "p_value": statistics.friedman_p(table),
            "critical_difference": statistics.critical_difference(len(table), len(ranks), alpha),
        }
        return ranks

    def pairwise(self, metric: str | None = None) -> pd.DataFrame:
        """Return Mann-Whitney tests, Holm-corrected within each problem.

        `a12` is the chance that a run of `algorithm` beats a run of `versus`.
        """
        parts = [statistics.pairwise(self._losses(problem, metric)) for problem in self.problems]
        table = pd.concat(parts, keys=self.problems, names=["problem"])
        return table.reset_index("problem").reset_index(drop=True)

    def to_markdown(self, table: pd.DataFrame | None = None) -> str:
        """Return the summary, or another of this study's tables, as Markdown."""
        return tables.to_markdown(self.summary() if table is None else table)

    def to_latex(self, table: pd.DataFrame | None = None) -> str:
        """Return the summary, or another of this study's tables, as LaTeX."""
        return tables.to_latex(self.summary() if table is None else table)

    def __repr__(self) -> str:
        return f"<Study of {len(self._runs)} runs>\n{self.summary().to_string(index=False)}"
