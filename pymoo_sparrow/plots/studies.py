"""Figures of a `Study`."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pymoo_sparrow import _checks
from pymoo_sparrow._text import for_plot
from pymoo_sparrow.plots.lettering import lettered

if TYPE_CHECKING:
    from pymoo_sparrow.study.result import Study

# pymoo's plots change the font for everybody.
_own_settings: Any = plt.rc_context()
_MARKERS = "os^Dv<>PX*"


def _colour(k: int) -> str:
    return f"C{k % 10}"


def _panels(study: "Study", problem: str | None) -> tuple[Figure, Iterator[tuple[str, Axes]]]:
    problems = study.problems if problem is None else [problem]
    across = len(problems) if len(problems) <= 3 else 3 if len(problems) < 7 else 4
    down = math.ceil(len(problems) / across)
    size = (4.2 * across + 1.5, 3.3 * down + 0.3)
    figure, grid = plt.subplots(down, across, figsize=size, squeeze=False, layout="constrained")
    for spare in grid.flat[len(problems) :]:
        spare.remove()
    for name, axes in zip(problems, grid.flat, strict=False):
        axes.set_title(for_plot(name))
    return figure, zip(problems, grid.flat, strict=False)


def _legend(figure: Figure, study: "Study", markers: bool = False) -> None:
    handles = [
        plt.Line2D(
            [], [], color=_colour(k), marker=_MARKERS[k % 10] if markers else "", lw=2 - 2 * markers
        )
        for k in range(len(study.algorithms))
    ]
    # A leading space keeps matplotlib from hiding a name that starts with an underscore.
    names = [f" {for_plot(name)}" for name in study.algorithms]
    figure.legend(handles, names, loc="outside right upper", frameon=False)


def _spans_decades(values: np.ndarray) -> bool:
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    return len(positive) > 0 and values.min() >= 0 and positive.max() / 100 > positive.min()


def _as_decades(values: np.ndarray, floor: float) -> np.ndarray:
    """Logarithms, since matplotlib's log axis overflows near 1e-300. Zero is drawn at `floor`."""
    return np.log10(np.maximum(values, floor))


def _scale(axes: Axes, values: np.ndarray, metric: str, axis: str) -> Any:
    """Label the value axis, and return the function that places values on it."""
    getattr(axes, f"set_{axis}label")(metric.replace("_", " "))
    if metric in ("hypervolume", "hv_share") or not _spans_decades(values):
        return lambda shown: shown
    ticks = getattr(axes, f"{axis}axis")
    ticks.set_major_locator(plt.MaxNLocator(5, integer=True))
    ticks.set_major_formatter(lambda power, _: f"$10^{{{power:g}}}$")
    return lambda shown: _as_decades(shown, values[values > 0].min())


def plot_convergence(
    study: "Study", problem: str | None = None, metric: str | None = None
) -> Figure:
    """Draw the median over seeds against evaluations, with a band from quartile to quartile.

    Parameters
    ----------
    study
        What `compare` returned.
    problem
        A problem's name. By default each problem gets a panel.
    metric
        As for the methods of `Study`.
    """
    figure, panels = _panels(study, problem)
    for name, axes in panels:
        column = study.metric_of(name, metric)
        history = study.history[study.history["problem"] == name]
        axes.set_xlabel("evaluations")
        if history.empty:
            continue
        place = _scale(axes, history[column].to_numpy(), column, "y")
        for k, algorithm in enumerate(study.algorithms):
            own = history[history["algorithm"] == algorithm]
            steps = own.pivot(index="n_eval", columns="seed", values=column).ffill()
            steps = steps.replace(np.inf, np.nan).dropna()
            if len(steps):
                low, middle, high = place(np.quantile(steps, [0.25, 0.5, 0.75], axis=1))
                axes.plot(steps.index, middle, color=_colour(k))
                axes.fill_between(steps.index, low, high, color=_colour(k), alpha=0.2, lw=0)
    _legend(figure, study)
    return lettered(figure)


