"""The values of a study's runs, at their ends and along the way."""

import bisect
import copy
import math
from collections.abc import Callable
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.study.indicators import MINIMISED, TITLES, Yardstick
from pymoo_sparrow.study.own_indicators import OwnIndicator
from pymoo_sparrow.study.runs import Key, Run

KEY = ["problem", "algorithm", "seed"]
Measure = Callable[[np.ndarray, Any], float]  # of F and X


class Measurements:
    """The part of `Study` that measures. Its statistics and tables are built on this."""

    def __init__(self, frames: dict[str, dict[str, Any]], runs: dict[Key, Run]) -> None:
        self._runs, self._own = runs, dict[str, OwnIndicator]()
        self.problems = list(frames)
        self.algorithms = list(dict.fromkeys(algorithm for _, algorithm, _ in runs))
        self.yardsticks = {
            name: Yardstick(
                frame, [F for run in self._runs_on(name).values() for F in run.fronts[-1:]]
            )
            for name, frame in frames.items()
        }
        self._is_cut = False
        self._curves: dict[tuple[str, str], pd.DataFrame] = {}

    def _runs_on(self, problem: str) -> dict[Key, Run]:
        return {key: run for key, run in self._runs.items() if key[0] == problem}

    def _forget(self) -> None:
        self._curves = {}
        for name in ("runs", "history"):
            vars(self).pop(name, None)

    def _measures(self, problem: str) -> dict[str, Measure]:
        yardstick = self.yardsticks[problem]
        built_in: dict[str, Measure] = {
            name: lambda F, _, name=name: yardstick.measure(F, name)  # type: ignore[misc]
            for name in yardstick.metrics
        }
        return built_in | {name: one.bound(problem, yardstick) for name, one in self._own.items()}

    def add_indicator(
        self, name: str, indicator: Any, higher_is_better: bool | None = None
    ) -> None:
        """Make another metric, which every table and figure then takes by its name.

        Parameters
        ----------
        name
            Its name, and its column in `runs`.
        indicator
            One of pymoo's: an instance, or a class such as `GD`, which gets the reference
            front. Or a function of a result's `F`; it also gets any of `front`, `X` and `problem`
            (the name) that it has as parameters. The objectives are not scaled.
        higher_is_better
            By default, only for pymoo's hypervolume.
        """
        if not isinstance(name, str) or (name in self.runs and name not in self._own):
            raise ValueError(f"name must be text that is not a column of runs yet, got {name!r}")
        extended = copy.copy(self)  # so that an indicator that fails changes nothing
        extended._own = self._own | {name: OwnIndicator.of(indicator, higher_is_better)}
        extended._forget()
        runs, self._own = extended.runs, extended._own
        self._forget()
        self.runs = runs

    @cached_property
    def runs(self) -> pd.DataFrame:
        rows, measures = [], {problem: self._measures(problem) for problem in self.problems}
        for key, run in self._runs.items():
            row: dict[str, Any] = dict(zip(KEY, key, strict=True))
            F = run.fronts[-1] if run.fronts else np.empty((0, self.yardsticks[key[0]].n_obj))
            row |= {"n_eval": max(run.evaluations, default=0), "seconds": run.seconds}
            row["n_points"] = len(F)
            for name, measure in measures[key[0]].items():
                row[name] = math.nan if run.failure else measure(F, run.X if run.X.size else None)
            rows.append(row | dict(run.summary))
        return pd.DataFrame(rows).assign(failure=[run.failure for run in self._runs.values()])

    def curves(self, problem: str, metric: str | None = None) -> pd.DataFrame:
        """Return one metric's `value` at each checkpoint of a problem's runs."""
        metric, measures = self.metric_of(problem, metric), self._measures(problem)
        if (problem, metric) not in self._curves:
            measure = measures[_checks.choice("a metric that has a history", metric, measures)]
            rows = [
                (*key, spent, run.clock[k] if run.clock else math.nan, measure(F, None))
                for key, run in self._runs_on(problem).items()
                for k, (spent, F) in enumerate(zip(run.evaluations, run.fronts, strict=True))
            ]
            table = pd.DataFrame(rows, columns=[*KEY, "n_eval", "seconds", "value"])
            self._curves[problem, metric] = table.astype(
                {"n_eval": int, "seconds": float, "value": float}
            )
        return self._curves[problem, metric].copy()

    def attained(self, problem: str, metric: str, optimum: float | None = None) -> pd.DataFrame:
        """`curves` less any `optimum`, with what each run had surely reached by then.

        Under noise, that is the worst of its later means, and a gap counts by its size.
        """
        curves, runs = self.curves(problem, metric), self._runs_on(problem)
        sign = -1 if self.is_maximised(metric) else 1
        curves["value"] -= optimum or 0.0
        is_noisy = np.array(
            [runs[key].is_reevaluated for key in curves[KEY].itertuples(False, None)], bool
        )
        noisy = curves[is_noisy][::-1]
        losses = (
            noisy["value"].abs()
            if metric == "gap" or optimum is not None
            else sign * noisy["value"]
        )
        curves.loc[noisy.index, "value"] = sign * losses.groupby([noisy[k] for k in KEY]).cummax()
        return curves

    @cached_property
    def history(self) -> pd.DataFrame:
        parts = []
        for problem in self.problems:
            values = {name: self.curves(problem, name)["value"] for name in self._measures(problem)}
            parts.append(self.curves(problem).drop(columns="value").assign(**values))
        return pd.concat(parts, ignore_index=True)

    @property
    def references(self) -> pd.DataFrame:
        stated = [yardstick.stated() for yardstick in self.yardsticks.values()]
        return pd.DataFrame(stated, index=pd.Index(self.problems, name="problem"))

    @property
    def has_unequal_evaluations(self) -> bool:
        kinds = {run.has_cheap_evaluations for run in self._runs.values() if not run.failure}
        return len(kinds) > 1

    @property
    def notes(self) -> list[str]:
        def named(place: int, flag: str) -> str:
            keys = (key for key, run in self._runs.items() if getattr(run, flag))
            return ", ".join(dict.fromkeys(str(key[place]) for key in keys))

        notes = []
        if noisy := named(0, "is_reevaluated"):
            notes.append(f"Because of noise, results on {noisy} are means of fresh evaluations.")
        if many := ", ".join(name for name, one in self.yardsticks.items() if one.is_estimated):
            notes.append(f"Hypervolume on {many} is an estimate.")
        if self.has_unequal_evaluations:
            cheap = named(1, "has_cheap_evaluations")
            notes.append(f"An evaluation by {cheap} costs far less than one by the others.")
        ones = self.yardsticks.items()
        if negated := ", ".join(k for k, one in ones if one.negated and one.metrics[0] == "best"):
            notes.append(f"Values on {negated} are to be maximised, and are shown negated.")
        return notes + ["Each run is taken as it stood at an equal time."] * self._is_cut

    def within(self, seconds: float | None = None) -> Self:
        """Return this study with each run as it stood after so many seconds.

        By default that is, for each problem, the median time of the quickest algorithm; but no less
        than the slowest one's for its first generation. The reference fronts stay the same.
        """
        if any(not run.clock and not run.failure for run in self._runs.values()):
            raise ValueError("these runs were saved without their times; run the study again")
        cut = copy.copy(self)
        cut._runs, cut._is_cut = {}, True
        cut._forget()
        for problem in self.problems:
            runs = self._runs_on(problem)
            limit = _shared_time(runs) if seconds is None else _checks.number("seconds", seconds, 0)
            cut._runs |= {key: _until(run, limit) for key, run in runs.items()}
        return cut

    def result(self, problem: str, algorithm: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
        """Return one run's X and F. A run that failed raises a ValueError."""
        run = self._runs[problem, algorithm, seed]
        if run.failure:
            raise ValueError(f"that run failed: {run.failure}")
        return run.X, run.fronts[-1]

    def metric_of(self, problem: str, metric: str | None = None) -> str:
        """Return the name of the metric for a problem: the given one, or its default."""
        usual = self.yardsticks[_checks.choice("problem", problem, self.problems)].metrics
        summarised = {name: None for run in self._runs_on(problem).values() for name in run.summary}
        known = [*usual, "seconds", *self._own, *summarised]
        return _checks.choice(f"metric for {problem}", metric or usual[0], known)

    def n_feasible(self, problem: str) -> pd.Series:
        own = self.runs[self.runs["problem"] == problem]
        return own["n_points"].gt(0).groupby(own["algorithm"]).sum()

    def title_of(self, problem: str, metric: str | None = None) -> str:
        metric = self.metric_of(problem, metric)
        return TITLES.get(metric, metric)

    def is_maximised(self, metric: str) -> bool:
        return self._own[metric].is_maximised if metric in self._own else metric not in MINIMISED

    def values(self, problem: str, metric: str | None = None) -> pd.DataFrame:
        """Return a problem's final values, with a row per seed and a column per algorithm."""
        own = self.runs[self.runs["problem"] == problem]
        table = own.pivot(index="seed", columns="algorithm", values=self.metric_of(problem, metric))
        return table[self.algorithms]


def _shared_time(runs: dict[Key, Run]) -> float:
    ends = [(key[1], run.clock[0], run.clock[-1]) for key, run in runs.items() if run.clock]
    medians = (
        pd.DataFrame(ends, columns=["algorithm", "first", "last"]).groupby("algorithm").median()
    )
    return max(medians["first"].max(), medians["last"].min())


def _until(run: Run, seconds: float) -> Run:
    """A run keeps at least its first generation. Earlier points and summaries are not stored."""
    n = max(bisect.bisect_right(run.clock, seconds), 1)
    if run.failure:
        return run
    return run._replace(
        evaluations=run.evaluations[:n],
        fronts=run.fronts[:n],
        X=np.empty(0),
        seconds=run.clock[n - 1],
        clock=run.clock[:n],
        summary={},
    )
