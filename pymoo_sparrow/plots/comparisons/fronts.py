"""Figures of the fronts that a study's runs find."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import moocore
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from pymoo_sparrow import _checks
from pymoo_sparrow._text import for_plot
from pymoo_sparrow.plots.comparisons.panels import (
    MARKERS,
    add_legend,
    colour,
    panels_for,
    spans_decades,
)
from pymoo_sparrow.plots.lettering import lettered

if TYPE_CHECKING:
    from pymoo_sparrow.study.result import Study

# pymoo's plots change the font for everybody.
_own_settings: Any = plt.rc_context()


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
                {"s": 12, "marker": MARKERS[k % 10]}
                if kind == "scatter"
                else {"alpha": 0.4, "lw": 0.8}
            )
            if len(F):
                plot.add(yardstick.natural(np.asarray(F))[:, view], color=colour(k), **style)
        plot.do()
        for axis, column in zip("xy", view if kind == "scatter" else [], strict=False):
            if yardstick.negated and spans_decades(reference[:, column]):
                getattr(axes, f"set_{axis}scale")("log")
    figure.suptitle(for_plot(problem))
    add_legend(figure, study, markers=kind == "scatter")
    return lettered(figure)


class _Plane:
    """Two objectives. Attainment is found on minimised values, and drawn in natural units."""

    def __init__(self, study: "Study", problem: str | None, objectives: Sequence[Any]) -> None:
        self.study = study
        self.problem = _checks.choice("problem", problem or study.problems[0], study.problems)
        self.yardstick = yardstick = study.yardsticks[self.problem]
        if yardstick.n_obj == 1:
            raise ValueError(f"{self.problem} has one objective, so it has no front to draw")
        places = {key: k for k, label in enumerate(yardstick.labels) for key in (k, label)}
        self.pair = [places[_checks.choice("an objective", one, places)] for one in objectives]
        if len(set(self.pair)) != 2 or len(self.pair) != 2:
            raise ValueError(f"objectives must be two different ones, got {objectives!r}")
        F = np.vstack([F for name in study.algorithms for F in self.fronts(name)] or [np.empty(0)])
        if not F.size:
            raise ValueError(f"no run has a feasible point on {self.problem}")
        self.is_log = np.array([yardstick.negated and spans_decades(-column, 10) for column in F.T])
        low, high = F.min(axis=0), F.max(axis=0)
        margin = 0.05 * np.where(high > low, high - low, 1)
        self.best = np.where(self.is_log, 1.3 * low, low - margin)
        least = np.where(F < 0, F, -np.inf).max(axis=0)
        self.worst = np.where(self.is_log, least / 1.3, high + margin)

    def fronts(self, algorithm: str) -> list[np.ndarray]:
        _checks.choice("algorithm", algorithm, self.study.algorithms)
        seeds = self.study.values(self.problem)[algorithm].dropna().index
        return [self.study.result(self.problem, algorithm, k)[1][:, self.pair] for k in seeds]

    def runs(self, algorithm: str) -> np.ndarray:
        """Points with their run's number. A run with none gets one past the picture's corner."""
        beyond = self.worst + np.abs(self.worst) + 1
        fronts = [F if len(F) else beyond[None] for F in self.fronts(algorithm) or [np.empty(0)]]
        return np.vstack([np.c_[F, np.full(len(F), k + 1.0)] for k, F in enumerate(fronts)])

    def shown(self, F: np.ndarray) -> np.ndarray:
        return self.yardstick.natural(np.minimum(F, self.worst))

    def surface(self, algorithm: str, percentile: float) -> np.ndarray:
        """The staircase's corners, from one edge of the picture to the other."""
        runs = self.runs(algorithm)
        points = moocore.eaf(runs[:, :2], runs[:, 2], percentiles=[percentile])[:, :2]
        x, y = points[points[:, 0].argsort()].T
        stairs = np.c_[np.r_[x.repeat(2), np.inf], np.r_[np.inf, y.repeat(2)]]
        return self.shown(stairs)

    def frame(self, axes: Axes) -> None:
        limits = np.sort(self.shown(np.array([self.best, self.worst])), axis=0).T
        for axis, k, is_log, own in zip("xy", self.pair, self.is_log, limits, strict=True):
            label, scale = for_plot(self.yardstick.labels[k]), "log" if is_log else "linear"
            axes.set(**{f"{axis}label": label, f"{axis}scale": scale, f"{axis}lim": own})


def plot_attainment(
    study: "Study", problem: str | None = None, objectives: Sequence[int | str] = (0, 1)
) -> Figure:
    """Draw each algorithm's attainment surfaces: what half its runs attain, between best and worst.

    Parameters
    ----------
    study
        What `compare` returned.
    problem
        The name of a problem with several objectives; by default the first problem.
    objectives
        Two of its objectives, by number or name. Any others are ignored.
    """
    plane = _Plane(study, problem, objectives)
    figure, axes = plt.subplots(figsize=(6.5, 4), layout="constrained")
    for k, algorithm in enumerate(study.algorithms):
        best, median, worst = (plane.surface(algorithm, share) for share in (0, 50, 100))
        band = np.vstack((best, worst[::-1]))
        axes.fill(*band.T, color=colour(k), alpha=0.12, lw=0)
        axes.plot(*median.T, color=colour(k))
    plane.frame(axes)
    axes.set_title(for_plot(plane.problem), fontsize="medium")
    add_legend(figure, study)
    return lettered(figure)


def plot_attainment_difference(
    study: "Study",
    first: str,
    second: str,
    problem: str | None = None,
    objectives: Sequence[int | str] = (0, 1),
) -> Figure:
    """Shade where one algorithm's runs attain a point more often than another's do, both ways.

    Parameters
    ----------
    study
        What `compare` returned.
    first, second
        The algorithms' names.
    problem, objectives
        As for `plot_attainment`.
    """
    plane = _Plane(study, problem, objectives)
    one, other = plane.runs(first), plane.runs(second)
    if (n_runs := one[-1, 2]) != other[-1, 2]:
        raise ValueError(f"{first} and {second} must have finished equally many runs")
    boxes = moocore.eafdiff(one, other, intervals=int(n_runs), rectangles=True).reshape(-1, 5)
    corners = plane.shown(boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
    figure, panels = panels_for([f"{first} ahead of {second}", f"{second} ahead of {first}"])
    for axes, sign, algorithm in zip(panels, (1, -1), (first, second), strict=True):
        lead = sign * boxes[:, 4] / n_runs
        shades = PolyCollection(
            corners[lead > 0], array=lead[lead > 0], cmap="Greys", clim=(0, 1), antialiased=False
        )
        axes.add_collection(shades, autolim=False)
        axes.plot(*plane.surface(algorithm, 50).T, color=colour(study.algorithms.index(algorithm)))
        plane.frame(axes)
    figure.colorbar(shades, ax=panels, label="difference in the share of runs")
    figure.suptitle(for_plot(plane.problem))
    return lettered(figure)
