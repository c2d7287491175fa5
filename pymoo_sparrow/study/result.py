"""A study's result: tidy tables and statistics."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymoo_sparrow import _checks
from pymoo_sparrow.study import statistics, tables, targets
from pymoo_sparrow.study.folders import load_plan, load_run
from pymoo_sparrow.study.iohprofiler.files import write_study
from pymoo_sparrow.study.measuring import KEY, Measurements
from pymoo_sparrow.study.runs import failed

# With fewer problems than this, a test over problems has no power.
_ENOUGH_PROBLEMS = 5


class Study(Measurements):
    """The runs that `compare` made, as tables and statistics.

    A `metric` is "hypervolume" (the default), "hv_share" or "igd_plus" on several objectives, and
    "best" (the default) or "gap" on one. It may also be "seconds", a name from `add_indicator`, or
    a column of `rule_sets`. In ranks and tests a failed run comes last.

    Attributes
    ----------
    runs
        A row per run: `n_eval`, `seconds`, `n_points`, the indicators, and `failure`.
    history
        A row per run and checkpoint: `n_eval`, `seconds` and the indicators.
    references
        A row per problem: the front, scale and reference point that its indicators use.
    notes
        Sentences on whatever is special in how these runs were judged.
    """

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Study:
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

    def _losses(self, problem: str, metric: str | None) -> pd.DataFrame:
        return (self.values(problem, metric) * self._sign(problem, metric)).fillna(np.inf)

    def _sign(self, problem: str, metric: str | None) -> int:
        return -1 if self.is_maximised(self.metric_of(problem, metric)) else 1

    def _reference(self, against: str | None) -> str:
        return _checks.choice("against", against or self.algorithms[0], self.algorithms)

    def table(
        self,
        metric: str | None = None,
        *,
        against: str | None = None,
        centre: str = "mean",
        alpha: float = 0.05,
        holm: bool = True,
        digits: int = 4,
    ) -> pd.DataFrame:
        """Return the field's usual table: a row for each problem, with totals and mean ranks below.

        `to_markdown` and `to_latex` set each row's best in bold. `.attrs["caption"]` explains it.

        Parameters
        ----------
        metric
            What to show.
        against
            An algorithm's name; by default the first. Each other one is marked as better, level or
            worse by Wilcoxon's rank-sum test.
        centre
            "mean", with the standard deviation; or "median", with the interquartile range.
        alpha
            The level of the tests.
        holm
            Correct each row's tests by Holm's method. PlatEMO's tables are not corrected.
        digits
            Significant digits.
        """
        against, digits = self._reference(against), _checks.whole("digits", digits, 1)
        _checks.choice("centre", centre, ("mean", "median"))
        _checks.number("alpha", alpha, 0, 1, above=True)
        for problem, yardstick in self.yardsticks.items():
            if metric == "gap" and not yardstick.exact:
                raise ValueError(f"the optimum of {problem} is not known, so it has no gap")
        losses = {problem: self._losses(problem, metric) for problem in self.problems}
        verdicts = {k: statistics.verdicts(one, against, alpha, holm) for k, one in losses.items()}
        signs = {problem: self._sign(problem, metric) for problem in self.problems}
        table = tables.results_table(
            losses, signs, verdicts, {k: self.n_feasible(k) for k in losses}, centre, digits
        )
        shown = " or ".join(dict.fromkeys(self.title_of(one, metric) for one in self.problems))
        n_runs = len(losses[self.problems[0]])
        caption = tables.caption(table, shown, n_runs, centre, against, alpha, holm)
        table.attrs["caption"] = " ".join([caption, *self.notes])
        return table

    def summary(self, metric: str | None = None) -> pd.DataFrame:
        """Return each algorithm's median, mean and spread over the seeds, for each problem.

        `feasible` is the share of its runs that found a feasible point.
        """
        parts = []
        for problem in self.problems:
            with np.errstate(invalid="ignore"):
                part = self.values(problem, metric).agg(["median", "mean", "std", "count"]).T
            part.insert(0, "metric", self.metric_of(problem, metric))
            part = part.astype({"count": int}).rename(columns={"count": "runs"})
            parts.append(part.assign(feasible=self.n_feasible(problem) / len(self.values(problem))))
        return pd.concat(parts, keys=self.problems, names=KEY[:2]).reset_index()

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

    def signed_ranks(
        self, metric: str | None = None, *, against: str | None = None
    ) -> pd.DataFrame:
        """Return Wilcoxon's signed-rank tests across problems, of `against` and each other one.

        They compare medians. `r_plus` sums the ranks of the problems on which `against` is ahead,
        and ties are split evenly. `against` is by default the first algorithm.
        """
        medians = pd.DataFrame([self._losses(one, metric).median() for one in self.problems])
        return statistics.signed_ranks(medians, self._reference(against))

    def _hitting_times(self, problem: str, levels: np.ndarray, metric: str | None) -> pd.DataFrame:
        """With a row for every run. The default metric is the gap, to the best known if need be."""
        yardstick = self.yardsticks[problem]
        column = self.metric_of(problem, metric or ("best" if yardstick.n_obj == 1 else "hv_share"))
        is_gap = metric is None and yardstick.n_obj == 1
        curves = self.attained(problem, column, yardstick.ideal[0] if is_gap else None)
        times = targets.hitting_times(curves, levels, self.is_maximised(column))
        every = pd.MultiIndex.from_tuples([key[1:] for key in self._runs if key[0] == problem])
        return times.reindex(every, fill_value=np.inf)

    def success(self, target: Any = None, metric: str | None = None) -> pd.DataFrame:
        """Return the share of runs that reach a target, and the expected running time (`ert`).

        That time is the evaluations of all runs, until they reach it or end, for each that does.

        Parameters
        ----------
        target
            A number, or a dict of them by problem. By default it is a gap of 1e-8 to the optimum or
            the best value found; and on several objectives, an `hv_share` of 0.95.
        metric
            What the target is a value of, if not of those.
        """
        rows = []
        for problem in self.problems:
            level = targets.chosen(target, problem, metric, self.yardsticks[problem].n_obj, True)
            times = self._hitting_times(problem, level, metric)[0]
            runs = self._runs_on(problem).items()
            ends = {key: run.evaluations[-1] for key, run in runs if not run.failure}
            longest = max(ends.values(), default=0)  # which is what a failed run costs
            for algorithm in self.algorithms:
                own = times[algorithm]
                spent = [ends.get((problem, algorithm, k), longest) for k in own.index]
                ert = targets.expected_running_time(own.to_numpy(), np.array(spent))
                rows.append((problem, algorithm, float(level[0]), np.isfinite(own).mean(), ert))
        return pd.DataFrame(rows, columns=[*KEY[:2], "target", "success", "ert"])

    def ecdf(
        self, problem: str | None = None, metric: str | None = None, target: Any = None
    ) -> pd.DataFrame:
        """Return the share of targets that each algorithm has reached, by evaluations.

        Parameters
        ----------
        problem
            A problem's name. By default it is the mean over all of them.
        metric
            As for `success`.
        target
            A list of them, or a dict of lists by problem. By default they are COCO's 51 gaps from
            1e2 to 1e-8; and on several objectives, 50 evenly spaced values of `hv_share`.
        """
        names = (
            self.problems
            if problem is None
            else [_checks.choice("problem", problem, self.problems)]
        )
        runs = [run for key, run in self._runs.items() if key[0] in names]
        budgets = np.unique([spent for run in runs for spent in run.evaluations])
        shares = np.zeros((len(budgets), len(self.algorithms)))
        for name in names:
            levels = targets.chosen(target, name, metric, self.yardsticks[name].n_obj, False)
            times = self._hitting_times(name, levels, metric)
            shares += np.transpose(
                [targets.ecdf(times.loc[one].to_numpy(), budgets) for one in self.algorithms]
            )
        return pd.DataFrame(shares / len(names), pd.Index(budgets, name="n_eval"), self.algorithms)

    def rule_sets(self) -> pd.DataFrame:
        """Return the mean over the seeds of what each result on a rule problem holds.

        That is the number of `rules`; their mean `support`, `confidence`, `lift` and `length`; and
        the share of rows that are `covered`, by holding all the items of some rule.
        """
        names = list(dict.fromkeys(name for run in self._runs.values() for name in run.summary))
        if not names:
            raise ValueError("no run holds a summary of rules; compare makes one for an ARMProblem")
        means = self.runs.groupby(KEY[:2], sort=False)[names].mean()
        return means.dropna(how="all").reset_index()

    def to_ioh(self, folder: str | os.PathLike[str], metric: str | None = None) -> None:
        """Write the runs to a new folder in IOHprofiler's format, for IOHanalyzer or iohinspector.

        The metric is by default the gap if the optimum is known, and else the usual one.
        """
        write_study(self, Path(folder), metric)

    def to_markdown(self, table: pd.DataFrame | None = None) -> str:
        """Return the summary, or another of this study's tables, as Markdown."""
        return tables.to_markdown(self.summary() if table is None else table)

    def to_latex(self, table: pd.DataFrame | None = None) -> str:
        """Return the summary, or another of this study's tables, as LaTeX."""
        return tables.to_latex(self.summary() if table is None else table)

    def __repr__(self) -> str:
        parts = [f"<Study of {len(self._runs)} runs>", self.summary().to_string(index=False)]
        if self.has_unequal_evaluations:
            parts += ["At equal time:", self.within().summary().to_string(index=False)]
        return "\n".join([*parts, *self.notes])
