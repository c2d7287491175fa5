"""Figures of how a study's runs advance."""

from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from pymoo_sparrow import _checks
from pymoo_sparrow._text import for_plot
from pymoo_sparrow.plots.comparisons.panels import (
    add_legend,
    colour,
    panels_for,
    value_axis,
)
from pymoo_sparrow.plots.lettering import lettered

if TYPE_CHECKING:
    from pymoo_sparrow.study.result import Study

_FAR = 1e300
_ACROSS = {"evaluations": "n_eval", "seconds": "seconds"}


def plot_convergence(
    study: "Study", problem: str | None = None, metric: str | None = None, *, by: str | None = None
) -> Figure:
    """Draw the median over seeds as runs go on, with a band from quartile to quartile.

    Parameters
    ----------
    study
        What `compare` returned.
    problem
        A problem's name. By default each problem gets a panel.
    metric
        As for the methods of `Study`.
    by
        "evaluations" or "seconds". By default it is evaluations, and both if the study has
        `RuleSSA`, whose evaluations are cheaper than others'.
    """
    problems = study.problems if problem is None else [problem]
    usual = list(_ACROSS)[: 1 + study.has_unequal_evaluations]
    units = usual if by is None else [_checks.choice("by", by, _ACROSS)]
    views = [(name, unit) for name in problems for unit in units]
    across = None if len(units) == 1 else 2 if len(problems) < 3 else 4
    figure, panels = panels_for([name for name, _ in views], across)
    for (name, unit), axes in zip(views, panels, strict=True):
        curves = study.curves(name, metric)
        if curves[_ACROSS[unit]].isna().any():
            raise ValueError("these runs were saved without their times; run the study again")
        axes.set(xlabel=unit, xscale="log" if unit == "seconds" else "linear")
        place = value_axis(axes, curves["value"].to_numpy(), study.metric_of(name, metric), "y")
        for k, algorithm in enumerate(study.algorithms):
            own = curves[curves["algorithm"] == algorithm]
            steps = own.pivot_table("value", _ACROSS[unit], "seed", "last").ffill().dropna()
            if len(steps):
                # A run with no feasible point counts as the worst, and hides what it is part of.
                quartiles = np.quantile(steps.clip(-_FAR, _FAR), [0.25, 0.5, 0.75], axis=1)
                low, middle, high = place(np.where(abs(quartiles) < _FAR / 10, quartiles, np.nan))
                axes.plot(steps.index, middle, color=colour(k))
                axes.fill_between(steps.index, low, high, color=colour(k), alpha=0.2, lw=0)
    add_legend(figure, study)
    return lettered(figure)


def plot_ecdf(
    study: "Study", problem: str | None = None, metric: str | None = None, target: Any = None
) -> Figure:
    """Draw the share of targets reached, over all runs, against evaluations.

    Parameters
    ----------
    study
        What `compare` returned.
    problem, metric, target
        As for `Study.ecdf`.
    """
    shares, n = study.ecdf(problem, metric, target), len(study.problems)
    figure, axes = plt.subplots(figsize=(6.5, 3.6), layout="constrained")
    for k, algorithm in enumerate(study.algorithms):
        axes.step(shares.index, shares[algorithm], where="post", color=colour(k))
    axes.set(xlabel="evaluations", xscale="log", ylabel="share of targets reached", ylim=(0, 1.02))
    title = problem or (study.problems[0] if n == 1 else f"{n} problems")
    axes.set_title(for_plot(title), fontsize="medium")
    add_legend(figure, study)
    return lettered(figure)
