"""What the figures of a study share: panels, colours, legends and scales."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pymoo_sparrow._text import for_plot

if TYPE_CHECKING:
    from pymoo_sparrow.study.result import Study

MARKERS = "os^Dv<>PX*"


def colour(k: int) -> str:
    return f"C{k % 10}"


def panels_for(titles: Sequence[str], across: int | None = None) -> tuple[Figure, list[Axes]]:
    across = across or (len(titles) if len(titles) <= 3 else 3 if len(titles) < 7 else 4)
    down = math.ceil(len(titles) / across)
    size = (3.4 * across + 1.5, 2.7 * down + 0.3)
    figure, grid = plt.subplots(down, across, figsize=size, squeeze=False, layout="constrained")
    for spare in grid.flat[len(titles) :]:
        spare.remove()
    for title, axes in zip(titles, grid.flat, strict=False):
        axes.set_title(for_plot(title), fontsize="medium")
    return figure, list(grid.flat[: len(titles)])


def add_legend(figure: Figure, study: "Study", markers: bool = False) -> None:
    handles = [
        plt.Line2D(
            [], [], color=colour(k), marker=MARKERS[k % 10] if markers else "", lw=2 - 2 * markers
        )
        for k in range(len(study.algorithms))
    ]
    # A leading space keeps matplotlib from hiding a name that starts with an underscore.
    names = [f" {for_plot(name)}" for name in study.algorithms]
    figure.legend(handles, names, loc="outside right upper", frameon=False)


def spans_decades(values: np.ndarray, ratio: float = 100) -> bool:
    values = values[np.isfinite(values)]
    positive = values[values > 0]
    return len(positive) > 0 and values.min() >= 0 and positive.max() / ratio > positive.min()


def _as_decades(values: np.ndarray, floor: float) -> np.ndarray:
    """Logarithms, since matplotlib's log axis overflows near 1e-300. Zero is drawn at `floor`."""
    return np.log10(np.maximum(values, floor))


def value_axis(axes: Axes, values: np.ndarray, metric: str, axis: str) -> Any:
    """Label the value axis, and return the function that places values on it."""
    getattr(axes, f"set_{axis}label")(for_plot(metric.replace("_", " ")))
    if metric in ("hypervolume", "hv_share") or not spans_decades(values):
        return lambda shown: shown
    ticks = getattr(axes, f"{axis}axis")
    ticks.set_major_locator(plt.MaxNLocator(5, integer=True))
    ticks.set_major_formatter(lambda power, _: f"$10^{{{power:g}}}$")
    return lambda shown: _as_decades(shown, values[values > 0].min())