def plot_boxes(study: "Study", problem: str | None = None, metric: str | None = None) -> Figure:
    """Draw a box for each algorithm's final values over the seeds.

    Parameters
    ----------
    study
        What `compare` returned.
    problem
        A problem's name. By default each problem gets a panel.
    metric
        As for the methods of `Study`.
    """
    figure, panels = _panels(study, problem)
    for name, axes in panels:
        values = study.values(name, metric)
        place = _scale(axes, values.to_numpy().ravel(), study.metric_of(name, metric), "x")
        drawn = axes.boxplot(
            [place(own[np.isfinite(own)]) for own in values.to_numpy().T],
            tick_labels=[for_plot(algorithm) for algorithm in values],
            orientation="horizontal",
            patch_artist=True,
            medianprops={"color": "black"},
        )
        for k, box in enumerate(drawn["boxes"]):
            box.set(facecolor=_colour(k), alpha=0.7)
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
        axes.plot(
            [rank, rank, edge], [0, depth, depth], color=_colour(study.algorithms.index(name))
        )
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


@_own_settings
def plot_fronts(study: "Study", problem: str | None = None, kind: str | None = None) -> Figure:
    """Draw each algorithm's median run, in natural units, over the reference front in grey.

    Parameters
    ----------
    study
        What `compare` returned.
    problem
        The name of a problem with several objectives; by default the first problem.
    kind
        "scatter" is pymoo's Scatter, and the default up to three objectives. "pcp" is its parallel
        coordinates.
    """
    from pymoo.visualization.pcp import PCP
    from pymoo.visualization.scatter import Scatter

    problem = problem or study.problems[0]
    values, yardstick = study.values(problem), study.yardsticks[problem]
    if yardstick.n_obj == 1:
        raise ValueError(f"{problem} has one objective, so it has no front to draw")
    kind = _checks.choice(
        "kind", kind or ("scatter" if yardstick.n_obj <= 3 else "pcp"), ("scatter", "pcp")
    )
    labels, reference = (
        [for_plot(label) for label in yardstick.labels],
        yardstick.natural(yardstick.front),
    )
    # Pairs of objectives show more than one view in three dimensions, and allow log axes.
    pairs = [(i, j) for i in range(yardstick.n_obj) for j in range(i + 1, yardstick.n_obj)]
    views = [list(pair) for pair in pairs] if kind == "scatter" else [list(range(yardstick.n_obj))]
    size = (4 * len(views) + 2 if kind == "scatter" else 9, 4)
    figure, grid = plt.subplots(1, len(views), figsize=size, squeeze=False, layout="constrained")
    for view, axes in zip(views, grid.flat, strict=True):
        plot = (Scatter if kind == "scatter" else PCP)(
            labels=[labels[k] for k in view], fig=figure, ax=axes, close_on_destroy=False
        )
        plot.add(reference[:, view], color="0.8", **({"s": 45} if kind == "scatter" else {}))
        for k, algorithm in enumerate(study.algorithms):
            own = values[algorithm].dropna().sort_values(kind="stable")
            F: Any = (
                study.result(problem, algorithm, own.index[len(own) // 2])[1] if len(own) else []
            )
            style = (
                {"s": 12, "marker": _MARKERS[k % 10]}
                if kind == "scatter"
                else {"alpha": 0.4, "lw": 0.8}
            )
            if len(F):
                plot.add(yardstick.natural(np.asarray(F))[:, view], color=_colour(k), **style)
        plot.do()
        for axis, column in zip("xy", view if kind == "scatter" else [], strict=False):
            if yardstick.negated and _spans_decades(reference[:, column]):
                getattr(axes, f"set_{axis}scale")("log")
    figure.suptitle(for_plot(problem))
    _legend(figure, study, markers=kind == "scatter")
    return lettered(figure)
