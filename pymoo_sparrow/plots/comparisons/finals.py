"""Figures of where a study's runs end."""

import math
from typing import TYPE_CHECKING

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from pymoo_sparrow._text import for_plot
from pymoo_sparrow.plots.comparisons.panels import (
    colour,
    panels_for,
    value_axis,
)
from pymoo_sparrow.plots.lettering import lettered

if TYPE_CHECKING:
    from pymoo_sparrow.study.result import Study


def plot_boxes(study: "Study", problem: str | None = None, metric: str | None = None) -> Figure:
    """Draw a box for each algorithm's final values over the seeds.

    Brackets give the number of runs with a feasible result, if that is not all.

    Parameters
    ----------
    study
        What `compare` returned.
    problem
        A problem's name. By default each problem gets a panel.
    metric
        As for the methods of `Study`.
    """
    problems = study.problems if problem is None else [problem]
    figure, panels = panels_for(problems)
    for name, axes in zip(problems, panels, strict=True):
        values = study.values(name, metric)
        place = value_axis(axes, values.to_numpy().ravel(), study.metric_of(name, metric), "x")
        found = study.n_feasible(name)
        drawn = axes.boxplot(
            [place(own[np.isfinite(own)]) for own in values.to_numpy().T],
            tick_labels=[
                for_plot(k) + f" [{found[k]}/{len(values)}]" * int(found[k] < len(values))
                for k in values
            ],
            orientation="horizontal",
            patch_artist=True,
            medianprops={"color": "black"},
        )
        for k, box in enumerate(drawn["boxes"]):
            box.set(facecolor=colour(k), alpha=0.7)
        axes.invert_yaxis()
    return lettered(figure)


def plot_critical_difference(
    study: "Study", metric: str | None = None, *, blocks: str | None = None, alpha: float = 0.05
) -> Figure:
    """Draw the mean ranks. A bar joins algorithms that Nemenyi's test cannot tell apart.

    Parameters
    ----------
    study
        What `compare` returned.
    metric
        As for the methods of `Study`.
    blocks, alpha
        As for `Study.ranks`.
    """
    table = study.ranks(metric, blocks=blocks, alpha=alpha)
    ranks, distance, n = (
        table["mean_rank"].to_numpy(),
        table.attrs["critical_difference"],
        len(table),
    )
    reach = ranks.searchsorted(ranks + distance, "right") - 1
    bars = [(k, end) for k, end in enumerate(reach) if end > k and (k == 0 or end > reach[k - 1])]
    half = math.ceil(n / 2)
    figure, axes = plt.subplots(
        figsize=(9, 1.3 + 0.15 * len(bars) + 0.3 * half), layout="constrained"
    )
    for level, (first, last) in enumerate(bars):
        axes.plot(ranks[[first, last]], [0.5 + level / 2] * 2, color="black", lw=4, zorder=3)
    for k, (name, rank) in enumerate(zip(table["algorithm"], ranks, strict=True)):
        left = k < half
        depth, edge = 1 + len(bars) / 2 + (k if left else n - 1 - k), 0.9 if left else n + 0.1
        axes.plot([rank, rank, edge], [0, depth, depth], color=colour(study.algorithms.index(name)))
        axes.text(
            edge,
            depth,
            f" {for_plot(name)} ({rank:.2f}) ",
            ha="right" if left else "left",
            va="center",
        )
    axes.set(
        xlim=(0.9, n + 0.1), ylim=(half + 0.5 + len(bars) / 2, 0), yticks=[], xticks=range(1, n + 1)
    )
    axes.xaxis.tick_top()
    axes.spines[["left", "right", "bottom"]].set_visible(False)
    axes.set_title(
        f"Mean rank over {table.attrs['blocks']} (Friedman p = {table.attrs['p_value']:.2g}, "
        f"critical difference {distance:.2f})",
        fontsize="medium",
    )
    return lettered(figure)
